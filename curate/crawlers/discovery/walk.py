"""Walking one way in: page after page, day after day, or down a sitemap index."""

import re
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from typing import TypeVar
from urllib.parse import unquote, urlencode

import jdatetime
from scrapy.http import Response

from curate.crawlers import reasons
from curate.crawlers.discovery import readers
from curate.crawlers.discovery.readers import Listing
from curate.crawlers.reasons import Refused
from curate.crawlers.urls import Site, page_key
from curate.schemas.limits import DEEPEST_SITEMAP_INDEX, MOST_LISTING_PAGES
from curate.schemas.sources import Lead, Period, Way
from curate.store.pages import Coverage

Fetch = Callable[[str], Awaitable[Response]]
"""Raises Refused for anything but a success."""
Batches = AsyncIterator[list[Lead]]
Result = TypeVar("Result")

PAGE_SIZE = 100
MOST_EMPTY_PERIODS = 31
MOST_FAILURES_IN_A_ROW = 3
_PAST_THE_END = (reasons.GONE, reasons.of_status(400))
_PASSING = (reasons.TIME_OUT, reasons.NOT_JSON, reasons.NOT_XML, *map(reasons.of_status, range(500, 600)))
_AT_THE_CAP = (*_PAST_THE_END, *_PASSING, reasons.of_status(422))
_NO_ARTICLES = re.compile(
    r"/(post_tag|category|author|attachment|page)-sitemap|wp-sitemap-(taxonomies|users|posts-page)"
)
_FIRST_PAGE = re.compile(r"/page/1(?=/?$)|\?paged?=[01]$")
_QUINTYPE_FIELDS = "headline,slug,url,sections,published-at,first-published-at,last-published-at,access,cards"


@dataclass
class Walk:
    site: Site
    way: Way
    fetch: Fetch
    period: Period
    coverage: Coverage
    is_covered: Callable[[list[Lead]], bool]
    """Whether an earlier, complete walk found all of these."""
    notes: list[str] = field(default_factory=list)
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

    async def __aiter__(self) -> Batches:
        for url in self.way.url or [""]:
            try:
                async for leads in self._from(url):
                    self.reached_start |= any(map(self.period.is_older, leads))
                    yield leads
            except Refused as refused:
                self.failures.append(refused)

    def _from(self, url: str) -> Batches:
        if self.way.way == "wordpress":
            return self._wordpress(url.rstrip("/") or "/wp-json/wp/v2")
        if self.way.way == "quintype":
            return self._quintype(url or "/api/v1/advanced-search")
        return self._periods(url) if re.search(r"\{(date|month|jalali)", url) else self._undated(url)

    def _undated(self, url: str, *, stop_at_known: bool = True) -> Batches:
        if self.way.way == "sitemap" and "{page}" not in url:
            return self._sitemap(url)
        is_listing = self.way.way == "listing"
        read = (
            partial(readers.read_listing, self.site, self.way)
            if is_listing
            else partial(readers.read_xml, self.site)
        )
        numbered = (
            (lambda at: url.replace("{page}", str(self.way.first_page + at))) if "{page}" in url else url
        )
        return self._pages(numbered, read, stop_at_known=stop_at_known)

    async def _pages(
        self,
        start: str | Callable[[int], str],
        read: Callable[[Response], Listing],
        *,
        stop_at_known: bool = True,
    ) -> Batches:
        """Numbered pages, or those that each names as its next. A page with nothing new is the end."""
        url = start if isinstance(start, str) else start(0)
        failed = total = 0
        for at in range(MOST_LISTING_PAGES):
            try:
                listing = await (self._read(url, read) if at else self._first_page(url, read))
            except Refused as refused:
                failed += 1
                if at and refused.reason in _PAST_THE_END:
                    listing = Listing()
                elif (
                    isinstance(start, str)
                    or not at
                    or failed >= MOST_FAILURES_IN_A_ROW
                    or refused.reason not in _PASSING
                ):
                    raise
                else:
                    self.failures.append(refused)
                    url = start(at + 1)
                    continue
            failed = 0
            self.met_a_shell |= listing.is_shell
            total = listing.total or total
            if not (leads := self._unseen(listing.leads)):
                # A site that ignores the page's number gives its first page again.
                self.is_cut_short |= (
                    at == 1 and stop_at_known and bool(listing.leads) and self.way.way in ("listing", "feed")
                )
                if self.way.way == "wordpress" and len(self._seen) < total:
                    raise Refused(
                        reasons.TOO_LARGE, f"paging ended at {len(self._seen):,} of {total:,} posts"
                    )
                self.is_unpaged |= at == 1 and stop_at_known and self.way.way == "listing"
                self.skipped_old |= self.way.way == "wordpress" and self.period != Period()
                return
            is_enough = stop_at_known and (self.is_covered(leads) or all(map(self.period.is_older, leads)))
            self._note(listing)
            yield leads
            following = listing.next_page if isinstance(start, str) else start(at + 1)
            if is_enough or listing.is_last or not following:
                return
            url = following
        raise Refused(reasons.TOO_LARGE, f"{url}: more than {MOST_LISTING_PAGES:,} pages")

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
        listing = await self._read(url, partial(readers.read_xml, self.site))
        self._note(listing)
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
        days = deque(
            _days_back(min(self.period.until, date.today()), self.period.since, "{month}" in template)
        )
        missing: list[Refused] = []
        for next_day in (days.popleft, days.pop)[: 1 if self.period.since == date.min else 2]:
            async for leads in self._until_silence(template, days, next_day, missing):
                yield leads
        if missing and not self.found_articles:
            raise missing[0]
        if days and self.found_articles and self.period.since != date.min:
            self.is_cut_short = True
            self.notes.append(
                f"{days[-1]} to {days[0]} was left out after a long silence; --until reaches it"
            )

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

    async def _wordpress(self, api: str) -> Batches:
        query: dict[str, object] = {
            "per_page": PAGE_SIZE,
            "_fields": "link,date,date_gmt,modified_gmt,title,content",
        }
        if slug := self.way.category:
            url = f"{api}/categories?{urlencode({'slug': slug})}"
            query["categories"] = await self._read(url, _category_ids)
        if self.period.since != date.min:
            query["after"] = f"{self.period.since - timedelta(days=1)}T23:59:59"
        if self.period.until != date.max:
            query["before"] = f"{self.period.until + timedelta(days=1)}T00:00:00"
        read = partial(readers.read_wordpress, self.site)

        def address(at: int) -> str:
            return f"{api}/posts?{urlencode({**query, 'page': at + 1})}"

        async for leads in self._pages(address, read):
            yield leads
        if self.coverage.last_seq:
            # That walk stopped at the known posts, and an older one may have been corrected.
            query["orderby"] = "modified"
            self._seen.clear()
            async for leads in self._pages(address, read):
                yield leads

    async def _quintype(self, api: str) -> Batches:
        """The search has a cap on its offset. Where paging ends, a new search starts at the oldest story."""
        query: dict[str, object] = {
            "fields": _QUINTYPE_FIELDS,
            "sort": "latest-published",
            "limit": PAGE_SIZE,
        }
        # The extra day at each end covers any time zone.
        if self.period.since != date.min:
            query["published-after"] = _epoch_ms(self.period.since - timedelta(days=1))
        if self.period.until != date.max:
            query["published-before"] = _epoch_ms(self.period.until + timedelta(days=2))
        read = partial(readers.read_quintype, self.site)
        offset, oldest, total, is_fruitful = 0, None, 0, False
        for _ in range(MOST_LISTING_PAGES):
            refusal = None
            try:
                listing = await self._read(f"{api}?{urlencode({**query, 'offset': offset})}", read)
            except Refused as refused:
                if not (offset and refused.reason in _AT_THE_CAP):
                    raise
                listing, refusal = Listing(), refused
            total, oldest = total or listing.total or 0, listing.oldest or oldest
            leads = self._unseen(listing.leads)
            if leads:
                is_enough, is_fruitful = self.is_covered(leads), True
                yield leads
                if is_enough:
                    return
            # A new search opens with stories that the last one gave.
            if leads or (listing.leads and not offset):
                offset += len(listing.leads)
            elif is_fruitful and oldest:
                query["published-before"], offset, is_fruitful = oldest + 1, 0, False
            elif refusal and refusal.reason not in _PAST_THE_END:
                raise refusal
            elif len(self._seen) < total:
                raise Refused(reasons.TOO_LARGE, f"paging ended at {len(self._seen):,} of {total:,} stories")
            else:
                self.skipped_old |= self.period != Period()
                return
        raise Refused(reasons.TOO_LARGE, f"{api}: more than {MOST_LISTING_PAGES:,} pages")

    async def _read(self, url: str, read: Callable[[Response], Result]) -> Result:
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

    def _note(self, listing: Listing) -> None:
        if listing.note and listing.note not in self.notes:
            self.notes.append(listing.note)

    def _was_walked(self, day: date) -> bool:
        """A day's overlap covers any time zone. Until an article shows that the way still works, go on."""
        return self.found_articles and (self.coverage.walked_on - day).days > 1


def _category_ids(response: Response) -> str:
    categories = readers.objects_in(readers.json_of(response), "a list of categories")
    if not categories:
        raise Refused(reasons.UNREADABLE, "no such category")
    return ",".join(str(category.get("id")) for category in categories)


def _newness(lead: Lead) -> date:
    return lead.published or lead.modified or date.min


def _days_back(newest: date, oldest: date, by_month: bool) -> Iterator[date]:
    day = newest
    while day >= max(oldest, date(1990, 1, 1)):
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


def _epoch_ms(day: date) -> int:
    return int(datetime.combine(day, time(), UTC).timestamp()) * 1000
