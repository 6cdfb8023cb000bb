"""Which script a letter or a text is written in, as an ISO 15924 code such as `Latn`, `Beng` or `Arab`."""

import re
import unicodedata
from collections import Counter
from functools import cache

import regex

from curate.text import cldr

LATIN = "Latn"
HAN = "Hani"
SAMPLE_LENGTH = 300
LINK = regex.compile(r"(?:https?://|www\.)\S+|\b[\w.+-]+@[\w-]+\.[\w.]+")
# Chinese and Japanese mix these within a sentence, so they count as one script.
_SAME_SCRIPT = {**dict.fromkeys(("Hans", "Hant", "Jpan", "Hira", "Kana"), HAN), "Kore": "Hang"}
_TRIED_FIRST = (LATIN, "Beng", "Arab", "Deva")
_EMOJI = "\ufe00-\ufe0f\U0001f000-\U0001faff"
_ASCII_LETTER = re.compile("[A-Za-z]")


def unified(script: str) -> str:
    return _SAME_SCRIPT.get(script, script)


@cache
def script_of(char: str) -> str | None:
    """The script of a letter or a vowel sign. None for digits, punctuation and marks that scripts share."""
    if unicodedata.category(char)[0] not in "LM" or _is_in("Common", char) or _is_in("Inherited", char):
        return None
    if script := next((script for script in _TRIED_FIRST if _is_in(script, char)), None):
        return script
    # Each trial compiles a pattern, so the scripts that begin as the letter's name does come first.
    initials = unicodedata.name(char, "")[:2].title()
    others = sorted(cldr.scripts(), key=lambda script: not script.startswith(initials))
    return next((unified(script) for script in others if _is_in(script, char)), None)


def letters_by_script(text: str) -> Counter[str]:
    letters: Counter[str] = Counter()
    for char, count in Counter(text).items():
        if script := script_of(char):
            letters[script] += count
    return letters


def main_script(text: str) -> str | None:
    """The script of most of the text's opening. None if that has no letters."""
    sample = text[:SAMPLE_LENGTH]
    if sample.isascii():
        return LATIN if _ASCII_LETTER.search(sample) else None
    if (first := next(filter(None, map(script_of, sample)), None)) is None:
        return None
    if not _other_letter(first).search(sample):
        return first
    letters = letters_by_script(LINK.sub("", sample)) or letters_by_script(sample)
    # Names and hashtags put Latin letters into texts of every language.
    return max(letters, key=lambda script: letters[script] / (3 if script == LATIN else 1))


@cache
def _other_letter(script: str) -> re.Pattern[str]:
    """Finds any character that may be a letter of another script. `re` is quicker at this than `regex`."""
    commonest = "".join(map(chr, range(0x3000)))
    runs = regex.findall(rf"[\p{{Script={script}}}\P{{L}}]+", commonest)
    known = "".join(f"{re.escape(run[0])}-{re.escape(run[-1])}" for run in runs)
    return re.compile(f"[^{known}{_EMOJI}]")


def _is_in(script: str, char: str) -> bool:
    try:
        return bool(regex.match(rf"\p{{Script={script}}}", char))
    except regex.error:
        # CLDR also names scripts that Unicode does not encode, or that are a mix of others.
        return False
