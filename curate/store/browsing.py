"""What `browse` reads of the rows: the values that it filters by, and which rows have changed."""

import json
from collections.abc import Iterable
from typing import Any

from curate.schemas.filters import RowFilter
from curate.schemas.labels import UNLABELLED
from curate.store.filters import condition
from curate.store.touched import Moment
from curate.store.workspace import Workspace

LISTED_CHARACTERS = 500
FACETS = ("label", "stage", "source", "lang", "kind", "fake_kind", "basis", "topic", "outlet")
_VALUES = ", ".join(f"coalesce({facet}, '{UNLABELLED if facet == 'label' else ''}')" for facet in FACETS)
_CHANGED = """
    WITH changed AS (SELECT seq FROM touched WHERE number > :last_touch)
    SELECT seq FROM articles WHERE seq > :last_seq OR seq IN changed OR origin_seq IN changed
"""


def read_facets(workspace: Workspace, since: Moment) -> list[tuple[Any, ...]]:
    """The seq, id and FACETS of each row that was added or changed since. Augmented rows are left out."""
    query = f"SELECT seq, id, {_VALUES} FROM resolved WHERE seq IN ({_CHANGED}) AND kind != 'copy'"
    return workspace.db.execute(query, since._asdict()).fetchall()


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
    columns = [column[0] for column in cursor.description]
    return [dict(zip(columns, row, strict=True)) for row in cursor]
