"""The test rows that models get wrong, the most confident mistake first."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path

import pandas as pd

from curate.baselines.predictor import Predictor
from curate.baselines.registry import names_words
from curate.schemas.evaluation import TOP_WORDS, Evaluation
from curate.schemas.runs import PROBABILITY, Run
from curate.store.changes import read_by_id
from curate.store.runs import read_predictions, read_run, run_folder, version_of
from curate.store.workspace import Workspace

_ROW = ["test", "id", "source", "label", "fake_kind"]
_ANSWER = ["predicted", "probability", "words"]


def run_errors(
    workspace: Workspace,
    run: str,
    *,
    limit: int | None = None,
    offset: int = 0,
    texts_of: Callable[[list[str]], Mapping[str, str]] | None = None,
) -> pd.DataFrame:
    """One run's mistakes, with their texts. `attrs["total"]` counts them all.

    `texts_of` gives the model's texts by id. Without it, they are read from the splits.
    """
    stored, rows = read_run(workspace, run), read_predictions(workspace, run)
    wrong = rows[rows["label"] != rows["predicted"]]
    wrong = wrong.assign(probability=wrong.filter(regex=f"^{PROBABILITY}").max(axis=1))
    shown = wrong.sort_values("probability", ascending=False, kind="stable").iloc[offset:].iloc[:limit]
    ids, parts = shown["id"].tolist(), stored.protocol.cv_over or shown["test"].unique().tolist()
    if texts_of:
        texts = texts_of(ids)
    else:
        version = version_of(workspace, stored)
        texts = read_by_id(workspace, version, "text", parts, ids) if version else {}
    shown = shown.assign(text=[texts.get(id_, "") for id_ in ids], words="")
    if stored.classes and texts and names_words(stored.model):
        predictor = _loaded(run_folder(workspace, run), stored.model_dump_json())
        shown["words"] = predictor.top_words(shown["text"].tolist(), shown["predicted"].tolist(), TOP_WORDS)
    errors = shown[[*_ROW, *_ANSWER, "text"]].reset_index(drop=True)
    errors.attrs["total"] = len(wrong)
    return errors


@lru_cache(maxsize=1)
def _loaded(folder: Path, run: str) -> Predictor:
    """Keeps the last model, since `browse` asks for its errors a page at a time."""
    return Predictor(Run.model_validate_json(run), folder)


def shared_errors(workspace: Workspace, evaluation: Evaluation) -> pd.DataFrame:
    """The rows that every requested model gets wrong. With several, each has its own three columns."""
    titles = {result.run: result.title for result in evaluation.results if not result.floor}
    missed = [(test, id_) for test, ids in evaluation.missed_by_all.items() for id_ in ids]
    if not missed:
        return pd.DataFrame(columns=[*_ROW, *_ANSWER, "text"])
    by_run = {run: run_errors(workspace, run).set_index(["test", "id"]).loc[missed] for run in titles}
    answers = [
        errors[_ANSWER].add_suffix(f" of {titles[run]}" if len(titles) > 1 else "")
        for run, errors in by_run.items()
    ]
    first = next(iter(by_run.values()))
    confidence = pd.concat([errors["probability"] for errors in by_run.values()], axis=1).mean(axis=1)
    table = pd.concat([first[_ROW[2:]], *answers, first["text"]], axis=1)
    return table.loc[confidence.sort_values(ascending=False, kind="stable").index].reset_index()
