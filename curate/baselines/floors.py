"""The two scores that a model must beat before its own means anything."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from curate.baselines.corpus import SharedTexts, as_texts, take
from curate.baselines.model import Model, Settings, TrainingData
from curate.modelling import content_blind, logistic
from curate.modelling.logistic import MOST_TRAINING_ROWS, spread_sample
from curate.text.ngram_kernels import Array

_FILE = "weights.npy"


class Majority(Model[Settings]):
    def fit(self, data: TrainingData) -> None:
        # Not the classes' shares: they differ a little by fold, which would move a pooled ROC-AUC off 0.5.
        self.answer = np.eye(len(data.classes))[np.bincount(data.train.labels).argmax()]

    def probabilities(self, texts: Sequence[str]) -> Array:
        return np.tile(self.answer, (len(texts), 1))

    def save(self, folder: Path) -> None:
        np.save(folder / _FILE, self.answer)

    def load(self, folder: Path) -> None:
        self.answer = np.load(folder / _FILE)


class ContentBlind(Model[Settings]):
    def fit(self, data: TrainingData) -> None:
        sample = take(data.train, spread_sample(data.train.labels, MOST_TRAINING_ROWS))
        self.model = logistic.fit(as_texts(sample.texts).map_batches(_features), sample.labels)

    def probabilities(self, texts: Sequence[str]) -> Array:
        return self.model.probabilities(as_texts(texts).map_batches(_features))

    def save(self, folder: Path) -> None:
        np.save(folder / _FILE, self.model.weights)

    def load(self, folder: Path) -> None:
        weights = np.load(folder / _FILE)
        self.model = logistic.Logistic(np.arange(weights.shape[1]), weights)


def _features(texts: SharedTexts) -> Array:
    found: Array = texts.shared("blind", lambda strings: content_blind.features(SharedTexts(strings)))
    return found
