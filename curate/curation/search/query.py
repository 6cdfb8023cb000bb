"""A text to look for: its terms, their other forms in the index, and how well a row matches them."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import Indel

from curate.curation.search.terms import LONGEST_ENDING, LONGEST_PREFIX, SHORTEST_STEM, likeness
from curate.store.search_index import HEADLINE_WEIGHT, SearchIndex

MOST_TERMS = 80
MOST_FORMS = 12
# These four were chosen on the training posts of benchmarks/search.py. The first two are BM25's k1 and b.
SATURATION = 2.0
LENGTH_DISCOUNT = 0.9
PAIR_WEIGHT = 0.3
RARITY_POWER = 1.3
_LEAST_OVERLAP = 0.5


@dataclass(frozen=True)
class Term:
    forms: dict[str, float]
    """The terms of the index that can stand for it, with how much each counts. The likeliest is first."""
    rows: float
    """About how many rows have one of them."""


def look_up(index: SearchIndex, term: str) -> Term:
    """One changed letter leaves the first or the second half of a word as it was, so both are looked up."""
    size, half = len(term), max(2, len(term) // 2)
    stem, core = term[: max(SHORTEST_STEM, half)], term[-max(SHORTEST_STEM, size - LONGEST_PREFIX) :]
    as_long = range(size - 1, size + 2)
    near = index.terms_starting(stem, range(size - LONGEST_ENDING, size + LONGEST_ENDING + 1))
    near |= index.terms_ending(core, range(size - LONGEST_PREFIX, size + LONGEST_PREFIX + 1))
    near |= index.terms_starting(term[:half], as_long) | index.terms_ending(term[-half:], as_long)
    close = process.extract(
        term,
        list(near),
        scorer=Indel.normalized_similarity,
        score_cutoff=_LEAST_OVERLAP,
        limit=10 * MOST_FORMS,
    )
    alike = {other: weight for other, *_ in close if (weight := likeness(term, other))}
    best = sorted(alike, key=lambda other: (other != term, -alike[other] * math.log(1 + near[other])))
    # If no row has the word as it was typed, the user is more likely to have meant another form.
    forms = {other: alike[other] if term in near else math.sqrt(alike[other]) for other in best[:MOST_FORMS]}
    counts = [near[other] * (weight if place else 1) for place, (other, weight) in enumerate(forms.items())]
    return Term(forms, sum(counts))


class Query:
    """Scores rows by BM25. Another form of a word counts in part, and neighbouring words count more."""

    def __init__(self, words: list[str], terms: Mapping[str, Term], rows: int, length: int) -> None:
        """`rows` and `length` are the numbers of texts and of terms in the index."""
        known = sorted(
            (word for word in dict.fromkeys(words) if terms[word].forms), key=lambda word: terms[word].rows
        )
        self.terms = {word: terms[word] for word in known[:MOST_TERMS]}
        """The rarest first."""
        self._rarity = {word: _rarity(term.rows, rows) for word, term in self.terms.items()}
        # Words that no row has count too, so that matching only a common word gives a low score.
        self._whole = sum(self._rarity.values()) + (len(set(words)) - len(known)) * _rarity(1, rows)
        self._pairs = set(pairwise(words))
        self._mean_length = length / max(rows, 1)
        self._stands_for: dict[str, list[tuple[str, float]]] = {}
        for word, term in self.terms.items():
            for form, weight in term.forms.items():
                self._stands_for.setdefault(form, []).append((word, weight))

    def weight(self, forms: tuple[str, ...]) -> float:
        if self._stands_for.keys().isdisjoint(forms):
            return 0
        return sum(
            self._rarity[word] * part for form in forms for word, part in self._stands_for.get(form, ())
        )

    def score(self, headline: list[str], body: list[str]) -> float:
        """About 1 for a row of usual length that has each word once."""
        text, stands_for = [*headline, *body], self._stands_for
        counts: dict[str, float] = defaultdict(float)
        best: dict[str, float] = {}
        pairs: dict[tuple[str, str], float] = {}
        before: tuple[int, list[tuple[str, float]]] = (0, [])
        for place in [place for place, form in enumerate(text) if form in stands_for]:
            for word, weight in stands_for[text[place]]:
                counts[word] += weight * (HEADLINE_WEIGHT if place < len(headline) else 1)
                best[word] = max(weight, best.get(word, 0))
                for earlier, earlier_weight in before[1] if before[0] == place - 1 else ():
                    if (earlier, word) in self._pairs:
                        pairs[earlier, word] = max(weight * earlier_weight, pairs.get((earlier, word), 0))
            before = place, stands_for[text[place]]
        damping = SATURATION * (1 - LENGTH_DISCOUNT + LENGTH_DISCOUNT * len(text) / self._mean_length)
        total = sum(
            self._rarity[word] * best[word] * (SATURATION + 1) * count / (count + damping * best[word])
            for word, count in counts.items()
        )
        total += PAIR_WEIGHT * sum(
            weight * min(map(self._rarity.__getitem__, pair)) for pair, weight in pairs.items()
        )
        return total / (self._whole or 1)


def _rarity(having: float, rows: int) -> float:
    having = min(having, rows)
    return math.pow(math.log(1 + (rows - having + 0.5) / (having + 0.5)), RARITY_POWER)
