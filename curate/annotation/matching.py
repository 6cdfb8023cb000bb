"""Finding the stored rows that a file of answers is about."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from curate.annotation.answer_files import WrittenAnswer
from curate.schemas.annotation import ImportRequest
from curate.schemas.articles import Article, stable_id
from curate.schemas.errors import UsageError
from curate.schemas.filters import RowFilter
from curate.store.articles import add_articles
from curate.store.round_rows import imported_cells, own_cells
from curate.store.workspace import Workspace
from curate.tables.columns import column_key, listed
from curate.text.identify import identify_languages
from curate.text.tokens import ascii_digits

LONGEST_NUMBER = 30
Index = dict[str, list[int]]
"""The rows that have each value."""


class Unmatched(UsageError):
    pass


def match_items(workspace: Workspace, answers: Sequence[WrittenAnswer], request: ImportRequest) -> list[int]:
    """Each answer's row. All must be found in one way, and any two ways that find them all must agree."""
    found: dict[str, list[int]] = {}
    nearest: list[WrittenAnswer] = list(answers)
    for key in ("url", "text", "id"):
        values = [_key(answer.item.get(key, "")) for answer in answers]
        if "" in values or found:
            continue
        for way, index in _indexes(workspace, key, set(values), request):
            missing = [answer for answer, value in zip(answers, values, strict=True) if value not in index]
            nearest = min(nearest, missing, key=len)
            if not missing:
                _refuse_shared_values(way, index)
                found[way] = [index[value][0] for value in values]
                if way == "id":
                    break
    if not found:
        raise Unmatched(
            f"{nearest[0].where}: no stored row is this item ({len(nearest):,} answers are affected). "
            "Items are found by curate's id, by URL, by their text, or by an id column of an import, "
            "so import the articles first."
        )
    if len({tuple(seqs) for seqs in found.values()}) > 1:
        raise UsageError(f"The items could refer to {listed(found)}. Say which with --from and --id-column.")
    return next(iter(found.values()))


def add_exported_texts(workspace: Workspace, answers: Sequence[WrittenAnswer], source: str) -> int:
    """Store the texts of an export that no row has, and return how many there were."""
    items = {_key(answer.item["text"]): answer.item for answer in answers}
    ((_, stored),) = _indexes(workspace, "text", set(items), ImportRequest())
    languages = dict(zip(items, identify_languages([item["text"] for item in items.values()]), strict=True))
    articles = (
        Article(
            id=stable_id(source, key),
            source=source,
            headline=item["headline"],
            body=item["body"],
            url=item["url"] or None,
            lang=languages[key],
        )
        for key, item in items.items()
        if key not in stored
    )
    return add_articles(workspace, articles)


def _key(value: str) -> str:
    if len(value) > LONGEST_NUMBER:
        return " ".join(value.split())
    # A spreadsheet may have turned the id 7 into 7.0.
    return re.sub(r"^(\d+)\.0+$", r"\1", ascii_digits(value.strip()))


def _refuse_shared_values(way: str, index: Index) -> None:
    # Copies of a text may share its answers. An id that several rows have says nothing.
    if way not in ("text", "url") and (shared := [value for value, seqs in index.items() if len(seqs) > 1]):
        raise UsageError(
            f"Several rows have {listed(shared[:3])} as their {way}. "
            "Name the column of unique ids with --id-column."
        )


def _indexes(
    workspace: Workspace, key: str, values: set[str], request: ImportRequest
) -> Iterable[tuple[str, Index]]:
    def index(*columns: str) -> Index:
        rows: Index = defaultdict(list)
        for seq, cell in own_cells(workspace, columns, RowFilter(source=request.source)):
            if (value := _key(cell)) in values and seq not in rows[value]:
                rows[value].append(seq)
        return rows

    if key == "id" and not request.id_column:
        yield "id", index("id")
    if key != "text" and not request.id_column:
        yield "url", index("url")
    if key == "id":
        yield from _imported_columns(workspace, values, request).items()
    if key == "text" or (key == "id" and not request.id_column and max(map(len, values)) > 20):
        yield "text", index("headline", "body")


def _imported_columns(workspace: Workspace, values: set[str], request: ImportRequest) -> dict[str, Index]:
    indexes: dict[str, Index] = defaultdict(lambda: defaultdict(list))
    for seq, source, column, cell in imported_cells(workspace, RowFilter(source=request.source)):
        if (value := _key(cell)) in values and (
            not request.id_column or column_key(column) == column_key(request.id_column)
        ):
            indexes[f"{column} in {source}"][value].append(seq)
    # A column such as a category can hold every value too, but in many rows.
    unique = {way: index for way, index in indexes.items() if all(len(seqs) == 1 for seqs in index.values())}
    return unique if any(len(index) == len(values) for index in unique.values()) else indexes
