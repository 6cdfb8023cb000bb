from pathlib import Path
from typing import Annotated, Any

from curate.console.results import Result
from curate.console.terminal import show as show_text
from curate.schemas.options import Cluster, Option
from curate.store.workspace import Workspace


def run(
    workspace: Workspace,
    recipe: Annotated[str, Option("A TOML file, or study-a, study-b or study-c.")],
    *,
    data: Annotated[
        Path | None,
        Option(
            "Where the inputs' paths start. Default: the recipe's folder, or here for a shipped one.", "DIR"
        ),
    ] = None,
    small: Annotated[bool, Option("The size that runs on a laptop.")] = False,
    stand_ins: Annotated[
        bool, Option("Public data and models in place of those that are hard to get.")
    ] = False,
    set: Annotated[
        Any, Option("Change a value, as in experiments.baseline.seeds=3.", "PATH=VALUE", shell_type=list[str])
    ] = None,
    dry_run: Annotated[bool, Option("Show the plan, and check the inputs and the models.")] = False,
    show: Annotated[bool, Option("Print the recipe, to copy and edit.")] = False,
    cluster: Cluster = None,
) -> Result[Any]:
    """Run a whole study from one TOML file."""
    from curate.baselines.recipes.display import show_plan, show_study
    from curate.baselines.recipes.loading import SHIPPED, load_recipe, parse_changes, recipe_path
    from curate.baselines.recipes.running import plan_recipe, run_recipe
    from curate.baselines.recipes.table import scores_frame

    path = recipe_path(recipe)
    if show:
        return Result(
            {"recipe": path.read_text("utf-8-sig")}, lambda found: show_text(found["recipe"].rstrip())
        )
    loaded = load_recipe(path, small=small, stand_ins=stand_ins, changes=parse_changes(set))
    data = data or (Path() if path.parent == SHIPPED else path.parent)
    if dry_run:
        return Result(plan_recipe(workspace, loaded, data), show_plan, lambda plan: map(dict, plan.steps))
    return Result(run_recipe(workspace, loaded, data, cluster), show_study, scores_frame)
