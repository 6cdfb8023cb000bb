"""Rows that come as objects, from JSON or from Python, as batches of cells."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from curate.schemas.errors import UsageError
from curate.tables.cells import cell_text
from curate.tables.header import Batch, check_width, column_names, is_blank

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def batches_of_records(
    records: Iterable[Any], columns: Iterable[str] = (), may_hold_halves: Callable[[], bool] = lambda: True
) -> Iterator[Batch]:
    """A key that first appears late is a column of the batches from there on."""
    keys: dict[Any, None] = dict.fromkeys(columns)
    batch = Batch(list(keys))
    for number, record in enumerate(records, 1):
        if not isinstance(record, Mapping):
            raise UsageError(f'row {number:,} is not an object. Write each row like {{"text": "..."}}.')
        if batch.is_full:
            yield batch
            batch = Batch(batch.columns)
        if not record.keys() <= keys.keys():
            keys.update(dict.fromkeys(record))
            check_width(len(keys))
            for row in batch.rows:
                row.extend([""] * (len(keys) - len(row)))
            batch.columns = column_names([whole_characters(str(key)) for key in keys])
        cells = [cell_text(record.get(key)) for key in keys]
        if not is_blank(cells):
            batch.add(number, list(map(whole_characters, cells)) if may_hold_halves() else cells)
    if not keys:
        raise UsageError("it is empty. Check that this is the right file.")
    yield batch


def whole_characters(text: str) -> str:
    """Tweets cut in the middle of an emoji hold half a character, which UTF-8 cannot store."""
    return _HALF_CHARACTER.sub("\ufffd", text)
