"""Reading a table as people save it. Every cell is a string, and an empty one is ""."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from curate.schemas.errors import UsageError
from curate.tables.cells import continued_column
from curate.tables.columns import column_key, listed
from curate.tables.delimited import read_delimited
from curate.tables.header import Batch, is_unnamed
from curate.tables.json_rows import read_json
from curate.tables.records import batches_of_records
from curate.tables.sources import Frame, Table, each_table
from curate.tables.streams import format_of, unreadable_explained

if TYPE_CHECKING:
    import pandas as pd

_DELIMITED = (".csv", ".tsv", ".tab", ".txt")
_JSON = (".json", ".jsonl", ".ndjson")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_PARQUET = (".parquet", ".pq")
_USUAL_NAMES = ("id", "item", "headline", "title", "text", "body", "label")


def is_table(value: object) -> bool:
    """True for a frame, a list of dicts, and a path that ends like a file that can be read."""
    if isinstance(value, str | os.PathLike):
        return format_of(Path(value)) in (*_DELIMITED, *_JSON, *_WORKBOOKS, *_PARQUET)
    is_records = isinstance(value, list | tuple) and bool(value) and isinstance(value[0], Mapping)
    return is_records or hasattr(value, "itertuples")


def read_table(
    table: Table, *, sheet: str | None = None, expected: Iterable[str] = (), encoding: str | None = None
) -> "pd.DataFrame":
    """The whole table, indexed by row number, without blank rows or columns.

    `expected` are names that its columns may have. They help to tell the header from a title above it,
    and the table's sheet from the others.
    """
    import pandas as pd

    rows = pd.concat(iter_table(table, sheet=sheet, expected=expected, encoding=encoding)).fillna("")
    return rows.drop(columns=[name for name in rows.columns if is_unnamed(name) and not any(rows[name])])


def iter_table(
    table: Table, *, sheet: str | None = None, expected: Iterable[str] = (), encoding: str | None = None
) -> Iterator["pd.DataFrame"]:
    """The table a batch of rows at a time."""
    import pandas as pd

    if not (tables := each_table(table)):
        raise UsageError("No table was given. Name a file, or give a frame.")
    for each in tables:
        for batch in whole_rows(each, iter_batches(each, sheet=sheet, expected=expected, encoding=encoding)):
            yield pd.DataFrame(batch.rows, index=batch.numbers, columns=batch.columns, dtype="str")


def whole_rows(table: Path | Frame, batches: Iterable[Batch]) -> Iterator[Batch]:
    """Refuse a row with too many cells, and warn of rows that may have been joined, even under --quiet."""
    joined: list[int] = []
    for batch in batches:
        if batch.overflow:
            raise UsageError(
                f"Cannot read {table}: row {min(batch.overflow):,} has more cells than the header has "
                "names. Put quotation marks around a cell that holds the separator, or name the column."
            )
        joined += (number for number in batch.numbers if number in batch.doubtful)
        yield batch
    if joined:
        logging.getLogger(__name__).warning(
            f"In {str(table)!r}, quotation marks enclose several lines, which are read as one text: row "
            f"{listed(joined)}. If each of those lines is a row, delete the mark that opens the first line."
        )


def iter_batches(
    path: Path | Frame,
    *,
    name: object = None,
    sheet: str | None = None,
    expected: Iterable[str] = (),
    encoding: str | None = None,
    header: bool = True,
) -> Iterator[Batch]:
    """The table as plain lists, with any cells that do not fit under the header."""
    keys = {column_key(each) for each in (*expected, *_USUAL_NAMES)} - {""}
    with unreadable_explained(name or path, encoding):
        yield from map(_with_cells_rejoined, _batches(path, sheet, keys, encoding, header))


def _batches(
    path: Path | Frame, sheet: str | None, expected: set[str], encoding: str | None, header: bool
) -> Iterator[Batch]:
    if isinstance(path, Frame):
        return batches_of_records(path.records, path.columns)
    if not path.is_file():
        raise UsageError(
            "it is a folder. Name the files in it." if path.is_dir() else "there is no such file."
        )
    ending = format_of(path)
    if ending in _WORKBOOKS:
        from curate.tables.sheets import read_workbook

        return read_workbook(path, expected, sheet, header)
    if ending in _DELIMITED:
        return read_delimited(path, expected, encoding, header)
    if ending in _JSON:
        return read_json(path, encoding, header)
    if ending in _PARQUET:
        from curate.tables.parquet import read_parquet

        return read_parquet(path)
    raise UsageError(
        "its name does not say what it holds. Use .csv, .tsv, .xlsx, .ods, .json, .jsonl or .parquet, "
        "with .gz after it if it is gzipped."
    )


def _with_cells_rejoined(batch: Batch) -> Batch:
    """A workbook that curate wrote, or a CSV file saved from it, has long cells in several columns."""
    rests = {
        place: batch.columns.index(first)
        for place, name in enumerate(batch.columns)
        if (first := continued_column(name)) is not None and first in batch.columns
    }
    if rests:
        for row in batch.rows:
            for place, first_place in rests.items():
                row[first_place] += row[place]
            row[:] = [cell for place, cell in enumerate(row) if place not in rests]
        columns = [name for place, name in enumerate(batch.columns) if place not in rests]
        return replace(batch, columns=columns)
    return batch
