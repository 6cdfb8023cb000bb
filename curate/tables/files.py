"""Writing so that a killed command or a power cut leaves the old file or folder, or the whole new one."""

import errno
import hashlib
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

SCRATCH_PREFIX = ".curate-unfinished-"
_IN_USE = ".in-use.lock"
_SECONDS_TO_LOCK = 60


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a path to make a file or folder at; it takes the target's place when the block ends well.

    A folder can only take the place of nothing, or of an empty folder. If the block leaves nothing at
    the path, the target stays as it is. What killed commands left beside the target is removed first.
    """
    from filelock import FileLock

    make_folder(target.parent)
    for abandoned in list(target.parent.glob(f"{SCRATCH_PREFIX}*")):
        _remove_unless_in_use(abandoned)
    scratch = Path(tempfile.mkdtemp(prefix=SCRATCH_PREFIX, dir=target.parent))
    try:
        with FileLock(scratch / _IN_USE):
            draft = scratch / target.name
            yield draft
            if draft.is_dir() and target.is_dir():
                target.rmdir()
            if draft.exists():
                move(draft, target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def move(source: Path, target: Path) -> None:
    """Rename a finished file or folder. It is on the disk before it has the new name, and so is the name."""
    for path in (*(source.rglob("*") if source.is_dir() else ()), source):
        force_to_disk(path)
    source.replace(target)
    force_to_disk(target.parent)


def make_folder(folder: Path) -> None:
    """A file is only as safe from a power cut as the folders that lead to it."""
    missing = [each for each in (folder, *folder.parents) if not each.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    for each in missing:
        force_to_disk(each.parent)


def force_to_disk(path: Path) -> None:
    """Wait until the disk holds a file's content, or the names in a folder."""
    # Windows cannot open a folder, and its file system keeps a journal of names.
    if sys.platform == "win32" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":
            import fcntl

            # There, fsync leaves the data in the drive's own cache. Network shares refuse this call.
            with suppress(OSError):
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    except OSError as error:
        # Some network and virtual-machine shares cannot do it for a folder.
        if error.errno != errno.EINVAL:
            raise
    finally:
        os.close(descriptor)


def _remove_unless_in_use(scratch: Path) -> None:
    """A lock ends with its process, so a folder that nobody has locked was left by a killed command."""
    from filelock import FileLock

    with suppress(OSError):
        # A new folder with no draft in it may be one that its maker is about to lock.
        is_new = time.time() - scratch.stat().st_mtime < _SECONDS_TO_LOCK
        if is_new and all(path.name == _IN_USE for path in scratch.iterdir()):
            return
        with FileLock(scratch / _IN_USE, blocking=False):
            shutil.rmtree(scratch, ignore_errors=True)
        # Windows removes the lock's file only once it is closed.
        scratch.rmdir()


def write_text(target: Path, text: str, *, private: bool = False) -> None:
    with staged(target) as draft:
        draft.touch(0o600 if private else 0o666)
        draft.write_text(text, encoding="utf-8", newline="\n")


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
