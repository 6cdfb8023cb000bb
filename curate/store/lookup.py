"""Finding rows by their ids, by the start of one, or by a condition."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any

from curate.schemas.errors import UsageError
from curate.schemas.history import EXTRA
from curate.schemas.reasons import GIVEN_LABELS_DIFFER, RULINGS_DIFFER, explain
from curate.store.workspace import Workspace

SHORTEST_PREFIX = 4
_MATCHES_SHOWN = 5


def find_ids(workspace: Workspace, written: Iterable[str]) -> list[str]:
    """The whole id for each, in order. One that names no row, or several, is refused."""
    return [_find_id(workspace, each.strip()) for each in written]


def _find_id(workspace: Workspace, written: str) -> str:
    if workspace.db.execute("SELECT 1 FROM articles WHERE id = ?", [written]).fetchone():
        return written
    start = written.lower()
    rows = workspace.db.execute(
        "SELECT id FROM articles WHERE id >= ? AND id < ? ORDER BY id LIMIT ?",
        (start, start + "\U0010ffff", _MATCHES_SHOWN + 1),
    )
    found: list[str] = [article_id for (article_id,) in rows]
    if not found or not start:
        raise UsageError(
            f"This workspace has no row with the id {written!r}. `curate search WORDS` finds a row's id."
        )
    if len(found) > 1:
        shown = ", ".join(found[:_MATCHES_SHOWN]) + " and more" * (len(found) > _MATCHES_SHOWN)
        raise UsageError(f"Several ids start with {written!r}: {shown}. Give more of the id.")
    if len(start) < SHORTEST_PREFIX:
        raise UsageError(f"Give at least {SHORTEST_PREFIX} characters of an id. Did you mean {found[0]}?")
    return found[0]


def count_dropped(
    workspace: Workspace, where: str, parameters: Sequence[object]
) -> list[tuple[str, str, int]]:
    """Each source and reason, with its number of rows. `where` is a condition on the view `resolved`."""
    query = f"SELECT source, dropped, count(*) FROM resolved WHERE {where} GROUP BY 1, 2"
    return workspace.db.execute(query, parameters).fetchall()


def select_ids(workspace: Workspace, where: str, parameters: Sequence[object] = ()) -> list[str]:
    rows = workspace.db.execute(f"SELECT id FROM resolved WHERE {where} ORDER BY seq", parameters)
    return [article_id for (article_id,) in rows]


def extra_columns(workspace: Workspace, where: str = "1", parameters: Sequence[object] = ()) -> list[str]:
    """The names of the further columns that any of these rows has."""
    keys = workspace.db.execute(
        f"""SELECT DISTINCT key FROM (SELECT seq FROM resolved WHERE {where}) JOIN texts USING (seq),
        json_each(texts.extra) WHERE extra IS NOT NULL""",
        parameters,
    )
    return [key for (key,) in keys]


def read_rows(
    workspace: Workspace, ids: Iterable[str], *, with_text: bool = True
) -> dict[str, dict[str, Any]]:
    """By id, the columns of `resolved`, `found_by`, and each imported column as `extra.NAME`."""
    texts = """, coalesce(corrections.headline, texts.headline) AS headline,
        coalesce(corrections.body, texts.body) AS body"""
    cursor = workspace.db.execute(
        f"""SELECT resolved.*, extra, found_by {texts * with_text}
        FROM resolved JOIN texts USING (seq) LEFT JOIN corrections USING (seq)
        WHERE id IN (SELECT value FROM json_each(?))""",
        [json.dumps(list(ids))],
    )
    rows = {row["id"]: row for row in as_dicts(cursor)}
    for row in rows.values():
        row |= {EXTRA + name: value for name, value in json.loads(row.pop("extra") or "{}").items()}
    return rows


def as_dicts(cursor: sqlite3.Cursor) -> list[dict[str, Any]]:
    names = [name for name, *_ in cursor.description]
    return [dict(zip(names, values, strict=True)) for values in cursor]


def first_ancestors(workspace: Workspace, ids: Iterable[str]) -> dict[str, str]:
    """For each of these rows that was generated, the row whose label and topic it follows."""
    return dict(
        workspace.db.execute(
            """SELECT made.id, origin.id FROM articles AS made
            JOIN articles AS origin ON origin.seq = made.origin_seq
            WHERE made.id IN (SELECT value FROM json_each(?))""",
            [json.dumps(list(ids))],
        )
    )


def differing_rulings(workspace: Workspace, seq: int) -> list[str]:
    """A sentence for each label, topic or other answer on which merged workspaces still differ."""
    rows = workspace.db.execute(
        """SELECT reason, detail FROM referrals WHERE seq = ? AND (reason = ? OR instr(reason, ?) = 1)
        AND iif(instr(reason, ':'), substr(reason, instr(reason, ':') + 1), 'label') NOT IN (
            SELECT field FROM decisions WHERE seq = ?1 AND basis = 'adjudicated' AND is_current)""",
        [seq, GIVEN_LABELS_DIFFER, RULINGS_DIFFER],
    )
    return [f"{explain(reason).capitalize()}: {detail}" for reason, detail in rows]


def matches_of(workspace: Workspace, seq: int) -> list[tuple[str, str, float, str | None]]:
    """The rows that dedup matched with this one: id, kind of match, similarity and label, closest first."""
    return workspace.db.execute(
        """SELECT id, found.kind, similarity, label FROM (
            SELECT seq + match_seq - :seq AS seq, kind, similarity
            FROM matches WHERE :seq IN (seq, match_seq)
        ) AS found JOIN resolved USING (seq) ORDER BY similarity DESC, id""",
        {"seq": seq},
    ).fetchall()
