"""What a spreadsheet makes of a cell that nobody touched, when it opens a CSV file and saves it."""

import math
import re
from contextlib import suppress
from datetime import date, timedelta

from curate.schemas.limits import LONGEST_EXCEL_CELL
from curate.tables.cells import unguarded
from curate.text.dates import parse_date

_LONGEST_VALUE = len("2024-03-15T10:20:30.123456+06:00")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f]")
_NUMBER = re.compile(r"(\(?)[$£¥€]? ?([-+]?[\d.,]+(?:e[-+]?\d+)?) ?(%?)[$£¥€]?\)?", re.IGNORECASE)
_TIME = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))? ?([ap]m)?", re.IGNORECASE)
_DAY_AND_MONTH = re.compile(r"(\d\d?)[-/](\d\d?)")
_SHORT_DATE = re.compile(r"\d+[-/.](?:\d+|\w{3})[-/.]\d+(?:[ T][\d:.]+(?: ?[AP]M)?)?")
_EDITED_CHARACTERS = 300
_EXCEL_DAY = re.compile(r"([3-5][0-9]{4})(?:\.[0-9]+)?")
_EXCEL_EPOCH = date(1899, 12, 30)


def is_resaved(before: str, after: str) -> bool:
    """Whether `after` is the same text, number, time or date in a spreadsheet's own spelling."""
    before, after = _plain(before), _plain(after)
    if before == after or max(len(before), len(after)) > _LONGEST_VALUE:
        return before == after
    if after.lower() in ("true", "false"):
        return before.lower() == after.lower()
    if numbers := _numbers(after):
        # Excel writes 6 digits before an exponent and 10 of a fraction, and keeps 15 of a whole number.
        rounding = 1e-5 if "e" in after.lower() else 1e-14 if after.isdecimal() else 1e-9
        if any(math.isclose(one, other, rel_tol=rounding) for one in _numbers(before) for other in numbers):
            return True
    if time := _time(after):
        return time == _time(before)
    if short := _DAY_AND_MONTH.fullmatch(before):
        return any({day.day, day.month} == set(map(int, short.groups())) for day in _days(after))
    # A spreadsheet writes a date in a short form, and never exchanges its day and month.
    is_respelled = _SHORT_DATE.fullmatch(after) and re.sub(r"\d", "0", before) != re.sub(r"\d", "0", after)
    return bool(is_respelled and _days(before) & _days(after))


def was_cut(before: str, after: str) -> bool:
    """Whether a cell ends at Excel's limit, though it was longer. It may have been edited too."""
    units_before, units_after = (len(cell.encode("utf-16-le")) // 2 for cell in (before, after))
    return LONGEST_EXCEL_CELL - _EDITED_CHARACTERS <= units_after <= LONGEST_EXCEL_CELL < units_before


def excel_day(written: str) -> date | None:
    """A date whose cell lost its format is a count of days, such as 45342."""
    return _EXCEL_EPOCH + timedelta(int(days[1])) if (days := _EXCEL_DAY.fullmatch(written)) else None


def _plain(cell: str) -> str:
    """Without what may be changed in any text: line ends, control characters and guarding apostrophes."""
    text = cell if unguarded(cell) == cell else cell.lstrip("'")
    return _CONTROL.sub("", text.replace("\r\n", "\n").replace("\r", "\n")).strip()


def _numbers(written: str) -> set[float]:
    """A comma may stand between thousands or before a fraction."""
    numbers = set()
    if found := _NUMBER.fullmatch(written):
        bracket, digits, percent = found.groups()
        for comma in ("", ".") if re.search(r",\d{3}\b", digits) else (".",):
            with suppress(ValueError):
                numbers.add(
                    float(digits.replace(",", comma)) * (-1 if bracket else 1) / (100 if percent else 1)
                )
    return numbers


def _time(written: str) -> tuple[int, int, int] | None:
    if not (found := _TIME.fullmatch(written)):
        return None
    hours, minutes, seconds = (int(part or 0) for part in found.groups()[:3])
    if half := found[4]:
        hours = hours % 12 + 12 * (half.lower() == "pm")
    return hours, minutes, seconds


def _days(written: str) -> set[date]:
    return {day for order in (True, False) if (day := parse_date(written, day_first=order))}
