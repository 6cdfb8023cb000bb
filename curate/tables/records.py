"""Rows that come as objects, from JSON or from Python, as batches of cells."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from typing import Any

from curate.schemas.errors import UsageError
from curate.tables.cells import cell_text
from curate.tables.header import EMPTY, Batch, check_width, column_names, is_blank

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_MOST_NESTED_KEYS, _MOST_NESTED_COLUMNS, _DEEPEST = 100, 1000, 4
_BLOCKS = ("p", "div", "br", "li", "tr", "blockquote", "figure", "h1", "h2", "h3", "h4", "h5", "h6")


def batches_of_records(
    records: Iterable[Any], columns: Iterable[str] = (), may_hold_halves: Callable[[], bool] = lambda: True
) -> Iterator[Batch]:
    """A key that first appears late is a column of the batches from there on."""
    keys: dict[Any, None] = dict.fromkeys(columns)
    batch = Batch(list(keys))
    for number, record in enumerate(records, 1):
        if not isinstance(record, Mapping):
            hint = " For rows that are lists, add --no-header." * isinstance(record, list)
            raise UsageError(f'row {number:,} is not an object. Write each row like {{"text": "..."}}.{hint}')
        if not {dict, list}.isdisjoint(map(type, record.values())):
            # Objects whose keys are data, such as users' names, would give columns without end.
            record = flattened(record, None if len(keys) < _MOST_NESTED_COLUMNS else keys)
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
        raise UsageError(EMPTY)
    yield batch


def flattened(
    record: Mapping[Any, Any], known: Container[str] | None = None, path: str = ""
) -> dict[Any, Any]:
    """Nested values under dotted names. With `known`, an object is opened only if it gives no other name."""
    flat: dict[Any, Any] = {}
    for key, value in record.items():
        name = f"{path}{key}" if path else key
        if isinstance(value, dict) and 0 < len(value) <= _MOST_NESTED_KEYS and path.count(".") < _DEEPEST:
            inner = flattened(value, known, f"{name}.")
            if known is None or all(each in known for each in inner):
                flat |= inner
                continue
        if key == "rendered" and path and isinstance(value, str):
            value = _text_of_html(value)
        elif key == "text" and isinstance(value, list) and _is_formatted(value, record):
            value = "".join(piece if isinstance(piece, str) else str(piece["text"]) for piece in value)
        flat[name] = value
    return flat


def _is_formatted(pieces: list[Any], message: Mapping[Any, Any]) -> bool:
    """Telegram cuts a message into plain strings and objects, one for each link or bold word."""
    objects = [piece for piece in pieces if not isinstance(piece, str)]
    is_message = (
        0 < len(objects) < len(pieces) or "text_entities" in message or message.get("type") == "message"
    )
    return is_message and all(isinstance(piece, dict) and "text" in piece for piece in objects)


def _text_of_html(html: str) -> str:
    """WordPress gives titles and bodies as HTML, under the key `rendered`."""
    from lxml.etree import strip_elements
    from lxml.html import HTMLParser, document_fromstring

    page = document_fromstring(f"<div>{whole_characters(html)}</div>".encode(), HTMLParser(encoding="utf-8"))
    strip_elements(page, "script", "style", with_tail=False)
    for block in page.iter(*_BLOCKS):
        block.tail = "\n" + (block.tail or "")
    return "\n".join(" ".join(line.split()) for line in page.text_content().splitlines() if line.strip())


def whole_characters(text: str) -> str:
    """Tweets cut in the middle of an emoji hold half a character, which UTF-8 cannot store."""
    return _HALF_CHARACTER.sub("\ufffd", text)
