"""Which of two values of one field is the later one, as far as the workspaces' histories tell."""

from collections import defaultdict
from typing import NamedTuple

from curate.schemas.history import Change
from curate.schemas.merging import Conflict


def is_in_the_row(change: Change) -> bool:
    """Such a change replaces the stored value. Any other lies over it, and can be undone."""
    return change.basis == "given" or change.field == "dropped"


class Version(NamedTuple):
    value: str | None
    changes: list[Change]
    """Those up to the one that gave the value. Later ones came with a merge, and were not applied."""

    @property
    def is_by_hand(self) -> bool:
        return any(change.basis != "given" for change in self.changes)

    def is_ahead_of(self, other: "Version") -> bool:
        return self._follows(other) and not other._follows(self)

    def _follows(self, other: "Version") -> bool:
        own, others = ({change.id for change in each.changes} for each in (self, other))
        replaced = {change.old for change in self.changes if change.id not in others}
        return other.value in replaced or bool(others and others < own)


class MergedHistory:
    """One workspace's changes, as it is merged with `partner`. The names are those of their folders."""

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

    def is_a_copied_drop(self, id_: str, field: str) -> bool:
        """Whether this is a withdrawal that was copied from the partner, whose format did not record it."""
        changes = self._of_field.get((id_, field, True), [])
        return field == "dropped" and bool(changes) and _lender(changes[-1]) == self._partner

    def replacements(self, conflict: Conflict, other: "MergedHistory") -> set[str]:
        """The changes that replaced the conflict's other value, after all changes that gave it were known."""
        own = self._to_or_from(conflict)
        givers = (change for change in own + other._to_or_from(conflict) if change.new == conflict.theirs)
        known_at = max((self.order.get(change.id, len(self.order)) for change in givers), default=-1)
        return {change.id for change in own if self.order[change.id] > known_at}

    def has_before(self, earlier: Change, own: Change) -> bool:
        """Whether this workspace had the one change when it made or took in the other."""
        return self.order.get(earlier.id, len(self.order)) < self.order[own.id]

    def sides(self, ruling: Change) -> list[Change]:
        """A ruling that was set aside, and those that it was set aside for, the latest first."""
        changes = self._of_field.get((ruling.article_id, ruling.field, False), [])
        rulings = (each for each in changes if each.basis == ruling.basis and not each.undoes)
        rivals = [each for each in rulings if each.new != ruling.new]
        later = [each for each in rivals if self.has_before(ruling, each)]
        return [ruling, *reversed(later or rivals[-1:])]

    def corrected(self, id_: str, field: str, value: str | None) -> Version:
        """A later change that gave the same value, but was not applied, is no part of this version."""
        changes = [change for change in self._of_field.get((id_, field, False), []) if not change.undoes]
        end = max((place for place, change in enumerate(changes, 1) if change.stands), default=len(changes))
        return _up_to(value, changes[:end])

    def corrected_without_seeing(self, conflict: Conflict) -> bool:
        """Whether the field has a correction that was made before the conflict's other value was known."""
        standing = self.standing(conflict.id, conflict.field)
        seen_at = min(
            (self.order[change.id] for change in self._to_or_from(conflict)), default=len(self.order)
        )
        return bool(standing) and self.order[standing[-1]] < seen_at

    def standing(self, id_: str, field: str) -> list[str]:
        return [change.id for change in self._of_field.get((id_, field, False), []) if change.stands]

    def undone(self, id_: str, field: str) -> set[str | None]:
        return {change.undoes for change in self._of_field.get((id_, field, False), [])}

    def _to_or_from(self, conflict: Conflict) -> list[Change]:
        """The changes that gave or replaced the conflict's other value."""
        keys = ((conflict.id, conflict.field, in_the_row) for in_the_row in (True, False))
        changes = (change for key in keys for change in self._of_field.get(key, []))
        return [change for change in changes if conflict.theirs in (change.old, change.new)]


def _lender(change: Change) -> str | None:
    return change.who if change.action == "merge" else None


def _up_to(value: str | None, changes: list[Change]) -> Version:
    end = max((place for place, change in enumerate(changes, 1) if change.new == value), default=0)
    return Version(value, changes[:end])
