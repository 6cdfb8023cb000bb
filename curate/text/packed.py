"""Batches of texts as one array of code points, for numba kernels. Light commands do not import this.

The tables here are derived from the normaliser's and the tokeniser's own patterns. The kernels only
find the words that might change; `respell` still changes them.
"""

import sys
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

import numpy as np
import regex
from numba import njit
from numpy.typing import NDArray

from curate.schemas.languages.writing import Spelling
from curate.text.language_files import cached, tables
from curate.text.normalise import RESPELT, SpellingRules, respell, rules_for
from curate.text.tokens import WORD_PART, WORD_START, caseless, spaced

Codes = NDArray[np.uint32]
Offsets = NDArray[np.int64]
Hashes = NDArray[np.uint64]
Languages = Sequence[str | None] | None

CHARACTERS_A_BATCH = 500_000
"""Larger arrays leave the processor's cache, and the system must supply fresh pages for each."""
_MOST_WORDS_KEPT = 50_000
_BASIC_PLANE = 0x10000
# A character can change after another if one of its low bits is among the other's bits shifted down.
_COMBINES, _MARK, _SHIFT, _CHANGES, _SPACE, _LINE_END = 1, 2, 2, 16, 32, 64


def pack(texts: Sequence[str]) -> tuple[Codes, Offsets]:
    """Text i is `codes[offsets[i] : offsets[i + 1]]`."""
    offsets = np.zeros(len(texts) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)), out=offsets[1:])
    return np.array(["".join(texts)]).view(np.uint32)[: offsets[-1]], offsets


def unpack(codes: Codes, offsets: Offsets) -> list[str]:
    joined = _as_text(codes)
    return [joined[start:end] for start, end in pairwise(offsets.tolist())]


@cache
def word_classes() -> NDArray[np.uint8]:
    """By code point: 2 starts or continues a word, 1 only continues one, 0 ends it."""
    classes = np.zeros(sys.maxunicode + 1, np.uint8)
    classes[matching(WORD_PART)] = 1
    classes[matching(WORD_START)] = 2
    return classes


@cache
def caseless_codes() -> Codes:
    """By code point: its caseless form, with ASCII digits, where that is one character."""
    folded = np.arange(sys.maxunicode + 1, dtype=np.uint32)
    for code in np.flatnonzero(matching(r"[\p{Cased}\p{Nd}]")).tolist():
        if len(plain := caseless(chr(code))) == 1:
            folded[code] = ord(plain)
    return folded


def normalise_many(texts: Sequence[str], langs: Languages = None) -> list[str]:
    """`normalise` of each text."""
    normalised: list[str] = []
    normaliser = Normaliser()
    for batch in slices_by_length(texts):
        own_langs = None if langs is None else langs[batch]
        normalised += unpack(*normaliser.normalised(*pack(texts[batch]), own_langs))
    return normalised


def words_many(texts: Sequence[str]) -> Iterator[list[str]]:
    """`words` of each text."""
    for batch in slices_by_length(texts):
        codes, offsets = pack(list(map(spaced, texts[batch])))
        _blank_between_words(codes, offsets, word_classes())
        yield from map(str.split, unpack(codes, offsets))


def slices_by_length(texts: Sequence[str]) -> Iterator[slice]:
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text)
        if size >= CHARACTERS_A_BATCH or end == len(texts):
            yield slice(start, end)
            start, size = end, 0


def pack_normalised(texts: Sequence[str], langs: Languages = None) -> tuple[Codes, Offsets]:
    return Normaliser().normalised(*pack(texts), langs)


class Normaliser:
    """Normalises packed batches. Most words of a batch were in an earlier one, and are not respelt again."""

    def __init__(self) -> None:
        self._forget()

    def _forget(self) -> None:
        self._codes, self._offsets = pack([])
        self._known: dict[SpellingRules, tuple[Hashes, Offsets]] = {}
        """The sorted hashes of the words as they came, and the place of each among the respelt ones."""

    def normalised(self, codes: Codes, offsets: Offsets, langs: Languages = None) -> tuple[Codes, Offsets]:
        if len(self._offsets) > _MOST_WORDS_KEPT:
            self._forget()
        flags = _flags()
        rules_of = {lang: rules_for(lang) for lang in ([None] if langs is None else set(langs))}
        all_rules = list(set(rules_of.values()))
        rules_of_texts = np.zeros(len(offsets) - 1, np.int32)
        if langs is not None and len(all_rules) > 1:
            rules_of_texts[:] = [all_rules.index(rules_of[lang]) for lang in langs]
        starts, ends, hashes = _doubtful_words(codes, offsets, flags)
        rules_of_words = rules_of_texts[np.searchsorted(offsets, starts, "right") - 1]
        which = np.empty(len(starts), np.int64)
        for rules in np.unique(rules_of_words).tolist():
            among = np.flatnonzero(rules_of_words == rules)
            which[among] = self._places(codes, starts[among], ends[among], hashes[among], all_rules[rules])
        # An over-estimate costs nothing: pages that are never written are never allocated.
        result = np.empty(len(codes) + int(np.diff(self._offsets)[which].sum()) + 1, np.uint32)
        bounds = _splice(codes, offsets, flags, starts, ends, which, self._codes, self._offsets, result)
        return result[: bounds[-1]], bounds

    def _places(
        self, codes: Codes, starts: Offsets, ends: Offsets, hashes: Hashes, rules: SpellingRules
    ) -> Offsets:
        """The place of each of these words among the respelt ones, to which the new words are added."""
        known, places = self._known.get(rules, (hashes[:0], starts[:0]))
        distinct, inverse = np.unique(hashes, return_inverse=True)
        one_of_each = np.empty(len(distinct), np.int64)
        one_of_each[inverse] = np.arange(len(hashes))
        before = known.searchsorted(distinct)
        is_new = before == known.searchsorted(distinct, "right")
        new = one_of_each[is_new]
        lines = _as_text(_one_a_line(codes, starts[new], ends[new]))
        new_codes, new_offsets = pack(respell(lines, rules).split("\n")[:-1])
        known = np.insert(known, before[is_new], distinct[is_new])
        places = np.insert(places, before[is_new], len(self._offsets) - 1 + np.arange(len(new)))
        self._known[rules] = known, places
        self._offsets = np.concatenate([self._offsets, new_offsets[1:] + len(self._codes)])
        self._codes = np.concatenate([self._codes, new_codes])
        return places[known.searchsorted(distinct)[inverse]]


def _as_text(codes: Codes) -> str:
    return str(codes.data, "utf-32-le", "surrogatepass")


@cache
def _every_character() -> str:
    # Planes 4 to 13, 15 and 16 hold no letter or mark, and plane 14 ends early.
    codes = np.arange(0xE01F0, dtype=np.uint32)
    codes[0xD800:0xE000] = 0
    return _as_text(codes)


def matching(character_class: str, size: int = sys.maxunicode + 1) -> NDArray[np.bool_]:
    """By code point: whether it is in this class of a regular expression."""
    found = np.zeros(size, np.bool_)
    pattern = regex.compile(f"(?:{character_class})+")
    for start, end in ((0, min(size, 0x40000)), (0xE0000, size)):
        for run in pattern.finditer(_every_character()[start:end]):
            found[start + run.start() : start + run.end()] = True
    return found


@cached
def _flags() -> NDArray[np.uint8]:
    flags = np.full(sys.maxunicode + 1, _CHANGES, np.uint8)
    basic = flags[:_BASIC_PLANE]
    basic[~matching(rf"{RESPELT.pattern}|\p{{NFC_QC=N}}", _BASIC_PLANE)] = 0
    basic[matching(r"\p{NFC_QC=M}", _BASIC_PLANE)] |= _COMBINES
    basic[matching(r"\P{ccc=0}", _BASIC_PLANE)] |= _COMBINES | _MARK | _MARK << _SHIFT
    takes_marks = matching(r"\p{Script=Hangul}", _BASIC_PLANE)
    composed = matching(r"\p{Decomposition_Type=Canonical}", _BASIC_PLANE) & ~takes_marks
    for code in np.flatnonzero(composed & (basic & _CHANGES == 0)).tolist():
        takes_marks[code] = takes_marks[ord(unicodedata.normalize("NFD", chr(code))[0])] = True
    basic[takes_marks] |= _COMBINES << _SHIFT
    for spelling in tables(Spelling).values():
        for first, *rest in map(list, spelling.everywhere):
            flags[ord(first)] |= _COMBINES << _SHIFT if rest else _CHANGES
            flags[list(map(ord, rest[:1]))] |= _COMBINES
        flags[[ord(letters[0]) for letters in spelling.letters]] |= _CHANGES
    for space in filter(str.isspace, _every_character()[:_BASIC_PLANE]):
        basic[ord(space)] = _SPACE if space.splitlines() == [space] else _LINE_END
    return flags


@njit(cache=True, nogil=True)
def _blank_between_words(codes: Codes, offsets: Offsets, classes: NDArray[np.uint8]) -> None:
    for text in range(len(offsets) - 1):
        inside = False
        for at in range(offsets[text], offsets[text + 1]):
            inside = classes[codes[np.uint64(at)]] + inside > 1
            codes[np.uint64(at)] = codes[np.uint64(at)] if inside else 32


@njit(cache=True, nogil=True)
def _doubtful_words(
    codes: Codes, offsets: Offsets, flags: NDArray[np.uint8]
) -> tuple[Offsets, Offsets, Hashes]:
    most = len(codes) // 2 + len(offsets)
    starts, ends, hashes = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.uint64)
    found = 0
    for text in range(len(offsets) - 1):
        first, stop = offsets[text], offsets[text + 1]
        at, before = first, 0
        while at < stop:
            flag = flags[codes[np.uint64(at)]]
            if flag & (_CHANGES | (before >> _SHIFT) & (_COMBINES | _MARK)):
                while at > first and flags[codes[at - 1]] < _SPACE:
                    at -= 1
                starts[found] = at
                state = np.uint64(1)
                while at < stop and flags[codes[at]] < _SPACE:
                    state = (state ^ (state >> np.uint64(32)) ^ codes[at]) * np.uint64(0x9E3779B97F4A7C15)
                    at += 1
                ends[found], hashes[found] = at, state
                found += 1
                flag = 0
            before = flag
            at += 1
    return starts[:found], ends[:found], hashes[:found]


@njit(cache=True, nogil=True)
def _one_a_line(codes: Codes, starts: Offsets, ends: Offsets) -> Codes:
    size = 0
    for word in range(len(starts)):
        size += ends[word] - starts[word] + 1
    lines = np.empty(size, np.uint32)
    size = 0
    for word in range(len(starts)):
        for at in range(starts[word], ends[word]):
            lines[size] = codes[at]
            size += 1
        lines[size] = 10
        size += 1
    return lines


@njit(cache=True, nogil=True)
def _splice(
    codes: Codes,
    offsets: Offsets,
    flags: NDArray[np.uint8],
    starts: Offsets,
    ends: Offsets,
    which: Offsets,
    new_codes: Codes,
    new_offsets: Offsets,
    result: Codes,
) -> Offsets:
    result_offsets = np.zeros(len(offsets), np.int64)
    size = word = 0
    for text in range(len(offsets) - 1):
        at, stop, first = offsets[text], offsets[text + 1], size
        while word < len(starts) and starts[word] < stop:
            size = _append(result, first, size, codes, at, starts[word], flags)
            new = which[word]
            size = _append(result, first, size, new_codes, new_offsets[new], new_offsets[new + 1], flags)
            at = ends[word]
            word += 1
        size = _append(result, first, size, codes, at, stop, flags)
        if size > first and flags[result[size - 1]] >= _SPACE:
            size -= 1
        result_offsets[text + 1] = size
    return result_offsets


@njit(cache=True, nogil=True)
def _append(
    result: Codes, first: int, size: int, codes: Codes, start: int, stop: int, flags: NDArray[np.uint8]
) -> int:
    """Copy with each run of white space made one space or one line end. `first` starts the text."""
    after_space = size == first or flags[result[size - 1]] >= _SPACE
    for at in range(start, stop):
        code = codes[np.uint64(at)]
        flag = flags[code]
        is_space = flag >= _SPACE
        # A single plain space, by far the commonest case, takes no branch.
        if is_space & (after_space | (code != 32)):
            if not after_space:
                result[size] = 32
                size += 1
            if flag == _LINE_END and size > first:
                result[size - 1] = 10
        else:
            result[np.uint64(size)] = code
            size += 1
        after_space = is_space
    return size
