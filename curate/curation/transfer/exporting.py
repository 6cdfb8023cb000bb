"""`curate export FILE`: every article in one table, which can be corrected and imported again."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd

from curate.console.terminal import progress
from curate.console.wording import counted
from curate.curation.transfer.fields import EXPORTED, exported_name
from curate.curation.transfer.inputs import storable
from curate.schemas.articles import Record
from curate.schemas.errors import UsageError
from curate.schemas.filters import RowFilter
from curate.store.duplicates import COMPARED
from curate.store.filters import condition
from curate.store.history import count_changes
from curate.store.imports import imported_as
from curate.store.lookup import extra_columns, select_ids
from curate.store.reading import iter_articles
from curate.store.workspace import Workspace
from curate.tables.cells import cell_text
from curate.tables.streams import format_of
from curate.tables.workbooks import rows_too_long
from curate.tables.writer import check_writable, write_table

_IN_EXCEL = {
    ".xlsx": "It goes on in the columns marked (continued), which import joins again.",
    **dict.fromkeys(
        (".csv", ".tsv"), "The file holds it whole, but Excel would not: for Excel, export .xlsx."
    ),
}


class Export(Record):
    path: str
    rows: int
    notes: list[str]


def export_articles(workspace: Workspace, path: Path | str, rows: RowFilter | None = None) -> Export:
    """Write the rows in use, with the further columns of imported files.

    Dropped rows and augmented rows are left out.
    """
    path = Path(path)
    check_writable(path)
    where, parameters = condition(workspace, rows or RowFilter(), among=COMPARED)
    if not (total := len(select_ids(workspace, where, parameters))):
        if rows and rows.narrows:
            raise UsageError("No row meets these options. `curate status` shows what the workspace holds.")
        raise UsageError("This workspace has no articles to export. Crawl or import something first.")
    if path.exists() and (name := imported_as(workspace, storable(path.resolve()))):
        raise UsageError(f"{path} is the file that {name!r} was imported from. Choose another name.")
    too_long = 0

    def watched(advance: Callable[[int], None]) -> Iterator[pd.DataFrame]:
        nonlocal too_long
        for batch in _batches(workspace, where, parameters):
            if format_of(path) in _IN_EXCEL:
                too_long += rows_too_long(batch)
            yield batch
            advance(len(batch))

    with progress("Exporting", total) as advance:
        written = write_table(watched(advance), path)
    note = f"A cell is too long for Excel in {counted(too_long, 'row')}. {_IN_EXCEL.get(format_of(path))}"
    return Export(path=str(path), rows=written, notes=[note] if too_long else [])


def _batches(workspace: Workspace, where: str, parameters: list[object]) -> Iterator[pd.DataFrame]:
    names = _headings(extra_columns(workspace, where, parameters))
    changes = count_changes(workspace)
    for rows in iter_articles(workspace, (*EXPORTED[:-1], "extra"), where=where, parameters=parameters):
        extras = [json.loads(extra) for extra in rows.pop("extra").fillna("{}").tolist()]
        rows["changes"] = pd.Series([changes.get(each, 0) for each in rows["id"].tolist()], dtype="int64")
        further = {
            name: pd.Series([cell_text(extra.get(key)) or None for extra in extras], dtype="str")
            for key, name in names.items()
        }
        yield pd.concat([rows, pd.DataFrame(further)], axis="columns")


def _headings(keys: list[str]) -> dict[str, str]:
    """The heading for each further column."""
    names: dict[str, str] = {}
    taken = set(EXPORTED)
    for key in keys:
        names[key] = exported_name(key, taken)
        taken.add(names[key].casefold())
    return names
