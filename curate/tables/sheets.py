"""Reading the table of an Excel or OpenDocument workbook."""

import zipfile
from collections.abc import Iterator, Set
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from curate.schemas.errors import UsageError
from curate.tables.cells import cell_text
from curate.tables.columns import column_key, listed
from curate.tables.header import (
    EMPTY,
    Batch,
    Row,
    batches_of_sheet,
    extent,
    find_header,
    known_names,
    sample_of,
)
from curate.tables.sheet_sizes import Merged, check_workbook
from curate.tables.streams import open_seekable


def read_workbook(path: Path, expected: Set[str], name: str | None, header: bool) -> Iterator[Batch]:
    with open_seekable(path) as file:
        try:
            merged = check_workbook(file, path.stat().st_size) if zipfile.is_zipfile(file) else {}
            file.seek(0)
            workbook = CalamineWorkbook.from_filelike(file)
            if name is None:
                sheet = _only_table(workbook, merged, expected)
            else:
                sheet = workbook.get_sheet_by_name(_sheet_name(workbook, name), load_merged_cells=not merged)
        except (CalamineError, zipfile.BadZipFile, SyntaxError, ValueError) as error:
            raise UsageError(
                f"it is not a readable workbook ({error}). Open it and save it again, with no password."
            ) from error
    return batches_of_sheet(_rows(sheet, merged), expected, header)


def _sheet_name(workbook: CalamineWorkbook, name: str) -> str:
    similar = [sheet for sheet in workbook.sheet_names if column_key(sheet) == column_key(name)]
    if not similar:
        raise UsageError(f"it has no sheet {name!r}. Choose from: {listed(workbook.sheet_names)}.")
    return name if name in similar else similar[0]


def _only_table(workbook: CalamineWorkbook, merged: Merged, expected: Set[str]) -> CalamineSheet:
    """The one visible sheet that holds a table; notes and empty sheets beside it do not count."""
    ranked: dict[tuple[bool, ...], list[CalamineSheet]] = {}
    for about in workbook.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=not merged)
            if sample := [cells for _, cells in sample_of(_rows(sheet, merged))]:
                place, header = find_header(sample, expected)
                rank = (place + 1 < len(sample), known_names(header, expected) > 0, extent(header) > 1)
                ranked.setdefault(rank, []).append(sheet)
    if not ranked:
        raise UsageError(EMPTY)
    best = ranked[max(ranked)]
    if len(best) > 1:
        raise UsageError(
            f"several of its sheets hold a table: {listed(sheet.name for sheet in best)}. "
            "Choose one with --sheet, or save it as a file of its own."
        )
    return best[0]


def _rows(sheet: CalamineSheet, merged: Merged) -> Iterator[Row]:
    """A cell merged down a column, such as one label for several rows, belongs to each of those rows."""
    if sheet.start is None:
        return
    merged_down: dict[int, list[tuple[int, int]]] = {}
    ranges = merged[sheet.name] if merged else sheet.merged_cell_ranges or []
    for (top, left), (bottom, right) in ranges:
        if left == right and 0 <= left - sheet.start[1] < sheet.width:
            merged_down.setdefault(top, []).append((left - sheet.start[1], bottom))
    carried: dict[int, tuple[str, int]] = {}
    for row, values in enumerate(sheet.iter_rows()):
        cells = list(map(cell_text, values))
        if any(cells):
            for column, (text, bottom) in carried.items():
                if row <= bottom:
                    cells[column] = text
            carried |= {column: (cells[column], bottom) for column, bottom in merged_down.get(row, ())}
        yield row + 1, cells
