"""What is checked before a recipe does any work, so that a slip in its last step costs no hours."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any

from curate.baselines.isolation import in_own_process, require_xgboost
from curate.baselines.neural.hypotheses import ZeroShotSettings
from curate.baselines.planning import plan_runs
from curate.baselines.recipes.recipe import Experiment, PlannedStep, Recipe
from curate.baselines.recipes.steps import found_files
from curate.baselines.training import is_isolated
from curate.console.terminal import say, silenced
from curate.curation.generation import catalogue
from curate.curation.generation.augment import checked_settings
from curate.curation.generation.contradiction import Contradiction, contradiction_for
from curate.curation.generation.rewriting import Rewriter
from curate.curation.generation.summarize import summary_recipe
from curate.curation.transfer.importing import import_files
from curate.modelling.languages import main_languages
from curate.schemas.errors import CurateError, UsageError, require_extra
from curate.schemas.generation import AugmentSettings, SummarizeSettings, TranslateSettings
from curate.schemas.labels import LABELS
from curate.schemas.splits import Manifest, SplitSettings
from curate.store.recipes import has_rows, language_tags
from curate.store.versions import read_manifest
from curate.store.workspace import Workspace
from curate.text.pretrained.inference import output_named


def check_recipe(workspace: Workspace, recipe: Recipe, data: Path, steps: list[PlannedStep]) -> None:
    """Check the steps that are still to do, and report every fault at once."""
    if due := {f"{step.section}.{step.name}" for step in steps if step.state == "to do"}:
        say("Checking the recipe's inputs and models.")
    faults: list[tuple[str, CurateError]] = []
    with tempfile.TemporaryDirectory() as scratch, closing(Workspace(scratch)) as trial, silenced():
        for step, check in _Checks(workspace, trial, recipe).each(data):
            try:
                if step in due:
                    check()
            except CurateError as error:
                faults.append((step, error))
    if faults:
        steps_of: dict[str, dict[str, None]] = {}
        for step, fault in faults:
            steps_of.setdefault(str(fault), {})[step] = None
        listed = "".join(f"\n  {', '.join(names)}: {fault}" for fault, names in steps_of.items())
        kind = UsageError if any(isinstance(fault, UsageError) for _, fault in faults) else CurateError
        raise kind(
            f"The recipe cannot run, and nothing was done.{listed}\n"
            f"Change the recipe, or change a step with --set, as in --set {faults[0][0]}.KEY=VALUE."
        )


class _Checks:
    """The inputs are imported into the `trial` workspace, which finds all that the real import would."""

    def __init__(self, workspace: Workspace, trial: Workspace, recipe: Recipe) -> None:
        self._workspace, self._trial, self._recipe = workspace, trial, recipe
        self._loads = cache(_check_checkpoint)

    def each(self, data: Path) -> Iterator[tuple[str, Callable[[], object]]]:
        recipe = self._recipe
        for name, source in recipe.inputs.items():
            yield f"inputs.{name}", partial(import_files, self._trial, found_files(source, data), source)
        checks: dict[str, Callable[[Any], object]] = {
            "translate": self._translate,
            "splits": lambda settings: self._languages([*settings.train_from, *settings.named_tests]),
            "augment": self._augment,
            "summarize": self._summarize,
            "experiments": self._experiment,
        }
        for section, check in checks.items():
            for name, settings in getattr(recipe, section).items():
                yield f"{section}.{name}", partial(check, settings)

    def _translate(self, settings: TranslateSettings) -> None:
        stored = self._languages([settings.source])
        for lang in {settings.from_language} if settings.from_language else stored - {settings.to}:
            self._loads(settings.model or catalogue.translator(lang, settings.to), writes=True)
        self._judges(contradiction_for(settings.contradiction_model))

    def _augment(self, settings: AugmentSettings) -> None:
        settings, classes = checked_settings(settings), self._classes(settings.splits)
        if classes and settings.only not in (None, *classes):
            raise UsageError(f"`only` is {settings.only!r}. Choose from: {', '.join(classes)}.")
        if "llm" in settings.methods and not (settings.endpoint and settings.models.get("llm")):
            raise UsageError(
                "It sends your training texts to a server, so you must name the server and its model: "
                f"--set augment.{settings.name}.endpoint=http://localhost:11434/v1 "
                f"--set augment.{settings.name}.models.llm=NAME"
            )
        sources = self._building(settings.splits).train_from or [
            *self._recipe.inputs,
            *self._recipe.translate,
        ]
        for method, lang in product(settings.methods, self._languages(sources)):
            rewriter = Rewriter(method, lang, settings)
            for model in [] if method == "llm" else rewriter.models:
                self._loads(model, writes=method != "replace")
            if rewriter.similarity:
                self._loads(rewriter.similarity.model, writes=False)
            self._judges(rewriter.contradiction)

    def _summarize(self, settings: SummarizeSettings) -> None:
        if model := summary_recipe(settings).model:
            self._loads(model, writes=True)
            self._judges(contradiction_for(settings.contradiction_model))
        if settings.tokenizer:
            self._loads(settings.tokenizer, writes=None)

    def _experiment(self, experiment: Experiment) -> None:
        classes = self._classes(experiment.splits)
        for plan in plan_runs(experiment.settings, Manifest(name=experiment.splits, curate_version=""), ()):
            if is_isolated(plan.spec.name):
                in_own_process(require_xgboost)
            if checkpoint := plan.settings.get("checkpoint", ""):
                self._loads(checkpoint, writes=False)
            if isinstance(plan.spec.settings, ZeroShotSettings):
                output_named(checkpoint, "entail")
                if classes:
                    ZeroShotSettings(**plan.settings).hypotheses_of(classes)
            elif not plan.spec.learns:
                from curate.baselines.neural.ready_made import output_classes

                _require_a_head(checkpoint)
                output_classes(checkpoint, plan.settings["labels"], classes or plan.settings["labels"])

    def _judges(self, judge: Contradiction | None) -> None:
        if judge:
            self._loads(judge.model, writes=False)
            output_named(judge.model, "contradict")

    def _classes(self, splits: str) -> list[str]:
        """Those of another target are not known until the splits are built."""
        return sorted(LABELS) if self._building(splits).target == "label" else []

    def _languages(self, sources: list[str]) -> set[str]:
        """Refuses a name that no step makes and that the workspace lacks."""
        made, languages = [*self._recipe.inputs, *self._recipe.translate], set()
        for name in sources:
            if name not in made and not has_rows(self._workspace, name):
                raise UsageError(
                    f"There is no input named {name!r}. Choose from: {', '.join(made) or 'none'}."
                )
            translation = self._recipe.translate.get(name)
            tags = language_tags(self._trial, name) or language_tags(self._workspace, name)
            languages |= {translation.to} if translation else main_languages(tags)
        return languages

    def _building(self, name: str) -> SplitSettings:
        """The settings of the splits that these come from."""
        if derived := self._recipe.augment.get(name) or self._recipe.summarize.get(name):
            return self._building(derived.splits)
        return self._recipe.splits.get(name) or read_manifest(self._workspace, name).settings


def _check_checkpoint(checkpoint: str, *, writes: bool | None) -> None:
    """`writes` says whether the model must generate text. With None, only its tokenizer is needed."""
    require_extra("neural", checkpoint)
    from curate.text.pretrained.loading import load_config, load_tokenizer, require_weights

    load_tokenizer(checkpoint)
    if writes is None:
        return
    if load_config(checkpoint).is_encoder_decoder != writes:
        needed = "a sequence-to-sequence model, such as T5" if writes else "an encoder, such as BERT or XLM-R"
        raise UsageError(f"{checkpoint} does not suit this step, which needs {needed}.")
    require_weights(checkpoint)


def _require_a_head(checkpoint: str) -> None:
    from curate.text.pretrained.loading import load_config

    for saved_as in load_config(checkpoint).architectures or ():
        if saved_as.endswith(("Model", "ForMaskedLM", "ForPreTraining")):
            raise UsageError(f"{checkpoint} is an encoder, not a classifier. Use finetune:{checkpoint}.")
