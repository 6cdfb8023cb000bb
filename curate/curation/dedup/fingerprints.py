"""All that is needed of a text to find its copies. Dedup stores it, so that a text is hashed only once."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from curate.curation.dedup.shingles import (
    PERMUTATIONS,
    SETS,
    VIEWS,
    Hashes,
    Signatures,
    minhash,
    shingle,
    starts_of_runs,
)
from curate.store.texts import TextBatch

Positions = NDArray[np.int64]
Values = NDArray[np.uint32]

_HALF = np.uint64(32)


class Spans(NamedTuple):
    """Set i is of the kind `kinds[i]`, belongs to the row `rows[i]`, and is `sets[starts[i] : ends[i]]`."""

    rows: Positions
    kinds: Positions
    starts: Positions
    ends: Positions

    @property
    def sizes(self) -> Positions:
        return self.ends - self.starts

    def take(self, chosen: Positions) -> "Spans":
        return Spans(*(column[chosen] for column in self))


class Fingerprints(NamedTuple):
    text_keys: Hashes
    """Equal for rows with the same words in the same order."""
    headline_keys: Hashes
    """The same for headlines; 0 for one too short to identify a story."""
    number_keys: Hashes
    """The same for the numbers among a row's stems; 0 for none."""
    is_bare: NDArray[np.bool_]
    """Whether the row is a single text, and not a headline over a body."""
    set_sizes: NDArray[np.int64]
    """(rows, SETS): how many of `sets` belong to each row's WHOLE, BODY, LETTERS and STEMS."""
    signatures: Signatures
    """One line for each view that is not empty, in order."""
    sets: Values
    """Each set is sorted and has no repeats."""

    def spans(self, kinds: Sequence[int], fewest: int = 1, wanted: ArrayLike = True) -> Spans:
        """The sets of these kinds that have at least `fewest` values, of the wanted rows."""
        sizes = self.set_sizes
        is_chosen = (sizes >= fewest) & np.reshape(wanted, (-1, 1)) & np.isin(np.arange(SETS), kinds)
        chosen = np.flatnonzero(is_chosen)
        ends = sizes.cumsum()[chosen]
        return Spans(chosen // SETS, chosen % SETS, ends - sizes.ravel()[chosen], ends)


def fingerprint(texts: TextBatch) -> Fingerprints:
    values, offsets, *keys = shingle(texts)
    sizes = np.diff(offsets)
    signatures = np.empty((np.count_nonzero(sizes.reshape(-1, SETS)[:, :VIEWS]), PERMUTATIONS), np.uint16)
    minhash(values, offsets, signatures)
    # With the set's number above each value, one sort orders all sets.
    numbers = np.arange(len(offsets), dtype=np.uint64) << _HALF
    members = numbers[:-1].repeat(sizes) | values >> _HALF
    members.sort()
    members = members[starts_of_runs(members)]
    set_sizes = np.diff(np.searchsorted(members, numbers)).reshape(-1, SETS)
    return Fingerprints._make([*keys, set_sizes, signatures, members.astype(np.uint32)])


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
