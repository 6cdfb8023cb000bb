"""Recording and reading the changes of rows. Every writer of a stored row records here."""

import json
import secrets
import sqlite3
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import count
from typing import Any

from curate.schemas.history import Basis, Cause, Change
from curate.schemas.reasons import BY_HAND
from curate.store.workspace import Workspace

_COLUMNS = [name for name in Change.model_fields if name != "article_id"]
_INSERT = f"""INSERT INTO history (seq, {", ".join(_COLUMNS)})
    SELECT seq, {", ".join(f":{name}" for name in _COLUMNS)} FROM articles WHERE id = :article_id"""


class Step:
    """Makes the changes of one action, which share its cause and its time."""

    def __init__(self, cause: Cause) -> None:
        self._shared = {**cause._asdict(), "at": f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S}"}
        self._name = secrets.token_hex(8)
        self._numbers = count()

    def change(self, article_id: str, field: str, basis: Basis, old: Any, new: Any, **more: Any) -> Change:
        return Change(
            id=f"{self._name}-{next(self._numbers)}",
            article_id=article_id,
            field=field,
            basis=basis,
            old=_as_text(old),
            new=_as_text(new),
            **self._shared | {"stands": basis != "given"} | more,
        )


def save_change(db: sqlite3.Connection, change: Change) -> None:
    db.execute(_INSERT, vars(change))


def read_history(workspace: Workspace, ids: Iterable[str] | None = None) -> list[Change]:
    """The changes of these rows, or of all rows, oldest first."""
    if ids is None:
        return changes_after(workspace, 0)
    return _read(workspace, "articles.id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))


def latest_number(workspace: Workspace) -> int:
    return int(workspace.db.execute("SELECT coalesce(max(number), 0) FROM history").fetchone()[0])


def changes_after(workspace: Workspace, number: int) -> list[Change]:
    return _read(workspace, "number > ?", number)


def count_changes(workspace: Workspace) -> dict[str, int]:
    """How many changes each row has, where it has any."""
    query = "SELECT articles.id, count(*) FROM history JOIN articles USING (seq) GROUP BY seq"
    return dict(workspace.db.execute(query))


def latest_step(workspace: Workspace) -> list[Change]:
    """What still stands of the latest edit, drop or import of corrected texts."""
    in_force = f"""stands AND action IN ('edit', 'drop', 'import')
        AND (field != 'dropped' OR dropped = '{BY_HAND}' AND number = (
            SELECT max(number) FROM history AS other WHERE other.seq = articles.seq AND field = 'dropped'
        ))"""
    last = f"SELECT max(number) FROM history JOIN articles USING (seq) WHERE {in_force}"
    latest = _read(workspace, f"number = ({last})")
    return latest and _read(workspace, f"{in_force} AND history.id GLOB ?", f"{latest[0].step}-*")


def repeats_its_round(db: sqlite3.Connection, change: Change) -> bool:
    """Each sync brings a round's rulings again, and that must not overrule what the lead did since."""
    latest = db.execute(
        """SELECT new FROM history JOIN articles USING (seq)
        WHERE articles.id = ? AND field = ? AND round = ? AND basis = 'adjudicated' ORDER BY number DESC""",
        (change.article_id, change.field, change.round),
    ).fetchone()
    return change.basis == "adjudicated" and latest == (change.new,)


def _read(workspace: Workspace, where: str, *parameters: object) -> list[Change]:
    rows = workspace.db.execute(
        f"""SELECT articles.id, {", ".join(f"history.{name}" for name in _COLUMNS)}
        FROM history JOIN articles USING (seq) WHERE {where} ORDER BY number""",
        parameters,
    )
    return [Change(**dict(zip(["article_id", *_COLUMNS], row, strict=True))) for row in rows]


def _as_text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
