"""What a rating says of its claim. A rating is looked up whole, never by a word inside it."""

from typing import get_args

from curate.schemas.errors import UsageError
from curate.schemas.labels import AUTHENTIC, FAKE, Label, Meaning
from curate.schemas.sources import Source
from curate.store.workspace import SETTINGS_FILE, Workspace
from curate.text.labels import meaning_of, word_key


class Ratings:
    """The language files' ratings, with further tables laid over them."""

    def __init__(self, *extra: dict[str, Meaning]) -> None:
        self._meanings = {word_key(rating): meaning for table in extra for rating, meaning in table.items()}
        self._meanings.pop("", None)

    @classmethod
    def of(cls, workspace: Workspace, source: Source | None) -> "Ratings":
        """The user's word outranks a declaration's, since the shipped ones cannot be edited."""
        return cls(source.ratings if source else {}, _users_table(workspace))

    def meaning(self, rating: str | None) -> Meaning | None:
        return self._meanings.get(word_key(rating)) or meaning_of(rating, rating=True) if rating else None

    def label(self, rating: str | None) -> Label | None:
        meaning = self.meaning(rating)
        return FAKE if meaning == FAKE else AUTHENTIC if meaning == AUTHENTIC else None


def _users_table(workspace: Workspace) -> dict[str, Meaning]:
    table = workspace.settings.get("ratings", {})
    if not isinstance(table, dict) or any(meaning not in get_args(Meaning) for meaning in table.values()):
        raise UsageError(
            f"Each line under [ratings] in {workspace.root / SETTINGS_FILE} must read "
            '"the rating" = "fake", "authentic", "mixed" or "unproven". Mend it and try again.'
        )
    return table
