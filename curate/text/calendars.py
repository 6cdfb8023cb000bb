"""Days in other calendars. ICU does the arithmetic, but for the Bengali calendar, which it lacks."""

from bisect import bisect_left
from datetime import UTC, date, datetime, timedelta
from functools import cache

from curate.schemas.languages.writing import Calendar, months_in
from curate.text import cldr

YEARS: dict[Calendar, range] = {
    # A later year is one of another era, such as Nepal's 2080.
    "gregorian": range(1800, 2061),
    "persian": range(1300, 1500),
    "islamic": range(1300, 1500),
    "bengali": range(1300, 1500),
    "buddhist": range(2484, 2604),
    "ethiopic": range(1900, 2053),
}
_LONGEST_LUNAR_MONTH = 30
_FIRST_NOON = datetime(1850, 1, 1, 12, tzinfo=UTC)
_DAYS_SEARCHED = range(300 * 366)


def gregorian_day(calendar: Calendar, year: int, month: int, day: int) -> date | None:
    """None if the calendar has no such day."""
    if year not in YEARS[calendar] or not 1 <= month <= months_in(calendar) or day < 1:
        return None
    if calendar == "bengali":
        return _bengali_day(year, month, day)
    if calendar == "gregorian":
        try:
            return date(year, month, day)
        except ValueError:
            return None
    moment = first_of_month(calendar, year, month) + timedelta(day - 1)
    # A lunar month begins when the moon is seen, so any of them may have 30 days in some country.
    is_lunar = calendar == "islamic"
    exists = day <= _LONGEST_LUNAR_MONTH if is_lunar else _in(calendar, moment)[:2] == (year, month)
    # ICU reads a moment in the machine's time zone, so the Gregorian day must come from it too.
    return date(*_in("gregorian", moment)) if exists else None


@cache
def first_of_month(calendar: Calendar, year: int, month: int) -> datetime:
    wanted: tuple[int, ...] = (year, month)
    days = bisect_left(_DAYS_SEARCHED, wanted, key=lambda days: _in(calendar, _FIRST_NOON + timedelta(days)))
    return _FIRST_NOON + timedelta(days)


def icu_locale(locale: str, calendar: Calendar) -> str:
    return f"{locale}@calendar={'islamic-umalqura' if calendar == 'islamic' else calendar}"


def _in(calendar: Calendar, moment: datetime) -> tuple[int, ...]:
    return tuple(map(int, cldr.formatted(moment, "date,y M d", icu_locale("en", calendar)).split()))


def _bengali_day(year: int, month: int, day: int) -> date | None:
    """Bangladesh's calendar: the year starts on 14 April, and month lengths were revised in 1426."""
    new_year = date(year + 593, 4, 14)
    leap_day = (new_year.replace(year=new_year.year + 1) - new_year).days - 365
    if year >= 1426:
        lengths = [31] * 6 + [30] * 4 + [29 + leap_day, 30]
    else:
        lengths = [31] * 5 + [30] * 5 + [30 + leap_day, 30]
    days_before = sum(lengths[: month - 1]) + day - 1
    return new_year + timedelta(days_before) if day <= lengths[month - 1] else None
