"""What people change in rows. It lies over what the source gave, so it can always be undone."""

import sqlite3
from collections.abc import Iterable, Mapping
from itertools import groupby
from operator import attrgetter

from curate.schemas.history import EXTRA, PROGRAM, Cause, Change
from curate.store.decisions import clear_decision, decide, shown_value
from curate.store.fields import (
    TEXT_FIELDS,
    read_fields,
    read_originals,
    revise,
    save_original,
    seq_of,
    write_field,
)
from curate.store.history import Step, read_history, repeats_its_round, save_change
from curate.store.workspace import Workspace

IN_PLACE = ("url", "published", "outlet", "lang", "kind", "fake_kind", "rating", "pinned_split")
"""Corrected in the row itself, as imported columns are. The table `originals` keeps their given values."""


def correct_articles(
    workspace: Workspace,
    corrections: Mapping[str, Mapping[str, str | None]],
    cause: Cause,
    reasons: Mapping[str, str] | None = None,
) -> list[Change]:
    """Give rows, by id, these values. Return what changed.

    A label or topic that the row has already is recorded too, since that settles any dispute about it.
    """
    changes, step = [], Step(cause)
    with workspace.transaction() as db:
        for article_id, values in corrections.items():
            seq = seq_of(db, article_id)
            reason = (reasons or {}).get(article_id, cause.reason)
            for field, value in values.items():
                old, is_settled = _current(db, seq, field)
                change = step.change(article_id, field, "adjudicated", old, value, reason=reason)
                if not ((is_settled and change.old == value) or repeats_its_round(db, change)):
                    _apply(db, change)
                    changes.append(change)
    return changes


def correct_text(
    workspace: Workspace,
    article_id: str,
    *,
    headline: str | None = None,
    body: str | None = None,
    cause: Cause = PROGRAM,
) -> None:
    """Put a person's wording over the stored text, which is kept. A headline ends the row's hold."""
    wording = {field: text for field, text in (("headline", headline), ("body", body)) if text is not None}
    correct_articles(workspace, {article_id: wording}, cause)


def undo_corrections(
    workspace: Workspace,
    ids: Iterable[str],
    cause: Cause,
    *,
    everything: bool = False,
    step: str | None = None,
) -> list[Change]:
    """Take back each row's latest correction, or all of them, or those of one step. Return what changed."""
    changes, undoing = [], Step(cause)
    with workspace.transaction() as db:
        standing = [change for change in read_history(workspace, ids) if _can_be_undone(change)]
        row_of = attrgetter("article_id")
        for article_id, of_row in groupby(sorted(standing, key=row_of), row_of):
            latest_first = list(of_row)[::-1]
            for undone in latest_first:
                if everything or undone.step == (step or latest_first[0].step):
                    changes.append(_undo(db, article_id, undone.id, undone.field, undoing))
    return changes


def take_changes(workspace: Workspace, changes: Iterable[Change], *, apply: bool) -> int:
    """Add changes from another workspace to the history, and with `apply` make them here too.

    Known changes are skipped. Return how many were new.
    """
    taken = 0
    with workspace.transaction() as db:
        for change in changes:
            if db.execute("SELECT 1 FROM history WHERE id = ?", [change.id]).fetchone():
                continue
            taken += 1
            stands = apply and change.basis != "given" and not change.undoes
            change = change.model_copy(update={"stands": stands})
            (_apply if apply else save_change)(db, change)
    return taken


def _can_be_undone(change: Change) -> bool:
    return change.stands and change.basis == "adjudicated" and change.field != "dropped"


def _is_in_place(field: str) -> bool:
    return field in IN_PLACE or field.startswith(EXTRA)


def _current(db: sqlite3.Connection, seq: int, field: str) -> tuple[object, bool]:
    """The value that the row shows, and whether giving it that value again would change nothing."""
    if field in TEXT_FIELDS:
        text, is_held = db.execute(
            f"""SELECT coalesce(corrections.{field}, texts.{field}),
                hold IS NOT NULL AND corrections.headline IS NULL
            FROM articles JOIN texts USING (seq) LEFT JOIN corrections USING (seq) WHERE seq = ?""",
            [seq],
        ).fetchone()
        return text, not (is_held and field == "headline")
    if _is_in_place(field):
        return read_fields(db, seq, [field]).get(field), True
    return shown_value(db, seq, field)


def _undo(db: sqlite3.Connection, article_id: str, undone: str, field: str, step: Step) -> Change:
    seq = seq_of(db, article_id)
    old, _ = _current(db, seq, field)
    _take_back(db, article_id, undone, field)
    new, _ = _current(db, seq, field)
    change = step.change(article_id, field, "adjudicated", old, new, undoes=undone, stands=False)
    save_change(db, change)
    return change


def _take_back(db: sqlite3.Connection, article_id: str, undone: str, field: str) -> None:
    """The field returns to the correction before the undone one, or to what lies below all corrections."""
    seq = seq_of(db, article_id)
    if not db.execute("UPDATE history SET stands = 0 WHERE id = ? AND stands", [undone]).rowcount:
        return
    earlier = db.execute(
        """SELECT new, round FROM history WHERE (seq, field, basis) = (?, ?, 'adjudicated') AND stands
        ORDER BY number DESC""",
        (seq, field),
    ).fetchone()
    if field in TEXT_FIELDS:
        _set_text(db, seq, field, earlier and earlier[0])
    elif _is_in_place(field):
        write_field(db, seq, field, earlier[0] if earlier else read_originals(db, seq).get(field))
        if not earlier:
            db.execute("DELETE FROM originals WHERE seq = ? AND field = ?", (seq, field))
    elif earlier:
        decide(db, (seq, field, "adjudicated"), earlier[0], None, earlier[1])
    else:
        clear_decision(db, (seq, field, "adjudicated"))


def _apply(db: sqlite3.Connection, change: Change) -> None:
    seq, field = seq_of(db, change.article_id), change.field
    if change.undoes:
        _take_back(db, change.article_id, change.undoes, field)
    elif change.basis == "given" or field == "dropped":
        write = save_original if field in read_originals(db, seq) else write_field
        write(db, seq, "given_label" if field == "label" else field, change.new)
    elif field in TEXT_FIELDS:
        _set_text(db, seq, field, change.new)
    elif _is_in_place(field):
        if field not in read_originals(db, seq):
            save_original(db, seq, field, read_fields(db, seq, [field]).get(field))
        write_field(db, seq, field, change.new)
    else:
        decide(db, (seq, field, change.basis), change.new, change.confidence, change.round)
    save_change(db, change)


def _set_text(db: sqlite3.Connection, seq: int, field: str, text: str | None) -> None:
    db.execute(
        f"INSERT INTO corrections (seq, {field}) VALUES (?, ?) "
        f"ON CONFLICT (seq) DO UPDATE SET {field} = excluded.{field}",
        (seq, text),
    )
    db.execute("DELETE FROM corrections WHERE seq = ? AND headline IS NULL AND body IS NULL", [seq])
    revise(db, seq)
