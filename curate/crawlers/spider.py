"""The Scrapy spider of one source. Its queue is the frontier in the store."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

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
from curate.crawlers.options import CrawlOptions
from curate.crawlers.plan import Target
from curate.crawlers.reading import page_from_api, read_page
from curate.crawlers.reasons import Refused
from curate.crawlers.urls import Site
from curate.schemas.crawls import ArchivePlace, Lead, Page
from curate.schemas.limits import LARGEST_INDEX
from curate.store.pages import FAILED, STALE
from curate.store.workspace import Workspace

if TYPE_CHECKING:
    from curate.crawlers.network.browser import Browser

SAVE_EVERY_SECONDS = 0.5
MOST_WALLS_IN_A_ROW = 5
MOST_FAILURES_IN_A_ROW = 25
MOST_DROPS_IN_A_ROW = 500
_NOT_THE_SITES_FAULT = (reasons.OUT_OF_PERIOD, reasons.ROBOTS, reasons.SKIPPED)


class SourceSpider(Spider):
    name = "curate"

    def __init__(
        self, workspace: Workspace, target: Target, options: CrawlOptions, advance: Callable[[int], None]
    ) -> None:
        super().__init__()
        self._target, self._options, self._advance = target, options, advance
        self._archive = Archive(workspace.root, target.source.name)
        self._site = Site(target.source, options.base_url)
        self._extractor = Extractor(target.source, target.ratings)
        self.frontier = Frontier(workspace, target.source, options.period)
        self.gave_up: str | None = None
        self.crash: Exception | None = None
        """Scrapy would log it and go on, but a full disk must end the crawl."""
        self.discovery = Discovery(self._site, self.frontier, self._fetch, self._sitemaps, target.start_url)
        self._unsaved: list[PageResult] = []
        self._in_flight = self._kept = self._drops = self._failures = self._walls = 0
        self._one_finished = asyncio.Event()
        self.browser: Browser | None = None

    async def start(self) -> AsyncIterator[Request]:
        self.gate = Gate(self.crawler, self._site)
        try:
            if self._site.source.browser:
                from curate.crawlers.network.browser import Browser

                self.browser = Browser(self.crawler, self._site)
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

    async def finish(self) -> None:
        with self._archive:
            self._save()
        if self.browser:
            await self.browser.close()

    def _save(self) -> None:
        unsaved, self._unsaved = self._unsaved, []
        if unsaved:
            self._archive.force_to_disk()
            self.frontier.save(unsaved)

    async def _leads(self) -> AsyncIterator[Lead]:
        frontier, site, urls = self.frontier, self._site, self._target.urls
        # Pages that an earlier crawl left are taken up, unless the user asked for particular ones.
        frontier.only_met = urls is not None or self._target.start_url is not None
        if self._options.refresh or urls is not None:
            frontier.refresh()
        elif self.browser:
            frontier.refresh(reasons.JAVASCRIPT)
        if urls is not None:
            frontier.add(Lead(url=site.canonical(site.resolve(url) or url)) for url in urls)
        for lead in frontier.take():
            yield lead
        if urls is None:
            async for leads in self.discovery:
                frontier.add(leads)
                for lead in frontier.take():
                    yield lead
        for state in (STALE, FAILED):
            for lead in frontier.take(state):
                yield lead

    async def _has_room(self) -> bool:
        """Wait until another page may be fetched. False when the crawl should end."""
        limit = self._options.limit or float("inf")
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
        if lead.paywalled or (lead.content and self._site.source.kind in ("news", "satire")):
            self._finish(lead, self._from_api)
            return None
        on_error = partial(self._unanswered, lead)
        return Request(
            lead.url, partial(self._answered, lead), errback=on_error, meta={ARTICLE: True}, dont_filter=True
        )

    async def _answered(self, lead: Lead, response: Response) -> None:
        try:
            response = await self._drawn(response)
        except Exception as error:
            self._unanswered(lead, Failure(error))
        else:
            self._finish(lead, partial(self._from_response, response))

    async def _drawn(self, response: Response) -> Response:
        """A wall is found before any script runs, so that the browser never solves a challenge."""
        if self.browser and not reason_for_status(response) and has_scripts(response):
            return await self.browser.render(response)
        return response

    def _unanswered(self, lead: Lead, failure: Failure) -> None:
        self._finish(lead, lambda lead: PageResult(lead, reason_for_error(failure.value)))

    def _from_response(self, response: Response, lead: Lead) -> PageResult:
        place = self._archived(response)
        if reason := reason_for_status(response):
            result, has_no_text = PageResult(lead, reason), reason == reasons.GONE
        else:
            kind = header(response, "Content-Type")
            result = self._extracted(lead, response.url, response.body, kind, place)
            has_no_text = result.reason in (reasons.NO_BODY, reasons.JAVASCRIPT)
        return self._from_api(lead) if lead.content and has_no_text else result

    def _from_api(self, lead: Lead) -> PageResult:
        content = page_from_api(lead)
        place = self._archive.add_resource(lead.url, content)
        return self._extracted(lead, lead.url, content, "text/html; charset=utf-8", place)

    def _extracted(
        self, lead: Lead, url: str, content: bytes, kind: str | None, place: ArchivePlace
    ) -> PageResult:
        page = read_page(self._extractor, self._site, lead, url, content, kind)
        if isinstance(page, Page) and self._options.period.excludes(Lead(url=url, published=page.published)):
            page = page.model_copy(update={"dropped": reasons.OUT_OF_PERIOD})
        return PageResult(lead, page, place)

    def _finish(self, lead: Lead, result_of: Callable[[Lead], PageResult]) -> None:
        try:
            result = result_of(lead)
            self._count(result)
            if not self._unsaved:
                asyncio.get_running_loop().call_later(SAVE_EVERY_SECONDS, self._save_or_stop)
            self._unsaved.append(result)
            self._advance(1)
        except Exception as error:
            self.crash = error
        finally:
            self._in_flight -= 1
            self._one_finished.set()

    def _save_or_stop(self) -> None:
        try:
            self._save()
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
            most_drops = min(MOST_DROPS_IN_A_ROW, 20 + 5 * (self._options.limit or MOST_DROPS_IN_A_ROW))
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
            request = Request(url, meta={"download_maxsize": LARGEST_INDEX})
            response = await self._drawn(await self.crawler.engine.download_async(request))
        except Exception as error:
            raise Refused(reason_for_error(error)) from error
        self._archived(response)
        if reason := reason_for_status(response):
            raise Refused(reason)
        return response

    async def _sitemaps(self, url: str) -> Iterable[str]:
        return (await self.gate.robots(url)).sitemaps

    def _archived(self, response: Response) -> ArchivePlace:
        return self._archive.add_response(response.url, response.status, headers_of(response), response.body)
