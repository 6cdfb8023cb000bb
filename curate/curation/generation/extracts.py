"""Counting tokens, cutting a text into chunks, and summarising it with its own sentences."""

import heapq
import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache

from curate.curation.generation.facts import stems
from curate.schemas.errors import require_extra
from curate.text.pretrained.checkpoints import ONE_AT_A_TIME
from curate.text.tokens import sentences

CountTokens = Callable[[Sequence[str]], list[int]]

# Fitted so that 19 of 20 Bengali, Persian and English texts have no more mBERT tokens than this says.
TOKENS_PER_CHARACTER = 0.278
TOKENS_PER_FURTHER_BYTE = 0.135
WEIGHT_OF_A_REPEAT = 0.3


def estimate_tokens(texts: Sequence[str]) -> list[int]:
    return [
        math.ceil(
            TOKENS_PER_CHARACTER * (len(text) + 1)
            + TOKENS_PER_FURTHER_BYTE * (len(text.encode()) - len(text))
        )
        for text in texts
    ]


@lru_cache(maxsize=2)
def token_counter(tokenizer: str | None) -> CountTokens:
    if tokenizer is None:
        return estimate_tokens
    require_extra("neural", "--tokenizer")
    from curate.text.pretrained.loading import load_tokenizer

    loaded = load_tokenizer(tokenizer)

    def count(texts: Sequence[str]) -> list[int]:
        with ONE_AT_A_TIME:
            return list(map(len, loaded(list(texts), add_special_tokens=False, verbose=False).input_ids))

    return count


def chunks(text: str, limit: int, count: CountTokens) -> list[str]:
    """The fewest chunks within the limit, as even as sentence ends allow. Every word is in one of them."""
    units = [unit for sentence in _with_separators(text) for unit in _within(sentence, limit, count)]
    sizes = count(units)
    fewest = len(_starts(sizes, limit))
    capacity = bisect_left(range(limit), True, key=lambda size: len(_starts(sizes, size)) <= fewest)
    starts = _starts(sizes, capacity)
    return ["".join(units[start:end]).strip() for start, end in zip(starts, [*starts[1:], None], strict=True)]


def extract(text: str, budget: int, count: CountTokens) -> str:
    """The first sentence, and those that say most of what the text keeps coming back to, in their order."""
    units = _with_separators(text)
    sizes = count(units)
    if min(sizes) > budget:
        return _within(units[0], budget, count)[0].strip()
    terms = [sorted(stems(unit)) for unit in units]
    spread = Counter(term for unit in terms for term in unit)
    # A stem matters if it recurs, unless it is in every sentence. Short ones are mostly function words.
    by_spread = {n: math.log(n + 0.5) * math.log(1 + len(units) / n) for n in set(spread.values())}
    weights = {term: by_spread[times] * len(term) ** 2 for term, times in spread.items()}

    def worth(index: int) -> float:
        if index == 0:
            return math.inf
        return sum(map(weights.__getitem__, terms[index])) / (sizes[index] + 10) * (1 + 2 / (index + 1))

    # A sentence's worth only falls as others are chosen, so only the best needs scoring again.
    queue = sorted((-worth(index), index) for index in range(len(units)))
    chosen = []
    while queue:
        known, index = heapq.heappop(queue)
        if sizes[index] > budget:
            continue
        if (now := -worth(index)) > known:
            heapq.heappush(queue, (now, index))
            continue
        chosen.append(index)
        budget -= sizes[index]
        for term in terms[index]:
            weights[term] *= WEIGHT_OF_A_REPEAT
    return "".join(units[index] for index in sorted(chosen)).strip()


def _with_separators(text: str) -> list[str]:
    """The sentences, each with the white space after it."""
    starts, position = [], 0
    for sentence in sentences(text):
        starts.append(position := text.index(sentence, position))
        position += len(sentence)
    return [text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def _within(text: str, limit: int, count: CountTokens) -> list[str]:
    """Halve a sentence that is over the limit, between words where it has any."""
    if len(text) < 2 or count([text])[0] <= limit:
        return [text]
    middle = len(text) // 2
    cut = text.rfind(" ", 1, middle) + 1 or text.find(" ", middle, len(text) - 1) + 1 or middle
    return [*_within(text[:cut], limit, count), *_within(text[cut:], limit, count)]


def _starts(sizes: Sequence[int], capacity: int) -> list[int]:
    starts, filled = [0], 0
    for index, size in enumerate(sizes):
        if filled and filled + size > capacity:
            starts.append(index)
            filled = 0
        filled += size
    return starts
