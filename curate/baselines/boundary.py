"""Where to divide two classes, judged by the scores of rows that the model has not learnt from."""

import math

import numpy as np

from curate.modelling.metrics import count_scores
from curate.text.ngram_kernels import Array

_CANDIDATES = 101
_LEAST_SPREAD = 1e-3


def best_boundary(scores: Array, labels: Array, sizes: Array) -> float:
    """The score above which class 1 gives the best macro F1, if the classes have `sizes` rows.

    Each class's scores are taken to be normal, because a few rows would put the boundary beside one of them.
    """
    low, high = (scores[labels == code] for code in (0, 1))
    candidates = np.linspace(low.mean(), high.mean(), _CANDIDATES)
    called_low = np.column_stack([_share_below(candidates, each) for each in (low, high)]) * sizes
    right = np.column_stack([called_low[:, 0], sizes[1] - called_low[:, 1]])
    predicted = np.column_stack([called_low.sum(axis=1), sizes.sum() - called_low.sum(axis=1)])
    found = count_scores(right, np.broadcast_to(sizes, right.shape), predicted)["macro_f1"]
    # Where the classes lie far apart, many candidates are equally good.
    return float(np.median(candidates[found >= found.max() - 1e-6]))


def _share_below(limits: Array, scores: Array) -> Array:
    spread = max(float(scores.std()), _LEAST_SPREAD) * math.sqrt(2)
    return np.array([math.erfc(distance) / 2 for distance in (scores.mean() - limits) / spread])
