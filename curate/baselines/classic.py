"""Any scikit-learn classifier on n-grams or on frozen embeddings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from curate.baselines.calibration import softmax
from curate.baselines.features import EMBEDDED_TOKENS, NgramSpace, frozen_embeddings
from curate.baselines.isolation import require_xgboost
from curate.baselines.model import Model, TrainingData
from curate.baselines.presets import Classifier, FrozenFeatures, NaiveBayes, NgramFeatures, XGBoost
from curate.schemas.errors import UsageError
from curate.text.ngram_kernels import Array
from curate.text.pretrained.embedding import embedding_shares

_FILE = "classifier.skops"
_TRUSTED = [
    "curate.baselines.kernel_svm.PrecomputedSvm",
    "scipy.sparse._csr.csr_matrix",
    "sklearn.tree._tree.Tree",
    "xgboost.core.Booster",
    "xgboost.sklearn.XGBClassifier",
]
_NEIGHBOUR_DISTANCES_MB = 128


class Classic(Model[Classifier]):
    def __init__(self, settings: Classifier) -> None:
        super().__init__(settings)
        self.space = NgramSpace(settings) if isinstance(settings, NgramFeatures) else None

    def fit(self, data: TrainingData) -> None:
        self.estimator = self.settings.estimator(data.seed, len(data.train))
        if self.space:
            self.space.fit([(np.arange(len(data.train)), self.space.counts(data.train.texts))], data.train)
        else:
            self.estimator = _with_scaling(self.estimator, positive=isinstance(self.settings, NaiveBayes))
        features = self._features(data.train.texts)
        try:
            self.estimator.fit(features, data.train.labels)
        except ValueError as error:
            raise UsageError(
                f"{self.settings.description} cannot learn from these {len(data.train):,} rows: {error} "
                "Add rows, or choose another model."
            ) from error

    def probabilities(self, texts: Sequence[str]) -> Array:
        from sklearn import config_context

        features = self._features(texts)
        if hasattr(self.estimator, "predict_proba"):
            with config_context(working_memory=_NEIGHBOUR_DISTANCES_MB):
                return np.asarray(self.estimator.predict_proba(features), np.float64)
        scores = self.estimator.decision_function(features)
        return softmax(np.column_stack([-scores, scores]) if scores.ndim == 1 else scores)

    def diagnostics(self, texts: Sequence[str]) -> dict[str, Any]:
        if not isinstance(self.settings, FrozenFeatures):
            return {}
        return embedding_shares(texts, self.settings.checkpoint, max_tokens=EMBEDDED_TOKENS)

    def top_features(self, texts: Sequence[str], classes: Sequence[int], count: int) -> list[list[str]]:
        rows = getattr(self.estimator, "feature_log_prob_", getattr(self.estimator, "coef_", None))
        if self.space is None or rows is None:
            return super().top_features(texts, classes, count)
        rows = rows if len(rows) == 1 else rows - rows.mean(axis=0)
        idf, table = self.space.weights.idf, self.space.weights.table(len(rows))
        table[idf > 0, 1:] = (rows * idf[idf > 0]).T
        return self.space.top_features(texts, classes, count, table)

    def save(self, folder: Path) -> None:
        if self.space:
            self.space.save(folder)
        save_estimator(self.estimator, folder / _FILE)

    def load(self, folder: Path) -> None:
        if self.space:
            self.space.load(folder)
        if isinstance(self.settings, XGBoost):
            require_xgboost()
        self.estimator = load_estimator(folder / _FILE)

    def _features(self, texts: Sequence[str]) -> Any:
        if self.space:
            matrix = self.space.weights.matrix(self.space.counts(texts))
            # Two transpositions sort each row's indices in linear time.
            return matrix.tocsc().tocsr()
        assert isinstance(self.settings, FrozenFeatures)
        return frozen_embeddings(texts, self.settings.checkpoint)


def save_estimator(estimator: Any, path: Path) -> None:
    from skops import io

    io.dump(estimator, path)


def load_estimator(path: Path) -> Any:
    from skops import io
    from skops.io.exceptions import UntrustedTypesFoundException

    try:
        return io.load(path, trusted=_TRUSTED)
    except UntrustedTypesFoundException as error:
        raise UsageError(
            f"{path} holds objects that curate's models do not, so it was not loaded. Train the model again."
        ) from error


def _with_scaling(estimator: Any, *, positive: bool) -> Any:
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler, Normalizer, StandardScaler

    scalers = [MinMaxScaler(clip=True)] if positive else [StandardScaler(), Normalizer()]
    return make_pipeline(*scalers, estimator)
