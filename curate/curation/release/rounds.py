"""Rounds of annotation as outsiders may see them: figures and pseudonyms, and nothing that people typed."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from curate.schemas.annotation import Round
from curate.store.summaries import read_summaries
from curate.store.workspace import Workspace

_COEFFICIENTS = {
    "fleiss_kappa": "Fleiss' kappa",
    "krippendorff_alpha": "Krippendorff's alpha",
    "gwet_ac1": "Gwet's AC1",
    "observed": "Observed agreement",
}
_OTHER_REASONS = "reasons in their own words"
_MOST_PAIRS = 45


class Estimate(NamedTuple):
    value: float | None
    low: float | None
    high: float | None
    undefined: str | None


class Annotator(NamedTuple):
    name: str
    answers: int
    unscreened: bool
    screening: float | None
    gold_items: int | None
    accuracy: float | None
    fake_f1: float | None


class Pair(NamedTuple):
    first: str
    second: str
    shared: int
    kappa: float | None


class Dispute(NamedTuple):
    id: str
    votes: dict[str, int]


@dataclass(frozen=True)
class PublicRound:
    name: str
    sentence: str
    annotators: list[Annotator]
    agreement: dict[str, Estimate]
    """Empty until the round's agreement has been measured."""
    pairs: list[Pair]
    reasons: dict[str, dict[str, float]]
    disputed: list[Dispute]
    listed_reasons: list[str]
    private_name: str
    """This and the keys of `pseudonyms` are for looking up answers. A round is often named after a person."""
    pseudonyms: dict[str, str]


def public_rounds(workspace: Workspace, field: str | None = None) -> list[PublicRound]:
    """The labelling rounds that have answers, or those of them that decide one field."""
    plans = workspace.db.execute(
        "SELECT plan, is_open FROM rounds WHERE kind = 'labelling' AND name IN (SELECT round FROM answers) "
        "ORDER BY rowid"
    )
    rounds = [Round.model_validate_json(plan).model_copy(update={"is_open": bool(on)}) for plan, on in plans]
    people = workspace.db.execute(
        """SELECT annotator FROM seats JOIN rounds ON name = round WHERE kind = 'labelling'
        GROUP BY annotator ORDER BY min(seats.id)"""
    )
    pseudonyms = {person: f"annotator-{number:02}" for number, (person,) in enumerate(people, 1)}
    agreements, closings = read_summaries(workspace, "agreement"), read_summaries(workspace, "round")
    return [
        _public(workspace, round_, number, pseudonyms, agreements.get(round_.name), closings.get(round_.name))
        for number, round_ in enumerate(rounds, 1)
        if field in (None, round_.form.field)
    ]


def _public(
    workspace: Workspace,
    round_: Round,
    number: int,
    pseudonyms: dict[str, str],
    agreement: dict[str, Any] | None,
    closing: dict[str, Any] | None,
) -> PublicRound:
    measured, closed = agreement or {}, closing or {}
    annotators = _annotators(workspace, round_, pseudonyms, measured, closed)
    listed = [reason for choice in round_.form.choices for reason in choice.reasons]
    reasons: dict[str, dict[str, float]] = {}
    for given in measured.get("reasons", ()):
        shares = reasons.setdefault(given["label"], {})
        reason = given["reason"] if given["reason"] in listed else _OTHER_REASONS
        shares[reason] = shares.get(reason, 0) + given["share"]
    return PublicRound(
        name=f"round-{number}",
        sentence=_sentence(workspace, round_, annotators, measured, closed),
        annotators=annotators,
        agreement={
            title: Estimate(*(measured[name][field] for field in Estimate._fields))
            for name, title in _COEFFICIENTS.items()
            if name in measured
        },
        pairs=sorted(
            Pair(min(names), max(names), pair["items"], pair["kappa"])
            for pair in measured.get("pairs", [])[:_MOST_PAIRS]
            for names in [(pseudonyms[pair["first"]], pseudonyms[pair["second"]])]
        ),
        reasons=reasons,
        disputed=[Dispute(item["item"], item["votes"]) for item in measured.get("disputed", ())],
        listed_reasons=listed,
        private_name=round_.name,
        pseudonyms=pseudonyms,
    )


def _annotators(
    workspace: Workspace,
    round_: Round,
    pseudonyms: dict[str, str],
    measured: dict[str, Any],
    closed: dict[str, Any],
) -> list[Annotator]:
    scores = {score["worker"]: score for score in measured.get("annotators", ())}
    screening = {candidate["name"]: candidate["accuracy"] for candidate in closed.get("screening", ())}
    seats = workspace.db.execute(
        """SELECT annotator, count(*), waiver IS NOT NULL FROM seats JOIN judgments ON seat = seats.id
        WHERE round = ? AND is_current AND label IS NOT NULL GROUP BY seats.id""",
        [round_.name],
    )
    return sorted(
        Annotator(
            *(pseudonyms[person], answers, bool(waived), screening.get(person)),
            *(scores.get(person, {}).get(figure) for figure in ("gold_items", "accuracy", "fake_f1")),
        )
        for person, answers, waived in seats
    )


def _sentence(
    workspace: Workspace,
    round_: Round,
    annotators: list[Annotator],
    measured: dict[str, Any],
    closed: dict[str, Any],
) -> str:
    query = "SELECT count(DISTINCT seq) FROM answers WHERE round = ?"
    (items,) = workspace.db.execute(query, [round_.name]).fetchone()
    question = "fake or authentic" if round_.form.field == "label" else round_.form.task
    answers, unscreened = (
        sum(each.answers for each in annotators),
        sum(each.unscreened for each in annotators),
    )
    people = "One annotator" if len(annotators) == 1 else f"{len(annotators):,} annotators"
    sentences = [f"{people} gave {answers:,} answers on {items:,} items ({question})."]
    if any(each.screening is not None for each in annotators):
        sentences.append(f"To pass screening, a candidate had to score above {closed['pass_mark']:.0%}.")
    if unscreened:
        sentences.append(f"{unscreened:,} of them took part without having passed screening.")
    if closed:
        method = (
            "majority vote" if closed["method"] == "majority" else "a model of each annotator's reliability"
        )
        sentences.append(
            f"Labels were decided by {method}; {closed['ties']:,} items were tied, and "
            f"{closed['conflicts']:,} went against the label that the row came with."
        )
    if round_.is_open:
        sentences.append("The round is still open.")
    if not measured:
        sentences.append("Its agreement has not been measured.")
    return " ".join(sentences)
