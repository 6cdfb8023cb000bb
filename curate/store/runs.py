"""Runs on disk. `runs/NAME/` appears whole, with its record, its predictions and its model."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from curate.schemas.errors import UsageError
from curate.store.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

    from curate.schemas.runs import Run, Scores

RUN_FILE = "run.json"
PREDICTIONS_FILE = "predictions.parquet"
MODEL_FOLDER = "model"


def runs_folder(workspace: Workspace) -> Path:
    return workspace.root / "runs"


def run_names(workspace: Workspace) -> list[str]:
    return sorted(path.parent.name for path in runs_folder(workspace).glob(f"*/{RUN_FILE}"))


def run_folder(workspace: Workspace, name: str) -> Path:
    """The folder of one of this workspace's runs, or of a run that was copied from elsewhere."""
    for folder in (runs_folder(workspace) / name, Path(name).expanduser()):
        if (folder / RUN_FILE).is_file():
            return folder
    raise UsageError(f"There is no run {name!r}. `curate runs` lists them, and `curate evaluate` makes them.")


def read_run(workspace: Workspace, name: str) -> "Run":
    from pydantic import ValidationError

    from curate.schemas.runs import Run

    path = run_folder(workspace, name) / RUN_FILE
    try:
        return Run.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise UsageError(
            f"{path} is damaged: {error.errors()[0]['msg']}. Remove its folder, and evaluate again."
        ) from error


def read_runs(workspace: Workspace) -> list["Run"]:
    """Every finished run, the latest last."""
    return sorted((read_run(workspace, name) for name in run_names(workspace)), key=lambda run: run.finished)


def read_predictions(workspace: Workspace, name: str) -> "pd.DataFrame":
    """Columns: test, fold, id, group, label, predicted, and `p_CLASS` for each class."""
    import pandas as pd

    return pd.read_parquet(run_folder(workspace, name) / PREDICTIONS_FILE)


def read_results(workspace: Workspace, splits: str | None = None) -> list["Scores"]:
    """The results on the splits as they now stand, by splits and test set, with the floors last."""
    from curate.store.splits import read_manifest, splits_names

    names = splits_names(workspace) if splits is None else [splits]
    current = {(each.name, each.digest) for each in (read_manifest(workspace, name) for name in names)}
    runs = [run for run in read_runs(workspace) if (run.manifest.name, run.splits_hash) in current]
    return sorted(results_of(runs), key=lambda result: (result.splits, result.test, result.floor))


def results_of(runs: Iterable["Run"]) -> list["Scores"]:
    """A result for each experiment and test set, in the runs' order, as the mean over its seeds."""
    from curate.schemas.runs import mean_over_seeds

    grouped: dict[tuple[str, str], list[Scores]] = {}
    for run in runs:
        for result in run.results:
            grouped.setdefault((run.experiment, result.test), []).append(result)
    return [mean_over_seeds(results) for results in grouped.values()]
