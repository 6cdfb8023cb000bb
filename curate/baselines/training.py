"""Fitting one model with one seed on one fold. It needs no workspace, so a cluster can run it."""

import random
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from curate.baselines.calibration import calibrated, fit_inverse_temperatures
from curate.baselines.cleaning import cleaned
from curate.baselines.fitting import Fitted, fit_known, out_of_fold, within
from curate.baselines.isolation import in_own_process
from curate.baselines.model import Model, ModelSpec, TrainingData
from curate.baselines.presets import Classifier, XGBoost
from curate.baselines.registry import FLOORS, build_model, find_model
from curate.modelling.metrics import macro_f1
from curate.schemas.runs import Protocol
from curate.text.ngram_kernels import Array

ENOUGH_TO_CALIBRATE = 50
_HELD_OUT_TO_CALIBRATE = 500


@dataclass(frozen=True)
class FitRequest:
    model: str
    settings: dict[str, Any]
    fixed: tuple[str, ...]
    """The settings that the user chose, which random search leaves alone."""
    protocol: Protocol
    data: TrainingData
    tests: dict[str, Sequence[str]]
    model_folder: Path | None
    """With None, the saved model comes back in `FitResult.files`."""


@dataclass
class FitResult:
    searched: dict[str, Any]
    probabilities: dict[str, Array] = field(default_factory=dict)
    diagnostics: dict[str, dict[str, Any]] = field(default_factory=dict)
    classes: list[str] = field(default_factory=list)
    inverse_temperatures: list[float] | None = None
    validation_macro_f1: float | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    seconds: float = 0


def is_classic(spec: ModelSpec) -> bool:
    """Such a model is cheap to fit several times over."""
    return isinstance(spec.settings, Classifier)


def is_isolated(model: str) -> bool:
    return isinstance(find_model(model).settings, XGBoost)


def fit_locally(request: FitRequest) -> FitResult:
    if is_isolated(request.model):
        return in_own_process(fit_and_predict, request)
    return fit_and_predict(request)


def fit_and_predict(request: FitRequest) -> FitResult:
    started = time.perf_counter()
    spec, data, tests = find_model(request.model), request.data, request.tests
    if request.settings["clean"]:
        train, val = (replace(part, texts=cleaned(part.texts)) for part in (data.train, data.val))
        data = replace(data, train=train, val=val)
        tests = {name: cleaned(texts) for name, texts in tests.items()}
    fit = FitResult(searched=_random_search(spec, request, data))
    settings = {**request.settings, **fit.searched}
    fitted = fit_known(build_model(request.model, settings), data)
    if request.protocol.cv is None and fitted.model:
        _validate(spec, settings, data, fitted, fit)
        fit.classes = [data.classes[code] for code in fitted.known]
        fit.files = _save(fitted.model, request.model_folder)
    for name, texts in tests.items():
        probabilities = fitted.probabilities(texts)
        probabilities[:, fitted.known] = calibrated(probabilities[:, fitted.known], fit.inverse_temperatures)
        fit.probabilities[name] = probabilities
        fit.diagnostics[name] = fitted.model.diagnostics(texts) if fitted.model else {}
    fit.seconds = time.perf_counter() - started
    return fit


def _random_search(spec: ModelSpec, request: FitRequest, data: TrainingData) -> dict[str, Any]:
    """The draw with the best macro F1 on held-out groups of the training rows. The preset is among them."""
    space = {key: values for key, values in spec.search.items() if key not in request.fixed}
    if not request.protocol.search or not space:
        return {}
    preset = {key: request.settings[key] for key in space}
    others = [dict(zip(space, values, strict=True)) for values in product(*space.values())]
    others = [draw for draw in others if draw != preset]
    draws = [preset, *random.Random(data.seed).sample(others, min(request.protocol.search - 1, len(others)))]

    def score(draw: dict[str, Any]) -> float:
        new_model = partial(build_model, request.model, {**request.settings, **draw})
        enough = None if is_classic(spec) else 1
        probabilities, labels = out_of_fold(new_model, data, request.protocol.search_folds, enough)
        return macro_f1(labels, probabilities.argmax(axis=1)) if len(labels) else 0

    return max(draws, key=score)


def _validate(
    spec: ModelSpec, settings: dict[str, Any], data: TrainingData, fitted: Fitted, fit: FitResult
) -> None:
    """Score the validation rows and calibrate on them; on held-out training rows if they are too few."""
    val = within(data.val, fitted.known)
    probabilities, labels = fitted.probabilities(val.texts)[:, fitted.known], val.labels
    if len(val):
        fit.validation_macro_f1 = macro_f1(labels, probabilities.argmax(axis=1))
    if not spec.learns or spec.name in FLOORS:
        return
    if len(val) < ENOUGH_TO_CALIBRATE and is_classic(spec):
        new_model = partial(build_model, spec.name, settings)
        probabilities, labels = out_of_fold(new_model, data, 5, _HELD_OUT_TO_CALIBRATE)
        probabilities, labels = probabilities[:, fitted.known], fitted.known.searchsorted(labels)
    if len(labels):
        fit.inverse_temperatures = fit_inverse_temperatures(probabilities, labels)


def _save(model: Model[Any], folder: Path | None) -> dict[str, bytes]:
    if folder:
        folder.mkdir(parents=True)
        model.save(folder)
        return {}
    with tempfile.TemporaryDirectory() as scratch:
        model.save(Path(scratch))
        files = (path for path in Path(scratch).rglob("*") if path.is_file())
        return {path.relative_to(scratch).as_posix(): path.read_bytes() for path in files}
