"""Invented texts whose class shows in one word, and small settings for every neural model."""

import random
from pkgutil import resolve_name

import numpy as np

from curate.baselines.model import Examples, TrainingData
from curate.baselines.neural.specs import SPECS

FILLER = ["আজ", "কাল", "শহরে", "গ্রামে", "সকালে", "রাতে", "মানুষ", "খবর", "নদী", "বাজার"]
CUES = {
    "authentic": "জানিয়েছে",
    "fake": "অবিশ্বাস্য",
    "health": "হাসপাতাল",
    "politics": "নির্বাচন",
    "religion": "মসজিদ",
}
UNUSED_WORD = "অব্যবহৃত"
VOCABULARY = [*FILLER, *CUES.values(), UNUSED_WORD, "।"]
LABELS, TOPICS = ("authentic", "fake"), ("health", "politics", "religion")


def examples(classes, count, seed):
    draw = random.Random(seed)
    labels, texts = np.arange(count) % len(classes), []
    for label in labels:
        words = [*draw.choices([*FILLER, "।"], k=draw.randint(2, 12)), CUES[classes[label]]]
        draw.shuffle(words)
        texts.append(" ".join(words))
    return Examples(texts, labels, np.arange(count))


def training_data(classes=LABELS, *, count=96, val=24, **others):
    return TrainingData(classes, examples(classes, count, 1), examples(classes, val, 2), **others)


def model(name, checkpoint=None, **changes):
    (spec,) = (spec for spec in SPECS if spec.name == name)
    settings = spec.settings.model_dump()
    small = {
        "epochs": 8,
        "batch_size": 16,
        "learning_rate": 0.004 if "checkpoint" in settings else 0.01,
        "checkpoint": checkpoint,
    }
    settings |= {key: value for key, value in small.items() if key in settings} | changes
    return resolve_name(spec.implementation)(spec.settings.model_validate(settings))
