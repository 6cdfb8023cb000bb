"""Turning the outcomes of a plan's jobs into a stored run."""

import platform
import shutil
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd

from curate.baselines.dataset import Cut, Dataset
from curate.baselines.planning import DISTRIBUTION, Plan
from curate.baselines.registry import FLOORS
from curate.baselines.training import Outcome
from curate.modelling.metrics import PROBABILITY, measure
from curate.schemas.runs import Run
from curate.store.runs import MODEL_FOLDER, PREDICTIONS_FILE, RUN_FILE

CHECKPOINTS_FOLDER = "checkpoints"
_LIBRARIES = (DISTRIBUTION, "numpy", "numba", "scikit-learn")
_NEURAL_LIBRARIES = ("torch", "transformers")


def write_run(
    folder: Path, plan: Plan, dataset: Dataset, cuts: Sequence[Cut], outcomes: Sequence[Outcome]
) -> None:
    predictions = _predictions(dataset, cuts, outcomes)
    searched = [outcome.searched for outcome in outcomes if outcome.searched]
    identity = {
        "model": plan.entry.name,
        "splits": plan.manifest.name,
        "run": plan.name,
        "runs": [plan.name],
        "seeds": [plan.seed],
        "floor": plan.entry.name in FLOORS,
        "changed": plan.changed,
        "searched": searched,
    }
    results = [
        measure(rows, dataset.classes, test=test, diagnostics=_diagnostics(outcomes, str(test)), **identity)
        for test, rows in predictions.groupby("test", sort=False)
    ]
    last = outcomes[-1]
    libraries = (*_LIBRARIES, *(_NEURAL_LIBRARIES if plan.entry.needs_torch else ()))
    run = Run(
        name=plan.name,
        experiment=plan.experiment,
        model=plan.entry.name,
        settings=plan.settings if plan.protocol.cv else {**plan.settings, **last.searched},
        searched=searched,
        seed=plan.seed,
        protocol=plan.protocol,
        splits_hash=plan.manifest.digest,
        manifest=plan.manifest,
        classes=last.classes,
        sharpness=last.sharpness,
        validation_macro_f1=last.validation_macro_f1,
        versions={"python": platform.python_version(), **{name: version(name) for name in libraries}},
        finished=datetime.now(UTC).isoformat(),
        seconds=round(sum(outcome.seconds for outcome in outcomes), 3),
        floor=plan.entry.name in FLOORS,
        results=results,
    )
    for name, content in last.files.items():
        (folder / MODEL_FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / MODEL_FOLDER / name).write_bytes(content)
    predictions.to_parquet(folder / PREDICTIONS_FILE, index=False)
    (folder / RUN_FILE).write_bytes(run.model_dump_json(indent=2).encode())
    shutil.rmtree(folder / CHECKPOINTS_FOLDER, ignore_errors=True)


def _predictions(dataset: Dataset, cuts: Sequence[Cut], outcomes: Sequence[Outcome]) -> pd.DataFrame:
    columns = ["id", "group", "source", "characters", "fake_kind", "label"]
    frames = []
    for fold, (cut, outcome) in enumerate(zip(cuts, outcomes, strict=True)):
        for test, rows in cut.tests.items():
            probabilities = outcome.probabilities[test]
            scores = {PROBABILITY + name: probabilities[:, at] for at, name in enumerate(dataset.classes)}
            predicted = pd.Index(dataset.classes)[probabilities.argmax(axis=1)]
            scored = dataset.rows[columns].iloc[rows]
            frames.append(scored.assign(predicted=predicted, test=test, fold=fold, **scores))
    return pd.concat(frames, ignore_index=True)


def _diagnostics(outcomes: Sequence[Outcome], test: str) -> dict[str, Any]:
    """Shares are averaged over folds; other facts are the first fold's."""
    found = [outcome.diagnostics[test] for outcome in outcomes if outcome.diagnostics[test]] or [{}]
    return {
        key: fmean(each.get(key, value) for each in found) if isinstance(value, float) else value
        for key, value in found[0].items()
    }
