"""The search index: an SQLite FTS5 file beside the workspace's database. It can always be made again."""

import json
import os
import shutil
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from curate.schemas.articles import stable_id
from curate.store.workspace import WAIT_FOR_OTHER_WRITERS_SECONDS, Workspace

INDEX_FILE = "search.sqlite"
HEADLINE_WEIGHT = 2
_LAST_CHARACTER = "\U0010ffff"
# SQLite before 3.43 cannot delete from a table that keeps no text. So a changed row is added again under
# a new number, and only the numbers in `documents` count.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS state (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS documents (number INTEGER PRIMARY KEY AUTOINCREMENT, seq UNIQUE, stamp TEXT);
CREATE VIRTUAL TABLE IF NOT EXISTS postings USING fts5 (headline, body, content = '', tokenize = 'ascii');
CREATE TABLE IF NOT EXISTS terms (
    length INTEGER, term TEXT, reversed TEXT, documents INTEGER, PRIMARY KEY (length, term)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS terms_by_ending ON terms (length, reversed, documents);
CREATE TABLE IF NOT EXISTS vectors (encoder TEXT, seq INTEGER, vector BLOB, UNIQUE (seq, encoder));
"""


class SearchIndex:
    def __init__(self, workspace: Workspace, analysis: str) -> None:
        """`analysis` names the rules that make terms. An index that was made by other rules starts again."""
        path, self.is_restricted = _writable_path(workspace), False
        try:
            self._connect(path)
            is_usable = self.state("analysis") in ("", analysis)
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:
            is_usable = False
        if not is_usable:
            self.close()
            path.unlink()
            self._connect(path)
        if not self.state("analysis"):
            # FTS5 writes a segment after each megabyte, and merging them is a third of its work.
            self._db.execute("INSERT INTO postings (postings, rank) VALUES ('hashsize', ?)", [64 << 20])
            self.set_state("analysis", analysis)

    def close(self) -> None:
        self._db.close()

    def state(self, key: str) -> str:
        found = self._db.execute("SELECT value FROM state WHERE key = ?", [key]).fetchone()
        return str(found[0]) if found else ""

    def set_state(self, key: str, value: str) -> None:
        self._db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", [key, value])

    def stamps(self, seqs: Iterable[int]) -> dict[int, str]:
        query = "SELECT seq, stamp FROM documents WHERE seq IN (SELECT value FROM json_each(?))"
        return dict(self._db.execute(query, [json.dumps(list(seqs))]))

    def size(self) -> tuple[int, int]:
        """How many texts have been indexed, and how many terms they have."""
        texts, terms = json.loads(self.state("size") or "[0, 0]")
        return texts, terms

    def add(self, documents: Iterable[tuple[int, str, list[str], list[str]]]) -> None:
        """Index rows, each with its seq, its stamp, and the terms of its headline and of its body."""
        frequencies: Counter[str] = Counter()
        with self._transaction() as db:
            texts, terms = self.size()
            for seq, stamp, headline, body in documents:
                # Another search may have added the row while this one waited for its turn to write.
                if db.execute("SELECT 1 FROM documents WHERE seq = ? AND stamp = ?", [seq, stamp]).fetchone():
                    continue
                db.execute("DELETE FROM vectors WHERE seq = ?", [seq])
                number = db.execute(
                    "INSERT OR REPLACE INTO documents VALUES (NULL, ?, ?)", [seq, stamp]
                ).lastrowid
                db.execute(
                    "INSERT INTO postings (rowid, headline, body) VALUES (?, ?, ?)",
                    [number, " ".join(headline), " ".join(body)],
                )
                frequencies.update({*headline, *body})
                texts, terms = texts + 1, terms + len(headline) + len(body)
            db.executemany(
                "INSERT INTO terms VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET documents = documents + ?4",
                sorted((len(term), term, term[::-1], count) for term, count in frequencies.items()),
            )
            self.set_state("size", json.dumps([texts, terms]))

    def terms_starting(self, start: str, lengths: range) -> dict[str, int]:
        """The terms of these lengths that begin so, each with the number of texts that have it."""
        return self._terms_in_range("term", start, lengths)

    def terms_ending(self, end: str, lengths: range) -> dict[str, int]:
        return self._terms_in_range("reversed", end[::-1], lengths)

    def restrict(self, seqs: Sequence[int]) -> None:
        """From now on, `ranked` gives only these rows, and spends no time on scoring the others."""
        self._db.execute("CREATE TEMP TABLE wanted (number INTEGER PRIMARY KEY)")
        self._db.execute(
            "INSERT INTO wanted SELECT number FROM json_each(?) CROSS JOIN documents ON seq = +value",
            [json.dumps(seqs)],
        )
        self.is_restricted = True

    def ranked(self, terms: Iterable[str], most: int) -> list[int]:
        """The seqs of the rows that have any of these terms, best first by BM25.

        A text that has been edited since keeps its place, with the seq 0, which no row has.
        """
        # Without the +, FTS5 would run the whole query once for each wanted row.
        rows = self._db.execute(
            f"""SELECT coalesce(seq, 0) FROM (
                SELECT rowid, bm25(postings, {HEADLINE_WEIGHT}, 1) AS score FROM postings
                WHERE postings MATCH ? {"AND +rowid IN wanted" * self.is_restricted} ORDER BY score LIMIT ?
            ) AS best LEFT JOIN documents ON number = best.rowid ORDER BY score, seq""",
            [" OR ".join(f'"{term}"' for term in terms), most],
        )
        return [seq for (seq,) in rows]

    def vectors(self, encoder: str) -> dict[int, bytes]:
        return dict(self._db.execute("SELECT seq, vector FROM vectors WHERE encoder = ?", [encoder]))

    def add_vectors(self, encoder: str, vectors: Mapping[int, bytes]) -> None:
        with self._transaction() as db:
            rows = ((encoder, seq, vector) for seq, vector in vectors.items())
            db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    def _terms_in_range(self, column: str, start: str, lengths: Sequence[int]) -> dict[str, int]:
        rows = self._db.execute(
            f"""SELECT term, documents FROM terms
            WHERE length IN (SELECT value FROM json_each(?)) AND {column} BETWEEN ? AND ?""",
            [json.dumps(list(lengths)), start, start + _LAST_CHARACTER],
        )
        return dict(rows)

    def _connect(self, path: Path) -> None:
        self._db = sqlite3.connect(path, timeout=WAIT_FOR_OTHER_WRITERS_SECONDS, isolation_level=None)
        self._db.executescript(_SCHEMA)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield self._db


def _writable_path(workspace: Workspace) -> Path:
    """A read-only workspace has its index in the user's cache, starting from a copy of its own."""
    own = workspace.root / INDEX_FILE
    if all(os.access(path, os.W_OK) for path in (workspace.root, own) if path.exists()):
        return own
    from platformdirs import user_cache_path

    from curate.tables.files import staged

    folder = user_cache_path("curate") / "search"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    cached = folder / f"{stable_id(str(workspace.root))}.sqlite"
    if own.exists() and not cached.exists():
        with staged(cached) as draft:
            shutil.copyfile(own, draft)
    return cached
