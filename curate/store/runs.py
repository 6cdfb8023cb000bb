"""Runs on disk. `runs/NAME/` appears whole, with its record, its predictions and its model."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from curate.schemas.errors import UsageError
from curate.store.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

    from curate.schemas.runs import Run, Scores
    from curate.schemas.splits import Manifest

RUN_FILE = "run.json"
PREDICTIONS_FILE = "predictions.parquet"
MODEL_FOLDER = "model"


class RowPrediction(NamedTuple):
    run: str
    model: str
    splits: str
    test: str
    predicted: str
    probability: float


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


def version_of(workspace: Workspace, run: "Run") -> "Manifest | None":
    """The version of splits that a run was made on. None for a run from another workspace."""
    from curate.store.versions import version_with

    return version_with(workspace, run.manifest.name, run.splits_hash)


def runs_on(version: "Manifest", runs: Iterable["Run"]) -> list["Run"]:
    """The runs that were made on these very rows, under any name of these splits."""
    own_name = re.compile(rf"{re.escape(version.base_name)}(\.v\d+)?")
    return [
        run for run in runs if run.splits_hash == version.digest and own_name.fullmatch(run.manifest.name)
    ]


def read_results(workspace: Workspace, splits: str | None = None) -> list["Scores"]:
    """The results on one version of splits, or on the latest of each name. The floors come last."""
    from curate.store.versions import latest_versions, read_manifest

    runs = read_runs(workspace)
    versions = latest_versions(workspace) if splits is None else [read_manifest(workspace, splits)]
    results = [result for version in versions for result in results_of(runs_on(version, runs), version.name)]
    return sorted(results, key=lambda result: (result.splits, result.test, result.floor))


def row_predictions(workspace: Workspace, article_id: str) -> list[RowPrediction]:
    """What each model said about one row, the latest first. Floors are left out."""
    import pyarrow.parquet as pq

    from curate.schemas.runs import PROBABILITY
    from curate.store.scores import scores_of

    runs = {run.name: run for run in reversed(read_runs(workspace)) if not run.floor}
    found = [(row[0], "unlabelled", *row[1:]) for row in scores_of(workspace, article_id) if row[0] in runs]
    for name in runs:
        path = run_folder(workspace, name) / PREDICTIONS_FILE
        for row in pq.read_table(path, filters=[("id", "=", article_id)]).to_pylist():
            found.append((name, row["test"], row["predicted"], row[PROBABILITY + row["predicted"]]))
    splits = {name: (version_of(workspace, runs[name]) or runs[name].manifest) for name, *_ in found}
    return [
        RowPrediction(
            name, runs[name].results[0].title, splits[name].version_name, test, predicted, probability
        )
        for name, test, predicted, probability in found
    ]


def results_of(runs: Iterable["Run"], splits: str | None = None) -> list["Scores"]:
    """A result for each experiment and test set, in the runs' order, as the mean over its seeds.

    `splits` replaces the name that the splits had when the runs were made.
    """
    from curate.schemas.runs import mean_over_seeds

    grouped: dict[tuple[str, str], list[Scores]] = {}
    for run in runs:
        for result in run.results:
            grouped.setdefault((run.experiment, result.test), []).append(result)
    means = [mean_over_seeds(results) for results in grouped.values()]
    return [mean.model_copy(update={"splits": splits or mean.splits}) for mean in means]
