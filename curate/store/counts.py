"""How many rows there are of each source, label and stage."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from curate.schemas.labels import UNLABELLED
from curate.store.workspace import Workspace


class Count(NamedTuple):
    """The rows that agree in all of these."""

    source: str
    lang: str | None
    label: str
    basis: str | None
    stage: str
    reason: str | None
    """Why they are dropped or held."""
    has_topic: bool
    is_pinned: bool
    rows: int


def count_rows(workspace: Workspace) -> list[Count]:
    counted = workspace.db.execute(
        f"""SELECT source, lang, coalesce(label, '{UNLABELLED}'), basis, stage, coalesce(dropped, hold),
            topic NOT NULL, pinned_split NOT NULL, count(*)
        FROM resolved GROUP BY 1, 2, 3, 4, 5, 6, 7, 8 ORDER BY 1"""
    )
    return list(map(Count._make, counted))


def tally(counts: Iterable[Count], field: str) -> Counter[str]:
    """Rows by their value of a field, the commonest first. Rows that have none are not counted."""
    totals: Counter[str] = Counter()
    for count in counts:
        if value := getattr(count, field):
            totals[value] += count.rows
    return Counter(dict(totals.most_common()))


def sources_in_use(workspace: Workspace) -> set[str]:
    rows = workspace.db.execute("SELECT DISTINCT source FROM articles WHERE dropped IS NULL")
    return {source for (source,) in rows}


def unknown_ratings(workspace: Workspace) -> dict[str, int]:
    return dict(
        workspace.db.execute(
            """SELECT unknown.rating, count(*) FROM unknown_ratings AS unknown
            JOIN resolved ON id = article_id
            WHERE dropped IS NULL AND label IS NULL GROUP BY 1 ORDER BY 2 DESC, 1"""
        )
    )
