"""A site's texts as its pages gave them, and the lines of its template that were cut from them."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from curate.schemas.reasons import NO_CLAIM_FOUND, NOT_ON_PAGE, SITE_TEMPLATE

_READ_AT_ONCE = 1000

Cuts = Mapping[int, str]
"""The cut lines, by their place in the whole body."""


class PageText(NamedTuple):
    key: str
    id: str
    is_fact_check: bool
    headline: str
    published: str | None
    dated_by: str | None
    body: str
    """With the lines that were cut."""
    cuts: Cuts = {}
    is_dropped_as_template: bool = False

    @property
    def lines(self) -> list[str]:
        return self.body.split("\n")


def read_cuts(db: sqlite3.Connection, article_id: str) -> Cuts:
    row = db.execute("SELECT lines FROM template_cuts WHERE article_id = ?", [article_id]).fetchone()
    return dict(json.loads(row[0])) if row else {}


def save_cuts(db: sqlite3.Connection, article_id: str, cuts: Cuts) -> None:
    lines = json.dumps(sorted(cuts.items()), ensure_ascii=False)
    db.execute("INSERT OR REPLACE INTO template_cuts VALUES (?, ?)", (article_id, lines))


def page_texts(db: sqlite3.Connection, source: str) -> Iterator[PageText]:
    """The source's articles, and its fact-checks that gave neither claim nor rating.

    They come in the order of their ids. An id is a hash, so the first ones are a random sample.
    """
    query = """SELECT article_ids ->> 0 AS id, min(key) FROM pages WHERE source = ? AND id IS NOT NULL
        GROUP BY id ORDER BY id"""
    found = db.execute(query, [source]).fetchall()
    for start in range(0, len(found), _READ_AT_ONCE):
        keys = dict(found[start : start + _READ_AT_ONCE])
        rows = db.execute(
            """SELECT id, kind = 'claim', coalesce(e.headline, t.headline), published,
            found_by ->> 'published', coalesce(e.body, t.body), lines, dropped IS ?
            FROM articles JOIN texts AS t USING (seq) LEFT JOIN evidence AS e USING (seq)
            LEFT JOIN template_cuts ON article_id = id
            WHERE id IN (SELECT value FROM json_each(?)) AND dropped IS NOT ?
            AND (kind != 'claim' OR hold = ? AND rating IS NULL) ORDER BY id""",
            (SITE_TEMPLATE, json.dumps(list(keys)), NOT_ON_PAGE, NO_CLAIM_FOUND),
        )
        for id_, *fields, body, lines, is_dropped in rows.fetchall():
            cuts = dict(json.loads(lines or "[]"))
            yield PageText._make([keys[id_], id_, *fields, _whole(body, cuts), cuts, is_dropped])


def update_page_states(db: sqlite3.Connection, source: str) -> list[str]:
    """A page is dropped as template exactly when its row is. Return the keys of the newly dropped pages."""
    values = {"source": source, "template": SITE_TEMPLATE}
    dropped_rows = "SELECT id FROM articles WHERE source = :source AND dropped = :template"
    db.execute(
        f"""UPDATE pages SET state = 'stored', reason = NULL
        WHERE source = :source AND reason = :template AND article_ids ->> 0 NOT IN ({dropped_rows})""",
        values,
    )
    keys = db.execute(
        f"""UPDATE pages SET state = 'dropped', reason = :template
        WHERE source = :source AND state = 'stored' AND article_ids ->> 0 IN ({dropped_rows})
        RETURNING key""",
        values,
    )
    return [key for (key,) in keys]


def _whole(body: str, cuts: Cuts) -> str:
    lines = body.split("\n") if body else []
    for place, line in cuts.items():
        lines.insert(place, line)
    return "\n".join(lines)
