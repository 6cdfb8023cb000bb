"""Invented texts whose class shows in their words."""

import random

import pandas as pd

from curate.schemas.splits import Manifest
from curate.store.splits import write_splits

WORDS = {
    "fake": ["অলৌকিক", "গুজব", "ভাইরাল", "চাঞ্চল্যকর", "অবিশ্বাস্য", "জাদু"],
    "authentic": ["মন্ত্রণালয়", "বৈঠক", "প্রতিবেদন", "আদালত", "বাজেট", "কমিটি"],
    "health": ["হাসপাতাল", "টিকা", "ওষুধ", "চিকিৎসক", "রোগী", "জ্বর"],
    "politics": ["নির্বাচন", "ভোট", "সংসদ", "দল", "প্রার্থী", "সমাবেশ"],
    "religion": ["মসজিদ", "মন্দির", "পূজা", "নামাজ", "উৎসব", "প্রার্থনা"],
}
COMMON = ["আজ", "কাল", "শহর", "গ্রাম", "মানুষ", "নদী", "সকাল", "রাত", "খবর", "দেশ", "নতুন", "ছোট", "পথ", "কথা"]
LABELS = ("authentic", "fake")
TOPICS = ("health", "politics", "religion")
FAKE, AUTHENTIC = (" ".join(WORDS[label]) for label in ("fake", "authentic"))


def rows(count, classes=LABELS, *, prefix="row", noise=0.0):
    """`noise` is the share of rows that are worded like a random class."""
    chance = random.Random(prefix)
    made = []
    for number in range(count):
        label = classes[number % len(classes)]
        worded_as = chance.choice(classes) if chance.random() < noise else label
        words = chance.sample(WORDS[worded_as], 4) + chance.sample(COMMON, 5)
        chance.shuffle(words)
        made.append(
            {
                "id": f"{prefix}-{number}",
                "text": " ".join(words),
                "label": label,
                "source": chance.choice(["north", "south"]),
                "outlet": "one.example",
                "group": f"{prefix}-{number}",
                "fake_kind": chance.choice(["satire", "clickbait"]) if label == "fake" else None,
            }
        )
    return pd.DataFrame(made)


def store(workspace, parts, name="default", **manifest):
    manifest = Manifest(**{"name": name, "curate_version": "0", "settings": {}, **manifest})
    return write_splits(workspace, manifest, parts.items())


def parts_of(sizes=(60, 60, 30), classes=LABELS, *, noise=0.0):
    named = zip(("train", "val", "test"), sizes, strict=True)
    return {part: rows(size, classes, prefix=part, noise=noise) for part, size in named if size}


def store_splits(workspace, sizes=(60, 60, 30), classes=LABELS, *, name="default", noise=0.0, **manifest):
    parts = parts_of(sizes, classes, noise=noise)
    store(workspace, parts, name, **manifest)
    return parts


def store_with_wrong_test_labels(workspace):
    parts = parts_of((60, 60, 60))
    store(workspace, {**parts, "test": parts["test"].assign(label=parts["test"]["label"].to_numpy()[::-1])})
