"""Finds the rumour in a debunk, by the rules of grammar in its language's file."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product

import regex

from curate.crawlers.ratings import Ratings
from curate.schemas.labels import AUTHENTIC, FAKE, Label
from curate.schemas.languages.claims import ClaimRule, Claims
from curate.text.language_files import cached, table
from curate.text.negations import count_negations
from curate.text.normalise import normalise

OPENING_PARAGRAPHS = 2
LONGEST_OPENING = 700
LONGEST_CLAIM = 300
LONGEST_RATING_IN_WORDS = 3
_AROUND_A_CLAIM = " ,;:-"


@dataclass(frozen=True)
class Proposal:
    wording: str
    is_quoted: bool
    """The wording is the rumour word for word."""
    label: Label | None
    rating: str | None
    """The page's own words for its verdict, where they are a known rating."""


def propose(headline: str, body: str, lang: str | None, ratings: Ratings | None = None) -> Proposal | None:
    """The claim that a debunk refutes, or None if no rule can read it."""
    grammar = _grammar(lang)
    headline = grammar.edited("headline", normalise(headline[:LONGEST_OPENING], lang).replace("\n", " "))
    paragraphs = normalise(body[: 2 * LONGEST_OPENING], lang)[:LONGEST_OPENING].splitlines()
    in_headline = next(grammar.readings(grammar.rules.headline, [headline]), None)
    in_opening = grammar.readings(grammar.rules.opening, paragraphs[:OPENING_PARAGRAPHS])
    found = in_headline or next(in_opening, None)
    if found is None:
        return None
    # A rating word inside the claim is part of the rumour, and no verdict.
    label, rating = verdict_in(found.around if in_headline else headline, lang, ratings or Ratings())
    if grammar.holds(grammar.rules.confirms, headline):
        label, rating = AUTHENTIC, None
    elif in_headline and found.rule.refutes and not rating:
        label = FAKE
    return Proposal(found.wording, found.rule.quoted, label, rating)


def verdict_in(text: str, lang: str | None, ratings: Ratings) -> tuple[Label | None, str | None]:
    """The label that the ratings among a text's words give, and those words."""
    words = [word.strip(f"{_AROUND_A_CLAIM}.'\"") for word in normalise(text, lang).split()]
    found: dict[str, str] = {}
    # Doubt is looked for first, and long phrases before short ones, so that "not true" is never "true".
    for affirms, length in product((False, True), range(LONGEST_RATING_IN_WORDS, 0, -1)):
        for start in range(len(words) - length + 1):
            phrase = words[start : start + length]
            meaning = ratings.meaning(" ".join(phrase)) if all(phrase) else None
            if meaning and (meaning == AUTHENTIC) == affirms:
                found.setdefault(meaning, " ".join(phrase))
                words[start : start + length] = [""] * length
    rating = " / ".join(found.values()) or None
    is_clear = len(found) == 1 and not (AUTHENTIC in found and count_negations(" ".join(words), lang))
    return ratings.label(rating) if is_clear else None, rating


def about_media(headline: str, body: str, lang: str | None) -> bool:
    """Whether a debunk is about a photo or video, whose falseness no text can show."""
    grammar = _grammar(lang)
    opening = normalise((headline or body)[:LONGEST_CLAIM], lang)
    return grammar.holds(grammar.rules.about_media, opening)


def without_framing(claim: str, lang: str | None) -> str:
    """A claim as a page states it, without the fact-checker's words around it, such as "is shared as"."""
    plain = normalise(claim, lang)
    bare = _grammar(lang).edited("framed", plain)
    return bare if bare and bare != plain.strip(_AROUND_A_CLAIM) else claim


def states_a_rumour(wording: str, lang: str | None) -> bool:
    """Whether a wording from elsewhere passes the checks that the rules' wordings do."""
    return _grammar(lang).is_usable(normalise(wording, lang))


@dataclass(frozen=True)
class _Reading:
    rule: ClaimRule
    wording: str
    around: str
    """The text without the parts that the wording was made from."""


class _Grammar:
    def __init__(self, rules: Claims) -> None:
        self.rules = rules
        self._pattern = cache(lambda written: regex.compile(rules.expanded(written), regex.IGNORECASE))

    def readings(self, rules: Iterable[ClaimRule], texts: list[str]) -> Iterator[_Reading]:
        for rule in rules:
            for match in filter(None, map(self._pattern(rule.pattern).search, texts)):
                groups = {name: text for name, text in match.groupdict().items() if text is not None}
                parts = {name: self.edited(name, text) for name, text in groups.items()}
                if "denied" in groups and parts["denied"] == groups["denied"]:
                    continue
                wording = rule.wording.format_map(dict.fromkeys(match.groupdict(), "") | parts)
                wording = self.edited("wording", wording)
                if self.is_usable(wording):
                    yield _Reading(rule, wording[0].upper() + wording[1:], _without(match, groups))

    def edited(self, name: str, text: str) -> str:
        for pattern, replacement in self.rules.edits.get(name, ()):
            text = self._pattern(pattern).sub(replacement, text)
        return " ".join(text.split()).strip(_AROUND_A_CLAIM)

    def is_usable(self, wording: str) -> bool:
        unusable = (*self.rules.debunks_words, *self.rules.vague)
        return 0 < len(wording) <= LONGEST_CLAIM and not self.holds(unusable, wording)

    def holds(self, patterns: Iterable[str], text: str) -> bool:
        return any(self._pattern(pattern).search(text) for pattern in patterns)


@cached
def _grammar(lang: str | None) -> _Grammar:
    return _Grammar(table(Claims, lang) or Claims())


def _without(match: "regex.Match[str]", groups: Iterable[str]) -> str:
    text: str = match.string
    for start, end in sorted(map(match.span, groups), reverse=True):
        text = f"{text[:start]} {text[end:]}"
    return text
