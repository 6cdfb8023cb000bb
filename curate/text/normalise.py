"""The normaliser: texts that a reader cannot tell apart become equal, and no others."""

import re
import unicodedata
from dataclasses import dataclass
from functools import partial

from curate.schemas.languages.writing import Spelling
from curate.text.language_files import cached, tables
from curate.text.profiles import GENERIC, profile
from curate.text.scripts import script_of

_INVISIBLE = (
    "\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u061c\u0640\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069"
    "\ud800-\udfff\ufe00-\ufe0f\ufeff"
)
# Ligatures, positional forms, full-width and "bold" letters. NFKC on everything would make 10² into 102.
_STYLED = "\ufb00-\ufdff\ufe70-\ufefc\uff01-\uff5e\U0001d400-\U0001d7ff"
_PUNCTUATION = {
    **dict.fromkeys("‘’‚‛′", "'"),
    **dict.fromkeys("“”„‟″", '"'),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    "…": "...",
    "\u09f7": "।",
}
_REMOVED = re.compile(f"[{_INVISIBLE}]")
_REPLACED = re.compile(f"[{_INVISIBLE}{_STYLED}{''.join(_PUNCTUATION)}]")
_JOINERS = re.compile("[\u200c\u200d]+")
_HALF_SPACE, _JOINER = "\u200c", "\u200d"
RESPELT = re.compile(f"{_REPLACED.pattern}|{_JOINERS.pattern}")
"""A word with none of these, and nothing that a language file respells, changes only by NFC."""
# Greek capitals have no accents. Turkish has two letters i, and casefold gives the dot of one as a mark.
_LOST_IN_CAPITALS = {code: unicodedata.normalize("NFD", chr(code))[0] for code in range(0x3AC, 0x3CF)}
_LOST_IN_CAPITALS |= {0x131: "i", 0x307: ""}


@dataclass(frozen=True, eq=False)
class SpellingRules:
    """The spelling rules of the language files that apply to one text."""

    everywhere: tuple[tuple[str, str], ...]
    letters: tuple[tuple[str, str], ...]
    joiner_between: tuple[tuple[str, str], ...]
    scripts_without_joiners: frozenset[str]


def normalise(text: str, lang: str | None = None) -> str:
    """NFC, with one spelling of each letter, quote and dash, single spaces and no empty lines.

    Vowel signs, digits, letter case and the Persian half-space are kept. For many texts at once, see
    `packed.normalise_many`.
    """
    lines = (" ".join(line.split()) for line in respell(text, rules_for(lang)).splitlines())
    return "\n".join(filter(None, lines))


def without_case(text: str) -> str:
    """The same for a normalised word in capitals and in small letters, in every language."""
    return text.casefold().translate(_LOST_IN_CAPITALS)


def respell(text: str, rules: SpellingRules) -> str:
    """All of normalising but the spacing. No rule looks past white space, and none makes a line end."""
    text = _REPLACED.sub(_plain, text)
    if _HALF_SPACE in text or _JOINER in text:
        text = _JOINERS.sub(partial(_needed_joiner, rules), _replaced(text, rules.everywhere))
    return _replaced(unicodedata.normalize("NFC", _replaced(text, rules.everywhere)), rules.letters)


@cached
def rules_for(lang: str | None) -> SpellingRules:
    """Languages with the same rules get the same object."""
    own = profile(lang)

    def applies(code: str, spelling: Spelling) -> bool:
        is_default = spelling.is_default and lang != GENERIC.code and own.script != profile(code).script
        return bool(spelling.letters) and (code == own.code or is_default)

    return _rules(tuple(code for code, spelling in tables(Spelling).items() if applies(code, spelling)))


@cached
def _rules(with_letters_of: tuple[str, ...]) -> SpellingRules:
    every = tables(Spelling)
    return SpellingRules(
        tuple(pair for each in every.values() for pair in each.everywhere.items()),
        tuple(pair for code in with_letters_of for pair in every[code].letters.items()),
        tuple(pair for each in every.values() for pair in each.joiner_between),
        frozenset(profile(code).script or "" for code, each in every.items() if not each.uses_joiners),
    )


def _replaced(text: str, pairs: tuple[tuple[str, str], ...]) -> str:
    for old, new in pairs:
        text = text.replace(old, new)
    return text


def _plain(match: re.Match[str]) -> str:
    char = match[0]
    return _PUNCTUATION.get(char) or _REMOVED.sub("", unicodedata.normalize("NFKC", char))


def _needed_joiner(rules: SpellingRules, match: re.Match[str]) -> str:
    text, (start, end) = match.string, match.span()
    before, after = text[start - 1 : start], text[end : end + 1]
    for first, second in rules.joiner_between:
        if text.endswith(first, 0, start) and text.startswith(second, end):
            return _JOINER
    if not (before and after and rules.scripts_without_joiners.isdisjoint(map(script_of, before + after))):
        return ""
    if unicodedata.category(before)[0] in "LM" and unicodedata.category(after)[0] in "LM":
        return _HALF_SPACE if _HALF_SPACE in match[0] else _JOINER
    return ""
