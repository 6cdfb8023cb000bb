"""What `evaluate` is asked for, and what it and `predict` give back."""

import re
from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from curate.schemas.articles import Record
from curate.schemas.errors import UsageError
from curate.schemas.options import Option, Seed, SplitsName
from curate.schemas.runs import PROBABILITY, Scores

TOP_WORDS = 5
CHECKED = "checked_"
"""In a table of predictions, the prefix of the fields of a `CheckedClaim`."""


class EvaluateSettings(Record):
    splits: SplitsName = "default"
    models: list[str] = []
    """Each is NAME or NAME:CHECKPOINT. None means the default model."""
    set: Annotated[
        dict[str, Any],
        Option("Change a setting; NAME.KEY=VALUE for one model.", "KEY=VALUE", shell_type=list[str]),
    ] = {}
    cv: Annotated[int | None, Field(ge=2), Option("Cross-validate in K folds of whole groups.", "K")] = None
    cv_over: Annotated[
        list[str], Option("The parts that --cv uses, or all. Default: train and val.", "PART")
    ] = []
    search: Annotated[
        int, Field(ge=0), Option("Try N random settings on folds of the training rows.", "N")
    ] = 0
    search_folds: Annotated[int, Field(ge=2), Option("The folds of --search.", "K")] = 3
    seed: Annotated[Seed, Field(ge=0)] = 0
    seeds: Annotated[
        int, Field(ge=1), Option("Give the mean of N seeds, counting up from --seed.", "N", max=100)
    ] = 1
    unseen: Annotated[
        bool | None, Option("Also score with each publisher held out. Default: for all but the networks.")
    ] = None
    curve: Annotated[bool, Option("Measure whether more rows or more publishers would help.")] = False

    @field_validator("set", mode="before")
    @classmethod
    def _as_typed(cls, given: Any) -> Any:
        if not isinstance(given, str | list | tuple):
            return given
        changes = {}
        for written in [given] if isinstance(given, str) else given:
            if not (match := re.fullmatch(r"\s*([^=\s]+)\s*=\s*(.*\S)\s*", str(written))):
                raise UsageError(f"--set takes key=value, such as C=0.5, not {written!r}.")
            changes[match[1]] = match[2]
        return changes


class PredictSettings(Record):
    text: Annotated[str | None, Option("The table's column of texts.", "COL")] = None
    headline: Annotated[
        str | None, Option("The table's column of headlines, or TEXT's headline.", "COL|TEXT")
    ] = None
    lang: Annotated[str | None, Option("The texts' language, such as ar.", "CODE")] = None
    encoding: Annotated[str | None, Option("The file's encoding, if it is not UTF-8.", "NAME")] = None
    words: Annotated[int, Option("How many top words a linear model names.", "N", min=0)] = TOP_WORDS
    anyway: Annotated[bool, Option("Also label texts that are unlike the training texts.")] = False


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
    different_texts: int = 0
    """The rows whose text is not the same in the two runs."""


class Evaluation(Record):
    splits: str
    version: str
    results: list[Scores]
    """The requested models first, the floors last."""
    comparisons: list[Comparison] = []
    """Each further requested model against the first."""
    missed_by_all: dict[str, list[str]] = {}
    """By test set, the ids of the rows that every requested model gets wrong with every seed."""
    reused: list[str] = []
    """The runs that had finished before."""
    lost_to_a_floor: list[str] = []
    """A sentence for each model that does not beat both floors."""


class RunList(Record):
    results: list[Scores]
    lost_to_a_floor: list[str]
    out_of_date: dict[str, str]
    """By splits, how their rows have changed since they were built."""
    other_versions: list[str]
    """Older versions of splits that have runs too."""


class CheckedClaim(Record):
    claim: str
    label: str | None
    rating: str | None
    url: str | None
    id: str
    caution: str | None = None
    """Why the verdict may not hold for the text."""


class ByModel(Record):
    calibrated: bool
    model: str
    splits: str
    run: str


class Prediction(ByModel):
    checked: CheckedClaim | None = None
    """A claim with a verdict that the text repeats."""
    label: str | None
    """Fake or authentic, or the topic. None for a text that is unlike the training texts."""
    reason: str | None = None
    """How the text is unlike the training texts."""
    probability: float | None
    probabilities: dict[str, float | None]
    words: list[str]

    def as_row(self) -> dict[str, Any]:
        """With the columns that the predictions of a table have."""
        by_class = {PROBABILITY + name: value for name, value in self.probabilities.items()}
        checked = {CHECKED + field: value for field, value in self.checked or ()}
        answer = {"predicted": self.label, "reason": self.reason, "probability": self.probability}
        return {**checked, **answer, **by_class, "words": " ".join(self.words)}


class PredictionReport(ByModel):
    rows: int
    labels: dict[str, int]
    without_text: int
    unlike: dict[str, int]
    """The texts that are unlike the training texts, by reason."""
    checked: int
    """The texts that repeat a claim with a verdict."""
    output: str | None
    predictions: list[dict[str, Any]] = []
    """Every row, when there is no output file."""
    frame: Callable[[], Any] = Field(exclude=True, repr=False)
    """Gives the rows with their predictions. It reads the rows again, so that they need not be kept."""
