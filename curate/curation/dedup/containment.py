"""Finds the sets that hold most of another set, through an inverted index of a sample of each.

A set's smallest hashes are a random sample of it. Another set can hold most of it only if it holds enough of
that sample, and each such candidate is then compared exactly.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numba import njit
from numpy.typing import NDArray

from curate.cluster import THREADS, map_in_threads
from curate.curation.dedup.fingerprints import Positions, Spans, Values
from curate.curation.dedup.linking import DEVIATIONS_OF_SLACK, count_shared

SAMPLE = 24
MOST_HOLDERS = 400
"""A value that more rows have is stock wording. It proposes no candidates, which keeps the time linear."""
MOST_HOLDERS_A_FAMILY = 32
"""The rest of a family are not indexed, so that a much reposted story does not count as stock wording."""
_FILTER_BITS = 27


class _Index(NamedTuple):
    postings: NDArray[np.uint64]
    """Sorted: a value above the position of a holder."""
    directory: Positions
    """Where the postings of each range of values begin."""
    shift: int


def containments(
    values: Values, queries: Spans, needed: Positions, holders: Spans, families: Positions
) -> tuple[pd.DataFrame, Positions]:
    """For each query, the best holder of at least `needed` of its values in each family but its own.

    The closest come first. `inner` and `outer` are the two rows, and `share` is `shared` over the query's
    `size`. Also gives the rows with so much stock wording that some of their holders were not looked for.
    """
    holders = holders.take(np.argsort(families[holders.rows], kind="stable"))
    postings = _postings(values, queries, holders)
    postings.sort()
    index = _indexed(postings, families[holders.rows])
    mostly_stock = np.zeros(len(needed), np.bool_)
    search = partial(_search, values, queries, needed, holders, families, index, mostly_stock)
    shares = np.array_split(np.arange(len(needed)), THREADS)
    query, holder, shared = np.concatenate(list(map_in_threads(search, shares))).T
    inner, outer = queries.take(query), holders.take(holder)
    found = pd.DataFrame({"query": query, "inner": inner.rows, "outer": outer.rows, "shared": shared})
    found = found.assign(size=inner.sizes, outer_size=outer.sizes, share=shared / inner.sizes)
    order = np.lexsort((outer.rows, inner.rows, outer.sizes - shared, -found["share"]))
    return found.iloc[order].reset_index(drop=True), queries.rows[mostly_stock]


@njit(cache=True, nogil=True)
def _postings(values: Values, queries: Spans, holders: Spans) -> NDArray[np.uint64]:
    """Each holder's values that are in some query's sample, and a few that only pass the filter."""
    shift = np.uint32(32 - _FILTER_BITS)
    sampled = np.zeros(1 << (_FILTER_BITS - 3), np.uint8)
    for query in range(len(queries.rows)):
        for value in values[queries.starts[query] : queries.ends[query]][:SAMPLE]:
            sampled[value >> shift >> 3] |= 1 << (value >> shift & 7)
    # Pages that are never written are never allocated.
    postings, size = np.empty((holders.ends - holders.starts).sum() + 1, np.uint64), 0
    for holder in range(len(holders.rows)):
        for value in values[holders.starts[holder] : holders.ends[holder]]:
            postings[size] = np.uint64(value) << np.uint64(32) | np.uint64(holder)
            size += sampled[value >> shift >> 3] >> (value >> shift & 7) & 1
    return postings[:size]


@njit(cache=True, nogil=True)
def _indexed(postings: NDArray[np.uint64], families: Positions) -> _Index:
    bits = min(int(np.log2(len(postings) + 2)), 24)
    directory = np.zeros((1 << bits) + 1, np.int64)
    size = in_a_row = 0
    last_value = last_family = np.int64(-1)
    for posting in postings:
        value, family = np.int64(posting >> np.uint64(32)), families[np.uint32(posting)]
        in_a_row = in_a_row + 1 if value == last_value and family == last_family else 1
        last_value, last_family = value, family
        if in_a_row <= MOST_HOLDERS_A_FAMILY:
            postings[size] = posting
            size += 1
            directory[(value >> (32 - bits)) + 1] += 1
    return _Index(postings[:size], np.cumsum(directory), 32 - bits)


@njit(cache=True, nogil=True)
def _search(
    values: Values,
    queries: Spans,
    needed: Positions,
    holders: Spans,
    families: Positions,
    index: _Index,
    mostly_stock: NDArray[np.bool_],
    chosen: Positions,
) -> Positions:
    """A line of query, holder and shared values for each find of the chosen queries."""
    found, size = np.empty((1024, 3), np.int64), 0
    holder_families = families[holders.rows]
    hits, line_of_family = np.zeros(len(holders.rows), np.uint8), np.full(len(families), -1)
    starts, lengths = np.empty(SAMPLE, np.int64), np.empty(SAMPLE, np.int64)
    for query in chosen:
        own = values[queries.starts[query] : queries.ends[query]]
        sample, first_line = min(len(own), SAMPLE), size
        _look_up(own[:sample], index, starts, lengths)
        stock = int((lengths[:sample] > MOST_HOLDERS).sum())
        mostly_stock[query] = stock >= min(needed[query], SAMPLE // 2)
        fewest_hits = _fewest_hits(len(own), needed[query])
        # A holder may be in every list that is skipped, so each of them lowers the hits that it needs.
        skipped = max(stock, min(fewest_hits // 2, fewest_hits - 2) if sample == SAMPLE else fewest_hits - 2)
        enough = max(fewest_hits - skipped, 1)
        lists = np.argsort(lengths[:sample])[: sample - skipped]
        for each in lists:
            for posting in index.postings[starts[each] : starts[each] + lengths[each]]:
                holder = np.uint32(posting)
                hits[holder] += 1
                if hits[holder] != enough or holder_families[holder] == families[queries.rows[query]]:
                    continue
                held = values[holders.starts[holder] : holders.ends[holder]]
                shared = count_shared(own, held, needed[query])
                if shared < needed[query]:
                    continue
                if line_of_family[holder_families[holder]] < first_line:
                    if size == len(found):
                        found = np.concatenate((found, found))
                    line_of_family[holder_families[holder]], found[size, 2] = size, 0
                    size += 1
                line = line_of_family[holder_families[holder]]
                if shared > found[line, 2]:
                    found[line, 0], found[line, 1], found[line, 2] = query, holder, shared
        for each in lists:
            for posting in index.postings[starts[each] : starts[each] + lengths[each]]:
                hits[np.uint32(posting)] = 0
    return found[:size]


@njit(cache=True, nogil=True)
def _look_up(sample: Values, index: _Index, starts: Positions, lengths: Positions) -> None:
    # Two loops let the processor wait for all reads of the directory at once.
    for at, value in enumerate(sample):
        starts[at], lengths[at] = (
            index.directory[value >> index.shift],
            index.directory[(value >> index.shift) + 1],
        )
    for at, value in enumerate(sample):
        near, lowest = index.postings[starts[at] : lengths[at]], np.uint64(value) << np.uint64(32)
        first = np.searchsorted(near, lowest)
        lengths[at] = np.searchsorted(near, lowest | np.uint64(0xFFFFFFFF)) - first
        starts[at] += first


@njit(cache=True, nogil=True)
def _fewest_hits(size: int, needed: int) -> int:
    """How many values of the sample a holder must have. For a set no larger than the sample this is exact."""
    if size <= SAMPLE:
        return needed
    share = needed / size
    likely = SAMPLE * share - DEVIATIONS_OF_SLACK * (SAMPLE * share * (1 - share)) ** 0.5
    return max(int(likely), SAMPLE - (size - needed), 1)
