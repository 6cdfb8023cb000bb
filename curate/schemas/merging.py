"""What a merge took in from another workspace."""

from difflib import SequenceMatcher
from typing import Literal

from curate.schemas.articles import Record
from curate.schemas.history import EXTRA
from curate.schemas.reasons import explain

Side = Literal["ours", "theirs"]
Passage = tuple[str, bool]
"""Some words, and whether the other side has others in their place."""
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

    def passages(self) -> tuple[list[Passage], list[Passage]]:
        """Our value and theirs. Of what both have, only the words beside a difference are kept."""
        if self.field == "dropped":
            return [(explain(self.ours or "in use"), True)], [(explain(self.theirs or "in use"), True)]
        ours, theirs = (self.ours or "").split(), (self.theirs or "").split()
        if ours == theirs:
            ours, theirs = (self.ours or "").split(" "), (self.theirs or "").split(" ")
        steps = SequenceMatcher(None, ours, theirs).get_opcodes()
        return (
            _passages([(ours[start:end], step != "equal") for step, start, end, _, _ in steps]),
            _passages([(theirs[start:end], step != "equal") for step, _, _, start, end in steps]),
        )

    def in_words(self) -> tuple[str, str]:
        ours, theirs = (" ".join(words for words, _ in side) for side in self.passages())
        return ours, theirs

    def lines(self) -> list[str]:
        ours, theirs = self.in_words()
        return [f"Our {self.title}: {ours}", f"Their {self.title}, in {self.workspace}: {theirs}"]


def _passages(runs: list[tuple[list[str], bool]]) -> list[Passage]:
    passages = []
    for place, (words, differs) in enumerate(runs):
        if not differs and len(words) > 3 * _CONTEXT:
            start = words[:_CONTEXT] if place > 0 else []
            end = words[-_CONTEXT:] if place < len(runs) - 1 else []
            words = [*start, "...", *end]
        if words:
            passages.append((" ".join(words), differs))
    return passages or [("(nothing)", True)]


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
