"""Writing Excel workbooks in which text stays text and no cell is cut."""

import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
class FormLayout:
    """For a workbook to fill in: drop-down `choices`, their `prompts`, and a sheet of `notes`."""

    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)
    widths: Mapping[str, int] = field(default_factory=dict)
    right_to_left: bool = False
    notes: str = ""
    notes_title: str = "Notes"
    prompts: Mapping[str, str] = field(default_factory=dict)


def write_sheet(tables: Iterator[pa.Table], path: Path, form: FormLayout | None) -> None:
    """A cell too long for Excel goes on in columns to its right, which the reader joins again."""
    import xlsxwriter

    # The header comes first and depends on the longest cell, so the rows wait in a file.
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch, Path(scratch, "rows").open("w+b") as spool:
        parts, widths, rows = _measure(tables, spool)
        spool.seek(0)
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        try:
            with xlsxwriter.Workbook(path, options) as workbook:
                sheet = workbook.add_worksheet("Rows")
                style = workbook.add_format({"num_format": "@", "valign": "top", "text_wrap": bool(form)})
                places = _write_header(sheet, parts, workbook.add_format({"bold": True}))
                for name, place in places.items():
                    usual = min(widths[name] + 2, _WIDEST)
                    sheet.set_column(place, place, form.widths.get(name, usual) if form else usual, style)
                _write_rows(sheet, pa.ipc.open_stream(spool), places, style)
                if form:
                    _make_a_form(workbook, sheet, places, rows, form)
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


def _write_header(sheet: Any, parts: Mapping[str, int], style: Any) -> dict[str, int]:
    """Return the place of each column's first cell."""
    header: list[str] = []
    places = {}
    for name, count in parts.items():
        places[name] = len(header)
        header += [name, *(continuation_name(name, number) for number in range(2, count + 1))]
    for place, name in enumerate(header):
        _write_text(sheet, 0, place, name, style)
    sheet.freeze_panes(1, 0)
    return places


def _write_rows(sheet: Any, batches: Iterable[pa.RecordBatch], places: Mapping[str, int], style: Any) -> None:
    for row, values in enumerate(chain.from_iterable(batch.to_pylist() for batch in batches), 1):
        for name, value in values.items():
            if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e15:
                sheet.write_number(row, places[name], value)
            elif text := cell_text(value):
                for place, piece in enumerate(_pieces(text), places[name]):
                    _write_text(sheet, row, place, piece, style)


def _write_text(worksheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take such a string for its own XML, and write it unescaped.
        worksheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    else:
        worksheet.write_string(row, column, text, style)


def _sheet_name(title: str) -> str:
    name = re.sub(r"[][:*?/\\']", " ", title)[:_LONGEST_SHEET_NAME].strip()
    return "Notes" if name.lower() in ("", "rows", "choices") else name


def _make_a_form(workbook: Any, sheet: Any, places: Mapping[str, int], rows: int, form: FormLayout) -> None:
    from xlsxwriter.utility import xl_range_abs

    if form.right_to_left:
        sheet.right_to_left()
    if form.notes:
        notes = workbook.add_worksheet(_sheet_name(form.notes_title))
        wrapped = workbook.add_format({"text_wrap": True, "valign": "top"})
        notes.set_column(0, 0, 100)
        if form.right_to_left:
            notes.right_to_left()
        for row, line in enumerate(chain.from_iterable(map(_pieces, form.notes.splitlines()))):
            _write_text(notes, row, 0, line, wrapped)
    if form.choices and rows:
        # A list written into the rule itself is limited to 255 characters and cannot hold commas.
        lists = workbook.add_worksheet("Choices")
        lists.hide()
        for row, (name, choices) in enumerate(form.choices.items()):
            for column, choice in enumerate(choices):
                _write_text(lists, row, column, choice, workbook.add_format())
            rule = {"validate": "list", "source": f"=Choices!{xl_range_abs(row, 0, row, len(choices) - 1)}"}
            if prompt := form.prompts.get(name):
                rule["input_message"] = prompt[:_LONGEST_PROMPT]
            sheet.data_validation(1, places[name], rows, places[name], rule)
