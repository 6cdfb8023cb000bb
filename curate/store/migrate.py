"""Named migrations. A file's name starts with the format version that it belongs to."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from curate.schemas.errors import UsageError

FORMAT_VERSION = 2
MIGRATIONS = Path(__file__).with_name("migrations")


def stored_version(db: sqlite3.Connection) -> int:
    """The database's format version; one newer than this release's is refused."""
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise UsageError(
            f"This workspace has format version {version}, and this release of curate reads up to "
            f"{FORMAT_VERSION}. Nothing was changed. Upgrade curate to open it."
        )
    return version


def migrate(db: sqlite3.Connection) -> None:
    """Apply the missing migrations inside the caller's transaction."""
    version = stored_version(db)
    db.execute("CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY)")
    for path in sorted(MIGRATIONS.glob("*.sql")):
        if int(path.name.partition("-")[0]) > version:
            for statement in _statements(path.read_text("utf-8")):
                db.execute(statement)
            db.execute("INSERT INTO migrations VALUES (?)", [path.stem])
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _statements(script: str) -> Iterator[str]:
    # executescript would commit the surrounding transaction.
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
