"""Turning a plan's fitted folds into a stored run."""

import platform
import shutil
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd

from curate.baselines.dataset import Dataset, Fold
from curate.baselines.planning import DISTRIBUTION, Plan
from curate.baselines.registry import FLOORS
from curate.baselines.training import FitResult
from curate.modelling.metrics import measure
from curate.schemas.runs import PROBABILITY, Run
from curate.store.runs import MODEL_FOLDER, PREDICTIONS_FILE, RUN_FILE
from curate.text.language_files import own_files

CHECKPOINTS_FOLDER = "checkpoints"
_LIBRARIES = (DISTRIBUTION, "numpy", "numba", "scikit-learn")
_NEURAL_LIBRARIES = ("torch", "transformers")


def write_run(
    folder: Path, plan: Plan, dataset: Dataset, folds: Sequence[Fold], fits: Sequence[FitResult]
) -> None:
    predictions = _predictions(dataset, folds, fits)
    searched = [fit.searched for fit in fits if fit.searched]
    identity = {
        "model": plan.spec.name,
        "splits": plan.manifest.name,
        "run": plan.name,
        "runs": [plan.name],
        "seeds": [plan.seed],
        "floor": plan.spec.name in FLOORS,
        "description": plan.spec.description,
        "changed": plan.changed,
        "searched": searched,
    }
    results = [
        measure(rows, dataset.classes, test=test, diagnostics=_diagnostics(fits, str(test)), **identity)
        for test, rows in predictions.groupby("test", sort=False)
    ]
    last = fits[-1]
    libraries = (*_LIBRARIES, *(_NEURAL_LIBRARIES if plan.spec.needs_torch else ()))
    run = Run(
        name=plan.name,
        experiment=plan.experiment,
        model=plan.spec.name,
        settings=plan.settings if plan.protocol.cv else {**plan.settings, **last.searched},
        searched=searched,
        seed=plan.seed,
        protocol=plan.protocol,
        splits_hash=plan.manifest.digest,
        manifest=plan.manifest,
        classes=last.classes,
        inverse_temperatures=last.inverse_temperatures,
        validation_macro_f1=last.validation_macro_f1,
        language_files=own_files(),
        versions={"python": platform.python_version(), **{name: version(name) for name in libraries}},
        finished=datetime.now(UTC).isoformat(),
        seconds=round(sum(fit.seconds for fit in fits), 3),
        floor=plan.spec.name in FLOORS,
        results=results,
    )
    for name, content in last.files.items():
        (folder / MODEL_FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / MODEL_FOLDER / name).write_bytes(content)
    if last.classes and not run.floor:
        dataset.scope.save(folder)
    predictions.to_parquet(folder / PREDICTIONS_FILE, index=False)
    (folder / RUN_FILE).write_bytes(run.model_dump_json(indent=2).encode())
    shutil.rmtree(folder / CHECKPOINTS_FOLDER, ignore_errors=True)


def _predictions(dataset: Dataset, folds: Sequence[Fold], fits: Sequence[FitResult]) -> pd.DataFrame:
    columns = ["id", "group", "source", "characters", "fake_kind", "label"]
    frames = []
    for number, (fold, fit) in enumerate(zip(folds, fits, strict=True)):
        for test, rows in fold.tests.items():
            probabilities = fit.probabilities[test]
            scores = {PROBABILITY + name: probabilities[:, at] for at, name in enumerate(dataset.classes)}
            predicted = pd.Index(dataset.classes)[probabilities.argmax(axis=1)]
            scored = dataset.rows[columns].iloc[rows]
            frames.append(scored.assign(predicted=predicted, test=test, fold=number, **scores))
    return pd.concat(frames, ignore_index=True)


def _diagnostics(fits: Sequence[FitResult], test: str) -> dict[str, Any]:
    """Shares are averaged over folds; other facts are the first fold's."""
    found = [fit.diagnostics[test] for fit in fits if fit.diagnostics[test]] or [{}]
    return {
        key: fmean(each.get(key, value) for each in found) if isinstance(value, float) else value
        for key, value in found[0].items()
    }
