"""What a label or a rating means, in any language that has a file. It is looked up whole, never by a part."""

from typing import cast

from curate.schemas.labels import Meaning
from curate.schemas.languages.words import LabelWords, RatingWords
from curate.text.language_files import cached, codes, table
from curate.text.normalise import without_case
from curate.text.questions import is_question
from curate.text.tokens import match_key


def meaning_of(written: str, *, rating: bool = False) -> Meaning | None:
    """`fake` or `authentic` for a word that names a class. None for a word that is not known.

    With `rating`, the text is a verdict on a claim. Then "false" and "half true" are understood too.
    """
    return _meanings(rating).get(word_key(written))


@cached
def word_key(written: str) -> str:
    """One key for every way of typing a word or a phrase. A closing question mark still counts."""
    # Spaces go too: Persian compounds are written with a half-space, a space or nothing.
    key = "".join(without_case(match_key(written)).replace("\u200c", "").split())
    return f"{key}?" if is_question(written.strip()) else key


@cached
def _meanings(rating: bool) -> dict[str, Meaning]:
    kinds = (LabelWords, RatingWords) if rating else (LabelWords,)
    return {
        key: cast(Meaning, meaning)
        for code in codes()
        for kind in kinds
        for meaning, words in table(kind, code) or ()
        for word in words
        if (key := word_key(word))
    }
