"""From what the user asked for to the sources to crawl. Input is checked before anything is fetched."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from curate.crawlers.ratings import Ratings
from curate.crawlers.sources import declared_sources, is_declared, named_source, source_at
from curate.crawlers.urls import is_home, page_key, web_address
from curate.schemas.errors import UsageError
from curate.schemas.sources import Period, Source, SourceKind
from curate.store.crawls import undeclared_sources
from curate.store.workspace import Workspace
from curate.text.dates import is_ambiguous, parse_date
from curate.text.profiles import language_code

_URL_CELL = re.compile(r"(https?://|www\.)\S+|[\w-]+(\.[\w-]+)+(:\d+)?/\S*", re.IGNORECASE)


@dataclass(frozen=True)
class CrawlOptions:
    period: Period
    limit: int | None
    base_url: str | None
    delay: float | None
    timeout: float
    user_agent: str
    refresh: bool

    def __post_init__(self) -> None:
        if self.limit is not None and self.limit < 1:
            raise UsageError("--limit must be 1 or more.")
        if not (0 <= (self.delay or 0) < math.inf and 0 < self.timeout < math.inf):
            raise UsageError("--delay must be 0 or more seconds, and --timeout more than 0.")


@dataclass(frozen=True)
class Target:
    source: Source
    ratings: Ratings
    start_url: str | None = None
    urls: list[str] | None = None


def period_of(since: date | str | None, until: date | str | None) -> Period:
    period = Period(since=_day(since, "--since") or date.min, until=_day(until, "--until") or date.max)
    if period.since > period.until:
        raise UsageError(f"--since {period.since} is after --until {period.until}. Swap them.")
    return period


def plan_targets(
    workspace: Workspace,
    names: Sequence[str],
    urls: Iterable[str] | None = None,
    kind: SourceKind | None = None,
    lang: str | None = None,
) -> list[Target]:
    found: list[tuple[Source, str | None, list[str] | None]] = []
    if urls is None:
        found += [(*_source_and_start(workspace, name), None) for name in dict.fromkeys(names)]
    else:
        found += [(source, None, own) for source, own in _by_source(workspace, names, urls)]
    targets = []
    for source, start_url, own in found:
        source = _described(workspace, source, kind, lang)
        targets.append(Target(source, Ratings.of(workspace, source), start_url, own))
    return targets


def sites_of_language(workspace: Workspace, lang: str) -> list[str]:
    declared, code = declared_sources(workspace), language_code(lang)
    if names := [source.name for source in declared if source.language == code and not source.is_api]:
        return names
    known = ", ".join(sorted({source.language for source in declared if source.language}))
    raise UsageError(
        f"No site is declared for the language {code}. Name a site's URL, or choose from: {known}."
    )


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


def _source_and_start(workspace: Workspace, name: str) -> tuple[Source, str | None]:
    if "/" not in name:
        try:
            return named_source(workspace, name), None
        except UsageError:
            if known := undeclared_sources(workspace).get(name):
                return known, None
            if "." not in name or name.endswith(".toml") or is_declared(workspace, name):
                raise
    url = web_address(name)
    source = source_at(url, declared_sources(workspace), workspace)
    return source, None if is_home(url) or page_key(url) == page_key(source.url) else url


def _by_source(
    workspace: Workspace, names: Sequence[str], urls: Iterable[str]
) -> list[tuple[Source, list[str]]]:
    addresses = [web_address(url) for url in urls]
    if len(names) > 1:
        raise UsageError("--urls goes with one source, or with none: then each address finds its own.")
    if names:
        return [(_source_and_start(workspace, names[0])[0], addresses)]
    declared = declared_sources(workspace)
    groups: dict[str, tuple[Source, list[str]]] = {}
    by_section: dict[str, Source] = {}
    for url in addresses:
        section = "/".join(page_key(url).split("/")[:-1]) or page_key(url)
        if section not in by_section:
            by_section[section] = source_at(url, declared, workspace)
        source = by_section[section]
        groups.setdefault(source.name, (source, []))[1].append(url)
    return list(groups.values())


def _described(workspace: Workspace, source: Source, kind: SourceKind | None, lang: str | None) -> Source:
    if is_declared(workspace, source.name):
        if kind and kind != source.kind:
            raise UsageError(
                f"{source.name} is declared as {source.kind or 'of no kind'}. To change that, write "
                f'kind = "{kind}" in sources/{source.name}.toml.'
            )
        return source
    language = language_code(lang) if lang else source.language
    return Source.model_validate({**source.model_dump(), "kind": kind or source.kind, "language": language})
