"""Finding the rows in a JSON file that is one object."""

from collections.abc import Iterable
from typing import Any

from curate.schemas.errors import UsageError
from curate.schemas.languages.columns import Columns
from curate.tables.cells import cell_text
from curate.tables.columns import column_key, listed, table_words
from curate.tables.records import flattened
from curate.text.language_files import cached, tables


def rows_in(document: Any) -> list[Any]:
    """The object itself if it is one article, or its list of rows, or a layout that pandas writes."""
    if not isinstance(document, dict) or not document:
        return [document]
    parts = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(rows := document.get("data"), list):
        names = [cell_text(name) for name in document["columns"]]
        return [dict(zip(names, row, strict=False)) if isinstance(row, list) else row for row in rows]
    if _are_objects(parts) and parts[0] and all(key.isdecimal() for key in parts[0]):
        return [{name: column.get(key) for name, column in document.items()} for key in parts[0]]
    if _are_objects(parts) and sum(_has(part, "body") for part in parts) > 1:
        return [{"id": key, **row} for key, row in document.items()]
    if found := _list_of_rows(document):
        # An export of several chats is a list of objects, each with a list of messages.
        return (
            [row for each in found for row in _named_lists(each).popitem()[1]] if _are_lists(found) else found
        )
    if all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
    if _are_objects(parts) and not _has(document, "body") and parts[0].keys() & parts[-1].keys():
        return [{"id": key, **row} for key, row in document.items()]
    return [document]


def _list_of_rows(document: dict[str, Any]) -> list[Any]:
    if not (lists := _named_lists(document)):
        if _has(document, "body"):
            return []
        lists = _lists(document)
        if _has(document, "headline") or _has(document, "body", ranks=4):
            lists = {name: rows for name, rows in lists.items() if not _is_called(name, "parts")}
    if len(lists) > 1:
        raise UsageError(f"it holds several tables: {listed(lists)}. Save each as a file of its own.")
    return next(iter(lists.values()), [])


def _lists(document: dict[str, Any]) -> dict[str, list[Any]]:
    values = flattened(document).items()
    return {name: rows for name, rows in values if rows and isinstance(rows, list) and _are_objects(rows)}


def _named_lists(document: dict[str, Any]) -> dict[str, list[Any]]:
    """Lists with a name such as `data`. The `data` of an article's comments is not one."""
    return {
        name: rows
        for name, rows in _lists(document).items()
        if _is_called(name.rpartition(".")[2], "rows") and not _is_called(name, "parts")
    }


def _are_lists(rows: list[Any]) -> bool:
    return all(not _has(row, "body") and len(_named_lists(row)) == 1 for row in rows)


def _is_called(path: str, kind: str) -> bool:
    return any(column_key(name) in table_words(kind) for name in path.split("."))


def _has(document: dict[str, Any], field: str, ranks: int = 2) -> bool:
    """Whether the object holds such a text itself: a string, or a list of paragraphs."""
    return any(
        not _usual_keys(field, ranks).isdisjoint(map(column_key, name.split(".")))
        and not _is_called(name, "parts")
        for name, value in flattened(document).items()
        if value and (isinstance(value, str) or (isinstance(value, list) and isinstance(value[0], str)))
    )


@cached
def _usual_keys(field: str, ranks: int) -> set[str]:
    headings = (rank for columns in tables(Columns).values() for rank in columns.ranks[:ranks])
    return {column_key(name) for rank in headings for name in getattr(rank, field)}


def _are_objects(values: Iterable[Any]) -> bool:
    return all(isinstance(value, dict) for value in values)
