"""Likely label errors: rows that a model, trained without them, confidently gives another label."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator, cg

from curate.console.wording import counted, percent
from curate.curation.audit.finding import Finding, flagged, not_measured, skill
from curate.curation.audit.rows import Rows
from curate.modelling.logistic import fit
from curate.text.ngrams import Ngrams, Tfidf, in_threads

_TOLERANCE = 0.01
CONFIDENT, VERY_CONFIDENT = 0.8, 0.9
MANY_ERRORS = 0.005
_USEFUL_LIFT, _GOOD_LIFT = 0.3, 0.6
_CHARACTERS_READ, _SHORTEST_OPENING = 12_000_000, 500
"""The more rows, the less of each is read."""


def label_errors(rows: Rows) -> Finding:
    sample = rows.sample
    margins = _margins(rows)
    balanced = fit(margins, rows.codes).probabilities(margins)
    model = skill(rows, balanced)
    if not model.significant or model.lift < _USEFUL_LIFT:
        return not_measured(f"a text model scores only {model.score:.2f} here, too little to doubt any label")
    weighted = balanced * np.bincount(rows.codes)
    # A row must look wrong whether or not one allows for how common each class is.
    doubt = np.minimum(balanced, weighted / weighted.sum(axis=1, keepdims=True))
    other, confidence = doubt.argmax(axis=1), doubt.max(axis=1)
    open_to_doubt = ((sample["basis"] != "adjudicated") & sample["method"].isna()).to_numpy()
    # A weak model is often sure and wrong, so it has to be surer.
    needed = CONFIDENT if model.lift >= _GOOD_LIFT else VERY_CONFIDENT
    suspects = np.flatnonzero((other != rows.codes) & (confidence >= needed) & open_to_doubt)
    suspects = suspects[np.argsort(-confidence[suspects], kind="stable")]
    details = [
        f"labelled {rows.classes[rows.codes[row]]}, but a model gives {rows.classes[other[row]]} "
        f"a probability of {confidence[row]:.2f}"
        for row in suspects
    ]
    share = len(suspects) / len(sample)
    advice = "Have people look at them" + (
        ", with `curate annotate start --pick suspect`." if rows.target == "label" else "."
    )
    return Finding(
        "warn" if share >= MANY_ERRORS else "ok",
        share,
        f"A text model that scores {model.score:.2f} confidently disagrees with the label of "
        f"{counted(len(suspects), 'row')} ({percent(share)}).",
        advice if len(suspects) else "",
        rows=flagged(sample, pd.Series(details, suspects, dtype="str")),
    )


def _margins(rows: Rows) -> NDArray[np.float64]:
    """Each row's score for each class, from ridge regression that saw neither it nor its copies."""
    opening = max(_SHORTEST_OPENING, _CHARACTERS_READ // len(rows.sample))
    openings = [text[:opening] for text in rows.texts["model's text"]]
    features = Tfidf(Ngrams(words=(1, 1), chars=(4, 4), min_df=2)).fit_transform(openings)
    targets = (rows.codes[:, None] == np.arange(len(rows.classes))).astype(np.float32)
    targets = targets[:, 1:] if len(rows.classes) == 2 else targets
    importance = (len(targets) / len(rows.classes) / np.bincount(rows.codes))[rows.codes]
    margins = np.zeros(targets.shape)

    def solve(task: tuple[int, int]) -> None:
        held_out, column = rows.folds == task[0], task[1]
        weights = (importance * ~held_out).astype(np.float32)
        margins[held_out, column] = _ridge(features, targets[:, column], weights)[held_out]

    in_threads(solve, product(np.unique(rows.folds), range(targets.shape[1])))
    scaled: NDArray[np.float64] = (margins - margins.mean(axis=0)) / (margins.std(axis=0) + 1e-9)
    return scaled


def _ridge(features: Any, target: NDArray[np.float32], weights: NDArray[np.float32]) -> NDArray[Any]:
    """The predictions of a weighted ridge regression with an intercept, solved in its dual form.

    A weight of 0 holds a row out with no copy of the features. That and the import of scikit-learn's `Ridge`
    took longer than the solving (`python -m benchmarks.audit --solvers`).
    """
    roots, shares = np.sqrt(weights), weights / weights.sum()

    def predicted(dual: NDArray[Any]) -> Any:
        scaled = roots * dual
        uncentred = features @ (features.T @ (scaled - shares * scaled.sum()))
        return uncentred - shares @ uncentred

    system = LinearOperator((len(target),) * 2, lambda dual: roots * predicted(dual) + dual, dtype=np.float32)
    dual, _ = cg(system, roots * (target - shares @ target), rtol=_TOLERANCE)
    return np.asarray(predicted(dual) + shares @ target)
