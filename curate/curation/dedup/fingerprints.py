"""All that is needed of a text to find its copies. Dedup stores it, so that a text is hashed only once."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from curate.curation.dedup.shingles import (
    LETTERS,
    PERMUTATIONS,
    VIEWS,
    Hashes,
    Signatures,
    minhash,
    shingle,
)
from curate.store.texts import TextBatch

STEMS = LETTERS
"""In `sets`, the stems stand in the place of the runs of letters."""
_HALF = np.uint64(32)


class Fingerprints(NamedTuple):
    text_keys: Hashes
    """Equal for rows with the same words in the same order."""
    headline_keys: Hashes
    """The same for headlines; 0 for one too short to identify a story."""
    number_keys: Hashes
    """The same for the numbers among a row's stems; 0 for none."""
    is_bare: NDArray[np.bool_]
    """Whether the row is a single text, and not a headline over a body."""
    views: NDArray[np.bool_]
    """(rows, VIEWS): which views have a signature."""
    signatures: Signatures
    """One line for each true cell of `views`, in order."""
    set_sizes: NDArray[np.int64]
    """(rows, VIEWS): how many of `sets` belong to each row's WHOLE, BODY and STEMS."""
    sets: NDArray[np.uint32]
    """Each set is sorted and has no repeats."""


def fingerprint(texts: TextBatch) -> Fingerprints:
    shingles = shingle(texts)
    sizes = np.diff(shingles.offsets).reshape(-1, VIEWS)
    signatures = np.empty((np.count_nonzero(sizes), PERMUTATIONS), np.uint16)
    minhash(shingles.values, shingles.offsets, signatures)
    numbers = np.arange(sizes.size + 1, dtype=np.uint64) << _HALF
    set_numbers = numbers[:-1].reshape(-1, VIEWS)
    # With the set's number above each value, one sort orders all sets. Runs of letters go to the very end.
    members = np.concatenate(
        [
            np.where(np.arange(VIEWS) == LETTERS, numbers[-1], set_numbers).ravel().repeat(sizes.ravel())
            | shingles.values >> _HALF,
            set_numbers[:, STEMS].repeat(np.diff(shingles.stem_offsets)) | shingles.stems >> _HALF,
        ]
    )
    members.sort()
    members = members[np.append(True, members[1:] != members[:-1])[: len(members)]]
    bounds = np.searchsorted(members, numbers)
    return Fingerprints(
        shingles.text_keys,
        shingles.headline_keys,
        shingles.number_keys,
        shingles.is_bare,
        sizes > 0,
        signatures,
        np.diff(bounds).reshape(-1, VIEWS),
        members[: bounds[-1]].astype(np.uint32),
    )


def joined(batches: Iterable[Fingerprints]) -> Fingerprints:
    """Growing buffers take half of the memory that concatenating the batches would."""
    empty: list[Any] = list(fingerprint(TextBatch.of([])))
    buffers = [bytearray() for _ in empty]
    for batch in batches:
        for buffer, field in zip(buffers, batch, strict=True):
            buffer += np.asarray(field).tobytes()
    fields = (
        np.frombuffer(buffer, like.dtype).reshape(-1, *like.shape[1:])
        for buffer, like in zip(buffers, empty, strict=True)
    )
    return Fingerprints._make(fields)
