from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from curate.annotation import options
from curate.annotation.options import ListOptions, listed
from curate.annotation.studio import commands as studio
from curate.console.options import AsJson, Seed, workspace_of
from curate.console.terminal import show, show_json
from curate.schemas.errors import CurateError, UsageError

if TYPE_CHECKING:
    from curate.schemas.annotation import Collected, OpenRound
    from curate.store.workspace import Workspace

app = typer.Typer()
annotate = typer.Typer(no_args_is_help=True, help="Screen annotators, run blind rounds and settle disputes.")
app.add_typer(studio.app, name="studio")
app.add_typer(annotate, name="annotate")


@annotate.command(cls=ListOptions)
def screen(
    context: typer.Context,
    annotators: options.Annotators = None,
    gold: options.Gold = None,
    authentic: Annotated[int, typer.Option(min=0, help="Authentic items for each candidate.")] = 20,
    fake: Annotated[int, typer.Option(min=0, help="Fake items for each candidate.")] = 10,
    pass_mark: Annotated[
        float | None, typer.Option(min=0, max=99, help="The score to beat: at first 0.85. It is remembered.")
    ] = None,
    select: Annotated[
        int | None, typer.Option(min=1, help="How many to select: at first 3. It is remembered.")
    ] = None,
    practice: Annotated[
        bool, typer.Option("--practice", help="Unscored items, with their answers shown.")
    ] = False,
    retake: Annotated[bool, typer.Option("--retake", help="Test them again, on fresh items.")] = False,
    guidelines: options.Guidelines = None,
    offline: options.Offline = False,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Test candidates on items with known answers. With no names, show the scores."""
    from curate.annotation import candidates, display, screening
    from curate.schemas.annotation import ScreeningRequest

    workspace = workspace_of(context)
    if not annotators and (
        gold or practice or retake or not candidates.screening_results(workspace).candidates
    ):
        raise UsageError(
            "Name the candidates, as in `curate annotate screen --annotators a b c d --gold NAME`."
        )
    pass_mark = candidates.as_share(pass_mark)
    _sync_if_possible(workspace)
    request = ScreeningRequest(
        candidates=listed(annotators),
        gold=listed(gold),
        authentic=authentic,
        fake=fake,
        practice=practice,
        retake=retake,
        guidelines=_read(guidelines),
        offline=offline,
        seed=seed,
    )
    rounds = screening.screen(workspace, request)
    results = candidates.change_screening_rule(workspace, pass_mark=pass_mark, select=select)
    if as_json:
        show_json(_merged(rounds) | results.model_dump(mode="json"))
        return
    if any(score.attempts for score in results.candidates) or not rounds:
        display.show_screening(results)
    _show_rounds(rounds)
    if not rounds and len(results.selected) == results.select:
        show("Next: curate annotate start")


@annotate.command(cls=ListOptions)
def start(
    context: typer.Context,
    annotators: options.Annotators = None,
    sources: options.Sources = None,
    n: Annotated[int, typer.Option("--n", min=1, help="At most this many items.")] = 500,
    name: Annotated[str | None, typer.Option(help="By default round-1, round-2 and so on.")] = None,
    answers: Annotated[int | None, typer.Option(min=1, help="Answers an item: by default 3.")] = None,
    task: options.Task = "label",
    choices: options.Choices = None,
    question: Annotated[str | None, typer.Option(help="What annotators are asked.")] = None,
    pick: Annotated[
        Literal["mixed", "uncertain", "suspect"],
        typer.Option(help="A mix of the classes, what `predict` is least sure of, or what `audit` doubts."),
    ] = "mixed",
    shown: Annotated[
        Literal["auto", "full", "headline"],
        typer.Option("--show", help="auto shows headlines alone where some items are bare claims."),
    ] = "auto",
    gold: options.Gold = None,
    gold_share: Annotated[
        float, typer.Option(min=0, max=1, help="Hidden gold items for each real one.")
    ] = 0.05,
    guidelines: options.Guidelines = None,
    allow_unscreened: options.AllowUnscreened = False,
    offline: options.Offline = False,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Start a blind round, with a login and a project for each annotator. Run it again to see them."""
    from curate.annotation.starting import start_round
    from curate.schemas.annotation import RoundRequest

    request = RoundRequest(
        annotators=listed(annotators),
        sources=listed(sources),
        n=n,
        name=name,
        answers_per_item=answers,
        task=task,
        choices=_choices(choices),
        question=question,
        pick=pick,
        show=shown,
        gold=listed(gold),
        gold_share=gold_share,
        guidelines=_read(guidelines),
        allow_unscreened=allow_unscreened,
        offline=offline,
        seed=seed,
    )
    opened = start_round(workspace_of(context), request)
    show_json(opened) if as_json else _show_rounds([opened])


@annotate.command()
def status(context: typer.Context, round: options.RoundName = None, as_json: AsJson = False) -> None:
    """Sync, then show each person's progress, too quick answers, and drift on hidden gold."""
    from curate.annotation.display import show_status
    from curate.annotation.monitoring import round_status

    workspace = workspace_of(context)
    _sync_if_possible(workspace)
    rounds = round_status(workspace, round)
    if as_json:
        show_json({"rounds": [each.model_dump(mode="json") for each in rounds]})
        return
    for each in rounds:
        show_status(each)
    if not rounds:
        show("There is no round yet. Next: curate annotate start --annotators a b c")


@annotate.command()
def sync(context: typer.Context, round: options.RoundName = None, as_json: AsJson = False) -> None:
    """Fetch and store the answers."""
    from curate.annotation import syncing

    _report_collected(syncing.sync(workspace_of(context), round), as_json)


@annotate.command(cls=ListOptions)
def reassign(
    context: typer.Context,
    round: options.RoundName = None,
    leaving: options.Leaving = None,
    to: options.Takers = None,
    allow_unscreened: options.AllowUnscreened = False,
    as_json: AsJson = False,
) -> None:
    """Give skipped items, and the work of anyone who leaves, to others."""
    from curate.annotation import display, reassignment

    moved = reassignment.reassign(
        workspace_of(context),
        round,
        leaving=listed(leaving),
        to=listed(to),
        allow_unscreened=allow_unscreened,
    )
    if as_json:
        show_json(moved)
    elif moved.moved:
        show(f"Answers asked of someone else: {moved.moved:,}")
        _show_rounds([moved])
    else:
        show("Nothing was moved.")
        display.tell(moved.notes)


@annotate.command()
def adjudicate(
    context: typer.Context,
    round: Annotated[
        str | None, typer.Argument(metavar="[ROUND]", help="Only this round's disputes.")
    ] = None,
    n: Annotated[int | None, typer.Option("--n", min=1, help="At most this many items at a time.")] = None,
    offline: options.Offline = False,
    as_json: AsJson = False,
) -> None:
    """Send the lead the disagreements, conflicts, referred rows and unreadable fact-checks."""
    from curate.annotation import adjudication

    rounds = adjudication.adjudicate(workspace_of(context), round, n=n, offline=offline)
    if as_json:
        show_json(_merged(rounds))
    elif rounds:
        _show_rounds(rounds)
    else:
        show("Nothing waits for a ruling.")


@annotate.command()
def close(
    context: typer.Context,
    round: options.RoundName = None,
    unfinished: Annotated[
        bool, typer.Option("--unfinished", help="Close although answers are missing.")
    ] = False,
    method: Annotated[
        Literal["reliability", "majority"],
        typer.Option(help="Weigh annotators by reliability, or count votes."),
    ] = "reliability",
    as_json: AsJson = False,
) -> None:
    """Sync, end a round, and turn its answers into labels."""
    from curate.annotation import closing, display

    summaries = closing.close_rounds(workspace_of(context), round, unfinished=unfinished, method=method)
    if as_json:
        show_json({"rounds": [summary.model_dump(mode="json") for summary in summaries]})
    elif summaries:
        for summary in summaries:
            display.show_summary(summary)
        show(display.after_closing(summaries))


@annotate.command()
def sheets(
    context: typer.Context,
    round: options.RoundName = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", metavar="DIR", help="By default, sheets/.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write each person's unanswered items to a blind workbook. `start --offline` needs no server at all."""
    from curate.annotation.display import AFTER_SHEETS, show_sheets
    from curate.annotation.sheets import write_sheets

    written = write_sheets(workspace_of(context), round, out)
    if as_json:
        show_json({"annotators": [sheet.model_dump(include={"name", "items", "sheet"}) for sheet in written]})
    elif written:
        show_sheets(written)
        show(AFTER_SHEETS)
    else:
        show("Nobody owes an answer. Next: curate annotate close")


@annotate.command("import", cls=ListOptions)
def import_(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Workbooks, exports or tables.")],
    round: Annotated[
        str | None,
        typer.Option("--round", "--name", metavar="NAME", help="By default, named after the file."),
    ] = None,
    sources: options.Sources = None,
    item: Annotated[str | None, typer.Option(metavar="COL", help="The table's column of items.")] = None,
    worker: Annotated[str | None, typer.Option(metavar="COL", help="Its column of annotators.")] = None,
    label: Annotated[str | None, typer.Option(metavar="COL", help="Its column of answers.")] = None,
    columns: Annotated[
        options.Names,
        typer.Option("--annotator", metavar="COL...", help="In a wide table, each one's column."),
    ] = None,
    id_column: Annotated[
        str | None, typer.Option(metavar="COL", help="The imported column that the items refer to.")
    ] = None,
    fake: Annotated[str | None, typer.Option(metavar="VALUE", help="The code that means fake.")] = None,
    task: options.Task = "label",
    choices: options.Choices = None,
    as_json: AsJson = False,
) -> None:
    """Store answers from returned workbooks, a Label Studio export, or any table of answers."""
    from curate.annotation.importing import import_answers
    from curate.schemas.annotation import ImportRequest

    request = ImportRequest(
        round=round,
        sources=listed(sources),
        item=item,
        worker=worker,
        label=label,
        columns=columns or [],
        id_column=id_column,
        fake=fake,
        task=task,
        choices=_choices(choices),
    )
    _report_collected(import_answers(workspace_of(context), files, request), as_json)


def _choices(words: list[str] | None) -> list[str]:
    """Among several choices, a comma may belong to one."""
    return words if words and len(words) > 1 else listed(words)


def _read(guidelines: Path | None) -> str | None:
    from curate.annotation.guidelines import read_guidelines

    return read_guidelines(guidelines) if guidelines else None


def _sync_if_possible(workspace: "Workspace") -> None:
    from curate.annotation import display, syncing

    try:
        syncing.sync(workspace)
    except CurateError as error:
        display.tell([f"This is as of the last sync. {error}"])


def _merged(rounds: "list[OpenRound]") -> dict[str, object]:
    """Several rounds in the shape of one, which is the usual case, and one by one."""
    each = [opened.model_dump(mode="json") for opened in rounds]
    people = [access for opened in each for access in opened["annotators"]]
    last = each[-1] if each else {"round": None, "url": None}
    return {**last, "items": sum(opened.items for opened in rounds), "annotators": people, "rounds": each}


def _show_rounds(rounds: "list[OpenRound]") -> None:
    from curate.annotation import display

    for opened in rounds:
        display.show_open_round(opened)
        display.tell(opened.notes)
        show(display.how_to_go_on(opened))


def _report_collected(collected: "Collected", as_json: bool) -> None:
    from curate.annotation import display

    if as_json:
        show_json(collected)
    else:
        display.show_collected(collected)
        display.tell(collected.notes)
        show(f"Next: {collected.next_step}")
