"""The tables of a release, which the card sets in Markdown and `paper/` in LaTeX."""

from collections.abc import Sequence
from statistics import fmean, median
from typing import Any, NamedTuple

from curate.annotation.facts import RoundFacts
from curate.curation.release.contents import Contents, ReleasedRound
from curate.curation.release.method import class_sizes, interval, name_of_test, without_folders
from curate.curation.release.rounds import coefficients
from curate.schemas.annotation import ScreeningResults
from curate.schemas.runs import Scores


class FigureTable(NamedTuple):
    headings: list[str]
    rows: list[list[Any]]
    text_columns: int = 1
    """The other columns hold figures."""


def lengths_table(contents: Contents) -> FigureTable:
    rows = [
        [label, len(words), round(fmean(words)), round(median(words)), max(words)]
        for label, words in sorted(contents.tally.words.items())
    ]
    return FigureTable(["Class", "Rows", "Mean words", "Median words", "Most words"], rows)


def corpus_table(contents: Contents) -> FigureTable:
    lengths, files = lengths_table(contents), contents.splits
    rows = [[label, *(file.labels.get(label, 0) for file in files), *rest] for label, *rest in lengths.rows]
    total = ["All", *(file.rows for file in files), contents.rows, None, None, None]
    return FigureTable(["Class", *(file.split for file in files), *lengths.headings[1:]], [*rows, total])


def changes_table(contents: Contents) -> FigureTable:
    rows = [
        [each.manifest.version, class_sizes(each.manifest).total(), *each.difference.counts.values()]
        for each in contents.earlier
    ]
    kinds = [kind.capitalize() for kind in contents.earlier[0].difference.counts]
    return FigureTable(["Since version", "Its rows", *kinds], rows)


def round_table(round_: ReleasedRound) -> FigureTable:
    scopes = {"Value": round_.whole}
    if round_.is_partial:
        scopes = {"On the released items": round_.released, "On the whole round": round_.whole}
    rows: dict[str, list[Any]] = {}
    for facts in scopes.values():
        for name, found in coefficients(facts.agreement).items():
            value = "undefined" if found.value is None else found.value
            rows.setdefault(name, [name]).extend([value, interval((found.low, found.high))])
    headings = [heading for scope in scopes for heading in (scope, "95% interval")]
    return FigureTable(["Agreement", *headings], list(rows.values()))


def annotators_table(round_: RoundFacts, screening: ScreeningResults) -> FigureTable:
    screened = {candidate.name: candidate.accuracy for candidate in screening.candidates}
    rows = [
        [each.worker, each.answers, screened.get(each.worker), each.gold_items, each.accuracy]
        for each in round_.agreement.annotators
    ]
    headings = ["Annotator", "Answers", "Screening score", "Items with a known label", "Accuracy on those"]
    return FigureTable(headings, rows)


def results_table(results: Sequence[Scores]) -> FigureTable:
    rows = [
        [
            *(name_of_test(each.test), model_name(each), each.n, each.accuracy, each.macro_f1),
            *(interval(each.intervals.get("macro_f1")), each.unseen_macro_f1, each.mcc, each.roc_auc),
        ]
        for each in results
    ]
    figures = ["Rows", "Accuracy", "Macro F1", "95% interval", "Unseen publishers", "MCC", "ROC-AUC"]
    return FigureTable(["Test set", "Model", *figures], rows, text_columns=2)


def model_name(scores: Scores) -> str:
    return without_folders(scores.title) + (" (floor)" if scores.floor else "")
