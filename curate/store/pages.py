"""The pages that crawls have found, what became of each, and the walks that found them."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

from curate.schemas.crawls import ArchivePlace, Lead, Period
from curate.schemas.sources import Way

WAITING, FAILED, DROPPED, STORED = "waiting", "failed", "dropped", "stored"
STALE = "stale"
"""Not a state of its own: a stored or dropped page that is to be fetched again."""
_READ_AT_ONCE = 200
_COLUMNS = """seq, key, source, state, reason, is_stale, changed_at, lead, article_ids,
    archive_file, archive_offset, archive_length"""


class StoredPage(NamedTuple):
    seq: int
    key: str
    source: str
    state: str
    reason: str | None
    is_stale: bool
    changed_at: str | None
    lead: Lead
    article_ids: list[str]
    place: ArchivePlace | None


class Coverage(NamedTuple):
    """What the last complete walk of a way had found."""

    last_seq: int = 0
    since: date = date.max
    walked_on: date = date.min


def read_page(db: sqlite3.Connection, key: str) -> StoredPage | None:
    return next(_pages(db, "key = ?", key), None)


def pages_in_state(db: sqlite3.Connection, source: str, state: str, after: int) -> list[StoredPage]:
    """The next few of them, in the order in which they were found."""
    chosen = "+source = ? AND is_stale = ?" if state == STALE else "source = ? AND state = ?"
    where = f"{chosen} AND seq > ? ORDER BY seq LIMIT ?"
    return list(_pages(db, where, source, state == STALE or state, after, _READ_AT_ONCE))


def archived_pages(db: sqlite3.Connection, source: str, at_once: int) -> Iterator[list[StoredPage]]:
    # The plus makes SQLite go by seq, where the index of sources would sort all rows for each batch.
    where, last = "+source = ? AND archive_file IS NOT NULL AND seq > ? ORDER BY seq LIMIT ?", 0
    while batch := list(_pages(db, where, source, last, at_once)):
        last = batch[-1].seq
        yield batch


def count_archived(db: sqlite3.Connection, source: str) -> int:
    return int(db.execute("SELECT count(archive_file) FROM pages WHERE source = ?", [source]).fetchone()[0])


def add_page(db: sqlite3.Connection, key: str, source: str, lead: Lead, headline_key: str | None) -> None:
    db.execute(
        "INSERT INTO pages (key, source, lead, headline_key) VALUES (?, ?, ?, ?)",
        (key, source, lead.model_dump_json(exclude_defaults=True), headline_key),
    )


def update_page(
    db: sqlite3.Connection, key: str, lead: Lead, place: ArchivePlace | None = None, **values: object
) -> None:
    values["lead"] = lead.model_dump_json(exclude_defaults=True)
    if place:
        values |= {f"archive_{name}": value for name, value in place._asdict().items()}
    settings = ", ".join(f"{column} = :{column}" for column in values)
    db.execute(f"UPDATE pages SET {settings} WHERE key = :key", {**values, "key": key})


def save_row_ids(
    db: sqlite3.Connection, key: str, ids: list[str], unrated_id: str | None, headline_key: str | None
) -> None:
    query = "UPDATE pages SET article_ids = ?, unrated_id = ?, headline_key = ? WHERE key = ?"
    db.execute(query, (json.dumps(ids), unrated_id, headline_key, key))


def make_stale(db: sqlite3.Connection, source: str, period: Period, reason: str | None = None) -> None:
    """Mark the period's stored and dropped pages, or only those that were dropped for this reason."""
    db.execute(
        """UPDATE pages SET is_stale = 1 WHERE source = :source AND state IN ('stored', 'dropped')
        AND (:reason IS NULL OR reason = :reason) AND coalesce(
            (SELECT published FROM articles WHERE id = article_ids ->> 0), lead ->> 'published', :since
        ) BETWEEN :since AND :until""",
        {"source": source, "reason": reason, **period.model_dump(mode="json")},
    )


def queue_last(db: sqlite3.Connection, key: str, source: str) -> None:
    db.execute(
        "UPDATE pages SET source = ?, seq = (SELECT max(seq) + 1 FROM pages) WHERE key = ?", (source, key)
    )


def read_coverage(db: sqlite3.Connection, source: str, way: Way, since: date) -> Coverage:
    row = db.execute(
        "SELECT last_seq, since, walked_on FROM walks WHERE source = ? AND way = ? AND since <= ?",
        (source, _identity(way), since.isoformat()),
    ).fetchone()
    return Coverage(row[0], *map(date.fromisoformat, row[1:])) if row else Coverage()


def save_walk(db: sqlite3.Connection, source: str, way: Way, since: date, started_on: date) -> None:
    db.execute(
        "INSERT OR REPLACE INTO walks SELECT ?, ?, coalesce(max(seq), 0), ?, ? FROM pages",
        (source, _identity(way), since.isoformat(), started_on.isoformat()),
    )


def save_cards(
    db: sqlite3.Connection, key: str, source: str, cards: Iterable[tuple[str | None, str, str]]
) -> None:
    """Each card is the key of its link, the key of its headline, and its rating."""
    db.execute("DELETE FROM card_verdicts WHERE shown_on = ?", [key])
    db.executemany(
        "INSERT INTO card_verdicts VALUES (?, ?, ?, ?, ?)", ((key, source, *card) for card in cards)
    )


def read_cards(db: sqlite3.Connection, source: str) -> list[tuple[str | None, str, str]]:
    query = "SELECT DISTINCT page_key, headline_key, rating FROM card_verdicts WHERE source = ? ORDER BY 3"
    return db.execute(query, [source]).fetchall()


def page_headlines(db: sqlite3.Connection, source: str) -> list[tuple[str, str | None, str | None]]:
    """Each page's key, the key of its headline, and the id of its row if that has no verdict of its own."""
    return db.execute("SELECT key, headline_key, unrated_id FROM pages WHERE source = ?", [source]).fetchall()


def _identity(way: Way) -> str:
    return way.model_dump_json(exclude_defaults=True)


def _pages(db: sqlite3.Connection, where: str, *parameters: object) -> Iterator[StoredPage]:
    rows = db.execute(f"SELECT {_COLUMNS} FROM pages WHERE {where}", parameters)
    for *plain, lead, ids, file, offset, length in rows.fetchall():
        place = file and ArchivePlace(file, offset, length)
        yield StoredPage._make([*plain, Lead.model_validate_json(lead), json.loads(ids or "[]"), place])
