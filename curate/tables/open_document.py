"""What calamine does not tell of an OpenDocument workbook: its merged cells, and how far its sheets reach."""

from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from curate.schemas.errors import UsageError

Range = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of a first and a last cell."""
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


class SheetShape(NamedTuple):
    name: str
    rows: int
    columns: int
    merged: list[Range]


def sheet_shapes(content: IO[bytes]) -> Iterator[SheetShape]:
    from lxml import etree

    row = rows = columns = 0
    merged: list[Range] = []
    try:
        tags = (f"{_TABLE}table-row", f"{_TABLE}table")
        for _, element in etree.iterparse(content, tag=tags, resolve_entities=False, huge_tree=True):
            if element.tag == tags[1]:
                yield SheetShape(element.get(f"{_TABLE}name"), rows, columns, merged)
                row, rows, columns, merged = 0, 0, 0, []
                continue
            column, below = 0, row + _count(element, "rows-repeated")
            for cell in element:
                if (down := _count(cell, "rows-spanned")) > 1:
                    merged.append(
                        ((row, column), (row + down - 1, column + _count(cell, "columns-spanned") - 1))
                    )
                column += _count(cell, "columns-repeated")
                if cell.get(_VALUE_TYPE):
                    rows, columns = below, max(columns, column)
            row = below
            element.clear()
    except (etree.XMLSyntaxError, ValueError) as error:
        raise UsageError(
            f"it is not a readable workbook ({error}). Save it again, with no password."
        ) from error


def _count(element: Any, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
