"""`curate augment`, `curate translate` and `curate summarize`."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, TypeVar

from curate.console.results import Result
from curate.curation.generation.display import show_augmented, show_summarized, show_translated
from curate.schemas.errors import UsageError
from curate.schemas.generation import (
    AUGMENT_METHODS,
    AugmentMethod,
    AugmentReport,
    AugmentSettings,
    SummarizeReport,
    SummarizeSettings,
    TranslateReport,
    TranslateSettings,
)
from curate.schemas.options import Cluster, Option
from curate.store.workspace import Workspace

Report = TypeVar("Report", AugmentReport, TranslateReport)


def augment(
    workspace: Workspace,
    *,
    method: Annotated[
        list[str] | None,
        Option(
            "replace (the default), paraphrase, backtranslate or llm. Give it again to combine.", "METHOD"
        ),
    ] = None,
    model: Annotated[
        list[str] | None,
        Option(
            "A Hugging Face id, a folder, or the endpoint's model. With several methods, write METHOD=ID. "
            "Back-translation also takes OUT,BACK.",
            "ID",
        ),
    ] = None,
    settings: AugmentSettings,
    cluster: Cluster = None,
) -> Result[AugmentReport]:
    """Write new splits that also hold checked rewordings of the training rows."""
    from curate.curation.generation import augment as augmenting

    methods = list(map(_method, method)) if method else settings.methods
    settings = settings.model_copy(update={"methods": methods, "models": _models(model or [], methods)})
    return _with_rows(workspace, augmenting.augment(workspace, settings, cluster), show_augmented)


def translate(
    workspace: Workspace, settings: TranslateSettings, *, cluster: Cluster = None
) -> Result[TranslateReport]:
    """Translate a collection. A translation keeps its original's label and group."""
    from curate.curation.generation import translate as translating

    return _with_rows(workspace, translating.translate(workspace, settings, cluster), show_translated)


def summarize(
    workspace: Workspace, settings: SummarizeSettings, *, cluster: Cluster = None
) -> Result[SummarizeReport]:
    """Write new splits in which the texts over a model's limit are summarised."""
    from curate.curation.generation import summarize as summarizing

    if settings.model and "method" not in settings.model_fields_set:
        settings = settings.model_copy(update={"method": "chunked"})
    report = summarizing.summarize(workspace, settings, cluster)
    return Result(report, partial(show_summarized, workspace), lambda _: list(map(dict, report.counts)))


def _with_rows(
    workspace: Workspace, report: Report, show: Callable[[Workspace, Report], None]
) -> Result[Report]:
    from curate.store.generated import generated_rows

    return Result(report, partial(show, workspace), lambda _: generated_rows(workspace, report.name))


def _method(written: str) -> AugmentMethod:
    for method in AUGMENT_METHODS:
        if method == written.lower():
            return method
    raise UsageError(f"--method cannot be {written!r}. Choose from: {', '.join(AUGMENT_METHODS)}.")


def _models(written: list[str], methods: list[AugmentMethod]) -> dict[AugmentMethod, str]:
    models = {}
    for entry in written:
        method, _, model = entry.partition("=")
        if model and method in AUGMENT_METHODS:
            models[_method(method)] = model
        elif len(set(methods)) == 1:
            models[methods[0]] = entry
        else:
            raise UsageError(
                f"With several methods, say which the model is for: --model {methods[0]}={entry}"
            )
    return models
