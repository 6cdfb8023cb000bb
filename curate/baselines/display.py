"""Results and predictions in the terminal."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import groupby

from curate.baselines.tables import interval_text, score_text
from curate.console.terminal import show, show_paragraph, show_table
from curate.console.wording import counted, shortened, tallied
from curate.curation.advice import show_next_step
from curate.schemas.evaluation import CHECKED, Comparison, Evaluation, Prediction, PredictionReport, RunList
from curate.schemas.runs import CROSS_VALIDATION, Scores, floor_verdict, typed_settings
from curate.store.command_lines import command_line
from curate.store.workspace import Workspace

_SLICE_TITLES = {"source": "source", "length": "characters", "fake_kind": "kind of fake"}
_SHARES = {"unknown_share": "of tokens are unknown", "truncated_share": "of texts are truncated"}
_MOST_CLASSES_ACROSS = 6
_CURVE = {
    "all": "all rows",
    "half_the_rows": "half of them",
    "half_the_publishers": "half, from few publishers",
}
_PUBLISHERS_SHOWN = 5
_ROWS_SHOWN = 20
_WORDS_SHOWN = 3
_excerpt = partial(shortened, longest=26)


def show_evaluation(workspace: Workspace, evaluation: Evaluation, *, details: bool) -> None:
    show_results(evaluation.results)
    learnt = [result for result in evaluation.results if not result.floor]
    for result in learnt:
        if details or len(learnt) == 1:
            _show_classes(result)
        if details:
            slices = [(_SLICE_TITLES[s.by], s.value, s.n, s.accuracy, s.macro_f1) for s in result.slices]
            show_table(["by", "", "n", "accuracy", "macro F1"], slices)
    _show_unseen(learnt, details=details)
    if evaluation.comparisons:
        show_comparisons(evaluation.comparisons)
    for result in learnt:
        shares = [
            f"{result.diagnostics[key]:.1%} {text}"
            for key, text in _SHARES.items()
            if key in result.diagnostics
        ]
        if shares:
            show(f"{result.title}, {result.test}: {'; '.join(shares)}.")
        if not result.diagnostics.get("training", {}).get("learnt", True):
            show_paragraph(
                f"{result.title} learnt nothing: its loss stayed at that of guessing. Try more epochs, a "
                "higher learning_rate, or an encoder that knows the language."
            )
    for result in {result.run: result for result in learnt if result.searched}.values():
        choices = Counter(map(typed_settings, result.searched)).most_common()
        told = [f"{choice} ({times} of {len(result.searched)} fits)" for choice, times in choices]
        show(f"{result.title} chose {'; '.join(told) if len(choices) > 1 else choices[0][0]}.")
    for test, ids in evaluation.missed_by_all.items():
        if ids and len({result.run for result in learnt}) > 1:
            show(f"{test}: every model gets {len(ids):,} rows wrong. --errors FILE.csv writes them out.")
    _show_next_step(workspace, evaluation.results, details=details)


def show_results(results: Sequence[Scores], *, with_runs: bool = False) -> None:
    ordered = sorted(results, key=lambda result: (result.splits, result.test))
    for (splits, test), grouped in groupby(ordered, lambda result: (result.splits, result.test)):
        same = list(grouped)
        rows = [
            (
                result.run if with_runs else result.title,
                result.accuracy,
                score_text(result, "macro_f1"),
                interval_text(result, "macro_f1"),
                result.unseen_macro_f1,
                *(() if with_runs else (result.mcc,)),
                result.roc_auc,
            )
            for result in same
        ]
        scores = ["accuracy", "macro F1", "95% interval", "unseen", *([] if with_runs else ["MCC"]), "AUC"]
        where = "cross-validation" if test == CROSS_VALIDATION else test
        title = f"Splits {splits}, {where}: {same[0].n:,} rows"
        show_table(["run" if with_runs else "model", *scores], rows, title)
        for verdict in filter(None, (floor_verdict(result, same) for result in same)):
            show_paragraph(verdict)


def show_runs(workspace: Workspace, found: RunList) -> None:
    show_results(found.results, with_runs=True)
    for result in {result.run: result for result in found.results if result.changed}.values():
        show(f"{result.run} is {result.title}")
    for name, changes in found.out_of_date.items():
        show_paragraph(f"Since the splits {name} were built: {changes}. These scores are from before that.")
    if others := found.other_versions:
        show_paragraph(
            f"Older versions have runs too: {', '.join(others)}. Give --splits {others[0]} to list them."
        )
    if found.results:
        show("To see whether two of them differ, give their names to `curate compare`.")
    else:
        show("These splits have no runs.")
        show_next_step(workspace)


def show_prediction(prediction: Prediction) -> None:
    if checked := prediction.checked:
        show_paragraph(f"A similar claim has been checked, and was rated {checked.rating or checked.label}:")
        for line in filter(None, (checked.claim, checked.url, checked.caution)):
            show_paragraph(line, "  ")
        show("The model alone says:")
    if prediction.label:
        kind = "probability" if prediction.calibrated else "uncalibrated probability"
        show(f"{prediction.label} ({kind} {prediction.probability:.3f})")
    if prediction.reason:
        verdict = "Do not rely on this label." if prediction.label else "No label."
        show_paragraph(f"{verdict} This text is unlike those that the model learnt from. {prediction.reason}")
    if prediction.words:
        show(f"Words that weighed most: {', '.join(prediction.words)}")
    show(f"Run: {prediction.run}, trained on the splits {prediction.splits}")
    if not (prediction.label or prediction.checked):
        show("`curate search TEXT --checked` looks for a fact-check. --anyway gives the model's guess.")


def show_predictions(report: PredictionReport, *, stored: bool) -> None:
    if report.predictions:
        for row in report.predictions[:_ROWS_SHOWN]:
            if row.get(CHECKED + "id"):
                verdict, link = row[CHECKED + "rating"] or row[CHECKED + "label"], row[CHECKED + "url"] or ""
                show_paragraph(f"{_excerpt(row['text'])} is like a checked claim, rated {verdict}. {link}")
                if caution := row[CHECKED + "caution"]:
                    show_paragraph(caution, "  ")
        rows = [
            (row["label"], row["probability"], _excerpt(row["text"]), " ".join(row["words"][:_WORDS_SHOWN]))
            for row in report.predictions[:_ROWS_SHOWN]
        ]
        show_table(["predicted", "probability", "text", "top words"], rows)
    refused = report.rows - report.without_text - sum(report.labels.values())
    counts = {**report.labels, "without a label": refused, "without text": report.without_text}
    tally = tallied(counts.items())
    show(f"{report.rows:,} rows: {tally}." if report.rows else "There are no rows to predict.")
    for reason, count in report.unlike.items():
        show_paragraph(f"Unlike the training texts: {counted(count, 'row')}. {reason}")
    if report.checked:
        show(f"Similar to a checked claim: {counted(report.checked, 'row')}. See the columns {CHECKED}*.")
    show(f"Run: {report.run}, trained on the splits {report.splits}")
    if not report.calibrated:
        show("Its probabilities are not calibrated.")
    if report.output:
        show(f"Wrote {report.output}.")
    elif report.rows > _ROWS_SHOWN:
        show(f"These are the first {_ROWS_SHOWN}. -o FILE.csv writes them all.")
    if stored and report.rows:
        show(
            "To have the least certain rows labelled first, add --pick uncertain to `curate annotate start`."
        )


def show_comparisons(comparisons: Sequence[Comparison]) -> None:
    for (second, test), same in groupby(comparisons, lambda each: (each.second, each.test)):
        rows = [
            (
                each.first,
                f"{each.difference:+.3f}",
                each.only_first_right,
                each.only_second_right,
                _p_text(each.mcnemar_p),
                _p_text(each.t_test.p if each.t_test else None),
            )
            for each in same
        ]
        headers = ["model", comparisons[0].metric, "rows won", "rows lost", "McNemar p", "t-test p"]
        show_table(headers, rows, f"Against {second}, {test}")
    if differing := sum(each.different_texts for each in comparisons):
        show(f"{differing:,} of these rows have a different text in the two runs.")


def _p_text(p: float | None) -> str:
    return "-" if p is None else f"{p:.4f}" if p >= 1e-4 else f"{p:.0e}"


def _show_classes(result: Scores) -> None:
    across = result.classes if len(result.classes) <= _MOST_CLASSES_ACROSS else []
    rows = [
        (name, score.n, score.precision, score.recall, score.f1, *counts[: len(across)])
        for (name, score), counts in zip(result.per_class.items(), result.confusion, strict=True)
    ]
    headers = ["class", "n", "precision", "recall", "F1", *(f"as {name}" for name in across)]
    show_table(headers, rows, f"{result.title}, {result.test}")


def _show_unseen(results: Sequence[Scores], *, details: bool) -> None:
    measured = [result for result in results if result.unseen_macro_f1 is not None]
    for result in measured:
        assert result.unseen is not None
        publishers, curve = result.unseen.publishers, result.unseen.curve
        if details or result.run == measured[0].run:
            shown = publishers if details else publishers[:_PUBLISHERS_SHOWN]
            rows = [(each.publisher, each.n, each.seen_accuracy, each.accuracy) for each in shown]
            title = f"{result.title}, {result.test}: accuracy by publisher, the most errors first"
            show_table(["publisher", "n", "as trained", "publisher unseen"], rows, title)
            if more := len(publishers) - len(shown):
                show(f"--details shows {counted(more, 'more publisher')}.")
        if curve:
            points = [(_CURVE[each.trained_on], each.rows, each.publishers, each.macro_f1) for each in curve]
            title = f"{result.title}, {result.test}: learning curve"
            show_table(["trained on", "rows", "publishers", "unseen F1"], points, title)
            show_paragraph(result.curve_note)
    if measured and (first := measured[0].unseen):
        advice = "" if first.scarce else " Expect that score, not the other, on texts from new publishers."
        show_paragraph(
            "The column 'unseen' is macro F1 on the same rows, each predicted by a model that saw no row "
            f"of its publisher.{advice}"
        )
        if first.without_outlet:
            show(
                f"{counted(first.without_outlet, 'row')} with no outlet count under the name of their import."
            )
        if not first.curve:
            show("To learn whether more rows or more publishers would raise it, add --curve to `evaluate`.")
    for note in dict.fromkeys(result.unseen_note for result in results if result.unseen_note):
        show_paragraph(note)


def _show_next_step(workspace: Workspace, results: Sequence[Scores], *, details: bool) -> None:
    splits = ("--splits", results[0].splits)
    blind = {result.test: result for result in results if result.model == "content-blind"}
    for test, floor in blind.items():
        scores = [result.macro_f1 for result in results if result.test == test and not result.floor]
        if scores and max(scores) <= floor.intervals["macro_f1"][1]:
            if max(scores) > floor.macro_f1:
                show(f"{test}: no model is clearly above the content-blind floor.")
            show(f"`{command_line(workspace, 'audit', *splits)}` looks for shortcuts in the data.")
    if not details:
        show("--details gives scores by source, length and kind of fake.")
    if results[0].test == CROSS_VALIDATION:
        show("The same command without --cv scores the test set and saves a model.")
    else:
        show(f"To label a new text: `{command_line(workspace, 'predict', 'TEXT', *splits)}`")
        show(f"Next: `{command_line(workspace, 'report')}`")
