"""The lines that a site's pages share, and the stored texts that they are learnt from."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from curate.schemas.reasons import NO_CLAIM_FOUND

_READ_AT_ONCE = 1000


class PageText(NamedTuple):
    key: str
    id: str
    is_fact_check: bool
    headline: str
    body: str
    published: str | None
    dated_by: str | None


def read_template(db: sqlite3.Connection, source: str) -> set[str]:
    return {line for (line,) in db.execute("SELECT line FROM template_lines WHERE source = ?", [source])}


def add_to_template(db: sqlite3.Connection, source: str, lines: Iterable[str]) -> None:
    db.executemany("INSERT OR IGNORE INTO template_lines VALUES (?, ?)", ((source, line) for line in lines))


def page_texts(db: sqlite3.Connection, source: str, most: int = -1) -> Iterator[PageText]:
    """The source's articles, and its fact-checks that gave neither claim nor rating, the last found first."""
    query = "SELECT seq FROM pages WHERE source = ? AND state = 'stored' ORDER BY seq DESC LIMIT ?"
    numbers = [seq for (seq,) in db.execute(query, (source, most))]
    for start in range(0, len(numbers), _READ_AT_ONCE):
        chosen = numbers[start : start + _READ_AT_ONCE]
        rows = db.execute(
            f"""SELECT key, id, kind = 'claim', coalesce(e.headline, t.headline), coalesce(e.body, t.body),
            published, found_by ->> 'published'
            FROM pages JOIN articles AS a ON id = article_ids ->> 0 JOIN texts AS t ON t.seq = a.seq
            LEFT JOIN evidence AS e ON e.seq = a.seq
            WHERE pages.seq IN ({", ".join("?" * len(chosen))})
            AND (kind != 'claim' OR hold = ? AND rating IS NULL)""",
            (*chosen, NO_CLAIM_FOUND),
        )
        yield from map(PageText._make, rows.fetchall())
