"""One cell of the grid of models, seeds and folds. It needs no workspace, so a cluster can run it."""

import random
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from curate.baselines.calibration import calibrated, fit_sharpness
from curate.baselines.cleaning import cleaned
from curate.baselines.corpus import take
from curate.baselines.fitting import Fitted, fit_known, out_of_fold, within
from curate.baselines.model import Entry, Model, Task
from curate.baselines.presets import Classifier
from curate.baselines.registry import FLOORS, build_model, find_entry
from curate.modelling.folds import original_rows
from curate.modelling.metrics import macro_f1
from curate.schemas.runs import Protocol
from curate.text.ngram_kernels import Array

ENOUGH_TO_CALIBRATE = 50
_HELD_OUT_TO_CALIBRATE = 500


@dataclass(frozen=True)
class Job:
    model: str
    settings: dict[str, Any]
    fixed: tuple[str, ...]
    """The settings that the user chose, which random search leaves alone."""
    protocol: Protocol
    task: Task
    tests: dict[str, Sequence[str]]
    model_folder: Path | None
    """With None, the saved model comes back in `Outcome.files`."""


@dataclass
class Outcome:
    searched: dict[str, Any]
    probabilities: dict[str, Array] = field(default_factory=dict)
    diagnostics: dict[str, dict[str, Any]] = field(default_factory=dict)
    classes: list[str] = field(default_factory=list)
    sharpness: list[float] | None = None
    validation_macro_f1: float | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    seconds: float = 0


def run_job(job: Job) -> Outcome:
    started = time.perf_counter()
    entry, task, tests = find_entry(job.model), job.task, job.tests
    if job.settings["clean"]:
        train, val = (replace(part, texts=cleaned(part.texts)) for part in (task.train, task.val))
        task = replace(task, train=train, val=val)
        tests = {name: cleaned(texts) for name, texts in tests.items()}
    outcome = Outcome(searched=_random_search(entry, job, task))
    settings = {**job.settings, **outcome.searched}
    fitted = fit_known(build_model(job.model, settings), task)
    if job.protocol.cv is None and fitted.model:
        _validate(entry, settings, task, fitted, outcome)
        outcome.classes = [task.classes[code] for code in fitted.known]
        outcome.files = _save(fitted.model, job.model_folder)
    for name, texts in tests.items():
        probabilities = fitted.probabilities(texts)
        probabilities[:, fitted.known] = calibrated(probabilities[:, fitted.known], outcome.sharpness)
        outcome.probabilities[name] = probabilities
        outcome.diagnostics[name] = fitted.model.diagnostics(texts) if fitted.model else {}
    outcome.seconds = time.perf_counter() - started
    return outcome


def _random_search(entry: Entry, job: Job, task: Task) -> dict[str, Any]:
    """The draw with the best macro F1 on held-out groups of the training rows. The preset is among them."""
    space = {key: values for key, values in entry.search.items() if key not in job.fixed}
    if not job.protocol.search or not space:
        return {}
    preset = {key: job.settings[key] for key in space}
    others = [dict(zip(space, values, strict=True)) for values in product(*space.values())]
    others = [draw for draw in others if draw != preset]
    draws = [preset, *random.Random(task.seed).sample(others, min(job.protocol.search - 1, len(others)))]

    def score(draw: dict[str, Any]) -> float:
        new_model = partial(build_model, job.model, {**job.settings, **draw})
        enough = None if _is_quick(entry) else 1
        probabilities, labels = out_of_fold(new_model, task, job.protocol.search_folds, enough)
        return macro_f1(labels, probabilities) if len(labels) else 0

    return max(draws, key=score)


def _validate(entry: Entry, settings: dict[str, Any], task: Task, fitted: Fitted, outcome: Outcome) -> None:
    """Score the validation rows and calibrate on them; on held-out training rows if they are too few."""
    val = within(take(task.val, original_rows(task.val)), fitted.known)
    probabilities, labels = fitted.probabilities(val.texts)[:, fitted.known], val.labels
    if len(val):
        outcome.validation_macro_f1 = macro_f1(labels, probabilities)
    if not entry.learns or entry.name in FLOORS:
        return
    if len(val) < ENOUGH_TO_CALIBRATE and _is_quick(entry):
        new_model = partial(build_model, entry.name, settings)
        probabilities, labels = out_of_fold(new_model, task, 5, _HELD_OUT_TO_CALIBRATE)
        probabilities, labels = probabilities[:, fitted.known], fitted.known.searchsorted(labels)
    if len(labels):
        outcome.sharpness = fit_sharpness(probabilities, labels)


def _is_quick(entry: Entry) -> bool:
    """Whether fitting it several times over is cheap."""
    return isinstance(entry.settings, Classifier)


def _save(model: Model[Any], folder: Path | None) -> dict[str, bytes]:
    if folder:
        folder.mkdir(parents=True)
        model.save(folder)
        return {}
    with tempfile.TemporaryDirectory() as scratch:
        model.save(Path(scratch))
        files = (path for path in Path(scratch).rglob("*") if path.is_file())
        return {path.relative_to(scratch).as_posix(): path.read_bytes() for path in files}
