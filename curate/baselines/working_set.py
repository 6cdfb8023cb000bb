"""The training rows whose n-gram counts are in memory."""

import numpy as np
from numba import njit
from numpy import uint64

from curate.text.ngram_kernels import Array
from curate.text.ngrams import Counts

MOST_ENTRIES = 800_000_000
"""3.2 GB, which holds about 150,000 articles."""


class WorkingSet:
    """Some of `total` rows. Rows that all come in one batch are held as they are, and not copied."""

    def __init__(self, total: int, blocks: int) -> None:
        self.total, self.rows, self._used = total, np.arange(0), 0
        self.counts = Counts(np.empty(0, np.uint32), *np.zeros((2, 0, blocks), np.int64))

    def has_room(self, counts: Counts) -> bool:
        return bool(self._used + counts.sizes().sum() <= MOST_ENTRIES)

    def add(self, rows: Array, counts: Counts) -> None:
        """Take as many of the rows as fit."""
        if len(rows) == self.total:
            self.rows, self.counts = rows, counts
            return
        fits = self._used + counts.sizes().cumsum() <= MOST_ENTRIES
        entries = self.counts.entries if len(self.counts.entries) else np.empty(MOST_ENTRIES, np.uint32)
        copied = counts[fits]
        self._used = _copy_rows(*copied.arrays(), entries, self._used)
        self.rows = np.concatenate([self.rows, rows[fits]])
        self.counts = Counts(
            entries,
            np.vstack([self.counts.starts, copied.starts]),
            np.vstack([self.counts.ends, copied.ends]),
        )

    def keep(self, wanted: Array) -> None:
        """Keep only the wanted rows, and no more of them than leave half of the room free."""
        kept = wanted & ((self.counts.sizes() * wanted).cumsum() <= MOST_ENTRIES // 2)
        self.rows, self.counts = self.rows[kept], self.counts[kept]
        self._used = _copy_rows(*self.counts.arrays(), self.counts.entries, 0)


@njit(cache=True, nogil=True)
def _copy_rows(entries: Array, starts: Array, ends: Array, target: Array, used: int) -> int:
    """Copy the rows to `target[used:]`, which may be earlier in `entries`, and update their bounds."""
    end = uint64(used)
    for row in range(starts.shape[0]):
        for block in range(starts.shape[1]):
            start = end
            for at in range(uint64(starts[row, block]), uint64(ends[row, block])):
                target[end] = entries[at]
                end += uint64(1)
            starts[row, block], ends[row, block] = start, end
    return np.int64(end)  # type: ignore[return-value]
