"""`curate augment`, `curate translate` and `curate summarize`."""

from enum import StrEnum
from typing import Annotated, Any

import typer

from curate.console.options import AsJson, Cluster, Seed, SplitsName, workspace_of
from curate.console.terminal import show_json
from curate.schemas.errors import UsageError

app = typer.Typer()


class Method(StrEnum):
    REPLACE = "replace"
    PARAPHRASE = "paraphrase"
    BACKTRANSLATE = "backtranslate"
    LLM = "llm"


class SummaryMethod(StrEnum):
    EXTRACTIVE = "extractive"
    CHUNKED = "chunked"


class Label(StrEnum):
    FAKE = "fake"
    AUTHENTIC = "authentic"


NewName = Annotated[str, typer.Option("--name", metavar="NEW", help="The name of the new splits.")]
Limit = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Take only this many rows, the same share of each class."),
]
Beams = Annotated[int, typer.Option(min=1, max=32, metavar="N", help="The width of the beam search.")]
Prefix = Annotated[
    str | None,
    typer.Option(
        metavar="TEXT", help="What the model wants before each input. It may hold {source} and {target}."
    ),
]
FullPrecision = Annotated[
    bool, typer.Option("--full-precision", help="Compute in 32 bits, which is several times slower.")
]


@app.command()
def augment(
    context: typer.Context,
    name: NewName,
    method: Annotated[
        list[Method] | None,
        typer.Option(
            case_sensitive=False, help="How to reword. Give it again to combine. [default: replace]"
        ),
    ] = None,
    model: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID",
            help="A Hugging Face id, a folder, or the endpoint's model. With several methods, write "
            "METHOD=ID. Back-translation also takes OUT,BACK.",
        ),
    ] = None,
    copies: Annotated[
        int, typer.Option(min=1, max=20, metavar="N", help="Copies of a row, by each method.")
    ] = 1,
    splits: SplitsName = "default",
    only: Annotated[
        str | None,
        typer.Option(metavar="CLASS", help="Copy this class alone, and balance it with unused real rows."),
    ] = None,
    limit: Limit = None,
    reviewed_only: Annotated[
        bool, typer.Option("--reviewed-only", help="Keep only the copies that a paraphrase round accepted.")
    ] = False,
    word_share: Annotated[
        float, typer.Option(min=0.01, max=0.5, metavar="SHARE", help="replace: the share of words to change.")
    ] = 0.3,
    max_words: Annotated[
        int, typer.Option(min=1, metavar="N", help="replace: the most words to change.")
    ] = 10,
    via: Annotated[
        str | None,
        typer.Option(
            metavar="LANG", help="backtranslate: the language between. [default: en, or de for English]"
        ),
    ] = None,
    endpoint: Annotated[
        str | None,
        typer.Option(metavar="URL", help="llm: an OpenAI-compatible server. A key goes in CURATE_LLM_KEY."),
    ] = None,
    concurrency: Annotated[int, typer.Option(min=1, max=64, metavar="N", help="llm: requests at once.")] = 4,
    timeout: Annotated[
        float, typer.Option(min=0.1, metavar="S", help="llm: seconds to wait for a reply.")
    ] = 120,
    meaning_model: Annotated[
        str,
        typer.Option(
            metavar="ID", help="The sentence encoder that judges drift, or `none` for shared words."
        ),
    ] = "auto",
    beams: Beams = 4,
    prefix: Prefix = None,
    full_precision: FullPrecision = False,
    seed: Seed = 0,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Write new splits in which training rows have checked, reworded copies."""
    from curate.curation.generation.augment import augment as run
    from curate.curation.generation.display import show_augmented
    from curate.schemas.generation import AugmentSettings

    methods = [str(each) for each in method or [Method.REPLACE]]
    settings = _settings(AugmentSettings, context, methods=methods, models=_models(model or [], methods))
    report = run(workspace_of(context), settings, cluster)
    (show_json if as_json else show_augmented)(report)


@app.command()
def translate(
    context: typer.Context,
    source: Annotated[
        str, typer.Argument(metavar="SOURCE", help="The import or crawled source to translate.")
    ],
    to: Annotated[
        str, typer.Option(metavar="LANG", help="The language to translate into, such as bn or fa.")
    ],
    name: Annotated[
        str | None,
        typer.Option("--as", "--name", metavar="NAME", help="The translations' name. [default: SOURCE-LANG]"),
    ] = None,
    from_language: Annotated[
        str | None, typer.Option("--from", metavar="LANG", help="The rows' language, if it was not recorded.")
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="ID", help="A Hugging Face id or a folder.")] = None,
    only: Annotated[
        Label | None, typer.Option(case_sensitive=False, help="Translate this class alone.")
    ] = None,
    limit: Limit = None,
    beams: Beams = 4,
    prefix: Prefix = None,
    full_precision: FullPrecision = False,
    seed: Seed = 0,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Translate a collection. A translation keeps its original's label and group."""
    from curate.curation.generation.display import show_translated
    from curate.curation.generation.translate import translate as run
    from curate.schemas.generation import TranslateSettings
    from curate.text.profiles import language_code

    settings = _settings(TranslateSettings, context, name=name or f"{source}-{language_code(to)}")
    report = run(workspace_of(context), settings, cluster)
    (show_json if as_json else show_translated)(report)


@app.command()
def summarize(
    context: typer.Context,
    name: Annotated[
        str | None,
        typer.Option(metavar="NEW", help="The name of the new splits. [default: SPLITS-summaries]"),
    ] = None,
    splits: SplitsName = "default",
    method: Annotated[
        SummaryMethod | None,
        typer.Option(
            case_sensitive=False,
            help="extractive picks the text's own sentences; chunked asks a model. "
            "[default: extractive, or chunked with --model]",
        ),
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="ID", help="chunked: a Hugging Face id or a folder.")
    ] = None,
    max_tokens: Annotated[
        int, typer.Option(min=16, metavar="N", help="Summarise texts of this many tokens or more.")
    ] = 512,
    chunk_tokens: Annotated[
        int | None,
        typer.Option(
            min=8, metavar="N", help="The longest chunk, and the longest summary. [default: 450 of 512]"
        ),
    ] = None,
    tokenizer: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Count this model's tokens. [default: an estimate of mBERT's]"),
    ] = None,
    keep_flagged: Annotated[
        bool,
        typer.Option("--keep-flagged", help="Keep summaries with numbers or names that their article lacks."),
    ] = False,
    beams: Beams = 4,
    prefix: Prefix = None,
    full_precision: FullPrecision = False,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Write new splits in which the texts over a model's limit are summarised."""
    from curate.curation.generation.display import show_summarized
    from curate.curation.generation.summarize import summarize as run
    from curate.schemas.generation import SummarizeSettings

    chosen = str(method or (SummaryMethod.CHUNKED if model else SummaryMethod.EXTRACTIVE))
    settings = _settings(SummarizeSettings, context, name=name or f"{splits}-summaries", method=chosen)
    report = run(workspace_of(context), settings, cluster)
    (show_json if as_json else show_summarized)(report)


def _settings(record: Any, context: typer.Context, **given: object) -> Any:
    """The record, filled from the options that have its fields' names."""
    return record(
        **{key: value for key, value in context.params.items() if key in record.model_fields} | given
    )


def _models(written: list[str], methods: list[str]) -> dict[str, str]:
    models = {}
    for entry in written:
        method, _, model = entry.partition("=")
        if model and method in list(Method):
            models[method] = model
        elif len(set(methods)) == 1:
            models[methods[0]] = entry
        else:
            raise UsageError(
                f"With several methods, say which the model is for: --model {methods[0]}={entry}"
            )
    return models
