"""Study B's meta-learner: gradient boosting on a classifier's out-of-fold probabilities."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from curate.baselines.classic import Classic, load_estimator, save_estimator
from curate.baselines.fitting import out_of_fold
from curate.baselines.linear import LinearSvm
from curate.baselines.model import Model, TrainingData
from curate.baselines.presets import GradientBoosting, NgramFeatures, Stacking, Svm
from curate.text.ngram_kernels import Array

_FILE = "meta-learner.skops"


class Stacked(Model[Stacking]):
    def fit(self, data: TrainingData) -> None:
        settings = self.settings
        probabilities, labels = out_of_fold(self._new_base, data, settings.meta_folds)
        self.base = self._new_base()
        self.base.fit(data)
        if len(set(labels.tolist())) < len(data.classes):
            probabilities, labels = self.base.probabilities(data.train.texts), data.train.labels
        meta = GradientBoosting(trees=settings.meta_trees, rate=settings.meta_rate, depth=settings.meta_depth)
        self.meta = meta.estimator(data.seed, len(labels)).fit(probabilities, labels)

    def probabilities(self, texts: Sequence[str]) -> Array:
        return np.asarray(self.meta.predict_proba(self.base.probabilities(texts)))

    def diagnostics(self, texts: Sequence[str]) -> dict[str, Any]:
        return self.base.diagnostics(texts)

    def save(self, folder: Path) -> None:
        self.base.save(folder)
        save_estimator(self.meta, folder / _FILE)

    def load(self, folder: Path) -> None:
        self.base = self._new_base()
        self.base.load(folder)
        self.meta = load_estimator(folder / _FILE)

    def _new_base(self) -> Model[Any]:
        settings: Any = self.settings
        is_linear_svm = isinstance(settings, Svm) and isinstance(settings, NgramFeatures)
        return (LinearSvm if is_linear_svm else Classic)(settings)
