"""The matches that dedup stored, and the groups that follow from them and from lineage."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from curate.store.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

COMPARED = "dropped IS NULL AND kind != 'copy'"
"""The rows that dedup looks at. Augmented copies are tied to their parents by lineage."""
IS_MATCHED = "resolved.seq IN (SELECT seq FROM matches UNION SELECT match_seq FROM matches)"


def count_compared(workspace: Workspace) -> int:
    return int(workspace.db.execute(f"SELECT count(*) FROM articles WHERE {COMPARED}").fetchone()[0])


def rows_checksum(workspace: Workspace) -> str:
    """Changes when a row is added, dropped, restored or reworded."""
    sums = workspace.db.execute(
        f"""SELECT count(*), sum(seq), sum(seq * seq % 1000000007), sum(revision)
        FROM articles WHERE {COMPARED}"""
    )
    return json.dumps(sums.fetchone())


def dedup_settings(workspace: Workspace) -> dict[str, Any]:
    """The settings of the last dedup; empty if there was none."""
    row = workspace.db.execute("SELECT settings FROM dedup_state").fetchone()
    return json.loads(row[0]) if row else {}


def dedup_is_due(workspace: Workspace) -> bool:
    row = workspace.db.execute("SELECT checksum FROM dedup_state").fetchone()
    return row is None or bool(row[0] != rows_checksum(workspace))


def save_matches(
    workspace: Workspace,
    matches: Iterable[tuple[int, int, str, float]],
    settings: dict[str, Any],
    checksum: str,
) -> None:
    """Replace all matches. Each is (seq, the seq that it matched, kind, similarity)."""
    with workspace.transaction() as db:
        db.execute("DELETE FROM matches")
        db.executemany("INSERT INTO matches VALUES (?, ?, ?, ?)", matches)
        db.execute("DELETE FROM dedup_state")
        db.execute("INSERT INTO dedup_state VALUES (?, ?)", (json.dumps(settings), checksum))


def read_matches(workspace: Workspace) -> "pd.DataFrame":
    """Columns `id`, `match_id`, `kind` and `similarity`, the closest first.

    A family of n copies has n - 1 matches, which include each member's closest.
    """
    import pandas as pd

    rows = workspace.db.execute(
        """SELECT one.id, other.id, matches.kind, similarity FROM matches
        JOIN articles AS one USING (seq) JOIN articles AS other ON other.seq = match_seq
        ORDER BY similarity DESC, other.id, one.id"""
    )
    columns = {"id": "str", "match_id": "str", "kind": "str", "similarity": "float64"}
    return pd.DataFrame(rows.fetchall(), columns=list(columns)).astype(columns)


def duplicates_in_use(workspace: Workspace, ids: Iterable[str]) -> set[str]:
    """The rows that the last dedup matched with one of these, and that are not dropped."""
    rows = workspace.db.execute(
        """WITH given AS (SELECT seq FROM articles WHERE id IN (SELECT value FROM json_each(?)))
        SELECT id FROM articles WHERE dropped IS NULL AND seq IN (
            SELECT match_seq FROM matches WHERE seq IN given
            UNION SELECT seq FROM matches WHERE match_seq IN given
        )""",
        [json.dumps(list(ids))],
    )
    return {id_ for (id_,) in rows}


def read_groups(workspace: Workspace) -> dict[str, str]:
    """The group of each row that has a copy, a parent or a child, named after its smallest id.

    Any other row is a group of its own, named after itself.
    """
    import numpy as np
    from scipy.sparse import coo_array, csgraph

    pairs = workspace.db.execute(
        """SELECT one.id, other.id FROM matches
        JOIN articles AS one USING (seq) JOIN articles AS other ON other.seq = match_seq
        UNION ALL SELECT id, parent_id FROM articles WHERE parent_id IS NOT NULL"""
    ).fetchall()
    ids, ends = np.unique(np.array(pairs, str).reshape(-1, 2).T, return_inverse=True)
    links = coo_array((np.ones(len(pairs), bool), tuple(ends)), shape=(len(ids), len(ids)))
    _, firsts, groups = np.unique(csgraph.connected_components(links, directed=False)[1], True, True)
    return dict(zip(ids.tolist(), ids[firsts[groups]].tolist(), strict=True))
