"""Study B's cleaning: short forms are written out, and only the words of the text's own script stay."""

from collections.abc import Sequence
from typing import Any

import regex

from curate.baselines.corpus import SharedTexts, as_texts
from curate.schemas.languages.words import Cleaning
from curate.text.language_files import cached, tables
from curate.text.scripts import HAN, LATIN, main_script
from curate.text.tokens import words


def clean(text: str) -> str:
    """Normalised text without punctuation, emoji, line breaks and other scripts."""
    pattern, full_forms = _short_forms()
    text = pattern.sub(lambda match: full_forms[match[0]] + " ", text)
    # Japanese is written in three scripts at once.
    if (script := main_script(text)) not in (None, HAN):
        digits = "0-9" if script == LATIN else ""
        text = regex.sub(rf"[^\p{{scx={script}}}{digits}\u200c\u200d]+", " ", text)
    return " ".join(words(text))


@cached
def _short_forms() -> tuple[Any, dict[str, str]]:
    full_forms = {
        short: full for each in tables(Cleaning).values() for short, full in each.short_forms.items()
    }
    return regex.compile(r"(?<![\p{L}\p{M}])\L<forms>", forms=list(full_forms)), full_forms


def cleaned(texts: Sequence[str]) -> SharedTexts:
    result: SharedTexts = as_texts(texts).shared(
        "clean", lambda strings: as_texts([clean(text) for text in SharedTexts(strings)])
    )
    return result
