"""Writing Excel workbooks in which text stays text and no cell is cut."""

import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from curate.schemas.errors import UsageError
from curate.schemas.limits import LONGEST_EXCEL_CELL
from curate.tables.cells import cell_text, continuation_name

MOST_ROWS = 1_048_575
_WIDEST = 60
_LONGEST_PROMPT, _LONGEST_SHEET_NAME = 255, 31


@dataclass(frozen=True)
class Layout:
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)
    widths: Mapping[str, int] = field(default_factory=dict)
    right_to_left: bool = False
    notes: str = ""
    notes_title: str = "Notes"
    prompts: Mapping[str, str] = field(default_factory=dict)
    wrap: bool = False


def write_sheet(tables: Iterator[pa.Table], path: Path, layout: Layout) -> None:
    """A cell too long for Excel goes on in columns to its right, which the reader joins again."""
    import xlsxwriter

    # The header comes first and depends on the longest cell, so the rows wait in a file.
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch, Path(scratch, "rows").open("w+b") as spool:
        parts, widths, rows = _measure(tables, spool)
        spool.seek(0)
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        try:
            with xlsxwriter.Workbook(path, options) as workbook:
                sheet = _Sheet(workbook, parts, layout)
                sheet.lay_out(widths)
                for batch in pa.ipc.open_stream(spool):
                    for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                        sheet.add(values)
                _add_notes_and_choices(workbook, sheet, rows, layout)
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from error


def rows_too_long(frame: pd.DataFrame) -> int:
    """How many rows have a cell that Excel cannot hold."""
    rows: set[object] = set()
    for name in frame.columns[frame.dtypes == "str"]:
        texts = frame[name]
        long = texts[texts.str.len() > LONGEST_EXCEL_CELL // 2]
        rows |= {row for row, text in long.items() if len(_pieces(text)) > 1}
    return len(rows)


def _measure(tables: Iterator[pa.Table], spool: Any) -> tuple[dict[str, int], dict[str, int], int]:
    """For each column the cells that its longest text needs, and its width; and the number of rows."""
    first = next(tables)
    parts = dict.fromkeys(first.column_names, 1)
    widths = {name: max(len(name), 10) for name in parts}
    rows = 0
    with pa.ipc.new_stream(spool, first.schema) as stream:
        for table in chain([first], tables):
            rows += table.num_rows
            if rows > MOST_ROWS:
                raise UsageError(f"A sheet holds {MOST_ROWS:,} rows at most. Write .csv or .parquet instead.")
            stream.write_table(table)
            for name, column in zip(table.column_names, table.columns, strict=True):
                if pa.types.is_large_string(column.type) or pa.types.is_string(column.type):
                    lengths = pc.utf8_length(column)
                    widths[name] = max(widths[name], pc.max(lengths).as_py() or 0)
                    long = column.filter(pc.greater(lengths, LONGEST_EXCEL_CELL // 2)).to_pylist()
                    parts[name] = max([parts[name], *(len(_pieces(text)) for text in long)])
    return parts, widths, rows


def _pieces(text: str) -> list[str]:
    units = len(text.encode("utf-16-le")) // 2 if len(text) > LONGEST_EXCEL_CELL // 2 else 0
    if units <= LONGEST_EXCEL_CELL:
        return [text]
    step = LONGEST_EXCEL_CELL if units == len(text) else LONGEST_EXCEL_CELL // 2
    return [text[start : start + step] for start in range(0, len(text), step)]


class _Sheet:
    def __init__(self, workbook: Any, parts: Mapping[str, int], layout: Layout) -> None:
        self.worksheet = workbook.add_worksheet("Rows")
        self._layout = layout
        self._bold = workbook.add_format({"bold": True})
        self._text = workbook.add_format({"num_format": "@", "valign": "top", "text_wrap": layout.wrap})
        self._row = 0
        self._header: list[str] = []
        self.places: dict[str, int] = {}
        for name, count in parts.items():
            self.places[name] = len(self._header)
            self._header += [name, *(continuation_name(name, number) for number in range(2, count + 1))]

    def lay_out(self, widths: Mapping[str, int]) -> None:
        if self._layout.right_to_left:
            self.worksheet.right_to_left()
        self.worksheet.freeze_panes(1, 0)
        for name, place in self.places.items():
            width = self._layout.widths.get(name, min(widths[name] + 2, _WIDEST))
            self.worksheet.set_column(place, place, width, self._text)
        for place, name in enumerate(self._header):
            _write_text(self.worksheet, 0, place, name, self._bold)

    def add(self, values: Sequence[object]) -> None:
        self._row += 1
        for place, value in zip(self.places.values(), values, strict=True):
            if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e15:
                self.worksheet.write_number(self._row, place, value)
            elif text := cell_text(value):
                for offset, piece in enumerate(_pieces(text)):
                    _write_text(self.worksheet, self._row, place + offset, piece, self._text)


def _write_text(worksheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take such a string for its own XML, and write it unescaped.
        worksheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    else:
        worksheet.write_string(row, column, text, style)


def _sheet_name(title: str) -> str:
    name = re.sub(r"[][:*?/\\']", " ", title)[:_LONGEST_SHEET_NAME].strip()
    return "Notes" if name.lower() in ("", "rows", "choices") else name


def _add_notes_and_choices(workbook: Any, sheet: _Sheet, rows: int, layout: Layout) -> None:
    from xlsxwriter.utility import xl_range_abs

    if layout.notes:
        notes = workbook.add_worksheet(_sheet_name(layout.notes_title))
        wrapped = workbook.add_format({"text_wrap": True, "valign": "top"})
        notes.set_column(0, 0, 100)
        if layout.right_to_left:
            notes.right_to_left()
        for row, line in enumerate(chain.from_iterable(map(_pieces, layout.notes.splitlines()))):
            _write_text(notes, row, 0, line, wrapped)
    if layout.choices and rows:
        # A list written into the rule itself is limited to 255 characters and cannot hold commas.
        lists = workbook.add_worksheet("Choices")
        lists.hide()
        for row, (name, choices) in enumerate(layout.choices.items()):
            for column, choice in enumerate(choices):
                _write_text(lists, row, column, choice, workbook.add_format())
            rule = {"validate": "list", "source": f"=Choices!{xl_range_abs(row, 0, row, len(choices) - 1)}"}
            if prompt := layout.prompts.get(name):
                rule["input_message"] = prompt[:_LONGEST_PROMPT]
            sheet.worksheet.data_validation(1, sheet.places[name], rows, sheet.places[name], rule)
