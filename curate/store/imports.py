"""Which files were imported under which name, and which row of which file each article came from."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from typing import NamedTuple

from curate.store.workspace import Workspace


class FileIdentity(NamedTuple):
    """A file of the same import that has the same path or either digest is an earlier version of it."""

    source: str
    path: str
    """Empty for a frame."""
    bytes_digest: str
    texts_digest: str


class Place(NamedTuple):
    """A row of the table `import_rows`."""

    seq: int
    file: int
    number: int
    text_key: str
    fingerprint: int


class ImportedRow(NamedTuple):
    id: str
    label: str | None
    dropped: str | None
    pinned_split: str | None
    url: str | None
    became_a_claim: bool
    place: Place


def import_lock(workspace: Workspace) -> AbstractContextManager[object]:
    """A large import takes many transactions, and no other import or withdrawal may come between them."""
    from filelock import FileLock

    return FileLock(workspace.root / ".import.lock")


def import_names(workspace: Workspace) -> list[str]:
    return [name for (name,) in workspace.db.execute("SELECT DISTINCT source FROM import_files")]


def source_names(workspace: Workspace) -> list[str]:
    return [name for (name,) in workspace.db.execute("SELECT DISTINCT source FROM articles")]


def imported_as(workspace: Workspace, path: str) -> str | None:
    """The name under which the file at this path, or a sheet of it, was imported."""
    found = workspace.db.execute(
        "SELECT source FROM import_files WHERE path = :path OR instr(path, :path || ' [') = 1", {"path": path}
    )
    return next((name for (name,) in found), None)


def earlier_versions(workspace: Workspace, identity: FileIdentity) -> set[int]:
    found = workspace.db.execute(
        """SELECT file FROM import_files
        WHERE source = ? AND (path = nullif(?, '') OR bytes_digest = ? OR texts_digest = ?)""",
        identity,
    )
    return {file for (file,) in found}


def save_file(db: sqlite3.Connection, identity: FileIdentity, options: str) -> int:
    [(file,)] = db.execute(
        """INSERT INTO import_files (source, path, bytes_digest, texts_digest, options)
        VALUES (?, ?, ?, ?, ?) ON CONFLICT (source, bytes_digest) DO UPDATE
        SET path = excluded.path, texts_digest = excluded.texts_digest, options = excluded.options
        RETURNING file""",
        (*identity, options),
    )
    return int(file)


def save_path(db: sqlite3.Connection, files: Iterable[int], path: str) -> None:
    """The latest version of these files now lies at this path."""
    db.executemany("UPDATE import_files SET path = ? WHERE file = ?", ((path, file) for file in files))


def forget_unused_file(db: sqlite3.Connection, file: int) -> None:
    db.execute(
        "DELETE FROM import_files WHERE file = :file AND :file NOT IN (SELECT file FROM import_rows)",
        {"file": file},
    )


def save_places(db: sqlite3.Connection, places: Iterable[Place]) -> None:
    db.executemany("INSERT OR REPLACE INTO import_rows VALUES (?, ?, ?, ?, ?)", places)


def imported_rows(workspace: Workspace, name: str) -> list[ImportedRow]:
    """All rows of an import, in use or not, in the order they were stored."""
    rows = workspace.db.execute(
        """SELECT id, given_label, dropped, pinned_split, url, seq IN (SELECT seq FROM evidence),
            import_rows.*
        FROM import_rows JOIN articles USING (seq)
        WHERE file IN (SELECT file FROM import_files WHERE source = ?) ORDER BY seq""",
        [name],
    )
    return [ImportedRow._make((*row[:6], Place._make(row[6:]))) for row in rows]


def given_texts(workspace: Workspace, ids: Iterable[str]) -> Iterator[tuple[str, str, str]]:
    """Each row's id, with the headline and the body that its file had when it was last imported."""
    latest = """coalesce((
        SELECT new FROM history WHERE (history.seq, field, action) = (articles.seq, '{0}', 'import')
        ORDER BY number DESC
    ), {0})"""
    return workspace.db.execute(
        f"""SELECT id, {latest.format("headline")}, {latest.format("body")}
        FROM articles JOIN texts USING (seq) WHERE id IN (SELECT value FROM json_each(?))""",
        [json.dumps(list(ids))],
    )


def files_and_numbers(workspace: Workspace, ids: Iterable[str]) -> dict[str, tuple[str, int]]:
    """For each of these rows that was imported, its file's path and its number there."""
    rows = workspace.db.execute(
        """SELECT id, path, number FROM articles JOIN import_rows USING (seq) JOIN import_files USING (file)
        WHERE id IN (SELECT value FROM json_each(?))""",
        [json.dumps(list(ids))],
    )
    return {article_id: (path, number) for article_id, path, number in rows}


def copy_imports(workspace: Workspace, other: Workspace) -> None:
    """After a merge, note which files the other workspace's rows came from, so that none is stored twice."""
    with workspace.transaction() as db:
        files = other.db.execute(f"SELECT file, options, {', '.join(FileIdentity._fields)} FROM import_files")
        for theirs, options, *identity in files.fetchall():
            known = "SELECT file FROM import_files WHERE source = ? AND bytes_digest = ?"
            (file,) = db.execute(known, identity[::2]).fetchone() or [
                save_file(db, FileIdentity(*identity), options)
            ]
            rows = other.db.execute(
                """SELECT ?, number, text_key, fingerprint, id FROM import_rows JOIN articles USING (seq)
                WHERE file = ?""",
                (file, theirs),
            )
            db.executemany(
                "INSERT OR IGNORE INTO import_rows SELECT seq, ?, ?, ?, ? FROM articles WHERE id = ?", rows
            )
