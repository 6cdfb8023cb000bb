"""A saved model, with the steps that lead from a raw text to its calibrated answer."""

from collections.abc import Sequence
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from curate.baselines.calibration import calibrated
from curate.baselines.choosing import best_run, named_run
from curate.baselines.cleaning import cleaned
from curate.baselines.corpus import as_texts
from curate.baselines.registry import build_model
from curate.schemas.errors import UsageError
from curate.schemas.runs import PROBABILITY, Run
from curate.store.runs import MODEL_FOLDER, run_folder
from curate.store.workspace import Workspace
from curate.text.language_files import using
from curate.text.model_text import model_texts


class Predictor:
    def __init__(self, run: Run, folder: Path) -> None:
        if not run.classes:
            raise UsageError(
                f"The run {run.name} was cross-validated and saved no model. Evaluate without --cv."
            )
        self.run = run
        self.model = build_model(run.model, run.settings)
        try:
            self.model.load(folder / MODEL_FOLDER)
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

    def predict(self, rows: pd.DataFrame, words: int) -> pd.DataFrame:
        """For rows with `headline`, `body` and perhaps `lang`: predicted, probability, `p_CLASS`, words.

        A row with no text gets no prediction.
        """
        with using(self.run.language_files):
            return self._predict(rows, words)

    def _predict(self, rows: pd.DataFrame, words: int) -> pd.DataFrame:
        texts = model_texts(rows, self.run.manifest.text)
        has_text = np.fromiter(map(bool, texts), bool, len(texts))
        seen = self._as_in_training([text for text in texts if text])
        classes = self.run.classes
        raw = self.model.probabilities(seen) if seen else np.zeros((0, len(classes)))
        probabilities = calibrated(np.asarray(raw, np.float64), self.run.inverse_temperatures)
        best = probabilities.argmax(axis=1)
        features = self.model.top_features(seen, best.tolist(), words) if words and seen else [[]] * len(seen)
        columns = {
            "predicted": pd.array(np.array(classes)[best], "str"),
            "probability": probabilities.max(axis=1),
            **{PROBABILITY + name: probabilities[:, code] for code, name in enumerate(classes)},
            "words": pd.array([" ".join(found) for found in features], "str"),
        }
        answers = pd.DataFrame(columns, index=np.flatnonzero(has_text))
        return answers.reindex(range(len(rows))).set_axis(rows.index)

    def _as_in_training(self, texts: list[str]) -> Sequence[str]:
        if self.run.manifest.treatments:
            from curate.curation.generation.summarize import apply_treatments

            texts = apply_treatments(texts, self.run.manifest.treatments)
        return cleaned(texts) if self.model.settings.clean else as_texts(texts)


def load_predictor(
    workspace: Workspace, *, run: str | None = None, splits: str | None = None, model: str | None = None
) -> Predictor:
    """The named run, or else the one that did best on validation rows."""
    if run and (splits or model):
        raise UsageError("--run names one model already. Leave out --splits and --model.")
    chosen = named_run(workspace, run) if run else best_run(workspace, splits, model)
    return Predictor(chosen, run_folder(workspace, run or chosen.name))
