from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from curate.console.options import AsJson, workspace_of
from curate.console.terminal import say, show, show_json
from curate.schemas.errors import UsageError
from curate.store.workspace import Workspace

if TYPE_CHECKING:
    from curate.annotation.agreement.layouts import Reading

app = typer.Typer()

_SURE = 0.8


class Layout(StrEnum):
    long = "long"
    wide = "wide"
    counts = "counts"
    contingency = "contingency"


class Method(StrEnum):
    reliability = "reliability"
    majority = "majority"


Answers = Annotated[str, typer.Argument(metavar="ROUND|FILE", help="A round's name, or a table of answers.")]
LayoutOption = Annotated[Layout | None, typer.Option(help="The file's layout, where that is not clear.")]
Item = Annotated[str | None, typer.Option(metavar="COL", help="The column of the items' ids.")]
Worker = Annotated[str | None, typer.Option(metavar="COL", help="In a long file: who answered.")]
Label = Annotated[str | None, typer.Option(metavar="COL", help="In a long file: the answer.")]
Annotators = Annotated[
    list[str] | None,
    typer.Option("--annotator", metavar="COL", help="In a wide file: each annotator's column."),
]
Missing = Annotated[list[str] | None, typer.Option(metavar="VALUE", help="A value that means no answer.")]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook.")]


@app.command()
def agreement(
    context: typer.Context,
    answers: Answers,
    layout: LayoutOption = None,
    item: Item = None,
    worker: Worker = None,
    label: Label = None,
    annotators: Annotators = None,
    missing: Missing = None,
    sheet: Sheet = None,
    as_json: AsJson = False,
) -> None:
    """Measure how far annotators agree.

    A file is long (item, worker, label), wide (a column an annotator), a table of counts (a column a label)
    or the contingency table of two annotators.
    """
    from curate.annotation.agreement.answers import read_answers
    from curate.annotation.agreement.display import show_agreement
    from curate.annotation.agreement.report import measure_agreement

    workspace = workspace_of(context)
    if _is_round(workspace, answers):
        from curate.annotation.agreement.rounds import round_agreement

        report = round_agreement(workspace, answers)
    else:
        reading = _reading(layout, item, worker, label, annotators, missing, sheet)
        report = measure_agreement(read_answers(answers, reading))
    show_json(report) if as_json else show_agreement(report)


@app.command("aggregate")
def aggregate_command(
    context: typer.Context,
    answers: Answers,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="OUT", help="The table of item, label and confidence.")
    ],
    method: Annotated[
        Method, typer.Option(help="Weigh answers by each annotator's reliability, or count them.")
    ] = Method.reliability,
    layout: LayoutOption = None,
    item: Item = None,
    worker: Worker = None,
    label: Label = None,
    annotators: Annotators = None,
    missing: Missing = None,
    sheet: Sheet = None,
    as_json: AsJson = False,
) -> None:
    """Give each item one label, with a confidence."""
    from curate.annotation.agreement.aggregation import aggregate
    from curate.annotation.agreement.answers import read_answers
    from curate.tables.writer import check_writable, write_table

    check_writable(output)
    workspace = workspace_of(context)
    if _is_round(workspace, answers):
        from curate.annotation.judgments import read_judgments

        judgments = read_judgments(workspace, answers)
    else:
        if output.exists() and output.samefile(answers):
            raise UsageError(f"-o {output} would overwrite the answers. Choose another name.")
        judgments = read_answers(answers, _reading(layout, item, worker, label, annotators, missing, sheet))
        if judgments.attrs["layout"] == "contingency":
            raise UsageError(
                f"{answers} is a contingency table, which names no items. Give the answers themselves."
            )
    labels = aggregate(judgments, method.value)
    write_table(labels[["item", "label", "confidence"]].round({"confidence": 4}), output)
    notes = judgments.attrs.get("notes", [])
    unsure, tied = int((labels["confidence"] < _SURE).sum()), int(labels["tied"].sum())
    if as_json:
        show_json({"path": str(output), "items": len(labels), "unsure": unsure, "tied": tied, "notes": notes})
        return
    for note in notes:
        say(note)
    show(f"Wrote labels for {len(labels):,} items to {output}.")
    if unsure:
        show(f"Worth a second look: {unsure:,} with a confidence under {_SURE}, {tied:,} of them tied.")


def _is_round(workspace: Workspace, name: str) -> bool:
    from curate.store.rounds import round_progress

    rounds = [progress.name for progress in round_progress(workspace)]
    if name not in rounds and not Path(name).exists():
        choices = f"Its rounds are: {', '.join(rounds)}." if rounds else "It has no rounds yet."
        raise UsageError(f"There is no file {name}, and this workspace has no round of that name. {choices}")
    return name in rounds


def _reading(
    layout: Layout | None,
    item: str | None,
    worker: str | None,
    label: str | None,
    annotators: list[str] | None,
    missing: list[str] | None,
    sheet: str | None,
) -> "Reading":
    from curate.annotation.agreement.layouts import Reading

    return Reading(layout.value if layout else None, item, worker, label, annotators or (), missing, sheet)
