"""What `browse` reads of the rows: the values that it filters by, and which rows have changed."""

import json
from collections.abc import Iterable
from typing import Any

from curate.schemas.filters import RowFilter
from curate.store.filters import OWN_COLUMNS, Condition, condition
from curate.store.lookup import as_dicts
from curate.store.touched import Moment, written_since
from curate.store.workspace import Workspace

LISTED_CHARACTERS = 500


def read_own_cells(workspace: Workspace, since: Moment) -> list[tuple[Any, ...]]:
    """The seq and OWN_COLUMNS of each row that was added or changed since. Augmented rows are left out."""
    changed, parameters = _changed(since)
    values = ", ".join(f"coalesce({column}, '')" for column in OWN_COLUMNS)
    return workspace.db.execute(f"SELECT seq, {values} FROM resolved WHERE {changed}", parameters).fetchall()


def read_imported_cells(workspace: Workspace, since: Moment, longest: int) -> list[tuple[int, str, str]]:
    """The seq, column and value of each imported cell of the same rows. A value is cut at `longest`."""
    changed, parameters = _changed(since)
    cells = "SELECT seq, key, coalesce(substr(value, 1, ?), '') FROM texts, json_each(extra)"
    return workspace.db.execute(f"{cells} WHERE {changed}", [longest, *parameters]).fetchall()


def matching_seqs(workspace: Workspace, rows: RowFilter) -> list[int]:
    where, parameters = condition(workspace, rows)
    # One JSON array crosses into Python several times as fast as a row for each number.
    (found,) = workspace.db.execute(f"SELECT json_group_array(seq) FROM resolved WHERE {where}", parameters)
    seqs: list[int] = json.loads(found[0])
    return seqs


def read_listed(workspace: Workspace, ids: Iterable[str]) -> list[dict[str, Any]]:
    """What a list shows of each row. `is_corrected` says that a person has edited it."""
    cursor = workspace.db.execute(
        """SELECT id, label, source, stage, lang, published, topic,
            substr(coalesce(corrections.headline, texts.headline), 1, :most) AS headline,
            substr(coalesce(corrections.body, texts.body), 1, :most) AS body,
            EXISTS (SELECT 1 FROM history WHERE seq = resolved.seq AND stands AND action = 'edit')
                AS is_corrected
        FROM resolved LEFT JOIN texts USING (seq) LEFT JOIN corrections USING (seq)
        WHERE id IN (SELECT value FROM json_each(:ids))""",
        {"ids": json.dumps(list(ids)), "most": LISTED_CHARACTERS},
    )
    return as_dicts(cursor)


def _changed(since: Moment) -> Condition:
    """A translated row changes with its original."""
    written, parameters = written_since(since)
    rows = f"SELECT seq FROM articles WHERE kind != 'copy' AND ({written} OR origin_{written})"
    return f"seq IN ({rows})", parameters * 2
