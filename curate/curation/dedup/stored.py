"""The fingerprints of the workspace's rows, written and read a batch at a time."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curate.cluster import map_in_threads
from curate.console.terminal import progress
from curate.curation.dedup.copies import in_batches
from curate.curation.dedup.fingerprints import Fingerprints, Positions, fingerprint, joined
from curate.curation.dedup.shingles import PERMUTATIONS, SETS, VIEWS
from curate.store.fingerprints import (
    StoredFingerprint,
    compared_revisions,
    load_fingerprints,
    save_fingerprints,
)
from curate.store.texts import read_texts
from curate.store.workspace import Workspace

_HASHES = ("text_keys", "headline_keys", "number_keys")
_KEYS = np.dtype([*((name, "<u8") for name in _HASHES), ("is_bare", "?"), ("set_sizes", "<i8", SETS)])


def compared_rows(workspace: Workspace) -> pd.DataFrame:
    columns = np.dtype([("seq", "i8"), ("revision", "i8"), ("is_new", "?")])
    return pd.DataFrame(np.fromiter(compared_revisions(workspace), columns))


def hash_new_rows(workspace: Workspace, rows: pd.DataFrame, cluster: str | None) -> int:
    """Each batch is stored as it is done, so a killed run goes on where it stopped."""
    new = rows.loc[rows["is_new"], ["seq", "revision"]].sort_values("seq").to_numpy()
    batches = list(in_batches(new))
    texts = (read_texts(workspace, batch[:, 0]) for batch in batches)
    with progress("Hashing", len(new)) as advance:
        for prints, batch in zip(map_in_threads(fingerprint, texts, cluster), batches, strict=True):
            save_fingerprints(workspace, batch.tolist(), _packed(prints))
            advance(len(batch))
    return len(new)


def read_fingerprints(workspace: Workspace, seqs: Positions) -> Fingerprints:
    return joined(_unpacked(load_fingerprints(workspace, batch.tolist())) for batch in in_batches(seqs))


def _packed(prints: Fingerprints) -> Iterator[StoredFingerprint]:
    keys = np.empty(len(prints.text_keys), _KEYS)
    for name in _KEYS.names or ():
        keys[name] = getattr(prints, name)
    return zip(
        _pieces(keys, np.ones(len(keys), np.int64)),
        _pieces(prints.signatures.astype("<u2"), np.count_nonzero(prints.set_sizes[:, :VIEWS], axis=1)),
        _pieces(prints.sets.astype("<u4"), prints.set_sizes.sum(axis=1)),
        strict=True,
    )


def _pieces(values: NDArray[Any], lengths: Positions) -> Iterator[bytes]:
    content, bounds = values.tobytes(), np.append(0, lengths.cumsum()) * values[:1].nbytes
    return (content[start:end] for start, end in pairwise(bounds.tolist()))


def _unpacked(rows: list[StoredFingerprint]) -> Fingerprints:
    keys, signatures, sets = map(b"".join, zip(*rows, strict=True))
    return Fingerprints(
        **{name: np.frombuffer(keys, _KEYS)[name] for name in _KEYS.names or ()},
        signatures=np.frombuffer(signatures, "<u2").reshape(-1, PERMUTATIONS),
        sets=np.frombuffer(sets, "<u4"),
    )
