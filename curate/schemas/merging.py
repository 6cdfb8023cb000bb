"""What a merge took in from another workspace."""

from curate.schemas.articles import Record


class Conflict(Record):
    """The two workspaces gave one field of a row different values."""

    id: str
    field: str
    ours: str | None
    theirs: str | None
    is_referred: bool
    """It waits for adjudication. Otherwise our value stands, and theirs is in the row's history."""


class Merged(Record):
    workspace: str
    rows: int
    rounds: dict[str, str]
    """Each new round's name there, and its name here."""
    answers: int
    decisions: int
    """Rulings, corrections and what annotators decided."""
    updated: int
    """Rows of both workspaces that a later import or crawl had changed there."""
    conflicts: list[Conflict]
