"""Agreement beyond chance, for any number of answers an item.

Each coefficient is (observed - chance) / (1 - chance), as in Gwet's Handbook of Inter-Rater Reliability,
and its standard error is his linearised one, which treats the items as the sample.
`weights`, labels by labels, says how far two labels agree, from 0 to 1. Without it, only equal labels agree.
"""

import numpy as np
from scipy.special import stdtrit
from statsmodels.stats import inter_rater

from curate.annotation.agreement.votes import Floats
from curate.schemas.articles import Record

NO_OVERLAP = "no item has answers from two annotators"
ONE_LABEL = "every answer is the same label, so chance alone explains the agreement"


class Estimate(Record):
    """A value with its 95% interval. One item gives a value but no interval."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    standard_error: float | None = None
    undefined: str | None = None
    """Why there is no value."""


def observed_agreement(counts: Floats) -> Estimate:
    """The share of pairs of answers to one item that agree, averaged over items."""
    shared = _shared(counts)
    if not len(shared):
        return Estimate(undefined=NO_OVERLAP)
    agreement = item_agreement(shared)
    return _estimate(float(agreement.mean()), 0.0, agreement, len(shared))


def fleiss_kappa(counts: Floats, weights: Floats | None = None) -> Estimate:
    if reason := _why_undefined(counts, counts):
        return Estimate(undefined=reason)
    shares = counts / counts.sum(axis=1, keepdims=True)
    estimate = _beyond_chance(counts, shares @ _weighted(shares.mean(axis=0), weights), weights)
    if weights is not None or np.ptp(counts.sum(axis=1)):
        return estimate
    return estimate.model_copy(update={"value": float(inter_rater.fleiss_kappa(counts))})


def gwet_ac1(counts: Floats) -> Estimate:
    if not len(_shared(counts)):
        return Estimate(undefined=NO_OVERLAP)
    if counts.shape[1] < 2:
        return Estimate(undefined=ONE_LABEL)
    shares = counts / counts.sum(axis=1, keepdims=True)
    return _beyond_chance(counts, shares @ (1 - shares.mean(axis=0)) / (counts.shape[1] - 1))


def krippendorff_alpha(counts: Floats, weights: Floats | None = None) -> Estimate:
    shared = _shared(counts)
    if reason := _why_undefined(counts, shared):
        return Estimate(undefined=reason)
    answers = shared.sum(axis=1)
    weight = answers / answers.mean()
    prevalence = shared.sum(axis=0) / answers.sum()
    chance = float(prevalence @ _weighted(prevalence, weights))
    agreement = item_agreement(shared, weights) * weight
    observed = float(agreement.mean())
    plain = (observed - chance) / (1 - chance)
    item_chance = shared @ _weighted(prevalence, weights) / answers.mean() - chance * (weight - 1)
    influence = agreement - observed * (weight - 1) - 2 * (1 - plain) * item_chance
    corrected = observed + (1 - observed) / answers.sum()
    return _estimate((corrected - chance) / (1 - chance), chance, influence / (1 - chance), len(shared))


def cohen_kappa(table: Floats, weights: Floats | None = None) -> Estimate:
    """From the contingency table of two annotators."""
    if not (items := int(table.sum())):
        return Estimate(undefined=NO_OVERLAP)
    first, second = table.sum(axis=1) / items, table.sum(axis=0) / items
    weights = np.eye(len(table)) if weights is None else weights
    if (chance := float(first @ weights @ second)) == 1:
        return Estimate(undefined=ONE_LABEL)
    kappa = (float((table * weights).sum()) / items - chance) / (1 - chance)
    by_cell = weights - (1 - kappa) * ((weights @ second)[:, None] + first @ weights)
    return _estimate(kappa, chance, np.repeat(by_cell, table.astype(int).ravel()) / (1 - chance), items)


def distance_weights(places: Floats, power: int) -> Floats:
    """Labels agree less the further apart their places are: linearly, or with a power of 2 quadratically."""
    distances = np.abs(places[:, None] - places) ** power
    weights: Floats = 1 - distances / (distances.max() or 1)
    return weights


def ordinal_weights(counts: Floats, places: Floats) -> Floats:
    """Krippendorff's ordinal metric, in which a label's place is the mean rank of its answers."""
    answers = _shared(counts).sum(axis=0)
    return distance_weights((places[:, None] > places) @ answers + answers / 2, 2)


def item_agreement(counts: Floats, weights: Floats | None = None) -> Floats:
    """Each item's share of agreeing pairs; 0 for an item with one answer."""
    answers = counts.sum(axis=1)
    agreeing = (counts * (_weighted(counts, weights) - 1)).sum(axis=1)
    agreement: Floats = agreeing / np.maximum(answers * (answers - 1), 1)
    return agreement


def wilson_interval(share: float, trials: float, critical: float = 1.959964) -> tuple[float, float]:
    spread = critical**2 / trials
    half = float(np.sqrt(spread * (share * (1 - share) + spread / 4)))
    low, high = ((share + spread / 2 + side) / (1 + spread) for side in (-half, half))
    return max(0.0, low), min(1.0, high)


def _weighted(counts: Floats, weights: Floats | None) -> Floats:
    return counts if weights is None else counts @ weights


def _shared(counts: Floats) -> Floats:
    return np.compress(counts.sum(axis=1) >= 2, counts, axis=0)


def _why_undefined(counts: Floats, used: Floats) -> str | None:
    if not len(_shared(counts)):
        return NO_OVERLAP
    return ONE_LABEL if np.count_nonzero(used.sum(axis=0)) < 2 else None


def _beyond_chance(counts: Floats, item_chance: Floats, weights: Floats | None = None) -> Estimate:
    is_shared = counts.sum(axis=1) >= 2
    chance = float(item_chance.mean())
    by_item = (item_agreement(counts, weights) - chance * is_shared) / is_shared.mean() / (1 - chance)
    value = float(by_item.mean())
    influence = by_item - 2 * (1 - value) * item_chance / (1 - chance)
    return _estimate(value, chance, influence, int(is_shared.sum()))


def _estimate(value: float, chance: float, influence: Floats, shared_items: int) -> Estimate:
    """Wilson's interval on the scale of observed agreement, at the sample size that the error implies.

    On large rounds this is value ± 1.96 errors. On small ones it neither passes 1 nor shrinks to a point.
    """
    if shared_items < 2:
        return Estimate(value=value)
    error = float(influence.std(ddof=1) / np.sqrt(len(influence)))
    observed = min(max(chance + value * (1 - chance), 0.0), 1.0)
    variance = observed * (1 - observed)
    trials = variance / (error * (1 - chance)) ** 2 if min(error, variance) > 1e-9 else shared_items
    ends = wilson_interval(observed, trials, float(stdtrit(shared_items - 1, 0.975)))
    low, high = ((end - chance) / (1 - chance) for end in ends)
    return Estimate(value=value, low=min(max(low, -1.0), value), high=max(high, value), standard_error=error)
