"""Where to divide two classes, judged by the scores of rows that the model has not learnt from."""

from statistics import NormalDist

import numpy as np

from curate.modelling.metrics import count_scores
from curate.text.ngram_kernels import Array

_CANDIDATES = 401
_LEAST_SPREAD = 0.01
_LEAST_GAP = 0.2
"""Between the means of the two classes, in standard deviations."""


def best_boundary(scores: Array, labels: Array, sizes: Array) -> float | None:
    """The score above which class 1 gives the best macro F1, if the classes have `sizes` rows.

    Each class's scores are taken to be normal, because a few rows would put the boundary beside one of them.
    None if the scores do not tell the classes apart.
    """
    low, high = (_normal(scores[labels == code]) for code in (0, 1))
    spread = max(low.stdev, high.stdev)
    if high.mean - low.mean < _LEAST_GAP * spread:
        return None
    candidates = np.linspace(low.mean - 3 * spread, high.mean + 3 * spread, _CANDIDATES)
    called_low = np.array([(low.cdf(each), high.cdf(each)) for each in candidates]) * sizes
    right = np.column_stack([called_low[:, 0], sizes[1] - called_low[:, 1]])
    predicted = np.column_stack([called_low.sum(axis=1), sizes.sum() - called_low.sum(axis=1)])
    found = count_scores(right, np.broadcast_to(sizes, right.shape), predicted)["macro_f1"]
    # Where the classes lie far apart, many candidates are equally good.
    return float(np.median(candidates[found >= found.max() - 1e-6]))


def _normal(scores: Array) -> NormalDist:
    return NormalDist(float(scores.mean()), max(float(scores.std()), _LEAST_SPREAD))
