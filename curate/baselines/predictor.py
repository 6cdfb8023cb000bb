"""A saved model, with the steps that lead from a raw text to its calibrated answer."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from curate.baselines.calibration import calibrated
from curate.baselines.checked_claims import CheckedClaims, load_checked_claims
from curate.baselines.choosing import best_run, named_run
from curate.baselines.cleaning import cleaned
from curate.baselines.corpus import SharedTexts, as_texts
from curate.baselines.inputs import Batch
from curate.baselines.registry import build_model, find_model
from curate.baselines.scope import SCOPE_FILE, Scope
from curate.cluster import map_in_threads
from curate.schemas.errors import UsageError
from curate.schemas.evaluation import PredictSettings
from curate.schemas.runs import PROBABILITY, Run
from curate.store.runs import MODEL_FOLDER, run_folder, version_of
from curate.store.splits import read_split
from curate.store.workspace import Workspace
from curate.text.language_files import using
from curate.text.model_column import model_column
from curate.text.ngrams import THREADS

_MOST_THREADS = 3
"""Reading and normalising hold the GIL, so more gain nothing."""


class Predictor:
    def __init__(
        self, run: Run, folder: Path, scope: Scope | None = None, checked_claims: CheckedClaims | None = None
    ) -> None:
        if not run.classes:
            raise UsageError(
                f"The run {run.name} was cross-validated and saved no model. Evaluate without --cv."
            )
        self.run = run
        self.checked_claims = checked_claims
        # A model of format 1 has no such setting, and took a whole phrase for a word.
        unsegmented = {"segment": False} if "words" in run.settings else {}
        self.model = build_model(run.model, unsegmented | run.settings)
        try:
            self.model.load(folder / MODEL_FOLDER)
            self.scope = Scope.load(folder) if (folder / SCOPE_FILE).exists() else scope
        except (FileNotFoundError, BadZipFile, EOFError, KeyError, IndexError, ValueError) as error:
            raise UsageError(
                f"The model in {folder} is damaged ({error}). Remove that folder, and evaluate again."
            ) from error

    @property
    def target(self) -> str:
        return self.run.manifest.settings.target

    def top_words(self, texts: list[str], classes: list[str], count: int) -> list[str]:
        """For texts as the splits hold them, the words that speak most for the given classes."""
        with using(self.run.language_files):
            seen = cleaned(texts) if self.model.settings.clean else as_texts(texts)
            codes = [self.run.classes.index(name) for name in classes]
            return [" ".join(found) for found in self.model.top_features(seen, codes, count)]

    def predict_batches(
        self, batches: Iterable[Batch], settings: PredictSettings
    ) -> Iterator[tuple[Batch, pd.DataFrame]]:
        """Each batch with its answers: predicted, reason, probability, `p_CLASS` and words.

        The kernels release the GIL, so other threads answer while this one reads and writes. Tokenizers and
        networks take one batch at a time.
        """
        is_neural = find_model(self.run.model).needs_torch or self.run.manifest.treatments
        threads = 1 if is_neural else min(THREADS, _MOST_THREADS)

        def with_answers(batch: Batch) -> tuple[Batch, pd.DataFrame]:
            return batch, self._answers(batch[1], settings)

        return map_in_threads(with_answers, batches, threads=threads)

    def _answers(self, rows: pd.DataFrame, settings: PredictSettings) -> pd.DataFrame:
        if self.scope and len(languages := self.scope.limits.languages) == 1:
            rows = rows.assign(lang=rows["lang"].fillna(languages[0]))
        with using(self.run.language_files):
            made = model_column(rows, self.run.manifest.text)
            with_text = np.flatnonzero(pc.binary_length(made))
            texts = SharedTexts(made if len(with_text) == len(made) else made.take(with_text))
            answers = self._scored(self._treated(texts), settings.words)
            checked = [self.checked_claims.matches(rows)] if self.checked_claims else []
        if not settings.anyway:
            answers.loc[answers["reason"].notna(), answers.columns != "reason"] = None
        answers = answers.set_axis(with_text).reindex(range(len(rows))).set_axis(rows.index)
        return pd.concat([*checked, answers], axis=1)

    def _scored(self, texts: SharedTexts, words: int) -> pd.DataFrame:
        seen, classes = cleaned(texts) if self.model.settings.clean else texts, self.run.classes
        raw = self.model.probabilities(seen) if seen else np.zeros((0, len(classes)))
        probabilities = calibrated(np.asarray(raw, np.float64), self.run.inverse_temperatures)
        best = probabilities.argmax(axis=1)
        features = self.model.top_features(seen, best.tolist(), words) if words and seen else [[]] * len(seen)
        columns = {
            "predicted": pd.array(np.array(classes)[best], "str"),
            "reason": pd.array(
                self.scope.reasons(texts) if self.scope and texts else [None] * len(texts), "str"
            ),
            "probability": probabilities.max(axis=1),
            **{PROBABILITY + name: probabilities[:, code] for code, name in enumerate(classes)},
            "words": pd.array([" ".join(found) for found in features], "str"),
        }
        return pd.DataFrame(columns)

    def _treated(self, texts: SharedTexts) -> SharedTexts:
        if not self.run.manifest.treatments:
            return texts
        from curate.curation.generation.summarize import apply_treatments

        return as_texts(apply_treatments(list(texts), self.run.manifest.treatments))


def load_predictor(
    workspace: Workspace, *, run: str | None = None, splits: str | None = None, model: str | None = None
) -> Predictor:
    """The named run, or else the one that did best on validation rows."""
    if run and (splits or model):
        raise UsageError("--run names one model already. Leave out --splits and --model.")
    chosen = named_run(workspace, run) if run else best_run(workspace, splits, model)
    folder, scope = run_folder(workspace, run or chosen.name), None
    if not (folder / SCOPE_FILE).exists() and (version := version_of(workspace, chosen)):
        train = read_split(workspace, version.version_name, "train", ["text", "lang"])
        scope = Scope.fit(train["text"].tolist(), train["lang"])
    is_of_labels = chosen.manifest.settings.target == "label"
    return Predictor(chosen, folder, scope, load_checked_claims(workspace) if is_of_labels else None)
