"""The linear SVM on n-grams."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from curate.baselines.calibration import softmax
from curate.baselines.corpus import as_texts, original_rows
from curate.baselines.features import NgramSpace
from curate.baselines.model import Model, TrainingData
from curate.baselines.presets import DefaultSettings
from curate.baselines.svm import Solver
from curate.baselines.working_set import WorkingSet
from curate.text.ngram_kernels import Array
from curate.text.ngrams import Counts

_FILE = "linear.npz"


class LinearSvm(Model[DefaultSettings]):
    """Each class against the rest. Two classes need one row of coefficients, which speaks for the second."""

    def __init__(self, settings: DefaultSettings) -> None:
        super().__init__(settings)
        self.space = NgramSpace(settings)

    def fit(self, data: TrainingData) -> None:
        texts, labels, classes = as_texts(data.train.texts), data.train.labels, len(data.classes)
        held = WorkingSet(len(labels), len(self.space.ngrams.blocks))

        def read(rows: Array) -> Iterator[tuple[Array, Counts]]:
            return ((rows[places], self.space.counts(batch)) for places, batch in texts.take(rows).batches())

        def read_and_hold() -> Iterator[tuple[Array, Counts]]:
            for rows, counts in read(np.arange(len(labels))):
                held.add(rows, counts)
                yield rows, counts

        self.space.fit(read_and_hold(), data.train)
        costs = np.full(len(labels), self.settings.C)
        if self.settings.balanced:
            costs *= (len(labels) / (classes * np.bincount(labels)))[labels]
        positive = labels == np.arange(1 if classes == 2 else 0, classes)[:, None]
        solver = Solver(self.space.weights, positive, costs, data.seed)
        solver.fit(held, read)
        self.table, self.intercepts = solver.table, solver.intercepts

    def probabilities(self, texts: Sequence[str]) -> Array:
        scores = (
            as_texts(texts).map_batches(lambda batch: self.space.scores(batch, self.table)) + self.intercepts
        )
        return softmax(np.hstack([-scores, scores]) if len(self.intercepts) == 1 else 2 * scores)

    def top_features(self, texts: Sequence[str], classes: Sequence[int], count: int) -> list[list[str]]:
        return self.space.top_features(texts, classes, count, self.table)

    def save(self, folder: Path) -> None:
        self.space.save(folder)
        coefficients = self.table[self.space.weights.idf > 0, 1:].T
        np.savez(folder / _FILE, coefficients=coefficients, intercepts=self.intercepts)

    def load(self, folder: Path) -> None:
        self.space.load(folder)
        with np.load(folder / _FILE) as saved:
            self.intercepts = saved["intercepts"]
            self.table = self.space.weights.table(len(self.intercepts))
            self.table[self.space.weights.idf > 0, 1:] = saved["coefficients"].T


class DefaultSvm(LinearSvm):
    """N-grams separate the training rows, so class weights hardly move the boundary and rare classes lose.

    The boundary is moved instead, to divide the margin unevenly between each class and the rest. Augmented
    copies do not count: they lie close to their parents, so the class is as narrow as before.
    """

    def fit(self, data: TrainingData) -> None:
        super().fit(data)
        if self.settings.balanced:
            originals = data.train.labels[original_rows(data.train)]
            sizes = np.bincount(originals, minlength=len(data.classes)).clip(min=1)
            wider = ((sizes.sum() - sizes) / sizes)[-len(self.intercepts) :] ** self.settings.rare_margin
            self.intercepts += (wider - 1) / (wider + 1)
