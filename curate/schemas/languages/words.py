"""The words that several commands need."""

from decimal import Decimal
from typing import Annotated, Any

from pydantic import BeforeValidator

from curate.schemas.languages import LanguageTable, Pattern, Word


def _by_spelling(entries: Any) -> dict[str, str]:
    if not isinstance(entries, list) or not all(str(entry).count("=") == 1 for entry in entries):
        raise ValueError('write a list such as ["two=2", "hundred/hundreds=100"]')
    pairs = (str(entry).split("=") for entry in entries)
    return {spelling: value for spellings, value in pairs for spelling in spellings.split("/")}


NumberWords = Annotated[dict[Word, Decimal], BeforeValidator(_by_spelling)]


class LabelWords(LanguageTable):
    """Words that name a class in any column. A word that is also a yes or a no belongs under `ratings`."""

    key = "labels"
    fake: tuple[Word, ...] = ()
    authentic: tuple[Word, ...] = ()


class RatingWords(LanguageTable):
    """A fact-checker's whole ratings. One that admits some truth and some falsehood is mixed."""

    key = "ratings"
    fake: tuple[Word, ...] = ()
    authentic: tuple[Word, ...] = ()
    mixed: tuple[Word, ...] = ()
    unproven: tuple[Word, ...] = ()


class Sentences(LanguageTable):
    key = "sentences"
    abbreviations: tuple[Word, ...] = ()
    """Words, without their dot, after which a dot does not end the sentence."""


class Questions(LanguageTable):
    """What makes a headline a yes-or-no question, besides its question mark."""

    key = "questions"
    particles: tuple[Pattern, ...] = ()
    """Removed wherever they stand as whole words."""
    openings: tuple[Pattern, ...] = ()
    """Removed from the start of a headline that ends in a question mark."""
    closings: tuple[Pattern, ...] = ()
    """Removed from the end of such a headline."""


class Debunking(LanguageTable):
    key = "debunking"
    patterns: tuple[Pattern, ...] = ()
    """A fact-checker's words. Each is matched from the start of a word, and a closing space ends a word."""


class Negations(LanguageTable):
    key = "negations"
    words: tuple[Word, ...] = ()
    patterns: tuple[Pattern, ...] = ()
    """Whole words that hold a negation, such as negated verbs."""
    exceptions: tuple[Word, ...] = ()
    """Words that match one of the patterns and negate nothing."""


class Numbers(LanguageTable):
    key = "numbers"
    values: NumberWords = {}
    ordinals: NumberWords = {}
    scales: NumberWords = {}
    """Words that multiply the number before them."""
    endings: tuple[Word, ...] = ()
    """What may be attached to a number word, such as a classifier."""
    joiners: tuple[Word, ...] = ()
    """Words that stand between the tens and the units."""


class Cleaning(LanguageTable):
    key = "cleaning"
    short_forms: dict[Word, Word] = {}
    """Short forms that study B's cleaning writes out."""
