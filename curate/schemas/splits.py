"""What a set of splits is asked to be, and the manifest that describes it."""

from collections import Counter
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from curate.schemas import left_out
from curate.schemas.articles import Record, stable_id
from curate.schemas.errors import UsageError
from curate.schemas.filters import RowFilter
from curate.schemas.names import checked_name
from curate.schemas.options import Option, Seed
from curate.schemas.text_rules import Matching, Repairs, TextRules

MATCHABLE = ("length", "topic", "date", "style")
OWN_TARGETS = ("label", "topic", "fake_kind", "source", "outlet", "lang", "rating")
_SIZE = "a share such as 0.15, or a count of rows."


class SplitSettings(RowFilter):
    balanced: Annotated[bool, Option("Equal classes in every split.")] = False
    name: Annotated[str, Option("Write to splits/NAME, as its next version.", "NAME")] = "default"
    target: Annotated[str, Option("What to predict: label, topic or any column.", "COL")] = "label"
    by: Annotated[
        Literal["random", "source", "time"], Option("Hold out random rows, publishers, or the latest days.")
    ] = "random"
    cutoff: Annotated[
        str | date | None,
        Option("With --by time, the first day of the test rows.", "DATE", shell_type=str),
    ] = None
    test_from: Annotated[
        list[str],
        Option(
            "Test on this source or import, or with NAME=600 on that many of its rows. Repeatable.", "NAME"
        ),
    ] = []
    train_from: Annotated[
        list[str], Option("Train and validate only on this source. Repeatable.", "NAME", ("--from",))
    ] = []
    match: Annotated[
        list[str],
        Option("Balance with rows that resemble the smallest class in length,topic,date,style.", "LIST"),
    ] = []
    field: Annotated[
        Literal["auto", "full", "headline"],
        Option("The text. auto uses headlines when one class is mostly bare claims."),
    ] = "auto"
    train_size: Annotated[float | None, Option(f"Training: {_SIZE}  [default: the rest]", "SIZE")] = None
    val_size: Annotated[float | None, Option(f"Validation: {_SIZE}  [default: 0.15]", "SIZE")] = None
    test_size: Annotated[float | None, Option(f"Test: {_SIZE}  [default: 0.15]", "SIZE")] = None
    fresh: Annotated[bool, Option("Draw every row anew, and do not continue the last version.")] = False
    keep_test: Annotated[bool, Option("Keep exactly the test rows and texts of the last version.")] = False
    tests_of: Annotated[str | None, Option("Use the test rows of these other splits.", "SPLITS")] = None
    human_labels: Annotated[bool, Option("Leave out labels that are only presumed from the source.")] = False
    repair: Annotated[bool, Option("Take boilerplate and outlets' stamps out of the model's text.")] = True
    seed: Seed = 0

    @field_validator("target")
    @classmethod
    def _own_target_in_any_case(cls, written: str) -> str:
        plain = "_".join(written.lower().replace("-", " ").split())
        return plain if plain in OWN_TARGETS else written

    @field_validator("match")
    @classmethod
    def _known_matches(cls, written: list[str]) -> list[str]:
        asked = {part.strip().lower() for item in written for part in item.split(",")} - {""}
        if unknown := sorted(asked.difference(MATCHABLE)):
            raise UsageError(f"--match cannot use {unknown[0]!r}. Choose from: {', '.join(MATCHABLE)}.")
        return [name for name in MATCHABLE if name in asked]

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        checked_name(self.name, "name of splits")
        for part, size in self.sizes.items():
            if not (0 <= size < 1 or (size >= 1 and size.is_integer())) or (size == 0 and part != "val"):
                raise UsageError(f"--{part}-size cannot be {size:g}. Give a share such as 0.15, or a count.")
        shares = sum(size for size in self.sizes.values() if size < 1)
        if shares > 1 + 1e-9 or (shares > 1 - 1e-9 and "train" not in self.sizes):
            raise UsageError(f"The shares add up to {shares:g}, which leaves too little. Lower one of them.")
        if self.keep_test and self.tests_of:
            raise UsageError("--keep-test and --tests-of both name the test rows. Give one of them.")
        if self.keep_test and self.fresh:
            raise UsageError("--fresh draws new test rows, and --keep-test keeps them. Give one of them.")
        if self.cutoff and self.by != "time":
            raise UsageError("--cutoff is a day for --by time. Add that, or leave --cutoff out.")
        self.named_tests  # noqa: B018
        return self

    @property
    def sizes(self) -> dict[str, float]:
        """The sizes that were given."""
        asked = {"test": self.test_size, "val": self.val_size, "train": self.train_size}
        return {part: size for part, size in asked.items() if size is not None}

    @property
    def equal_classes(self) -> bool:
        return self.balanced or bool(self.match)

    @property
    def named_tests(self) -> dict[str, int | None]:
        """Each source of `test_from`, with the count to hold out, or None for all of it."""
        named: dict[str, int | None] = {}
        for written in self.test_from:
            name, has_count, count = written.partition("=")
            if has_count and not (count.isdecimal() and int(count) > 0):
                raise UsageError(f"--test-from {written} needs a count after the '=', such as {name}=600.")
            named[name] = int(count) if has_count else None
        return dict(sorted(named.items()))


class StoredSettings(SplitSettings):
    """The settings that splits were built with."""

    model_config = ConfigDict(extra="ignore")

    name: str = Field("default", exclude=True)
    dedup: dict[str, Any] = {}


class SplitFile(Record):
    rows: int
    labels: dict[str, int]
    sha256: str


class Manifest(Record):
    name: str
    """The name that these splits were asked for by: `default` for the latest version, or `default.v1`."""
    version_name: str = ""
    """Always names this very version, as `default.v2` does. The store gives it."""
    continues: str | None = None
    """The version whose rows have kept their parts in this one."""
    curate_version: str
    settings: StoredSettings = StoredSettings()
    text: TextRules = TextRules()
    """How the model's text was made from the stored text, so that `predict` can do the same."""
    repairs: Repairs = Repairs()
    matching: Matching | None = None
    """None for splits of format 1, which were built without looking for excerpts."""
    treatments: list[dict[str, Any]] = []
    """Each `augment` or `summarize` step that led here: `step`, `from`, `from_digest` and its settings."""
    left_out: dict[str, int] = {}
    """Rows that are in no split, by reason code."""
    pinned: int = 0
    """Rows that are in the split that they were published in."""
    first_days: dict[str, str] = {}
    """With `--by time`, the day on which `val` begins, and the day on which `test` does."""
    tests_without_publisher: int | None = None
    """With `--by source`, the test rows whose publisher is not known."""
    notes: list[str] = []
    files: dict[str, SplitFile] = {}
    """By part: `train`, `val`, and `test` or each `test-NAME`."""

    @field_validator("left_out")
    @classmethod
    def _as_codes(cls, written: dict[str, int]) -> dict[str, int]:
        counts: Counter[str] = Counter()
        for reason, rows in written.items():
            counts[left_out.code_of(reason)] += rows
        return dict(counts)

    @property
    def base_name(self) -> str:
        """The name that all versions of these splits share."""
        return self.version_name.rpartition(".v")[0] or self.name

    @property
    def version(self) -> int:
        return int(self.version_name.rpartition(".v")[2] or 1)

    @property
    def names_a_version(self) -> bool:
        return self.name == self.version_name

    @property
    def left_out_in_words(self) -> dict[str, int]:
        return {left_out.explain(code, self.settings.target): rows for code, rows in self.left_out.items()}

    @property
    def test_parts(self) -> list[str]:
        return [part for part in self.files if part.startswith("test")]

    @property
    def digest(self) -> str:
        """Changes when any row of any part does."""
        return stable_id(*(part + file.sha256 for part, file in sorted(self.files.items())))
