from pathlib import Path
from typing import Annotated

from curate.console.results import Result
from curate.demo import flow
from curate.demo.display import show_demo
from curate.schemas.options import Option
from curate.store.workspace import Workspace

DEFAULT_FOLDER = "curate-demo"


def run_demo(
    workspace: Workspace,
    folder: Annotated[Path | None, Option(f"A new folder. By default, {DEFAULT_FOLDER}.", "[DIR]")] = None,
    *,
    studio: Annotated[
        bool, Option("Also leave a round open in Label Studio, to label in a browser.")
    ] = False,
) -> Result[flow.Demo]:
    """Run the whole flow, offline, on a small invented corpus."""
    chosen = folder or (workspace.root if workspace.root != Path.cwd().resolve() else Path(DEFAULT_FOLDER))
    with Workspace(chosen) as invented:
        demo = flow.run_demo(invented, studio=studio)
    return Result(demo, lambda each: show_demo(each, chosen), lambda each: map(dict, each.results))
