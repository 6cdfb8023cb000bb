"""CSV and TSV files, whichever separator they were saved with."""

import csv
import re
from collections import deque
from collections.abc import Iterator, Set
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from typing import IO

from curate.schemas.errors import UsageError
from curate.schemas.limits import LONGEST_FIELD, LONGEST_ROW
from curate.tables.cells import unguarded
from curate.tables.header import (
    SAMPLE_ROWS,
    Batch,
    Row,
    batches_under_header,
    check_width,
    extent,
    find_header,
    is_blank,
    known_names,
    too_long,
)
from curate.tables.streams import format_of, open_text

_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_SAMPLE_CHARACTERS = 200_000
_SPACE_AFTER_QUOTE = re.compile(r'" +(?=[,;|]|\r?\n?$)')


def read_delimited(path: Path, expected: Set[str]) -> Iterator[Batch]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_FIELD))
    with open_text(path) as file:
        lines = _lines(file)
        opening = _opening(lines)
        if opening and (declared := _SEPARATOR_LINE.fullmatch(opening[0])):
            separators, opening = declared[1], opening[1:]
        else:
            separators = "\t" + _SEPARATORS if format_of(path) in (".tsv", ".tab") else _SEPARATORS
        fits = {separator: _fit(opening, separator, expected) for separator in separators}
        separator = max(fits, key=lambda separator: fits[separator][0])
        header = fits[separator][1]
        spaced = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
        rows = _rows(chain(opening, lines), separator, spaced=spaced)
        if len(header) == 1:
            # Nothing needs quoting in a file of one column, so its commas are part of the text.
            rows = ((number, [separator.join(cells)]) for number, cells in rows)
        yield from batches_under_header(rows, expected)


def _lines(file: IO[str]) -> Iterator[str]:
    while line := file.readline(LONGEST_ROW + 1):
        yield line


def _opening(lines: Iterator[str]) -> list[str]:
    opening, size = [], 0
    for line in lines:
        opening.append(line)
        size += len(line)
        if size > _SAMPLE_CHARACTERS:
            break
    return opening


def _fit(opening: list[str], separator: str, expected: Set[str]) -> tuple[tuple[float, ...], list[str]]:
    """How well the separator makes a table of these lines, and the header that it gives."""
    sample: list[Row] = []
    with suppress(csv.Error):
        for cells in csv.reader((line[:_SAMPLE_CHARACTERS] for line in opening), delimiter=separator):
            if not is_blank(cells):
                sample.append((0, cells))
            if len(sample) == SAMPLE_ROWS:
                break
    if not sample:
        return (), []
    table = [cells for _, cells in sample[find_header(sample, expected) :]]
    header = table[0]
    regular = sum(len(cells) == len(header) for cells in table) / len(sample) if extent(header) > 1 else 0
    return (known_names(header, expected), regular, len(header)), header


def _rows(lines: Iterator[str], separator: str, *, spaced: bool) -> Iterator[Row]:
    record: list[str] = []
    again: deque[str] = deque()
    size = number = 0

    def recorded() -> Iterator[str]:
        nonlocal size
        while line := again.popleft() if again else next(lines, ""):
            size += len(line)
            if size > LONGEST_ROW:
                raise too_long(number)
            record.append(line)
            yield line

    reader = csv.reader(recorded(), delimiter=separator, skipinitialspace=spaced, strict=True)
    for number in count(1):
        record.clear()
        size = 0
        try:
            cells = next(reader, None)
        except csv.Error as error:
            if "field limit" in str(error):
                raise too_long(number) from error
            if separator == "\t":
                # Many TSV files quote nothing: their quotation marks are text.
                cells = record[0].rstrip("\r\n").split("\t")
                again.extendleft(reversed(record[1:]))
            elif _SPACE_AFTER_QUOTE.search(record[-1]):
                *earlier, last = record
                cells = _mended([*earlier, _SPACE_AFTER_QUOTE.sub('"', last)], separator, number)
            else:
                raise _bad_quote(number) from error
            reader = csv.reader(recorded(), delimiter=separator, skipinitialspace=spaced, strict=True)
        if cells is None:
            return
        check_width(len(cells))
        yield number, [unguarded(cell) if cell[:1] == "'" else cell for cell in cells]


def _mended(record: list[str], separator: str, number: int) -> list[str]:
    try:
        return next(csv.reader(record, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise _bad_quote(number) from error


def _bad_quote(number: int) -> UsageError:
    return UsageError(
        f"row {number:,} has a quotation mark that is not closed at the end of its cell, so the file is cut "
        'short or wrongly quoted. Inside a quoted cell, write each " twice.'
    )
