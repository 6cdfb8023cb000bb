"""A saved model, with the steps that lead from a raw text to its calibrated answer."""

import re
from collections.abc import Sequence
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from curate.baselines.calibration import calibrated
from curate.baselines.cleaning import cleaned
from curate.baselines.corpus import as_texts
from curate.baselines.planning import chosen_model
from curate.baselines.registry import build_model
from curate.console.terminal import say
from curate.schemas.errors import UsageError
from curate.schemas.runs import DEFAULT_MODEL, PROBABILITY, Run
from curate.store.runs import MODEL_FOLDER, read_run, read_runs, run_folder
from curate.store.splits import read_manifest, splits_names
from curate.store.workspace import Workspace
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
        return str(self.run.manifest.settings.get("target", "label"))

    def predict(self, rows: pd.DataFrame, words: int) -> pd.DataFrame:
        """For rows with `headline`, `body` and perhaps `lang`: predicted, probability, `p_CLASS`, words.

        A row with no text gets no prediction.
        """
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
    """The named run, or else the one that did best on validation rows. Test scores play no part."""
    if run and (splits or model):
        raise UsageError("--run names one model already. Leave out --splits and --model.")
    name = run or _best_run(workspace, splits, model).name
    return Predictor(read_run(workspace, name), run_folder(workspace, name))


def _best_run(workspace: Workspace, splits: str | None, model: str | None) -> Run:
    runs = _runs_with_a_model(workspace, model)
    trained_on = [run.manifest.name for run in runs]
    name = splits or ("default" if "default" in trained_on or not runs else trained_on[-1])
    digest = read_manifest(workspace, name).digest if splits or name in splits_names(workspace) else None
    # Splits that were replaced have moved to NAME.v1, and their runs still say NAME.
    names = (name, re.sub(r"\.v\d+$", "", name))
    rivals = [run for run in runs if run.manifest.name in names and run.splits_hash == digest]
    options = (f" --splits {name}" if name != "default" else "") + (f" --model {model}" if model else "")
    if not rivals:
        if not (older := [run for run in runs if run.manifest.name == name]):
            raise UsageError(f"There is no such trained model yet. Run `curate evaluate{options}` first.")
        say(f"The splits {name} have changed since this model was trained. Run `curate evaluate{options}`.")
        rivals = [run for run in older if run.splits_hash == older[-1].splits_hash]
    return max(reversed(rivals), key=lambda run: (run.validation_macro_f1 or 0, run.model == DEFAULT_MODEL))


def _runs_with_a_model(workspace: Workspace, model: str | None) -> list[Run]:
    runs = [run for run in read_runs(workspace) if run.classes]
    if not model:
        return [run for run in runs if not run.floor]
    spec, checkpoint = chosen_model(model)
    return [
        run for run in runs if run.model == spec.name and checkpoint in ("", run.settings.get("checkpoint"))
    ]
