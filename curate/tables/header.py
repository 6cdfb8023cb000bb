"""Finding the header among a sheet's first rows, and fitting the rows below to it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise, zip_longest

from curate.schemas.errors import UsageError
from curate.schemas.limits import LONGEST_FIELD, MOST_COLUMNS
from curate.tables.columns import column_key, table_words
from curate.text.labels import meaning_of

Row = tuple[int, list[str]]
"""A row's number, as a spreadsheet would show it, and its cells."""
Sample = Sequence[list[str]]
"""The cells of the first rows that are not blank."""
EMPTY = "it is empty. Check that this is the right file."
SAMPLE_ROWS = 60
BATCH_ROWS = 5000
BATCH_CHARACTERS = 8_000_000
_LONGEST_NAME = 100
_BLANK_OR_RULE = re.compile(r"[\s\u200b\ufeff]*(?:[-=_]{3,}\s*|```\w*)?")
_NAME_AND_NUMBERS = re.compile(r"(\D{1,30}?)(?: [-\d.,%]+)*")


@dataclass
class Batch:
    """Some rows of a table, each with one string for each column."""

    columns: list[str]
    numbers: list[int] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    overflow: dict[int, list[str]] = field(default_factory=dict)
    """By row number, the cells that lie beyond the header's last column."""
    doubtful: Set[int] = frozenset()
    """The numbers of rows in which quotation marks join lines that could as well be rows of their own."""
    characters: int = 0

    def add(self, number: int, cells: list[str]) -> None:
        size = sum(map(len, cells))
        if size > LONGEST_FIELD and max(map(len, cells)) > LONGEST_FIELD:
            raise too_long(number)
        self.characters += size + 8 * len(cells)
        self.numbers.append(number)
        self.rows.append(cells)

    @property
    def is_full(self) -> bool:
        return len(self.rows) >= BATCH_ROWS or self.characters >= BATCH_CHARACTERS

    def column(self, name: str) -> list[str]:
        index = self.columns.index(name)
        return [row[index] for row in self.rows]


def too_long(number: int) -> UsageError:
    return UsageError(
        f"row {number:,} has a cell longer than the limit of {LONGEST_FIELD:,} characters. "
        "Look for a quotation mark that is never closed, or shorten the cell."
    )


def check_width(columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise UsageError(f"it has more than the limit of {MOST_COLUMNS:,} columns. Remove some of them.")


def unnamed(position: int) -> str:
    return f"(column {position + 1})"


def is_unnamed(column: str) -> bool:
    return column.startswith("(column ")


def is_blank(cells: Sequence[str]) -> bool:
    """True for an empty row, and for one that is only a line drawn with dashes."""
    return all(map(_BLANK_OR_RULE.fullmatch, cells))


def sample_of(rows: Iterable[Row]) -> list[Row]:
    return list(islice((row for row in rows if not is_blank(row[1])), SAMPLE_ROWS))


def known_names(cells: Sequence[str], expected: Set[str]) -> int:
    return len({column_key(cell) for cell in cells if len(cell) <= _LONGEST_NAME} & expected)


def find_header(sample: Sample, expected: Set[str]) -> tuple[int, list[str]]:
    """The place of the header's last row in the sample, and the names that it gives."""
    place = _header_place(sample, expected)
    for top in (place, place - 1):
        if 0 <= top < len(sample) - 1 and (names := _two_rows_as_one(sample[top:], expected)):
            return top + 1, names
    return place, sample[place]


def _two_rows_as_one(sample: Sample, expected: Set[str]) -> list[str] | None:
    """Some names stand in the upper row, merged down, and others in the lower, under one merged across."""
    upper, lower, *below = sample
    pairs = [(above.strip(), under.strip()) for above, under in zip_longest(upper, lower, fillvalue="")]
    if sum(bool(above) for above, _ in pairs) < 2 or any(len(under) > _LONGEST_NAME for _, under in pairs):
        return None
    own = {place: under for place, (above, under) in enumerate(pairs) if under and under != above}
    is_data = any(
        meaning_of(under) or any(cells[place : place + 1] == [under] for cells in below)
        for place, under in own.items()
    )
    is_across = any(left and above in ("", left) and under for (left, _), (above, under) in pairwise(pairs))
    is_down = any(above and under in ("", above) for above, under in pairs)
    known = known_names(list(own.values()), expected)
    if is_data or not known or is_across + is_down + (known > 1) < 2:
        return None
    spans = [right in ("", above) for (above, _), (right, _) in pairwise(pairs)] + [False]
    return [
        above
        if not under or (known_names([above], expected) > known_names([under], expected) and not spanning)
        else under
        for (above, under), spanning in zip(pairs, spans, strict=True)
    ]


def _header_place(sample: Sample, expected: Set[str]) -> int:
    """The header's place in the sample: below any title, and where the expected names are."""
    extents = list(map(extent, sample))
    usual = sorted(extents)[len(extents) * 4 // 5]
    ranks = {}
    in_preamble = True
    for place, cells in enumerate(sample):
        known = 0 if place and _is_data(cells, sample, expected) else known_names(cells, expected)
        is_comment = cells[0].startswith("# ")
        if in_preamble or known > 1:
            ranks[place] = (known, not is_comment, min(extents[place], usual))
        in_preamble &= is_comment or sum(1 for cell in cells if cell.strip()) < 3
    return max(ranks, key=ranks.__getitem__)


def _is_data(cells: list[str], sample: Sample, expected: Set[str]) -> bool:
    """A value such as `article` looks like a column's name, but comes again in its column."""
    return any(
        other != cells and other[position : position + 1] == [cell] and extent(other) >= extent(cells)
        for position, cell in enumerate(cells)
        if known_names([cell], expected)
        for other in sample
    )


def extent(cells: Sequence[str]) -> int:
    return next((place for place in range(len(cells), 0, -1) if cells[place - 1].strip()), 0)


def batches_of_sheet(rows: Iterator[Row], expected: Set[str], has_header: bool) -> Iterator[Batch]:
    """With no header, the columns are named 1, 2 and so on."""
    if not (opening := sample_of(rows)):
        raise UsageError(EMPTY)
    sample = [cells for _, cells in opening]
    if any("\0" in cell for cell in sample[0]):
        raise UnicodeError
    if not has_header:
        width = sorted(map(len, sample))[len(sample) // 2]
        return batches_of_rows(chain(opening, rows), [str(place + 1) for place in range(width)])
    place, header = find_header(sample, expected)
    below: Iterator[Row] = chain(opening[place + 1 :], rows)
    # Files joined end to end repeat their header. Names such as A, B, C could be a row of answers.
    if len(header) > 1 and known_names(header, expected):
        below = (row for row in below if row[1] != header)
    return batches_of_rows(below, header)


def batches_of_rows(rows: Iterable[Row], header: list[str]) -> Iterator[Batch]:
    """At least one batch, so that a table with no rows still gives its columns."""
    batch = Batch(column_names(header))
    width = len(header)
    for number, cells in rows:
        if is_blank(cells):
            continue
        if batch.is_full:
            yield batch
            batch = Batch(batch.columns)
        if len(cells) != width:
            if extent(cells) > width:
                batch.overflow[number] = cells[width:]
            cells = cells[:width] + [""] * (width - len(cells))
        batch.add(number, cells)
    if width > 1 and batch.rows and _is_total(batch.rows[-1]):
        batch.rows.pop()
        batch.overflow.pop(batch.numbers.pop(), None)
    yield batch


def _is_total(cells: Sequence[str]) -> bool:
    found = _NAME_AND_NUMBERS.fullmatch(" ".join(" ".join(cells).split()))
    return found is not None and column_key(found[1]) in table_words("totals")


def column_names(header: Sequence[str]) -> list[str]:
    check_width(len(header))
    names = []
    seen: Counter[str] = Counter()
    for position, cell in enumerate(header):
        name = " ".join(cell.replace("\ufeff", "").split()) or unnamed(position)
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names
