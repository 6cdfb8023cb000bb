"""The words of many texts as numbers, and the heaviest of them in each text."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numba import njit
from numpy import uint64

from curate.text.ngram_kernels import CONTINUES_WORD, STARTS_WORD, WORDS, Array, decode
from curate.text.ngrams import character_table, utf8_buffers
from curate.text.packed import unpack

_MIX = uint64(0x9E3779B97F4A7C15)
_CODE_POINT = np.uint32((1 << 21) - 1)
_FIRST_BITS = 18


@dataclass(frozen=True)
class NumberedWords:
    """Text `r` has the words `numbers[bounds[r]:bounds[r + 1]]`, which are places in `vocabulary`."""

    vocabulary: list[str]
    numbers: Array
    bounds: Array

    def heaviest(
        self, weights: Array, classes: Array, scales: Array, by_count: Array, count: int
    ) -> list[list[str]]:
        """A word weighs `weights[word, :, class] @ scales[text] * by_count[times]`. It must be above 0."""
        best = np.full((len(classes), min(count, len(self.vocabulary))), -1, np.int32)
        if best.size:
            _choose(self.numbers, self.bounds, weights, classes, scales, by_count, best)
        return [[self.vocabulary[number] for number in row if number >= 0] for row in best.tolist()]


def numbered_words(texts: Any) -> NumberedWords:
    """`texts` is an Arrow array of large strings."""
    utf8, offsets = utf8_buffers(texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts)
    table, bits = character_table(WORDS, False), _FIRST_BITS
    while not (found := _number(utf8, offsets, table, bits))[0]:
        bits += 2
    _, numbers, bounds, letters, ends = found
    return NumberedWords(unpack(letters, ends), numbers, bounds)


@njit(cache=True, nogil=True)
def _number(utf8: Array, offsets: Array, table: Array, bits: int) -> tuple[bool, Array, Array, Array, Array]:
    """Also gives the vocabulary, packed. It gives up when its hash table of 2 ** bits slots is half full."""
    size = offsets[-1] - offsets[0]
    # Pages of these arrays that are never written take no memory.
    numbers, letters = np.empty(size // 2 + len(offsets), np.int32), np.empty(size, np.uint32)
    bounds, ends = np.zeros(len(offsets), np.int64), np.zeros((1 << bits) // 2 + 1, np.int64)
    keys, slots = np.zeros(1 << bits, np.uint64), np.empty(1 << bits, np.int32)
    units, distinct, found = np.empty(np.diff(offsets).max() + 2, np.uint32), 0, 0
    for text in range(len(offsets) - 1):
        at, stop = (
            uint64(0),
            uint64(decode(utf8, uint64(offsets[text]), uint64(offsets[text + 1]), table, units)),
        )
        while at < stop:
            if units[at] & STARTS_WORD:
                start, key = at, uint64(1)
                while units[at] & CONTINUES_WORD:
                    key = (key ^ (key >> uint64(32)) ^ units[at]) * _MIX
                    at += uint64(1)
                slot, key = key >> uint64(64 - bits), key | uint64(1)
                while keys[slot] != key and keys[slot] != 0:
                    slot = (slot + uint64(1)) & uint64(len(keys) - 1)
                if keys[slot] == 0:
                    if distinct + 1 == len(ends):
                        return False, numbers, bounds, letters, ends
                    keys[slot], slots[slot] = key, distinct
                    distinct += 1
                    ends[distinct] = ends[distinct - 1]
                    for place in range(start, at):
                        letters[ends[distinct]] = units[place] & _CODE_POINT
                        ends[distinct] += 1
                numbers[found] = slots[slot]
                found += 1
            at += uint64(1)
        bounds[text + 1] = found
    return True, numbers[:found], bounds, letters[: ends[distinct]], ends[: distinct + 1]


@njit(cache=True, nogil=True)
def _choose(
    numbers: Array, bounds: Array, weights: Array, classes: Array, scales: Array, by_count: Array, best: Array
) -> None:
    times, kept = np.zeros(len(weights), np.int32), np.zeros(best.shape[1], np.float32)
    for text in range(len(classes)):
        kept[:] = 0
        words = numbers[bounds[text] : bounds[text + 1]]
        for word in words:
            times[word] += 1
        for word in words:
            if times[word]:
                weight = np.float32(0)
                for block in range(weights.shape[1]):
                    weight += weights[word, block, classes[text]] * scales[text, block]
                weight *= by_count[min(times[word], len(by_count) - 1)]
                times[word], place = 0, len(kept)
                while place and weight > kept[place - 1]:
                    place -= 1
                    if place + 1 < len(kept):
                        kept[place + 1], best[text, place + 1] = kept[place], best[text, place]
                if place < len(kept):
                    kept[place], best[text, place] = weight, word
