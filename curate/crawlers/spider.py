"""The Scrapy spider of one source. Its queue is the frontier in the store."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from scrapy import Request, Spider
from scrapy.http import Response
from twisted.python.failure import Failure

from curate.crawlers import reasons
from curate.crawlers.archive import Archive
from curate.crawlers.discovery.readers import has_scripts
from curate.crawlers.discovery.ways import Discovery
from curate.crawlers.extraction.page import Extractor
from curate.crawlers.frontier import Frontier, PageResult
from curate.crawlers.network.gate import ARTICLE, Gate
from curate.crawlers.network.replies import header, headers_of, reason_for_error, reason_for_status
from curate.crawlers.reading import page_from_api, read_page
from curate.crawlers.reasons import Refused
from curate.crawlers.urls import Site
from curate.schemas.limits import LARGEST_INDEX
from curate.schemas.sources import Lead, Page, Period, Place
from curate.store.pages import FAILED, STALE

if TYPE_CHECKING:
    from curate.crawlers.network.browser import Browser

SAVE_EVERY_SECONDS = 0.5
MOST_WALLS_IN_A_ROW = 5
MOST_FAILURES_IN_A_ROW = 25
MOST_DROPS_IN_A_ROW = 500
_NOT_THE_SITES_FAULT = (reasons.OUT_OF_PERIOD, reasons.ROBOTS, reasons.SKIPPED)


@dataclass
class SiteCrawl:
    """What the spider of one source works with."""

    site: Site
    extractor: Extractor
    frontier: Frontier
    archive: Archive
    period: Period
    limit: int | None
    start_url: str | None
    urls: list[str] | None
    advance: Callable[[int], None]
    refresh: bool


class SourceSpider(Spider):
    name = "curate"

    def __init__(self, crawl: SiteCrawl, **options: Any) -> None:
        super().__init__(**options)
        self.crawl = crawl
        self.gave_up: str | None = None
        self.crash: Exception | None = None
        """Scrapy would log it and go on, but a full disk must end the crawl."""
        self.discovery = Discovery(
            crawl.site, crawl.frontier, crawl.period, self._fetch, self._sitemaps, crawl.start_url
        )
        self._unsaved: list[PageResult] = []
        self._in_flight = self._kept = self._drops = self._failures = self._walls = 0
        self._one_finished = asyncio.Event()
        self.browser: Browser | None = None

    async def start(self) -> AsyncIterator[Request]:
        self.gate = Gate(self.crawler, self.crawl.site)
        try:
            if self.crawl.site.source.browser:
                from curate.crawlers.network.browser import Browser

                self.browser = Browser(self.crawler, self.crawl.site)
                await self.browser.start()
            async for lead in self._leads():
                if not await self._has_room():
                    break
                if request := self._begin(lead):
                    yield request
                else:
                    await asyncio.sleep(0)
                # Asked again here, so that a crawl at its limit fetches no further listing.
                if not await self._has_room():
                    break
        except Exception as error:
            self.crash = error

    def save(self) -> None:
        unsaved, self._unsaved = self._unsaved, []
        if unsaved:
            self.crawl.archive.force_to_disk()
            self.crawl.frontier.save(unsaved)

    async def _leads(self) -> AsyncIterator[Lead]:
        frontier, site = self.crawl.frontier, self.crawl.site
        # Pages that an earlier crawl left are taken up, unless the user asked for particular ones.
        frontier.only_met = self.crawl.urls is not None or self.crawl.start_url is not None
        if self.crawl.refresh or self.crawl.urls is not None:
            frontier.refresh()
        elif self.browser:
            frontier.refresh(reasons.JAVASCRIPT)
        if self.crawl.urls is not None:
            frontier.add(Lead(url=site.canonical(site.resolve(url) or url)) for url in self.crawl.urls)
        for lead in frontier.take():
            yield lead
        if self.crawl.urls is None:
            async for leads in self.discovery:
                frontier.add(leads)
                for lead in frontier.take():
                    yield lead
        for state in (STALE, FAILED):
            for lead in frontier.take(state):
                yield lead

    async def _has_room(self) -> bool:
        """Wait until another page may be fetched. False when the crawl should end."""
        limit = self.crawl.limit or float("inf")
        most = self.settings.getint("CONCURRENT_REQUESTS")
        while not (self.crash or self.gave_up or self._kept >= limit):
            if self._in_flight < min(most, limit - self._kept):
                return True
            self._one_finished.clear()
            await self._one_finished.wait()
        return False

    def _begin(self, lead: Lead) -> Request | None:
        self._in_flight += 1
        # A fact-check's verdict is in its page, not in the text that the API gives.
        if lead.paywalled or (lead.content and self.crawl.site.source.kind in ("news", "satire")):
            self._finish(lead, self._from_api)
            return None
        return Request(
            lead.url,
            self._answered,
            errback=self._unanswered,
            cb_kwargs={"lead": lead},
            meta={ARTICLE: True},
            dont_filter=True,
        )

    async def _answered(self, response: Response, lead: Lead) -> None:
        try:
            response = await self._drawn(response)
        except Exception as error:
            reason = reason_for_error(error)
            self._finish(lead, lambda lead: PageResult(lead, reason))
        else:
            self._finish(lead, lambda lead: self._from_response(lead, response))

    async def _drawn(self, response: Response) -> Response:
        """A wall is found before any script runs, so that the browser never solves a challenge."""
        if self.browser and not reason_for_status(response) and has_scripts(response):
            return await self.browser.render(response)
        return response

    def _unanswered(self, failure: Failure) -> None:
        request: Request = failure.request  # type: ignore[attr-defined]
        self._finish(
            request.cb_kwargs["lead"], lambda lead: PageResult(lead, reason_for_error(failure.value))
        )

    def _from_response(self, lead: Lead, response: Response) -> PageResult:
        place = self._archived(response)
        if reason := reason_for_status(response):
            return (
                self._from_api(lead) if lead.content and reason == reasons.GONE else PageResult(lead, reason)
            )
        result = self._extracted(lead, response.url, response.body, header(response, "Content-Type"), place)
        return (
            self._from_api(lead)
            if lead.content and result.reason in (reasons.NO_BODY, reasons.JAVASCRIPT)
            else result
        )

    def _from_api(self, lead: Lead) -> PageResult:
        content = page_from_api(lead)
        place = self.crawl.archive.add_resource(lead.url, content)
        return self._extracted(lead, lead.url, content, "text/html; charset=utf-8", place)

    def _extracted(self, lead: Lead, url: str, content: bytes, kind: str | None, place: Place) -> PageResult:
        page = read_page(self.crawl.extractor, self.crawl.site, lead, url, content, kind)
        if isinstance(page, Page) and self.crawl.period.excludes(Lead(url=url, published=page.published)):
            page = page.model_copy(update={"dropped": reasons.OUT_OF_PERIOD})
        return PageResult(lead, page, place)

    def _finish(self, lead: Lead, result_of: Callable[[Lead], PageResult]) -> None:
        try:
            result = result_of(lead)
            self._count(result)
            if not self._unsaved:
                asyncio.get_running_loop().call_later(SAVE_EVERY_SECONDS, self._save_or_stop)
            self._unsaved.append(result)
            self.crawl.advance(1)
        except Exception as error:
            self.crash = error
        finally:
            self._in_flight -= 1
            self._one_finished.set()

    def _save_or_stop(self) -> None:
        try:
            self.save()
        except Exception as error:
            self.crash = error
            self._one_finished.set()

    def _count(self, result: PageResult) -> None:
        reason = result.reason
        if reason is None:
            self._kept += 1
            self._drops = self._failures = self._walls = 0
        elif reason not in _NOT_THE_SITES_FAULT:
            self._drops += 1
            self._failures += result.place is None and reason not in reasons.LASTING
            self._walls += reason == reasons.BOT_WALL
            most_drops = min(MOST_DROPS_IN_A_ROW, 20 + 5 * (self.crawl.limit or MOST_DROPS_IN_A_ROW))
            if (
                self._walls >= MOST_WALLS_IN_A_ROW
                or self._failures >= MOST_FAILURES_IN_A_ROW
                or self._drops >= most_drops
                or reason == reasons.LONG_WAIT
            ):
                self.gave_up = reason

    async def _fetch(self, url: str) -> Response:
        if not url.lower().startswith(("http://", "https://")):
            raise Refused(reasons.NOT_HTTP)
        try:
            response = await self.crawler.engine.download_async(
                Request(url, meta={"download_maxsize": LARGEST_INDEX})
            )
            response = await self._drawn(response)
        except Exception as error:
            raise Refused(reason_for_error(error)) from error
        self._archived(response)
        if reason := reason_for_status(response):
            raise Refused(reason)
        return response

    async def _sitemaps(self, url: str) -> Iterable[str]:
        return (await self.gate.robots(url)).sitemaps

    def _archived(self, response: Response) -> Place:
        return self.crawl.archive.add_response(
            response.url, response.status, headers_of(response), response.body
        )
