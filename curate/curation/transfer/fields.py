"""Which column of a file holds which field of an article."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import chain

from curate.curation.transfer.options import NO_COLUMN, ImportOptions
from curate.schemas.articles import MARKS_OF_AN_EXPORT
from curate.schemas.errors import UsageError
from curate.schemas.languages.columns import Columns, Headings
from curate.tables.columns import column_key, listed, matching_columns, named_column, table_words
from curate.text.language_files import cached, tables

EXPORTED = (
    *("id", "url", "source", "headline", "body", "published", "label", "basis", "conflict", "kind", "outlet"),
    *("lang", "topic", "fake_kind", "rating", "pinned_split", "hold", "parent_id", "method", "model", "seed"),
    "changes",
)
FOLDER_LABEL, FOLDER_SPLIT = "folder label", "folder split"
"""The columns that an import adds for what the names of folders say."""
_RENAMED = "original_"
_OWN_ID = re.compile("[0-9a-f]{20}")
_WRAPPERS = (".rendered", ".name", ".value")
_OPTIONS = {
    "body": "text",
    "headline": "headline",
    "label": "label",
    "topic": "topic",
    "published": "date",
    "outlet": "outlet",
    "own_id": "id",
}
_MUST_BE_CERTAIN = ("headline", "body", "label")


class NoTextColumn(UsageError):
    pass


@dataclass(frozen=True)
class Fields:
    columns: dict[str, str]
    """By field, the column that holds it."""
    claim_field: str | None = None
    """`headline` or `body`, if that is read from a column of claims."""
    is_export: bool = False

    @property
    def label_is_verdict(self) -> bool:
        """In a column of verdicts, `false` means fake. In one called `label` it could mean the opposite."""
        heading = _leaf(self.columns.get("label", ""))
        return bool(matching_columns([heading], FOLDER_LABEL, *_names("verdict")))

    def kept_as_extra(self, column: str) -> bool:
        """Every column is kept as written, unless a field holds just that."""
        if self.is_export:
            return column not in EXPORTED and column not in self.columns.values()
        return column not in (FOLDER_LABEL, FOLDER_SPLIT) and not any(
            held == column and (field in (*_MUST_BE_CERTAIN, "url") or column_key(column) == field == "topic")
            for field, held in self.columns.items()
        )


@cached
def _ranked_names() -> dict[str, list[list[str]]]:
    """Each field's names in all languages. A later list counts only if a file has none of an earlier."""
    languages = [each.ranks for each in tables(Columns).values()]
    ranks = {
        field: [
            [name for names in rank for name in getattr(names, field)]
            for rank in zip(*languages, strict=True)
        ]
        for field in Headings.model_fields
    }
    ranks["label"][1] += chain.from_iterable(ranks["verdict"])
    ranks["label"].append([FOLDER_LABEL])
    return ranks | {"pinned_split": [[FOLDER_SPLIT]]}


def _names(field: str) -> list[str]:
    return list(chain.from_iterable(_ranked_names()[field]))


def field_named(column: str) -> str | None:
    """The field that a column with this usual name holds."""
    return next((field for field in _ranked_names() if matching_columns([column], *_names(field))), None)


def expected_names(options: ImportOptions) -> list[str]:
    usual = chain.from_iterable(map(_names, _ranked_names()))
    return [*usual, *filter(None, (getattr(options, option) for option in _OPTIONS.values()))]


def exported_name(column: str, taken: Container[str]) -> str:
    """An imported file's own `id` or `source` becomes `original_id` and so on."""
    while column.casefold() in taken:
        column = _RENAMED + column
    return column


def imported_name(heading: str) -> str:
    plain = heading.removeprefix(_RENAMED)
    return plain if plain.casefold().removeprefix(_RENAMED) in EXPORTED else heading


def choose_fields(columns: Sequence[str], options: ImportOptions, first_id: str = "") -> Fields:
    """`first_id` tells an export from which columns were deleted."""
    asked: dict[str, str | None] = {}
    for field, option in _OPTIONS.items():
        if (name := getattr(options, option)) is not None:
            left_out = name.lower() == NO_COLUMN and not matching_columns(columns, name)
            asked[field] = None if left_out else _named(columns, name, option)
    # A key that holds an object in most rows is an empty column of its own where it is null.
    holders = {
        column.rpartition(".")[0] for column in columns if " " not in column and not column[-1].isdigit()
    }
    free = [column for column in columns if column not in asked.values() and column not in holders]
    has_own_ids = bool(_OWN_ID.fullmatch(first_id)) and not {"headline", "body"}.isdisjoint(columns)
    is_export = has_own_ids or MARKS_OF_AN_EXPORT.issubset(columns)
    if is_export:
        found = {field: field for field in EXPORTED if field in free} | {"own_id": "id"}
    else:
        asked = _with_claim(asked, free)
        found = {
            field: column
            for field, ranks in _ranked_names().items()
            if field not in (*asked, "claim", "verdict") and (column := _best_column(free, field, ranks))
        }
    chosen = {field: column for field, column in (found | asked).items() if column is not None}
    if "body" not in chosen and "headline" not in chosen:
        raise NoTextColumn(_no_text(columns, options))
    if chosen.get("body") == chosen.get("headline"):
        del chosen["body"]
    claim_field = next((field for field in ("headline", "body") if _is_claim(chosen.get(field, ""))), None)
    rating = claim_field and _best_column(free, "rating", _ranked_names()["verdict"])
    if rating and rating != chosen.get("label"):
        chosen["rating"] = rating
    return Fields(chosen, claim_field, is_export)


def _named(columns: Sequence[str], name: str, option: str) -> str:
    if name.isdecimal() and name not in columns and "1" not in columns:
        raise UsageError(
            f"--{option} {name} is a column's number. If the first row is data, add --no-header."
        )
    wrapped = (name + ending for ending in _WRAPPERS if name not in columns and name + ending in columns)
    return next(wrapped, None) or named_column(columns, name, f"--{option}")


def _no_text(columns: Sequence[str], options: ImportOptions) -> str:
    if options.no_header:
        return f"say which column holds the text, with --text and a number from 1 to {len(columns)}."
    if "id" in columns and "label" in columns and len(columns) <= 3:
        return "it has no texts. Name their column with --text, or label stored rows with `curate edit FILE`."
    return (
        f"no column has a usual name for text. Name one with --text: {listed(columns)}. If these are not "
        "names but the first row of data, add --no-header and give numbers, as in --text 3 --label 2."
    )


def _leaf(column: str) -> str:
    """`title` for `article.title` and for `title.rendered`. Nothing for a part, such as `author.title`."""
    *parents, leaf = column.split(".")
    if parents and f".{leaf}" in _WRAPPERS:
        leaf = parents.pop()
    return "" if any(column_key(name) in table_words("parts") for name in parents) else leaf


def _with_claim(asked: dict[str, str | None], free: Sequence[str]) -> dict[str, str | None]:
    """Text beside a claim is usually the fact-check, which holds the answer: it is read only on request."""
    texts = [column for field in ("headline", "body") if (column := asked.get(field))]
    if any(map(_is_claim, texts)):
        return {"headline": None, "body": None, **asked}
    if texts or "headline" in asked:
        return asked
    claim = _best_column(free, "headline", _ranked_names()["claim"])
    return {**asked, "headline": claim, "body": None} if claim else asked


def _is_claim(column: str) -> bool:
    return bool(matching_columns([column, _leaf(column)], *_names("claim")))


def _nested(columns: Sequence[str], names: Sequence[str]) -> list[str]:
    """The least deeply nested columns that end in one of the names."""
    depths = {
        column: column.count(".") - column.endswith(_WRAPPERS)
        for column in columns
        if "." in column and matching_columns([_leaf(column)], *names)
    }
    return [column for column, depth in depths.items() if depth == min(depths.values())]


def _inside(columns: Sequence[str], names: Sequence[str]) -> list[str]:
    """Columns such as `content.paragraphs`, in an object that has one of the names."""
    paths = {column: column.rpartition(".") for column in columns if " " not in column}
    return [
        column
        for column, (holder, _, leaf) in paths.items()
        if matching_columns([_leaf(holder)], *names) and not field_named(leaf)
    ]


def _best_column(columns: Sequence[str], field: str, ranks: Sequence[Sequence[str]]) -> str | None:
    for rank in ranks:
        found = matching_columns(columns, *rank) or _nested(columns, rank)
        if not found and rank is ranks[0] and field in ("headline", "body"):
            found = _inside(columns, rank)
        if len(found) > 1 and field in _MUST_BE_CERTAIN:
            raise UsageError(f"{listed(found)} could each be the {field}. Choose with --{_OPTIONS[field]}.")
        if found:
            return found[0]
    return None
