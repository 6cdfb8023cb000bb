"""Writing so that a killed command leaves the old file or folder, or the new one, and never a part."""

import hashlib
import shutil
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

    target.parent.mkdir(parents=True, exist_ok=True)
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
                draft.replace(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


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
