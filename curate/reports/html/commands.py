from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from curate.console.results import Result
from curate.console.terminal import show_paragraph
from curate.schemas.options import Option
from curate.store.workspace import Workspace

if TYPE_CHECKING:
    from curate.reports.html.page import Report


def report(
    workspace: Workspace,
    *,
    output: Annotated[
        Path | None, Option("By default, report.html in the workspace.", "FILE", ("--output", "-o"))
    ] = None,
    splits: Annotated[
        list[str] | None, Option("Cover only these splits or versions. Repeatable. By default, all.", "NAME")
    ] = None,
    title: Annotated[str | None, Option("The page's title.", "TEXT")] = None,
    tokenizer: Annotated[
        str | None, Option("Also count lengths in this Hugging Face model's tokens.", "ID")
    ] = None,
) -> "Result[Report]":
    """Write one HTML page on the data, its annotation, its audit and the results."""
    from curate.reports.html.page import write_report

    return Result(
        write_report(workspace, output, splits=splits or (), title=title, tokenizer=tokenizer), _show
    )


def _show(written: "Report") -> None:
    for line in (f"Wrote {written.path}", *written.notes, "Next: open it in a browser."):
        show_paragraph(line)
