"""What a run stores: how a model was trained, and how it scored."""

from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import Any, Literal

from pydantic import AliasChoices, Field

from curate.schemas.articles import Record
from curate.schemas.splits import Manifest

METRICS = (
    *("accuracy", "macro_precision", "macro_recall", "macro_f1"),
    *("weighted_precision", "weighted_recall", "weighted_f1", "mcc", "roc_auc"),
)
CROSS_VALIDATION = "cv"
PROBABILITY = "p_"
"""In a table of predictions, the prefix of each class's column."""
DEFAULT_MODEL = "default"
DEFAULT_DESCRIPTION = "a linear SVM on words, characters and word shapes"
WORTHWHILE_GAIN = 0.01
"""In macro F1. A smaller step of a learning curve is noise on most test sets."""


class Protocol(Record):
    """How a model is tuned and tested."""

    cv: int | None = None
    cv_over: tuple[str, ...] = ()
    """The parts whose rows are dealt into folds."""
    search: int = 0
    """How many settings random search tries."""
    search_folds: int = 3


class ClassScore(Record):
    precision: float
    recall: float
    f1: float
    n: int


class Slice(Record):
    by: Literal["source", "length", "fake_kind"]
    value: str
    n: int
    accuracy: float
    macro_f1: float | None
    """None where the rows are all of one class."""


class PublisherScore(Record):
    publisher: str
    n: int
    accuracy: float
    """Of a model that saw no row of this publisher."""
    seen_accuracy: float
    """Of the run's own model, on the same rows."""


class CurvePoint(Record):
    trained_on: Literal["all", "half_the_rows", "half_the_publishers"]
    rows: int
    publishers: int
    """This and `rows` are means over the folds."""
    macro_f1: float


class Unseen(Record):
    """How a model does on publishers that it was not trained on."""

    lacking: list[str] = []
    """The classes whose rows are all from one publisher. With any, nothing was measured."""
    scarce: list[str] = []
    """The classes that have too few rows to learn from once their main publisher is held out."""
    publishers: list[PublisherScore] = []
    """The one with the most wrong rows first."""
    without_outlet: int = 0
    """The test rows whose outlet is not known. The name of their import stands for their publisher."""
    curve: list[CurvePoint] = []


class Scores(Record):
    """One model's scores on one test set: of one run, or the mean over runs that differ in their seed."""

    model: str
    test: str
    n: int
    accuracy: float
    macro_f1: float
    weighted_f1: float
    mcc: float
    roc_auc: float | None
    """None where the test rows are all of one class."""
    unseen_macro_f1: float | None = None
    """On the same rows, each predicted by a model that saw no row of its publisher."""
    unseen: Unseen | None = None
    """None where it was not tried."""
    macro_precision: float
    macro_recall: float
    weighted_precision: float
    weighted_recall: float
    intervals: dict[str, tuple[float, float]]
    """By metric: the 95% interval of a bootstrap over groups."""
    per_class: dict[str, ClassScore]
    classes: list[str]
    confusion: list[list[int]]
    """A row a true class, a column a predicted one. Of the first seed."""
    slices: list[Slice] = []
    folds: list[dict[str, float | None]] = []
    """Each fold's metrics, under cross-validation."""
    diagnostics: dict[str, Any] = {}
    splits: str = ""
    run: str = ""
    floor: bool = False
    description: str = ""
    """What the model is. Runs of format 1 lack it."""
    changed: dict[str, Any] = {}
    """The settings that differ from the preset's."""
    searched: list[dict[str, Any]] = []
    """What random search chose, for each seed and fold."""
    seeds: list[int] = []
    runs: list[str] = []
    """The run of each seed. `run` is the first."""
    seed_sd: dict[str, float] = {}

    @property
    def title(self) -> str:
        return f"{self.model} ({typed_settings(self.changed)})" if self.changed else self.model

    @property
    def unseen_note(self) -> str:
        """Why there is no score on unseen publishers, or why it cannot be trusted."""
        if self.unseen and (scarce := " and ".join(self.unseen.scarce)):
            return (
                f"The score on unseen publishers is probably too low: nearly all {scarce} rows are from one "
                f"publisher, and too few are left to learn from without it. Add {scarce} rows from others."
            )
        if self.floor or self.unseen_macro_f1 is not None:
            return ""
        if self.unseen is None:
            return "The score on unseen publishers was not measured. `curate evaluate --unseen` measures it."
        classes = self.unseen.lacking
        named = f"the class {classes[0]} needs" if len(classes) == 1 else f"{', '.join(classes)} each need"
        return f"The score on unseen publishers cannot be measured: {named} rows from another publisher."

    @property
    def curve_note(self) -> str:
        """What the learning curve says about the rows to collect next."""
        curve = {point.trained_on: point.macro_f1 for point in (self.unseen.curve if self.unseen else [])}
        if not curve:
            return ""
        rows = curve["all"] - curve["half_the_rows"]
        said = f"Twice the rows changed macro F1 on unseen publishers by {rows:+.3f}."
        if "half_the_publishers" not in curve or (self.unseen and self.unseen.scarce):
            return f"{said} There are too few publishers to show what more of them would add."
        publishers = curve["half_the_rows"] - curve["half_the_publishers"]
        said += f" As many rows from more publishers changed it by {publishers:+.3f}."
        if max(rows, publishers) < WORTHWHILE_GAIN:
            return f"{said} Neither helped here."
        if min(rows, publishers) >= WORTHWHILE_GAIN > abs(rows - publishers):
            return f"{said} Both helped about equally."
        return f"{said} More {'publishers' if publishers > rows else 'rows'} are likely to help most."


class Run(Record):
    name: str
    experiment: str
    """Shared by the runs that differ only in their seed."""
    model: str
    settings: dict[str, Any]
    """Those that the saved model has: after random search, its choice."""
    searched: list[dict[str, Any]] = []
    """What random search chose, in each fold."""
    seed: int
    protocol: Protocol
    splits_hash: str
    manifest: Manifest
    classes: list[str]
    """The saved model's classes. Empty under cross-validation, which saves no model."""
    inverse_temperatures: list[float] | None = Field(
        None, validation_alias=AliasChoices("inverse_temperatures", "sharpness")
    )
    """The calibration: for each predicted class, the factor on the log probabilities.

    Runs of format 1 store it as `sharpness`.
    """
    validation_macro_f1: float | None = None
    language_files: dict[str, str] = {}
    """The workspace's own, so that the model reads texts in the same way elsewhere."""
    versions: dict[str, str]
    finished: str
    seconds: float
    floor: bool = False
    results: list[Scores]


def floor_verdict(scores: Scores, others: Sequence[Scores]) -> str:
    """A sentence if the model does not beat every floor on the same rows."""
    same_rows = (each for each in others if (each.splits, each.test) == (scores.splits, scores.test))
    floor = max((each for each in same_rows if each.floor), key=lambda floor: floor.macro_f1, default=None)
    if scores.floor or not floor or scores.macro_f1 > floor.macro_f1:
        return ""
    verb = "loses to" if scores.macro_f1 < floor.macro_f1 else "only ties with"
    figures = f"macro F1 {scores.macro_f1:.3f} against {floor.macro_f1:.3f}"
    return f"{scores.title} {verb} the {floor.model} floor ({figures})."


def floor_verdicts(results: Sequence[Scores]) -> list[str]:
    """`floor_verdict` of each model that has one, with the splits and test set that it is about."""
    verdicts = ((each, floor_verdict(each, results)) for each in results)
    return [f"{each.splits}, {each.test}: {verdict}" for each, verdict in verdicts if verdict]


def typed_settings(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={as_typed(value)}" for key, value in settings.items())


def as_typed(value: object) -> str:
    """A setting's value, as `--set` takes it."""
    if isinstance(value, tuple | list):
        return ",".join(map(str, value))
    return value if isinstance(value, str) else str(value).lower()


def mean_over_seeds(results: Sequence[Scores]) -> Scores:
    """One result for runs of one experiment on one test set."""
    first = results[0]
    if len(results) == 1:
        return first
    values = {m: [getattr(each, m) for each in results] for m in METRICS if getattr(first, m) is not None}
    return first.model_copy(
        update={
            **{metric: fmean(scores) for metric, scores in values.items()},
            "seed_sd": {metric: stdev(scores) for metric, scores in values.items()},
            "intervals": {
                metric: tuple(fmean(each.intervals[metric][end] for each in results) for end in (0, 1))
                for metric in first.intervals
                if all(metric in each.intervals for each in results)
            },
            **_mean_unseen(results),
            "per_class": {
                name: _mean_record([each.per_class[name] for each in results]) for name in first.per_class
            },
            "slices": [_mean_record(same) for same in zip(*(each.slices for each in results), strict=True)],
            "folds": [fold for each in results for fold in each.folds],
            "searched": [choice for each in results for choice in each.searched],
            "seeds": [seed for each in results for seed in each.seeds],
            "runs": [each.run for each in results],
        }
    )


def _mean_unseen(results: Sequence[Scores]) -> dict[str, Any]:
    """The mean over the seeds that have the score. The publishers and the curve are the first such seed's."""
    scored = [(each.unseen_macro_f1, each.unseen) for each in results if each.unseen_macro_f1 is not None]
    return {"unseen_macro_f1": fmean(score for score, _ in scored), "unseen": scored[0][1]} if scored else {}


def _mean_record(records: Sequence[Record]) -> Record:
    scores = [field for field, value in records[0] if isinstance(value, float)]
    return records[0].model_copy(
        update={field: fmean(getattr(record, field) for record in records) for field in scores}
    )
