"""The fields that people may correct, and what may stand in them."""

from collections.abc import Sequence
from typing import get_args

from curate.curation.transfer.fields import field_named
from curate.curation.transfer.options import label_word
from curate.schemas.errors import UsageError
from curate.schemas.history import EXTRA
from curate.schemas.labels import SplitPart
from curate.store.corrections import IN_PLACE
from curate.store.fields import TEXT_FIELDS
from curate.tables.columns import column_key, find_column, listed, table_words
from curate.tables.records import whole_characters
from curate.tables.resaved import excel_day
from curate.text.dates import parse_date
from curate.text.profiles import language_code

EDITABLE = ("label", *TEXT_FIELDS, "topic", *IN_PLACE)
FOLLOW_THE_ORIGINAL = ("label", "topic")
"""A generated row takes these from the row that it was made from."""
Edits = dict[str, dict[str, str | None]]
"""By a row's id, the new value of each field."""
_CHOICES = {"kind": ("article", "claim"), "pinned_split": (*get_args(SplitPart), "")}


def editable_field(name: str, imported: Sequence[str]) -> str:
    """The field that a user means: one of curate's own, or a column of an imported file."""
    if own := find_column(EDITABLE, name):
        return own
    if column := find_column(imported, name):
        return EXTRA + column
    if (usual := field_named(name)) in EDITABLE:
        return str(usual)
    raise UsageError(f"There is no column {name!r} to edit. Choose from: {listed([*EDITABLE, *imported])}.")


def checked_value(field: str, written: str | None, lang: str | None = None) -> str | None:
    """The value as it is stored. An empty one clears the field."""
    written = whole_characters(written or "")
    if field in TEXT_FIELDS:
        return written
    value = written.strip()
    if field in _CHOICES:
        if (value := value.lower()) not in _CHOICES[field]:
            raise UsageError(f"{field} cannot be {written!r}. Choose from: {listed(_CHOICES[field])}.")
    elif value and field == "label":
        return None if column_key(value) in table_words("no_label") else label_word(value)
    elif value and field == "lang":
        return language_code(value)
    elif value and field == "published":
        if (day := excel_day(value) or parse_date(value, lang)) is None:
            raise UsageError(f"The date {value!r} does not name one day. Write it as 2024-03-15.")
        return day.isoformat()
    return value or None
