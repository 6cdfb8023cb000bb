"""Fitting a model on some rows, whichever classes they happen to hold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from curate.baselines.corpus import group_folds, take
from curate.baselines.model import Examples, Model, TrainingData
from curate.text.ngram_kernels import Array


@dataclass(frozen=True)
class Fitted:
    model: Model[Any] | None
    """None if the training rows had one class, so that there was nothing to learn."""
    known: Array
    """The positions of the model's classes among all `width` of them."""
    width: int

    def probabilities(self, texts: Sequence[str]) -> Array:
        probabilities = np.zeros((len(texts), self.width))
        if len(texts):
            probabilities[:, self.known] = self.model.probabilities(texts) if self.model else 1
        return probabilities


def fit_known(model: Model[Any], data: TrainingData) -> Fitted:
    """Fit on the classes that have a training row. The others get no probability."""
    known = np.unique(data.train.labels)
    if len(known) < 2:
        return Fitted(None, known, len(data.classes))
    classes = tuple(data.classes[code] for code in known)
    model.fit(replace(data, classes=classes, train=within(data.train, known), val=within(data.val, known)))
    return Fitted(model, known, len(data.classes))


def within(examples: Examples, known: Array) -> Examples:
    """The rows of the known classes, with their labels renumbered."""
    examples = take(examples, np.flatnonzero(np.isin(examples.labels, known)))
    return replace(examples, labels=np.searchsorted(known, examples.labels))


def out_of_fold(
    new_model: Callable[[], Model[Any]], data: TrainingData, folds: int, enough: int | None = None
) -> tuple[Array, Array]:
    """Probabilities and labels of training rows, each from a model that did not see its group."""
    probabilities, labels = [np.zeros((0, len(data.classes)))], [data.train.labels[:0]]
    for training, held_out in group_folds(data.train, folds, data.seed):
        fitted = fit_known(new_model(), replace(data, train=take(data.train, training), checkpoints=None))
        probabilities.append(fitted.probabilities(take(data.train, held_out).texts))
        labels.append(data.train.labels[held_out])
        if enough is not None and sum(map(len, labels)) >= enough:
            break
    return np.vstack(probabilities), np.concatenate(labels)
