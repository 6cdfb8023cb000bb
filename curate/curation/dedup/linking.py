"""Joining rows whose signatures share a band, without comparing all pairs in a family of copies."""

import sys
from typing import NamedTuple

import numpy as np
import pandas as pd
from numba import njit
from numpy.typing import NDArray

from curate.curation.dedup.fingerprints import Positions, Spans, Values
from curate.curation.dedup.shingles import BODY, PERMUTATIONS, Signatures

MOST_MISSED = 0.001
"""The chance that a pair exactly at the threshold shares no band."""
DEVIATIONS_OF_SLACK = 4
SMALL_BUCKET = 12
"""All pairs of a bucket up to this size are listed. In a larger one, rows already joined are skipped."""


class Families:
    """Disjoint sets of positions, each named after its smallest member."""

    def __init__(self, size: int) -> None:
        self.parents = np.arange(size)

    def join(self, first: Positions, second: Positions, most: int = sys.maxsize) -> NDArray[np.bool_]:
        """Join the pairs in order, and say which of them joined two families.

        A pair is skipped if it would make one family out of more than `most` of the present ones.
        """
        return _join_all(self.parents, np.array(first, np.int64), np.array(second, np.int64), most)

    def leaders(self) -> Positions:
        while not np.array_equal(above := self.parents[self.parents], self.parents):
            self.parents = above
        return self.parents.copy()


class Items(NamedTuple):
    """Item i is the view with the signature `signatures[lines[i]]`. Only items of one area are compared."""

    signatures: Signatures
    sets: Values
    views: Spans
    """By line."""
    areas: Positions
    """By row."""
    lines: Positions


class _Band(NamedTuple):
    start: int
    width: int
    fewest_agreeing: int
    threshold: float
    item_bits: int
    partners: int
    """Two items are compared only if one of them is among the first so many."""
    verify: bool


def neighbourhoods(items: Items, threshold: float) -> Positions:
    """For each row, the first row of those that MinHash connects it to. Nothing is verified yet."""
    families = Families(len(items.areas))
    _link(items, families, threshold, len(items.lines), verify=False)
    return families.leaders()


def verified_pairs(items: Items, threshold: float) -> tuple[Spans, Spans, NDArray[np.float64]]:
    """Pairs of views whose exact Jaccard similarity reaches the threshold, with the similarity.

    Two views cannot match if both have too many shingles that no other row has. That spares comparing all
    pairs of texts that only share a template.
    """
    views = items.views.take(items.lines)
    unshared = _unshared(items.sets, views)
    can_match_its_like = (views.sizes - unshared) / (views.sizes + unshared) >= threshold
    items = items._replace(lines=items.lines[np.argsort(~can_match_its_like, kind="stable")])
    found = _link(items, Families(len(items.areas)), threshold, int(can_match_its_like.sum()), verify=True)
    one, other = np.sort(found[:, :2].astype(np.int64)).T
    return items.views.take(one), items.views.take(other), found[:, 2]


def _unshared(sets: Values, views: Spans) -> Positions:
    """How many of each view's shingles no other row has. A BODY's are counted with its row's WHOLE."""
    values = np.concatenate([sets[start:end] for start, end in zip(views.starts, views.ends, strict=True)])
    counted = np.sort(values[np.repeat(views.kinds != BODY, views.sizes)])
    is_shared = pd.Index(values).isin(counted[1:][counted[1:] == counted[:-1]])
    return np.add.reduceat(~is_shared, views.sizes.cumsum() - views.sizes, dtype=np.int64)


def _link(
    items: Items, families: Families, threshold: float, partners: int, *, verify: bool
) -> NDArray[np.float64]:
    width = next(w for w in (4, 3, 2, 1) if (1 - threshold**w) ** (PERMUTATIONS // w) <= MOST_MISSED)
    deviation = (threshold * (1 - threshold) / PERMUTATIONS) ** 0.5
    fewest = int((threshold - DEVIATIONS_OF_SLACK * deviation) * PERMUTATIONS)
    room, found = np.empty((len(items.lines) * SMALL_BUCKET * verify, 3)), []
    for start in range(0, PERMUTATIONS - width + 1, width):
        band = _Band(start, width, fewest, float(threshold), len(items.lines).bit_length(), partners, verify)
        keys = _band_keys(items, band)
        keys.sort()
        found.append(room[: _link_band(keys, items, band, families.parents, room)].copy())
    return np.concatenate(found)


@njit(cache=True, nogil=True)
def _leader(parents: Positions, row: int) -> int:
    while parents[row] != row:
        parents[row] = parents[parents[row]]
        row = parents[row]
    return row


@njit(cache=True, nogil=True)
def _join(parents: Positions, first: int, second: int) -> bool:
    first, second = _leader(parents, first), _leader(parents, second)
    parents[max(first, second)] = min(first, second)
    return first != second


@njit(cache=True, nogil=True)
def _join_all(parents: Positions, first: Positions, second: Positions, most: int) -> NDArray[np.bool_]:
    joined, merged = np.zeros(len(first), np.bool_), np.ones(len(parents), np.int32)
    for pair in range(len(first)):
        one, other = _leader(parents, first[pair]), _leader(parents, second[pair])
        if one != other and merged[one] + merged[other] <= most:
            joined[pair] = _join(parents, one, other)
            merged[min(one, other)] = merged[one] + merged[other]
    return joined


@njit(cache=True, nogil=True)
def _band_keys(items: Items, band: _Band) -> Positions:
    """The band's hash above the item's number, so that one sort gives the buckets and their members."""
    keys = np.empty(len(items.lines), np.int64)
    for item in range(len(keys)):
        line = items.lines[item]
        key = items.areas[items.views.rows[line]]
        for index in range(band.start, band.start + band.width):
            key = (key ^ (key >> 29) ^ items.signatures[line, index]) * 0x2545F4914F6CDD1D + 1
        keys[item] = key >> band.item_bits << band.item_bits | item
    return keys


@njit(cache=True, nogil=True)
def _link_band(
    keys: Positions, items: Items, band: _Band, parents: Positions, found: NDArray[np.float64]
) -> int:
    """Unless the band is to be verified, every candidate is joined, and none is written to `found`."""
    signatures, sets, (owners, _, starts, ends), _, lines = items
    bits, mask, verify = band.item_bits, (1 << band.item_bits) - 1, band.verify
    # Every member after `other_family[i]`, up to i, is in i's family, so one step passes them all.
    other_family = np.empty(len(keys), np.int64)
    first = stop = count = last_partner = 0
    for later in range(len(keys)):
        if later == stop:
            first, last_partner = later, later - 1
            while stop < len(keys) and keys[stop] >> bits == keys[first] >> bits:
                stop += 1
        list_all = verify and stop - first <= SMALL_BUCKET
        one, earlier = lines[keys[later] & mask], last_partner
        if keys[later] & mask < band.partners:
            last_partner = later
        other_family[later] = first - 1
        while earlier >= first:
            other = lines[keys[earlier] & mask]
            together = _leader(parents, owners[one]) == _leader(parents, owners[other])
            if together and not list_all:
                earlier = other_family[earlier]
                continue
            if owners[one] != owners[other] and _is_new(signatures[one], signatures[other], band):
                own, others = sets[starts[one] : ends[one]], sets[starts[other] : ends[other]]
                shared = count_shared(own, others, 0) if verify else 0
                similarity = shared / (len(own) + len(others) - shared)
                if similarity >= band.threshold or not verify:
                    _join(parents, owners[one], owners[other])
                    together = True
                    if verify:
                        found[count, 0], found[count, 1], found[count, 2] = other, one, similarity
                        count += 1
            if not together:
                other_family[later] = max(other_family[later], earlier)
            earlier -= 1
    return count


@njit(cache=True, nogil=True)
def _is_new(one: Signatures, other: Signatures, band: _Band) -> bool:
    """Whether enough of two signatures agrees, and no earlier band has offered the pair."""
    agreeing = np.uint16(0)
    for index in range(PERMUTATIONS):
        agreeing = np.uint16(agreeing + (one[index] == other[index]))
    if agreeing < band.fewest_agreeing:
        return False
    for start in range(0, band.start, band.width):
        differing = 0
        for index in range(start, start + band.width):
            differing |= one[index] ^ other[index]
        if not differing:
            return False
    return True


@njit(cache=True, nogil=True)
def count_shared(own: Values, other: Values, needed: int) -> int:
    """The count of shared values, or any lower number once `needed` is out of reach."""
    left = right = shared = 0
    while left < len(own) and right < len(other) and left - shared <= len(own) - needed:
        a, b = own[left], other[right]
        shared += a == b
        left += a <= b
        right += a >= b
    return shared
