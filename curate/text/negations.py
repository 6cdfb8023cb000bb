"""Words that negate."""

from typing import Any

import regex

from curate.schemas.languages.words import Negations
from curate.text.language_files import any_of, cached, entries
from curate.text.tokens import spaced

_WORD_WITH_APOSTROPHE = regex.compile(r"[\p{L}\p{M}\u200c\u200d]+(?:'t\b)?")


def count_negations(text: str, lang: str | None = None) -> int:
    """In normalised text. With no `lang`, the negations of every language that has a file count."""
    words = _WORD_WITH_APOSTROPHE.findall(spaced(text).casefold())
    return sum(is_negation(word, lang) for word in words)


def is_negation(word: str, lang: str | None = None) -> bool:
    listed, pattern, exceptions = _negations(lang)
    word = word.casefold()
    return word in listed or (word not in exceptions and bool(pattern.fullmatch(word)))


@cached
def _negations(lang: str | None) -> tuple[set[str], Any, set[str]]:
    return (
        set(map(str.casefold, entries(Negations, "words", lang))),
        regex.compile(any_of(Negations, "patterns", lang), regex.IGNORECASE),
        set(map(str.casefold, entries(Negations, "exceptions", lang))),
    )
