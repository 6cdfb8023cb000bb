"""What the report and the data set card may say of the rounds, computed from the stored answers."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import pandas as pd

from curate.annotation.agreement.report import AgreementReport, measure_agreement
from curate.annotation.candidates import screening_results
from curate.schemas.annotation import Form, Round, ScreeningResults
from curate.store.judgments import answers_of_rounds, round_outcomes
from curate.store.rounds import read_rounds, read_seats
from curate.store.summaries import read_summaries
from curate.store.workspace import Workspace

OWN_WORDS = "reasons in their own words"


@dataclass(frozen=True)
class RoundFacts:
    """People have pseudonyms here, and nothing that they typed is kept."""

    name: str
    """`round-1` and so on, by order. The round's own name is often a person's."""
    form: Form
    is_open: bool
    answers: pd.DataFrame
    agreement: AgreementReport
    unscreened: list[str]
    method: str | None
    """`reliability` or `majority`; None while the round is open."""
    ties: int
    conflicts: int
    """Items on which the annotators went against the label that the row came with."""


def round_facts(
    workspace: Workspace, field: str | None = None, ids: Iterable[str] | None = None
) -> list[RoundFacts]:
    """The labelling rounds that decide this field and have answers about these rows. None stands for all."""
    rows, names = None if ids is None else set(ids), pseudonyms(workspace)
    closings, facts = read_summaries(workspace, "round"), []
    for number, round_ in enumerate(read_rounds(workspace, "labelling"), 1):
        if field not in (None, round_.form.field):
            continue
        answers = _public_answers(workspace, round_, rows)
        if answers.empty:
            continue
        decided = round_outcomes(workspace, round_.name)
        outcomes = [decided[item] for item in decided.keys() & set(answers["item"])]
        waived = {names[seat.annotator] for seat in read_seats(workspace, round_) if seat.waiver}
        facts.append(
            RoundFacts(
                name=f"round-{number}",
                form=round_.form,
                is_open=round_.is_open,
                answers=answers,
                agreement=measure_agreement(answers),
                unscreened=sorted(waived & set(answers["worker"])),
                method=None if round_.is_open else closings.get(round_.name, {}).get("method"),
                ties=sum(outcome.value is None for outcome in outcomes),
                conflicts=sum(outcome.is_conflict for outcome in outcomes),
            )
        )
    return facts


def public_screening(workspace: Workspace) -> ScreeningResults:
    """The candidates who have a score, under their pseudonyms."""
    results, names = screening_results(workspace), pseudonyms(workspace)
    scored = [score for score in results.candidates if score.attempts]
    public = {
        "candidates": [score.model_copy(update={"name": names[score.name]}) for score in scored],
        "selected": [names[name] for name in results.selected],
        "advice": [],
    }
    return results.model_copy(update=public)


def pseudonyms(workspace: Workspace) -> dict[str, str]:
    """Numbered in the order that they came, those of labelling rounds first."""
    labelling = {round_.name for round_ in read_rounds(workspace, "labelling")}
    seats = sorted(read_seats(workspace), key=lambda seat: seat.round not in labelling)
    names = dict.fromkeys(seat.annotator for seat in seats)
    return {name: f"annotator-{number:02}" for number, name in enumerate(names, 1)}


def _public_answers(workspace: Workspace, round_: Round, ids: Collection[str] | None) -> pd.DataFrame:
    answers = answers_of_rounds(workspace, [round_.name]).drop(columns="wording")
    if ids is not None:
        answers = answers[answers["item"].isin(ids)]
    listed = [reason for choice in round_.form.choices for reason in choice.reasons]
    return answers.assign(
        worker=answers["worker"].map(pseudonyms(workspace)).astype("str"),
        reason=answers["reason"].where(answers["reason"].isin(listed) | answers["reason"].isna(), OWN_WORDS),
    ).sort_values(["item", "worker"], ignore_index=True)
