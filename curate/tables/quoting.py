"""The rows of a CSV or TSV file, also where quotation marks are part of the text and were not doubled."""

import csv
import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import count

from curate.schemas.errors import UsageError
from curate.schemas.limits import LONGEST_ROW
from curate.tables.header import Row, check_width, too_long
from curate.text.labels import meaning_of

_SPACE_AFTER_QUOTE = re.compile(r'" +(?=[,;|]|\r?\n?$)')
_LINES_COMPARED = 50
_WORDS_IN_A_LABEL = 3


def quoted_rows(
    lines: Iterator[str], separator: str, width: int, doubtful: set[int], *, spaced: bool, exact: bool
) -> Iterator[Row]:
    """With `exact`, the file is known to be quoted rightly.

    `doubtful` is given the number of each row whose lines could as well be rows of their own.
    """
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

    def first_line_alone() -> list[str]:
        again.extendleft(reversed(record[1:]))
        return _as_written(record[0], separator, width)

    reader = csv.reader(recorded(), delimiter=separator, skipinitialspace=spaced, strict=True)
    for number in count(1):
        record.clear()
        size = 0
        try:
            if (cells := next(reader, None)) is None:
                return
        except csv.Error as error:
            if "field limit" in str(error):
                raise too_long(number) from error
            if separator != "\t" and (mended := _without_stray_spaces(record, separator)):
                cells = mended
            elif separator == "\t" or _is_one_row(record, separator, width, "end of data" in str(error)):
                cells = first_line_alone()
            else:
                raise _bad_quote(number) from error
            reader = csv.reader(recorded(), delimiter=separator, skipinitialspace=spaced, strict=True)
        else:
            if (len(record) > 1 or len(cells) < width) and not exact and _are_rows(record, separator, width):
                cells = first_line_alone()
                reader = csv.reader(recorded(), delimiter=separator, skipinitialspace=spaced, strict=True)
            elif len(record) > 1 and not exact and _could_be_rows(record, cells, separator, width):
                doubtful.add(number)
        check_width(len(cells))
        yield number, cells


def _as_written(line: str, separator: str, width: int) -> list[str]:
    """The cells of one line, in which a quotation mark that does not enclose a whole cell is text."""
    line = line.rstrip("\r\n")
    if separator == "\t" and (line.count("\t") < width or width < 2):
        return line.split("\t")
    mark = re.escape(separator)
    cell = re.compile(rf'(?:"((?:[^"]|"")*+)"|("[^"]*+"[^{mark}]*+|[^{mark}]*+)){mark}')
    return [text or quoted.replace('""', '"') for quoted, text in cell.findall(line + separator)]


def _are_rows(record: Sequence[str], separator: str, width: int) -> bool:
    """Whether each line is a row of its own, which a quotation mark in the text joined to the next."""
    rows = [line.rstrip("\r\n").split(separator) for line in record[:_LINES_COMPARED] if line.strip()]
    whole = [cells for cells in rows if len(cells) == width]
    if width < 2 or 2 * len(whole) <= len(rows):
        return False
    # Running text seldom holds tabs, but any of its lines may hold the right number of commas.
    if separator == "\t":
        return len(record) == 1 or (len(rows) > 1 and all(len(cells) > 1 for cells in rows))
    return len(whole) > 1 and any(
        all(map(str.isdecimal, column)) or all(meaning_of(cell) and '"' not in cell for cell in column)
        for column in zip(*whole, strict=True)
    )


def _could_be_rows(record: Sequence[str], cells: Sequence[str], separator: str, width: int) -> bool:
    """Not if running text would then stand in the column of the row's number or label."""
    if width == 1:
        return True
    rows = [line.split(separator) for line in record if line.strip()]
    whole = [row for row in rows if len(row) == width]
    # Running text seldom holds tabs, so two whole lines are enough, though another lacks a cell.
    if len(whole) < (2 if separator == "\t" else len(rows)):
        return False
    most_words = {
        place: 1 if cell.isdecimal() else _WORDS_IN_A_LABEL
        for place, cell in enumerate(cells[:width])
        if "\n" not in cell and (cell.isdecimal() or meaning_of(cell))
    }
    return all(len(row[place].split()) <= most for row in whole for place, most in most_words.items())


def _is_one_row(record: Sequence[str], separator: str, width: int, is_unclosed: bool) -> bool:
    if len(record) > 1:
        return _are_rows(record, separator, width)
    cells = _as_written(record[0], separator, width)
    # An unclosed last cell at the end of the file is where the file was cut short.
    is_cut = is_unclosed and cells[-1].startswith('"')
    return not is_cut and (len(cells) == width or width == 1)


def _without_stray_spaces(record: Sequence[str], separator: str) -> list[str] | None:
    *earlier, last = record
    if not _SPACE_AFTER_QUOTE.search(last):
        return None
    mended = [*earlier, _SPACE_AFTER_QUOTE.sub('"', last)]
    try:
        return next(csv.reader(mended, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return None


def _bad_quote(number: int) -> UsageError:
    return UsageError(
        f"row {number:,} has a quotation mark that is not closed at the end of its cell, so the file is cut "
        'short or wrongly quoted. Inside a quoted cell, write each " twice.'
    )
