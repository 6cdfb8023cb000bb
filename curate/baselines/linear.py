"""The linear SVM on n-grams."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from curate.baselines.boundary import best_boundary
from curate.baselines.calibration import softmax
from curate.baselines.corpus import as_texts, group_folds, original_rows, take
from curate.baselines.features import NgramSpace
from curate.baselines.model import Model, TrainingData
from curate.baselines.presets import DefaultSettings
from curate.baselines.svm import Solver
from curate.baselines.working_set import WorkingSet
from curate.text.ngram_kernels import Array
from curate.text.ngrams import Counts

_FILE = "linear.npz"
_FOLDS = 4
_UNEVEN = 1.5
_SMALL_CLASS = range(12, 301)
_MOST_ROWS_TO_FOLD = 20_000
_LEAST_VALIDATION_ROWS = 40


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

    def scores(self, texts: Sequence[str]) -> Array:
        products = as_texts(texts).map_batches(lambda batch: self.space.scores(batch, self.table))
        scores: Array = products + self.intercepts
        return scores

    def probabilities(self, texts: Sequence[str]) -> Array:
        scores = self.scores(texts)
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
    copies do not count: they lie close to their parents, so the class is as narrow as before. A class of
    few rows needs more than any fixed rule gives, so there the boundary is measured on held-out folds.
    """

    def fit(self, data: TrainingData) -> None:
        super().fit(data)
        if not (self.settings.balanced and self.settings.rare_margin):
            return
        originals = data.train.labels[original_rows(data.train)]
        sizes = np.bincount(originals, minlength=len(data.classes)).clip(min=1)
        if _has_a_small_class(sizes) and (boundary := self._measured_boundary(data, sizes)) is not None:
            self.intercepts -= boundary
        else:
            wider = ((sizes.sum() - sizes) / sizes)[-len(self.intercepts) :] ** self.settings.rare_margin
            self.intercepts += (wider - 1) / (wider + 1)

    def _measured_boundary(self, data: TrainingData, sizes: Array) -> float | None:
        """None if the folds cannot tell. The validation rows give only the shares of the classes."""
        scores, labels = [], []
        for training, held_out in group_folds(data.train, _FOLDS, data.seed):
            if (2 * np.bincount(data.train.labels[held_out], minlength=2) > sizes).any():
                return None
            model = LinearSvm(self.settings)
            model.fit(replace(data, train=take(data.train, training)))
            scores.append(model.scores(take(data.train, held_out).texts)[:, 0])
            labels.append(data.train.labels[held_out])
        if not scores:
            return None
        expected = np.bincount(data.val.labels, minlength=2)
        is_telling = expected.all() and expected.sum() >= _LEAST_VALIDATION_ROWS
        return best_boundary(np.hstack(scores), np.hstack(labels), expected if is_telling else sizes)


def _has_a_small_class(sizes: Array) -> bool:
    is_uneven = len(sizes) == 2 and sizes.max() >= _UNEVEN * sizes.min()
    return bool(is_uneven and sizes.min() in _SMALL_CLASS and sizes.sum() <= _MOST_ROWS_TO_FOLD)
