"""What the annotation commands print."""

import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from curate.console.terminal import say, show, show_table
from curate.schemas.annotation import (
    Access,
    CandidateScore,
    Collected,
    Incident,
    OpenRound,
    RoundStatus,
    RoundSummary,
    ScreeningResults,
    StudioStatus,
)

AFTER_SHEETS = "Next: send out the workbooks; then curate annotate import FILE..."


def tell(notes: Iterable[str]) -> None:
    for note in notes:
        say(note)


def show_studio(status: StudioStatus) -> None:
    if not status.running:
        show(
            "Label Studio is not running. Next: curate studio up"
            if status.managed
            else f"{status.url} does not answer."
        )
        return
    show(f"Label Studio is running at {status.url}")
    if status.public_url:
        show(f"Through your proxy, people open {status.public_url}")
    if status.managed:
        show(f"Your login, which sees everything: {status.login}  {status.password}")
    else:
        show(f"It is your own server, and the token is that of {status.login}.")


def show_open_round(opened: OpenRound) -> None:
    gold = f" and {opened.hidden_gold:,} hidden gold" if opened.hidden_gold else ""
    title = f"{opened.round}: {opened.items:,} items{gold}"
    if opened.url:
        show_table(
            ("Name", "Login", "Password", "Items", "Project"),
            [(a.name, a.login, a.password or "(their own)", a.items, a.project) for a in opened.annotators],
            f"{title}, at {opened.url}",
        )
    else:
        show_sheets(opened.annotators, title)
    tell(opened.notes)
    show(_how_to_go_on(opened))


def show_sheets(sheets: Sequence[Access], title: str | None = None) -> None:
    paths = [Path(sheet.sheet or "") for sheet in sheets]
    short = [path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path for path in paths]
    rows = [(sheet.name, sheet.items, path) for sheet, path in zip(sheets, short, strict=True)]
    show_table(("Name", "Items", "Workbook"), rows, title)


def _how_to_go_on(opened: OpenRound) -> str:
    if opened.url is None:
        return AFTER_SHEETS
    if opened.kind == "adjudication":
        return f"Next: rule at {opened.annotators[0].url}\nThen: curate annotate close"
    later = "status" if opened.kind == "labelling" else "screen"
    return f"Next: send each person the address and their login; then curate annotate {later}"


def show_collected(collected: Collected) -> None:
    counts = f"{collected.new:,} new and {collected.changed:,} changed; {collected.answers:,} answers in all"
    names = ", ".join(collected.rounds)
    show(f"{names}: {counts}, {collected.waiting:,} to come." if names else "No round is open.")
    show_incidents(collected.incidents)
    tell(collected.notes)
    show(f"Next: {collected.next_step}")


def show_incidents(incidents: Sequence[Incident]) -> None:
    if counts := Counter((incident.annotator, incident.problem) for incident in incidents):
        rows = [(name, count, problem) for (name, problem), count in counts.items()]
        show_table(("Project of", "Items", "What was found"), rows, "Not believed (--json lists the items)")


def show_screening(results: ScreeningResults) -> None:
    rows = [
        (
            score.name,
            _share(score.accuracy),
            f"{_share(score.low)} to {_share(score.high)}" if score.attempts else None,
            score.fake_f1,
            score.attempts,
            _result(score),
        )
        for score in results.candidates
    ]
    headers = ("Candidate", "Score", "95% interval", "F1 on fake", "Attempts", "Result")
    show_table(headers, rows, f"Screening: the best {results.select} above {100 * results.pass_mark:g}%")
    for line in results.advice:
        show(line)


def _result(score: CandidateScore) -> str:
    if score.waiting:
        return f"{score.waiting} to answer"
    if score.passed:
        return "selected" if score.selected else "passed"
    return "not passed" if score.attempts else "not taken"


def show_statuses(rounds: Sequence[RoundStatus]) -> None:
    for status in rounds:
        _show_status(status)
    if not rounds:
        show("There is no round yet. Next: curate annotate start --annotators a b c")


def _show_status(status: RoundStatus) -> None:
    has_gold = any(person.gold_items for person in status.annotators)
    headers = ["Name", "Answered", "Skipped", "To come", "Median s", "Too quick"]
    rows = []
    for person in status.annotators:
        seconds = None if person.median_seconds is None else f"{person.median_seconds:.1f}"
        name = person.name + (
            " (left)" if status.kind == "labelling" and status.is_open and not person.is_active else ""
        )
        drift = " drifting" * person.drifting
        gold = f"{_share(person.gold_earlier)}, {_share(person.gold_later)} of {person.gold_items}{drift}"
        counts = (person.answered, person.skipped, person.waiting, seconds, person.too_quick)
        rows.append((name, *counts, *[gold] * has_gold))
    title = f"{status.round} ({'open' if status.is_open else 'closed'}): {status.items:,} items"
    show_table(headers + ["Gold: early, late"] * has_gold, rows, title)
    show_incidents(status.incidents)
    if status.next_step:
        show(f"Next: {status.next_step}")


def show_summaries(summaries: Sequence[RoundSummary]) -> None:
    for summary in summaries:
        _show_summary(summary)
    if summaries:
        show(_after_closing(summaries))


def _show_summary(summary: RoundSummary) -> None:
    labels = ", ".join(f"{count:,} {label}" for label, count in summary.labels.items())
    show(f"{summary.round} is closed, with {summary.answers:,} answers" + (f": {labels}." if labels else "."))
    ties = "tied" if summary.kind == "labelling" else "cannot be labelled"
    for count, what in (
        (summary.disputed, "were not unanimous"),
        (summary.ties, ties),
        (summary.conflicts, "contradict the label that they came with"),
        (summary.unfinished, "had too few answers, and can be asked again"),
    ):
        if count:
            show(f"  {count:,} {what}")


def _after_closing(summaries: Sequence[RoundSummary]) -> str:
    if all(summary.kind in ("screening", "practice") for summary in summaries):
        return "Next: curate annotate screen"
    if all(summary.task == "paraphrase" for summary in summaries):
        return "Next: run curate augment again, which honours the review"
    if any(summary.kind == "labelling" and summary.disputed + summary.conflicts for summary in summaries):
        return "Next: curate annotate adjudicate"
    task = summaries[-1].task
    if task not in ("label", "paraphrase"):
        return f"Next: curate build-splits --target {shlex.quote(task)}"
    return "Next: curate build-splits --balanced"


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.0%}"
