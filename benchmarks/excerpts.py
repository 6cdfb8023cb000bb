"""Excerpts: what crosses the splits by brute force, and the search for them beside datasketch's LSH Ensemble.

python -m benchmarks.excerpts [leaks] [search]
"""

import argparse
import random
import tempfile
from collections.abc import Iterator

import numpy as np
import pandas as pd
from datasketch import MinHash, MinHashLSHEnsemble

import curate
from benchmarks import real_data, timed
from benchmarks.dedup import PERMUTATIONS, articles, trigrams
from curate.curation.dedup.copies import family_leaders, find_copies
from curate.schemas.duplicates import CONTAINMENT
from tests.curation.dedup.brute_force import contained_pairs, plain_words

PLANTED = 1000


def planted(texts: list[str], count: int) -> Iterator[str]:
    """A first third, a first half, a passage with words changed, a sentence, or a text after another."""
    chance = random.Random(0)
    for number, text in enumerate(chance.sample([text for text in texts if len(text.split()) > 90], count)):
        words = text.split()
        start = chance.randrange(len(words) - 60)
        passage = words[start : start + 60]
        passage[15] = passage[40] = str(number)
        ways = words[: len(words) // 3], words[: len(words) // 2], passage, words[start : start + 12]
        yield " ".join([*ways, [chance.choice(texts), text]][number % 5])


def leaks(name: str, rows: pd.DataFrame) -> None:
    with tempfile.TemporaryDirectory() as folder, curate.Workspace(folder) as workspace:
        curate.import_rows(workspace, rows, name="rows", quiet=True)
        manifest = curate.build_splits(workspace, field="full", quiet=True)
        parts = [curate.read_split(workspace, "default", part).assign(part=part) for part in manifest.files]
    built = pd.concat(parts, ignore_index=True)
    part, at_random = built["part"].to_numpy(), np.random.default_rng(0).permutation(built["part"])
    print(f"{name}: {len(built):,} rows, {len(manifest.matching.stock_rows)} of them stock wording")
    for words, split in (("curate's words", plain_words), ("runs between spaces", str.split)):
        pairs = contained_pairs(built["text"], CONTAINMENT, split)
        crossing, by_chance = (len({a for a, b in pairs if each[a] != each[b]}) for each in (part, at_random))
        print(
            f"  {words}: {crossing} texts lie in a text of another split; {by_chance} with the parts shuffled"
        )


def with_lsh_ensemble(texts: list[str]) -> set[tuple[int, int]]:
    sets = [set(trigrams(text)) for text in texts]
    hashes = MinHash.bulk(([shingle.encode() for shingle in own] for own in sets), num_perm=PERMUTATIONS)
    index = MinHashLSHEnsemble(threshold=CONTAINMENT, num_perm=PERMUTATIONS)
    index.index((key, hashes[key], len(own)) for key, own in enumerate(sets))
    return {
        (inner, outer)
        for inner, own in enumerate(sets)
        for outer in index.query(hashes[inner], len(own))
        if inner != outer and len(own & sets[outer]) >= CONTAINMENT * len(own)
    }


def search(texts: list[str]) -> None:
    """A pair counts as found when its texts are in one group, whichever pairs join them."""
    find_copies(texts[:100])
    seconds, found = timed(lambda: find_copies(texts), repeats=2)
    peer_seconds, pairs = timed(lambda: with_lsh_ensemble(texts))
    print(f"{len(texts):,} texts; curate is {peer_seconds / seconds:.1f}x as fast")
    sides = {
        "curate": (seconds, found, plain_words),
        "LSH Ensemble": (
            peer_seconds,
            pd.DataFrame(pairs, columns=["first", "second"]),
            lambda text: text.lower().split(),
        ),
    }
    for name, (took, links, split) in sides.items():
        groups, truth = family_leaders(links, len(texts)), contained_pairs(texts, CONTAINMENT, split)
        recall = np.mean([groups[inner] == groups[outer] for inner, outer in truth])
        print(f"  {name:<13} {took:6.2f} s, recall {recall:.4f} of the {len(truth):,} pairs in its own words")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["leaks", "search"])
    asked, texts = parser.parse_args().parts, articles()
    if "leaks" in asked:
        files = (real_data() / f"data/constraint/{part}.csv" for part in ("train", "val", "test"))
        leaks("Constraint, split at random", pd.concat(map(pd.read_csv, files))[["tweet", "label"]])
        fakes, news = texts[:1200], texts[-2800:]
        classes = (
            pd.DataFrame({"text": [*own, *planted(own, PLANTED // 2)], "label": label})
            for label, own in (("fake", fakes), ("authentic", news))
        )
        leaks("Bengali articles with planted excerpts", pd.concat(classes))
    if "search" in asked:
        search([*texts, *planted(texts, PLANTED)])


if __name__ == "__main__":
    main()
