"""From texts to hashed shingles and MinHash signatures. Links, case and punctuation are ignored.

A row has up to three views, each a set of shingles, and two rows are copies if any two views are close:

WHOLE    word trigrams of the headline and the body
BODY     word trigrams of a short body alone, which a new headline would outweigh
LETTERS  five-letter runs of a short claim, where one changed word would undo three trigrams. They are
         salted with the claim's numbers, so "5 dead" and "50 dead" share none.

A headline, or a short text that has none, has a fourth set, STEMS: the first four letters of each word.
They match a claim whose words were inflected or reordered.
"""

import re

import numpy as np
from numba import njit
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from curate.schemas.languages.outlets import Headlines
from curate.store.texts import TextBatch
from curate.text.language_files import cached, tables
from curate.text.packed import Codes, Offsets, caseless_codes, pack, pack_normalised, word_classes
from curate.text.tokens import spaced

Hashes = NDArray[np.uint64]
Signatures = NDArray[np.uint16]
Shingles = tuple[Hashes, Offsets, Hashes, Hashes, Hashes, NDArray[np.bool_]]

WHOLE, BODY, LETTERS, STEMS = range(4)
VIEWS, SETS = 3, 4
PERMUTATIONS = 128
FEWEST_HEADLINE_WORDS = 5
FEWEST_BODY_WORDS = 12
BODY_WORDS_A_HEADLINE_WORD = 12
MOST_CLAIM_WORDS = 25
LETTERS_A_RUN = 5
LETTERS_A_STEM, SHORTEST_STEM = 4, 3

_LINK = re.compile(r"(?:https?://|www\.|pic\.twitter\.com/)[!-~]+")
_IDEOGRAPHS = 0x2E80
"""From this code point on, a word of one or two characters is a full word."""
_ODD = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


def shingle(texts: TextBatch) -> Shingles:
    """The values of all sets, where each of a row's SETS begins, and the first fields of `Fingerprints`."""
    fields = [spaced(text) for pair in map(without_links, texts.headlines, texts.bodies) for text in pair]
    codes, offsets = pack_normalised(fields, [lang for lang in texts.langs for _ in range(2)])
    lookups = word_classes(), caseless_codes()
    return _shingle(codes, offsets, *hash_words(codes, offsets, *lookups), *lookups, _asides())


@cached
def _asides() -> Hashes:
    words = [word for each in tables(Headlines).values() for word in each.asides]
    return hash_words(*pack(words), word_classes(), caseless_codes())[0]


def starts_of_runs(ordered: NDArray[np.integer]) -> NDArray[np.bool_]:
    return np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)]


def without_links(headline: str, body: str) -> tuple[str, str]:
    # Looking for one character is many times quicker than the pattern.
    if not ("/" in headline or "w" in headline or "/" in body or "w" in body):
        return headline, body
    rest = _LINK.sub(" ", headline), _LINK.sub(" ", body)
    if any(char.isalnum() for text in rest for char in text):
        return rest
    # A row that is only links is a copy only of the same links.
    return "", str(xxh3_64_intdigest(ascii(f"{headline} {body}".split()).encode()))


@njit(cache=True, nogil=True)
def _mix(state: np.uint64, value: np.uint64) -> np.uint64:
    state = (state ^ value) * _ODD
    state = (state ^ (state >> _HALF)) * _ODD
    return state ^ (state >> _HALF)


@njit(cache=True, nogil=True)
def hash_words(
    codes: Codes, offsets: Offsets, classes: NDArray[np.uint8], caseless: Codes
) -> tuple[Hashes, Offsets]:
    hashes = np.empty(len(codes) // 2 + len(offsets), np.uint64)
    word_offsets = np.zeros(len(offsets), np.int64)
    found = np.uint64(0)
    for text in range(len(offsets) - 1):
        state = inside = np.uint64(0)
        # Word ends cannot be predicted, so this loop has no branch.
        for at in range(offsets[text], offsets[text + 1]):
            code = codes[np.uint64(at)]
            continues = np.uint64(classes[code] + inside > 1)
            hashes[found] = state
            found += inside & ~continues
            state = (state + caseless[code]) * (_ODD * continues)
            inside = continues
        hashes[found] = state
        found += inside
        word_offsets[text + 1] = found
    return hashes[:found], word_offsets


@njit(cache=True, nogil=True)
def _shingle(
    codes: Codes,
    offsets: Offsets,
    hashes: Hashes,
    word_offsets: Offsets,
    classes: NDArray[np.uint8],
    caseless: Codes,
    asides: Hashes,
) -> Shingles:
    rows = len(offsets) // 2
    room = 3 * word_offsets[-1] + rows
    for row in range(rows):
        if word_offsets[2 * row + 2] - word_offsets[2 * row] <= MOST_CLAIM_WORDS:
            room += offsets[2 * row + 2] - offsets[2 * row]
    values, ends = np.empty(room, np.uint64), np.zeros(SETS * rows + 1, np.int64)
    text_keys, headline_keys = np.zeros(rows, np.uint64), np.zeros(rows, np.uint64)
    number_keys, is_bare = np.zeros(rows, np.uint64), np.zeros(rows, np.bool_)
    size = ends[0]
    for row in range(rows):
        first, middle, stop = word_offsets[2 * row], word_offsets[2 * row + 1], word_offsets[2 * row + 2]
        key = _ODD
        for word in range(first, stop):
            key = _mix(key, hashes[word])
            if word == middle - 1 and middle - first >= FEWEST_HEADLINE_WORDS:
                headline_keys[row] = key
        if first == stop:
            for at in range(offsets[2 * row], offsets[2 * row + 2]):
                key = _mix(key, np.uint64(codes[at]))
        text_keys[row] = key
        ends[SETS * row + WHOLE + 1] = size = _trigrams(hashes, first, stop, values, size)
        if FEWEST_BODY_WORDS <= stop - middle <= BODY_WORDS_A_HEADLINE_WORD * (middle - first):
            size = _trigrams(hashes, middle, stop, values, size)
        ends[SETS * row + BODY + 1] = size
        if stop - first <= MOST_CLAIM_WORDS:
            size = _letter_runs(
                codes[offsets[2 * row] : offsets[2 * row + 2]], classes, caseless, values, size
            )
        ends[SETS * row + LETTERS + 1] = size
        headline, body = hashes[first:middle], hashes[middle:stop]
        is_bare[row] = not (len(headline) and len(body)) or np.array_equal(headline, body)
        field, words = (2 * row, headline) if len(headline) else (2 * row + 1, body)
        if len(words) <= MOST_CLAIM_WORDS:
            claim = codes[offsets[field] : offsets[field + 1]]
            size, number_keys[row] = _stems(claim, words, classes, caseless, asides, values, size)
        ends[SETS * row + STEMS + 1] = size
    return values[:size], ends, text_keys, headline_keys, number_keys, is_bare


@njit(cache=True, nogil=True)
def _trigrams(hashes: Hashes, first: int, stop: int, values: Hashes, size: int) -> int:
    for word in range(first, stop - 2):
        values[size] = _mix(_mix(_mix(_ODD, hashes[word]), hashes[word + 1]), hashes[word + 2])
        size += 1
    return size


@njit(cache=True, nogil=True)
def _letter_runs(codes: Codes, classes: NDArray[np.uint8], caseless: Codes, values: Hashes, size: int) -> int:
    salt, letters, count = _HALF, np.empty(len(codes), np.uint64), 0
    for code in codes:
        if classes[code]:
            letters[count] = caseless[code]
            if ord("0") <= caseless[code] <= ord("9"):
                salt = _mix(salt, letters[count])
            count += 1
    for start in range(count - LETTERS_A_RUN + 1):
        state = salt
        for at in range(start, start + LETTERS_A_RUN):
            state = _mix(state, letters[at])
        values[size] = state
        size += 1
    return size


@njit(cache=True, nogil=True)
def _stems(
    codes: Codes,
    words: Hashes,
    classes: NDArray[np.uint8],
    caseless: Codes,
    asides: Hashes,
    values: Hashes,
    size: int,
) -> tuple[int, np.uint64]:
    at, number_key = 0, np.uint64(0)
    for word in words:
        while classes[codes[at]] < 2:
            at += 1
        stem, start, is_number = _ODD, at, ord("0") <= caseless[codes[at]] <= ord("9")
        while at < len(codes) and classes[codes[at]]:
            if at - start < LETTERS_A_STEM or (is_number and caseless[codes[at]] <= ord("9")):
                stem = _mix(stem, np.uint64(caseless[codes[at]]))
            at += 1
        if is_number:
            number_key += stem
        is_particle = at - start < SHORTEST_STEM and codes[start] < _IDEOGRAPHS and not is_number
        if not (is_particle or (asides == word).any()):
            values[size] = stem
            size += 1
    return size, number_key


@njit(cache=True, nogil=True)
def minhash(values: Hashes, offsets: Offsets, signatures: Signatures) -> None:
    """Only 16 bits of each minimum are kept: a chance agreement costs one more exact check at most."""
    factors, least = np.empty(PERMUTATIONS, np.uint32), np.empty(PERMUTATIONS, np.uint32)
    for index in range(PERMUTATIONS):
        factors[index] = _mix(_HALF, np.uint64(index)) | np.uint64(1)
    line = 0
    for view in range(len(offsets) - 1):
        if view % SETS == STEMS or offsets[view] == offsets[view + 1]:
            continue
        for index in range(PERMUTATIONS):
            least[index] = 0xFFFFFFFF
        for at in range(offsets[view], offsets[view + 1]):
            value = np.uint32(values[at] | np.uint64(1))
            for index in range(PERMUTATIONS):
                least[index] = min(least[index], np.uint32(value * factors[index]))
        for index in range(PERMUTATIONS):
            signatures[line, index] = least[index] >> 1
        line += 1
