"""Walking one way in: page after page, day after day, or down a sitemap index."""

import re
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import partial
from typing import TypeVar
from urllib.parse import unquote

import jdatetime
from scrapy.http import Response

from curate.crawlers import reasons
from curate.crawlers.discovery.readers import Listing, read_listing, read_xml
from curate.crawlers.frontier import Frontier
from curate.crawlers.reasons import Refused
from curate.crawlers.urls import Site, page_key
from curate.schemas.crawls import Lead, Period
from curate.schemas.limits import DEEPEST_SITEMAP_INDEX, MOST_LISTING_PAGES
from curate.schemas.sources import Way

Fetch = Callable[[str], Awaitable[Response]]
"""Raises Refused for anything but a success."""
Batches = AsyncIterator[list[Lead]]
Parsed = TypeVar("Parsed")

MOST_EMPTY_PERIODS = 31
MOST_FAILURES_IN_A_ROW = 3
PAST_THE_END = (reasons.GONE, reasons.of_status(400))
PASSING = (reasons.TIME_OUT, reasons.NOT_JSON, reasons.NOT_XML, *map(reasons.of_status, range(500, 600)))
_NO_ARTICLES = re.compile(
    r"/(post_tag|category|author|attachment|page)-sitemap|wp-sitemap-(taxonomies|users|posts-page)"
)
_FIRST_PAGE = re.compile(r"/page/1(?=/?$)|\?paged?=[01]$")


@dataclass
class Walk:
    site: Site
    way: Way
    fetch: Fetch
    frontier: Frontier
    note: Callable[[str], None]
    failures: list[Refused] = field(default_factory=list)
    found_articles: bool = False
    skipped_old: bool = False
    """Something was left unread for its date, so finding nothing is no failure."""
    is_unpaged: bool = False
    """A numbered listing had no second page, so the site may number its pages in another way."""
    reached_start: bool = False
    """It listed an article from before the period."""
    is_cut_short: bool = False
    """It ended with no failure, but there may be more."""
    met_a_shell: bool = False
    _seen: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.period, self.coverage = self.frontier.period, self.frontier.coverage(self.way)

    @property
    def succeeded(self) -> bool:
        return (self.found_articles or self.skipped_old) and not self.failures

    @property
    def is_recent(self) -> bool:
        """Whether it lists only the newest articles, and those do not reach the start of the period."""
        is_one_feed = self.way.way == "feed" and (self.is_cut_short or "{page}" not in "".join(self.way.url))
        return (self.way.recent or is_one_feed) and not self.reached_start

    async def __aiter__(self) -> Batches:
        for url in self.way.url or [""]:
            try:
                async for leads in self._from(url):
                    self.reached_start |= any(map(self.period.is_older, leads))
                    yield leads
            except Refused as refused:
                self.failures.append(refused)

    def _from(self, url: str) -> Batches:
        return self._periods(url) if re.search(r"\{(date|month|jalali)", url) else self._undated(url)

    def _undated(self, url: str, *, stop_at_known: bool = True) -> Batches:
        if self.way.way == "sitemap" and "{page}" not in url:
            return self._sitemap(url)
        if self.way.way == "listing":
            return self._pages(url, partial(read_listing, self.site, self.way), stop_at_known=stop_at_known)
        return self._pages(url, partial(read_xml, self.site), stop_at_known=stop_at_known)

    async def _pages(
        self, start: str, read: Callable[[Response], Listing], *, stop_at_known: bool = True
    ) -> Batches:
        """Numbered pages, or those that each names as its next. A page with nothing new is the end."""
        url, is_numbered = start, "{page}" in start
        failed = total = 0
        for at in range(MOST_LISTING_PAGES):
            url = start.replace("{page}", str(self.way.first_page + at)) if is_numbered else url
            try:
                listing = await (self._read(url, read) if at else self._first_page(url, read))
            except Refused as refused:
                failed += 1
                if at and is_numbered and refused.reason in PASSING and failed < MOST_FAILURES_IN_A_ROW:
                    self.failures.append(refused)
                    continue
                if not (at and refused.reason in PAST_THE_END):
                    raise
                listing = Listing()
            failed = 0
            self.met_a_shell |= listing.is_shell
            total = listing.total or total
            if not (leads := self._unseen(listing.leads)):
                if self.way.way == "wordpress":
                    self._check_end_of_api(total, "posts")
                elif at == 1 and stop_at_known:
                    # A site that ignores the page's number gives its first page again.
                    self.is_cut_short |= bool(listing.leads) and self.way.way != "sitemap"
                    self.is_unpaged |= self.way.way == "listing"
                return
            is_enough = stop_at_known and (self._is_covered(leads) or all(map(self.period.is_older, leads)))
            if listing.note:
                self.note(listing.note)
            yield leads
            if is_enough or listing.is_last or not (is_numbered or listing.next_page):
                return
            url = listing.next_page or url
        raise Refused(reasons.TOO_LARGE, f"{url}: more than {MOST_LISTING_PAGES:,} pages")

    def _check_end_of_api(self, total: int, things: str) -> None:
        if len(self._seen) < total:
            raise Refused(reasons.TOO_LARGE, f"paging ended at {len(self._seen):,} of {total:,} {things}")
        self.skipped_old |= self.period != Period()

    async def _first_page(self, url: str, read: Callable[[Response], Listing]) -> Listing:
        """Some sites have no page 1, only the bare address."""
        try:
            return await self._read(url, read)
        except Refused as refused:
            if refused.reason == reasons.GONE and _FIRST_PAGE.search(url):
                with suppress(Refused):
                    return await self._read(_FIRST_PAGE.sub("", url) or "/", read)
            raise

    async def _sitemap(self, url: str, depth: int = 0) -> Batches:
        listing = await self._read(url, partial(read_xml, self.site))
        if listing.note:
            self.note(listing.note)
        if leads := self._unseen(listing.leads):
            yield sorted(leads, key=_newness, reverse=True)
        for inner in sorted(self._unseen(listing.sitemaps), key=_newness, reverse=True):
            if depth >= DEEPEST_SITEMAP_INDEX or _NO_ARTICLES.search(inner.url):
                continue
            if self.period.is_older(inner) or self._was_walked(inner.modified or date.max):
                self.skipped_old = True
                continue
            try:
                async for leads in self._sitemap(inner.url, depth + 1):
                    yield leads
            except Refused as refused:
                self.failures.append(refused)

    async def _periods(self, template: str) -> Batches:
        """Back from the newest day or month. If a silence ends that, on from the oldest one asked for."""
        days = deque(_days_back(self.period, by_month="{month}" in template))
        missing: list[Refused] = []
        for next_day in (days.popleft, days.pop)[: 1 if self.period.since == date.min else 2]:
            async for leads in self._until_silence(template, days, next_day, missing):
                yield leads
        if missing and not self.found_articles:
            raise missing[0]
        if days and self.found_articles and self.period.since != date.min:
            self.is_cut_short = True
            self.note(f"{days[-1]} to {days[0]} was left out after a long silence; --until reaches it")

    async def _until_silence(
        self, template: str, days: deque[date], next_day: Callable[[], date], missing: list[Refused]
    ) -> Batches:
        silent = failed = 0
        patience = MOST_EMPTY_PERIODS * (1 if self.period.since == date.min else 12)
        while days and silent < patience:
            if self._was_walked(day := next_day()) or failed >= MOST_FAILURES_IN_A_ROW:
                days.clear()
                return
            silent += 1
            try:
                async for leads in self._undated(_dated(template, day), stop_at_known=False):
                    silent = 0
                    yield leads
                failed = 0
            except Refused as refused:
                if refused.reason == reasons.GONE:
                    missing.append(refused)
                else:
                    self.failures.append(refused)
                    failed += 1

    async def _read(self, url: str, read: Callable[[Response], Parsed]) -> Parsed:
        address = self.site.resolve(url) or url
        try:
            response = await self.fetch(address)
            try:
                return read(response)
            except (ValueError, SyntaxError) as error:
                raise Refused(reasons.UNREADABLE) from error
        except Refused as refused:
            shown = unquote(self.site.on_wire(address).partition("?")[0])
            raise Refused(refused.reason, f"{shown}: {refused}") from refused

    def _unseen(self, leads: list[Lead]) -> list[Lead]:
        unseen: dict[str, Lead] = {}
        for lead in leads:
            if (key := page_key(lead.url)) not in self._seen:
                unseen.setdefault(key, lead)
        self._seen.update(unseen)
        return list(unseen.values())

    def _is_covered(self, leads: list[Lead]) -> bool:
        """Whether an earlier, complete walk found all of their articles."""
        articles = [lead for lead in leads if self.site.owns(lead.url) and self.site.may_be_article(lead.url)]
        return bool(articles) and self.frontier.covers(self.coverage, articles)

    def _was_walked(self, day: date) -> bool:
        """A day's overlap covers any time zone. Until an article shows that the way still works, go on."""
        return self.found_articles and (self.coverage.walked_on - day).days > 1


def _newness(lead: Lead) -> date:
    return lead.published or lead.modified or date.min


def _days_back(period: Period, *, by_month: bool) -> Iterator[date]:
    day = min(period.until, date.today())
    while day >= max(period.since, date(1990, 1, 1)):
        yield day
        day = (day.replace(day=1) if by_month else day) - timedelta(days=1)


def _dated(template: str, day: date) -> str:
    jalali = jdatetime.date.fromgregorian(date=day)
    return template.format(
        page="{page}",
        date=day.isoformat(),
        month=f"{day:%Y-%m}",
        jalali_year=jalali.year,
        jalali_month=jalali.month,
        jalali_day=jalali.day,
    )
