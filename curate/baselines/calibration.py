"""Temperature scaling, with a temperature for each predicted class. It never changes the prediction."""

from collections.abc import Sequence

import numpy as np

from curate.text.ngram_kernels import Array

_FACTORS = np.geomspace(0.01, 100, 121)
_SMALLEST = 1e-9
_ROWS_OF_SHARED_FIT = 20
"""A class that is rarely predicted leans on all the rows, as if it had this many of them."""
_MOST_ROWS = 10_000


def softmax(logits: Array) -> Array:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True), dtype=np.float64)
    probabilities: Array = powers / powers.sum(axis=1, keepdims=True)
    return probabilities


def calibrated(probabilities: Array, inverse_temperatures: Sequence[float] | None) -> Array:
    if inverse_temperatures is None:
        return probabilities
    factors = np.asarray(inverse_temperatures)[probabilities.argmax(axis=1), None]
    return softmax(np.log(probabilities + _SMALLEST) * factors)


def fit_inverse_temperatures(probabilities: Array, labels: Array) -> list[float]:
    """The factors on the log probabilities that fit these held-out rows best."""
    step = len(labels) // _MOST_ROWS + 1
    probabilities, labels = probabilities[::step], labels[::step]
    rows, classes = probabilities.shape
    # Platt's targets: a few rows that are all right do not prove certainty.
    targets = (np.eye(classes)[labels] * (rows / classes + 1) + 1) / (rows / classes + 1 + classes)
    logits = np.log(probabilities + _SMALLEST)
    logits -= logits.max(axis=1, keepdims=True)
    expected = (targets * logits).sum(axis=1)
    losses = np.array([np.log(np.exp(logits * f).sum(axis=1)) - f * expected for f in _FACTORS])
    own = losses @ np.eye(classes)[probabilities.argmax(axis=1)]
    shared = losses.mean(axis=1, keepdims=True) * _ROWS_OF_SHARED_FIT
    factors: list[float] = _FACTORS[(own + shared).argmin(axis=0)].tolist()
    return factors
