"""A linear SVM that reads packed n-gram counts as they are, so that no TF-IDF matrix is ever built.

It minimises what scikit-learn's `LinearSVC` does (squared hinge, a penalised intercept), by the same dual
coordinate descent with shrinking. If the rows do not all fit in memory, it solves for those that do, and
then exchanges the ones that it no longer needs for those that it gets wrong.
"""

from collections.abc import Callable, Iterable

import numpy as np
from numba import njit
from numpy import uint64

from curate.baselines.working_set import WorkingSet
from curate.text.ngram_kernels import COUNT_BITS, COUNT_MASK, Array
from curate.text.ngrams import Counts, Weights, in_threads

TOLERANCE = 0.1
"""On the spread of the projected gradients. It is what LIBLINEAR itself stops at."""
MOST_PASSES = 1000
MOST_READINGS = 10
SHARE_UNSETTLED = 0.002
"""Reading stops once no more than this share of the rows is outside the tolerance."""

Read = Callable[[Array], Iterable[tuple[Array, Counts]]]
"""Counts these rows, and gives each batch with the positions of its rows."""


class Solver:
    """An SVM for each row of `positive`. The coefficients in `table` are already multiplied by the idf."""

    def __init__(self, weights: Weights, positive: Array, costs: Array, seed: int) -> None:
        self._weights, self._seed = weights, seed
        self._positive, self._ridge, self._duals = positive, 0.5 / costs, np.zeros(positive.shape)
        self.table, self.intercepts = weights.table(len(positive)), np.zeros(len(positive))

    def fit(self, held: WorkingSet, read: Read) -> None:
        self._solve(held)
        for _ in range(MOST_READINGS if len(held.rows) < held.total else 0):
            others, unsettled = np.setdiff1d(np.arange(held.total), held.rows), 0
            held.keep(self._supports(held.rows))
            for rows, counts in read(others):
                gradients = self._gradients(rows, counts)
                projected = np.where(self._duals[:, rows] > 0, abs(gradients), -gradients)
                unsettled += (projected > TOLERANCE).any(axis=0).sum()
                wanted = self._supports(rows) | (gradients < 0).any(axis=0)
                if not held.has_room(counts[wanted]):
                    self._solve(held)
                    held.keep(self._supports(held.rows))
                held.add(rows[wanted], counts[wanted])
            self._solve(held)
            if unsettled <= SHARE_UNSETTLED * held.total:
                break

    def _supports(self, rows: Array) -> Array:
        return np.asarray(self._duals[:, rows].any(axis=0))

    def _gradients(self, rows: Array, counts: Counts) -> Array:
        scores, _ = self._weights.scored(counts, self.table)
        margins = np.where(self._positive[:, rows], 1, -1) * (scores + self.intercepts).T
        gradients: Array = margins - 1 + self._ridge[rows] * self._duals[:, rows]
        return gradients

    def _solve(self, held: WorkingSet) -> None:
        _, scales = self._weights.scored(held.counts, self._weights.table(0))
        in_threads(lambda svm: self._solve_one(svm, held.rows, held.counts, scales), range(len(self._duals)))

    def _solve_one(self, svm: int, rows: Array, counts: Counts, scales: Array) -> None:
        columns = self.table.take([svm + 1, 0], axis=1)
        duals, gradients, intercept = self._duals[svm, rows], np.zeros(len(rows)), self.intercepts[svm]
        random = np.random.default_rng(self._seed)
        active, too_far = np.arange(len(rows)), np.inf
        signs = np.where(self._positive[svm, rows], 1.0, -1.0)
        problem = (*counts.arrays(), self._weights.by_count, scales, signs, self._ridge[rows])
        for _ in range(MOST_PASSES):
            random.shuffle(active)
            intercept, lowest, highest = _descend(*problem, active, duals, gradients, columns, intercept)
            if highest - lowest > TOLERANCE:
                active = active[(duals[active] > 0) | (gradients[active] <= too_far)]
                too_far = highest if highest > 0 else np.inf
            elif len(active) == len(rows):
                break
            else:
                active, too_far = np.arange(len(rows)), np.inf
        self.table[:, svm + 1], self._duals[svm, rows], self.intercepts[svm] = columns[:, 0], duals, intercept


@njit(cache=True, nogil=True, fastmath=True)
def _descend(
    entries: Array,
    starts: Array,
    ends: Array,
    by_count: Array,
    scales: Array,
    signs: Array,
    ridge: Array,
    order: Array,
    duals: Array,
    gradients: Array,
    columns: Array,
    intercept: float,
) -> tuple[float, float, float]:
    """One pass. Return the intercept, and the lowest and highest projected gradient."""
    lowest = highest = 0.0
    for row in order:
        score, curvature = intercept, 1.0 + ridge[row]
        for block in range(starts.shape[1]):
            total = np.float32(0)
            for at in range(uint64(starts[row, block]), uint64(ends[row, block])):
                total += by_count[entries[at] & COUNT_MASK] * columns[entries[at] >> COUNT_BITS, 0]
            score += total * scales[row, block]
            curvature += scales[row, block] > 0
        gradient = gradients[row] = signs[row] * score - 1 + ridge[row] * duals[row]
        if duals[row] == 0 and gradient >= 0:
            continue
        lowest, highest = min(lowest, gradient), max(highest, gradient)
        change = max(-gradient / curvature, -duals[row])
        duals[row] += change
        intercept += change * signs[row]
        for block in range(starts.shape[1]):
            step = np.float32(change * signs[row] * scales[row, block])
            for at in range(uint64(starts[row, block]), uint64(ends[row, block])):
                column = entries[at] >> COUNT_BITS
                columns[column, 0] += step * by_count[entries[at] & COUNT_MASK] * columns[column, 1]
    return intercept, lowest, highest
