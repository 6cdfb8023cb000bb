"""A row's history: who or what changed which field, from what to what, why and when."""

from typing import Literal, NamedTuple

from curate.schemas.articles import Record

Action = Literal[
    "edit",
    "drop",
    "restore",
    "import",
    "withdraw",
    "crawl",
    "round",
    "ruling",
    "claim",
    "review",
    "audit",
    "generate",
    "merge",
    "program",
]
Basis = Literal["given", "annotators", "adjudicated"]
"""A given value comes from a file, a page or a model. What people decide lies over it."""

EXTRA = "extra."
"""Starts the name of a field that is a further column of an imported file."""


class Cause(NamedTuple):
    action: Action
    who: str | None = None
    """A person, a model, a rule or a file."""
    reason: str | None = None
    """In the user's own words."""
    round: str | None = None


PROGRAM = Cause("program")


class Change(Record):
    id: str
    """The same in every workspace that merged the change."""
    article_id: str
    field: str
    basis: Basis
    old: str | None
    new: str | None
    confidence: float | None = None
    action: Action
    who: str | None = None
    reason: str | None = None
    round: str | None = None
    at: str
    """In UTC."""
    undoes: str | None = None
    """The id of the change that this one takes back."""
    stands: bool = False
    """People made this change, it was applied here, and it has not been undone."""

    @property
    def step(self) -> str:
        """Shared by the changes that were made together, which are also undone together."""
        return self.id.rpartition("-")[0]
