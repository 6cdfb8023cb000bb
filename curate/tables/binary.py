"""Excel and OpenDocument workbooks, and Parquet files."""

import io
import re
import shutil
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator, Set
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from curate.schemas.errors import UsageError
from curate.schemas.limits import LARGEST_WORKBOOK, MOST_WORKBOOK_CELLS
from curate.tables.cells import cell_text
from curate.tables.columns import column_key, listed
from curate.tables.header import (
    Batch,
    Row,
    batches_by_number,
    batches_under_header,
    column_names,
    extent,
    find_header,
    is_blank,
    known_names,
    sample_of,
)
from curate.tables.open_document import Range, sheet_shapes
from curate.tables.streams import CHUNK, check_expansion, is_gzipped, open_bytes

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,7})"[^>/]*>')
_SHARED_STRING = re.compile(rb't="s"[^>]*><v>(\d{1,9})<')
_END_OF_STRING = re.compile(rb"</si>|<si/>")
_PARQUET_ROWS = 256


class _Sheet(NamedTuple):
    cells: "CalamineSheet"
    merged: list[Range]


def read_workbook(path: Path, expected: Set[str], sheet: str | None, header: bool) -> Iterator[Batch]:
    from python_calamine import CalamineError, CalamineWorkbook

    with _seekable(path) as file:
        try:
            merged = _check_workbook(file, path.stat().st_size) if zipfile.is_zipfile(file) else {}
            file.seek(0)
            workbook = CalamineWorkbook.from_filelike(file)
            chosen = (
                _only_table(workbook, merged, expected)
                if sheet is None
                else _load(workbook, merged, _sheet_name(workbook, sheet))
            )
        except (CalamineError, zipfile.BadZipFile) as error:
            raise UsageError(
                f"it is not a readable workbook ({error}). Open it and save it again, with no password."
            ) from error
    return batches_under_header(_rows(chosen), expected) if header else batches_by_number(_rows(chosen))


def read_parquet(path: Path) -> Iterator[Batch]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with _seekable(path) as file:
        try:
            parquet = pq.ParquetFile(file, buffer_size=CHUNK, pre_buffer=False)
            groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
            check_expansion(sum(group.total_byte_size for group in groups), path.stat().st_size)
            names = [name for name in parquet.schema_arrow.names if not name.startswith("__index_level_")]
            flat_names = _flat(parquet.schema_arrow.empty_table().select(names)).column_names
            batch, number = Batch(column_names(flat_names)), 0
            for part in parquet.iter_batches(_PARQUET_ROWS, columns=names, use_threads=False):
                for values in zip(
                    *(column.to_pylist() for column in _flat(pa.table(part)).columns), strict=True
                ):
                    number += 1
                    if batch.is_full:
                        yield batch
                        batch = Batch(batch.columns)
                    if not is_blank(cells := list(map(cell_text, values))):
                        batch.add(number, cells)
        except (pa.ArrowException, OSError) as error:
            raise UsageError(f"it is not a readable Parquet file ({error}). Save it again.") from error
    yield batch


def _flat(table: Any) -> Any:
    """Nested columns get dotted names, as in JSON."""
    while (flat := table.flatten()).column_names != table.column_names:
        table = flat
    return table


@contextmanager
def _seekable(path: Path) -> Iterator[IO[bytes]]:
    with open_bytes(path) as file:
        if not is_gzipped(path):
            yield file
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(file, copy, CHUNK)
            copy.seek(0)
            yield copy


def _check_workbook(file: IO[bytes], size: int) -> dict[str, list[Range]]:
    """A sheet is loaded as a full rectangle, with a copy of each shared string for each use of it.

    For OpenDocument, return the merged cells of each sheet.
    """
    merged = {}
    with zipfile.ZipFile(file) as archive:
        check_expansion(sum(part.file_size for part in archive.infolist()), size, LARGEST_WORKBOOK)
        string_sizes: list[int] = []
        uses: Counter[bytes] = Counter()
        for part in archive.infolist():
            with archive.open(part) as packed:
                # Reading just past the declared size finds a wrong one, without unpacking any more.
                content = packed.read(part.file_size + 1)
            if part.filename.endswith("sharedStrings.xml"):
                ends = [0, *(match.end() for match in _END_OF_STRING.finditer(content))]
                string_sizes = [end - start for start, end in pairwise(ends)]
            elif part.filename == "content.xml":
                for shape in sheet_shapes(io.BytesIO(content)):
                    _check_cells(shape.rows, shape.columns)
                    merged[shape.name] = shape.merged
            elif "worksheets/" in part.filename:
                _check_span(content)
                uses.update(match[1] for match in _SHARED_STRING.finditer(content))
    copies = (
        string_sizes[int(index)] * count for index, count in uses.items() if int(index) < len(string_sizes)
    )
    check_expansion(sum(copies), size, LARGEST_WORKBOOK)
    return merged


def _check_span(sheet: bytes) -> None:
    rows, letters = 0, set()
    for cell in _FILLED_CELL.finditer(sheet):
        letters.add(cell[1])
        rows = max(rows, int(cell[2]))
    _check_cells(rows, max(map(_column_number, letters), default=0))


def _check_cells(rows: int, columns: int) -> None:
    if rows * columns > MOST_WORKBOOK_CELLS:
        raise UsageError(
            f"a sheet spans {rows:,} rows and {columns:,} columns, past the limit of "
            f"{MOST_WORKBOOK_CELLS:,} cells. Delete stray cells outside the table, or save it as CSV."
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * int(26**place) for place, letter in enumerate(reversed(letters)))


def _sheet_name(workbook: "CalamineWorkbook", name: str) -> str:
    similar = [sheet for sheet in workbook.sheet_names if column_key(sheet) == column_key(name)]
    if not similar:
        raise UsageError(f"it has no sheet {name!r}. Choose from: {listed(workbook.sheet_names)}.")
    return name if name in similar else similar[0]


def _load(workbook: "CalamineWorkbook", merged: dict[str, list[Range]], name: str) -> _Sheet:
    if name in merged:
        return _Sheet(workbook.get_sheet_by_name(name, load_merged_cells=False), merged[name])
    cells = workbook.get_sheet_by_name(name, load_merged_cells=True)
    return _Sheet(cells, cells.merged_cell_ranges or [])


def _only_table(workbook: "CalamineWorkbook", merged: dict[str, list[Range]], expected: Set[str]) -> _Sheet:
    """The one visible sheet that holds a table; notes and empty sheets beside it do not count."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    ranked: dict[tuple[bool, ...], list[_Sheet]] = {}
    for about in workbook.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            sheet = _load(workbook, merged, about.name)
            if sample := sample_of(_rows(sheet)):
                place, header = find_header(sample, expected)
                rank = (place + 1 < len(sample), known_names(header, expected) > 0, extent(header) > 1)
                ranked.setdefault(rank, []).append(sheet)
    if not ranked:
        raise UsageError("it is empty. Check that this is the right file.")
    best = ranked[max(ranked)]
    if len(best) > 1:
        raise UsageError(
            f"several of its sheets hold a table: {listed(sheet.cells.name for sheet in best)}. "
            "Choose one with --sheet, or save it as a file of its own."
        )
    return best[0]


def _rows(loaded: _Sheet) -> Iterator[Row]:
    """A cell merged down a column, such as one label for several rows, belongs to each of those rows."""
    sheet = loaded.cells
    if sheet.start is None:
        return
    merged_down: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, right) in loaded.merged:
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
