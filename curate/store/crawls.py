"""The crawled sources, and the rows that each of them gave."""

import json
from collections.abc import Iterable, Mapping

from curate.schemas.crawls import Funnel
from curate.schemas.labels import UNLABELLED
from curate.schemas.reasons import NO_CLAIM_FOUND, PROPOSAL
from curate.schemas.sources import Source
from curate.store.workspace import Workspace

HELD = "waiting for a claim"
_CRAWLED = "source = ? AND batch = 'crawl:' || source"


def batch_of(source: str) -> str:
    return f"crawl:{source}"


def crawled_sources(workspace: Workspace) -> list[str]:
    query = "SELECT source FROM pages UNION SELECT source FROM articles WHERE batch = 'crawl:' || source"
    return [name for (name,) in workspace.db.execute(query)]


def undeclared_sources(workspace: Workspace) -> dict[str, Source]:
    rows = workspace.db.execute("SELECT name, declaration FROM undeclared_sources ORDER BY name")
    return {name: Source.model_validate_json(declaration) for name, declaration in rows}


def remember_source(workspace: Workspace, source: Source) -> None:
    """Keep what is known of an undeclared site, for later crawls and replays."""
    with workspace.transaction() as db:
        db.execute(
            "INSERT OR REPLACE INTO undeclared_sources VALUES (?, ?)", (source.name, source.model_dump_json())
        )


def label_counts(workspace: Workspace, source: str) -> dict[str, int]:
    query = f"""SELECT CASE WHEN hold IS NOT NULL THEN ? ELSE coalesce(label, ?) END, count(*)
        FROM resolved WHERE {_CRAWLED} AND dropped IS NULL GROUP BY 1 ORDER BY 2 DESC, 1"""
    return dict(workspace.db.execute(query, (HELD, UNLABELLED, source)))


def funnel(workspace: Workspace, source: str) -> Funnel:
    query = f"""SELECT count(DISTINCT url), count(*) FILTER (WHERE kind = 'claim' AND hold IS NOT ?),
        count(label) FILTER (WHERE hold IS NULL), count(hold), count(*) FILTER (WHERE hold = ?)
        FROM resolved WHERE {_CRAWLED} AND dropped IS NULL"""
    counts = workspace.db.execute(query, (NO_CLAIM_FOUND, PROPOSAL, source)).fetchone()
    return Funnel(**dict(zip(Funnel.model_fields, counts, strict=True)))


def share_of_fact_checks(workspace: Workspace, source: str) -> float:
    query = f"""SELECT 1.0 * count(DISTINCT CASE kind WHEN 'claim' THEN url END) / count(DISTINCT url)
        FROM articles WHERE {_CRAWLED}"""
    return workspace.db.execute(query, [source]).fetchone()[0] or 0


def row_states(workspace: Workspace, source: str) -> dict[int, int]:
    """A hash of each row, to count those that a crawl changes."""
    query = (
        f"SELECT seq, revision, published, topic, rating, given_label, dropped FROM articles WHERE {_CRAWLED}"
    )
    return {row[0]: hash(row) for row in workspace.db.execute(query, [source])}


def ways_of_rows(workspace: Workspace, source: str) -> list[dict[str, str]]:
    rows = workspace.db.execute(
        f"SELECT found_by FROM articles JOIN texts USING (seq) WHERE {_CRAWLED}", [source]
    )
    return [json.loads(found_by or "{}") for (found_by,) in rows]


def claim_ids(workspace: Workspace, source: str) -> list[str]:
    rows = workspace.db.execute(f"SELECT id FROM articles WHERE {_CRAWLED} AND kind = 'claim'", [source])
    return [id_ for (id_,) in rows]


def untouched_by_people(workspace: Workspace, ids: Iterable[str]) -> list[str]:
    rows = workspace.db.execute(
        """SELECT id FROM articles WHERE id IN (SELECT value FROM json_each(?)) AND dropped IS NULL
        AND NOT EXISTS (SELECT 1 FROM decisions AS d WHERE d.seq = articles.seq AND is_current)
        AND NOT EXISTS (SELECT 1 FROM corrections AS c WHERE c.seq = articles.seq)
        AND NOT EXISTS (
            SELECT 1 FROM history WHERE (seq, field, basis) = (articles.seq, 'dropped', 'adjudicated')
        )""",
        [json.dumps(list(ids))],
    )
    return [id_ for (id_,) in rows]


def save_unknown_ratings(workspace: Workspace, source: str, ratings: Mapping[str, str]) -> None:
    """Replace the source's list. `ratings` maps a row's id to its rating."""
    with workspace.transaction() as db:
        db.execute(
            f"DELETE FROM unknown_ratings WHERE article_id IN (SELECT id FROM articles WHERE {_CRAWLED})",
            [source],
        )
        db.executemany("INSERT INTO unknown_ratings VALUES (?, ?)", ratings.items())
