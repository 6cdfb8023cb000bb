"""Settings and reports of `augment`, `translate` and `summarize`."""

from typing import Annotated, Final, Literal, get_args

from pydantic import Field

from curate.schemas.articles import Record
from curate.schemas.options import Option, Seed, SplitsName

AugmentMethod = Literal["replace", "paraphrase", "backtranslate", "llm"]
AUGMENT_METHODS: Final[tuple[AugmentMethod, ...]] = get_args(AugmentMethod)
"""A row of splits with one of these as its `method` is an augmented row, fit for training only."""
_Limit = Annotated[int | None, Option("Take only this many rows, the same share of each class.", "N")]
_ContradictionModel = Annotated[
    str, Option("The inference model that finds a reversed meaning, or `none`.", "ID")
]


class Decoding(Record):
    """How a sequence-to-sequence model is run."""

    beams: Annotated[int, Option("The width of the beam search.", "N")] = Field(4, ge=1, le=32)
    prefix: Annotated[
        str | None,
        Option("What the model wants before each input. It may hold {source} and {target}.", "TEXT"),
    ] = None
    full_precision: Annotated[bool, Option("Compute in 32 bits, which is slower on a CPU.")] = False


class AugmentSettings(Decoding):
    name: Annotated[str, Option("The name of the new splits.", "NEW")]
    splits: SplitsName = "default"
    methods: list[AugmentMethod] = Field(["replace"], min_length=1)
    models: dict[AugmentMethod, str] = {}
    """By method, in place of each language's default. `backtranslate` takes one, or `OUT,BACK`."""
    copies: Annotated[int, Option("Rewordings of a row, by each method.", "N")] = Field(1, ge=1, le=20)
    only: Annotated[
        str | None, Option("Augment this class alone, and balance it with unused real rows.", "CLASS")
    ] = None
    seed: Seed = 0
    limit: _Limit = Field(None, ge=1)
    word_share: Annotated[float, Option("replace: the share of words to change.", "SHARE")] = Field(
        0.3, gt=0, le=0.5
    )
    max_words: Annotated[int, Option("replace: the most words to change.", "N")] = Field(10, ge=1)
    via: Annotated[
        str | None, Option("backtranslate: the language between. [default: en, or de for English]", "LANG")
    ] = None
    endpoint: Annotated[
        str | None, Option("llm: an OpenAI-compatible server. A key goes in CURATE_LLM_KEY.", "URL")
    ] = None
    concurrency: Annotated[int, Option("llm: requests at once.", "N")] = Field(4, ge=1, le=64)
    timeout: Annotated[float, Option("llm: seconds to wait for a reply.", "S")] = Field(120, gt=0)
    meaning_model: Annotated[
        str, Option("The sentence encoder that judges drift. `none` checks without any model.", "ID")
    ] = "auto"
    contradiction_model: _ContradictionModel = "auto"
    reviewed_only: Annotated[bool, Option("Keep only the rows that a paraphrase round accepted.")] = False


class TranslateSettings(Decoding):
    source: Annotated[str, Option("The import or crawled source to translate.", "SOURCE", positional=True)]
    to: Annotated[str, Option("The language to translate into, such as bn or fa.", "LANG")]
    name: Annotated[
        str, Option("The translations' name. [default: SOURCE-LANG]", "NAME", flags=("--as", "--name"))
    ] = ""
    from_language: Annotated[
        str | None, Option("The rows' language, in place of the one recorded.", "LANG", flags=("--from",))
    ] = None
    model: Annotated[str | None, Option("A Hugging Face id or a folder.", "ID")] = None
    only: Annotated[Literal["fake", "authentic"] | None, Option("Translate this class alone.")] = None
    limit: _Limit = Field(None, ge=1)
    seed: Seed = 0
    contradiction_model: _ContradictionModel = "auto"


class SummaryRecipe(Decoding):
    """All that decides a text's summary, so that `predict` can make the same one."""

    method: Annotated[
        Literal["extractive", "chunked"],
        Option("extractive picks the text's own sentences. chunked asks a model, and --model implies it."),
    ] = "extractive"
    model: Annotated[str | None, Option("chunked: a Hugging Face id or a folder.", "ID")] = None
    tokenizer: Annotated[
        str | None, Option("Count this model's tokens. [default: an estimate of mBERT's]", "ID")
    ] = None
    max_tokens: Annotated[int, Option("Summarise texts of this many tokens or more.", "N")] = Field(
        512, ge=16
    )
    chunk_tokens: Annotated[
        int | None, Option("The longest chunk, and the longest summary. [default: 450 of 512]", "N")
    ] = Field(None, ge=8)
    keep_flagged: Annotated[bool, Option("Keep summaries that state what their article does not.")] = False
    contradiction_model: _ContradictionModel = "auto"

    @property
    def budget(self) -> int:
        return self.chunk_tokens or min(self.max_tokens * 450 // 512, self.max_tokens - 3)


class SummarizeSettings(SummaryRecipe):
    name: Annotated[str, Option("The name of the new splits. [default: SPLITS-summaries]", "NEW")] = ""
    splits: SplitsName = "default"


class ModelUsed(Record):
    model: str
    licence: str | None


class Example(Record):
    id: str
    original: str
    text: str
    reason: str | None = None


class AugmentReport(Record):
    name: str
    parents: int
    copies: int
    """Augmented rows that were kept."""
    by_method: dict[str, int]
    by_label: dict[str, int]
    dropped: dict[str, int]
    added_rows: int
    """Unused real rows that restored the balance."""
    train: dict[str, int]
    models: list[ModelUsed]
    examples: list[Example]
    notes: list[str]


class TranslateReport(Record):
    name: str
    rows: int
    translated: int
    labels: dict[str, int]
    dropped: dict[str, int]
    models: list[ModelUsed]
    examples: list[Example]
    notes: list[str]


class SummaryCount(Record):
    part: str
    label: str
    rows: int
    summarized: int


class SummarizeReport(Record):
    name: str
    summarized: int
    counts: list[SummaryCount]
    flagged: list[Example]
    left_out: dict[str, int]
    models: list[ModelUsed]
    notes: list[str]
