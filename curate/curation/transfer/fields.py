"""Which column of a file holds which field of an article."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from curate.curation.transfer.options import NO_COLUMN, ImportOptions
from curate.schemas.errors import UsageError
from curate.schemas.languages.columns import Columns, Headings
from curate.tables.columns import column_key, listed, matching_columns, named_column
from curate.text.language_files import cached, tables

EXPORTED = (
    *("id", "url", "source", "headline", "body", "published", "label", "basis", "conflict", "kind", "outlet"),
    *("lang", "topic", "fake_kind", "rating", "pinned_split", "hold", "parent_id", "method", "model", "seed"),
)
_MARKS_OF_AN_EXPORT = {"id", "source", "headline", "body", "label", "basis", "kind"}
_KEPT_FROM_AN_EXPORT = ("id", "source", "conflict", "parent_id", "method", "model", "seed")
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
        return bool(matching_columns([self.columns.get("label", "")], *_names("verdict")))

    def kept_as_extra(self, column: str) -> bool:
        """Every column is kept as written, unless a field holds just that."""
        if self.is_export:
            return column in _KEPT_FROM_AN_EXPORT or column not in EXPORTED
        return not any(
            held == column and (field in (*_MUST_BE_CERTAIN, "url") or column_key(column) == field == "topic")
            for field, held in self.columns.items()
        )


@cached
def _ranked_names() -> dict[str, list[list[str]]]:
    """Each field's names in all languages. A later list counts only if a file has none of an earlier."""
    languages = [(each, each.second, each.third, each.fourth) for each in tables(Columns).values()]
    ranks = {
        field: [
            [name for names in rank for name in getattr(names, field)]
            for rank in zip(*languages, strict=True)
        ]
        for field in Headings.model_fields
    }
    ranks["label"][1] += chain.from_iterable(ranks["verdict"])
    return ranks


def _names(field: str) -> list[str]:
    return list(chain.from_iterable(_ranked_names()[field]))


def expected_names(options: ImportOptions) -> list[str]:
    usual = chain.from_iterable(map(_names, _ranked_names()))
    return [*usual, *filter(None, (getattr(options, option) for option in _OPTIONS.values()))]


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
            for field, ranks in _ranked_names().items()
            if field not in (*asked, "claim", "verdict") and (column := _best_column(free, field, ranks))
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
    if (
        not texts
        and "headline" not in asked
        and (claim := _best_column(free, "headline", _ranked_names()["claim"]))
    ):
        return {**asked, "headline": claim, "body": None}
    return asked


def _is_claim(column: str) -> bool:
    return bool(matching_columns([column], *_names("claim")))


def _best_column(columns: Sequence[str], field: str, ranks: Sequence[Sequence[str]]) -> str | None:
    for rank in ranks:
        found = matching_columns(columns, *rank)
        if len(found) > 1 and field in _MUST_BE_CERTAIN:
            raise UsageError(f"{listed(found)} could each be the {field}. Choose with --{_OPTIONS[field]}.")
        if found:
            return found[0]
    return None
