"""What an audit finds."""

from typing import Any, Final, Literal

from pydantic import model_validator

from curate.schemas.articles import Record

NOT_MEASURED: Final = "not measured"
Severity = Literal["not measured", "ok", "warn", "fail"]
SEVERITIES: tuple[Severity, ...] = (NOT_MEASURED, "ok", "warn", "fail")
AUDITED_ROWS = 25_000
EXAMPLES_IN_A_MESSAGE = 3


class FlaggedRow(Record):
    id: str
    detail: str


class Check(Record):
    name: str
    title: str
    severity: Severity
    score: float | None
    """A classifier's balanced accuracy where `chance` is set, else a share of rows. None: not measured."""
    chance: float | None = None
    scores: dict[str, float] = {}
    """Each text or column that was tried. `score` is the worst of them."""
    message: str
    """The finding, its first examples and the advice."""
    finding: str
    advice: str = ""
    examples: list[str] = []
    flagged: int = 0
    rows: list[FlaggedRow] = []
    """These, `examples` and `message` can quote the rows' text. `finding` and `advice` never do."""
    leaves_a_risk: bool = False
    """For a check that was not measured: whether the fault may be there all the same."""

    @model_validator(mode="before")
    @classmethod
    def _format_1_called_it_ok(cls, written: Any) -> Any:
        is_unmeasured = isinstance(written, dict) and written.get("score") is None
        return written | {"severity": NOT_MEASURED} if is_unmeasured else written


class Audit(Record):
    splits: str | None
    digest: str
    """That of the splits or, without splits, of the labelled rows."""
    rows: int
    rows_read: int
    """Fewer than `rows` when the checks that read text took a sample."""
    labels: dict[str, int]
    complete: bool
    """False when only some of the checks ran."""
    checks: list[Check]
    looked_for_excerpts: bool = False

    @property
    def findings(self) -> list[Check]:
        """The checks that did not pass, failures first."""
        return [check for check in self.by_severity if check.severity in ("warn", "fail")]

    @property
    def unmeasured(self) -> list[Check]:
        return [check for check in self.checks if check.severity == NOT_MEASURED]

    @property
    def by_severity(self) -> list[Check]:
        return sorted(self.checks, key=lambda check: -SEVERITIES.index(check.severity))

    @property
    def sampling_note(self) -> str:
        if self.rows_read == self.rows:
            return ""
        return (
            f"Checks that read text used a sample of {self.rows_read:,} of the {self.rows:,} rows, "
            "spread evenly over the classes."
        )

    def check(self, name: str) -> Check:
        return {check.name: check for check in self.checks}[name]

    def shortened(self, most_rows: int) -> "Audit":
        checks = [check.model_copy(update={"rows": check.rows[:most_rows]}) for check in self.checks]
        return self.model_copy(update={"checks": checks})

    def as_dict(self) -> dict[str, Any]:
        """For JSON, where a severity under `checks` is always ok, warn or fail.

        Checks that were not measured are under `not_measured`. One that leaves a risk is a warning too.
        """
        listed = (
            check.model_copy(update={"severity": "warn"}) if check.leaves_a_risk else check
            for check in self.checks
        )
        return {
            **self.model_dump(mode="json", exclude={"checks"}),
            "checks": [check.model_dump(mode="json") for check in listed if check.severity != NOT_MEASURED],
            "not_measured": [
                check.model_dump(include={"name", "title", "message"}) for check in self.unmeasured
            ],
        }


def first_examples(examples: list[str]) -> str:
    return f"For example, {'; '.join(examples[:EXAMPLES_IN_A_MESSAGE])}." if examples else ""
