"""The annotate commands. Those that draw items are in curation.rounds, which can propose claims."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from curate.annotation import display
from curate.console.results import Result
from curate.console.terminal import say, show
from curate.schemas.annotation import (
    AllowUnscreened,
    FormLanguage,
    ImportRequest,
    Method,
    Offline,
    list_option,
    split_at_commas,
)
from curate.schemas.annotation_results import (
    Access,
    Collected,
    Invitation,
    OpenRound,
    Reassigned,
    RoundStatus,
    RoundSummary,
)
from curate.schemas.errors import CurateError
from curate.schemas.options import Option
from curate.store.workspace import Workspace
from curate.tables.sources import Encoding, Table

RoundName = Annotated[str | None, Option("By default, all rounds that are open.", "[ROUND]")]


def annotate_invite(
    workspace: Workspace,
    round: RoundName = None,
    *,
    annotators: Annotated[list[str] | None, list_option("Only for these people.", "NAME")] = None,
) -> Result[list[Invitation]]:
    """Print a message for each person who has items to answer, with their link and login, ready to send."""
    from curate.annotation.invitations import invitations

    sync_if_possible(workspace)
    return Result(
        invitations(workspace, round, split_at_commas(annotators or [])),
        display.show_invitations,
        lambda each: map(dict, each),
        json=lambda each: {"annotators": list(map(dict, each))},
    )


def annotate_status(workspace: Workspace, round: RoundName = None) -> Result[list[RoundStatus]]:
    """Sync, then show each person's progress, too quick answers, and drift on hidden gold."""
    from curate.annotation.monitoring import round_status

    sync_if_possible(workspace)
    return Result(round_status(workspace, round), display.show_statuses, _people, json=_each_round)


def annotate_sync(workspace: Workspace, round: RoundName = None) -> Result[Collected]:
    """Fetch and store the answers."""
    from curate.annotation.syncing import sync

    return Result(sync(workspace, round), display.show_collected)


def annotate_reassign(
    workspace: Workspace,
    round: RoundName = None,
    *,
    leaving: Annotated[list[str] | None, list_option("Who gives up their unanswered items.", "NAME")] = None,
    to: Annotated[
        list[str] | None, list_option("Who gets the work. By default, all who stay.", "NAME")
    ] = None,
    allow_unscreened: AllowUnscreened = False,
) -> Result[Reassigned]:
    """Give skipped items, and the work of anyone who leaves, to others."""
    from curate.annotation.reassignment import reassign

    def show_moved(moved: Reassigned) -> None:
        show(f"Answers asked of someone else: {moved.moved:,}" if moved.moved else "Nothing was moved.")
        display.show_open_round(moved) if moved.moved else display.tell(moved.notes)

    leaving, to = split_at_commas(leaving or []), split_at_commas(to or [])
    moved = reassign(workspace, round, leaving=leaving, to=to, allow_unscreened=allow_unscreened)
    return Result(moved, show_moved, lambda moved: _people([moved]))


def annotate_adjudicate(
    workspace: Workspace,
    round: Annotated[str | None, Option("Only this round's disputes.", "[ROUND]")] = None,
    *,
    n: Annotated[int | None, Option("At most this many items at a time.", min=1)] = None,
    language: FormLanguage = None,
    offline: Offline = False,
) -> Result[list[OpenRound]]:
    """Send the lead the disagreements, conflicts, referred rows and unreadable fact-checks."""
    from curate.annotation.adjudication import adjudicate

    def show_projects(rounds: list[OpenRound]) -> None:
        for opened in rounds:
            display.show_open_round(opened)
        if not rounds:
            show("Nothing waits for a ruling.")

    projects = adjudicate(workspace, round, n=n, offline=offline, language=language)
    return Result(projects, show_projects, _people, json=as_one)


def annotate_close(
    workspace: Workspace,
    round: RoundName = None,
    *,
    unfinished: Annotated[bool, Option("Close although answers are missing.")] = False,
    method: Annotated[Method, Option("Weigh annotators by reliability, or count votes.")] = "reliability",
) -> Result[list[RoundSummary]]:
    """Sync, end a round, and turn its answers into labels."""
    from curate.annotation.closing import close_rounds

    summaries = close_rounds(workspace, round, unfinished=unfinished, method=method)
    return Result(
        summaries, partial(display.show_summaries, workspace), lambda each: map(dict, each), json=_each_round
    )


def annotate_sheets(
    workspace: Workspace,
    round: RoundName = None,
    *,
    out: Annotated[Path | None, Option("By default, sheets/.", "DIR", ("--out", "-o"))] = None,
) -> Result[list[Access]]:
    """Write each person's unanswered items to a blind workbook. `start --offline` needs no server at all."""
    from curate.annotation.sheets import importing_command, write_sheets

    def show_written(sheets: list[Access]) -> None:
        if sheets:
            display.show_sheets(sheets)
        show(display.AFTER_SHEETS if sheets else "Nobody owes an answer.")
        show(f"Next: {importing_command(workspace, [str(each.sheet) for each in sheets])}")

    def rows(sheets: list[Access]) -> list[dict[str, Any]]:
        return [sheet.model_dump(include={"name", "items", "sheet"}) for sheet in sheets]

    written = write_sheets(workspace, round, out)
    return Result(written, show_written, rows, json=lambda sheets: {"annotators": rows(sheets)})


def annotate_import(
    workspace: Workspace,
    files: Annotated[Table, Option("Workbooks, exports or tables.", "FILE...", shell_type=list[Path])],
    request: ImportRequest,
    *,
    encoding: Encoding = None,
) -> Result[Collected]:
    """Store answers from returned workbooks, a Label Studio export, or any table of answers."""
    from curate.annotation.importing import import_answers

    return Result(import_answers(workspace, files, request, encoding), display.show_collected)


def sync_if_possible(workspace: Workspace) -> None:
    from curate.annotation.syncing import sync

    try:
        sync(workspace)
    except CurateError as error:
        say(f"This is as of the last sync. {error}")


def _people(rounds: Sequence[OpenRound | RoundStatus]) -> list[dict[str, Any]]:
    return [{"round": each.round, **dict(person)} for each in rounds for person in each.annotators]


def _each_round(rounds: Sequence[RoundStatus | RoundSummary]) -> dict[str, Any]:
    return {"rounds": [each.model_dump(mode="json") for each in rounds]}


def as_one(rounds: list[OpenRound]) -> dict[str, Any]:
    """Several rounds in the shape of one, which is the usual case, and one by one."""
    each = [opened.model_dump(mode="json") for opened in rounds]
    people = [access for opened in each for access in opened["annotators"]]
    last = each[-1] if each else {"round": None, "url": None}
    return {**last, "items": sum(opened.items for opened in rounds), "annotators": people, "rounds": each}
