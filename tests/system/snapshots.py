"""All that a folder holds, without what differs from one clean run to the next."""

import re
import sqlite3
import zipfile
from contextlib import closing

from curate.crawlers.archive import FOLDER, read_member, unpack
from curate.schemas.crawls import ArchivePlace
from curate.store.workspace import DATABASE_FILE

CLOCK = re.compile(rb'\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.+Z]*|"seconds": [\d.]+')
# Sums depend in their last digit on the order in which a crawl's pages arrived.
LAST_DIGITS = re.compile(rb"(\d\.\d{9})\d+")
BY_CHANCE = {"marker", "ticket", "opened_at", "decided_at", "answered_at", "changed_at", "last_seq"}
WRITE_LOGS = ("touched", "built_at")
IN_ARCHIVE = ("archive_file", "archive_offset", "archive_length")
ARTICLE_NUMBERS = {"seq", "match_seq", "origin_seq"}


def snapshot(folder):
    return tables(folder) | files(folder)


def differences(one, other):
    """Empty when two snapshots are equal."""
    return sorted(name for name in one.keys() | other.keys() if one.get(name) != other.get(name))


def files(folder):
    """Each file's content by its path, hidden ones too."""
    found = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and not (name.startswith((DATABASE_FILE, FOLDER + "/")) or name.endswith(".lock")):
            found[name] = _content(path)
    return found


def tables(folder):
    """Rows in order, with articles named by id: a crawl numbers them as their pages arrive."""
    if not (folder / DATABASE_FILE).exists():
        return {}
    with closing(sqlite3.connect(folder / DATABASE_FILE)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert not db.execute("PRAGMA foreign_key_check").fetchall()
        ids = dict(db.execute("SELECT seq, id FROM articles"))
        db.row_factory = sqlite3.Row
        names = [name for (name,) in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
        return {
            f"table {name}": sorted(
                LAST_DIGITS.sub(rb"\1", repr(_row(folder, name, dict(row), ids)).encode())
                for row in db.execute(f"SELECT * FROM {name}")
            )
            for name in names
            if name not in WRITE_LOGS
        }


def _row(folder, table, row, ids):
    if table == "history":
        # A change has a random id, and its number follows the order in which pages arrived.
        row = row | {"id": None, "number": None, "at": None, "undoes": bool(row["undoes"])}
    if table == "pages":
        del row["seq"]
        place = ArchivePlace(*map(row.pop, IN_ARCHIVE))
        row["archived"] = place.file and unpack(read_member(folder, place)).content
    return {
        column: ids.get(value) if column in ARTICLE_NUMBERS else value
        for column, value in row.items()
        if column not in BY_CHANCE
    }


def _content(path):
    if path.suffix not in (".xlsx", ".skops") or not zipfile.is_zipfile(path):
        return CLOCK.sub(b"", LAST_DIGITS.sub(rb"\1", path.read_bytes()))
    with zipfile.ZipFile(path) as archive:
        if path.suffix == ".skops":
            # Its arrays are named after their addresses in memory.
            return sorted(archive.read(name) for name in archive.namelist() if name.endswith(".npy"))
        sheet = archive.read("xl/worksheets/sheet1.xml")
    # An annotator's rows come in a secret order, each with a random ticket.
    return sorted(re.sub(rb"<[^>]*>|\bt[0-9a-f]{8,}", b"", row) for row in sheet.split(b"</row>"))
