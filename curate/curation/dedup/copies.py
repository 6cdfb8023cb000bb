"""Copies among any texts: MinHash proposes pairs, and their shingles are then compared exactly."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curate.console.terminal import progress
from curate.curation.dedup.excerpts import excerpts, rewordings
from curate.curation.dedup.fingerprints import Fingerprints, fingerprint, joined
from curate.curation.dedup.linking import Families, Items, Positions, Sets, neighbourhoods, verified_pairs
from curate.curation.dedup.shingles import BODY, LETTERS, VIEWS, Hashes, shingle
from curate.schemas.duplicates import CONTAINMENT, GROUPING_THRESHOLD, KINDS, THRESHOLD, containment_at
from curate.store.texts import TextBatch
from curate.text.packed import slices_by_length

MOST_TEXTS_A_HEADLINE = 4
"""A headline over more texts than this is a column's title, not a story."""
ROWS_A_BATCH = 1000
ROWS_VERIFIED_TOGETHER = 4000


class PartialCopies(NamedTuple):
    pairs: pd.DataFrame
    is_stock: NDArray[np.bool_]
    """Whether a row matches so many stories that it was left apart from some of them."""


def find_copies(texts: Sequence[str], threshold: float = THRESHOLD) -> pd.DataFrame:
    """Columns `first` and `second` (positions), `kind` and `similarity`.

    Exact copies are each paired with the first of them, which alone is compared with other texts. A
    large family gets enough pairs to connect it. In an `excerpt`, `second` lies inside `first`.
    """
    texts = list(texts)
    prints = joined(fingerprint(TextBatch.of(texts[batch])) for batch in slices_by_length(texts))
    close = pd.concat(iter_copies(prints, lambda rows: TextBatch.of([texts[row] for row in rows]), threshold))
    return pd.concat([close, partial_copies(prints, close, threshold).pairs], ignore_index=True)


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


def closest_pairs(pairs: pd.DataFrame, size: int) -> pd.DataFrame:
    """The fewest and closest pairs that give the same families, at this and any higher threshold."""
    order = np.lexsort((pairs["second"], pairs["first"], pairs["kind"].cat.codes, -pairs["similarity"]))
    return joining_pairs(pairs.iloc[order], size)


def joining_pairs(pairs: pd.DataFrame, size: int) -> pd.DataFrame:
    """The pairs whose rows no earlier pairs connect."""
    return pairs[Families(size).join(pairs["first"].to_numpy(), pairs["second"].to_numpy())]


def pair_frame(first: Positions, second: Positions, kind: object, similarity: object) -> pd.DataFrame:
    pairs = pd.DataFrame({"first": first, "second": second, "kind": kind, "similarity": similarity})
    return pairs.astype({"kind": pd.CategoricalDtype(list(KINDS)), "similarity": "float64"})


def iter_copies(
    prints: Fingerprints, texts_of: Callable[[Positions], TextBatch], threshold: float
) -> Iterator[pd.DataFrame]:
    """Yield the exact and near copies in parts. `texts_of` is asked only for rows that have a candidate."""
    rows = np.arange(len(prints.text_keys))
    originals = first_with_key(prints.text_keys)
    is_original = originals == rows
    yield pair_frame(originals[~is_original], rows[~is_original], "exact", 1.0)
    owners = np.nonzero(prints.views)[0]
    lines = np.flatnonzero(is_original[owners])
    everywhere = Items(prints.signatures, lines, owners[lines], np.zeros(len(lines), np.int64))
    areas = neighbourhoods(everywhere, len(rows), threshold)
    first_lines = np.searchsorted(owners, rows)
    for together in _whole_areas(areas):
        owner, view = np.nonzero(prints.views[together])
        lines = first_lines[together][owner] + np.arange(len(owner)) - np.searchsorted(owner, owner)
        items = Items(prints.signatures, lines, owner, areas[together][owner])
        sets = _shingle_sets(together, texts_of, VIEWS * owner + view)
        one, other, similarity = verified_pairs(items, sets, _unshared(sets, view), threshold)
        views = np.maximum(view[one], view[other])
        kinds = np.select([views == BODY, views == LETTERS], ["body", "claim"], "near")
        pairs = pair_frame(together[owner[one]], together[owner[other]], kinds, similarity)
        yield pairs.sort_values(["first", "second", "kind"]).drop_duplicates(["first", "second"])


def verified_copies(
    prints: Fingerprints, texts_of: Callable[[Positions], TextBatch], threshold: float
) -> pd.DataFrame:
    """The closest pairs of `iter_copies` that connect each family."""
    parts, size = [], len(prints.text_keys)
    with progress("Verifying copies") as advance:
        for part in iter_copies(prints, texts_of, threshold):
            parts.append(closest_pairs(part, size))
            advance(len(parts[-1]))
    return closest_pairs(pd.concat(parts), size)


def partial_copies(prints: Fingerprints, close: pd.DataFrame, threshold: float) -> PartialCopies:
    """The excerpts and reworded claims that join the families of the `close` pairs."""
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
    return PartialCopies(pd.concat(parts), is_stock[originals])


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


def _whole_areas(areas: Positions) -> Iterator[Positions]:
    """The rows that have a neighbour, some thousands at a time, with no neighbourhood cut in two."""
    rows = np.flatnonzero(np.bincount(areas)[areas] > 1)
    rows = rows[np.argsort(areas[rows], kind="stable")]
    cuts = np.unique(np.searchsorted(areas[rows], areas[rows[::ROWS_VERIFIED_TOGETHER]]))
    for start, stop in pairwise([*cuts, len(rows)]):
        yield rows[start:stop]


def _shingle_sets(rows: Positions, texts_of: Callable[[Positions], TextBatch], wanted: Positions) -> Sets:
    values, sizes = [], []
    for batch in in_batches(rows):
        shingles = shingle(texts_of(batch))
        for start, stop in pairwise(shingles.offsets.tolist()):
            shingles.values[start:stop].sort()
        is_new = np.ones(len(shingles.values) + 1, np.bool_)
        is_new[1:-1] = shingles.values[1:] != shingles.values[:-1]
        is_new[shingles.offsets] = True
        kept = np.flatnonzero(is_new[:-1])
        values.append(shingles.values[kept])
        sizes.append(np.diff(np.searchsorted(kept, shingles.offsets)))
    offsets = np.concatenate([[0], np.cumsum(np.concatenate(sizes))])
    return Sets(np.concatenate(values), offsets[wanted], offsets[wanted + 1])


def _unshared(sets: Sets, views: Positions) -> Positions:
    """How many of each set's shingles no other row has. A BODY's are counted with its row's WHOLE."""
    counted = sets.values[np.repeat(views != BODY, sets.ends - sets.starts)]
    counted.sort()
    shared = np.append(pd.unique(counted[1:][counted[1:] == counted[:-1]]), np.uint64(2**64 - 1))
    del counted
    is_unshared = shared[np.searchsorted(shared, sets.values)] != sets.values
    return np.add.reduceat(is_unshared, sets.starts, dtype=np.int64)
