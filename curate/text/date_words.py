"""The words in dates: names of months, days in words, and what stands between them."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import regex

from curate.schemas.languages.words import Numbers
from curate.schemas.languages.writing import Calendar, Dates, months_in
from curate.text import cldr
from curate.text.calendars import first_of_month, icu_locale
from curate.text.language_files import cached, table
from curate.text.normalise import normalise, without_case
from curate.text.tokens import ascii_digits

Month = tuple[Calendar, int]

DAYS = range(1, 32)
_A_YEAR_OF: dict[Calendar, int] = {"gregorian": 2021, "persian": 1400, "islamic": 1443, "ethiopic": 2014}
_TOKEN = regex.compile(r"[0-9]+|[\p{L}\p{M}]+")
_ACCENT = regex.compile(r"[\p{Mn}&&[\p{Diacritic}\p{Script=Inherited}]]|\p{Lm}", regex.V1)


@dataclass
class DateWords:
    """A phrase is keyed by its tokens, joined."""

    months: defaultdict[str, set[Month]] = field(default_factory=lambda: defaultdict(set))
    days: dict[str, int] = field(default_factory=dict)
    fillers: set[str] = field(default_factory=set)


def date_tokens(text: str) -> list[str]:
    """Runs of letters and runs of digits, without case or accents, which people often leave out."""
    plain = ascii_digits(without_case(normalise(text)))
    tokens: list[str] = _TOKEN.findall(_ACCENT.sub("", unicodedata.normalize("NFD", plain)))
    return tokens


@cached
def date_words(langs: tuple[str, ...], *, thorough: bool) -> DateWords:
    """Unless `thorough`, only the Gregorian months of each language's main locale are taken from CLDR."""
    found = DateWords()
    for lang in langs:
        _add_file(found, lang)
        if lang not in cldr.locales():
            continue
        for locale in cldr.locales()[lang] if thorough else [lang]:
            _add_months(found, locale, "gregorian")
        if thorough:
            _add_other_calendars(found, lang)
            found.fillers.update(_letters(" ".join(cldr.names_of_date_parts(lang))))
            for day in DAYS:
                found.days.setdefault(_key(cldr.formatted(day, "spellout,%spellout-ordinal", lang)), day)
                found.fillers.update(_letters(cldr.formatted(day, "ordinal", lang)))
    return found


def _add_file(found: DateWords, lang: str) -> None:
    dates = table(Dates, lang) or Dates()
    found.fillers.update(token for filler in dates.fillers for token in date_tokens(filler))
    for calendar, months in dates.months.items():
        for number, names in enumerate(months):
            for name in names.split("/"):
                found.months[_key(name)].add((calendar, number % months_in(calendar) + 1))
    ordinals = (table(Numbers, lang) or Numbers()).ordinals
    found.days |= {_key(word): int(value) for word, value in ordinals.items()}


def _add_other_calendars(found: DateWords, lang: str) -> None:
    for locale in cldr.locales()[lang] if cldr.usual_script(lang) == "Arab" else [lang]:
        _add_months(found, locale, "persian")
    _add_months(found, lang, "islamic")
    if cldr.usual_script(lang) == "Ethi":
        _add_months(found, lang, "ethiopic")
    era = cldr.formatted(first_of_month("gregorian", 2021, 1), "date,G", icu_locale(lang, "buddhist"))
    found.fillers.update(_letters(era))


def _add_months(found: DateWords, locale: str, calendar: Calendar) -> None:
    numbers = range(1, months_in(calendar) + 1)
    moments = [first_of_month(calendar, _A_YEAR_OF[calendar], number) + timedelta(2) for number in numbers]

    def written(moment: datetime, form: str) -> str:
        return cldr.formatted(moment, f"date,{form}", icu_locale(locale, calendar))

    if "_" in locale and all(_key(written(moment, "MMMM")) in found.months for moment in moments):
        return
    # A whole date shows the small words around the month, and any ending that the month takes there.
    whole = [_letters(written(moment, "long")) for moment in moments]
    fillers = set(whole[0]).intersection(*whole)
    found.fillers |= fillers | set(_letters(written(moments[0], "G")))
    found.fillers |= set.intersection(*(set(_letters(written(moment, "::yMMMM"))) for moment in moments[:2]))
    for number, moment, tokens in zip(numbers, moments, whole, strict=True):
        alone = (_key(written(moment, form)) for form in ("MMMM", "LLLL", "MMM"))
        for name in (*alone, "".join(token for token in tokens if token not in fillers)):
            if name and not name.isdecimal():
                found.months[name].add((calendar, number))


def phrase_key(tokens: list[str]) -> str:
    return "".join(token.lstrip("0") for token in tokens)


@cached
def _key(phrase: str) -> str:
    return phrase_key(date_tokens(phrase))


def _letters(text: str) -> list[str]:
    return [token for token in date_tokens(text) if not token.isdecimal()]
