"""Naming a checkpoint so that the cache, a worker and a later `predict` all mean the same weights."""

from pathlib import Path
from threading import RLock

ONE_AT_A_TIME = RLock()
"""A cluster's worker has several threads, but torch's seed, loading and a model's cores are not shared."""


def is_local(checkpoint: str) -> bool:
    return bool(checkpoint) and Path(checkpoint).expanduser().is_dir()


def located(checkpoint: str) -> str:
    """A folder's full path, or a Hub id as it is."""
    return str(Path(checkpoint).expanduser().resolve()) if is_local(checkpoint) else checkpoint


def fingerprint(checkpoint: str) -> str:
    """Changes when a folder's model is trained again."""
    files = sorted(Path(located(checkpoint)).iterdir()) if is_local(checkpoint) else []
    states = ((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files)
    return repr([located(checkpoint), *states])
