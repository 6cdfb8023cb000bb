"""A workspace: one folder with `curate.toml`, a SQLite file, and what commands write beside them."""

import os
import shutil
import sqlite3
import tomllib
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from curate.schemas.errors import UsageError
from curate.store.label_rule import RESOLVED_VIEW
from curate.store.migrate import FORMAT_VERSION, migrate, stored_version
from curate.tables.files import make_folder, write_text
from curate.text.language_files import read_own_files, using

DATABASE_FILE = "curate.sqlite"
SETTINGS_FILE = "curate.toml"
WAIT_FOR_OTHER_WRITERS_SECONDS = 600
NEW_SETTINGS = "# Settings of this curate workspace. Each has a default, so this file can stay empty.\n"


class Workspace:
    """Nothing is made on disk until the first write. Until then it reads as empty."""

    def __init__(self, root: Path | str = ".", *, read_only: bool = False) -> None:
        """With `read_only`, or without the right to write, nothing in the folder changes."""
        if not isinstance(root, str | os.PathLike):
            raise UsageError(f"A workspace is named by the path of its folder, not by {root!r:.60}.")
        self.root = Path(root).expanduser().resolve()
        if self.root.is_file():
            raise UsageError(f"{self.root} is a file. A workspace is a folder.")
        self._connection: sqlite3.Connection | None = None
        self._read_only = read_only
        self._on_disk = False
        self._entered = ExitStack()

    def __repr__(self) -> str:
        return f"Workspace({str(self.root)!r})"

    def __enter__(self) -> Self:
        self._entered.enter_context(self.languages())
        return self

    def __exit__(self, *_: object) -> None:
        self._entered.close()
        self.close()

    def languages(self) -> AbstractContextManager[None]:
        """Puts this workspace's own language files in use, as they are now, for the length of a block."""
        return using(read_own_files(self.root))

    @property
    def exists(self) -> bool:
        return (self.root / DATABASE_FILE).exists()

    @property
    def read_only(self) -> bool:
        paths = (self.root, self.root / DATABASE_FILE)
        return self._read_only or (self.exists and not all(os.access(path, os.W_OK) for path in paths))

    @property
    def db(self) -> sqlite3.Connection:
        """The connection for reading. Writes go through `transaction`."""
        if self._connection is None or (not self._on_disk and self.exists):
            self._on_disk = self.exists
            connect = _connect_to_read if self.read_only else _connect
            self._connection = connect(self.root / DATABASE_FILE) if self._on_disk else _connect(":memory:")
        return self._connection

    @property
    def settings(self) -> dict[str, Any]:
        path = self.root / SETTINGS_FILE
        return read_toml(path) if path.exists() else {}

    def create(self) -> None:
        """Make the workspace, unless it is there."""
        if self.read_only:
            raise UsageError(f"{self.root} can only be read. Copy the folder, and work in the copy.")
        if not self.exists:
            make_folder(self.root)
            if not (self.root / SETTINGS_FILE).exists():
                write_text(self.root / SETTINGS_FILE, NEW_SETTINGS)
            _connect(self.root / DATABASE_FILE).close()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Store all of the block's writes or none. An inner block joins the outer one."""
        self.create()
        with _transaction(self.db):
            yield self.db

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"{path} is not valid TOML in UTF-8: {error}. Mend it and try again.") from error


@contextmanager
def _transaction(db: sqlite3.Connection) -> Iterator[None]:
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def _connect(location: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(location, timeout=WAIT_FOR_OTHER_WRITERS_SECONDS, isolation_level=None)
    if stored_version(db) < FORMAT_VERSION:
        # Switching to WAL does not wait for other connections, so two first commands take turns here.
        with _lock(location) if isinstance(location, Path) else nullcontext():
            db.execute("PRAGMA page_size = 16384")
            db.execute("PRAGMA journal_mode = WAL")
            with _transaction(db):
                migrate(db)
    # With less, a power cut can lose the last answers or edits and keep the splits that were built from them.
    db.execute("PRAGMA synchronous = FULL")
    db.execute("PRAGMA fullfsync = ON")
    db.execute("PRAGMA foreign_keys = ON")
    db.execute(RESOLVED_VIEW)
    return db


def _lock(path: Path) -> AbstractContextManager[object]:
    from filelock import FileLock

    return FileLock(f"{path}.lock")


def _connect_to_read(path: Path) -> sqlite3.Connection:
    # SQLite makes two files beside a database in WAL mode, even to read it, unless it is called immutable.
    # A log that is there already may hold the latest writes, and cannot be read without its index.
    log, index = Path(f"{path}-wal"), Path(f"{path}-shm")
    if log.exists() and not index.exists():
        with TemporaryDirectory() as folder:
            shutil.copyfile(log, Path(folder, log.name))
            db = _private_copy(sqlite3.connect(shutil.copyfile(path, Path(folder, path.name))))
    else:
        mode = "mode=ro" if log.exists() else "immutable=1"
        db = sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True, isolation_level=None)
    if stored_version(db) < FORMAT_VERSION:
        db = _private_copy(db)
        with _transaction(db):
            migrate(db)
    db.execute(RESOLVED_VIEW)
    return db


def _private_copy(stored: sqlite3.Connection) -> sqlite3.Connection:
    # An empty name gives a temporary database, which is deleted when it is closed.
    copy = sqlite3.connect("", isolation_level=None)
    stored.backup(copy)
    stored.close()
    return copy
