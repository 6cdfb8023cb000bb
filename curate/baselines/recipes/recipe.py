"""What a recipe says, and what running one gives back."""

from typing import Literal, Self

from pydantic import field_validator, model_validator

from curate.baselines.registry import find_model
from curate.curation.transfer.options import ImportOptions
from curate.schemas.articles import Record
from curate.schemas.evaluation import Comparison, EvaluateSettings
from curate.schemas.generation import AugmentSettings, SummarizeSettings, TranslateSettings
from curate.schemas.runs import METRICS, Scores
from curate.schemas.splits import SplitSettings


class Input(ImportOptions):
    files: list[str] = []
    """Paths or patterns, from the data folder. With none, the rows must be in the workspace already."""
    origin: str = ""
    """What the input is, and where to get it."""


class Experiment(EvaluateSettings):
    name: str
    models_of: str | None = None
    """An earlier experiment, whose `models` and `set` hold here too unless this one gives its own."""
    against: str | None = None
    """The experiment whose same model each of these is tested against."""
    paper: dict[str, float] = {}
    """The paper's score, by the title of the test set."""

    @field_validator("models")
    @classmethod
    def _known_models(cls, models: list[str]) -> list[str]:
        for model in models:
            find_model(model.partition(":")[0])
        return models

    @property
    def settings(self) -> EvaluateSettings:
        return EvaluateSettings(**self.model_dump(include=set(EvaluateSettings.model_fields)))


class Recipe(Record):
    """Each section maps a step's name to the settings of the command of the same name."""

    name: str
    title: str = ""
    metric: str = "macro_f1"
    tests: dict[str, str] = {}
    """Titles for the test sets: by `test`, `test-NAME` or `cv`. Results with one title are compared."""
    paper_best: dict[str, float] = {}
    differences: list[str] = []
    """Where the data, the models or the method differ from the paper's."""
    inputs: dict[str, Input] = {}
    translate: dict[str, TranslateSettings] = {}
    splits: dict[str, SplitSettings] = {}
    augment: dict[str, AugmentSettings] = {}
    summarize: dict[str, SummarizeSettings] = {}
    experiments: dict[str, Experiment]

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        if self.metric not in METRICS:
            raise ValueError(f"metric must be one of {', '.join(METRICS)}")
        if not self.experiments:
            raise ValueError("it has no experiment")
        names = [*self.splits, *self.augment, *self.summarize]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"two steps write the splits {twice[0]!r}")
        for name, experiment in self.experiments.items():
            if experiment.against not in {None, *self.experiments} - {name}:
                raise ValueError(f"{name!r} is against {experiment.against!r}, which is no other experiment")
        return self


class PlannedStep(Record):
    section: str
    name: str
    state: Literal["finished", "to do", "in the workspace", "missing"]
    detail: str


class Row(Record):
    experiment: str
    test: str
    score: float | None
    """Of the recipe's metric."""
    paper: float | None
    paper_best: float | None
    against: str | None = None
    comparison: Comparison | None = None
    holm_p: float | None = None
    """McNemar's p, adjusted for all the comparisons of the table."""
    result: Scores


class Study(Record):
    recipe: str
    title: str
    metric: str
    steps: list[PlannedStep]
    """As they stood before this run."""
    missing: dict[str, str]
    """Each input that was not found, with where to get it."""
    differences: list[str]
    rows: list[Row] = []
    notes: list[str] = []
    """The models that do not beat a floor, and the comparisons whose test texts differ."""
    files: list[str] = []
