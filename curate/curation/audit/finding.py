"""What one check returns, and the tests that keep chance from becoming a finding."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array, issparse

from curate.console.wording import percent
from curate.curation.audit.rows import Rows
from curate.schemas.audit import NOT_MEASURED, Severity

WARN_AT, FAIL_AT = 0.2, 0.5
"""How far a score lies on the way from chance to perfect: 0.60 and 0.75 for two classes."""
STANDARD_ERRORS = 4.0
FALSE_ALARMS = 0.001
FEWEST_ROWS_A_CLASS = 5
MOST_CLASSES = 100


@dataclass(frozen=True)
class Finding:
    severity: Severity
    score: float | None
    finding: str
    advice: str = ""
    examples: list[str] = field(default_factory=list)
    rows: Mapping[str, str] = field(default_factory=dict)
    """A detail for the id of each flagged row."""
    chance: float | None = None
    scores: dict[str, float] = field(default_factory=dict)
    leaves_a_risk: bool = False


def not_measured(reason: str, *, risky: bool = False) -> Finding:
    """With `risky`, the fault may be there unseen. Without it, there is nothing in which it could be."""
    return Finding(NOT_MEASURED, None, f"Not measured: {reason}.", leaves_a_risk=risky)


def flagged(frame: pd.DataFrame, details: "pd.Series[str] | str") -> dict[str, str]:
    """The frame's rows with one detail, or those of its rows that `details` has a detail for."""
    if isinstance(details, str):
        return dict.fromkeys(frame["id"].tolist(), details)
    return dict(zip(frame.loc[details.index, "id"].tolist(), details.tolist(), strict=True))


@dataclass(frozen=True)
class Skill:
    """How well predictions for rows that a model has not seen match their labels."""

    score: float
    chance: float
    significant: bool
    right: NDArray[np.float64]
    """The probability that each row's own label got."""

    @property
    def lift(self) -> float:
        return (self.score - self.chance) / (1 - self.chance)

    @property
    def severity(self) -> Severity:
        if not self.significant or self.lift < WARN_AT:
            return "ok"
        return "fail" if self.lift >= FAIL_AT else "warn"


def skill(rows: Rows, probabilities: NDArray[np.float64]) -> Skill:
    """Balanced accuracy over the classes that have rows enough, counting each group once."""
    sizes = rows.class_sizes
    scored = sizes >= FEWEST_ROWS_A_CLASS
    own = probabilities[np.arange(len(rows.codes)), rows.codes]
    best = probabilities >= probabilities.max(axis=1, keepdims=True) - 1e-9
    credit = best[np.arange(len(own)), rows.codes] / best.sum(axis=1)
    recalls = np.bincount(rows.codes, credit * rows.weights, len(sizes))[scored] / sizes[scored]
    score, chance = float(recalls.mean().round(9)), 1 / len(recalls)
    # The widest that the error can be, whatever the classifier predicts.
    standard_error = np.sqrt((0.25 / sizes[scored]).sum()) / len(recalls)
    return Skill(score, chance, bool(score - chance >= STANDARD_ERRORS * standard_error), own)


def why_classes_cannot_be_compared(rows: Rows) -> str | None:
    if len(rows.classes) > MOST_CLASSES:
        return f"it compares at most {MOST_CLASSES} classes, and there are {len(rows.classes):,}"
    if (rows.class_sizes >= FEWEST_ROWS_A_CLASS).sum() < 2:
        return f"it needs two classes of at least {FEWEST_ROWS_A_CLASS} different texts"
    return None


@dataclass(frozen=True)
class Leaning:
    """For each of some traits of rows: the class that has it most often, against all the others."""

    label: NDArray[Any]
    share: NDArray[np.float64]
    share_elsewhere: NDArray[np.float64]
    significant: NDArray[np.bool_]
    has_others: bool

    def sentence(self, trait: int = 0) -> str:
        elsewhere = f", {percent(self.share_elsewhere[trait])} of the others" if self.has_others else ""
        return f"{percent(self.share[trait])} of {self.label[trait]} rows{elsewhere}"


def leaning(rows: Rows, traits: Any) -> Leaning:
    """`traits` is a dense or sparse matrix of 0 and 1, with a row for each row of the sample."""
    counts = traits.T @ csr_array((rows.weights, (np.arange(len(rows.codes)), rows.codes)))
    return leaning_of_counts(rows.classes, rows.class_sizes, counts.toarray() if issparse(counts) else counts)


def leaning_of_counts(classes: NDArray[Any], sizes: NDArray[Any], counts: NDArray[Any]) -> Leaning:
    """A likelihood-ratio test, corrected for the number of traits and of classes."""
    counts = counts.round(6)
    top = (counts / sizes * (sizes >= FEWEST_ROWS_A_CLASS)).argmax(axis=1)
    inside, total, size = counts[np.arange(len(top)), top], counts.sum(axis=1), sizes[top]
    others = sizes.sum() - size
    evidence = (
        _log_likelihood(inside, size)
        + _log_likelihood(total - inside, others)
        - _log_likelihood(total, sizes.sum())
    )
    significant = evidence >= np.log(max(counts.size, 1) / FALSE_ALARMS)
    elsewhere = (total - inside) / np.maximum(others, 1)
    return Leaning(classes[top], inside / size, elsewhere, significant, len(classes) > 1)


def uneven(rows: Rows, has_trait: ArrayLike) -> str | None:
    """The shares by class, if one class has the trait clearly more often than the others."""
    found = leaning(rows, np.asarray(has_trait, np.float32)[:, None])
    clear = found.share[0] >= min(2 * found.share_elsewhere[0], found.share_elsewhere[0] + WARN_AT)
    return found.sentence() if found.significant[0] and clear else None


def _log_likelihood(hits: NDArray[Any], trials: NDArray[Any]) -> NDArray[np.float64]:
    rate = (hits / np.maximum(trials, 1)).clip(1e-12, 1 - 1e-12)
    likelihood: NDArray[np.float64] = hits * np.log(rate) + (trials - hits) * np.log1p(-rate)
    return likelihood
