"""`curate predict`: on a text, a table, or the workspace's unlabelled rows."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from curate.baselines.inputs import ROWS_A_BATCH, Batch, table_batches
from curate.baselines.predictor import Predictor, load_predictor
from curate.console.terminal import progress
from curate.schemas.errors import UsageError
from curate.schemas.evaluation import CHECKED, CheckedClaim, Prediction, PredictionReport, PredictSettings
from curate.schemas.runs import PROBABILITY
from curate.store.scores import iter_unlabelled, replace_scores
from curate.store.workspace import Workspace
from curate.tables.writer import check_writable, write_table
from curate.text.profiles import language_code

_EXCERPT = 80


def predict_text(
    workspace: Workspace, text: str, *, predictor: Predictor | None = None, **options: Any
) -> Prediction:
    """`options` are the fields of `PredictSettings`, here and in the two functions below."""
    predictor, settings = predictor or load_predictor(workspace), PredictSettings(**options)
    lang = settings.lang and language_code(settings.lang)
    row = pd.DataFrame({"headline": [settings.headline or ""], "body": [text], "lang": [lang]}, dtype=object)
    [(_, answers)] = predictor.predict_batches([(row, row)], settings)
    answer = _with_none(answers).iloc[0]
    if not (answer["predicted"] or answer["reason"]):
        raise UsageError("The text is empty. Give a text, a file, or --unlabelled.")
    checked = {field: answer.get(CHECKED + field) for field in CheckedClaim.model_fields}
    return Prediction(
        checked=checked if checked["id"] else None,
        label=answer["predicted"],
        reason=answer["reason"],
        probability=answer["probability"],
        probabilities={name: answer[PROBABILITY + name] for name in predictor.run.classes},
        words=(answer["words"] or "").split(),
        **_about(predictor),
    )


def predict_file(
    workspace: Workspace,
    path: Path | pd.DataFrame,
    output: Path | None = None,
    *,
    predictor: Predictor | None = None,
    **options: Any,
) -> PredictionReport:
    """Predict a table a batch at a time. `output` gets its columns, followed by the predictions."""
    if output and isinstance(path, Path) and output.resolve() == path.resolve():
        raise UsageError(f"{output} is the input. Give -o another name.")
    predictor, settings = predictor or load_predictor(workspace), PredictSettings(**options)
    return _Answers(predictor, settings, "row").report(partial(table_batches, path, settings), output)


def predict_unlabelled(
    workspace: Workspace, output: Path | None = None, *, predictor: Predictor | None = None, **options: Any
) -> PredictionReport:
    """Predict the stored rows that lack the model's target, and keep the scores for `--pick uncertain`."""
    predictor = predictor or load_predictor(workspace)

    def batches() -> Iterator[Batch]:
        for rows in iter_unlabelled(workspace, predictor.target, ROWS_A_BATCH):
            yield rows, rows.set_axis(rows["id"])

    answers = _Answers(predictor, PredictSettings(**options), "id")
    report = answers.report(batches, output)
    if workspace.exists:
        found = (each[["predicted", "probability"]].dropna().itertuples(name=None) for each in answers.found)
        replace_scores(workspace, predictor.target, predictor.run.name, chain.from_iterable(found))
    return report


class _Answers:
    """Predicts batches as they are read, and keeps the answers but not the texts."""

    def __init__(self, predictor: Predictor, settings: PredictSettings, key: str) -> None:
        self.predictor, self.settings, self.key = predictor, settings, key
        self.found: list[pd.DataFrame] = []

    def report(self, read: Callable[[], Iterable[Batch]], output: Path | None) -> PredictionReport:
        listed = []
        if output:
            check_writable(output)
            write_table((_joined(rows, answers) for (rows, _), answers in self._answered(read())), output)
        else:
            for (_, texts), answers in self._answered(read()):
                listed += self._listed(texts, answers)
        counted = ["predicted", "reason", CHECKED + "id"]
        found = pd.concat([each.reindex(columns=counted) for each in self.found or [pd.DataFrame()]])
        return PredictionReport(
            rows=len(found),
            labels=found["predicted"].value_counts().to_dict(),
            without_text=found[["predicted", "reason"]].isna().all(axis=1).sum(),
            unlike=found["reason"].value_counts().to_dict(),
            checked=found[CHECKED + "id"].count(),
            output=output and str(output),
            predictions=listed,
            frame=partial(self._frame, read),
            **_about(self.predictor),
        )

    def _answered(self, batches: Iterable[Batch]) -> Iterator[tuple[Batch, pd.DataFrame]]:
        with progress("Predicting") as advance:
            for batch, answers in self.predictor.predict_batches(batches, self.settings):
                self.found.append(answers)
                yield batch, answers
                advance(len(answers))

    def _frame(self, read: Callable[[], Iterable[Batch]]) -> pd.DataFrame:
        joined = [_joined(rows, answers) for (rows, _), answers in zip(read(), self.found, strict=True)]
        return pd.concat(joined, ignore_index=self.key == "id") if joined else pd.DataFrame()

    def _listed(self, texts: pd.DataFrame, answers: pd.DataFrame) -> list[dict[Any, Any]]:
        excerpts = texts["headline"].where(texts["headline"] != "", texts["body"]).str[:_EXCERPT]
        own = answers.loc[:, ~answers.columns.str.startswith(PROBABILITY)].rename(
            columns={"predicted": "label"}
        )
        known = _with_none(own).assign(words=own["words"].fillna("").str.split())
        return known.assign(text=excerpts).reset_index(names=self.key).to_dict("records")


def _with_none(answers: pd.DataFrame) -> pd.DataFrame:
    return answers.astype(object).where(answers.notna(), None)


def _joined(rows: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
    """A column of the input keeps its name, and a prediction that wanted it is renamed."""
    answers = answers.set_axis(rows.index)
    while (taken := answers.columns.isin(rows.columns)).any():
        answers.columns = answers.columns.where(~taken, "new_" + answers.columns)
    return pd.concat([rows, answers], axis=1)


def _about(predictor: Predictor) -> dict[str, Any]:
    run = predictor.run
    calibrated = run.inverse_temperatures is not None
    return {"calibrated": calibrated, "model": run.model, "splits": run.manifest.name, "run": run.name}
