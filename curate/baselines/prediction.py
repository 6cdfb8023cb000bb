"""`curate predict`: on a text, a file, or the workspace's unlabelled rows."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from curate.baselines.predictor import WORDS, Predictor, load_predictor
from curate.console.terminal import progress
from curate.curation.transfer.fields import choose_fields, expected_names
from curate.curation.transfer.options import ImportOptions
from curate.modelling.metrics import PROBABILITY
from curate.schemas.errors import UsageError
from curate.schemas.evaluation import Prediction, PredictionReport
from curate.store.reading import iter_articles
from curate.store.scores import replace_scores
from curate.store.workspace import Workspace
from curate.tables.reader import iter_table
from curate.tables.writer import check_writable, write_table
from curate.text.profiles import language_code

Batches = Iterable[tuple[pd.DataFrame, pd.DataFrame]]
"""Each is the rows to write out, and the texts of those rows."""

_ROWS_A_BATCH = 2000
_EXCERPT = 80


def predict_text(
    workspace: Workspace,
    text: str,
    *,
    headline: str = "",
    lang: str | None = None,
    words: int = WORDS,
    predictor: Predictor | None = None,
) -> Prediction:
    predictor = predictor or load_predictor(workspace)
    row = pd.DataFrame(
        {"headline": [headline], "body": [text], "lang": [lang and language_code(lang)]}, dtype=object
    )
    answer = predictor.predict(row, words).iloc[0]
    if pd.isna(answer["predicted"]):
        raise UsageError("The text is empty. Give a text, a file, or --unlabelled.")
    return Prediction(
        label=answer["predicted"],
        probability=answer["probability"],
        probabilities={name: answer[PROBABILITY + name] for name in predictor.run.classes},
        words=answer["words"].split(),
        **_about(predictor),
    )


def predict_file(
    workspace: Workspace,
    path: Path,
    output: Path | None = None,
    *,
    text: str | None = None,
    headline: str | None = None,
    lang: str | None = None,
    words: int = WORDS,
    predictor: Predictor | None = None,
) -> PredictionReport:
    """Predict a table a batch at a time. `output` gets its columns, followed by the predictions."""
    if output and output.resolve() == path.resolve():
        raise UsageError(f"{output} is the input. Give -o another name.")
    predictor = predictor or load_predictor(workspace)
    options = ImportOptions(name="predicted", text=text, headline=headline, label="none", lang=lang)
    # A first reading finds a faulty row before any work is done, and keys of JSON that appear late.
    columns: dict[str, None] = {}
    total = 0
    for rows in iter_table(path, expected=expected_names(options)):
        columns, total = columns | dict.fromkeys(rows.columns), total + len(rows)
    return _Answers(predictor, words, "row", total).report(
        _file_batches(path, list(columns), options), output
    )


def predict_unlabelled(
    workspace: Workspace,
    output: Path | None = None,
    *,
    words: int = WORDS,
    predictor: Predictor | None = None,
) -> PredictionReport:
    """Predict the stored rows that lack the model's target, and keep the scores for `--pick uncertain`."""
    predictor = predictor or load_predictor(workspace)
    lacking = f" AND {predictor.target} IS NULL" if predictor.target in ("label", "topic") else ""
    columns = ("id", "source", "url", "lang", "headline", "body")
    stored = iter_articles(workspace, columns, where=f"usable{lacking}", batch_size=_ROWS_A_BATCH)
    answers = _Answers(predictor, words, "id")
    report = answers.report(((rows, rows.set_axis(rows["id"])) for rows in stored), output)
    if workspace.exists:
        replace_scores(workspace, predictor.target, predictor.run.name, answers.scores)
    return report


class _Answers:
    """Predicts batches as they are read, and keeps of each only what the report needs."""

    def __init__(self, predictor: Predictor, words: int, key: str, total: int | None = None) -> None:
        self.predictor, self.words, self.key, self.total = predictor, words, key, total
        self.scores: list[tuple[Any, str, float]] = []
        self.listed: list[dict[str, Any]] = []
        self.rows = 0

    def report(self, batches: Batches, output: Path | None) -> PredictionReport:
        if output:
            check_writable(output)
            write_table((_joined(rows, answers) for rows, _, answers in self._answered(batches)), output)
        else:
            for _, texts, answers in self._answered(batches):
                self._list(texts, answers)
        return PredictionReport(
            rows=self.rows,
            labels=dict(Counter(label for _, label, _ in self.scores).most_common()),
            without_text=self.rows - len(self.scores),
            output=output and str(output),
            predictions=self.listed,
            **_about(self.predictor),
        )

    def _answered(self, batches: Batches) -> Iterator[tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]]:
        with progress("Predicting", self.total) as advance:
            for rows, texts in batches:
                answers = self.predictor.predict(texts, self.words)
                self.scores += answers[["predicted", "probability"]].dropna().itertuples(name=None)
                self.rows += len(rows)
                yield rows, texts, answers
                advance(len(rows))

    def _list(self, texts: pd.DataFrame, answers: pd.DataFrame) -> None:
        excerpts = texts["headline"].where(texts["headline"] != "", texts["body"]).str[:_EXCERPT]
        known = answers[["predicted", "probability", "words"]].astype(object).where(answers.notna(), None)
        self.listed += [
            {
                self.key: key,
                "text": text,
                "label": label,
                "probability": chance,
                "words": (words or "").split(),
            }
            for (key, label, chance, words), text in zip(known.itertuples(name=None), excerpts, strict=True)
        ]


def _joined(rows: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
    """A column of the input keeps its name, and a prediction that wanted it is renamed."""
    answers = answers.set_axis(rows.index)
    while (taken := answers.columns.isin(rows.columns)).any():
        answers.columns = answers.columns.where(~taken, "new_" + answers.columns)
    return pd.concat([rows, answers], axis=1)


def _file_batches(path: Path, columns: list[str], options: ImportOptions) -> Batches:
    """The texts come from the same columns as `import` would read."""
    try:
        fields = choose_fields(columns, options).columns
    except UsageError as error:
        raise UsageError(f"Cannot read {path}: {error}") from error
    for table in iter_table(path, expected=expected_names(options)):
        for start in range(0, len(table), _ROWS_A_BATCH):
            rows = table.iloc[start : start + _ROWS_A_BATCH].reindex(columns=columns, fill_value="")
            texts = {field: rows[fields[field]] if field in fields else "" for field in ("headline", "body")}
            yield rows, pd.DataFrame({**texts, "lang": options.lang}, index=rows.index)


def _about(predictor: Predictor) -> dict[str, Any]:
    run = predictor.run
    calibrated = run.inverse_temperatures is not None
    return {"calibrated": calibrated, "model": run.model, "splits": run.manifest.name, "run": run.name}
