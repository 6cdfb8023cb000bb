"""The settings of features and classifiers. Their defaults are the studies'."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt

from curate.baselines.isolation import require_xgboost
from curate.baselines.model import Settings


def _both_ends(value: object) -> object:
    parts = [value] if isinstance(value, str | int) else value
    return parts * 2 if isinstance(parts, list) and len(parts) == 1 else parts


def _rising(span: tuple[int, int]) -> tuple[int, int]:
    if not 1 <= span[0] <= span[1] <= 10:
        raise ValueError("give the least and the greatest n, from 1 to 10, such as 1-2")
    return span


Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Span = Annotated[tuple[int, int], BeforeValidator(_both_ends), AfterValidator(_rising)]


class Searchable(Settings):
    search: ClassVar[dict[str, Sequence[Any]]] = {}
    """What random search may draw for this class's own fields."""


class NgramFeatures(Searchable):
    words: Span | None = None
    chars: Span | None = None
    shapes: Span | None = None
    min_df: PositiveInt = 1
    vocabulary: PositiveInt | None = None
    """Keep only this many n-grams, the most frequent."""
    tf: Literal["count", "log", "binary"] = "log"
    contrast: bool = False
    """Weigh each n-gram by how unevenly the training classes use it."""
    lowercase: bool = True
    bits: Annotated[int, Field(ge=8, le=22)] = 20
    segment: bool = True
    """Find the words of scripts that have no spaces, such as Thai."""

    def model_post_init(self, _: object) -> None:
        if not (self.words or self.chars):
            raise ValueError("words and chars cannot both be none")


class WordFeatures(NgramFeatures):
    words: Span | None = (1, 1)
    tf: Literal["count", "log", "binary"] = "count"
    search = {"words": [(1, 1), (1, 2), (1, 3)]}


class CharFeatures(NgramFeatures):
    chars: Span | None = (3, 5)
    min_df: PositiveInt = 5
    search = {"chars": [(2, 4), (3, 5)]}


class FrozenFeatures(Searchable):
    checkpoint: str = "sentence-transformers/LaBSE"


class BanglaBertFeatures(FrozenFeatures):
    checkpoint: str = "csebuetnlp/banglabert"


class Classifier(Searchable):
    description: ClassVar[str]
    studies: ClassVar[str] = "AB"
    most_columns: ClassVar[int | None] = None
    """The default `vocabulary` of a classifier whose time grows with the number of columns."""

    def estimator(self, seed: int, rows: int) -> Any:
        """An unfitted scikit-learn classifier for so many training rows."""
        raise NotImplementedError


class Weighted(Classifier):
    balanced: bool = True
    """Give each class the same total weight."""

    @property
    def class_weight(self) -> str | None:
        return "balanced" if self.balanced else None


class Margin(Weighted):
    C: Positive = 1.0
    search = {"C": [0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0]}


class LogisticRegression(Margin):
    description = "logistic regression"

    def estimator(self, seed: int, rows: int) -> Any:
        from sklearn import linear_model

        return linear_model.LogisticRegression(C=self.C, class_weight=self.class_weight, max_iter=1000)


class Svm(Margin):
    description = "linear SVM"
    studies = "B"

    def estimator(self, seed: int, rows: int) -> Any:
        from sklearn.svm import LinearSVC

        return LinearSVC(C=self.C, class_weight=self.class_weight, random_state=seed)


class KernelSvm(Margin):
    description = "SVM with an RBF kernel"
    most_columns = 20_000
    gamma: Positive | Literal["scale"] = "scale"

    def estimator(self, seed: int, rows: int) -> Any:
        from sklearn.svm import SVC

        from curate.baselines.kernel_svm import MOST_ROWS, PrecomputedSvm

        svc = SVC(C=self.C, gamma=self.gamma, class_weight=self.class_weight, cache_size=500)
        return PrecomputedSvm(svc) if rows <= MOST_ROWS else svc


class NaiveBayes(Classifier):
    description = "multinomial naive Bayes"
    alpha: Positive = 1.0
    search = {"alpha": [0.01, 0.03, 0.1, 0.3, 1.0]}

    def estimator(self, seed: int, rows: int) -> Any:
        from sklearn.naive_bayes import MultinomialNB

        return MultinomialNB(alpha=self.alpha)


class Neighbours(Classifier):
    description = "k nearest neighbours"
    k: PositiveInt = 5
    search = {"k": [1, 3, 5, 9, 15, 25]}

    def estimator(self, seed: int, rows: int) -> Any:
        from sklearn.neighbors import KNeighborsClassifier

        # By Euclidean distance, a text with no known n-gram would be every text's neighbour.
        return KNeighborsClassifier(min(self.k, rows), metric="cosine")


class Tree(Weighted):
    description = "decision tree"
    most_columns = 20_000
    depth: PositiveInt | None = None
    search = {"depth": [10, 20, 40, None]}

    def estimator(self, seed: int, rows: int) -> Any:
        from sklearn.tree import DecisionTreeClassifier

        return DecisionTreeClassifier(max_depth=self.depth, class_weight=self.class_weight, random_state=seed)


class Forest(Tree):
    description = "random forest"
    trees: PositiveInt = 100
    search = {"trees": [100, 200, 300]}

    def estimator(self, seed: int, rows: int) -> Any:
        from sklearn.ensemble import RandomForestClassifier

        return RandomForestClassifier(
            self.trees, max_depth=self.depth, class_weight=self.class_weight, random_state=seed, n_jobs=-1
        )


class AdaBoost(Classifier):
    description = "AdaBoost"
    studies = "A"
    most_columns = 5000
    trees: PositiveInt = 50
    rate: Positive = 1.0
    search = {"trees": [50, 100, 200], "rate": [0.3, 0.5, 1.0]}

    def estimator(self, seed: int, rows: int) -> Any:
        from sklearn.ensemble import AdaBoostClassifier

        return AdaBoostClassifier(n_estimators=self.trees, learning_rate=self.rate, random_state=seed)


class GradientBoosting(Classifier):
    description = "gradient boosting"
    studies = "B"
    most_columns = 5000
    trees: PositiveInt = 100
    rate: Positive = 0.1
    depth: PositiveInt = 3
    search = {"trees": [100, 200, 300], "rate": [0.01, 0.05, 0.1, 0.2], "depth": [3, 5, 7]}

    def estimator(self, seed: int, rows: int) -> Any:
        from sklearn.ensemble import GradientBoostingClassifier

        return GradientBoostingClassifier(
            n_estimators=self.trees, learning_rate=self.rate, max_depth=self.depth, random_state=seed
        )


class XGBoost(GradientBoosting):
    description = "XGBoost"
    depth: PositiveInt = 6

    def estimator(self, seed: int, rows: int) -> Any:
        require_xgboost()
        from xgboost import XGBClassifier

        return XGBClassifier(
            n_estimators=self.trees,
            learning_rate=self.rate,
            max_depth=self.depth,
            max_bin=32,
            random_state=seed,
        )


class Stacking(Searchable):
    meta_trees: PositiveInt = 100
    meta_rate: Positive = 0.1
    meta_depth: PositiveInt = 3
    meta_folds: Annotated[int, Field(ge=2)] = 5
    search = {f"meta_{key}": values for key, values in GradientBoosting.search.items()}


class DefaultSettings(NgramFeatures, Svm):
    words: Span | None = (1, 2)
    chars: Span | None = (1, 5)
    shapes: Span | None = (1, 7)
    tf: Literal["count", "log", "binary"] = "binary"
    contrast: bool = True
    lowercase: bool = False
    min_df: PositiveInt = 2
    rare_margin: Annotated[float, Field(ge=0, le=1)] = 0.25
    """With `balanced`, a class's margin is its number of rows to the power of minus this. For a class of
    12 to 300 rows, the boundary is measured instead. With 0, it is never moved."""


FEATURES: dict[str, tuple[type[Searchable], str]] = {
    "word": (WordFeatures, "TF-IDF of words"),
    "char": (CharFeatures, "TF-IDF of character 3- to 5-grams"),
    "embed": (FrozenFeatures, "frozen LaBSE embeddings"),
    "banglabert": (BanglaBertFeatures, "frozen BanglaBERT embeddings"),
}
CLASSIFIERS: dict[str, type[Classifier]] = {
    "logreg": LogisticRegression,
    "nb": NaiveBayes,
    "svm": Svm,
    "svm-rbf": KernelSvm,
    "knn": Neighbours,
    "tree": Tree,
    "forest": Forest,
    "adaboost": AdaBoost,
    "gboost": GradientBoosting,
    "xgboost": XGBoost,
}
