"""The words with which a fact-checker gives a verdict."""

from typing import Any

import regex

from curate.schemas.languages.words import Debunking
from curate.text.language_files import any_of, cached
from curate.text.normalise import normalise, respell, rules_for, without_case
from curate.text.tokens import UNSPACED, ascii_digits

_BETWEEN_WORDS = regex.compile(r"[^\p{L}\p{M}\p{N}\u200d]+")
_LITERAL = regex.compile(r"(?:\\[pP]\{.*?\}|\\.|\[.*?\]|\(\?[\w-]+)(*SKIP)(*FAIL)|[\w'-]+")
"""The words in a pattern, outside its escapes, sets and flags."""


def debunking_words(text: str, lang: str | None = None) -> str | None:
    """The first such words of the text. With no `lang`, those of every language that has a file count."""
    found = _pattern(lang).search(_plain(f" {normalise(text)} "))
    return found[0].strip() if found else None


def _plain(text: str) -> str:
    plain: str = _BETWEEN_WORDS.sub(" ", ascii_digits(without_case(text)))
    return plain


@cached
def _pattern(lang: str | None) -> Any:
    # The words of the patterns are changed as the text is, or a capital or a hyphen would never match.
    written = respell(any_of(Debunking, "patterns", lang), rules_for(None))
    patterns = _LITERAL.sub(lambda literal: _plain(literal[0]), written)
    return regex.compile(f"(?: |(?={UNSPACED}))(?:{patterns})")
