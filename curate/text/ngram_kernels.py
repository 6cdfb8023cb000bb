"""The loops behind `ngrams`. They release the GIL, so threads run them side by side.

An entry packs an n-gram's column into its upper 24 bits and its count into the lower 8. Row `r` has the
entries `starts[r, block]` to `ends[r, block]` for each block of n-grams.
"""

from typing import Any

import numpy as np
from numba import njit
from numpy import uint32, uint64
from numpy.typing import NDArray

Array = NDArray[Any]

COUNT_BITS = uint32(8)
COUNT_MASK = uint32(255)
STARTS_WORD = uint32(1 << 31)
CONTINUES_WORD = uint32(1 << 30)
CAPITAL, NUMERAL, SMALL = (uint32(1 << bit) for bit in (27, 28, 29))
CHARACTERS, WORDS, SHAPES = range(3)
LONGEST_SHAPED = 400
"""Characters. The shapes of a longer text tell more about its publisher than about the text."""
_MIX = uint32(0x9E3779B1)
_SEED = uint32(0x811C9DC5)
_SPACE = 32
_BYTES_A_TURN = 500_000
_MOST_BYTES_A_CHARACTER = 4


@njit(cache=True, nogil=True)
def count_rows(
    utf8: Array,
    offsets: Array,
    table: Array,
    block: Array,
    scratch: Array,
    counts: Array,
    entries: Array,
    bounds: Array,
) -> None:
    """Count one block's n-grams in each text. Text `r` gets `entries[bounds[r]:bounds[r + 1]]`.

    `block` holds: the kind of its units, the least and greatest n, its first column, its hash bits.
    """
    kind, least, greatest = block[0], block[1], block[2]
    first_column, shift = uint32(block[3]), uint32(32 - block[4])
    units, hashes, buckets = scratch[0], scratch[1], scratch[2]
    end = uint64(bounds[0])
    for row in range(len(offsets) - 1):
        if kind == SHAPES and offsets[row + 1] - offsets[row] > _MOST_BYTES_A_CHARACTER * LONGEST_SHAPED:
            bounds[row + 1] = end
            continue
        length = decode(utf8, uint64(offsets[row]), uint64(offsets[row + 1]), table, units)
        if kind == WORDS:
            length = _hash_words(units, length)
        elif kind == SHAPES:
            length = _shape_words(units, length) if 0 < length <= LONGEST_SHAPED else 0
        start = end
        for at in range(length):
            hashes[at] = _SEED
        for n in range(1, greatest + 1):
            for at in range(length - n + 1):
                mixed = uint32((hashes[at] ^ units[uint64(at + n - 1)]) * _MIX)
                hashes[at] = mixed ^ (mixed >> uint32(15))
                buckets[at] = uint32(hashes[at] * _MIX) >> shift
            if n >= least:
                for at in range(length - n + 1):
                    bucket = buckets[at]
                    seen = counts[bucket]
                    entries[end] = bucket
                    end += uint64(seen == 0)
                    counts[bucket] = seen + (seen < 255)
        for entry in range(start, end):
            bucket = entries[entry]
            entries[entry] = (first_column + bucket) << COUNT_BITS | counts[bucket]
            counts[bucket] = 0
        bounds[row + 1] = end


@njit(cache=True, nogil=True)
def decode(utf8: Array, at: Any, stop: Any, table: Array, units: Array) -> int:
    """Write each character's value in `table`, between two spaces, and return how many there are."""
    if at == stop:
        return 0
    units[0] = _SPACE
    length = uint64(1)
    while at < stop:
        code = uint64(utf8[at])
        if code < 0x80:
            at += uint64(1)
        elif code < 0xE0:
            code = (code & uint64(31)) << uint64(6) | utf8[at + uint64(1)] & uint64(63)
            at += uint64(2)
        else:
            wide = code >= 0xF0
            code = (code & uint64(15)) << uint64(6) | utf8[at + uint64(1)] & uint64(63)
            code = code << uint64(6) | utf8[at + uint64(2)] & uint64(63)
            at += uint64(3)
            if wide:
                code = code << uint64(6) | utf8[at] & uint64(63)
                at += uint64(1)
        units[length] = table[code]
        length += uint64(1)
    units[length] = _SPACE
    return np.int64(length) + 1  # type: ignore[return-value]


@njit(cache=True, nogil=True)
def _hash_words(units: Array, length: int) -> int:
    """Replace the characters, which end with a space, by a hash of each word."""
    found, inside, word = 0, False, _SEED
    for at in range(length):
        unit = units[at]
        if unit & (CONTINUES_WORD if inside else STARTS_WORD):
            word = uint32((word ^ unit) * _MIX)
            word = uint32(word ^ word >> uint32(15))
            inside = True
        elif inside:
            units[found] = word
            found, inside, word = found + 1, False, _SEED
    return found


@njit(cache=True, nogil=True)
def _shape_words(units: Array, length: int) -> int:
    """Replace each word by the kinds of character in it, and mark the two ends. Other characters stay."""
    found, shape = 1, uint32(0)
    for at in range(1, length):
        unit = units[at]
        if unit & (CONTINUES_WORD if shape else STARTS_WORD):
            shape |= unit & (CAPITAL | NUMERAL | SMALL)
        else:
            if shape:
                units[found] = shape
                found, shape = found + 1, uint32(0)
            units[found] = unit
            found += 1
    units[0] = units[found - 1] = 0
    return found


@njit(cache=True, nogil=True)
def add_frequencies(entries: Array, starts: Array, ends: Array, frequencies: Array) -> None:
    for row in range(starts.shape[0]):
        for block in range(starts.shape[1]):
            for at in range(uint64(starts[row, block]), uint64(ends[row, block])):
                frequencies[entries[at] >> COUNT_BITS] += 1


@njit(cache=True, nogil=True, fastmath=True)
def weigh_blocks(
    entries: Array, starts: Array, ends: Array, by_count: Array, table: Array, sums: Array
) -> None:
    """For each row and block, sum `table[column]` over the entries, times `by_count[count]`.

    The table's first value is multiplied by that twice. It costs nothing to sum it beside each of the others.
    """
    for row in range(starts.shape[0]):
        for block in range(starts.shape[1]):
            for place in range(uint64(table.shape[1] > 1), uint64(table.shape[1])):
                squares = total = np.float32(0)
                for at in range(uint64(starts[row, block]), uint64(ends[row, block])):
                    times, column = by_count[entries[at] & COUNT_MASK], entries[at] >> COUNT_BITS
                    squares += times * times * table[column, 0]
                    total += times * table[column, place]
                sums[row, block, place], sums[row, block, 0] = total, squares


@njit(cache=True, nogil=True)
def count_and_weigh(
    utf8: Array,
    offsets: Array,
    table: Array,
    block: Array,
    scratch: Array,
    counts: Array,
    by_count: Array,
    weights: Array,
    sums: Array,
) -> None:
    """`count_rows` and `weigh_blocks` by turns, a few rows at a time, in one small array of entries."""
    most_bytes = max(_BYTES_A_TURN, scratch.shape[1])
    entries = np.empty((most_bytes + 2 * len(offsets)) * (block[2] - block[1] + 1) + 1, np.uint32)
    start = 0
    while start < len(sums):
        stop = np.searchsorted(offsets, offsets[start] + most_bytes, "right") - 1
        bounds = np.zeros(stop - start + 1, np.int64)
        count_rows(utf8, offsets[start : stop + 1], table, block, scratch, counts, entries, bounds)
        starts, ends = bounds[:-1].reshape(-1, 1), bounds[1:].reshape(-1, 1)
        weigh_blocks(entries, starts, ends, by_count, weights, sums[start:stop])
        start = stop


@njit(cache=True, nogil=True, fastmath=True)
def fill_matrix(
    entries: Array,
    starts: Array,
    ends: Array,
    by_count: Array,
    kept: Array,
    idf: Array,
    indptr: Array,
    indices: Array,
    values: Array,
) -> None:
    """Write CSR rows whose blocks each have length 1. `kept` gives a column's new number, or -1."""
    for row in range(starts.shape[0]):
        end, last = uint64(indptr[row]), uint64(indptr[row + 1])
        for block in range(starts.shape[1]):
            start, squares = end, np.float32(0)
            for at in range(uint64(starts[row, block]), uint64(ends[row, block])):
                if end == last:
                    break
                column = kept[entries[at] >> COUNT_BITS]
                indices[end] = column
                values[end] = by_count[entries[at] & COUNT_MASK]
                end += uint64(column >= 0)
            for at in range(start, end):
                values[at] *= idf[uint64(indices[at])]
                squares += values[at] * values[at]
            scale = np.float32(1) / np.sqrt(max(squares, np.float32(1e-30)))
            for at in range(start, end):
                values[at] *= scale
