"""What a merge took in from another workspace."""

from itertools import takewhile
from typing import Literal

from curate.schemas.articles import Record
from curate.schemas.history import EXTRA
from curate.schemas.reasons import explain

Side = Literal["ours", "theirs"]
_CONTEXT = 6
"""Words that are shown before and after a difference."""


class Conflict(Record):
    """Two workspaces give one field of a row different values."""

    id: str
    field: str
    ours: str | None
    theirs: str | None
    workspace: str
    """The name of the other workspace's folder."""

    @property
    def title(self) -> str:
        return "use" if self.field == "dropped" else self.field.removeprefix(EXTRA)

    def in_words(self) -> tuple[str, str]:
        """Our value and theirs. Of two long texts, only the part in which they differ."""
        if self.field == "dropped":
            return explain(self.ours or "in use"), explain(self.theirs or "in use")
        ours, theirs = (self.ours or "").split(), (self.theirs or "").split()
        if ours == theirs:
            ours, theirs = (self.ours or "").split(" "), (self.theirs or "").split(" ")
        before = _shared_start(ours, theirs)
        after = _shared_start(ours[before:][::-1], theirs[before:][::-1])
        start, cut = max(0, before - _CONTEXT), max(0, after - _CONTEXT)

        def part(words: list[str]) -> str:
            return " ".join(["..."] * bool(start) + words[start : len(words) - cut] + ["..."] * bool(cut))

        return part(ours) or "(nothing)", part(theirs) or "(nothing)"

    def lines(self) -> list[str]:
        ours, theirs = self.in_words()
        return [f"Our {self.title}: {ours}", f"Their {self.title}, in {self.workspace}: {theirs}"]


def _shared_start(one: list[str], other: list[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


class Merged(Record):
    workspace: str
    rows: int
    rounds: dict[str, str]
    """Each new round's name there, and its name here."""
    answers: int
    decisions: int
    """Rulings, corrections and what annotators decided."""
    updated: int
    """Rows of both workspaces that a later import or crawl had changed or withdrawn there."""
    kept: int
    """Rows that both crawled or translated, with different results. They stay as they are here."""
    conflicts: list[Conflict]
    """Those that this merge found. They wait for adjudication."""
