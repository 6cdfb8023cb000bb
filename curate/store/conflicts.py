"""Texts, drops and plain fields on which merged workspaces differ, until somebody decides."""

import json
from collections.abc import Iterable, Mapping

from curate.schemas.history import Cause, Change
from curate.schemas.merging import Conflict, Side
from curate.store.corrections import take_changes
from curate.store.history import Step, repeats_its_round
from curate.store.lookup import read_rows
from curate.store.workspace import Workspace


def open_conflicts(workspace: Workspace, ids: Iterable[str] | None = None) -> list[Conflict]:
    """Those of these rows, or of all. `ours` is the value that the row has now."""
    found = workspace.db.execute(
        """SELECT id, field, theirs, workspace FROM open_conflicts JOIN articles USING (seq)
        WHERE :ids IS NULL OR id IN (SELECT value FROM json_each(:ids)) ORDER BY seq, field""",
        {"ids": None if ids is None else json.dumps(list(ids))},
    ).fetchall()
    rows = read_rows(workspace, {id_ for id_, *_ in found})
    return [
        Conflict(id=id_, field=field, ours=as_text(rows[id_].get(field)), theirs=theirs, workspace=name)
        for id_, field, theirs, name in found
    ]


def settle_conflicts(
    workspace: Workspace, conflicts: list[Conflict], side: Side, cause: Cause
) -> list[Change]:
    """Give the rows one side's values. A value that stays is recorded too, so that the decision travels."""
    step, rows = Step(cause), read_rows(workspace, {each.id for each in conflicts})
    changes = [
        step.change(each.id, each.field, "adjudicated", rows[each.id].get(each.field), getattr(each, side))
        for each in conflicts
    ]
    with workspace.transaction() as db:
        changes = [change for change in changes if not repeats_its_round(db, change)]
        take_changes(workspace, changes, apply=True)
    return changes


def confirm_values(
    workspace: Workspace, asked: Mapping[str, Mapping[str, str | None]], cause: Cause
) -> list[Change]:
    """Asking for the value that a row has already changes nothing, but it settles a conflict about it.

    Call this after the values were given. A row that could not be restored keeps its conflict.
    """
    confirmed = [
        each
        for each in open_conflicts(workspace, asked)
        if each.field in asked[each.id] and bool(asked[each.id][each.field]) == bool(each.ours)
    ]
    return settle_conflicts(workspace, confirmed, "ours", cause)


def as_text(value: object) -> str | None:
    return None if value is None else str(value)
