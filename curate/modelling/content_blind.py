"""A classifier that sees no word: only punctuation, encoding and length."""

import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import islice

import numpy as np
from numba import njit
from numpy.typing import NDArray

from curate.schemas.languages.encodings import Encodings
from curate.text.language_files import cached, tables
from curate.text.packed import Codes, Offsets, matching, pack

Bits = NDArray[np.uint64]

_SIGNS = (
    "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~\t\n\r\xa0\xad«»°·×।॥৷৳،؛؟٪٫٬۔\u0640"
    "\u200b\u200c\u200d\u200e\u200f\ufeff\ufffd‐–—‘’“”•…"
)
_KINDS = {
    "ASCII digits": "0-9",
    "Bengali digits": "০-৯",
    "Persian digits": "۰-۹",
    "Arabic digits": "٠-٩",
    "nukta letters as one code point": "\u09dc-\u09df \u0958-\u095f",
    "nukta letters as two code points": "\u09bc-\u09bc \u093c-\u093c",
    "Arabic kaf and yeh": "\u0643-\u0643 \u0649-\u064a",
    "Arabic presentation forms": "\ufb50-\ufdff \ufe70-\ufefc",
    "Arabic vowel marks": "\u064b-\u0652",
    "accents as separate code points": "\u0300-\u036f",
    "emoji": "\u2600-\u27bf \U0001f000-\U0001faff",
}
_OTHERS = {
    "P": "other punctuation",
    "S": "other symbols",
    "N": "other digits",
    "Z": "other spaces",
    "C": "other invisible characters",
}
_PAIRS = {
    "two spaces in a row": [(" ", " ")],
    "empty lines": [("\n", "\n\r")],
    "a space at the end of a line": [(" ", "\n\r")],
    "a space before punctuation": [(" ", ",.!?।،؟")],
    "dots in a row": [(".", ".")],
    "repeated ! or ?": [("!?؟", "!?؟")],
}
_OPENINGS = {"an opening quote": "\"'‘“«", "an opening bracket": "[({", "opening white space": " \n\t\r"}
_ENDINGS = {
    "a closing full stop": ".।۔",
    "a closing question mark": "?؟",
    "a closing exclamation mark": "!",
    "a closing quote": "\"'’”»",
    "a closing bracket": "])}",
    "closing white space": " \n\t\r",
}
_LENGTHS = np.unique(np.geomspace(12, 12_000, 21).round()).astype(np.int64)
_TEXTS_A_PASS = 250
_COUNTED = len(_SIGNS) + len(_KINDS) + len(_OTHERS)


def _sign_name(sign: str) -> str:
    name = {"\t": "tab", "\n": "line break", "\r": "carriage return"}.get(sign) or unicodedata.name(sign)
    return f"{sign} ({name.lower()})" if sign.isprintable() else name.lower()


FEATURE_NAMES = (
    *map(_sign_name, _SIGNS),
    *(*_KINDS, *_OTHERS.values(), *_PAIRS, "vowels in two parts", *_OPENINGS, *_ENDINGS),
    *["length"] * len(_LENGTHS),
)


def features(texts: Iterable[str]) -> NDArray[np.uint8]:
    """For each text, a 0 or 1 for each of `FEATURE_NAMES`. A row does not depend on the other texts."""
    remaining, batches = iter(texts), [np.zeros((0, len(FEATURE_NAMES)), np.uint8)]
    while batch := list(islice(remaining, _TEXTS_A_PASS)):
        batches.append(_features(batch))
    return np.vstack(batches)


def _features(texts: list[str]) -> NDArray[np.uint8]:
    codes, offsets = pack(texts)
    firsts, seconds, bits = _pair_tables()
    signs, pairs = _scan(codes, offsets, _column_table(), firsts, seconds)
    first, last = np.array([(text[:1], text[-1:]) for text in texts]).T
    openings = [np.isin(first, list(characters)) for characters in _OPENINGS.values()]
    endings = [np.isin(last, list(characters)) for characters in _ENDINGS.values()]
    lengths = np.diff(offsets)[:, None] > _LENGTHS
    return np.column_stack([signs, pairs[:, None] & bits != 0, *openings, *endings, lengths])


@njit(cache=True, nogil=True)
def _scan(
    codes: Codes, offsets: Offsets, columns: NDArray[np.uint8], firsts: Bits, seconds: Bits
) -> tuple[NDArray[np.uint8], Bits]:
    """For each text, the signs that it has, and a bit for each pair that it has."""
    signs, pairs = np.zeros((len(offsets) - 1, _COUNTED + 1), np.uint8), np.zeros(len(offsets) - 1, np.uint64)
    for text in range(len(pairs)):
        own, found, opened = signs[text], np.uint64(0), np.uint64(0)
        for code in codes[offsets[text] : offsets[text + 1]]:
            own[columns[code]] = 1
            found |= opened & seconds[code]
            opened = firsts[code]
        pairs[text] = found
    return signs[:, :_COUNTED], pairs


@cache
def _column_table() -> NDArray[np.uint8]:
    """The column of each code point. Letters and the plain space have a spare one, after the others."""
    table = np.full(0x110000, _COUNTED - 1, np.uint8)
    for column, category in enumerate(_OTHERS, _COUNTED - len(_OTHERS)):
        table[matching(rf"\p{{{category}}}")] = column
    table[matching(r"[\p{L}\p{M} ]")] = _COUNTED
    for column, ranges in enumerate(_KINDS.values(), len(_SIGNS)):
        for first, _, last in map(tuple, ranges.split(" ")):
            table[ord(first) : ord(last) + 1] = column
    table[list(map(ord, _SIGNS))] = np.arange(len(_SIGNS))
    return table


@cached
def _pair_tables() -> tuple[Bits, Bits, Bits]:
    """The bits of the pairs that each code point can open, that it can close, and that each feature has."""
    vowels = [pair for each in tables(Encodings).values() for pair in each.two_part_vowels]
    pairs = [(feature, *pair) for feature, own in enumerate([*_PAIRS.values(), vowels]) for pair in own]
    (firsts, seconds), bits = np.zeros((2, 0x110000), np.uint64), np.zeros(len(_PAIRS) + 1, np.uint64)
    for bit, (feature, first, second) in enumerate(pairs):
        firsts[list(map(ord, first))] |= 1 << bit
        seconds[list(map(ord, second))] |= 1 << bit
        bits[feature] |= 1 << bit
    return firsts, seconds, bits
