"""Writing a table in the format that the file's name asks for: whole, or not at all."""

import codecs
import csv
import gzip
import io
import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from curate.schemas.errors import UsageError
from curate.tables.cells import FORMULA_START, cell_text
from curate.tables.files import staged
from curate.tables.streams import format_of, is_gzipped
from curate.tables.workbooks import FormLayout, write_sheet

TEXT_FORMATS = (".csv", ".tsv", ".jsonl", ".json")
FORMATS = (*TEXT_FORMATS, ".xlsx", ".parquet")
_NUMBER_OR_SIGNS = r"^([-+]?\d*\.?\d+([eE][-+]?\d+)?|[-+]+)$"


def check_writable(path: Path | str) -> None:
    """Refuse a name that gives no format, before any work goes into the table."""
    path = Path(path)
    if format_of(path) not in (TEXT_FORMATS if is_gzipped(path) else FORMATS):
        raise UsageError(f"Cannot tell what to write to {path}. End the name in one of {', '.join(FORMATS)}.")
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Give the name of a file.")


def write_table(
    rows: pd.DataFrame | Iterable[pd.DataFrame], path: Path | str, form: FormLayout | None = None
) -> int:
    """Write a frame, or batches with the same columns, and return the number of rows."""
    path = Path(path)
    check_writable(path)
    ending = format_of(path)
    written = 0

    def counted() -> Iterator[pa.Table]:
        nonlocal written
        for table in _tables([rows] if isinstance(rows, pd.DataFrame) else rows):
            written += table.num_rows
            yield table

    with staged(path) as draft:
        if ending == ".xlsx":
            write_sheet(counted(), draft, form)
        elif ending == ".parquet":
            _write_parquet(counted(), draft)
        else:
            zipped = partial(gzip.GzipFile, compresslevel=3, mtime=0)
            with zipped(draft, "wb") if is_gzipped(path) else draft.open("wb") as file:
                if ending in (".json", ".jsonl"):
                    _write_json(counted(), file, as_list=ending == ".json")
                else:
                    # Without the mark Excel reads UTF-8 as a local code page. Plain ASCII needs none, unless
                    # it has guarded cells: reading takes the guards off only in a file with the mark.
                    if not (isinstance(rows, pd.DataFrame) and _is_plain(rows)):
                        file.write(codecs.BOM_UTF8)
                    _write_delimited(counted(), file, "\t" if ending == ".tsv" else ",")
    return written


def _tables(frames: Iterable[pd.DataFrame]) -> Iterator[pa.Table]:
    schema = None
    for frame in frames:
        table = pa.table({str(name): _array(values) for name, values in frame.items()})
        schema = schema or table.schema
        yield table.select(schema.names).cast(schema)
    if schema is None:
        yield pa.table({})


def _array(values: "pd.Series[str]") -> pa.Array:
    if values.dtype == object or isinstance(values.dtype, pd.CategoricalDtype):
        values = values.astype(object).map(cell_text, na_action="ignore").astype("str")
    return pa.array(values, from_pandas=True)


def _is_plain(frame: pd.DataFrame) -> bool:
    texts = frame.select_dtypes(exclude="number")
    cells = map(str, chain(frame.columns, texts.to_numpy().flat))
    return all(cell.isascii() and not re.match(FORMULA_START, cell) and "\n" not in cell for cell in cells)


def _write_parquet(tables: Iterator[pa.Table], path: Path) -> None:
    first = next(tables)
    with pq.ParquetWriter(path, first.schema, compression="zstd") as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def _write_json(tables: Iterator[pa.Table], file: io.BufferedIOBase, *, as_list: bool) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=cell_text).encode
    opening, between, closing = ("[\n", ",\n", "\n]\n") if as_list else ("", "\n", "\n")
    file.write(opening.encode())
    before = ""
    for row in chain.from_iterable(table.to_pylist() for table in tables):
        line = encode(row)
        # Readers that split on every Unicode line end would cut a row at these.
        for end in "\x85\u2028\u2029":
            line = line.replace(end, f"\\u{ord(end):04x}")
        file.write((before + line).encode())
        before = between
    if before or as_list:
        file.write(closing.encode())


def _write_delimited(tables: Iterator[pa.Table], file: io.BufferedIOBase, separator: str) -> None:
    options = pyarrow.csv.WriteOptions(delimiter=separator, include_header=False)
    for place, table in enumerate(tables):
        names = _guarded(pa.array(table.column_names, pa.string())).to_pylist()
        if place == 0:
            header = io.StringIO()
            csv.writer(header, delimiter=separator, lineterminator="\n").writerow(names)
            file.write(header.getvalue().encode())
        guarded = pa.table([_guarded(column) for column in table.columns], names=names)
        for batch in guarded.to_batches():
            # For an empty batch, pyarrow writes its buffer as it finds it, with whatever memory held.
            if batch.num_rows:
                pyarrow.csv.write_csv(batch, file, options)


def _guarded(column: pa.Array) -> pa.Array:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if not (pa.types.is_string(column.type) or pa.types.is_large_string(column.type)):
        return column
    risky = pc.and_not(
        pc.match_substring_regex(column, f"^{FORMULA_START}"),
        pc.match_substring_regex(column, _NUMBER_OR_SIGNS),
    )
    if not pc.any(risky).as_py():
        return column
    return pc.if_else(risky, pc.binary_replace_slice(column, 0, 0, "'"), column)
