"""Screening and rounds of annotation, in sentences for the card and the report."""

from curate.annotation.agreement.coefficients import Estimate
from curate.annotation.agreement.report import AgreementReport
from curate.annotation.facts import RoundFacts
from curate.console.wording import counted
from curate.curation.release.method import TASKS
from curate.schemas.annotation import ScreeningResults

_METHODS = {"majority": "majority vote", "reliability": "a model of each annotator's reliability"}


def coefficients(agreement: AgreementReport) -> dict[str, Estimate]:
    return {
        "Fleiss' kappa": agreement.fleiss_kappa,
        "Krippendorff's alpha": agreement.krippendorff_alpha,
        "Gwet's AC1": agreement.gwet_ac1,
        "Observed agreement": agreement.observed,
    }


def question(round_: RoundFacts) -> str:
    return TASKS.get(round_.form.field, round_.form.task)


def describe_round(round_: RoundFacts) -> str:
    agreement = round_.agreement
    sentences = [
        f"{counted(len(agreement.annotators), 'annotator')} gave {counted(agreement.answers, 'answer')} "
        f"on {counted(agreement.items, 'item')} ({question(round_)})."
    ]
    if round_.unscreened:
        sentences.append(f"{len(round_.unscreened):,} of them are not known to have passed screening.")
    if round_.method:
        sentences.append(f"Items were decided by {_METHODS[round_.method]}, and {round_.ties:,} stayed tied.")
    if round_.method and round_.form.field == "label":
        sentences.append(
            f"The decision went against the row's own label in {counted(round_.conflicts, 'item')}."
        )
    if round_.is_open:
        sentences.append("The round is still open.")
    return " ".join(sentences)


def describe_screening(screening: ScreeningResults) -> str:
    passed = sum(candidate.passed for candidate in screening.candidates)
    return (
        f"Screening scored {counted(len(screening.candidates), 'candidate')} on items with known labels. "
        f"To pass, a candidate had to score above {screening.pass_mark:.0%}, and {passed:,} did."
    )
