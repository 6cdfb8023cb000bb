"""Masked-token replacement: which words to change, and to what. This module imports without torch."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING

import regex

from curate.curation.generation import facts
from curate.curation.generation.engine import Engine, Input
from curate.curation.generation.pieces import Pieces
from curate.schemas.generation import AugmentSettings
from curate.text.pretrained.checkpoints import ONE_AT_A_TIME, fingerprint
from curate.text.tokens import SENTENCE_MARKS, UNSPACED, word_spans, words

if TYPE_CHECKING:
    from curate.curation.generation.masked import Filler

ROUNDS = 3
LEAST_CHANCE = 0.04
LEAST_CHANCE_FOR_A_SURPRISE = 0.5
"""Where the model did not expect the original word, its own guesses seldom mean the same."""

_OPENS_A_WORD = regex.compile(r"""(?r)(?:^|[\s(\[«,।،]|(?<![\p{L}\p{M}])["'])$""")
_CLOSES_A_WORD = regex.compile(rf"""$|[.:'](?![\p{{L}}\p{{N}}])|(?!\.)[\s)\]»,;،"{SENTENCE_MARKS}]""")
_UNSPACED = regex.compile(UNSPACED)

RankedWords = list[tuple[str, float]]


@dataclass(frozen=True)
class FillGaps:
    """Inputs are (before, word, after)."""

    model: str
    full_precision: bool = False
    batch_rows: int = 256
    batch_characters: int = 60_000

    @property
    def identity(self) -> str:
        return repr(("fill", fingerprint(self.model), self.full_precision))

    def __call__(self, batch: Sequence[Input]) -> list[RankedWords | None]:
        with ONE_AT_A_TIME:
            return [*_filler(fingerprint(self.model), self.model, self.full_precision).propose(batch)]


@lru_cache(maxsize=1)
def _filler(_fingerprint: str, model: str, full_precision: bool) -> "Filler":
    from curate.curation.generation.masked import Filler

    return Filler(model, full_precision)


forget_the_model = _filler.cache_clear


@dataclass(frozen=True, order=True)
class _Site:
    piece: int
    position: int
    start: int
    end: int


@dataclass
class _Variant:
    """One augmented row in the making."""

    lang: str | None
    sentences: list[str]
    wanted: int
    untried: list[_Site]
    changes: list[tuple[float, _Site, str]] = field(default_factory=list)
    doubtful: list[tuple[float, _Site, str]] = field(default_factory=list)

    def next_sites(self) -> list[_Site]:
        """Never two neighbours, since each new word was chosen to fit the old words around it."""
        taken = {(site.piece, site.position) for _, site, _ in self.changes}
        chosen: list[_Site] = []
        while self.untried and len(self.changes) + len(chosen) < self.wanted:
            site = self.untried.pop()
            if taken.isdisjoint([(site.piece, site.position - 1), (site.piece, site.position + 1)]):
                taken.add((site.piece, site.position))
                chosen.append(site)
        return chosen

    def gap(self, site: _Site) -> Input:
        sentence = self.sentences[site.piece]
        return sentence[: site.start], sentence[site.start : site.end], sentence[site.end :]

    def consider(self, site: _Site, proposals: RankedWords) -> None:
        before, original, after = self.gap(site)
        expected = any(word.casefold() == original.casefold() for word, _ in proposals)
        present = {word.casefold() for word in (*words(before)[-1:], original, *words(after)[:1])}
        for word, chance in proposals:
            same_case = (word.istitle(), word.isupper()) == (original.istitle(), original.isupper())
            if same_case and word.casefold() not in present and not facts.states_a_fact(word, self.lang):
                is_sure = chance >= (LEAST_CHANCE if expected else LEAST_CHANCE_FOR_A_SURPRISE)
                (self.changes if is_sure else self.doubtful).append((chance, site, word))
                return

    def versions(self) -> list[list[str]]:
        """Each sentence with all of its changes, then with one fewer, and so on, in case it drifts.

        With no sure change, the least doubtful one is made, for the checks to judge.
        """
        changes = sorted(self.changes, reverse=True) or sorted(self.doubtful)[-1:]
        versions = []
        for piece, sentence in enumerate(self.sentences):
            own = [(site, word) for _, site, word in changes if site.piece == piece]
            versions.append([_with(sentence, own[:count]) for count in range(len(own), 0, -1)] or [sentence])
        return versions


def _with(sentence: str, changes: list[tuple[_Site, str]]) -> str:
    for site, word in sorted(changes, reverse=True):
        sentence = sentence[: site.start] + word + sentence[site.end :]
    return sentence


def replace_words(
    engine: Engine, task: FillGaps, texts: Sequence[Pieces], lang: str | None, settings: AugmentSettings
) -> list[list[list[str]]]:
    """For each augmented row, the versions of each of its sentences. The rows of one text are together."""
    texts_with = Counter(word for pieces in texts for word in set(words(pieces.text)))
    variants = []
    for pieces in texts:
        sentences = pieces.texts
        sites = [site for index, sentence in enumerate(sentences) for site in _sites(index, sentence, lang)]
        length = sum(len(words(sentence)) for sentence in sentences)
        wanted = min(settings.max_words, max(1, round(settings.word_share * length)))
        for number in range(settings.copies):
            order = random.Random(f"{settings.seed} {number} {pieces.text}").sample(sites, len(sites))
            # A word that no other text has is often a name, so it is tried last.
            order.sort(key=lambda site: texts_with[sentences[site.piece][site.start : site.end]] > 1)
            variants.append(_Variant(lang, sentences, wanted, order))
    for round_number in range(1, ROUNDS + 1):
        asked = [(variant, site) for variant in variants for site in variant.next_sites()]
        gaps = (variant.gap(site) for variant, site in asked)
        proposals = engine.run(task, gaps, f"Replacing words, pass {round_number} of {ROUNDS}")
        for variant, site in asked:
            variant.consider(site, proposals[variant.gap(site)])
    return [variant.versions() for variant in variants]


def _sites(piece: int, sentence: str, lang: str | None) -> list[_Site]:
    """Whole words that are no number, unit, negation or name, nor part of a hashtag or a compound."""
    spans = word_spans(sentence)
    around = ["", *(sentence[start:end] for start, end in spans), ""]
    if sum(word[:1].isupper() for word in around) > facts.MOST_CAPITALS_IN_PROSE * len(spans):
        around = [word.lower() if word.istitle() else word for word in around]
    return [
        _Site(piece, position, start, end)
        for position, (start, end) in enumerate(spans)
        if _stands_alone(sentence, start, end)
        and not facts.states_a_fact(around[position + 1], lang)
        and not around[position][-1:].isdigit()
        and not facts.looks_like_name(around[position], around[position + 1], around[position + 2], lang)
    ]


def _stands_alone(sentence: str, start: int, end: int) -> bool:
    if _UNSPACED.match(sentence, start):
        return True
    return bool(
        _OPENS_A_WORD.search(sentence[max(0, start - 2) : start]) and _CLOSES_A_WORD.match(sentence, end)
    )
