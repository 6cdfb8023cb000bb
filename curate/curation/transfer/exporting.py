"""`curate export FILE`: every article in one table, which imports back to the same texts and labels."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd

from curate.console.terminal import progress
from curate.console.wording import counted
from curate.curation.transfer.fields import EXPORTED
from curate.schemas.articles import Record
from curate.schemas.errors import UsageError
from curate.store.reading import iter_articles
from curate.store.workspace import Workspace
from curate.tables.cells import cell_text
from curate.tables.streams import format_of
from curate.tables.workbooks import rows_too_long
from curate.tables.writer import check_writable, write_table

_IN_USE = "dropped IS NULL AND kind != 'copy'"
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


def export_articles(workspace: Workspace, path: Path | str) -> Export:
    """Write the rows in use, with the further columns of imported files.

    Dropped rows and augmented copies are left out.
    """
    path = Path(path)
    check_writable(path)
    (total,) = workspace.db.execute(f"SELECT count(*) FROM resolved WHERE {_IN_USE}").fetchone()
    if not total:
        raise UsageError("This workspace has no articles to export. Crawl or import something first.")
    _protect_imported_file(workspace, path)
    too_long = 0

    def watched(advance: Callable[[int], None]) -> Iterator[pd.DataFrame]:
        nonlocal too_long
        for rows in _batches(workspace):
            if format_of(path) in _IN_EXCEL:
                too_long += rows_too_long(rows)
            yield rows
            advance(len(rows))

    with progress("Exporting", total) as advance:
        written = write_table(watched(advance), path)
    note = f"A cell is too long for Excel in {counted(too_long, 'row')}. {_IN_EXCEL.get(format_of(path))}"
    return Export(path=str(path), rows=written, notes=[note] if too_long else [])


def _protect_imported_file(workspace: Workspace, path: Path) -> None:
    imported = workspace.db.execute(
        "SELECT source FROM import_files WHERE path = :path OR instr(path, :path || ' [') = 1",
        {"path": str(path.resolve()).encode(errors="backslashreplace").decode()},
    ).fetchone()
    if imported and path.exists():
        raise UsageError(f"{path} is the file that {imported[0]!r} was imported from. Choose another name.")


def _batches(workspace: Workspace) -> Iterator[pd.DataFrame]:
    names = _extra_columns(workspace)
    for rows in iter_articles(workspace, (*EXPORTED, "extra"), where=_IN_USE):
        extras = [json.loads(extra) for extra in rows.pop("extra").fillna("{}").tolist()]
        further = {
            name: pd.Series([cell_text(extra.get(key)) or None for extra in extras], dtype="str")
            for key, name in names.items()
        }
        yield pd.concat([rows, pd.DataFrame(further)], axis="columns")


def _extra_columns(workspace: Workspace) -> dict[str, str]:
    """The heading for each further column. A file's own `id` or `source` becomes `original_id` and so on."""
    keys = workspace.db.execute(
        f"""SELECT DISTINCT key FROM (SELECT seq FROM resolved WHERE {_IN_USE}) JOIN texts USING (seq),
        json_each(texts.extra) WHERE extra IS NOT NULL"""
    )
    names: dict[str, str] = {}
    taken = set(EXPORTED)
    for (key,) in keys.fetchall():
        name = key
        while name.casefold() in taken:
            name = f"original_{name}"
        names[key] = name
        taken.add(name.casefold())
    return names
