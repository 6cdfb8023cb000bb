"""What every model offers, and how the registry describes one without importing it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from curate.schemas.articles import Record

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Settings(Record):
    """A model's settings. `--set key=value` changes any field, and pydantic parses and checks the value."""

    clean: bool = False
    """Study B's cleaning. It is applied before the model sees a text."""


@dataclass(frozen=True)
class Examples:
    texts: Sequence[str]
    """Normalised already."""
    labels: "NDArray[np.intp]"
    """Positions in `TrainingData.classes`."""
    groups: "NDArray[np.intp]"
    augmented: "NDArray[np.bool_] | None" = None
    """Which rows `augment` generated. They are learnt from, and never scored."""

    def __len__(self) -> int:
        return len(self.labels)


@dataclass(frozen=True)
class TrainingData:
    classes: tuple[str, ...]
    """Sorted, so that `fake` is 1. Each has a training row."""
    train: Examples
    val: Examples
    """For early stopping and the like. It can be empty."""
    seed: int = 0
    checkpoints: Path | None = None
    """A folder that outlives a killed run, and is removed when the run has finished."""


SettingsT = TypeVar("SettingsT", bound=Settings)


class Model(ABC, Generic[SettingsT]):
    def __init__(self, settings: SettingsT) -> None:
        self.settings = settings

    @abstractmethod
    def fit(self, data: TrainingData) -> None: ...

    @abstractmethod
    def probabilities(self, texts: Sequence[str]) -> "NDArray[np.floating[Any]]":
        """A row a text and a column a class. Each row sums to 1; the caller calibrates them."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write what was learnt into an empty folder. The caller stores the settings and classes."""

    @abstractmethod
    def load(self, folder: Path) -> None:
        """Take what `save` wrote, in place of `fit`."""

    def diagnostics(self, texts: Sequence[str]) -> dict[str, Any]:
        """Facts to report beside the scores on these texts, such as `unknown_share` and `truncated_share`."""
        return {}

    def top_features(self, texts: Sequence[str], classes: Sequence[int], count: int) -> list[list[str]]:
        """For each text, the words that speak most for its class. Only linear models can tell."""
        return [[] for _ in texts]


@dataclass(frozen=True)
class ModelSpec:
    """A named model. `--model NAME:CHECKPOINT` is short for `--set checkpoint=CHECKPOINT`."""

    name: str
    description: str
    implementation: str
    """`module:Class`, imported only when the model is used."""
    settings: Settings
    search: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """The values that random search draws from, by setting."""
    studies: str = ""
    """The letters of the studies that use it."""
    needs_torch: bool = False
    learns: bool = True
    """False for a ready-made classifier, whose probabilities are left as they are."""
