"""Joining rows whose signatures share a band, without comparing all pairs in a family of copies."""

import sys
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from curate.curation.dedup.shingles import PERMUTATIONS, Hashes, Signatures

Positions = NDArray[np.int64]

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
        joined: NDArray[np.bool_] = _join_all(
            self.parents, np.array(first, np.int64), np.array(second, np.int64), most
        )
        return joined

    def leaders(self) -> Positions:
        while not np.array_equal(above := self.parents[self.parents], self.parents):
            self.parents = above
        return self.parents.copy()


class Items(NamedTuple):
    """Item i is one view of the row `owners[i]`, with the signature `signatures[lines[i]]`."""

    signatures: Signatures
    lines: Positions
    owners: Positions
    areas: Positions
    """Items of different areas are not compared."""


class Sets(NamedTuple):
    """Item i's shingles are `values[starts[i] : ends[i]]`, sorted and without repeats."""

    values: Hashes
    starts: Positions
    ends: Positions


class _Band(NamedTuple):
    start: int
    width: int
    fewest_agreeing: int
    threshold: float
    item_bits: int
    partners: int
    """Two items are compared only if one of them is among the first so many."""


def neighbourhoods(items: Items, rows: int, threshold: float) -> Positions:
    """For each row, the first row of those that MinHash connects it to. Nothing is verified yet."""
    families = Families(rows)
    no_sets = Sets(np.empty(0, np.uint64), np.empty(0, np.int64), np.empty(0, np.int64))
    _link(items, no_sets, families, threshold, len(items.lines))
    return families.leaders()


def verified_pairs(
    items: Items, sets: Sets, unshared: Positions, threshold: float
) -> tuple[Positions, Positions, NDArray[np.float64]]:
    """Pairs of items whose exact Jaccard similarity reaches the threshold, with the similarity.

    `unshared` counts each item's shingles that no other row has. Two items that both have too many
    cannot match, which spares comparing all pairs of texts that only share a template.
    """
    sizes = sets.ends - sets.starts
    can_match_its_like = (sizes - unshared) / (sizes + unshared) >= threshold
    order = np.argsort(~can_match_its_like, kind="stable")
    found = _link(
        Items(items.signatures, items.lines[order], items.owners[order], items.areas[order]),
        Sets(sets.values, sets.starts[order], sets.ends[order]),
        Families(int(items.owners.max()) + 1),
        threshold,
        int(can_match_its_like.sum()),
    )
    pairs = np.sort(order[found[:, :2].astype(np.int64)], axis=1)
    return pairs[:, 0], pairs[:, 1], found[:, 2]


def _link(
    items: Items, sets: Sets, families: Families, threshold: float, partners: int
) -> NDArray[np.float64]:
    width = next(w for w in (4, 3, 2, 1) if (1 - threshold**w) ** (PERMUTATIONS // w) <= MOST_MISSED)
    deviation = (threshold * (1 - threshold) / PERMUTATIONS) ** 0.5
    fewest = int((threshold - DEVIATIONS_OF_SLACK * deviation) * PERMUTATIONS)
    room, found = np.empty((len(sets.starts) * SMALL_BUCKET, 3)), []
    for start in range(0, PERMUTATIONS - width + 1, width):
        band = _Band(start, width, fewest, float(threshold), len(items.lines).bit_length(), partners)
        keys = _band_keys(items, band)
        keys.sort()
        found.append(room[: _link_band(keys, items, sets, band, families.parents, room)].copy())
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
        key = items.areas[item]
        for index in range(band.start, band.start + band.width):
            key = (key ^ (key >> 29) ^ items.signatures[items.lines[item], index]) * 0x2545F4914F6CDD1D + 1
        keys[item] = key >> band.item_bits << band.item_bits | item
    return keys


@njit(cache=True, nogil=True)
def _link_band(
    keys: Positions, items: Items, sets: Sets, band: _Band, parents: Positions, found: NDArray[np.float64]
) -> int:
    """With no sets, every candidate is joined unverified, and none is written to `found`."""
    signatures, lines, owners, _ = items
    bits, mask, verify = band.item_bits, (1 << band.item_bits) - 1, len(sets.starts) > 0
    # Every member after `other_family[i]`, up to i, is in i's family, so one step passes them all.
    other_family = np.empty(len(keys), np.int64)
    first = stop = count = last_partner = 0
    for later in range(len(keys)):
        if later == stop:
            first, last_partner = later, later - 1
            while stop < len(keys) and keys[stop] >> bits == keys[first] >> bits:
                stop += 1
        list_all = verify and stop - first <= SMALL_BUCKET
        one, earlier = keys[later] & mask, last_partner
        if one < band.partners:
            last_partner = later
        other_family[later] = first - 1
        while earlier >= first:
            other = keys[earlier] & mask
            together = _leader(parents, owners[one]) == _leader(parents, owners[other])
            if together and not list_all:
                earlier = other_family[earlier]
                continue
            if owners[one] != owners[other] and _is_new(
                signatures[lines[one]], signatures[lines[other]], band
            ):
                similarity = _jaccard(sets, one, other) if verify else 1.0
                if similarity >= band.threshold:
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
def _jaccard(sets: Sets, first: int, second: int) -> float:
    one = sets.values[sets.starts[first] : sets.ends[first]]
    other = sets.values[sets.starts[second] : sets.ends[second]]
    left = right = shared = 0
    while left < len(one) and right < len(other):
        a, b = one[left], other[right]
        shared += a == b
        left += a <= b
        right += a >= b
    return shared / (len(one) + len(other) - shared)
