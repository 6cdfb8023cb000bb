"""The score on unseen publishers: each test row is predicted by a model that saw no row of its publisher."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from curate.baselines.dataset import Dataset, Fold
from curate.modelling.metrics import macro_f1
from curate.schemas.runs import CurvePoint, PublisherScore, Run, Scores, Unseen
from curate.text.ngram_kernels import Array

FOLDS = 3
HELD_OUT = "held out"
ENOUGH_ROWS = 2000
SHARE_OF_MANY_ROWS = 0.15
"""To bound the time, a fold trains on at most `ENOUGH_ROWS`, or on this share of the rows if that is more."""
FEW_ROWS, FEW_SHARE = 100, 0.1
"""A class is scarce if holding publishers out leaves it fewer rows than both of these."""

Predict = Callable[[Iterable[Fold]], Iterable[Array]]
"""Trains a model on each fold, and gives the classes that it predicts for the fold's test rows."""


def is_due(results: list[Scores], *, curve: bool) -> bool:
    return any(
        not each.unseen or (curve and not (each.unseen.curve or each.unseen.lacking)) for each in results
    )


def with_unseen(
    dataset: Dataset, run: Run, predictions: pd.DataFrame, predict: Predict, *, curve: bool
) -> list[Scores]:
    """A row whose publisher has no training row keeps the run's own prediction."""
    results, labels, publishers = run.results, dataset.examples.labels, dataset.publishers
    parts = dataset.parts()
    scored = np.concatenate(list(parts.tests.values()))
    own = np.zeros(len(labels), np.intp)
    by_id = predictions.drop_duplicates("id").set_index("id")["predicted"]
    own[scored] = pd.Index(dataset.classes).get_indexer(by_id[dataset.rows["id"].iloc[scored]].to_numpy())
    shares = pd.crosstab(publishers[parts.train], labels[parts.train], normalize="columns")
    shares = shares[shares.index.isin(publishers[scored])]
    if lacking := [dataset.classes[code] for code in map(int, shares.columns[(shares == 1).any()])]:
        return [each.model_copy(update={"unseen": Unseen(lacking=lacking)}) for each in results]
    whole = [_held_out(dataset, names, parts, scored, run.seed) for names in publisher_folds(shares)]
    folds = [_thinned(dataset, fold, len(parts.train), run) for fold in whole]
    trainings = {"all": folds}
    if curve:
        curved = folds + _as_trained(parts, scored[~publishers[scored].isin(shares.index)], run.seed)
        trainings = {"all": curved, **_halves(dataset, curved)}
    predicted = {name: own.copy() for name in trainings}
    for name, asked in (trainings | {"all": folds}).items():
        for fold, codes in zip(asked, predict(asked), strict=True):
            predicted[name][fold.tests[HELD_OUT]] = codes
    measured = []
    for result in results:
        rows = parts.tests[result.test]
        scores = {name: macro_f1(labels[rows], codes[rows]) for name, codes in predicted.items()}
        points = [
            CurvePoint(
                trained_on=name,
                rows=round(_mean(asked, len)),
                publishers=round(_mean_publishers(dataset, asked)),
                macro_f1=scores[name],
            )
            for name, asked in trainings.items()
            if len(trainings) > 1
        ]
        unseen = Unseen(
            scarce=_scarce(dataset, whole, parts.train),
            publishers=_by_publisher(
                publishers[rows], *(codes[rows] == labels[rows] for codes in (predicted["all"], own))
            ),
            without_outlet=dataset.rows["outlet"].iloc[rows].isna().sum(),
            curve=points,
        )
        measured.append(result.model_copy(update={"unseen": unseen, "unseen_macro_f1": scores["all"]}))
    return measured


def publisher_folds(shares: pd.DataFrame) -> list[list[str]]:
    """`shares` has each publisher's share of each class's rows. No fold takes the whole of a class."""
    folds: list[list[str]] = [[] for _ in range(FOLDS)]
    taken = [np.zeros(shares.shape[1]) for _ in folds]
    for name in shares.max(axis=1).sort_values(ascending=False, kind="stable").index:
        own = shares.loc[name].to_numpy()
        fullest, _, number = min(
            ((each + own)[own > 0].max(), each.sum(), at) for at, each in enumerate(taken)
        )
        if fullest > 1 - 1e-9:
            number = len(folds)
            folds.append([])
            taken.append(np.zeros(len(own)))
        folds[number].append(name)
        taken[number] += own
    return [names for names in folds if names]


def _held_out(dataset: Dataset, names: list[str], parts: Fold, scored: Array, seed: int) -> Fold:
    is_held, groups, train = dataset.publishers.isin(names), dataset.examples.groups, parts.train
    scored = scored[is_held[scored]]
    # Under cross-validation, another publisher's repost of a scored row is among the training rows.
    others = train[~is_held[train] & ~np.isin(groups[train], groups[scored])]
    shuffled = np.random.default_rng(seed).permutation(others)
    return Fold(shuffled, parts.val[~is_held[parts.val]], {HELD_OUT: scored})


def _as_trained(parts: Fold, scored: Array, seed: int) -> list[Fold]:
    """The run's own training, as the fold of the rows whose publishers it never saw."""
    shuffled = np.random.default_rng(seed).permutation(parts.train)
    return [Fold(shuffled, parts.val, {HELD_OUT: scored})] if len(scored) else []


def _thinned(dataset: Dataset, fold: Fold, total: int, run: Run) -> Fold:
    """A rare class has no rows to spare. But a model that does not weigh the classes needs their shares."""
    most = int(max(ENOUGH_ROWS, SHARE_OF_MANY_ROWS * total))
    if not run.settings.get("balanced"):
        return replace(fold, train=_first_of_each_class(dataset, fold.train, most / max(len(fold.train), 1)))
    labels = pd.Series(dataset.examples.labels[fold.train])
    in_turns = np.argsort(labels.groupby(labels).cumcount().to_numpy(), kind="stable")
    return replace(fold, train=fold.train[np.sort(in_turns[:most])])


def _scarce(dataset: Dataset, folds: list[Fold], train: Array) -> list[str]:
    sizes = [
        np.bincount(dataset.examples.labels[rows], minlength=len(dataset.classes))
        for rows in (train, *(fold.train for fold in folds))
    ]
    is_scarce = np.min(sizes, axis=0) < np.minimum(FEW_ROWS, FEW_SHARE * sizes[0])
    return [dataset.classes[code] for code in np.flatnonzero(is_scarce)]


def _halves(dataset: Dataset, folds: list[Fold]) -> dict[str, list[Fold]]:
    """Both have as many rows of each class. One draws on every publisher, the other on the largest."""
    spread, narrow = [], []
    for fold in folds:
        publishers = dataset.publishers[fold.train]
        by_size = np.argsort(publishers.value_counts().index.get_indexer(publishers), kind="stable")
        spread.append(replace(fold, train=_first_of_each_class(dataset, fold.train, 0.5)))
        narrow.append(replace(fold, train=_first_of_each_class(dataset, fold.train[by_size], 0.5)))
    has_fewer = _mean_publishers(dataset, narrow) < _mean_publishers(dataset, spread)
    return {"half_the_rows": spread} | ({"half_the_publishers": narrow} if has_fewer else {})


def _mean_publishers(dataset: Dataset, folds: list[Fold]) -> float:
    return _mean(folds, lambda train: dataset.publishers[train].nunique())


def _mean(folds: list[Fold], count: Callable[[Array], int]) -> float:
    """Of the folds' training rows. Each fold weighs as much as the rows that it scores."""
    weights = [len(fold.tests[HELD_OUT]) for fold in folds]
    return float(np.average([count(fold.train) for fold in folds], weights=weights))


def _first_of_each_class(dataset: Dataset, rows: Array, share: float) -> Array:
    labels = pd.Series(dataset.examples.labels[rows])
    classes = labels.groupby(labels)
    return rows[(classes.cumcount() < classes.transform("size") * share).to_numpy()]


def _by_publisher(publishers: pd.Index, unseen: Array, seen: Array) -> list[PublisherScore]:
    right = pd.DataFrame({"accuracy": unseen, "seen_accuracy": seen}).groupby(publishers)
    scores = right.mean().assign(n=right.size()).reset_index(names="publisher")
    listed = [PublisherScore.model_validate(row) for row in scores.to_dict("records")]
    return sorted(listed, key=lambda score: score.n * (score.accuracy - 1))
