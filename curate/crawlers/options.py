"""The options of a crawl, checked before anything is fetched."""

import math
import re
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Any

from curate import __version__
from curate.crawlers.urls import endpoint, web_address
from curate.schemas.crawls import CrawlSettings, Period
from curate.schemas.errors import UsageError
from curate.schemas.sources import Source
from curate.store.workspace import SETTINGS_FILE, Workspace
from curate.text.dates import is_ambiguous, parse_date
from curate.text.profiles import language_code

ROBOT_NAME = "curate"
RETRIES = 2
_URL_CELL = re.compile(r"(https?://|www\.)\S+|[\w-]+(\.[\w-]+)+(:\d+)?/\S*", re.IGNORECASE)


class CrawlOptions(CrawlSettings):
    """The settings in the form in which they are used."""

    urls: list[str] | None
    period: Period
    user_agent: str

    def delay_for(self, source: Source) -> float:
        return source.delay if self.delay is None else self.delay


def checked_options(workspace: Workspace, settings: CrawlSettings) -> CrawlOptions:
    since, until = _day(settings.since, "--since") or date.min, _day(settings.until, "--until") or date.max
    if since > until:
        raise UsageError(f"--since {since} is after --until {until}. Swap them.")
    if settings.limit is not None and settings.limit < 1:
        raise UsageError("--limit must be 1 or more.")
    if not (0 <= (settings.delay or 0) < math.inf and 0 < settings.timeout < math.inf):
        raise UsageError("--delay must be 0 or more seconds, and --timeout more than 0.")
    checked = {
        "base_url": None if settings.base_url is None else web_address(settings.base_url),
        "urls": None if settings.urls is None else read_urls(settings.urls),
        "lang": language_code(settings.lang) if settings.lang else None,
        "publisher": [endpoint(web_address(publisher)) for publisher in settings.publisher],
        "period": Period(since=since, until=until),
        "user_agent": _user_agent(workspace),
    }
    return CrawlOptions.model_validate(dict(settings) | checked)


def read_urls(given: Any) -> list[str]:
    """The addresses in a list, in a file with one a line, or in any column of a table."""
    path = Path(given) if isinstance(given, str | Path) else None
    if not path and isinstance(given, Iterable) and not hasattr(given, "columns"):
        given = list(given)
        if all(isinstance(url, str) for url in given):
            return list(given)
    if path and path.suffix.lower() in ("", ".txt", ".list", ".urls"):
        from curate.tables.streams import read_text

        cells = [line.strip() for line in read_text(path).splitlines()]
        for number, line in enumerate(cells, 1):
            if "://" in line and not line.startswith("#") and not _URL_CELL.fullmatch(line):
                raise UsageError(f"{path}, line {number}: {line[:80]!r} is not one http or https address.")
    else:
        from curate.tables.columns import find_column
        from curate.tables.reader import read_table

        table = read_table(path or given)
        column = find_column(table.columns, "url", "urls", "link", "links")
        cells = list(map(str, table[column] if column else [*table.columns, *table.to_numpy().ravel()]))
    if not (urls := [cell.strip() for cell in cells if _URL_CELL.fullmatch(cell.strip())]):
        raise UsageError(
            f"{path or 'The table'} holds no web address. Put one on each line, or in a column named url."
        )
    return urls


def _day(written: date | str | None, option: str) -> date | None:
    day = parse_date(written)
    if written is not None and day is None:
        fault = "can be read in two ways" if is_ambiguous(written) else "is not a date"
        raise UsageError(f"{option} {written} {fault}. Write it as 2024-01-31.")
    return day


def _user_agent(workspace: Workspace) -> str:
    settings = workspace.settings.get("crawl", {})
    contact = settings.get("contact", "") if isinstance(settings, dict) else None
    if not (isinstance(contact, str) and contact.isascii() and contact.isprintable()):
        raise UsageError(
            f'Under [crawl] in {SETTINGS_FILE}, write contact = "an email address or URL", in ASCII.'
        )
    purpose = "research crawler for fake-news data sets" + (f"; {contact}" if contact else "")
    return f"{ROBOT_NAME}/{__version__} ({purpose})"
