from pathlib import Path
from typing import Annotated

import typer

from curate.console.options import AsJson, workspace_of
from curate.console.terminal import say, show, show_json
from curate.store.workspace import Workspace

DEFAULT_FOLDER = "curate-demo"

app = typer.Typer()


@app.command()
def demo(
    context: typer.Context,
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help=f"A new folder. By default, {DEFAULT_FOLDER}.")
    ] = None,
    studio: Annotated[
        bool, typer.Option("--studio", help="Also leave a round open in Label Studio, to label in a browser.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Run the whole flow, offline, on a small invented corpus."""
    from curate.demo.display import show_demo
    from curate.demo.flow import run_demo

    base = workspace_of(context).root
    chosen = folder or (base if base != Path.cwd().resolve() else Path(DEFAULT_FOLDER))
    with Workspace(chosen) as workspace:
        result = run_demo(workspace, studio=studio, announce=lambda step: say(f"> {step}"))
    if as_json:
        show_json(result)
    else:
        show()
        show_demo(result, chosen)
