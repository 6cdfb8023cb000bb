"""`curate evaluate`: train what has not been trained, and give the results."""

import shutil
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from curate.baselines import unseen
from curate.baselines.comparing import compare, missed_ids
from curate.baselines.dataset import Dataset, Fold, checked_parts
from curate.baselines.model import TrainingData
from curate.baselines.planning import Plan, plan_runs
from curate.baselines.recording import CHECKPOINTS_FOLDER, write_run
from curate.baselines.registry import FLOORS, find_model
from curate.baselines.training import (
    FitRequest,
    FitResult,
    fit_and_predict,
    fit_locally,
    is_classic,
    is_isolated,
)
from curate.cluster import map_batches
from curate.console.terminal import progress, say
from curate.schemas.evaluation import EvaluateSettings, Evaluation
from curate.schemas.runs import Protocol, Run, Scores, floor_verdicts
from curate.store.changes import require_current
from curate.store.runs import MODEL_FOLDER, RUN_FILE, read_predictions, read_run, results_of, runs_folder
from curate.store.versions import read_manifest
from curate.store.workspace import Workspace
from curate.tables.files import move, write_text
from curate.text.ngram_kernels import Array
from curate.text.ngrams import in_threads

_UNFINISHED = ".unfinished"


def evaluate(
    workspace: Workspace, settings: EvaluateSettings | None = None, cluster: str | None = None
) -> Evaluation:
    """Score models on some splits, beside the floors. A finished run is read, not repeated."""
    settings = settings or EvaluateSettings()
    manifest = read_manifest(workspace, settings.splits)
    require_current(workspace, manifest)
    plans = plan_runs(settings, manifest, checked_parts(manifest, settings.cv, settings.cv_over))
    dataset = cache(partial(Dataset, workspace, manifest, plans[0].protocol))
    reused = [plan.name for plan in plans if _is_finished(workspace, plan)]
    if missing := [plan for plan in plans if plan.name not in reused]:
        workspace.create()
        _train(workspace, dataset(), missing, cluster)
    for plan in plans:
        wanted = (is_classic(plan.spec) or settings.curve) if settings.unseen is None else settings.unseen
        if wanted and plan.spec.learns and plan.spec.name not in FLOORS:
            run = read_run(workspace, plan.name)
            if unseen.is_due(run.results, curve=settings.curve):
                _add_unseen(workspace, dataset(), run, cluster, curve=settings.curve)
    results = results_of((read_run(workspace, plan.name) for plan in plans), manifest.name)
    by_test: dict[str, list[Scores]] = {}
    for result in results:
        if not result.floor:
            by_test.setdefault(result.test, []).append(result)
    return Evaluation(
        splits=manifest.name,
        version=manifest.version_name,
        results=results,
        comparisons=[compare(workspace, other, first) for first, *rest in by_test.values() for other in rest],
        missed_by_all={test: missed_ids(workspace, same) for test, same in by_test.items()},
        reused=reused,
        lost_to_a_floor=floor_verdicts(results),
    )


def _is_finished(workspace: Workspace, plan: Plan) -> bool:
    return (runs_folder(workspace) / plan.name / RUN_FILE).exists()


def _add_unseen(
    workspace: Workspace, dataset: Dataset, run: Run, cluster: str | None, *, curve: bool
) -> None:
    """The score is added to the finished run, so asking for it later trains no model again."""
    # Fitting one classic model mostly uses one core, and releases the GIL. Large folds need the memory.
    is_light = not (find_model(run.model).needs_torch or is_isolated(run.model) or dataset.texts.is_stored)
    side_by_side = is_light and not cluster

    def predict(folds: Iterable[Fold]) -> Iterator[Array]:
        requests = (_request(run.model, run.settings, dataset, fold, run.seed) for fold in folds)
        for fit in in_threads(fit_and_predict, requests) if side_by_side else _fitted(requests, cluster):
            advance(1)
            yield from (probabilities.argmax(axis=1) for probabilities in fit.probabilities.values())

    with progress(f"Training {run.model} without some publishers") as advance:
        predictions = read_predictions(workspace, run.name)
        results = unseen.with_unseen(dataset, run, predictions, predict, curve=curve)
    content = run.model_copy(update={"results": results}).model_dump_json(indent=2)
    write_text(runs_folder(workspace) / run.name / RUN_FILE, content)


def _train(workspace: Workspace, dataset: Dataset, plans: list[Plan], cluster: str | None) -> None:
    """Each run is made in a folder that a later command can resume, and then moved into place."""
    folds = {seed: list(dataset.folds(seed)) for seed in {plan.seed for plan in plans}}
    drafts = runs_folder(workspace) / _UNFINISHED
    drafts.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        locks = {name: _lock(stack, drafts, name) for name in sorted(plan.name for plan in plans)}
        plans = [plan for plan in plans if not _is_finished(workspace, plan)]
        # The floors go first, since another command may be waiting for them.
        # XGBoost goes last, so that the other runs are finished if it fails to load.
        plans.sort(key=lambda plan: (plan.spec.name not in FLOORS, is_isolated(plan.spec.name)))
        requests = (
            request
            for plan in plans
            for request in _requests(plan, dataset, folds[plan.seed], None if cluster else drafts / plan.name)
        )
        fits = stack.enter_context(closing(_fitted(requests, cluster)))
        for plan in plans:
            draft = drafts / plan.name
            draft.mkdir(exist_ok=True)
            shutil.rmtree(draft / MODEL_FOLDER, ignore_errors=True)
            finished = _awaited(plan, fits, len(folds[plan.seed]))
            write_run(draft, plan, dataset, folds[plan.seed], finished)
            shutil.rmtree(runs_folder(workspace) / plan.name, ignore_errors=True)
            move(draft, runs_folder(workspace) / plan.name)
            locks[plan.name].release()


def _awaited(plan: Plan, fits: Iterator[FitResult], count: int) -> list[FitResult]:
    # The neural models draw bars of their own.
    if plan.spec.needs_torch:
        say(f"Running {plan.spec.name}, seed {plan.seed}.")
        return list(islice(fits, count))
    finished = []
    with progress(f"Training {plan.spec.name}", count if count > 1 else None) as advance:
        for fit in islice(fits, count):
            finished.append(fit)
            advance(1)
    return finished


def _lock(stack: ExitStack, drafts: Path, name: str) -> FileLock:
    lock = FileLock(drafts / f"{name}.lock")
    try:
        lock.acquire(timeout=1)
    except Timeout:
        say(f"Waiting for another command, which is training {name}.")
        lock.acquire()
    stack.callback(lock.release)
    return lock


def _fitted(requests: Iterable[FitRequest], cluster: str | None) -> Generator[FitResult, None, None]:
    return map_batches(fit_and_predict if cluster else fit_locally, requests, cluster)


def _request(model: str, settings: dict[str, Any], dataset: Dataset, fold: Fold, seed: int) -> FitRequest:
    """A request for predictions alone: as under cross-validation, no model is calibrated or saved."""
    data = TrainingData(tuple(dataset.classes), dataset.take(fold.train), dataset.take(fold.val), seed)
    tests = {name: dataset.take(rows).texts for name, rows in fold.tests.items()}
    return FitRequest(model, settings, (), Protocol(cv=unseen.FOLDS), data, tests, None)


def _requests(plan: Plan, dataset: Dataset, folds: list[Fold], draft: Path | None) -> Iterator[FitRequest]:
    for number, fold in enumerate(folds):
        request = _request(plan.spec.name, plan.settings, dataset, fold, plan.seed)
        request = replace(request, fixed=plan.fixed, protocol=plan.protocol)
        if draft:
            data = replace(request.data, checkpoints=draft / CHECKPOINTS_FOLDER / str(number))
            request = replace(request, data=data, model_folder=draft / MODEL_FOLDER)
        yield request
