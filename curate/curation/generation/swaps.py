"""Finding two numbers that have changed places, by the words that stand next to each."""

from collections import Counter
from decimal import Decimal
from itertools import combinations, takewhile

from curate.curation.generation.facts import STEM_LETTERS, numbers_and_words
from curate.text.tokens import SENTENCE_MARKS

WEIGHTS_AFTER = (1.0, 0.5, 0.33)
WEIGHTS_BEFORE = (0.8, 0.25)
"""By distance. A number's unit and what it counts usually follow it."""
LEAST_GAIN = 0.5
"""How much better two numbers must fit each other's neighbours than their own."""
_CLAUSE_ENDS = frozenset(f",;،؛，、{SENTENCE_MARKS}")

_Neighbours = dict[str, float]


def swaps_numbers(original: str, text: str, lang: str | None) -> bool:
    """True for "3 dead and 10 hurt" as "10 dead and 3 hurt", but not as "10 hurt and 3 dead"."""
    before, after = _neighbours(original, lang), _neighbours(text, lang)
    for one, other in combinations(before.keys() & after.keys(), 2):
        kept = _fit(before[one], after[one]) + _fit(before[other], after[other])
        if _fit(before[one], after[other]) + _fit(before[other], after[one]) >= kept + LEAST_GAIN:
            return True
    return False


def _neighbours(text: str, lang: str | None) -> dict[Decimal, _Neighbours]:
    """For each number that the text names once, the stems near it in its clause."""
    tokens = numbers_and_words(text, lang)
    times = Counter(tokens)
    found: dict[Decimal, _Neighbours] = {}
    for place, number in enumerate(tokens):
        if isinstance(number, Decimal) and times[number] == 1:
            found[number] = {}
            for side, weights in (
                (tokens[:place][::-1], WEIGHTS_BEFORE),
                (tokens[place + 1 :], WEIGHTS_AFTER),
            ):
                for word, weight in zip(map(str, takewhile(_is_in_clause, side)), weights, strict=False):
                    stem = word[:STEM_LETTERS]
                    # Short words are mostly function words, so they count for less.
                    found[number][stem] = weight * len(stem) / STEM_LETTERS
    return found


def _is_in_clause(token: Decimal | str) -> bool:
    return isinstance(token, str) and token not in _CLAUSE_ENDS


def _fit(one: _Neighbours, other: _Neighbours) -> float:
    return sum(min(weight, other.get(stem, 0)) for stem, weight in one.items())
