"""Refusing a workbook that would fill the memory, before it is loaded."""

import io
import re
import zipfile
from collections import Counter
from itertools import pairwise
from typing import IO, Any

from curate.schemas.errors import UsageError
from curate.schemas.limits import LARGEST_WORKBOOK, MOST_WORKBOOK_CELLS
from curate.tables.streams import check_expansion

Range = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of a first and a last cell."""
Merged = dict[str, list[Range]]
"""By the name of their sheet."""
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,7})"[^>/]*>')
_SHARED_STRING = re.compile(rb't="s"[^>]*><v>(\d{1,9})<')
_END_OF_STRING = re.compile(rb"</si>|<si/>")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


def check_workbook(file: IO[bytes], size: int) -> Merged:
    """A sheet is loaded as a full rectangle, with a copy of each shared string for each use of it.

    Return the merged cells of an OpenDocument workbook, which calamine does not tell.
    """
    merged: Merged = {}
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
                merged = _check_open_document(content)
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


def _check_open_document(content: bytes) -> Merged:
    from lxml import etree

    merged: Merged = {}
    ranges: list[Range] = []
    row = rows = columns = 0
    tags = (f"{_TABLE}table-row", f"{_TABLE}table")
    for _, element in etree.iterparse(io.BytesIO(content), tag=tags, resolve_entities=False, huge_tree=True):
        if element.tag == tags[1]:
            _check_cells(rows, columns)
            merged[element.get(f"{_TABLE}name")] = ranges
            ranges, row, rows, columns = [], 0, 0, 0
            continue
        column, below = 0, row + _count(element, "rows-repeated")
        for cell in element:
            if (down := _count(cell, "rows-spanned")) > 1:
                ranges.append(((row, column), (row + down - 1, column + _count(cell, "columns-spanned") - 1)))
            column += _count(cell, "columns-repeated")
            if cell.get(_VALUE_TYPE):
                rows, columns = below, max(columns, column)
        row = below
        element.clear()
    return merged


def _count(element: Any, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
