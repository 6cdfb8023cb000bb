"""Which column of a file holds which field of an article."""

from collections.abc import Sequence
from dataclasses import dataclass

from curate.curation.transfer.options import NO_COLUMN, ImportOptions
from curate.schemas.errors import UsageError
from curate.tables.columns import column_key, listed, matching_columns, named_column

EXPORTED = (
    *("id", "url", "source", "headline", "body", "published", "label", "basis", "conflict", "kind", "outlet"),
    *("lang", "topic", "fake_kind", "rating", "pinned_split", "hold", "parent_id", "method", "model", "seed"),
)
_MARKS_OF_AN_EXPORT = {"id", "source", "headline", "body", "label", "basis", "kind"}
_KEPT_FROM_AN_EXPORT = ("id", "source", "conflict", "parent_id", "method", "model", "seed")
_CLAIM = "claim, claim text, claim reviewed, statement, দাবি, ادعا"
_VERDICT = "verdict, rating, veracity, textual rating"
# Each string is a rank: a later one is looked at only if the file has none of the earlier names.
_RANKED_NAMES = {
    "headline": ("headline, title, news title, article title, শিরোনাম, عنوان, تیتر", "heading, head line"),
    "body": (
        "body, text, content, article body, article text, body text, full text, news text, news content, متن",
        "news, tweet, tweet text, post text, story, সংবাদ, খবর, লেখা, خبر",
        "article, post, message, sentence",
        "description, details, বিবরণ, বিস্তারিত",
    ),
    "label": ("label, labels, লেবেল, برچسب", _VERDICT, "class, target, is fake, fake"),
    "topic": ("topic, বিষয়, موضوع", "category, বিভাগ", "section"),
    "published": (
        "published, published at, published date, publish date, publication date, date published, pub date",
        "date, তারিখ, تاریخ",
        "datetime, timestamp, created at",
    ),
    "url": ("url", "link, article url, news url"),
    "outlet": ("outlet", "domain", "publisher, newspaper, site, website"),
    "named_source": ("source",),
    "lang": ("lang, language",),
    "fake_kind": ("fake kind, f-type, fake type, type of fake news, types of fake news",),
}
_OPTIONS = {
    "body": "text",
    "headline": "headline",
    "label": "label",
    "topic": "topic",
    "published": "date",
    "outlet": "outlet",
}
_MUST_BE_CERTAIN = ("headline", "body", "label")


@dataclass(frozen=True)
class Fields:
    columns: dict[str, str]
    """By field, the column that holds it."""
    is_claim: bool = False
    is_export: bool = False

    @property
    def label_is_verdict(self) -> bool:
        """In a column of verdicts, `false` means fake. In one called `label` it could mean the opposite."""
        return bool(matching_columns([self.columns.get("label", "")], *_VERDICT.split(", ")))

    def kept_as_extra(self, column: str) -> bool:
        """Every column is kept as written, unless a field holds just that."""
        if self.is_export:
            return column in _KEPT_FROM_AN_EXPORT or column not in EXPORTED
        return not any(
            held == column and (field in (*_MUST_BE_CERTAIN, "url") or column_key(column) == field == "topic")
            for field, held in self.columns.items()
        )


def expected_names(options: ImportOptions) -> list[str]:
    usual = ", ".join([_CLAIM, *(rank for ranks in _RANKED_NAMES.values() for rank in ranks)])
    return [*usual.split(", "), *filter(None, (getattr(options, option) for option in _OPTIONS.values()))]


def choose_fields(columns: Sequence[str], options: ImportOptions) -> Fields:
    asked: dict[str, str | None] = {}
    for field, option in _OPTIONS.items():
        if (name := getattr(options, option)) is not None:
            left_out = name.lower() == NO_COLUMN and not matching_columns(columns, name)
            asked[field] = None if left_out else named_column(columns, name, f"--{option}")
    free = [column for column in columns if column not in asked.values()]
    is_export = set(columns) >= _MARKS_OF_AN_EXPORT
    if is_export:
        found = {field: field for field in EXPORTED if field in free}
    else:
        asked = _with_claim(asked, free)
        found = {
            field: column
            for field, ranks in _RANKED_NAMES.items()
            if field not in asked and (column := _best_column(free, field, ranks))
        }
    chosen = {field: column for field, column in (found | asked).items() if column is not None}
    if "body" not in chosen and "headline" not in chosen:
        raise UsageError(f"no column has a usual name for text. Name one with --text: {listed(columns)}.")
    if chosen.get("body") == chosen.get("headline"):
        del chosen["body"]
    return Fields(chosen, "body" not in chosen and _is_claim(chosen["headline"]), is_export)


def _with_claim(asked: dict[str, str | None], free: Sequence[str]) -> dict[str, str | None]:
    """Text beside a claim is usually the fact-check, which holds the answer: it is read only on request."""
    texts = [column for field in ("headline", "body") if (column := asked.get(field))]
    if any(map(_is_claim, texts)):
        return {"headline": None, "body": None, **asked}
    if not texts and "headline" not in asked and (claim := _best_column(free, "headline", [_CLAIM])):
        return {**asked, "headline": claim, "body": None}
    return asked


def _is_claim(column: str) -> bool:
    return bool(matching_columns([column], *_CLAIM.split(", ")))


def _best_column(columns: Sequence[str], field: str, ranks: Sequence[str]) -> str | None:
    for rank in ranks:
        found = matching_columns(columns, *rank.split(", "))
        if len(found) > 1 and field in _MUST_BE_CERTAIN:
            raise UsageError(f"{listed(found)} could each be the {field}. Choose with --{_OPTIONS[field]}.")
        if found:
            return found[0]
    return None
