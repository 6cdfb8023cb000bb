from pathlib import Path
from typing import Annotated

import typer

from curate.console.options import AsJson, workspace_of
from curate.console.terminal import show, show_json

app = typer.Typer()


@app.command()
def report(
    context: typer.Context,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="By default, report.html in the workspace."),
    ] = None,
    splits: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Cover only these splits. By default, all.")
    ] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The page's title.")] = None,
    tokenizer: Annotated[
        str | None, typer.Option(metavar="ID", help="Also count lengths in this Hugging Face model's tokens.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write one HTML page on the data, its annotation, its audit and the results."""
    from curate.reports.html.page import write_report

    written = write_report(
        workspace_of(context), output, splits=splits or (), title=title, tokenizer=tokenizer
    )
    if as_json:
        show_json(written)
    else:
        show("\n".join([f"Wrote {written.path}", *written.notes, "Next: open it in a browser."]))
