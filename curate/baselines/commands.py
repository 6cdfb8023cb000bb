import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from curate.console.options import AsJson, Cluster, Seed, SplitsName, workspace_of
from curate.console.terminal import say, show_json
from curate.schemas.errors import UsageError

app = typer.Typer()

Tables = Annotated[
    list[Path] | None,
    typer.Option("--table", metavar="FILE", help="Also write the results to this .md, .tex or .csv file."),
]


@app.command()
def evaluate(
    context: typer.Context,
    splits: SplitsName = "default",
    model: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME[:CHECKPOINT]", help="A model of `curate models`. Repeat it for several."),
    ] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a setting; NAME.KEY=VALUE for one model."),
    ] = None,
    cv: Annotated[
        int | None, typer.Option(min=2, metavar="K", help="Cross-validate in K folds of whole groups.")
    ] = None,
    cv_over: Annotated[
        list[str] | None,
        typer.Option(metavar="PART", help="The parts that --cv uses, or all. Default: train and val."),
    ] = None,
    search: Annotated[
        int, typer.Option(min=0, metavar="N", help="Try N random settings on folds of the training rows.")
    ] = 0,
    search_folds: Annotated[int, typer.Option(min=2, metavar="K", help="The folds of --search.")] = 3,
    seed: Seed = 0,
    seeds: Annotated[int, typer.Option(min=1, max=100, metavar="N", help="Give the mean of N seeds.")] = 1,
    details: Annotated[
        bool, typer.Option("--details", help="Show scores by class, source, length and kind of fake.")
    ] = False,
    table: Tables = None,
    errors: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the rows that every model gets wrong here.")
    ] = None,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Train models on some splits and score them, beside the majority and content-blind floors."""
    from curate.baselines import evaluation, tables
    from curate.baselines.comparing import missed_rows
    from curate.baselines.display import show_evaluation
    from curate.baselines.planning import parse_changes
    from curate.schemas.evaluation import EvaluateSettings

    for path in filter(None, [*(table or []), errors]):
        tables.check_table_path(path)
    settings = EvaluateSettings(
        splits=splits,
        models=model or [],
        set=parse_changes(changes or []),
        cv=cv,
        cv_over=cv_over or [],
        search=search,
        search_folds=search_folds,
        seed=seed,
        seeds=seeds,
    )
    result = evaluation.evaluate(workspace_of(context), settings, cluster)
    for path in table or []:
        tables.write_results(result.results, path)
        say(f"Wrote {path}.")
    if errors:
        tables.write_frame(missed_rows(workspace_of(context), splits, result.missed_by_all), errors)
        say(f"Wrote {errors}.")
    if as_json:
        show_json(result)
    else:
        show_evaluation(result, details=details)


@app.command()
def predict(
    context: typer.Context,
    given: Annotated[
        str | None,
        typer.Argument(metavar="TEXT|FILE", help="A text, a table of texts, or - for standard input."),
    ] = None,
    unlabelled: Annotated[
        bool, typer.Option("--unlabelled", "--unlabeled", help="Score the workspace's unlabelled rows.")
    ] = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write the rows and predictions here."),
    ] = None,
    run: Annotated[
        str | None,
        typer.Option(metavar="NAME|DIR", help="The run to use. Default: the best on validation rows."),
    ] = None,
    splits: Annotated[
        str | None, typer.Option(metavar="NAME", help="Use a model trained on these splits.")
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="Use a run of this model.")] = None,
    text: Annotated[str | None, typer.Option(metavar="COL", help="The file's column of texts.")] = None,
    headline: Annotated[
        str | None,
        typer.Option(metavar="COL|TEXT", help="The file's column of headlines, or TEXT's headline."),
    ] = None,
    lang: Annotated[str | None, typer.Option(metavar="CODE", help="The texts' language, such as ar.")] = None,
    words: Annotated[
        int, typer.Option(min=0, metavar="N", help="How many of the weightiest words a linear model names.")
    ] = 5,
    as_json: AsJson = False,
) -> None:
    """Give the label or topic of new texts, with a calibrated probability."""
    from curate.baselines import display, prediction
    from curate.baselines.predictor import load_predictor

    if (given is None) != unlabelled:
        raise UsageError("Give one of these: a text in quotation marks, a file, or --unlabelled.")
    if unlabelled and (text or headline or lang):
        raise UsageError("Stored rows have their text and language. Leave out --text, --headline and --lang.")
    workspace = workspace_of(context)
    source = None if given is None else _text_or_table(given)
    if isinstance(source, str) and (output or text):
        raise UsageError(
            "-o and --text are for a table, and this is one text. Leave them out, or use --json."
        )
    predictor = load_predictor(workspace, run=run, splits=splits, model=model)
    if isinstance(source, str):
        answer = prediction.predict_text(
            workspace, source, headline=headline or "", lang=lang, words=words, predictor=predictor
        )
        (show_json if as_json else display.show_prediction)(answer)
        return
    if source is None:
        report = prediction.predict_unlabelled(workspace, output, words=words, predictor=predictor)
    else:
        report = prediction.predict_file(
            workspace,
            source,
            output,
            text=text,
            headline=headline,
            lang=lang,
            words=words,
            predictor=predictor,
        )
    if as_json:
        show_json(report)
    else:
        display.show_predictions(report, stored=unlabelled)


def _text_or_table(given: str) -> str | Path:
    """A .txt file is one text, unless its first line has tabs or it is Excel's UTF-16."""
    from curate.tables.reader import is_table

    if given == "-":
        return sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    if not os.path.exists(given):  # noqa: PTH110 (Path.exists fails on a text too long to be a name)
        if re.fullmatch(r"\s*https?://\S+\s*", given):
            raise UsageError("`predict` fetches no pages. Give the page's text, or `curate crawl` the site.")
        names_a_table = is_table(given) and "://" not in given and not given.lower().endswith(".txt")
        if not (names_a_table or re.fullmatch(r"\S+\.[A-Za-z]\w{1,6}", given)):
            return given
        raise UsageError(f"There is no such file: {given}. Check the name, or give the text itself.")
    if (path := Path(given)).is_dir():
        return given if given.isalpha() else path
    if path.suffix.lower() == ".txt":
        with suppress(UnicodeError), path.open(encoding="utf-8-sig") as file:
            if "\t" not in (first_line := file.readline()):
                say(f"{path} is read as one text. For a text a row, give a table, such as a .csv file.")
                return first_line + file.read()
    return path


@app.command()
def models(
    name: Annotated[str | None, typer.Argument(help="Show this model's settings.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the models that `evaluate` can train, or show one's settings."""
    from curate.baselines import listing, registry

    if as_json:
        specs = [registry.find_model(name)] if name else registry.list_models()
        show_json({"models": [listing.described(spec) for spec in specs]})
    elif name:
        listing.show_model(registry.find_model(name))
    else:
        listing.show_models()


@app.command()
def runs(
    context: typer.Context,
    splits: Annotated[str | None, typer.Option(metavar="NAME", help="Only the runs on these splits.")] = None,
    table: Tables = None,
    as_json: AsJson = False,
) -> None:
    """List the finished runs on the splits as they now stand, and write their results as a table."""
    from curate.baselines import display, tables
    from curate.store.runs import read_results

    for path in table or []:
        tables.check_table_path(path)
    results = read_results(workspace_of(context), splits)
    if table and not results:
        raise UsageError("There are no results to write. Run `curate evaluate` first.")
    for path in table or []:
        tables.write_results(results, path)
        say(f"Wrote {path}.")
    if as_json:
        show_json({"results": [result.model_dump(mode="json") for result in results]})
    else:
        display.show_runs(results)


@app.command()
def compare(
    context: typer.Context,
    first: Annotated[str, typer.Argument(metavar="RUN", help="A run of `curate runs`.")],
    second: Annotated[str, typer.Argument(metavar="BASELINE", help="The run to compare it with.")],
    metric: Annotated[str, typer.Option(metavar="NAME", help="The metric of the t-test.")] = "macro_f1",
    as_json: AsJson = False,
) -> None:
    """Test whether two runs differ on the test rows that they share, with all of their seeds."""
    from curate.baselines.comparing import compare_runs
    from curate.baselines.display import show_comparisons

    comparisons = compare_runs(workspace_of(context), first, second, metric)
    if as_json:
        show_json({"comparisons": [each.model_dump(mode="json") for each in comparisons]})
    else:
        show_comparisons(comparisons)
