"""Times as sites give them to programs, and the day that they fall on for the site's readers."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time
from email.utils import parsedate_to_datetime
from zoneinfo import ZoneInfo

from curate.schemas.languages.pages import PageWords
from curate.schemas.sources import Source
from curate.text.dates import EPOCH, parse_date
from curate.text.language_files import table

_IN_UTC = re.compile(r"(\dZ|[+-]00:?00|GMT|UTC)$")


def moment_of(written: object) -> datetime | None:
    """A time in epoch seconds or milliseconds, ISO 8601 or RFC 2822. With no zone, it is taken as UTC."""
    text = str(written).strip()
    if epoch := EPOCH.fullmatch(text):
        return datetime.fromtimestamp(int(epoch[1]), UTC)
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            moment = parse(text)
            return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    return None


def local_day(written: object, source: Source, lang: str | None = None) -> date | None:
    """The day as written. A time in UTC is first moved to the time zone of the site, or of its language."""
    text, lang = str(written).strip(), source.language or lang
    if not text:
        return None
    words = table(PageWords, lang) or PageWords()
    zone = source.timezone or words.timezone
    moment = moment_of(text) if zone and (EPOCH.fullmatch(text) or _IN_UTC.search(text)) else None
    # Exactly midnight is how many sites write a day that has no time.
    if zone and moment and moment.time() != time() and parse_date(text) == moment.date():
        return moment.astimezone(ZoneInfo(zone)).date()
    return parse_date(text, lang, day_first=words.day_first)
