"""What the annotation commands print."""

from collections import Counter
from collections.abc import Iterable, Sequence
from urllib.parse import urlsplit

from curate.annotation.studio.presence import offline_option
from curate.console.terminal import say, show, show_table
from curate.console.wording import counted, tallied
from curate.schemas.annotation import CandidateScore, ScreeningResults
from curate.schemas.annotation_results import (
    Access,
    Collected,
    Incident,
    Invitation,
    OpenRound,
    RoundStatus,
    RoundSummary,
    StudioStatus,
)
from curate.store.command_lines import command_line
from curate.store.rounds import read_rounds
from curate.store.workspace import Workspace

AFTER_SHEETS = "Send out the workbooks, and save those that come back over these files."


def tell(notes: Iterable[str]) -> None:
    for note in notes:
        say(note)


def show_studio(workspace: Workspace, status: StudioStatus) -> None:
    if not status.running:
        show(
            f"Label Studio is not running.\nNext: {command_line(workspace, 'studio', 'up')}"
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
    title = f"{opened.round}: {counted(opened.items, 'item')}{gold}"
    if opened.url:
        show_table(
            ("Name", "Login", "Password", "Items", "Project"),
            [(a.name, a.login, a.password or "(their own)", a.items, a.project) for a in opened.annotators],
            f"{title}, at {opened.url}",
        )
    else:
        show_sheets(opened.annotators, title)
    tell(opened.notes)
    if opened.next_step is None:
        return
    if opened.url is None:
        show(AFTER_SHEETS)
    elif opened.kind == "adjudication":
        show(f"Give your rulings at {opened.annotators[0].url}")
    show(f"Next: {opened.next_step}")


def show_invitations(invitations: Sequence[Invitation]) -> None:
    for each in invitations:
        show(f"----- For {each.name} ({each.round}) -----\n{each.message}\n")
    if not invitations:
        show("Nobody has items to answer.")
    if any(urlsplit(each.url or "").hostname == "127.0.0.1" for each in invitations):
        say("These links open only on this machine. `curate studio up --public-url URL` changes that.")


def show_sheets(sheets: Sequence[Access], title: str | None = None) -> None:
    from curate.annotation.sheets import near_path

    rows = [(sheet.name, sheet.items, sheet.sheet and near_path(sheet.sheet)) for sheet in sheets]
    show_table(("Name", "Items", "Workbook"), rows, title)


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
        show("There is no round yet. `curate annotate start` begins one.")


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
    title = f"{status.round} ({'open' if status.is_open else 'closed'}): {counted(status.items, 'item')}"
    show_table(headers + ["Gold: early, late"] * has_gold, rows, title)
    show_incidents(status.incidents)
    if status.next_step:
        show(f"Next: {status.next_step}")


def show_summaries(workspace: Workspace, summaries: Sequence[RoundSummary]) -> None:
    for summary in summaries:
        _show_summary(summary)
    if summaries:
        show(f"Next: {command_line(workspace, *_after_closing(workspace, summaries))}")


def _show_summary(summary: RoundSummary) -> None:
    labels = tallied(summary.labels.items())
    answers = counted(summary.answers, "answer")
    show(f"{summary.round} is closed, with {answers}" + (f": {labels}." if labels else "."))
    ties = "tied" if summary.kind == "labelling" else "cannot be labelled"
    for count, what in (
        (summary.disputed, "were not unanimous"),
        (summary.ties, ties),
        (summary.conflicts, "contradict the label that they came with"),
        (summary.unfinished, "had too few answers, and can be asked again"),
    ):
        if count:
            show(f"  {count:,} {what}")


def _after_closing(workspace: Workspace, summaries: Sequence[RoundSummary]) -> list[str]:
    if all(summary.kind == "screening" for summary in summaries):
        return ["annotate", "screen"]
    judged = {each.name for each in read_rounds(workspace, "labelling") if not each.form.is_review}
    has_disputes = any(each.disputed + each.conflicts for each in summaries if each.round in judged)
    return ["annotate", "adjudicate", *offline_option(workspace)] if has_disputes else ["status"]


def _share(value: float | None) -> str:
    return "-" if value is None else f"{value:.0%}"
