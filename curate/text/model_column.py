"""The model's text from Arrow columns to an Arrow column, for threads that work side by side.

Kernels decode, close up and encode the texts without the GIL. Only repair needs Python's strings.
"""

import sys
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numba import njit
from numpy import uint64

from curate.text.model_text import CLOSED_UP, GivenRules, TextMaker, langs_and_outlets, model_texts
from curate.text.ngram_kernels import Array, decode
from curate.text.ngrams import runs_of, utf8_buffers
from curate.text.packed import CHARACTERS_A_BATCH, Normaliser, normalise_many, pack, unpack

FEWEST_ROWS = 200
"""Fewer are done sooner than the kernels are loaded."""
_BYTES_A_BATCH = 3 * CHARACTERS_A_BATCH
_SPACE, _DOT = ord(" "), ord(".")
_MARK, _IN_A_WORD = 1, 2


def model_column(rows: pd.DataFrame, rules: GivenRules = None) -> Any:
    """`model_texts`, as an Arrow array."""
    maker = TextMaker(rules)
    if len(rows) < FEWEST_ROWS or maker.rules.field == "headline" or rows["body"].dtype != "str":
        return pa.array(model_texts(rows, rules), pa.large_string())
    langs, outlets = langs_and_outlets(rows)
    headlines = normalise_many(rows["headline"].fillna("").tolist(), langs)
    bodies = pa.chunked_array(pa.array(rows["body"].fillna(""), pa.large_string())).combine_chunks()
    utf8, offsets = utf8_buffers(bodies)
    made, normaliser = [], Normaliser()
    for batch in runs_of(np.diff(offsets), 1 + (offsets[-1] - offsets[0]) // _BYTES_A_BATCH):
        decoded = _decoded(utf8, offsets[batch.start : batch.stop + 1], _same_codes())
        normalised = unpack(*normaliser.normalised(*decoded, langs[batch]))
        joined = map(maker.joined, headlines[batch], normalised, langs[batch], outlets[batch])
        data, bounds = _closed_up_utf8(*pack([text for text, _ in joined]), _kinds())
        made.append(pa.LargeStringArray.from_buffers(len(normalised), *map(pa.py_buffer, (bounds, data))))
    return pa.concat_arrays(made)


@cache
def _same_codes() -> Array:
    return np.arange(sys.maxunicode + 1, dtype=np.uint32)


@cache
def _kinds() -> Array:
    kinds = np.strings.isalnum(_same_codes().view("U1")) * np.uint8(_IN_A_WORD)
    kinds[ord("_")] = _IN_A_WORD
    kinds[list(map(ord, CLOSED_UP))] = _MARK
    return kinds


@njit(cache=True, nogil=True)
def _decoded(utf8: Array, offsets: Array, table: Array) -> tuple[Array, Array]:
    """Packed texts, each between two spaces, which normalising removes."""
    codes = np.empty(offsets[-1] - offsets[0] + 2 * len(offsets), np.uint32)
    bounds = np.zeros(len(offsets), np.int64)
    for text in range(len(offsets) - 1):
        length = decode(utf8, uint64(offsets[text]), uint64(offsets[text + 1]), table, codes[bounds[text] :])
        bounds[text + 1] = bounds[text] + length
    return codes[: bounds[-1]], bounds


@njit(cache=True, nogil=True)
def _closed_up_utf8(codes: Array, offsets: Array, kinds: Array) -> tuple[Array, Array]:
    utf8, bounds = np.empty(4 * len(codes), np.uint8), np.zeros(len(offsets), np.int64)
    size = uint64(0)
    for text in range(len(offsets) - 1):
        stop = offsets[text + 1]
        for at in range(offsets[text], stop):
            code = codes[uint64(at)]
            if code == _SPACE and at + 1 < stop:
                following = codes[uint64(at + 1)]
                if kinds[following] == _MARK:
                    continue
                if following == _DOT and (at + 2 == stop or kinds[codes[at + 2]] != _IN_A_WORD):
                    continue
            size += _encode(code, utf8, size)
        bounds[text + 1] = size
    return utf8[:size], bounds


@njit(cache=True, nogil=True, inline="always")
def _encode(code: Any, utf8: Array, at: Any) -> Any:
    """Write one character, and return its number of bytes."""
    if code < 0x80:
        utf8[at] = code
        return uint64(1)
    if code < 0x800:
        utf8[at] = 0xC0 | code >> 6
        utf8[at + uint64(1)] = 0x80 | code & 63
        return uint64(2)
    if code < 0x10000:
        utf8[at] = 0xE0 | code >> 12
        utf8[at + uint64(1)] = 0x80 | code >> 6 & 63
        utf8[at + uint64(2)] = 0x80 | code & 63
        return uint64(3)
    utf8[at] = 0xF0 | code >> 18
    utf8[at + uint64(1)] = 0x80 | code >> 12 & 63
    utf8[at + uint64(2)] = 0x80 | code >> 6 & 63
    utf8[at + uint64(3)] = 0x80 | code & 63
    return uint64(4)
