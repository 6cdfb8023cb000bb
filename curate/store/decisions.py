"""What people decided about rows, and the rows that checks refer to them."""

import json
import sqlite3
from collections.abc import Iterable, Mapping

from curate.schemas.articles import Decision
from curate.schemas.history import Cause
from curate.store.fields import seq_of
from curate.store.history import Step, repeats_its_round, save_change
from curate.store.workspace import Workspace

DecisionKey = tuple[int, str, str]
"""A row's `seq`, the field and the basis."""
_CURRENT = "WHERE (seq, field, basis) = (?, ?, ?) AND is_current"


def record_decisions(workspace: Workspace, decisions: Iterable[Decision], cause: Cause | None = None) -> int:
    """Make each decision the current one of its field and basis. Return how many changed anything."""
    changed = 0
    steps = {"annotators": Step(cause or Cause("round")), "adjudicated": Step(cause or Cause("ruling"))}
    with workspace.transaction() as db:
        for decision in decisions:
            key = (seq_of(db, decision.article_id), decision.field, decision.basis)
            outcome = (decision.value, decision.confidence, decision.round)
            current = db.execute(f"SELECT value, confidence, round FROM decisions {_CURRENT}", key).fetchone()
            if current == outcome:
                continue
            old, _ = shown_value(db, *key[:2])
            change = steps[decision.basis].change(
                *(decision.article_id, decision.field, decision.basis, old, decision.value),
                confidence=decision.confidence,
                round=decision.round,
            )
            if repeats_its_round(db, change):
                continue
            decide(db, key, *outcome)
            if not current or current[0] != decision.value or decision.basis == "adjudicated":
                save_change(db, change)
            changed += 1
    return changed


def decide(
    db: sqlite3.Connection, key: DecisionKey, value: str | None, confidence: float | None, round_: str | None
) -> None:
    clear_decision(db, key)
    db.execute(
        "INSERT INTO decisions (seq, field, basis, value, confidence, round) VALUES (?, ?, ?, ?, ?, ?)",
        (*key, value, confidence, round_),
    )


def clear_decision(db: sqlite3.Connection, key: DecisionKey) -> None:
    db.execute(f"UPDATE decisions SET is_current = 0 {_CURRENT}", key)


def shown_value(db: sqlite3.Connection, seq: int, field: str) -> tuple[str | None, bool]:
    """The row's value of a field that people decide, and whether the lead has ruled on it."""
    value, basis = db.execute(
        "SELECT value, basis FROM decisions WHERE seq = ? AND field = ? AND is_current ORDER BY basis",
        (seq, field),
    ).fetchone() or (None, None)
    if field in ("label", "topic"):
        (value,) = db.execute(f"SELECT {field} FROM resolved WHERE seq = ?", [seq]).fetchone()
    return value, basis == "adjudicated"


def decided_values(workspace: Workspace, field: str) -> dict[str, str | None]:
    """Each row's value of a field that only people fill, the lead's over the annotators'."""
    return dict(
        workspace.db.execute(
            """SELECT id, value FROM decisions JOIN articles USING (seq)
            WHERE field = ? AND is_current ORDER BY basis = 'adjudicated'""",
            [field],
        )
    )


def refer(workspace: Workspace, reason: str, details: Mapping[str, str]) -> None:
    """Replace the rows referred for this reason. `details` maps a row's id to a sentence for the lead."""
    with workspace.transaction() as db:
        # A row that stays referred is not deleted and added again, which would mark it as changed.
        db.execute(
            """DELETE FROM referrals WHERE reason = ?
            AND seq NOT IN (SELECT seq FROM articles WHERE id IN (SELECT value FROM json_each(?)))""",
            (reason, json.dumps(list(details))),
        )
        db.executemany(
            """INSERT INTO referrals SELECT seq, ?, ? FROM articles WHERE id = ?
            ON CONFLICT DO UPDATE SET detail = excluded.detail""",
            ((reason, detail, id_) for id_, detail in details.items()),
        )


def open_referrals(workspace: Workspace, reason: str) -> dict[str, str]:
    """The rows referred for this reason that nobody has adjudicated, with their details."""
    return dict(
        workspace.db.execute(
            """SELECT id, detail FROM referrals JOIN resolved USING (seq)
            WHERE reason = ? AND basis IS NOT 'adjudicated' AND dropped IS NULL ORDER BY id""",
            [reason],
        )
    )
