"""`curate run`: plan a recipe, do what is left of it, and write the table and the report."""

from pathlib import Path

from curate.baselines.evaluation import evaluate
from curate.baselines.recipes.checking import check_recipe
from curate.baselines.recipes.recipe import PlannedStep, Recipe, Study
from curate.baselines.recipes.steps import RecipeStep, derived_steps, found_files, input_step
from curate.baselines.recipes.table import comparison_rows, study_notes, write_tables
from curate.console.terminal import say
from curate.curation.audit.run import audit
from curate.reports.html.page import write_report
from curate.schemas.errors import UsageError
from curate.store.audits import read_audit
from curate.store.recipes import is_users_own
from curate.store.workspace import Workspace


def plan_recipe(workspace: Workspace, recipe: Recipe, data: Path | str = ".") -> Study:
    """What `run_recipe` would do, and the inputs that it lacks. With none, it also checks the steps."""
    study = _planned(workspace, recipe, Path(data), None)[0]
    if not study.missing:
        check_recipe(workspace, recipe, Path(data), study.steps)
    return study


def run_recipe(
    workspace: Workspace, recipe: Recipe, data: Path | str = ".", cluster: str | None = None
) -> Study:
    """Run the steps that are not finished. `data` is the folder where the inputs' paths start."""
    study, steps = _planned(workspace, recipe, Path(data), cluster)
    if study.missing:
        listed = "".join(f"\n  {name}: {origin}" for name, origin in study.missing.items())
        raise UsageError(
            f"These inputs are not in {Path(data).resolve()}:{listed}\n"
            "Name their folder with --data, or crawl or import rows under those names. "
            "The shipped recipes can also use public --stand-ins."
        )
    check_recipe(workspace, recipe, Path(data), study.steps)
    for number, step in enumerate(steps, 1):
        finished = step.is_finished(workspace)
        say(f"[{number}/{len(steps)}] {step.section} {step.name}{': finished before' if finished else ''}")
        if not finished:
            step.run(workspace)
    results = {
        name: evaluate(workspace, each.settings, cluster).results for name, each in recipe.experiments.items()
    }
    rows = comparison_rows(workspace, recipe, results)
    study = study.model_copy(update={"rows": rows, "notes": study_notes(rows, results)})
    folder = workspace.root / "studies" / recipe.name
    files = [*map(str, write_tables(study, folder)), _report(workspace, recipe, folder)]
    return study.model_copy(update={"files": files})


def _planned(
    workspace: Workspace, recipe: Recipe, data: Path, cluster: str | None
) -> tuple[Study, list[RecipeStep]]:
    planned, steps, missing, differences = [], [], {}, list(recipe.differences)
    for name, source in recipe.inputs.items():
        if is_users_own(workspace, name):
            planned.append(PlannedStep(section="inputs", name=name, state="in the workspace", detail=""))
            if source.files:
                differences.append(f"The workspace's own rows of {name} are used, not the recipe's files.")
        elif files := found_files(source, data):
            steps.append(input_step(workspace, source, files))
        else:
            wanted = ", ".join(source.files)
            planned.append(PlannedStep(section="inputs", name=name, state="missing", detail=wanted))
            missing[name] = ". ".join(filter(None, [wanted, source.origin]))
    steps += derived_steps(workspace, recipe, cluster)
    rows_stand = not missing
    for step in steps:
        finished = step.is_finished(workspace) and (rows_stand or step.section == "inputs")
        rows_stand &= finished or step.section == "experiments"
        state = "finished" if finished else "to do"
        planned.append(PlannedStep(section=step.section, name=step.name, state=state, detail=step.detail))
    study = Study(
        recipe=recipe.name,
        title=recipe.title or recipe.name,
        metric=recipe.metric,
        steps=planned,
        missing=missing,
        differences=differences,
    )
    return study, steps


def _report(workspace: Workspace, recipe: Recipe, folder: Path) -> str:
    used = list(dict.fromkeys(experiment.splits for experiment in recipe.experiments.values()))
    for splits in used:
        if read_audit(workspace, splits) is None:
            audit(workspace, splits)
    return write_report(workspace, folder / "report.html", splits=used, title=recipe.title or None).path
