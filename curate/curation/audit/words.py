"""Which rows hold which words. Words are counted as hashes, and only those that are shown are spelt out."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from curate.curation.dedup.shingles import Hashes, hash_words
from curate.text.packed import Codes, Offsets, caseless_codes, pack, slices_by_length, word_classes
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
        batches = [_hashed(texts[batch], self._lower) for batch in slices_by_length(texts)]
        hashes, sizes = (np.concatenate(column) for column in zip(*batches, strict=True))
        columns, distinct = pd.factorize(hashes)
        held = csr_array(
            (np.ones(len(columns), np.bool_), columns, np.append(0, sizes.cumsum())),
            shape=(len(texts), len(distinct)),
        ).tocsc()
        held.sum_duplicates()
        common = np.flatnonzero(np.diff(held.indptr) >= fewest)
        self.present, self._hashes = held[:, common], distinct[common]
        """A row for each text, and a column for each word."""

    def holders(self, column: int) -> NDArray[Any]:
        rows: NDArray[Any] = self.present.indices[
            self.present.indptr[column] : self.present.indptr[column + 1]
        ]
        return rows

    def word(self, column: int) -> str:
        candidates = words(self._texts[self.holders(column)[0]])
        hashes, offsets = hash_words(*pack(candidates), word_classes(), self._lower)
        position: int = hashes[: offsets[-1]].tolist().index(self._hashes[column])
        return candidates[position].lower()


def _hashed(texts: Sequence[str], lower: Codes) -> tuple[Hashes, Offsets]:
    hashes, offsets = hash_words(*pack(list(map(spaced, texts))), word_classes(), lower)
    return hashes[: offsets[-1]].copy(), np.diff(offsets)
