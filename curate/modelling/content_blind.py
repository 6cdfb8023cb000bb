"""A classifier that sees no word: only punctuation, encoding and length.

It needs numpy alone, so that the commands that use it as a floor start quickly.
"""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from curate.modelling.logistic import Model, fit
from curate.schemas.languages.encodings import Encodings
from curate.text.language_files import cached, tables

__all__ = ["FEATURE_NAMES", "Model", "features", "fit"]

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
_CHARACTERS_A_PASS = 200_000
_COUNTED = len(_SIGNS) + len(_KINDS) + len(_OTHERS)
_UNSEEN, _LETTER = 255, 254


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
    return np.vstack([_features(batch) for batch in _batches(texts)])


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        batch.append(text)
        size += len(text) + 1
        if size >= _CHARACTERS_A_PASS:
            yield batch
            batch, size = [], 0
    yield batch


def _features(texts: list[str]) -> NDArray[np.uint8]:
    found = np.zeros((len(texts), len(FEATURE_NAMES)), np.uint8)
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    # A letter stands between the texts, so that no pair spans two of them.
    codes = _code_points("x".join([*texts, ""])).astype(np.intp)
    ends = np.cumsum(lengths + 1) - 1
    columns = _columns(codes)
    signs = np.flatnonzero(columns != _LETTER)
    found[np.searchsorted(ends, signs), columns[signs]] = 1
    column = _COUNTED
    firsts, seconds = _pair_tables()
    pairs = firsts.take(codes[:-1]) & seconds.take(codes[1:])
    places = np.flatnonzero(pairs != 0)
    for bits in _pair_bits():
        found[np.searchsorted(ends, places[pairs[places] & bits != 0]), column] = 1
        column += 1
    for edges, kinds in ((ends - lengths, _OPENINGS), (ends - 1, _ENDINGS)):
        for characters in kinds.values():
            found[:, column] = np.isin(codes[edges], _code_points(characters))
            column += 1
    found[:, column:] = lengths[:, None] > _LENGTHS
    return found


def _code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def _columns(codes: NDArray[np.intp]) -> NDArray[np.uint8]:
    table = _column_table()
    columns = table.take(codes)
    if len(unseen := np.unique(codes[columns == _UNSEEN])):
        others = {category: _COUNTED - len(_OTHERS) + index for index, category in enumerate(_OTHERS)}
        table[unseen] = [others.get(unicodedata.category(chr(code))[0], _LETTER) for code in unseen]
        columns = table.take(codes)
    return columns


@cache
def _column_table() -> NDArray[np.uint8]:
    """The column of each code point. The rare ones are filled in when they are first met."""
    table = np.full(0x110000, _UNSEEN, np.uint8)
    for column, ranges in enumerate(_KINDS.values(), len(_SIGNS)):
        for first, _, last in map(tuple, ranges.split(" ")):
            table[ord(first) : ord(last) + 1] = column
    table[_code_points(_SIGNS)] = np.arange(len(_SIGNS))
    table[ord(" ")] = _LETTER
    return table


def _pairs() -> list[list[tuple[str, str]]]:
    return [*_PAIRS.values(), [pair for each in tables(Encodings).values() for pair in each.two_part_vowels]]


def _pair_bits() -> Iterator[int]:
    first_bit = 0
    for alternatives in _pairs():
        yield (2 ** len(alternatives) - 1) << first_bit
        first_bit += len(alternatives)


@cached
def _pair_tables() -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """For each code point, a bit for each pair that it can open, and one for each that it can close."""
    pairs = [pair for alternatives in _pairs() for pair in alternatives]
    firsts, seconds = np.zeros((2, 0x110000), np.min_scalar_type(2 ** len(pairs) - 1))
    for bit, (first, second) in enumerate(pairs):
        firsts[_code_points(first)] |= 1 << bit
        seconds[_code_points(second)] |= 1 << bit
    return firsts, seconds
