"""What `evaluate` is asked for, and what it and `predict` give back."""

from typing import Annotated, Any, Literal

from pydantic import Field

from curate.schemas.articles import Record
from curate.schemas.runs import Scores


class EvaluateSettings(Record):
    splits: str = "default"
    models: list[str] = []
    """Each is NAME or NAME:CHECKPOINT. None means the default model."""
    set: dict[str, Any] = {}
    """`key` changes a setting of every model that has it, and `NAME.key` of that model alone."""
    cv: Annotated[int, Field(ge=2)] | None = None
    cv_over: list[str] = []
    """The parts whose rows are dealt into folds, or `all`. By default train and val."""
    search: Annotated[int, Field(ge=0)] = 0
    search_folds: Annotated[int, Field(ge=2)] = 3
    seed: Annotated[int, Field(ge=0)] = 0
    seeds: Annotated[int, Field(ge=1)] = 1
    """How many seeds, counting up from `seed`."""


class TTest(Record):
    over: Literal["seeds", "folds"]
    """Over seeds it is Welch's; over folds it is paired, with Nadeau and Bengio's correction."""
    t: float | None
    """None where the scores do not vary."""
    degrees_of_freedom: float | None
    p: float | None


class Comparison(Record):
    """Two results on the rows that both were tested on. Every p is two-tailed."""

    first: str
    second: str
    test: str
    n: int
    metric: str
    difference: float
    """The first's score minus the second's."""
    only_first_right: int
    only_second_right: int
    mcnemar_p: float
    """Exact, on the first seed's predictions."""
    t_test: TTest | None = None


class Evaluation(Record):
    splits: str
    results: list[Scores]
    """The requested models first, the floors last."""
    comparisons: list[Comparison] = []
    """Each further requested model against the first."""
    missed_by_all: dict[str, list[str]] = {}
    """By test set, the ids of the rows that every requested model gets wrong with every seed."""
    reused: list[str] = []
    """The runs that had finished before."""


class Prediction(Record):
    label: str
    """Fake or authentic, or the topic."""
    probability: float
    probabilities: dict[str, float]
    words: list[str]
    calibrated: bool
    model: str
    splits: str
    run: str


class PredictionReport(Record):
    rows: int
    labels: dict[str, int]
    without_text: int
    output: str | None
    calibrated: bool
    model: str
    splits: str
    run: str
    predictions: list[dict[str, Any]] = []
    """Every row, when there is no output file."""
