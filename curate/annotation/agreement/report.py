"""Everything that `curate agreement` reports about a set of answers."""

import numpy as np
import pandas as pd

from curate.annotation.agreement import coefficients
from curate.annotation.agreement.coefficients import Estimate
from curate.annotation.agreement.gold import AnnotatorScore, score_annotators
from curate.annotation.agreement.pairs import Pair, contingency_table, pair_kappas
from curate.annotation.agreement.scales import places_on
from curate.annotation.agreement.votes import Votes, encode, given_answers, is_filled
from curate.schemas.annotation import Scale
from curate.schemas.articles import Record

MOST_DISPUTED = 10


class ReasonShare(Record):
    label: str
    reason: str
    answers: int
    share: float
    """Among the answers with this label that give a reason."""


class Dispute(Record):
    item: str
    votes: dict[str, int]
    headline: str | None = None


class AgreementReport(Record):
    items: int
    annotator_count: int | None
    answers: int
    labels: dict[str, int]
    observed: Estimate
    fleiss_kappa: Estimate
    krippendorff_alpha: Estimate
    gwet_ac1: Estimate
    cohen_kappa: Estimate | None
    """Only where there are exactly two annotators."""
    ordinal_alpha: Estimate | None = None
    weighted_kappa: Estimate | None = None
    """Only for ordered ratings. The kappa is Cohen's for two annotators, and otherwise Fleiss'."""
    pairs: list[Pair]
    annotators: list[AnnotatorScore]
    reasons: list[ReasonShare]
    disputed_items: int
    disputed: list[Dispute]
    """The items with the least agreement."""
    notes: list[str]

    def estimates(self) -> dict[str, Estimate]:
        named = {
            "Fleiss' kappa": self.fleiss_kappa,
            "Krippendorff's alpha": self.krippendorff_alpha,
            "Gwet's AC1": self.gwet_ac1,
            "Cohen's kappa": self.cohen_kappa,
            "Ordinal alpha": self.ordinal_alpha,
            "Weighted kappa": self.weighted_kappa,
            "Observed agreement": self.observed,
        }
        return {name: estimate for name, estimate in named.items() if estimate}


def measure_agreement(judgments: pd.DataFrame, scale: Scale | None = None) -> AgreementReport:
    """`judgments` has a row an answer: `item`, `worker`, `label`, and optionally `reason` and `truth`."""
    answers = given_answers(judgments)
    votes = encode(answers)
    counts = votes.counts
    disputed = np.flatnonzero(np.count_nonzero(counts, axis=1) > 1)
    order = np.lexsort((-counts[disputed].sum(axis=1), coefficients.item_agreement(counts[disputed])))
    table = contingency_table(votes) if len(votes.workers) == 2 else None
    weights = ordinal_alpha = weighted_kappa = None
    notes = list(judgments.attrs.get("notes", ()))
    if scale and (scale.order or scale.ordinal):
        places = places_on(scale, list(map(str, votes.labels)))
        weights = coefficients.distance_weights(places, 2 if scale.weights == "quadratic" else 1)
        ordinal_alpha = coefficients.krippendorff_alpha(counts, coefficients.ordinal_weights(counts, places))
        weighted_kappa = (
            coefficients.fleiss_kappa(counts, weights)
            if table is None
            else coefficients.cohen_kappa(table, weights)
        )
        ranked = " < ".join(map(str, votes.labels[places.argsort()]))
        notes.append(f"The order is {ranked}. The weighted kappa has {scale.weights} weights.")
    return AgreementReport(
        items=len(votes.items),
        annotator_count=len(votes.workers) or None,
        answers=len(answers),
        labels=_by_label(votes, counts.sum(axis=0).tolist()),
        observed=coefficients.observed_agreement(counts),
        fleiss_kappa=coefficients.fleiss_kappa(counts),
        krippendorff_alpha=coefficients.krippendorff_alpha(counts),
        gwet_ac1=coefficients.gwet_ac1(counts),
        cohen_kappa=None if table is None else coefficients.cohen_kappa(table),
        ordinal_alpha=ordinal_alpha,
        weighted_kappa=weighted_kappa,
        pairs=pair_kappas(votes, weights),
        annotators=score_annotators(answers),
        reasons=_reason_shares(answers),
        disputed_items=len(disputed),
        disputed=[
            Dispute(item=str(votes.items[item]), votes=_by_label(votes, counts[item].tolist()))
            for item in disputed[order[:MOST_DISPUTED]]
        ],
        notes=notes,
    )


def _by_label(votes: Votes, counts: list[float]) -> dict[str, int]:
    ranked = sorted(zip(votes.labels, counts, strict=True), key=lambda pair: -pair[1])
    return {str(label): int(count) for label, count in ranked if count}


def _reason_shares(answers: pd.DataFrame) -> list[ReasonShare]:
    if "reason" not in answers:
        return []
    given = answers.loc[is_filled(answers["reason"]), ["label", "reason"]].astype("str")
    return [
        ReasonShare(label=str(label), reason=str(reason), answers=count, share=count / len(rows))
        for label, rows in given.groupby("label")
        for reason, count in rows["reason"].value_counts().items()
    ]
