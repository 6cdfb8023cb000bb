import shlex
from pathlib import Path
from typing import Annotated

from curate.baselines.display import show_results
from curate.console.results import Result
from curate.console.terminal import show
from curate.curation.splitting.display import show_splits
from curate.demo import flow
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
    return Result(demo, lambda each: _show_demo(each, chosen), lambda each: map(dict, each.results))


def _show_demo(demo: flow.Demo, folder: Path) -> None:
    agreement = demo.agreement
    show()
    show(f"Crawled {demo.articles} rows from two sites on loopback.")
    show(f"Replayed {agreement.answers} answers: Fleiss' kappa is {agreement.fleiss_kappa.value:.3f}.\n")
    show_splits(demo.splits)
    show_results(demo.results)
    show(demo.notice.replace(". ", ".\n"))
    show(f"\nReport: {demo.report}")
    command = f"curate -C {shlex.quote(str(folder))}"
    if demo.open_round is None:
        show(f"Next: `{command} status`, or `curate demo --studio`.")
        return
    [you] = demo.open_round.annotators
    show(f"\n{you.items} items wait for you at {you.url}\nLogin: {you.login}\nPassword: {you.password}")
    show(f"Afterwards: `{command} annotate sync`, and `{command} studio down`.")
