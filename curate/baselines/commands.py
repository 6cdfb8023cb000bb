from pathlib import Path
from typing import Annotated, Any

from curate.console.results import FrameResult, Result
from curate.console.terminal import say
from curate.schemas.errors import UsageError
from curate.schemas.evaluation import Comparison, EvaluateSettings, Evaluation, PredictSettings, RunList
from curate.schemas.options import Cluster, Option
from curate.store.workspace import Workspace

Tables = Annotated[
    list[Path] | None, Option("Also write the results to this .md, .tex or .csv file.", "FILE")
]


def evaluate(
    workspace: Workspace,
    *,
    model: Annotated[
        list[str] | None, Option("A model of `curate models`. Repeat it for several.", "NAME[:CHECKPOINT]")
    ] = None,
    settings: EvaluateSettings,
    details: Annotated[bool, Option("Show scores by class, source, length and kind of fake.")] = False,
    table: Tables = None,
    errors: Annotated[
        Path | None, Option("Write the test rows that every model gets wrong to this file.", "FILE")
    ] = None,
    cluster: Cluster = None,
) -> Result[Evaluation]:
    """Train models on some splits and score them, beside the majority and content-blind floors."""
    from curate.annotation.late_rulings import apply_late_rulings
    from curate.baselines import display, evaluation, tables
    from curate.baselines.mistakes import shared_errors

    for path in filter(None, [*(table or []), errors]):
        tables.check_table_path(path)
    apply_late_rulings(workspace)
    found = evaluation.evaluate(workspace, settings.model_copy(update={"models": model or []}), cluster)
    for path in table or []:
        tables.write_results(found.results, path)
    if errors:
        tables.write_frame(shared_errors(workspace, found), errors)
        say(f"Wrote {errors}.")
    return Result(
        found,
        lambda found: display.show_evaluation(workspace, found, details=details),
        lambda found: tables.results_frame(found.results),
    )


def predict(
    workspace: Workspace,
    texts: Annotated[
        Any, Option("A text, a table of texts, or - for standard input.", "TEXT|FILE", shell_type=str)
    ] = None,
    *,
    unlabelled: Annotated[
        bool, Option("Score the workspace's unlabelled rows.", flags=("--unlabelled", "--unlabeled"))
    ] = False,
    output: Annotated[
        Path | None, Option("Write the rows and predictions here.", "FILE", flags=("--output", "-o"))
    ] = None,
    run: Annotated[
        str | None, Option("The run to use. Default: the best on validation rows.", "NAME|DIR")
    ] = None,
    splits: Annotated[str | None, Option("Use a model trained on these splits.", "NAME")] = None,
    model: Annotated[str | None, Option("Use a run of this model.", "NAME")] = None,
    settings: PredictSettings,
) -> FrameResult[Any]:
    """Give the label or topic of new texts, with a calibrated probability.

    In Python, the texts can also be a list or a frame. The result is a frame with a row for each.
    """
    from curate.baselines import display, prediction
    from curate.baselines.inputs import text_or_table
    from curate.baselines.predictor import load_predictor

    if (texts is None) != unlabelled:
        raise UsageError("Give one of these: a text in quotation marks, a file, or --unlabelled.")
    if unlabelled and (settings.text or settings.headline or settings.lang):
        raise UsageError("Stored rows have their text and language. Leave out --text, --headline and --lang.")
    source = None if unlabelled else text_or_table(texts, settings.encoding)
    if isinstance(source, str) and (output or settings.text is not None):
        raise UsageError(
            "-o and --text are for a table, and this is one text. Leave them out, or use --json."
        )
    predictor = load_predictor(workspace, run=run, splits=splits, model=model)
    options = settings.model_dump(exclude_defaults=True)
    if isinstance(source, str):
        answer = prediction.predict_text(workspace, source, predictor=predictor, **options)
        return FrameResult(answer, display.show_prediction, lambda _: [{"text": source, **answer.as_row()}])
    if source is None:
        report = prediction.predict_unlabelled(workspace, output, predictor=predictor, **options)
    else:
        report = prediction.predict_file(workspace, source, output, predictor=predictor, **options)
    return FrameResult(
        report, lambda _: display.show_predictions(report, stored=unlabelled), lambda _: report.frame()
    )


def models(
    name: Annotated[str | None, Option("Show this model's settings.")] = None,
) -> Result[dict[str, Any]]:
    """List the models that `evaluate` can train, or show one's settings."""
    from curate.baselines import listing, registry

    specs = [registry.find_model(name)] if name else registry.list_models()
    return Result(
        {"models": [listing.described(spec) for spec in specs]},
        lambda _: listing.show_model(specs[0]) if name else listing.show_models(),
        lambda found: found["models"],
    )


def runs(
    workspace: Workspace,
    *,
    splits: Annotated[
        str | None, Option("Only the runs on these splits, or on one version, such as default.v1.", "NAME")
    ] = None,
    table: Tables = None,
) -> Result[RunList]:
    """List the finished runs, and write their results as a table."""
    from curate.baselines import display, listing, tables

    for path in table or []:
        tables.check_table_path(path)
    found = listing.list_runs(workspace, splits)
    if table and not found.results:
        raise UsageError("There are no results to write. Run `curate evaluate` first.")
    for path in table or []:
        tables.write_results(found.results, path)
    return Result(
        found,
        lambda found: display.show_runs(workspace, found),
        lambda found: tables.results_frame(found.results),
    )


def compare(
    workspace: Workspace,
    run: Annotated[str, Option("A run of `curate runs`.", "RUN")],
    baseline: Annotated[str, Option("The run to compare it with.", "BASELINE")],
    *,
    metric: Annotated[str, Option("The metric of the t-test.", "NAME")] = "macro_f1",
    anyway: Annotated[bool, Option("Compare even if the shared test rows have different texts.")] = False,
) -> Result[list[Comparison]]:
    """Test whether two runs differ on the test rows that they share, with all of their seeds."""
    import pandas as pd

    from curate.baselines.comparing import compare_runs
    from curate.baselines.display import show_comparisons

    comparisons = compare_runs(workspace, run, baseline, metric, anyway=anyway)
    fields = [each.model_dump(mode="json") for each in comparisons]
    return Result(
        comparisons,
        show_comparisons,
        lambda _: pd.json_normalize(fields, sep="_"),
        json=lambda _: {"comparisons": fields},
    )
