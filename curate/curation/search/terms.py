"""The terms that are indexed and looked for, and how alike two of them are. No rule here knows a language."""

import unicodedata
from itertools import chain

import regex
from rapidfuzz.distance import OSA, Postfix, Prefix

from curate.text.normalise import normalise
from curate.text.tokens import ascii_digits, words

LONGEST_TERM = 40
SHORTEST_STEM = 3
LONGEST_ENDING = 6
LONGEST_PREFIX = 4
SHORTEST_MISSPELT = 4
# A shared beginning is usually the same word. A shared end or one changed letter is often another word.
PREFIX_TRUST = 0.4
SPELLING_TRUST = 0.4
_MOST_REMEMBERED = 500_000
_ONE_WORD = regex.compile(r"[\p{L}\p{M}]*")
_LINK = regex.compile(r"(?:https?://|www\.|pic\.twitter\.com/)\S*", regex.IGNORECASE)
_WORD_INSIDE_A_TAG = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})|(?<=\d)(?=\p{Lu})")
_BEFORE_A_NUMBER = regex.compile(r"(?<=[\p{L}\p{M}])(?=\d)")
# South Asia groups digits in twos before the last three: 1,00,000.
_GROUP_SEPARATOR = regex.compile(r"(?<=\d)[,\N{ARABIC THOUSANDS SEPARATOR}](?=(?:\d\d,)*\d{3}(?!\d))")
# Accents, optional vowel points and nuktas. The vowel signs of Indic scripts stay, since they make the word.
_OPTIONAL_MARK = regex.compile(r"[[\p{Script=Inherited}\p{Hebrew}\p{Arabic}]&&\p{Mn}]|\p{ccc=7}", regex.V1)
_JOINER = regex.compile(r"\p{Join_Control}")


class Analyser(dict[str, tuple[str, ...]]):
    """Turns texts into terms. It remembers each run of non-space characters, since most of them recur."""

    def __call__(self, text: str) -> list[str]:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        return list(chain.from_iterable(map(self.__getitem__, text.split())))

    def __missing__(self, token: str) -> tuple[str, ...]:
        plain = normalise(token)
        if not _ONE_WORD.fullmatch(plain):
            plain = without_links(plain)
            if "#" in plain or "@" in plain:
                plain = _WORD_INSIDE_A_TAG.sub(" ", plain)
            plain = ascii_digits(_JOINER.sub(" ", _BEFORE_A_NUMBER.sub(" ", _GROUP_SEPARATOR.sub("", plain))))
        terms = tuple(
            _OPTIONAL_MARK.sub("", unicodedata.normalize("NFD", word))[:LONGEST_TERM]
            for word in words(plain.casefold())
        )
        # In a script without spaces, a token is a whole phrase and will not come again.
        if len(token) <= LONGEST_TERM:
            self[token] = terms
        return terms


def without_links(text: str) -> str:
    kept: str = _LINK.sub("", text)
    return kept


def likeness(term: str, other: str) -> float:
    """1 for the same term, less for what may be another form or spelling of it, and otherwise 0."""
    if term == other:
        return 1
    shorter, longer = sorted((len(term), len(other)))
    if any(map(str.isdigit, term + other)):
        return 0
    start, end = Prefix.similarity(term, other), Postfix.similarity(term, other)
    scores = [0.0]
    if start >= max(SHORTEST_STEM, 0.6 * shorter, longer - LONGEST_ENDING):
        scores.append((2 * start / (shorter + longer)) ** 3)
    if end >= max(SHORTEST_STEM, shorter - 1, longer - LONGEST_PREFIX):
        scores.append(PREFIX_TRUST * (2 * end / (shorter + longer)) ** 3)
    if longer >= SHORTEST_MISSPELT and (edits := OSA.distance(term, other)) <= 1 + (shorter >= 8):
        scores.append(SPELLING_TRUST * (1 - edits / longer) ** 3)
    return max(scores)
