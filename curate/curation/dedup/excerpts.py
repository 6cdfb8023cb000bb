"""Excerpts and reworded claims, told apart from stock wording that would chain unrelated stories together.

A story here is a family of near-copies, so a thousand reposts count once. Both functions join `families`,
and return the links that did so (`inner`, `outer`, `share`) and the rows left apart as stock wording.
`promised` is the share from which the user is told that texts stay together.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curate.curation.dedup.containment import containments
from curate.curation.dedup.fingerprints import Fingerprints, Positions, Spans
from curate.curation.dedup.linking import Families
from curate.curation.dedup.shingles import BODY, STEMS, WHOLE
from curate.schemas.duplicates import MOST_REPOSTS

TRIGRAMS_OF_A_PASSAGE = 25
"""A text with fewer is about one sentence long."""
FEW_STORIES = 4
SENTENCE_SHARE_OF_ROWS = 0.01
"""A sentence is stock wording if it is in more than FEW_STORIES and this share of the rows."""
VERBATIM = 0.95
MOST_STORIES_CHAINED = 100
FEWEST_STEMS, FEWEST_SHARED_STEMS = 3, 5
STEMS_OF_A_STORY = 4
"""A headline with fewer may be the title of a column."""
LEAST_SHARE_OF_THE_LONGER = 0.6
MOST_ADDED_WORDS = 2


def excerpts(
    prints: Fingerprints, wanted: NDArray[np.bool_], families: Families, containment: float, promised: float
) -> tuple[pd.DataFrame, Positions]:
    """Texts, or bodies alone, with a share of `containment` of their word trigrams in another row."""
    # Three words recur by chance. They are enough to keep rows together, but not to call one an excerpt.
    queries = prints.spans([WHOLE, BODY], 1 if containment < promised else 2, wanted)
    needed, holders = _at_least(containment, queries), prints.spans([WHOLE], 1, wanted)
    found, stock = containments(prints.sets, queries, needed, holders, families.leaders())
    if found.empty:
        return found, stock
    rows = int(wanted.sum())
    # Unlike a footer, a reposted story stands alone somewhere, and is much of each post that quotes it.
    whole = _with_counts(found[found["share"] >= max(VERBATIM, promised)], families)
    is_reposted = whole["is_passage"] & (whole["weight"] >= 1 / 3) & (2 * whole["stories"] < rows)
    joined = [_joining(families, whole[is_reposted])]
    most_for_a_sentence = np.clip(SENTENCE_SHARE_OF_ROWS * rows, FEW_STORIES, MOST_REPOSTS)
    # A text that loosely resembles many stories is still an excerpt of the few that hold it closely.
    levels = sorted({containment, promised, max(VERBATIM, promised)}, reverse=True)
    # Passages go first, so that an article and its parts count as one story among those that hold a sentence.
    is_passage = found["size"] >= TRIGRAMS_OF_A_PASSAGE
    for some in (found[is_passage], found[~is_passage]):
        close = pd.concat(_with_counts(some[some["share"] >= least], families) for least in levels)
        is_substantial = close["is_passage"] | (close["weight"] >= 1 / 2)
        close = close[close["stories"] <= np.where(is_substantial, MOST_REPOSTS, most_for_a_sentence)]
        is_firm = (close["stories"] <= FEW_STORIES) | ~close["query"].duplicated()
        joined += _joining(families, close[is_firm]), _joining(families, close, MOST_STORIES_CHAINED)
    links = pd.concat(joined)
    return links, np.append(stock, _left_apart(families, found[found["share"] >= promised]))


def rewordings(
    prints: Fingerprints, wanted: NDArray[np.bool_], families: Families, containment: float, promised: float
) -> tuple[pd.DataFrame, Positions]:
    """Headlines and claims with nearly the same stems, and no number that contradicts the other's."""
    claims = prints.spans([STEMS], FEWEST_STEMS, wanted)
    needed = claims.sizes
    if prints.is_bare[claims.rows].any():
        needed = np.minimum(np.maximum(_at_least(promised, claims), FEWEST_SHARED_STEMS), needed)
    found, stock = containments(prints.sets, claims, needed, claims, families.leaders())
    if found.empty:
        return found, stock
    inner, outer, added = found["inner"], found["outer"], found["outer_size"] - found["shared"]
    numbers = prints.number_keys[inner], prints.number_keys[outer]
    numbers_agree = (numbers[0] == numbers[1]) | (np.minimum(*numbers) == 0)
    has_a_claim = prints.is_bare[inner] | prints.is_bare[outer]
    is_long_enough = found["shared"] >= FEWEST_SHARED_STEMS
    are_full_headlines = np.minimum(prints.headline_keys[inner], prints.headline_keys[outer]) > 0
    names_a_story = found["shared"] >= STEMS_OF_A_STORY
    is_close = np.where(
        has_a_claim,
        (is_long_enough & (found["shared"] >= LEAST_SHARE_OF_THE_LONGER * found["outer_size"]))
        | (added <= names_a_story),
        (names_a_story | are_full_headlines)
        & (found["share"] == 1)
        & (added <= MOST_ADDED_WORDS * is_long_enough),
    )
    found = found.assign(has_a_claim=has_a_claim)[
        is_close & numbers_agree & (found["size"] <= found["outer_size"])
    ]
    stories = found.groupby("query")["outer"].transform("size")
    # Headlines over different bodies are one story less often than a claim and its rewording are.
    is_allowed = stories < np.where(found["has_a_claim"], MOST_REPOSTS, FEW_STORIES)
    links = _joining(families, found[is_allowed], MOST_REPOSTS)
    return links, np.append(stock, _left_apart(families, found))


def _with_counts(found: pd.DataFrame, families: Families) -> pd.DataFrame:
    """With the number of `stories` that hold each query, and the share of them that it is, as `weight`."""
    found = found.assign(
        story=families.leaders()[found["outer"]], weight=found["shared"] / found["outer_size"]
    )
    by_query = found.groupby("query")
    return found.assign(
        stories=by_query["story"].transform("nunique"),
        weight=by_query["weight"].transform("median"),
        is_passage=found["size"] >= TRIGRAMS_OF_A_PASSAGE,
    )


def _at_least(share: float, sets: Spans) -> Positions:
    counts: Positions = np.ceil(share * sets.sizes - 1e-9).astype(np.int64)
    return counts


def _joining(families: Families, links: pd.DataFrame, *most: int) -> pd.DataFrame:
    return links[families.join(links["inner"].to_numpy(), links["outer"].to_numpy(), *most)]


def _left_apart(families: Families, found: pd.DataFrame) -> Positions:
    leaders, inner = families.leaders(), found["inner"].to_numpy()
    apart: Positions = inner[leaders[inner] != leaders[found["outer"]]]
    return apart
