"""JSON and JSON Lines: a list of rows, one row a line, or one object that holds the table."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from curate.schemas.errors import UsageError
from curate.schemas.limits import LONGEST_JSON_VALUE, LONGEST_ROW
from curate.tables.cells import too_deep
from curate.tables.header import Batch
from curate.tables.json_layouts import rows_in
from curate.tables.records import batches_of_records
from curate.tables.streams import CHUNK, format_of, open_text

_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
_ESCAPED_HALF = re.compile(r"\\u[dD][89a-fA-F]")
_LONGEST_TOKEN = 12


def read_json(path: Path, encoding: str | None, header: bool) -> Iterator[Batch]:
    with open_text(path, encoding) as file:
        values = _Values(file)
        records = values.rows(whole_file=format_of(path) == ".json")
        if not header:
            records = (dict(enumerate(row, 1)) if isinstance(row, list) else row for row in records)
        yield from batches_of_records(records, may_hold_halves=lambda: values.may_hold_halves)


def json_records(path: Path, encoding: str | None) -> Iterator[Any]:
    with open_text(path, encoding) as file:
        yield from _Values(file).rows(whole_file=True)


class _Values:
    """Reads one JSON value at a time, so that a long list is never in memory.

    ijson is no faster, and it refuses whole files that scrapers really write: with Python's `NaN`, with a
    raw line break in a string, or with half an emoji.
    """

    def __init__(self, file: IO[str]) -> None:
        self._file = file
        self._decoder = json.JSONDecoder(strict=False)
        self._text = ""
        self._at = 0
        self._lines_before = 0
        self.may_hold_halves = False

    def rows(self, *, whole_file: bool) -> Iterator[Any]:
        while start := self._peek():
            if start == "[":
                yield from self._list()
            else:
                value = self._value(LONGEST_JSON_VALUE if whole_file else LONGEST_ROW)
                yield from rows_in(value) if whole_file and not self._peek() else [value]
            whole_file = False

    def _list(self) -> Iterator[Any]:
        self._at += 1
        while self._peek() != "]":
            yield self._value(LONGEST_ROW)
        self._at += 1

    def _peek(self) -> str:
        while True:
            if skipped := _BETWEEN_VALUES.match(self._text, self._at):
                self._at = skipped.end()
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _value(self, longest: int) -> Any:
        while True:
            try:
                value, self._at = self._decoder.raw_decode(self._text, self._at)
                return value
            except RecursionError as error:
                raise too_deep() from error
            except json.JSONDecodeError as error:
                line = self._lines_before + error.lineno
                cut_off = error.msg.startswith("Unterminated") or error.pos > len(self._text) - _LONGEST_TOKEN
                if not (cut_off and self._read_more(longest)):
                    raise UsageError(
                        f"line {line:,} is not valid JSON ({error.msg.removesuffix(' starting at')}). "
                        "Mend it, or check that the file is not cut short."
                    ) from error
            except ValueError as error:
                raise UsageError("it holds a number with thousands of digits. Put it in quotes.") from error

    def _read_more(self, longest: int = LONGEST_ROW) -> bool:
        held = len(self._text) - self._at
        if held > longest:
            raise UsageError(
                f"it holds a JSON value longer than the limit of {longest:,} characters. "
                "Save it as JSON Lines, with one row a line, and shorten any such row."
            )
        more = self._file.read(min(max(CHUNK, 3 * held), longest + 1 - held))
        self._lines_before += self._text.count("\n", 0, self._at)
        self._text, self._at = self._text[self._at :] + more, 0
        self.may_hold_halves = self.may_hold_halves or bool(_ESCAPED_HALF.search(self._text))
        return bool(more)
