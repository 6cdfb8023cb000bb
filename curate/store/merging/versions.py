"""Which of two values of one field is the later one, as far as the workspaces' histories tell."""

from collections import defaultdict
from typing import NamedTuple

from curate.schemas.history import Change


def is_in_the_row(change: Change) -> bool:
    """Such a change replaces the stored value. Any other lies over it, and can be undone."""
    return change.basis == "given" or change.field == "dropped"


class Version(NamedTuple):
    value: str | None
    changes: list[Change]
    """Those up to the one that gave the value. Later ones came with a merge, and were not applied."""

    def is_ahead_of(self, other: "Version") -> bool:
        return self._follows(other) and not other._follows(self)

    def _follows(self, other: "Version") -> bool:
        own, others = ({change.id for change in each.changes} for each in (self, other))
        replaced = {change.old for change in self.changes if change.id not in others}
        return other.value in replaced or bool(others and others < own)


class MergedHistory:
    """One workspace's changes, as it is merged with `partner`. Workspaces go by their folders' names."""

    def __init__(self, changes: list[Change], name: str, partner: str) -> None:
        self.changes, self.name, self._partner = changes, name, partner
        self.order = {change.id: number for number, change in enumerate(changes)}
        self._of_field: dict[tuple[str, str, bool], list[Change]] = defaultdict(list)
        for change in changes:
            self._of_field[change.article_id, change.field, is_in_the_row(change)].append(change)

    def given(self, id_: str, field: str, value: str | None) -> Version:
        """A value that one of the two only copied from the other says nothing on which is later."""
        changes = self._of_field.get((id_, field, True), [])
        return _up_to(value, [each for each in changes if _lender(each) not in (self.name, self._partner)])

    def is_borrowed(self, id_: str, field: str) -> bool:
        """Whether the value was copied from the partner, whose history did not explain it."""
        return any(_lender(each) == self._partner for each in self._of_field.get((id_, field, True), [])[-1:])

    def corrected(self, id_: str, field: str, value: str | None) -> Version:
        changes = self._of_field.get((id_, field, False), [])
        return _up_to(value, [change for change in changes if not change.undoes])

    def standing(self, id_: str, field: str) -> list[str]:
        return [change.id for change in self._of_field.get((id_, field, False), []) if change.stands]

    def undone(self, id_: str, field: str) -> set[str | None]:
        return {change.undoes for change in self._of_field.get((id_, field, False), [])}


def _lender(change: Change) -> str | None:
    return change.who if change.action == "merge" else None


def _up_to(value: str | None, changes: list[Change]) -> Version:
    end = max((place for place, change in enumerate(changes, 1) if change.new == value), default=0)
    return Version(value, changes[:end])
