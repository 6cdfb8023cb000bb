"""The rows that a correction is for: ids, the starts of ids, tables of ids, or a filter."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from curate.curation.transfer.inputs import storable
from curate.curation.transfer.values import EDITABLE
from curate.schemas.errors import UsageError
from curate.schemas.filters import RowFilter
from curate.store.filters import condition
from curate.store.lookup import find_ids, select_ids
from curate.store.workspace import Workspace
from curate.tables.columns import find_column, listed
from curate.tables.reader import is_table, iter_batches, whole_rows
from curate.tables.sources import Frame, each_table
from curate.tables.streams import format_of, read_text


@dataclass
class Chosen:
    ids: list[str] = field(default_factory=list)
    cells: dict[str, dict[str, str]] = field(default_factory=dict)
    """For a row that a table names, its cells under the headings that curate knows."""
    table_name: str = ""
    other_columns: list[str] = field(default_factory=list)


def choose_rows(
    workspace: Workspace, given: Any, rows: RowFilter, encoding: str | None, *, or_all: bool = False
) -> Chosen:
    """The rows that are named and meet the filter. With no names, all that meet it."""
    if not workspace.exists:
        raise UsageError(f"There is no workspace in {workspace.root}. Name its folder with -C DIR.")
    if given is None and not (rows.narrows or or_all):
        raise UsageError("Say which rows: give their ids, a table of ids, or a filter such as --source NAME.")
    chosen = Chosen()
    is_one = is_table(given) or isinstance(given, str | os.PathLike) or not hasattr(given, "__iter__")
    for each in [] if given is None else [given] if is_one else given:
        if is_table(each):
            _read_ids(workspace, each_table(each)[0], chosen, encoding)
        else:
            chosen.ids += find_ids(workspace, [str(each)])
    if rows.narrows or given is None:
        meeting = select_ids(workspace, *condition(workspace, rows))
        named = set(chosen.ids)
        chosen.ids = [article_id for article_id in meeting if given is None or article_id in named]
        if not chosen.ids:
            raise UsageError("No row meets these options. `curate status` shows what the workspace holds.")
    chosen.ids = list(dict.fromkeys(chosen.ids))
    return chosen


def _read_ids(workspace: Workspace, table: Path | Frame, chosen: Chosen, encoding: str | None) -> None:
    chosen.table_name = storable(Path(str(table)).name)
    if isinstance(table, Path) and format_of(table) in (".txt", ".csv"):
        lines = [line.strip(' "') for line in read_text(table, encoding).splitlines() if line.strip()]
        if lines and all(line.isalnum() for line in lines) and not find_column(lines[:1], "id"):
            chosen.ids += find_ids(workspace, lines)
            return
    for batch in whole_rows(table, iter_batches(table, expected=EDITABLE, encoding=encoding)):
        if not (id_column := find_column(batch.columns, "id", "item")):
            raise UsageError(f"{table} has no column named id. Its columns are {listed(batch.columns)}.")
        known = {name: find_column(batch.columns, name) for name in (*EDITABLE, "reason", "changes")}
        places = {name: batch.columns.index(column) for name, column in known.items() if column}
        chosen.other_columns = [name for name in batch.columns if name not in (id_column, *known.values())]
        for number, written, row in zip(batch.numbers, batch.column(id_column), batch.rows, strict=True):
            try:
                [article_id] = find_ids(workspace, [written])
            except UsageError as error:
                raise UsageError(f"Row {number:,} of {table}: {error}") from error
            cells = {name: row[place] for name, place in places.items() if row[place].strip()}
            earlier = chosen.cells.setdefault(article_id, {})
            if any(earlier.get(name, cells[name]) != cells[name] for name in cells.keys() & EDITABLE):
                raise UsageError(
                    f"Row {number:,} of {table} gives {article_id} other values than an earlier row."
                )
            earlier |= cells
            chosen.ids.append(article_id)
