"""What still differs in the rows that both workspaces have, once their history is taken in."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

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
Key = tuple[str, str]
"""A row's id and a field."""


def compare_values(
    workspace: Workspace, other: Workspace, ours: MergedHistory, theirs: MergedHistory
) -> tuple[set[str], list[Conflict]]:
    """Take the values that only they have, and store the conflicts. Return those rows, and new conflicts.

    Format 1 recorded no import or withdrawal, so the values are compared, and not only the changes.
    """
    taken: dict[str, dict[str, str | None]] = defaultdict(dict)
    differing, found = set(), {}
    decided = set(
        workspace.db.execute(
            """SELECT id, field, theirs FROM (SELECT * FROM conflicts EXCEPT SELECT * FROM open_conflicts)
            JOIN articles USING (seq)"""
        )
    )
    for each, is_generated in _differences(workspace, other):
        differing.add(key := (each.id, each.field))
        if ours.standing(*key) or theirs.standing(*key):
            if _corrections_conflict(each, ours, theirs):
                found[key] = each
            continue
        own, their_own = ours.given(*key, each.ours), theirs.given(*key, each.theirs)
        if is_generated or own.is_ahead_of(their_own) or theirs.is_borrowed(*key):
            continue
        if own == (None, []) or (ours.is_borrowed(*key) and not their_own.changes):
            taken[each.id][each.field] = each.theirs
        elif their_own.changes or not (each.theirs is None or (*key, each.theirs) in decided):
            found[key] = each
    update_articles(workspace, taken, Cause("merge", who=theirs.name))
    inherited = [
        each
        for each in open_conflicts(other)
        if (each.id, each.field) not in differing and each.workspace != ours.name
    ]
    return set(taken), _store(workspace, other, found, inherited)


def _differences(workspace: Workspace, other: Workspace) -> Iterator[tuple[Conflict, bool]]:
    """Each field that differs, and whether its row is an augmented one. Any two drops are the same."""
    for their_row in other.db.execute(f"{_VALUES} WHERE dropped IS NOT ?", [UNFINISHED]):
        id_ = their_row[0]
        if (our_row := workspace.db.execute(f"{_VALUES} WHERE id = ?", [id_]).fetchone()) == their_row:
            continue
        ours, theirs = _by_field(our_row), _by_field(their_row)
        for field in sorted(ours.keys() | theirs.keys()):
            one, two = ours.get(field), theirs.get(field)
            if one != two and not (field == "dropped" and one and two):
                conflict = Conflict(id=id_, field=field, ours=one, theirs=two, workspace=other.root.name)
                yield conflict, ours["kind"] == "copy"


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


def _store(
    workspace: Workspace, other: Workspace, found: dict[Key, Conflict], inherited: list[Conflict]
) -> list[Conflict]:
    """Replace the open conflicts with this workspace, and add those that it has with a third."""
    db, before = workspace.db, {(each.id, each.field): each for each in open_conflicts(workspace)}
    for key, each in before.items():
        is_theirs_too = other.db.execute("SELECT 1 FROM articles WHERE id = ?", [each.id]).fetchone()
        if key not in found and each.workspace == other.root.name and is_theirs_too:
            db.execute(
                "DELETE FROM conflicts WHERE seq = (SELECT seq FROM articles WHERE id = ?) AND field = ?", key
            )
    stored = set(db.execute("SELECT id, field FROM conflicts JOIN articles USING (seq)"))
    new = [each for key, each in found.items() if key not in before or before[key].theirs != each.theirs]
    new += [each for each in inherited if (each.id, each.field) not in stored]
    number = latest_number(workspace)
    db.executemany(
        "INSERT OR REPLACE INTO conflicts SELECT seq, ?, ?, ?, ? FROM articles WHERE id = ?",
        ((each.field, each.theirs, each.workspace, number, each.id) for each in new),
    )
    return new
