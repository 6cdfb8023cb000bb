"""Copies among any texts: MinHash proposes pairs, and their shingles are then compared exactly."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curate.cluster import map_in_threads
from curate.console.terminal import progress
from curate.curation.dedup.excerpts import excerpts, rewordings
from curate.curation.dedup.fingerprints import Fingerprints, Positions, fingerprint, joined
from curate.curation.dedup.linking import Families, Items, neighbourhoods, verified_pairs
from curate.curation.dedup.shingles import BODY, LETTERS, WHOLE, Hashes
from curate.schemas.duplicates import CONTAINMENT, GROUPING_THRESHOLD, KINDS, THRESHOLD, containment_at
from curate.schemas.errors import UsageError
from curate.store.texts import TextBatch
from curate.text.packed import slices_by_length

MOST_TEXTS_A_HEADLINE = 4
"""A headline over more texts than this is a column's title, not a story."""
ROWS_A_BATCH = 1000
VIEWS_VERIFIED_TOGETHER = 4000


def find_copies(texts: Sequence[str], threshold: float = THRESHOLD) -> pd.DataFrame:
    """Columns `first` and `second` (positions), `kind` and `similarity`.

    Exact copies are each paired with the first of them, which alone is compared with other texts. A
    large family gets enough pairs to connect it. In an `excerpt`, `second` lies inside `first`.
    """
    if not 0 < threshold <= 1:
        raise UsageError(f"threshold cannot be {threshold:g}. Give a similarity above 0, and at most 1.")
    texts = list(texts)
    batches = (TextBatch.of(texts[batch]) for batch in slices_by_length(texts))
    prints = joined(map_in_threads(fingerprint, batches))
    close = pd.concat(_iter_copies(prints, threshold))
    return pd.concat([close, partial_copies(prints, close, threshold)[0]], ignore_index=True)


def copy_groups(texts: Sequence[str], threshold: float = GROUPING_THRESHOLD) -> Positions:
    """For each text, the position of the first text in its family of copies."""
    return family_leaders(find_copies(texts, threshold), len(texts))


def copies_among(
    texts: Sequence[str], others: Sequence[str], threshold: float = GROUPING_THRESHOLD
) -> NDArray[np.bool_]:
    """For each text, whether it is in one family with any of the others."""
    return copy_groups([*others, *texts], threshold)[len(others) :] < len(others)


def family_leaders(pairs: pd.DataFrame, size: int) -> Positions:
    families = Families(size)
    families.join(pairs["first"].to_numpy(), pairs["second"].to_numpy())
    return families.leaders()


def _closest_pairs(pairs: pd.DataFrame, size: int) -> pd.DataFrame:
    """The fewest and closest pairs that give the same families, at this and any higher threshold."""
    order = np.lexsort((pairs["second"], pairs["first"], pairs["kind"].cat.codes, -pairs["similarity"]))
    return joining_pairs(pairs.iloc[order], size)


def joining_pairs(pairs: pd.DataFrame, size: int) -> pd.DataFrame:
    """The pairs whose rows no earlier pairs connect."""
    return pairs[Families(size).join(pairs["first"].to_numpy(), pairs["second"].to_numpy())]


def pair_frame(first: Positions, second: Positions, kind: object, similarity: object) -> pd.DataFrame:
    pairs = pd.DataFrame({"first": first, "second": second, "kind": kind, "similarity": similarity})
    return pairs.astype({"kind": pd.CategoricalDtype(list(KINDS)), "similarity": "float64"})


def _iter_copies(prints: Fingerprints, threshold: float) -> Iterator[pd.DataFrame]:
    """Yield the exact and near copies in parts."""
    rows = np.arange(len(prints.text_keys))
    originals = first_with_key(prints.text_keys)
    is_original = originals == rows
    yield pair_frame(originals[~is_original], rows[~is_original], "exact", 1.0)
    views = prints.spans([WHOLE, BODY, LETTERS])
    one_area = np.zeros_like(rows)
    items = Items(prints.signatures, prints.sets, views, one_area, np.flatnonzero(is_original[views.rows]))
    areas = neighbourhoods(items, threshold)
    for lines in _whole_areas(areas, views.rows):
        one, other, similarity = verified_pairs(items._replace(areas=areas, lines=lines), threshold)
        kinds = np.array(["near", "body", "claim"])[np.maximum(one.kinds, other.kinds)]
        pairs = pair_frame(one.rows, other.rows, kinds, similarity)
        yield pairs.sort_values(["first", "second", "kind"]).drop_duplicates(["first", "second"])


def verified_copies(prints: Fingerprints, threshold: float) -> pd.DataFrame:
    """The closest pairs of exact and near copies that connect each family."""
    parts, size = [], len(prints.text_keys)
    with progress("Verifying copies") as advance:
        for part in _iter_copies(prints, threshold):
            parts.append(_closest_pairs(part, size))
            advance(len(parts[-1]))
    return _closest_pairs(pd.concat(parts), size)


def partial_copies(
    prints: Fingerprints, close: pd.DataFrame, threshold: float
) -> tuple[pd.DataFrame, NDArray[np.bool_]]:
    """The excerpts and reworded claims that join the families of the `close` pairs.

    Also gives, for each row, whether it matches so many stories that it was left apart from some of them.
    """
    size, originals = len(prints.text_keys), first_with_key(prints.text_keys)
    is_original, containment = originals == np.arange(size), containment_at(threshold)
    families = Families(size)
    families.join(close["first"].to_numpy(), close["second"].to_numpy())
    parts, is_stock = [], np.zeros(size, np.bool_)
    for kind, find in (("excerpt", excerpts), ("reworded", rewordings)):
        links, left_apart = find(prints, is_original, families, containment, max(containment, CONTAINMENT))
        parts.append(
            pair_frame(links["outer"].to_numpy(), links["inner"].to_numpy(), kind, links["share"].array)
        )
        is_stock[left_apart] = True
    return pd.concat(parts), is_stock[originals]


def same_headlines(prints: Fingerprints) -> pd.DataFrame:
    rows = np.flatnonzero(prints.headline_keys)
    keys = pd.DataFrame({"headline": prints.headline_keys[rows], "text": prints.text_keys[rows]})
    rows = rows[keys.groupby("headline")["text"].transform("nunique").between(2, MOST_TEXTS_A_HEADLINE)]
    firsts = rows[first_with_key(prints.headline_keys[rows])]
    return pair_frame(firsts[firsts != rows], rows[firsts != rows], "headline", 1.0)


def first_with_key(keys: Hashes) -> Positions:
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[inverse]


def in_batches(rows: Positions, size: int = ROWS_A_BATCH) -> Iterator[Positions]:
    for start in range(0, len(rows), size):
        yield rows[start : start + size]


def _whole_areas(areas: Positions, owners: Positions) -> Iterator[Positions]:
    """The views of rows that have a neighbour, some thousands at a time, with no neighbourhood cut in two."""
    lines = np.flatnonzero(np.bincount(areas)[areas[owners]] > 1)
    lines = lines[np.argsort(areas[owners[lines]], kind="stable")]
    in_order = areas[owners[lines]]
    cuts = np.unique(np.searchsorted(in_order, in_order[::VIEWS_VERIFIED_TOGETHER]))
    for start, stop in pairwise([*cuts, len(lines)]):
        yield lines[start:stop]
