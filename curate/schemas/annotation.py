"""Rounds: how they are asked for, their questions and answers, and who passed screening."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, AliasChoices, Field

from curate.schemas.articles import Record
from curate.schemas.filters import RowFilter
from curate.schemas.options import Option, Seed
from curate.schemas.text_rules import TextRules

RoundKind = Literal["labelling", "screening", "practice", "adjudication"]
Layout = Literal["full", "headline", "joined"]
"""Headline and body; the headline alone; or both as one text, where some items have no headline."""
AnswerLayout = Literal["long", "wide", "transposed", "counts", "contingency"]
Method = Literal["reliability", "majority"]


def split_at_commas(words: list[str]) -> list[str]:
    return [part.strip() for word in words for part in word.split(",") if part.strip()]


def _choices(words: list[str]) -> list[str]:
    """Among several choices, a comma may belong to one."""
    return words if len(words) > 1 else split_at_commas(words)


def list_option(help: str, metavar: str, *flags: str) -> Option:
    return Option(help, f"{metavar}...", flags, takes_words=True)


NameList = Annotated[list[str], AfterValidator(split_at_commas)]
Annotators = Annotated[
    NameList,
    list_option("Short names or e-mail addresses.", "NAME", "--annotators", "--candidates"),
    Field(validation_alias=AliasChoices("annotators", "candidates")),
]
Sources = Annotated[
    NameList,
    list_option("Only rows of these sources or imports.", "NAME", "--from", "--source"),
    Field(validation_alias=AliasChoices("source", "sources")),
]
Gold = Annotated[NameList, list_option("Draw items with known answers from these sources.", "SOURCE")]
Guidelines = Annotated[
    Path | None, Option("Text for annotators. By default, guidelines.md if there.", "FILE")
]
FormLanguage = Annotated[
    str | None, Option("The language of the form. By default, that of the items.", "CODE")
]
Offline = Annotated[bool, Option("Write workbooks instead of using a server.")]
AllowUnscreened = Annotated[bool, Option("Take people who did not pass screening. The report says so.")]


class Choice(Record):
    value: str
    title: str = ""
    """How it is shown. The value is what is stored, in every language."""
    reasons: tuple[str, ...] = ()
    reason_titles: dict[str, str] = {}

    def title_of(self, reason: str) -> str:
        return self.reason_titles.get(reason, reason)


class Form(Record):
    """The question that a round asks about each item."""

    task: str
    field: str
    """The field of `Decision` that the answers decide."""
    question: str = ""
    choices: tuple[Choice, ...]

    @property
    def is_label(self) -> bool:
        return self.field == "label"

    @property
    def is_claim(self) -> bool:
        return self.task == "claim"

    @property
    def is_paraphrase(self) -> bool:
        return self.task == "paraphrase"

    @property
    def is_merge(self) -> bool:
        return self.task == "merged values"

    @property
    def is_review(self) -> bool:
        """It asks to accept, edit or reject a text."""
        return self.is_claim or self.is_paraphrase


class Judgment(Record):
    """One person's answer about one row."""

    article_id: str
    annotator: str
    label: str | None
    """None: they skipped the item."""
    reason: str | None = None
    wording: str | None = None
    """Their correction of a claim or a paraphrase."""
    seconds: float | None = None
    answered_at: str | None = None


class FormRequest(Record):
    task: Annotated[str, Option("label, claim, topic, paraphrase, or a name for your --choices.", "TASK")] = (
        "label"
    )
    choices: Annotated[
        list[str], AfterValidator(_choices), list_option("The topics, or your own task's answers.", "WORD")
    ] = []


class WordingRequest(Record):
    language: FormLanguage = None
    fake_reasons: Annotated[
        list[str], list_option("Your own reasons for fake. STORED=SHOWN gives one other words.", "TEXT")
    ] = []
    authentic_reasons: Annotated[list[str], list_option("Your own reasons for authentic.", "TEXT")] = []


class RoundRequest(RowFilter, WordingRequest, FormRequest):
    annotators: Annotators = []
    """By default, those whom screening selected."""
    source: Sources = []
    n: Annotated[int, Field(ge=1), Option("At most this many items.", min=1)] = 500
    name: Annotated[str | None, Option("By default round-1, round-2 and so on.")] = None
    answers: Annotated[
        int | None,
        Field(ge=1, validation_alias=AliasChoices("answers", "answers_per_item")),
        Option("Answers for each item: by default 3, and for a claim 1.", min=1),
    ] = None
    question: Annotated[str | None, Option("What annotators are asked.")] = None
    pick: Annotated[
        Literal["mixed", "uncertain", "suspect"],
        Option(
            "Unlabelled and presumed rows first, what `predict` is least sure of, or what `audit` doubts."
        ),
    ] = "mixed"
    show: Annotated[
        Literal["auto", "full", "headline"],
        Option("auto shows headlines alone only where many rows are bare claims."),
    ] = "auto"
    gold: Gold = []
    """By default, the sources that screening drew on."""
    gold_share: Annotated[
        float, Field(ge=0, le=1), Option("Hidden gold items for each real one.", min=0, max=1)
    ] = 0.05
    guidelines: str | None = None
    allow_unscreened: AllowUnscreened = False
    offline: Offline = False
    seed: Seed = 0


class ScreeningRequest(WordingRequest):
    annotators: Annotators = []
    gold: Gold = []
    authentic: Annotated[int, Field(ge=0), Option("Authentic items for each candidate.", min=0)] = 20
    fake: Annotated[int, Field(ge=0), Option("Fake items for each candidate.", min=0)] = 10
    practice: Annotated[bool, Option("Unscored items, with their answers shown.")] = False
    retake: Annotated[bool, Option("Test them again, on fresh items.")] = False
    guidelines: str | None = None
    offline: Offline = False
    seed: Seed = 0


class ScreeningRule(Record):
    pass_mark: Annotated[float, Field(ge=0, lt=1)] = 0.85
    """A candidate must score above it."""
    select: Annotated[int, Field(ge=1)] = 3


class Reading(Record):
    """How to read a table of answers, where its header does not say."""

    item: Annotated[str | None, Option("The column of the items' ids.", "COL")] = None
    worker: Annotated[str | None, Option("In a long table: who answered.", "COL")] = None
    label: Annotated[str | None, Option("In a long table: the answer.", "COL")] = None
    annotators: Annotated[
        list[str], Option("In a wide table: one annotator's column. Repeatable.", "COL", ("--annotator",))
    ] = []
    layout: Annotated[AnswerLayout | None, Option("The table's layout, where that is not clear.")] = None
    missing: Annotated[list[str] | None, Option("A value that means no answer. Repeatable.", "VALUE")] = None
    sheet: Annotated[str | None, Option("The sheet of a workbook.", "NAME")] = None


class Scale(Record):
    order: Annotated[
        list[str],
        AfterValidator(_choices),
        Option(
            "The ratings from lowest to highest, with commas. Adds ordinal alpha and weighted kappa.", "A,B,C"
        ),
    ] = []
    ordinal: Annotated[
        bool, Option("The same, where the order is that of numbers or of a round's choices.")
    ] = False
    weights: Annotated[Literal["quadratic", "linear"], Option("Of the weighted kappa.")] = "quadratic"


class ImportRequest(FormRequest, Reading):
    round: Annotated[
        str | None, Option("By default, named after the file.", "NAME", ("--round", "--name"))
    ] = None
    source: Sources = []
    annotators: Annotated[
        list[str],
        list_option("In a wide table: each annotator's column.", "COL", "--annotator"),
        Field(validation_alias=AliasChoices("annotators", "columns")),
    ] = []
    id_column: Annotated[str | None, Option("The imported column that the items refer to.", "COL")] = None
    fake: Annotated[str | None, Option("The code that means fake, such as 0.", "VALUE")] = None


class Round(Record):
    name: str
    kind: RoundKind
    form: Form
    layout: Layout = "full"
    direction: Literal["ltr", "rtl", "mixed"] = "ltr"
    """Of the items."""
    language: str = "en"
    """Of the form."""
    text_rules: TextRules = TextRules()
    """They take outlets' stamps and bylines out of what is shown."""
    guidelines: str = ""
    answers_per_item: int | None = None
    """As asked for. Imported answers come in any number."""
    gold: list[str] = []
    offline: bool = False
    request: RoundRequest | None = None
    is_open: bool = True


class CandidateScore(Record):
    name: str
    attempts: int
    """Finished ones. The latest counts."""
    waiting: int
    items: int = 0
    accuracy: float | None = None
    low: float | None = None
    high: float | None = None
    fake_f1: float | None = None
    passed: bool = False
    selected: bool = False


class ScreeningResults(ScreeningRule):
    candidates: list[CandidateScore]
    selected: list[str]
    advice: list[str]
