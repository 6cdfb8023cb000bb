"""What Unicode's locale data, CLDR, knows of every language. Babel and ICU are loaded when first asked."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from functools import cache
from typing import Any


@cache
def language_names() -> Mapping[str, str]:
    """The English name of each language code."""
    from babel import Locale

    return dict(Locale("en").languages)


@cache
def short_code(code: str) -> str:
    """`sw` for `swa`. A code with no two-letter form stays as it is."""
    from babel.core import get_global

    short = get_global("language_aliases").get(code, code).partition("_")[0]
    return short if len(short) == 2 else code


@cache
def usual_script(lang: str) -> str | None:
    likeliest = _likeliest().get(lang)
    return likeliest.split("_")[1] if likeliest and lang != "und" else None


def usual_language(script: str) -> str | None:
    return _likeliest().get(f"und_{script}", "").partition("_")[0] or None


@cache
def scripts() -> list[str]:
    return sorted({likeliest.split("_")[1] for likeliest in _likeliest().values()})


@cache
def locales() -> dict[str, list[str]]:
    """Each language's locales, such as `fa`, `fa_AF` and `fa_IR`."""
    from babel.localedata import locale_identifiers

    found: dict[str, list[str]] = {}
    for locale in sorted(locale_identifiers()):
        found.setdefault(locale.partition("_")[0], []).append(locale)
    return found


@cache
def zero_digit(lang: str) -> str:
    return formatted(0, "number", lang)


@cache
def writes_year_first(lang: str) -> bool:
    """Whether 20/03/25 is a day in 2020."""
    written = formatted(datetime(2033, 1, 2), "date,::yMd", f"{lang}@calendar=gregorian;numbers=latn")
    return written.startswith("20")


def names_of_date_parts(lang: str) -> list[str]:
    """Phrases such as "1 year" and "in 1 day", for the forms that these words take."""
    from babel.dates import format_timedelta

    return [
        format_timedelta(timedelta(days), add_direction=is_relative, locale=lang)
        for days in (365, 30, 1)
        for is_relative in (False, True)
    ]


def formatted(value: int | datetime, style: str, locale: str) -> str:
    """`style` is that of an ICU message, such as `spellout` or `date,long`."""
    text: str = _format(style, locale).format({"value": value})
    return text


@cache
def _format(style: str, locale: str) -> Any:
    from icu4py.messageformat import MessageFormat

    # For a language that it lacks, ICU would take the machine's own, and results would differ by machine.
    language, at, options = locale.partition("@")
    known = language if language.partition("_")[0] in locales() else "en"
    return MessageFormat(f"{{value,{style}}}", known + at + options)


def _likeliest() -> Mapping[str, str]:
    from babel.core import get_global

    return get_global("likely_subtags")
