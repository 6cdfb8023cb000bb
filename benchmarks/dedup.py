"""Near-duplicates among the real Bengali articles, from text to verified pairs, beside rensa and datasketch.

Each peer is used as its README shows (Python shingles, 128 permutations, its LSH index), and its
candidates are verified on the shingle sets. Recall is against a brute-force comparison of all pairs.
"""

import argparse
from collections.abc import Callable, Iterable
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
from datasketch import MinHash, MinHashLSH
from rensa import RMinHash, RMinHashLSH

from benchmarks import real_data, timed
from curate.curation.dedup.copies import family_leaders, find_copies
from curate.schemas.duplicates import THRESHOLD
from tests.curation.dedup.brute_force import similar_pairs

Pairs = set[tuple[int, int]]

PERMUTATIONS = 128


def articles() -> list[str]:
    data = real_data() / "data"
    fakes = pd.read_csv(data / "banfakenews/LabeledFake-1K.csv")["content"]
    news = pd.read_csv(data / "inqilab/articles.csv.gz")["body"]
    return [text for text in pd.concat([fakes, news]).dropna() if len(text.split()) >= 3]


def trigrams(text: str) -> list[str]:
    words = text.lower().split()
    return list(map(" ".join, zip(words, words[1:], words[2:], strict=False)))


def verified(texts: list[str], candidates: Iterable[Iterable[int]]) -> Pairs:
    shingles = cache(lambda position: set(trigrams(texts[position])))
    pairs = set()
    for second, firsts in enumerate(candidates):
        for first in firsts:
            if first < second:
                one, other = shingles(first), shingles(second)
                if len(one & other) >= THRESHOLD * len(one | other):
                    pairs.add((first, second))
    return pairs


def with_rensa(texts: list[str]) -> Pairs:
    hashes = []
    # Small batches are rensa's quickest way here: the shingles stay in the processor's cache.
    for start in range(0, len(texts), 50):
        hashes += RMinHash.from_token_sets(list(map(trigrams, texts[start : start + 50])), PERMUTATIONS, 0)
    index = RMinHashLSH(threshold=THRESHOLD, num_perm=PERMUTATIONS, num_bands=32)
    index.insert_many(hashes)
    return verified(texts, index.query_all(hashes))


def with_datasketch(texts: list[str]) -> Pairs:
    hashes = MinHash.bulk(
        ([shingle.encode() for shingle in trigrams(text)] for text in texts), num_perm=PERMUTATIONS
    )
    index = MinHashLSH(num_perm=PERMUTATIONS, params=(32, 4))
    for key, minhash in enumerate(hashes):
        index.insert(key, minhash)
    return verified(texts, map(index.query, hashes))


def listed_pairs(found: pd.DataFrame, size: int, kinds: list[str]) -> Pairs:
    """curate lists one of each set of exact copies. This gives the others the same pairs."""
    originals = family_leaders(found[found["kind"] == "exact"], size)
    copies = pd.Series(np.arange(size)).groupby(originals).agg(list)
    pairs = {pair for members in copies for pair in combinations(members, 2)}
    for first, second in found.loc[found["kind"].isin(kinds), ["first", "second"]].to_numpy():
        pairs |= {(min(one, other), max(one, other)) for one in copies[first] for other in copies[second]}
    return pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, help="use only the first so many")
    texts = articles()[: parser.parse_args().articles]
    print(f"{len(texts):,} articles, {sum(map(len, texts)):,} characters")
    first_call, _ = timed(lambda: find_copies(texts))
    seconds, found = timed(lambda: find_copies(texts), repeats=3)
    print(f"curate      {seconds:6.2f} s  ({first_call:.2f} s on the first call, which loads the kernels)")
    peers: dict[str, tuple[Callable[[list[str]], Pairs], int]] = {
        "rensa": (with_rensa, 3),
        "datasketch": (with_datasketch, 1),
    }
    results = {}
    for name, (peer, repeats) in peers.items():
        peer_seconds, results[name] = timed(lambda peer=peer: peer(texts), repeats)
        print(f"{name:<11} {peer_seconds:6.2f} s  curate is {peer_seconds / seconds:.1f}x as fast")
    truth = similar_pairs(texts, THRESHOLD)
    ours = listed_pairs(found, len(texts), ["near"])
    print(f"Brute force finds {len(truth):,} pairs at Jaccard {THRESHOLD} on trigrams of normalised words.")
    print(f"curate      recall {len(ours & truth) / len(truth):.4f}, {len(ours - truth)} false pairs")
    print(
        f"            and {(found['kind'] == 'claim').sum()} pairs of short texts, matched on runs of letters"
    )
    for name, pairs in results.items():
        print(f"{name:<11} recall {len(pairs & truth) / len(truth):.4f}, with its own unnormalised shingles")


if __name__ == "__main__":
    main()
