from pathlib import Path
from typing import Annotated

import typer

from curate.console.options import AsJson, Cluster, workspace_of
from curate.console.terminal import show, show_json

app = typer.Typer()


@app.command()
def run(
    context: typer.Context,
    recipe: Annotated[str, typer.Argument(help="A TOML file, or study-a, study-b or study-c.")],
    data: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Where the inputs' paths start. By default, the recipe's folder, or here for a shipped one.",
        ),
    ] = None,
    small: Annotated[bool, typer.Option("--small", help="The size that runs on a laptop.")] = False,
    stand_ins: Annotated[
        bool,
        typer.Option("--stand-ins", help="Public data and models in place of those that are hard to get."),
    ] = False,
    changes: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="PATH=VALUE", help="Change a value, as in experiments.baseline.seeds=3."
        ),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan and the missing inputs.")] = False,
    print_recipe: Annotated[bool, typer.Option("--show", help="Print the recipe, to copy and edit.")] = False,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Run a whole study from one TOML file."""
    from curate.baselines.recipes.display import show_plan, show_study
    from curate.baselines.recipes.loading import SHIPPED, load_recipe, parse_change, recipe_path
    from curate.baselines.recipes.running import plan_recipe, run_recipe

    path = recipe_path(recipe)
    if print_recipe:
        show(path.read_text("utf-8-sig").rstrip())
        return
    loaded = load_recipe(
        path, small=small, stand_ins=stand_ins, changes=dict(map(parse_change, changes or []))
    )
    data = data or (Path() if path.parent == SHIPPED else path.parent)
    workspace = workspace_of(context)
    study = plan_recipe(workspace, loaded, data) if dry_run else run_recipe(workspace, loaded, data, cluster)
    (show_json if as_json else show_plan if dry_run else show_study)(study)
