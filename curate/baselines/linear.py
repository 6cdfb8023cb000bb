"""The linear SVM on n-grams."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from curate.baselines.calibration import softmax
from curate.baselines.corpus import as_texts
from curate.baselines.features import NgramSpace
from curate.baselines.model import Model, TrainingData
from curate.baselines.presets import DefaultSettings
from curate.baselines.svm import fit_svm
from curate.text.ngram_kernels import Array
from curate.text.ngrams import in_threads

_FILE = "linear.npz"


class LinearSvm(Model[DefaultSettings]):
    """Each class against the rest. Two classes need one row of coefficients, which speaks for the second."""

    def __init__(self, settings: DefaultSettings) -> None:
        super().__init__(settings)
        self.space = NgramSpace(settings)

    def fit(self, data: TrainingData) -> None:
        counts, labels, classes = self.space.fit(data.train), data.train.labels, len(data.classes)
        scales = self.space.weights.scales(counts)
        costs = np.full(len(labels), self.settings.C)
        if self.settings.balanced:
            costs *= (len(labels) / (classes * np.bincount(labels)))[labels]
        fitted = in_threads(
            lambda code: fit_svm(counts, self.space.weights, scales, labels == code, costs, data.seed),
            [1] if classes == 2 else range(classes),
        )
        self.coefficients, self.intercepts = map(np.array, zip(*fitted, strict=True))

    def probabilities(self, texts: Sequence[str]) -> Array:
        texts = as_texts(texts)
        counts, scales, weights = self.space.counts(texts), self.space.scales(texts), self.space.weights
        sums = [(counts.dot(weights.by_count, row) * scales).sum(axis=1) for row in self.coefficients]
        scores = np.column_stack(sums) + self.intercepts
        return softmax(np.hstack([-scores, scores]) if len(sums) == 1 else 2 * scores)

    def top_features(self, texts: Sequence[str], classes: Sequence[int], count: int) -> list[list[str]]:
        rows = self.coefficients
        evidence = [-rows[0], rows[0]] if len(rows) == 1 else list(rows)
        return self.space.top_features(texts, classes, count, evidence.__getitem__)

    def save(self, folder: Path) -> None:
        self.space.save(folder)
        used = self.space.weights.idf > 0
        np.savez(folder / _FILE, coefficients=self.coefficients[:, used], intercepts=self.intercepts)

    def load(self, folder: Path) -> None:
        self.space.load(folder)
        with np.load(folder / _FILE) as saved:
            self.intercepts = saved["intercepts"]
            self.coefficients = np.zeros((len(self.intercepts), self.space.ngrams.width), np.float32)
            self.coefficients[:, self.space.weights.idf > 0] = saved["coefficients"]


class DefaultSvm(LinearSvm):
    """N-grams separate the training rows, so class weights hardly move the boundary and rare classes lose.

    The boundary is moved instead, to divide the margin unevenly between each class and the rest.
    """

    def fit(self, data: TrainingData) -> None:
        super().fit(data)
        if self.settings.balanced:
            sizes = np.bincount(data.train.labels)[-len(self.intercepts) :]
            wider = ((len(data.train) - sizes) / sizes) ** self.settings.rare_margin
            self.intercepts += (wider - 1) / (wider + 1)
