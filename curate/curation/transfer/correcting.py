"""`curate edit`, `drop` and `restore`: each is recorded with its reason, and can be undone."""

import getpass
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from curate.console.wording import counted
from curate.curation.transfer.options import Corrected
from curate.curation.transfer.values import FOLLOW_THE_ORIGINAL, Edits, checked_value
from curate.schemas.errors import UsageError
from curate.schemas.history import Action, Cause, Change
from curate.schemas.reasons import BY_HAND
from curate.store.articles import drop_articles
from curate.store.conflicts import confirm_values
from curate.store.corrections import correct_articles, undo_corrections
from curate.store.history import changes_after, latest_number, latest_step
from curate.store.lookup import find_ids, first_ancestors, read_rows
from curate.store.workspace import Workspace
from curate.tables.columns import listed
from curate.text.normalise import normalise


def by_hand(action: Action, reason: str | None) -> Cause:
    who = None
    # A container may run under a user number that has no name.
    with suppress(KeyError, OSError):
        who = getpass.getuser()
    return Cause(action, who, checked_value("reason", reason))


def edit_rows(
    workspace: Workspace, ids: Iterable[str], values: Mapping[str, str | None], *, reason: str | None = None
) -> Corrected:
    """Give each of these rows the same new values."""
    checked = {field: checked_value(field, value) for field, value in values.items()}
    return apply_edits(workspace, dict.fromkeys(find_ids(workspace, ids), checked), by_hand("edit", reason))


def apply_edits(
    workspace: Workspace, edits: Edits, cause: Cause, reasons: Mapping[str, str] | None = None
) -> Corrected:
    """Make all the edits or none. `reasons` gives single rows a reason of their own."""
    with workspace.transaction():
        edits, notes = _moved_to_originals(workspace, edits)
        reworded = [id_ for id_, values in edits.items() if values.keys() & {"headline", "body"}]
        for article_id, row in read_rows(workspace, reworded).items():
            edited = row | dict[str, Any](edits[article_id])
            if not normalise(edited["headline"] + edited["body"]):
                raise UsageError(f"The row {article_id} would have no text. Use `curate drop` to remove it.")
        changes = correct_articles(workspace, edits, cause, reasons)
        changes += confirm_values(workspace, edits, cause)
    return _result("edit", len(edits), changes, notes)


def drop_rows(workspace: Workspace, ids: Iterable[str], *, reason: str | None = None) -> Corrected:
    """Take rows out of use. No import or crawl brings them back."""
    rows = read_rows(workspace, find_ids(workspace, ids), with_text=False)
    in_use = [article_id for article_id, row in rows.items() if not row["dropped"]]
    cause = by_hand("drop", reason)
    changes = _set_dropped(workspace, in_use, BY_HAND, cause)
    changes += confirm_values(workspace, {id_: {"dropped": BY_HAND} for id_ in rows}, cause)
    return _result("drop", len(rows), changes)


def restore_rows(
    workspace: Workspace,
    ids: Iterable[str],
    *,
    original: bool = False,
    undo: bool = True,
    reason: str | None = None,
) -> Corrected:
    """Bring back those of the rows that are dropped. If none is, with `undo`, undo each row's latest edit.

    With `original`, bring them back and undo all their edits.
    """
    rows = read_rows(workspace, find_ids(workspace, ids))
    dropped = [article_id for article_id, row in rows.items() if row["dropped"]]
    with_text = [
        id_ for id_ in dropped if rows[id_]["hold"] or normalise(rows[id_]["headline"] + rows[id_]["body"])
    ]
    cause, notes = by_hand("restore", reason), []
    with workspace.transaction():
        changes = _set_dropped(workspace, with_text, None, cause)
        changes += confirm_values(workspace, {id_: {"dropped": None} for id_ in rows}, cause)
        if original or (undo and not dropped and not changes):
            changes += undo_corrections(workspace, rows, cause, everything=original)
    if empty := len(dropped) - len(with_text):
        notes.append(
            f"Still dropped, for lack of text: {counted(empty, 'row')}. Give a text with `curate edit`."
        )
    origins = read_rows(workspace, first_ancestors(workspace, with_text).values(), with_text=False)
    if blocking := [article_id for article_id, row in origins.items() if row["dropped"]]:
        notes.append(f"A generated row stays out of use while its original is dropped: {listed(blocking)}.")
    return _result("restore", len(rows), changes, notes)


def undo_last(workspace: Workspace, *, reason: str | None = None) -> Corrected:
    """Undo the latest edit or drop that still stands, in all the rows that it changed."""
    if not (step := latest_step(workspace)):
        raise UsageError("There is no edit or drop to undo. `curate show ID` lists a row's history.")
    ids, cause = {change.article_id for change in step}, by_hand("restore", reason)
    if step[0].field == "dropped":
        return _result("restore", len(ids), _set_dropped(workspace, ids, None, cause))
    return _result("restore", len(ids), undo_corrections(workspace, ids, cause, step=step[0].step))


def _set_dropped(workspace: Workspace, ids: Iterable[str], code: str | None, cause: Cause) -> list[Change]:
    with workspace.transaction():
        before = latest_number(workspace)
        drop_articles(workspace, ids, code, cause)
        return changes_after(workspace, before)


def _moved_to_originals(workspace: Workspace, edits: Edits) -> tuple[Edits, list[str]]:
    moved, notes = {article_id: dict(values) for article_id, values in edits.items()}, []
    for article_id, origin in first_ancestors(workspace, edits).items():
        for field in moved[article_id].keys() & FOLLOW_THE_ORIGINAL:
            moved.setdefault(origin, {})[field] = moved[article_id].pop(field)
            notes = ["A generated row has the label and topic of its original, so the original was changed."]
    return {article_id: values for article_id, values in moved.items() if values}, notes


def _result(action: Action, asked: int, changes: list[Change], notes: Sequence[str] = ()) -> Corrected:
    rows = len({change.article_id for change in changes})
    return Corrected(action=action, rows=rows, unchanged=asked - rows, changes=changes, notes=list(notes))
