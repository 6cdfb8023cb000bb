"""One row's stored fields by name, for the writers in `articles` and `corrections`."""

import json
import sqlite3
from collections.abc import Iterable
from typing import Any

from curate.schemas.errors import UsageError
from curate.schemas.history import EXTRA

TEXT_FIELDS = ("headline", "body")
_IN_TEXTS = (*TEXT_FIELDS, "extra", "found_by")
_REVISED_BY = (*TEXT_FIELDS, "lang")


def seq_of(db: sqlite3.Connection, article_id: str) -> int:
    if row := db.execute("SELECT seq FROM articles WHERE id = ?", [article_id]).fetchone():
        return int(row[0])
    raise UsageError(f"This workspace has no row with the id {article_id!r}.")


def read_fields(db: sqlite3.Connection, seq: int, fields: Iterable[str]) -> dict[str, Any]:
    """Asking for `extra`, or for any field in it, gives all the fields in it."""
    columns = list(dict.fromkeys("extra" if field.startswith(EXTRA) else field for field in fields))
    query = f"SELECT {', '.join(columns)} FROM articles JOIN texts USING (seq) WHERE seq = ?"
    stored = dict(zip(columns, db.execute(query, [seq]).fetchone(), strict=True))
    extra = json.loads(stored.pop("extra", None) or "{}")
    return stored | {EXTRA + name: value for name, value in extra.items()}


def write_field(db: sqlite3.Connection, seq: int, field: str, value: Any) -> None:
    if field.startswith(EXTRA):
        db.execute(
            "UPDATE texts SET extra = nullif(json_patch(coalesce(extra, '{}'), ?), '{}') WHERE seq = ?",
            (json.dumps({field.removeprefix(EXTRA): value}, ensure_ascii=False), seq),
        )
    else:
        table = "texts" if field in _IN_TEXTS else "articles"
        db.execute(f"UPDATE {table} SET {field} = ? WHERE seq = ?", (value, seq))
    if field in _REVISED_BY:
        revise(db, seq)


def revise(db: sqlite3.Connection, seq: int) -> None:
    db.execute("UPDATE articles SET revision = revision + 1 WHERE seq = ?", [seq])


def read_originals(db: sqlite3.Connection, seq: int) -> dict[str, Any]:
    """The given values of the fields that people corrected in place."""
    rows = db.execute("SELECT field, value FROM originals WHERE seq = ?", [seq])
    return {field: json.loads(value) for field, value in rows}


def save_original(db: sqlite3.Connection, seq: int, field: str, value: Any) -> None:
    db.execute("INSERT OR REPLACE INTO originals VALUES (?, ?, ?)", (seq, field, json.dumps(value)))
