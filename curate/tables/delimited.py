"""CSV and TSV files, whichever separator they were saved with."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Set
from contextlib import suppress
from functools import partial
from itertools import chain, filterfalse, islice
from pathlib import Path
from typing import IO

from curate.schemas.articles import MARKS_OF_AN_EXPORT
from curate.schemas.limits import LONGEST_FIELD, LONGEST_ROW
from curate.tables.cells import unguarded
from curate.tables.header import (
    SAMPLE_ROWS,
    Batch,
    Sample,
    batches_of_sheet,
    extent,
    find_header,
    is_blank,
    known_names,
)
from curate.tables.quoting import quoted_rows
from curate.tables.streams import format_of, open_text

Fit = tuple[tuple[float, float, float], list[str]]
"""How well a separator makes a table of some lines, and the header that it gives."""
_SEPARATORS = ",;\t|"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_SAMPLE_CHARACTERS = 200_000
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*+(?:"|$)')
_NOT_TEXT = re.compile(r"(?:[\d.,\t\n+:eTZ -]|true|false|inf)*+")
_LEAST_REGULAR = 0.6


def read_delimited(path: Path, expected: Set[str], encoding: str | None, header: bool) -> Iterator[Batch]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_FIELD))
    with open_text(path, encoding) as file:
        opening, rest = _opening_and_rest(file)
        if opening and (declared := _SEPARATOR_LINE.fullmatch(opening[0])):
            separators, opening = declared[1], opening[1:]
        else:
            separators = "\t" + _SEPARATORS if format_of(path) in (".tsv", ".tab") else _SEPARATORS
        fit = partial(_fit, expected=expected) if header else _fit_unnamed
        fits = {separator: fit(_sample(opening, separator)) for separator in separators}
        separator = max(fits, key=lambda separator: fits[separator][0])
        names = fits[separator][1]
        spaced = len(names) > 1 and all(cell.startswith(" ") for cell in names[1:])
        is_own = file.encoding == "utf-8-sig" and _is_written_by_curate(opening)
        doubtful: set[int] = set()
        rows = quoted_rows(chain(opening, rest), separator, len(names), doubtful, spaced=spaced, exact=is_own)
        if is_own or MARKS_OF_AN_EXPORT.issubset(names):
            rows = (
                (n, [unguarded(cell) if cell[:1] == "'" else cell for cell in cells]) for n, cells in rows
            )
        if len(names) == 1:
            # Nothing needs quoting in a file of one column, so its commas are part of the text.
            rows = ((number, [separator.join(cells)]) for number, cells in rows)
        for batch in batches_of_sheet(rows, expected, header):
            batch.doubtful = doubtful
            yield batch


def has_header(path: Path, expected: Set[str], encoding: str | None) -> bool:
    """Whether a text file is a table with expected names, and not an article that starts with such a word."""
    with open_text(path, encoding) as file:
        opening, _ = _opening_and_rest(file)
    (known, regular, width), names = max(_fit(_sample(opening, mark), expected) for mark in _SEPARATORS)
    return names[0] in expected if width == 1 else known > 0 and regular >= _LEAST_REGULAR


def _is_written_by_curate(opening: list[str]) -> bool:
    """curate quotes every text but not a plain heading, which no usual program does."""
    if not opening or not _QUOTED_CELL.sub("", opening[0]).strip(",\t\r\n"):
        return False
    return _NOT_TEXT.fullmatch(_QUOTED_CELL.sub("", "".join(opening[1:]))) is not None


def _opening_and_rest(file: IO[str]) -> tuple[list[str], Iterator[str]]:
    lines = iter(partial(file.readline, LONGEST_ROW + 1), "")
    opening, size = [], 0
    for line in lines:
        opening.append(line)
        size += len(line)
        if size > _SAMPLE_CHARACTERS:
            break
    return opening, lines


def _sample(opening: list[str], separator: str) -> Sample:
    sample: list[list[str]] = []
    rows = csv.reader((line[:_SAMPLE_CHARACTERS] for line in opening), delimiter=separator)
    with suppress(csv.Error):
        sample.extend(islice(filterfalse(is_blank, rows), SAMPLE_ROWS))
    return sample


def _fit(sample: Sample, expected: Set[str]) -> Fit:
    if not sample:
        return (0, 0, 0), []
    place, header = find_header(sample, expected)
    table = sample[place:]
    regular = sum(len(cells) == len(header) for cells in table) / len(sample) if extent(header) > 1 else 0
    return (known_names(header, expected), regular, len(header)), header


def _fit_unnamed(sample: Sample) -> Fit:
    """With no header, the usual width of the rows tells. If none is usual, the file has one column."""
    width, rows = max(Counter(map(len, sample)).most_common(1), default=(1, 0))
    if width == 1 or rows < _LEAST_REGULAR * len(sample):
        return (0, 0, 0), [""]
    # Texts may all hold one comma, but a space follows it.
    usual = next(cells for cells in sample if len(cells) == width)
    unspaced = sum(not cell.startswith(" ") for cell in usual[1:])
    return (unspaced > 0, rows / len(sample), 0), usual
