"""Likely label errors: rows that a model, trained without them, confidently gives another label."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curate.console.wording import counted, percent
from curate.curation.audit.finding import Finding, flagged, not_measured, skill
from curate.curation.audit.rows import Rows
from curate.modelling.logistic import fit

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
    from sklearn.linear_model import Ridge

    from curate.text.ngrams import Ngrams, Tfidf

    opening = max(_SHORTEST_OPENING, _CHARACTERS_READ // len(rows.sample))
    openings = rows.sample["text"].str.slice(0, opening)
    features = Tfidf(Ngrams(words=(1, 1), chars=(4, 4), min_df=2)).fit_transform(openings)
    targets = (rows.codes[:, None] == np.arange(len(rows.classes))).astype(np.float32)
    targets = targets[:, 1:] if len(rows.classes) == 2 else targets
    importance = (len(targets) / len(rows.classes) / np.bincount(rows.codes))[rows.codes]
    folds = rows.folds
    margins = np.zeros(targets.shape)
    for fold in np.unique(folds) if features.shape[1] else ():
        held_out = folds == fold
        model = Ridge(solver="sparse_cg", tol=0.01)
        model.fit(features[~held_out], targets[~held_out], importance[~held_out])
        margins[held_out] = model.predict(features[held_out]).reshape(-1, targets.shape[1])
    scaled: NDArray[np.float64] = (margins - margins.mean(axis=0)) / (margins.std(axis=0) + 1e-9)
    return scaled
