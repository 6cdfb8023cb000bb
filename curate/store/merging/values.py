"""What still differs in the rows that both workspaces have, once their history is taken in."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from curate.schemas.history import EXTRA, Cause
from curate.schemas.merging import Conflict
from curate.schemas.reasons import UNFINISHED
from curate.store.articles import update_articles
from curate.store.conflicts import as_text, open_conflicts
from curate.store.corrections import IN_PLACE
from curate.store.fields import TEXT_FIELDS
from curate.store.history import latest_number
from curate.store.merging.versions import MergedHistory
from curate.store.workspace import Workspace

# A rating is the label as it was written, and follows the label.
_FIELDS = ("dropped", "topic", *(field for field in IN_PLACE if field != "rating"))
_VALUES = f"""SELECT id, extra, {", ".join(_FIELDS)},
        {", ".join(f"coalesce(corrections.{field}, texts.{field})" for field in TEXT_FIELDS)}
    FROM articles JOIN texts USING (seq) LEFT JOIN corrections USING (seq)"""
_MADE_BY_A_PROGRAM = "SELECT id FROM articles WHERE batch = 'crawl:' || source OR parent_id IS NOT NULL"
_OF_THE_FIELD = "seq = (SELECT seq FROM articles WHERE id = ?) AND field = ?"
Key = tuple[str, str]
"""A row's id and a field."""


class Compared(NamedTuple):
    updated: set[str]
    """The rows that took a value which only they had."""
    kept: set[str]
    """The crawled or translated rows that keep our value, though their program gave another."""
    conflicts: list[Conflict]
    """The new ones."""


def compare_values(
    workspace: Workspace, other: Workspace, ours: MergedHistory, theirs: MergedHistory
) -> Compared:
    """Take the values that only they have, and store the conflicts.

    Format 1 recorded no import or withdrawal, so the values are compared, and not only the changes.
    """
    taken: dict[str, dict[str, str | None]] = defaultdict(dict)
    differing, kept, found = set(), set(), {}
    by_programs = _made_by_a_program(workspace) & _made_by_a_program(other)
    decided = _decided(workspace)
    for each, is_augmented in _differences(workspace, other):
        differing.add(key := (each.id, each.field))
        if ours.standing(*key) or theirs.standing(*key):
            if _corrections_conflict(each, ours, theirs):
                found[key] = each
            continue
        own, their_own = ours.given(*key, each.ours), theirs.given(*key, each.theirs)
        if is_augmented or own.is_ahead_of(their_own) or theirs.is_a_copied_drop(*key):
            continue
        if own == (None, []) or (ours.is_a_copied_drop(*key) and not their_own.changes):
            taken[each.id][each.field] = each.theirs
        elif not their_own.changes and (each.theirs is None or (*key, each.theirs) in decided):
            continue
        elif each.id in by_programs and not (own.is_by_hand or their_own.is_by_hand):
            # Two crawls differ in thousands of rows if one learnt the site's template. Nobody decided that.
            kept.add(each.id)
        else:
            found[key] = each
    update_articles(workspace, taken, Cause("merge", who=theirs.name))
    # Their conflicts with a third workspace are ours too, unless we have decided since.
    inherited = [
        each
        for each in open_conflicts(other)
        if (each.id, each.field) not in differing and ours.replacements(each, theirs) <= theirs.order.keys()
    ]
    _delete_outdated(workspace, {*found, *((each.id, each.field) for each in inherited)}, ours, theirs)
    return Compared(set(taken), kept, _store(workspace, found, inherited))


def keep_unseen_conflicts(
    workspace: Workspace, other: Workspace, theirs: MergedHistory, waiting: list[Conflict]
) -> None:
    """A correction of theirs does not settle our conflict with a third workspace that they never saw."""
    decided, number = _decided(other), latest_number(workspace)
    workspace.db.executemany(
        f"UPDATE conflicts SET found_after = ? WHERE {_OF_THE_FIELD}",
        [
            (number, each.id, each.field)
            for each in waiting
            if (each.id, each.field, each.theirs) not in decided and theirs.corrected_without_seeing(each)
        ],
    )


def _decided(workspace: Workspace) -> set[tuple[str, str, str | None]]:
    """The row, field and other value of each conflict that was settled."""
    return set(
        workspace.db.execute(
            """SELECT id, field, theirs FROM (SELECT * FROM conflicts EXCEPT SELECT * FROM open_conflicts)
            JOIN articles USING (seq)"""
        )
    )


def _made_by_a_program(workspace: Workspace) -> set[str]:
    return {id_ for (id_,) in workspace.db.execute(_MADE_BY_A_PROGRAM)}


def _differences(workspace: Workspace, other: Workspace) -> Iterator[tuple[Conflict, bool]]:
    """Each field that differs, and whether its row is an augmented one."""
    for their_row in other.db.execute(f"{_VALUES} WHERE dropped IS NOT ?", [UNFINISHED]):
        id_ = their_row[0]
        if (our_row := workspace.db.execute(f"{_VALUES} WHERE id = ?", [id_]).fetchone()) == their_row:
            continue
        ours, theirs = _by_field(our_row), _by_field(their_row)
        for field in sorted(ours.keys() | theirs.keys()):
            one, two = ours.get(field), theirs.get(field)
            if _differ(field, one, two):
                conflict = Conflict(id=id_, field=field, ours=one, theirs=two, workspace=other.root.name)
                yield conflict, ours["kind"] == "copy"


def _differ(field: str, one: str | None, other: str | None) -> bool:
    """Any two drops are the same."""
    return bool(one) != bool(other) if field == "dropped" else one != other


def _by_field(row: tuple[Any, ...]) -> dict[str, str | None]:
    _, extra, *values = row
    imported = {EXTRA + name: as_text(value) for name, value in json.loads(extra or "{}").items()}
    return dict(zip((*_FIELDS, *TEXT_FIELDS), values, strict=True)) | imported


def _corrections_conflict(difference: Conflict, ours: MergedHistory, theirs: MergedHistory) -> bool:
    """A correction that only we have lies over their value too. Topics are decided as labels are."""
    key = (difference.id, difference.field)
    standing = theirs.standing(*key)
    if difference.field == "topic" or not standing or standing[-1] in ours.undone(*key):
        return False
    return not ours.corrected(*key, difference.ours).is_ahead_of(theirs.corrected(*key, difference.theirs))


def _delete_outdated(
    workspace: Workspace, current: set[Key], ours: MergedHistory, theirs: MergedHistory
) -> None:
    """The values and histories tell. A folder's name does not, since all copies of a workspace share it."""
    workspace.db.executemany(
        f"DELETE FROM conflicts WHERE {_OF_THE_FIELD}",
        [
            (each.id, each.field)
            for each in open_conflicts(workspace)
            if (each.id, each.field) not in current
            and (theirs.replacements(each, ours) or not _differ(each.field, each.ours, each.theirs))
        ],
    )


def _store(workspace: Workspace, found: dict[Key, Conflict], inherited: list[Conflict]) -> list[Conflict]:
    """Return those that are new."""
    before = {(each.id, each.field): each for each in open_conflicts(workspace)}
    stored = set(workspace.db.execute("SELECT id, field FROM conflicts JOIN articles USING (seq)"))
    new = [each for key, each in found.items() if key not in before or before[key].theirs != each.theirs]
    new += [each for each in inherited if (each.id, each.field) not in stored]
    number = latest_number(workspace)
    workspace.db.executemany(
        "INSERT OR REPLACE INTO conflicts SELECT seq, ?, ?, ?, ? FROM articles WHERE id = ?",
        ((each.field, each.theirs, each.workspace, number, each.id) for each in new),
    )
    return new
