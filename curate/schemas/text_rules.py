"""The rules by which the model's text is made, and what a manifest says of their effect."""

from typing import Any, Literal

from pydantic import ConfigDict, model_validator

from curate.schemas.articles import Record

RemovalKind = Literal["stamp", "byline", "boilerplate", "name", "address", "question"]
REMOVED = {
    "stamp": "an outlet's stamp on the headline",
    "byline": "a byline",
    "boilerplate": "a line that the publisher repeats",
    "name": "the outlet's own name",
    "address": "the outlet's own address",
    "question": "the framing of a question",
}


class OwnNames(Record):
    """What one publisher calls itself. These are taken out of its own rows only."""

    names: list[str] = []
    ordinary_names: list[str] = []
    """Names that are also everyday words. They go only where the words around them show a self-reference."""
    domains: list[str] = []


class TextRules(Record):
    """How the model's text is made from a headline and a body."""

    model_config = ConfigDict(extra="ignore")

    format: Literal[1, 2] = 2
    field: Literal["full", "headline"] = "full"
    drop_questions: bool = False
    boilerplate: list[str] = []
    """Lines, and first or last sentences, that are taken out."""
    openings: list[str] = []
    """Bylines that run into the first sentence."""
    stamps: list[str] = []
    """What stands after a bar or a dash at the end of a headline, or before a bar at its start."""
    outlets: dict[str, str] = {}
    """The publisher of each outlet that the rules were found from. A row with none counts as its source."""
    publishers: dict[str, OwnNames] = {}
    later: "TextRules | None" = None
    """The rules for all other outlets, which came after the test texts had been fixed."""
    names: list[str] = []
    domains: list[str] = []
    """Format 1 took these and `names` out of every row. Its splits and models still need that."""

    @model_validator(mode="before")
    @classmethod
    def _format_1_had_no_number(cls, written: Any) -> Any:
        has_its_keys = isinstance(written, dict) and written.keys() & {"names", "domains"}
        return {"format": 1, **written} if has_its_keys else written


class Repairs(Record):
    """How many rows of some splits the text rules changed."""

    rows: dict[str, int] = {}
    """By kind of rule."""
    rules: dict[str, dict[str, int]] = {}
    """By kind, and then by the line, name or stamp that was taken out. The commonest comes first."""

    def sentences(self, quoting: bool = True) -> list[str]:
        """One for each kind of rule. Without `quoting`, they hold none of the rows' text."""
        return [
            f"{rows:,} {'row' if rows == 1 else 'rows'} lost {REMOVED[kind]}{self._example(kind) * quoting}."
            for kind, rows in self.rows.items()
        ]

    def _example(self, kind: str) -> str:
        rule, rows = next(iter(self.rules.get(kind, {}).items()), ("", 0))
        return f', such as "{rule if len(rule) <= 40 else rule[:40] + "..."}" ({rows:,})' if rule else ""


class Matching(Record):
    """How closely texts had to match to be kept in one split."""

    similarity: float
    containment: float
    stock_rows: list[str] = []
    """The rows whose text recurs in many stories, as a footer or a formula does. It may be in any split."""

    def sentence(self) -> str:
        stock = f" The exception is stock wording, which many stories share ({len(self.stock_rows):,} rows)."
        return (
            "Duplicates, reworded claims, rows generated from one another, and texts with "
            f"{self.containment:.0%} of their word trigrams inside another form a group, "
            f"and no group is split.{stock * bool(self.stock_rows)}"
        )
