"""Fact-checkers put claims as questions and newspapers do not, so the framing gives the label away."""

from typing import Any

import regex

from curate.schemas.languages.words import Questions
from curate.text.language_files import any_of, cached
from curate.text.tokens import CLOSERS, QUESTION_MARKS, SENTENCE_MARKS, UNSPACED

_MARKS = regex.compile(f"[{QUESTION_MARKS}!！¿¡]+")
_BETWEEN_WORDS = f"(?: |(?<={UNSPACED}))"


def is_question(headline: str) -> bool:
    return headline.rstrip(f"{CLOSERS}! ").endswith(tuple(QUESTION_MARKS))


def without_question_framing(headline: str, lang: str | None = None) -> str:
    """A normalised headline with no question words, question mark or closing punctuation.

    With no `lang`, the question words of every language that has a file are removed.
    """
    particle, opening, closing = _patterns(lang)
    plain = " ".join(particle.sub("", _MARKS.sub(" ", headline)).split()).rstrip(f" {SENTENCE_MARKS}")
    if is_question(headline):
        plain = closing.sub("", opening.sub(lambda match: match["first"].upper(), plain))
    return plain


@cached
def _patterns(lang: str | None) -> tuple[Any, Any, Any]:
    fields = ("particles", "openings", "closings")
    particles, openings, closings = (any_of(Questions, field, lang) for field in fields)
    return (
        regex.compile(rf"""(?<![^\s"'(«])(?:{particles})(?![^\s"'),])""", regex.IGNORECASE),
        regex.compile(rf"^(?:{openings}){_BETWEEN_WORDS}(?P<first>\w)", regex.IGNORECASE),
        regex.compile(f"{_BETWEEN_WORDS}(?:{closings})$", regex.IGNORECASE),
    )
