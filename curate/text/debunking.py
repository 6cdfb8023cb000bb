"""The words with which a fact-checker gives a verdict."""

from typing import Any

import regex

from curate.schemas.languages.words import Debunking
from curate.text.language_files import any_of, cached
from curate.text.normalise import respell, rules_for
from curate.text.tokens import match_key


def debunking_words(text: str, lang: str | None = None) -> str | None:
    """The first such words of the text. With no `lang`, those of every language that has a file count."""
    found = _pattern(lang).search(f" {match_key(text)} ".replace("\u200c", " "))
    return found[0].strip() if found else None


@cached
def _pattern(lang: str | None) -> Any:
    # The text is spelt as one of unknown language is, so the patterns must be too.
    return regex.compile(f" (?:{respell(any_of(Debunking, 'patterns', lang), rules_for(None))})")
