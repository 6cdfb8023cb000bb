"""Which rows hold which words. Words are counted as hashes, and only those that are shown are spelt out."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from curate.curation.dedup.shingles import hash_words, starts_of_runs
from curate.text.packed import caseless_codes, pack, slices_by_length, word_classes
from curate.text.tokens import spaced, words


class CommonWords:
    """The words, in lower case, that at least `fewest` of some normalised texts hold."""

    def __init__(self, texts: Sequence[str], fewest: int) -> None:
        self._texts = texts
        lower = caseless_codes()
        # Which digits a class is written in is a giveaway too, so they are not folded.
        self._lower = np.where(
            (lower >= ord("0")) & (lower <= ord("9")), np.arange(len(lower), dtype=np.uint32), lower
        )
        # With the text's number under each word's hash, one sort gives the holders of every word.
        self._text_bits = len(texts).bit_length()
        keys = np.concatenate([self._keys(texts[batch], batch.start) for batch in slices_by_length(texts)])
        keys.sort()
        keys = keys[starts_of_runs(keys)]
        firsts = np.flatnonzero(starts_of_runs(keys >> self._text_bits))
        counts = np.diff(firsts, append=len(keys))
        is_common = counts >= fewest
        self._hashes = keys[firsts[is_common]] >> self._text_bits
        holders = (keys[is_common.repeat(counts)] & (1 << self._text_bits) - 1).astype(np.int32)
        starts = np.append(0, counts[is_common].cumsum()).astype(np.int32)
        self.present = csc_array(
            (np.ones(len(holders), np.float32), holders, starts), (len(texts), len(starts) - 1)
        )
        """A row for each text, and a column for each word."""

    def holders(self, column: int) -> NDArray[Any]:
        rows: NDArray[Any] = self.present.indices[
            self.present.indptr[column] : self.present.indptr[column + 1]
        ]
        return rows

    def word(self, column: int) -> str:
        candidates = words(self._texts[self.holders(column)[0]])
        hashes, _ = hash_words(*pack(candidates), word_classes(), self._lower)
        position: int = (hashes >> self._text_bits).tolist().index(self._hashes[column])
        return candidates[position].lower()

    def _keys(self, texts: Sequence[str], first: int) -> NDArray[np.integer]:
        hashes, offsets = hash_words(*pack(list(map(spaced, texts))), word_classes(), self._lower)
        numbers = np.arange(first, first + len(texts), dtype=np.uint64)
        return hashes >> self._text_bits << self._text_bits | numbers.repeat(np.diff(offsets))
