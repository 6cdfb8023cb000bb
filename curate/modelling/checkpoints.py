"""Naming a checkpoint so that the cache, a worker and a later `predict` all mean the same weights."""

from pathlib import Path
from threading import RLock

ONE_BATCH_AT_A_TIME = RLock()
"""A cluster's worker has several threads. A model uses every core itself, and a tokenizer is not shared."""


def located(model: str) -> str:
    """A folder's full path, or a Hub id as it is."""
    path = Path(model).expanduser()
    return str(path.resolve()) if path.is_dir() else model


def fingerprint(model: str) -> str:
    """Changes when a folder's model is trained again."""
    files = sorted(Path(model).iterdir()) if Path(model).is_dir() else []
    return repr([model, *((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files)])
