"""The steps before the experiments, in order. Each knows what it depends on, so a finished one is skipped."""

import glob
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from graphlib import CycleError, TopologicalSorter
from importlib.metadata import version
from pathlib import Path

from curate.baselines.recipes.recipe import Input, Recipe
from curate.console.terminal import say
from curate.curation.generation.augment import augment
from curate.curation.generation.summarize import summarize
from curate.curation.generation.translate import translate
from curate.curation.splitting.build import build_splits
from curate.curation.transfer.dropped import withdraw_import
from curate.curation.transfer.importing import import_files
from curate.curation.transfer.options import ImportResult
from curate.schemas.articles import Record, stable_id
from curate.schemas.errors import UsageError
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
class Step:
    section: str
    name: str
    detail: str
    settings: Record
    state: Callable[[], list[str]]
    """Digests of what the step reads and writes. It is finished while they are as it left them."""
    work: Callable[[], object]

    def is_finished(self, workspace: Workspace) -> bool:
        return read_summaries(workspace, _FINISHED).get(self._key) == self._mark()

    def run(self, workspace: Workspace) -> None:
        report = self.work()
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
        return {
            "digest": stable_id(version("news-curate"), settings, *self.state(), *_folders(self.settings))
        }


def _folders(settings: Record) -> list[str]:
    """The state of each model that is a folder, since it can be trained again under the same name."""
    named = [getattr(settings, key, None) or "" for key in ("model", "tokenizer", "meaning_model")]
    if isinstance(settings, AugmentSettings):
        named += ",".join(settings.models.values()).split(",")
    return [fingerprint(model) for model in named if is_local(model)]


def found_files(source: Input, data: Path) -> list[Path]:
    """The input's files, or none unless each of its patterns matches."""
    found = []
    for pattern in map(os.path.expanduser, source.files):
        exact = data / pattern
        # Path.glob refuses absolute patterns.
        matches = [exact] if exact.is_file() else [data / each for each in glob.glob(pattern, root_dir=data)]  # noqa: PTH207
        if not matches:
            return []
        found += sorted(matches)
    return found


def input_step(workspace: Workspace, source: Input, files: list[Path]) -> Step:
    def work() -> ImportResult:
        if not has_rows(workspace, source.name):
            return import_files(workspace, files, source)
        # The earlier rows stay in use if the new files cannot be read.
        with workspace.transaction():
            withdraw_import(workspace, source.name)
            return import_files(workspace, files, source)

    def state() -> list[str]:
        return [*map(file_sha256, files), str(has_rows(workspace, source.name))]

    return Step("inputs", source.name, ", ".join(file.name for file in files), source, state, work)


def derived_steps(workspace: Workspace, recipe: Recipe, cluster: str | None) -> Iterator[Step]:
    """Translations, then each set of splits after the one that it comes from."""
    for name, translation in recipe.translate.items():
        yield Step(
            "translate",
            name,
            f"{translation.source} to {translation.to}",
            translation,
            partial(_rows_state, workspace, [translation.source, name]),
            partial(translate, workspace, translation, cluster),
        )
    parents: dict[str, str | None] = {name: each.tests_of for name, each in recipe.splits.items()}
    parents |= {name: each.splits for name, each in (recipe.augment | recipe.summarize).items()}
    for wanted in [*parents.values(), *(each.splits for each in recipe.experiments.values())]:
        if wanted and wanted not in parents and wanted not in splits_names(workspace):
            raise UsageError(
                f"The recipe uses the splits {wanted!r}, which no step makes. Add [splits.{wanted}]."
            )
    try:
        order = list(TopologicalSorter({name: [parent] for name, parent in parents.items()}).static_order())
    except CycleError as error:
        raise UsageError(f"These splits come from each other: {', '.join(error.args[1])}.") from error
    for made in order:
        if made in parents:
            yield _splits_step(workspace, recipe, str(made), parents[made], cluster)


def splits_digest(workspace: Workspace, name: str | None) -> str:
    return read_manifest(workspace, name).digest if name and name in splits_names(workspace) else ""


def _splits_step(
    workspace: Workspace, recipe: Recipe, name: str, parent: str | None, cluster: str | None
) -> Step:
    def state() -> list[str]:
        return [splits_digest(workspace, parent), splits_digest(workspace, name), rows_digest(workspace)]

    if building := recipe.splits.get(name):
        detail = f"from {', '.join(building.train_from) or 'all rows'}"
        return Step(
            "splits",
            name,
            detail,
            building,
            lambda: [*state(), _rules_state(workspace)],
            partial(build_splits, workspace, building, cluster),
        )
    if copying := recipe.augment.get(name):
        detail = f"{parent}, by {', '.join(copying.methods)}"
        if "llm" in copying.methods:
            detail += f", sent to {copying.endpoint}" if copying.endpoint else ", which needs an endpoint"
        return Step(
            "augment",
            name,
            detail,
            copying,
            lambda: [*state(), latest_review(workspace)],
            partial(augment, workspace, copying, cluster),
        )
    shortening = recipe.summarize[name]
    work = partial(summarize, workspace, shortening, cluster)
    return Step("summarize", name, f"{parent}, {shortening.method}", shortening, state, work)


def _rows_state(workspace: Workspace, sources: list[str]) -> list[str]:
    return [rows_digest(workspace, sources)]


def _rules_state(workspace: Workspace) -> str:
    return repr([dedup_settings(workspace), workspace.settings.get("outlet_names")])
