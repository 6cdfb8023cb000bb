"""Dates as sites and people write them, in any language's digits, month names and calendars."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime

from curate.schemas.languages.writing import Calendar, Dates
from curate.text import cldr
from curate.text.calendars import YEARS, gregorian_day
from curate.text.date_words import DateWords, Month, date_tokens, date_words, phrase_key
from curate.text.language_files import cached, table, tables
from curate.text.normalise import normalise
from curate.text.profiles import profile
from curate.text.scripts import main_script, unified
from curate.text.tokens import UNSPACED, ascii_digits

_SEPARATOR = r"\s?[-/.]\s?"
_YEAR_FIRST = re.compile(rf"(?<!\d)(\d{{4}}){_SEPARATOR}(\d\d?){_SEPARATOR}(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(rf"(?<![\d:])(\d\d?){_SEPARATOR}(\d\d?){_SEPARATOR}(\d{{4}}|\d\d)(?![\d:])")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:t\d+z?)?")
EPOCH = re.compile(r"(1\d{9})(?:\d{3})?")
_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d)?")
_LONGEST_PHRASE = 3
_SHORTEST_CUT_MONTH = 4
_MOST_DAYS_AHEAD = 366
_HIJRI_SCRIPTS = (None, "Arab", "Cyrl", "Latn", "Thaa")
"""In other scripts a year such as 1400 is of another era, as in Burmese and Assamese."""


def parse_date(written: object, lang: str | None = None, *, day_first: bool | None = None) -> date | None:
    """The calendar day that is written, or None. Nothing is guessed.

    The month's name, or else the language, says which calendar a year such as 1400 belongs to. 01/02/2024 is
    read only when `day_first` says how.
    """
    if isinstance(written, date):
        # pandas' missing timestamp is a date that is not equal to itself.
        return date(written.year, written.month, written.day) if written == written else None
    day = _parse_text(str(written), lang, day_first)
    # A row that seems to be dated years ahead is dated in another era, such as Nepal's.
    return None if lang and day and _is_far_ahead(day) else day


def day_first_in(column: Iterable[object]) -> bool | None:
    """Whether a column writes the day before the month, if its unambiguous dates agree on that."""
    orders = set()
    for written in column:
        if isinstance(written, str) and (parts := _year_last(_plain(written))):
            first, second, _ = parts
            if (first > 12) != (second > 12):
                orders.add(first > 12)
    return orders.pop() if len(orders) == 1 else None


def is_ambiguous(written: object) -> bool:
    """True for a date such as 01/02/2024, which can be read in two ways."""
    return parse_date(written) is None and parse_date(written, day_first=True) is not None


def _plain(text: str) -> str:
    return ascii_digits(normalise(text)).lower()


@cached
def _parse_text(text: str, lang: str | None, day_first: bool | None) -> date | None:
    text = _plain(text)
    if match := _YEAR_FIRST.search(text) or _COMPACT.fullmatch(text):
        year, month, day = map(int, match.groups())
    elif match := EPOCH.fullmatch(text):
        return datetime.fromtimestamp(int(match[1]), UTC).date()
    elif parts := _year_last(text):
        day, month, year = parts
        if lang and str(year) not in text and cldr.writes_year_first(lang):
            return None
        if day_first is None and day != month and max(day, month) <= 12 and year in YEARS["gregorian"]:
            return None
        if month > 12 or (day_first is False and day <= 12):
            day, month = month, day
    else:
        return _with_month_name(_CLOCK.sub(" ", text), lang)
    if year in YEARS["gregorian"]:
        # In Ethiopic script, one abbreviation names both the Ethiopian and the Christian era.
        return None if main_script(text) == "Ethi" else gregorian_day("gregorian", year, month, day)
    usual: tuple[Calendar, ...] = ("persian", "islamic") if profile(lang).script in _HIJRI_SCRIPTS else ()
    calendars: tuple[Calendar, ...] = (*((table(Dates, lang) or Dates()).calendars or usual), "buddhist")
    days = [found for calendar in calendars if (found := gregorian_day(calendar, year, month, day))]
    # The Persian year 1445 is decades away, so a page that bears it counts in lunar years.
    return min(days, key=_is_far_ahead, default=None)


def _is_far_ahead(day: date) -> bool:
    return (day - date.today()).days > _MOST_DAYS_AHEAD


def _year_last(text: str) -> tuple[int, int, int] | None:
    if _YEAR_FIRST.search(text) or not (match := _YEAR_LAST.search(text)):
        return None
    return int(match[1]), int(match[2]), _full_year(match[3])


def _full_year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else datetime.strptime(digits, "%y").year


def _with_month_name(text: str, lang: str | None) -> date | None:
    tokens = date_tokens(text)
    script = main_script(text)
    if script is None or len(tokens) < 3 or not any(token.isdecimal() for token in tokens):
        return None
    for known in _vocabularies(lang, script):
        if found := set(_dates_in(tokens, known)):
            # A page that gives the day in two calendars is surest of the Gregorian one.
            first = min((calendar != "gregorian", place) for calendar, place, _ in found)
            days = {day for calendar, place, day in found if (calendar != "gregorian", place) == first}
            return days.pop() if len(days) == 1 else None
    return None


def _vocabularies(lang: str | None, script: str) -> Iterator[DateWords]:
    """The row's own language, then those with a file, then all others in the same script."""
    if lang and profile(lang).script in (script, None):
        yield date_words((lang,), thorough=True)
    with_a_file = tuple(code for code in tables(Dates) if profile(code).script in (script, None))
    yield date_words(with_a_file, thorough=True)
    yield date_words(_written_in(script), thorough=False)


@cached
def _written_in(script: str) -> tuple[str, ...]:
    return tuple(code for code in cldr.locales() if unified(cldr.usual_script(code) or "") == script)


def _dates_in(tokens: list[str], known: DateWords) -> Iterator[tuple[Calendar, int, date]]:
    """Each date's calendar, where its month stands, and its day."""
    start = 0
    while start < len(tokens):
        months, end = _month_at(tokens, start, known)
        # Arabic news gives two names for a month, one after the other.
        again, further = _month_at(tokens, end, known)
        end = further if months & again else end
        if months and (written := _day_and_year(tokens, start, end, known)):
            day, year = written[0], _full_year(written[1])
            for calendar, month in months:
                is_buddhist = calendar == "gregorian" and year in YEARS["buddhist"]
                if found := gregorian_day("buddhist" if is_buddhist else calendar, year, month, day):
                    yield calendar, start, found
        start = end


def _month_at(tokens: list[str], start: int, known: DateWords) -> tuple[set[Month], int]:
    """The months that the longest phrase here can name, and where that phrase ends."""
    for end in range(min(start + _LONGEST_PHRASE, len(tokens)), start, -1):
        if months := _months(phrase_key(tokens[start:end]), known, may_be_cut=end == start + 1):
            return months, end
    return set(), start + 1


def _months(name: str, known: DateWords, *, may_be_cut: bool) -> set[Month]:
    if name in known.months or not may_be_cut or name.isdecimal():
        return known.months.get(name, set())
    for filler in known.fillers:
        if len(filler) > 2 or not filler.isascii():
            for bare in (name.removesuffix(filler), name.removeprefix(filler)):
                if bare in known.months:
                    return known.months[bare]
    # Scraped dates often have the month cut short, at either end.
    whole = (months for full, months in known.months.items() if full.startswith(name) or full.endswith(name))
    candidates: set[Month] = set().union(*whole)
    return candidates if len(candidates) == 1 and len(name) >= _SHORTEST_CUT_MONTH else set()


def _day_and_year(tokens: list[str], start: int, end: int, known: DateWords) -> tuple[int, str] | None:
    before = _numbers_from(tokens[:start][::-1], known, backwards=True)
    after = _numbers_from(tokens[end:], known, backwards=False)
    orders = (after[:2], (before[0], after[0]), (after[0], before[0]), before[:2])
    for day, year in orders:
        is_short_year = len(tokens) == 3 and len(year) == 2 and year is tokens[-1]
        if 1 <= len(day) <= 2 and (len(year) == 4 or is_short_year):
            return int(day), year
    return None


def _numbers_from(tokens: list[str], known: DateWords, *, backwards: bool) -> list[str]:
    """The numbers next to a month, the nearest first, padded with empty ones. A day may be in words."""
    numbers: list[str] = []
    at = 0
    while at < len(tokens) and len(numbers) < 2:
        for length in range(min(_LONGEST_PHRASE + 1, len(tokens) - at), 0, -1):
            if day := known.days.get("".join(tokens[at : at + length][:: -1 if backwards else 1])):
                numbers.append(str(day))
                break
        else:
            if tokens[at].isdecimal():
                numbers.append(tokens[at])
            elif tokens[at] not in known.fillers and not _is_filler_phrase(tokens[at], known):
                break
        at += length
    return [*numbers, "", ""]


def _is_filler_phrase(token: str, known: DateWords) -> bool:
    """In a script without spaces, the word for "day" or "year" runs on into the word beside it."""
    return bool(re.match(UNSPACED, token)) and any(filler in token for filler in known.fillers)
