"""`curate evaluate`: train what has not been trained, and give the results."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import islice
from pathlib import Path

from filelock import FileLock, Timeout

from curate.baselines.comparing import compare, missed_ids
from curate.baselines.dataset import Dataset, Fold, checked_parts
from curate.baselines.model import TrainingData
from curate.baselines.planning import Plan, plan_runs
from curate.baselines.recording import CHECKPOINTS_FOLDER, write_run
from curate.baselines.registry import FLOORS
from curate.baselines.training import FitRequest, FitResult, fit_and_predict
from curate.cluster import map_batches
from curate.console.terminal import progress, say
from curate.schemas.evaluation import EvaluateSettings, Evaluation
from curate.schemas.runs import Scores, floor_verdicts
from curate.store.changes import require_current
from curate.store.runs import MODEL_FOLDER, RUN_FILE, read_run, results_of, runs_folder
from curate.store.versions import read_manifest
from curate.store.workspace import Workspace
from curate.tables.files import move

_UNFINISHED = ".unfinished"


def evaluate(
    workspace: Workspace, settings: EvaluateSettings | None = None, cluster: str | None = None
) -> Evaluation:
    """Score models on some splits, beside the floors. A finished run is read, not repeated."""
    settings = settings or EvaluateSettings()
    manifest = read_manifest(workspace, settings.splits)
    require_current(workspace, manifest)
    plans = plan_runs(settings, manifest, checked_parts(manifest, settings.cv, settings.cv_over))
    reused = [plan.name for plan in plans if _is_finished(workspace, plan)]
    if missing := [plan for plan in plans if plan.name not in reused]:
        _train(workspace, missing, cluster)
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


def _train(workspace: Workspace, plans: list[Plan], cluster: str | None) -> None:
    """Each run is made in a folder that a later command can resume, and then moved into place."""
    dataset = Dataset(workspace, plans[0].manifest, plans[0].protocol)
    folds = {seed: list(dataset.folds(seed)) for seed in {plan.seed for plan in plans}}
    drafts = runs_folder(workspace) / _UNFINISHED
    drafts.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        locks = {name: _lock(stack, drafts, name) for name in sorted(plan.name for plan in plans)}
        plans = [plan for plan in plans if not _is_finished(workspace, plan)]
        # The floors go first, since another command may be waiting for them.
        plans.sort(key=lambda plan: plan.spec.name not in FLOORS)
        requests = (
            request
            for plan in plans
            for request in _requests(plan, dataset, folds[plan.seed], None if cluster else drafts / plan.name)
        )
        fits = stack.enter_context(closing(map_batches(fit_and_predict, requests, cluster)))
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


def _requests(plan: Plan, dataset: Dataset, folds: list[Fold], draft: Path | None) -> Iterator[FitRequest]:
    for number, fold in enumerate(folds):
        checkpoints = draft / CHECKPOINTS_FOLDER / str(number) if draft else None
        data = TrainingData(
            tuple(dataset.classes), dataset.take(fold.train), dataset.take(fold.val), plan.seed, checkpoints
        )
        tests = {name: dataset.take(rows).texts for name, rows in fold.tests.items()}
        model_folder = draft / MODEL_FOLDER if draft else None
        yield FitRequest(plan.spec.name, plan.settings, plan.fixed, plan.protocol, data, tests, model_folder)
