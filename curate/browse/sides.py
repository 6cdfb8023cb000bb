"""The two sides of a merge conflict, with the words marked in which they differ."""

from difflib import SequenceMatcher

from curate.schemas.merging import Conflict

CONTEXT_WORDS = 6
Passage = tuple[str, bool]
"""Some words, and whether the other side has others in their place."""


def compared_sides(conflict: Conflict) -> tuple[list[Passage], list[Passage]]:
    """Ours and theirs. A long passage that both have is shortened."""
    ours, theirs = (side.split(" ") for side in conflict.in_words())
    steps = SequenceMatcher(None, ours, theirs).get_opcodes()
    return (
        [_passage(ours[start:end], step) for step, start, end, _, _ in steps if end > start],
        [_passage(theirs[start:end], step) for step, _, _, start, end in steps if end > start],
    )


def _passage(words: list[str], step: str) -> Passage:
    if step == "equal" and len(words) > 3 * CONTEXT_WORDS:
        words = [*words[:CONTEXT_WORDS], "...", *words[-CONTEXT_WORDS:]]
    return " ".join(words), step != "equal"
