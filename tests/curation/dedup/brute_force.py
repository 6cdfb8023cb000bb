"""Jaccard similarity and containment of every pair of texts, with no hashing and none of dedup's code."""

import re
from collections import defaultdict
from itertools import count

import numpy as np
from scipy import sparse

from curate.text.tokens import match_key

LINK = re.compile(r"(https?://|www\.|pic\.twitter\.com/)[!-~]+")


def plain_words(text):
    return match_key(LINK.sub(" ", text)).split()


def _overlaps(texts, split):
    """The count of shared trigrams for each pair that has any, and each text's own count."""
    numbers = defaultdict(count().__next__)
    rows = []
    for words in map(split, texts):
        shingles = set(map(" ".join, zip(words, words[1:], words[2:], strict=False))) or {" ".join(words)}
        rows.append(np.fromiter(map(numbers.__getitem__, shingles), np.int32))
    sizes = np.array(list(map(len, rows)))
    matrix = sparse.csr_array(
        (np.ones(sizes.sum(), np.int32), np.concatenate(rows), np.r_[0, sizes.cumsum()])
    )
    return matrix @ matrix.T, sizes


def similar_pairs(texts, threshold, split=plain_words):
    """Each (i, j) with i < j whose word trigrams are this similar. A shorter text is one shingle."""
    overlaps, sizes = _overlaps(texts, split)
    shared = sparse.triu(overlaps, 1).tocoo()
    close = shared.data / (sizes[shared.row] + sizes[shared.col] - shared.data) >= threshold
    return set(zip(shared.row[close].tolist(), shared.col[close].tolist(), strict=True))


def contained_pairs(texts, share, split=plain_words):
    """Each (i, j) where this share of the trigrams of i are in j."""
    overlaps, sizes = _overlaps(texts, split)
    shared = overlaps.tocoo()
    inside = (shared.data / sizes[shared.row] >= share) & (shared.row != shared.col)
    return set(zip(shared.row[inside].tolist(), shared.col[inside].tolist(), strict=True))


def crossing(rows, split=plain_words):
    """The pairs of near-copies that lie in different parts."""
    parts = rows["part"].tolist()
    return [pair for pair in similar_pairs(rows["text"], 0.7, split) if parts[pair[0]] != parts[pair[1]]]
