"""A recipe's steps, in order. Each knows what it depends on, so a finished one is skipped."""

import glob
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from graphlib import CycleError, TopologicalSorter
from importlib.metadata import version
from pathlib import Path

from curate.baselines.evaluation import evaluate
from curate.baselines.recipes.recipe import Experiment, Input, Recipe
from curate.console.terminal import say
from curate.curation.generation.augment import augment
from curate.curation.generation.summarize import summarize
from curate.curation.generation.translate import translate
from curate.curation.splitting.build import build_splits
from curate.curation.transfer.dropped import withdraw_import
from curate.curation.transfer.importing import import_files
from curate.curation.transfer.options import ImportResult
from curate.schemas.articles import Record, stable_id
from curate.schemas.errors import CurateError, UsageError
from curate.schemas.faults import NO_ANSWER
from curate.schemas.generation import AugmentReport, AugmentSettings
from curate.store.duplicates import dedup_settings
from curate.store.recipes import has_rows, latest_review, rows_digest
from curate.store.summaries import read_summaries, save_summary
from curate.store.versions import read_manifest, splits_names
from curate.store.workspace import Workspace
from curate.tables.files import file_sha256
from curate.text.pretrained.checkpoints import fingerprint, is_local

_FINISHED = "recipe step"


@dataclass(frozen=True)
class RecipeStep:
    section: str
    name: str
    detail: str
    settings: Record
    state: Callable[[], object]
    """Digests of what the step reads and writes. It is finished while they are as it left them."""
    work: Callable[[], object]

    def is_finished(self, workspace: Workspace) -> bool:
        return read_summaries(workspace, _FINISHED).get(self._key) == self._mark()

    def run(self, workspace: Workspace) -> None:
        try:
            report = self.work()
        except CurateError as error:
            step = f"{self.section}.{self.name}"
            raise (UsageError if isinstance(error, UsageError) else CurateError)(
                f"{step}: {error}\nChange that step in the recipe, or with --set {step}.KEY=VALUE. "
                "The finished steps are kept."
            ) from error
        for note in getattr(report, "notes", ()):
            say(f"  {note}")
        if isinstance(report, AugmentReport):
            say(f"  Kept {report.copies:,} copies of {report.parents:,} training rows.")
        is_whole = not (isinstance(report, AugmentReport) and NO_ANSWER in report.dropped)
        save_summary(workspace, _FINISHED, self._key, self._mark() if is_whole else {})

    @property
    def _key(self) -> str:
        return f"{self.section}/{self.name}"

    def _mark(self) -> dict[str, str]:
        settings = self.settings.model_dump_json(exclude={"origin", "files"})
        state = repr([self.state(), _folders(self.settings)])
        return {"digest": stable_id(version("news-curate"), settings, state)}


def _folders(settings: Record) -> list[str]:
    """The state of each model that is a folder, since it can be trained again under the same name."""
    named = [getattr(settings, key, None) or "" for key in ("model", "tokenizer", "meaning_model")]
    if isinstance(settings, AugmentSettings):
        named += ",".join(settings.models.values()).split(",")
    return [fingerprint(model) for model in named if is_local(model)]


def found_files(source: Input, data: Path) -> list[Path]:
    """The input's files, or none unless each of its patterns matches."""
    found, data = [], data.expanduser()
    for pattern in map(os.path.expanduser, source.files):
        exact = data / pattern
        # Path.glob refuses absolute patterns.
        matches = [exact] if exact.is_file() else [data / each for each in glob.glob(pattern, root_dir=data)]  # noqa: PTH207
        if not matches:
            return []
        found += sorted(matches)
    return found


def input_step(workspace: Workspace, source: Input, files: list[Path]) -> RecipeStep:
    def work() -> ImportResult:
        if not has_rows(workspace, source.name):
            return import_files(workspace, files, source)
        # The earlier rows stay in use if the new files cannot be read.
        with workspace.transaction():
            withdraw_import(workspace, source.name)
            return import_files(workspace, files, source)

    def state() -> object:
        return [*map(file_sha256, files), has_rows(workspace, source.name)]

    return RecipeStep("inputs", source.name, ", ".join(file.name for file in files), source, state, work)


def derived_steps(workspace: Workspace, recipe: Recipe, cluster: str | None) -> Iterator[RecipeStep]:
    """Translations, then each set of splits after the one that it comes from.

    An experiment follows its splits at once, so a wrong order of labels shows before hours of generation.
    """
    for name, translation in recipe.translate.items():
        yield RecipeStep(
            "translate",
            name,
            f"{translation.source} to {translation.to}",
            translation,
            partial(rows_digest, workspace, [translation.source, name]),
            partial(translate, workspace, translation, cluster),
        )
    parents: dict[str, str | None] = {name: each.tests_of for name, each in recipe.splits.items()}
    parents |= {name: each.splits for name, each in (recipe.augment | recipe.summarize).items()}
    scored = [each.splits for each in recipe.experiments.values()]
    for wanted in [*parents.values(), *scored]:
        if wanted and wanted not in parents and wanted not in splits_names(workspace):
            raise UsageError(
                f"The recipe uses the splits {wanted!r}, which no step makes. Add [splits.{wanted}]."
            )
    graph = {name: [parents.get(name)] for name in [*parents, *scored]}
    try:
        order = list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        raise UsageError(f"These splits come from each other: {', '.join(error.args[1])}.") from error
    for made in order:
        if made in parents:
            yield _splits_step(workspace, recipe, str(made), parents[made], cluster)
        for experiment in recipe.experiments.values():
            if experiment.splits == made:
                yield _experiment_step(workspace, experiment, cluster)


def _splits_step(
    workspace: Workspace, recipe: Recipe, name: str, parent: str | None, cluster: str | None
) -> RecipeStep:
    def state() -> object:
        return [
            *(_splits_digest(workspace, each) for each in (parent, name)),
            rows_digest(workspace),
            name in recipe.splits and (dedup_settings(workspace), workspace.settings.get("outlet_names")),
            name in recipe.augment and latest_review(workspace),
        ]

    if building := recipe.splits.get(name):
        detail = f"from {', '.join(building.train_from) or 'all rows'}"
        return RecipeStep(
            "splits", name, detail, building, state, partial(build_splits, workspace, building, cluster)
        )
    if copying := recipe.augment.get(name):
        detail = f"{parent}, by {', '.join(copying.methods)}"
        if "llm" in copying.methods:
            detail += f", sent to {copying.endpoint}" if copying.endpoint else ", which needs an endpoint"
        augmenting = partial(augment, workspace, copying, cluster)
        return RecipeStep("augment", name, detail, copying, state, augmenting)
    shortening = recipe.summarize[name]
    work = partial(summarize, workspace, shortening, cluster)
    return RecipeStep("summarize", name, f"{parent}, {shortening.method}", shortening, state, work)


def _experiment_step(workspace: Workspace, experiment: Experiment, cluster: str | None) -> RecipeStep:
    detail = f"{experiment.splits}: {', '.join(experiment.models) or 'default'}"
    state = partial(_splits_digest, workspace, experiment.splits)
    work = partial(evaluate, workspace, experiment.settings, cluster)
    return RecipeStep("experiments", experiment.name, detail, experiment.settings, state, work)


def _splits_digest(workspace: Workspace, name: str | None) -> str:
    return read_manifest(workspace, name).digest if name and name in splits_names(workspace) else ""
