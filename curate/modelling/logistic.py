"""Class-balanced logistic regression on a few dense features, by Newton's method.

Every `build-splits` and `evaluate` fits these models. This spares them the import of scikit-learn.
`python -m benchmarks.audit --solvers` times that import, and both ways of fitting.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

MOST_TRAINING_ROWS = 20_000
"""A model of so few weights gains nothing from more rows."""
_PENALTY = 1.0
_MOST_STEPS = 25
_ROWS_A_PASS = 50_000


@dataclass(frozen=True)
class Logistic:
    classes: NDArray[Any]
    weights: NDArray[np.float64]
    """A row for each feature and a last one for the intercept; a column for each class."""

    def probabilities(self, features: NDArray[Any]) -> NDArray[np.float64]:
        """A column for each of `classes`, as if all were equally common."""
        passes = np.array_split(features, len(features) // _ROWS_A_PASS + 1)
        odds = _sigmoid(np.vstack([rows @ self.weights[:-1] for rows in passes]) + self.weights[-1])
        shares: NDArray[np.float64] = odds / odds.sum(axis=1, keepdims=True)
        return shares

    def predict(self, features: NDArray[Any]) -> NDArray[Any]:
        predicted: NDArray[Any] = self.classes[self.probabilities(features).argmax(axis=1)]
        return predicted


def fit(features: NDArray[Any], labels: ArrayLike) -> Logistic:
    """Learn each class against the rest."""
    classes, codes = np.unique(np.asarray(labels), return_inverse=True)
    rows = spread_sample(codes, MOST_TRAINING_ROWS)
    features, codes = features[rows], codes[rows]
    varying = np.append((features != features[:1]).any(axis=0), True)
    design = np.column_stack([features[:, varying[:-1]], np.ones(len(codes))]).astype(np.float32)
    importance = (len(codes) / (len(classes) * np.bincount(codes)))[codes].astype(np.float32)
    weights = np.zeros((len(varying), len(classes)))
    if len(classes) == 2:
        weights[varying] = np.outer(_newton(design, codes == 1, importance), [-1, 1])
    elif len(classes) > 2:
        for code in range(len(classes)):
            weights[varying, code] = _newton(design, codes == code, importance)
    return Logistic(classes, weights)


def out_of_fold(
    features: NDArray[Any], codes: NDArray[np.intp], folds: NDArray[np.intp]
) -> NDArray[np.float64]:
    """Each row's probability of each class code, from a model that saw no row of its fold."""
    probabilities = np.full((len(codes), codes.max() + 1), 1 / (codes.max() + 1))
    for fold in np.unique(folds):
        held_out = folds == fold
        if not held_out.all():
            model = fit(features[~held_out], codes[~held_out])
            probabilities[held_out] = 0
            probabilities[np.ix_(held_out, model.classes)] = model.probabilities(features[held_out])
    return probabilities


def spread_sample(codes: NDArray[np.intp], most: int, seed: int = 0) -> NDArray[np.intp]:
    """The positions of at most `most` rows. Large classes are thinned first, so rare ones stay whole."""
    if len(codes) <= most:
        return np.arange(len(codes))
    order = np.lexsort((np.random.default_rng(seed).random(len(codes)), codes))
    rank_in_class = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return np.sort(order[np.argsort(rank_in_class, kind="stable")[: max(most, codes.max() + 1)]])


def _newton(
    design: NDArray[np.float32], is_class: NDArray[np.bool_], importance: NDArray[np.float32]
) -> NDArray[np.float64]:
    penalty = np.append(np.full(design.shape[1] - 1, _PENALTY), _PENALTY / 100)
    weights = np.zeros(design.shape[1])
    for _ in range(_MOST_STEPS):
        chance = _sigmoid(design @ weights.astype(np.float32))
        scaled = design * np.sqrt(importance * chance * (1 - chance))[:, None]
        gradient = (importance * (chance - is_class)) @ design + penalty * weights
        step = np.linalg.solve(scaled.T @ scaled + np.diag(penalty), gradient)
        longest = np.abs(step).max()
        # A full Newton step can overshoot where one feature all but separates the classes.
        weights -= step / max(1, longest / 3)
        if longest < 0.01:
            break
    return weights


def _sigmoid(logits: NDArray[Any]) -> NDArray[Any]:
    chances: NDArray[Any] = 1 / (1 + np.exp(-logits.clip(-30, 30)))
    return chances
