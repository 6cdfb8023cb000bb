"""Scores from predictions, as scikit-learn defines them, with intervals from a bootstrap over groups."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curate.schemas.runs import METRICS, PROBABILITY, ClassScore, Scores, Slice

Array = NDArray[Any]
RESAMPLES = 1000
LENGTHS = {"under 100": 0, "100-499": 100, "500-1,999": 500, "2,000 or more": 2000}
"""In characters."""
_WEIGHTS_A_PASS = 200_000


class Scorer:
    """Scores one set of predictions under any weighting of its rows. Each row of `weights` is one."""

    def __init__(self, labels: Array, probabilities: Array) -> None:
        self.rows, self.width = probabilities.shape
        self._cells = _Runs(labels * self.width + probabilities.argmax(axis=1))
        present = np.unique(labels)
        ranked = [] if len(present) < 2 else [1] if self.width == 2 else present.tolist()
        self._rankings = [(labels == code, _Runs(probabilities[:, code])) for code in ranked]

    def counts(self, weights: Array) -> tuple[Array, Array, Array]:
        """For each weighting and class: the rows that are right, that have it, and that are given it."""
        cells = self._cells.sums(weights)
        true, predicted = np.divmod(self._cells.values, self.width)
        counts = np.zeros((3, self.width, len(weights)))
        counts[0, true[true == predicted]] = cells.T[true == predicted]
        np.add.at(counts[1], true, cells.T)
        np.add.at(counts[2], predicted, cells.T)
        return counts[0].T, counts[1].T, counts[2].T

    def scores(self, weights: Array) -> dict[str, Array]:
        return {**count_scores(*self.counts(weights)), "roc_auc": self._roc_auc(weights)}

    def plain_scores(self) -> dict[str, float | None]:
        scores = self.scores(np.ones((1, self.rows)))
        return {name: None if np.isnan(scores[name][0]) else float(scores[name][0]) for name in METRICS}

    def _roc_auc(self, weights: Array) -> Array:
        """The mean over classes of each against the rest. Ties count half."""
        areas, defined = np.zeros(len(weights)), np.zeros(len(weights))
        for is_class, ties in self._rankings:
            positives, negatives = ties.sums(weights * is_class), ties.sums(weights * ~is_class)
            pairs = positives.sum(axis=1) * negatives.sum(axis=1)
            areas += _ratio((positives * (negatives.cumsum(axis=1) - negatives / 2)).sum(axis=1), pairs)
            defined += pairs > 0
        return np.where(defined > 0, _ratio(areas, defined), np.nan)


class _Runs:
    """Sums of weights for each distinct key, in rising order."""

    def __init__(self, keys: Array) -> None:
        self._order = np.argsort(keys, kind="stable")
        self.values, self._starts = np.unique(keys[self._order], return_index=True)

    def sums(self, weights: Array) -> Array:
        ordered = weights.take(self._order, axis=1)
        return ordered if len(self._starts) == len(self._order) else np.add.reduceat(ordered, self._starts, 1)


def count_scores(right: Array, true: Array, predicted: Array) -> dict[str, Array]:
    """From the rows of each class that are right, that have it, and that are predicted to have it."""
    total, seen = true.sum(axis=1), (true + predicted > 0).sum(axis=1)
    by_class = {
        "precision": _ratio(right, predicted),
        "recall": _ratio(right, true),
        "f1": _ratio(2 * right, true + predicted),
    }
    spreads = [total**2 - (counts**2).sum(axis=1) for counts in (true, predicted)]
    covariance = right.sum(axis=1) * total - (true * predicted).sum(axis=1)
    return {
        **by_class,
        **{f"macro_{name}": values.sum(axis=1) / seen for name, values in by_class.items()},
        **{f"weighted_{name}": (values * true).sum(axis=1) / total for name, values in by_class.items()},
        "accuracy": right.sum(axis=1) / total,
        "mcc": _ratio(covariance, np.sqrt(spreads[0] * spreads[1])),
    }


def macro_f1(labels: Array, predicted: Array) -> float:
    """Both are codes of classes. The mean is over the classes that are true or predicted at least once."""
    width = max(labels.max(), predicted.max()) + 1
    counts = (
        np.bincount(codes, minlength=width) for codes in (labels[labels == predicted], labels, predicted)
    )
    return float(count_scores(*(each[None] for each in counts))["macro_f1"][0])


def intervals(scorer: Scorer, groups: Array) -> dict[str, tuple[float, float]]:
    """95% percentile intervals. Copies of a text are right or wrong together, so whole groups are drawn."""
    passes = [scorer.scores(weights) for weights in _resampled_weights(groups)]
    found = {}
    for metric in METRICS:
        values = np.concatenate([scores[metric] for scores in passes])
        if not np.isnan(values).all():
            low, high = np.nanquantile(values, [0.025, 0.975]).tolist()
            found[metric] = (low, high)
    return found


def measure(predictions: pd.DataFrame, classes: list[str], **identity: Any) -> Scores:
    """Score a frame with label, group, fold, source, characters, fake_kind and each class's probability."""
    labels = pd.Index(classes).get_indexer(pd.Index(predictions["label"]))
    probabilities = predictions[[PROBABILITY + name for name in classes]].to_numpy()
    scorer = Scorer(labels, probabilities)
    confusion = np.zeros((len(classes), len(classes)), int)
    np.add.at(confusion, (labels, probabilities.argmax(axis=1)), 1)
    by_class = scorer.scores(np.ones((1, len(labels))))
    folds = list(predictions.groupby("fold").indices.values())
    return Scores(
        **identity,
        **scorer.plain_scores(),
        n=len(labels),
        intervals=intervals(scorer, pd.factorize(predictions["group"])[0]),
        per_class={
            name: ClassScore(
                **{score: by_class[score][0, code] for score in ("precision", "recall", "f1")},
                n=confusion[code].sum(),
            )
            for code, name in enumerate(classes)
        },
        classes=classes,
        confusion=confusion.tolist(),
        slices=list(_slices(predictions, labels, probabilities.argmax(axis=1))),
        folds=[Scorer(labels[rows], probabilities[rows]).plain_scores() for rows in folds if len(folds) > 1],
    )


def _slices(predictions: pd.DataFrame, labels: Array, predicted: Array) -> Iterator[Slice]:
    lengths = pd.cut(
        predictions["characters"], [*LENGTHS.values(), np.inf], right=False, labels=list(LENGTHS)
    )
    keys = {"source": predictions["source"], "length": lengths, "fake_kind": predictions["fake_kind"]}
    right = predicted == labels
    for by, key in keys.items():
        for value, positions in pd.Series(np.arange(len(labels)), key.index).groupby(key, observed=True):
            rows = positions.to_numpy()
            mixed = len(np.unique(labels[rows])) > 1
            yield Slice(
                by=by,
                value=value,
                n=len(rows),
                accuracy=right[rows].mean(),
                macro_f1=macro_f1(labels[rows], predicted[rows]) if mixed else None,
            )


def _resampled_weights(groups: Array) -> Iterator[Array]:
    random, count = np.random.default_rng(0), groups.max() + 1
    step = max(1, _WEIGHTS_A_PASS // len(groups))
    for start in range(0, RESAMPLES, step):
        size = min(step, RESAMPLES - start)
        draws = random.integers(count, size=(size, count)) + count * np.arange(size)[:, None]
        times = np.bincount(draws.ravel(), minlength=size * count).reshape(size, count)
        yield times.astype(np.float64).take(groups, axis=1)


def _ratio(numerator: Array, denominator: Array) -> Array:
    ratio: Array = np.divide(numerator, denominator, out=np.zeros(numerator.shape), where=denominator > 0)
    return ratio
