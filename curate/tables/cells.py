"""Cells as text, and what a spreadsheet needs done to text so that it stays text."""

import json
import re
from datetime import date, datetime, time

from curate.schemas.errors import UsageError
from curate.schemas.limits import DEEPEST_JSON

FORMULA_START = r"'*(?:[\t\r]|[ \n]*[=+\-@])"
"""A CSV cell that starts like this is written behind an apostrophe, which reading takes off again."""
_GUARDED = re.compile(f"'{FORMULA_START}")
_CONTINUED = re.compile(r"(.*) \(continued \d+\)")
_EXACT_WHOLE_NUMBERS = 2**53


def cell_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if hasattr(value, "tolist"):
        value = value.tolist()
    # pandas' NA is neither equal nor unequal to itself.
    if value is None or (value != value) is not False:
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < _EXACT_WHOLE_NUMBERS:
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    if isinstance(value, list | dict):
        _check_nesting(value)
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def unguarded(cell: str) -> str:
    return cell[1:] if _GUARDED.match(cell) else cell


def continuation_name(column: str, number: int) -> str:
    """The name of a column that holds the rest of cells too long for Excel."""
    return f"{column} (continued {number})"


def continued_column(name: str) -> str | None:
    return match[1] if (match := _CONTINUED.fullmatch(name)) else None


def too_deep() -> UsageError:
    return UsageError(f"its JSON is nested more than {DEEPEST_JSON} levels deep. Flatten it and try again.")


def _check_nesting(value: object) -> None:
    level = [value]
    for _ in range(DEEPEST_JSON):
        level = [
            child
            for parent in level
            if isinstance(parent, list | dict)
            for child in (parent.values() if isinstance(parent, dict) else parent)
        ]
        if not level:
            return
    raise too_deep()
