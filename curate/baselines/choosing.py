"""Which run `predict` uses, and whether the rows that it learnt from still stand."""

from curate.baselines.planning import chosen_model
from curate.console.terminal import say
from curate.console.wording import percent
from curate.schemas.errors import UsageError
from curate.schemas.runs import DEFAULT_MODEL, Run
from curate.schemas.splits import Manifest
from curate.store.changes import changes_since, rebuild_command
from curate.store.command_lines import command_line
from curate.store.runs import read_run, read_runs, runs_on, version_of
from curate.store.versions import latest_versions, read_manifest, read_versions
from curate.store.workspace import Workspace

MOST_AFFECTED = 0.01
"""The share of its training rows that may have changed before a model is refused."""


def named_run(workspace: Workspace, name: str) -> Run:
    """A run that is asked for by name is used as it was trained, like a named version of splits."""
    run = read_run(workspace, name)
    if (version := version_of(workspace, run)) and (changes := changes_since(workspace, version, ["train"])):
        say(f"Among the training rows of {run.name}: {changes} since it was trained.")
    return run


def best_run(workspace: Workspace, splits: str | None, model: str | None) -> Run:
    """The run that did best on validation rows. Test scores play no part."""
    runs = _runs_with_a_model(workspace, model)
    asked = read_manifest(workspace, splits) if splits else _usual_splits(workspace, runs)
    versions = [asked] if asked.names_a_version else read_versions(workspace, asked.base_name)
    for version in versions:
        if rivals := runs_on(version, runs):
            run = max(
                reversed(rivals), key=lambda run: (run.validation_macro_f1 or 0, run.model == DEFAULT_MODEL)
            )
            if not asked.names_a_version:
                _require_mostly_current(workspace, version, asked, model)
            return run
    command = _evaluate_command(workspace, asked.name, model)
    raise UsageError(f"There is no such trained model yet. Run `{command}` first.")


def _usual_splits(workspace: Workspace, runs: list[Run]) -> Manifest:
    """`default` if it has a model, or else the splits that were evaluated last."""
    names = [version.base_name for run in runs if (version := version_of(workspace, run))]
    if names:
        return read_manifest(workspace, "default" if "default" in names else names[-1])
    built = latest_versions(workspace)
    return built[0] if built else read_manifest(workspace)


def _require_mostly_current(
    workspace: Workspace, used: Manifest, latest: Manifest, model: str | None
) -> None:
    changes = changes_since(workspace, used, ["train"])
    command = _evaluate_command(workspace, latest.name, model)
    if changes.share > MOST_AFFECTED:
        if changes_since(workspace, latest, list(latest.files)).affected:
            command = f"{rebuild_command(workspace, latest)} && {command}"
        raise UsageError(
            f"The model is out of date, since {percent(changes.share)} of its training rows are affected: "
            f"{changes}. Train it again:\n  {command}\n"
            f"To use it as it was trained, give --splits {used.version_name}."
        )
    if used.digest != latest.digest:
        say(f"The splits have changed since this model was trained on {used.version_name}. Run `{command}`.")
    elif changes:
        say(f"Among the model's training rows: {changes} since it was trained.")


def _evaluate_command(workspace: Workspace, splits: str, model: str | None) -> str:
    options = [*(("--splits", splits) if splits != "default" else ()), *(("--model", model) if model else ())]
    return command_line(workspace, "evaluate", *options)


def _runs_with_a_model(workspace: Workspace, model: str | None) -> list[Run]:
    runs = [run for run in read_runs(workspace) if run.classes]
    if not model:
        return [run for run in runs if not run.floor]
    spec, checkpoint = chosen_model(model)
    return [
        run for run in runs if run.model == spec.name and checkpoint in ("", run.settings.get("checkpoint"))
    ]
