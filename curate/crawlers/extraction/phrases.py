"""The phrases under `[pages]` in the language files, as one pattern for all languages."""

import unicodedata

import regex

from curate.schemas.languages.pages import PageWords
from curate.text.language_files import any_of, cached


def has_phrase(kind: str, text: str, frame: str = "{}") -> bool:
    """Whether the text holds a phrase of this kind. `frame` is a pattern around the phrases."""
    return bool(_pattern(kind, frame).search(unicodedata.normalize("NFC", text)))


@cached
def _pattern(kind: str, frame: str) -> regex.Pattern[str]:
    phrases = any_of(PageWords, kind)
    return regex.compile(frame.replace("{}", f"(?:{phrases})"), regex.IGNORECASE | regex.MULTILINE)
