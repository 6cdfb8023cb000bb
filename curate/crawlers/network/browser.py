"""Running a fetched page's JavaScript in Chromium, through scrapy-playwright.

The browser has no network of its own. The crawl answers each of its requests, so robots.txt, the pace and
the rule on addresses hold for all of them, and they all carry curate's name.
"""

import asyncio
import shutil
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any
from unittest.mock import patch
from uuid import uuid4

from playwright.async_api import Error as BrowserError
from playwright.async_api import Page, Route
from scrapy import Request, signals
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
from scrapy_playwright.page import PageMethod

from curate.crawlers import reasons
from curate.crawlers.extraction import markup
from curate.crawlers.extraction.walls import is_challenge
from curate.crawlers.network.replies import header, reason_for_error, reason_for_status
from curate.crawlers.reasons import Refused
from curate.crawlers.urls import Site, endpoint
from curate.schemas.errors import UsageError

MOST_REQUESTS_A_PAGE = 100
QUIET_SECONDS = 0.5
_TICK = 0.05
_HTML = "text/html; charset=utf-8"
_FETCHED = ("script", "xhr", "fetch")
_NOT_PASSED_ON = ("accept-encoding", "content-length", "cookie", "host", "sec-", "user-agent")
_NO_PEER_CONNECTIONS = "delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection;"


def browser_settings(user_agent: str) -> dict[str, Any]:
    installed = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    closed_off = [
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--no-proxy-server",
        "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    ]
    context = {
        "offline": True,
        "service_workers": "block",
        "accept_downloads": False,
        "user_agent": user_agent,
    }
    return {
        "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": next(installed, None), "args": closed_off},
        "PLAYWRIGHT_CONTEXTS": {"default": context},
        "PLAYWRIGHT_DEFAULT_NAVIGATION_TIMEOUT": 0,
        "PLAYWRIGHT_MAX_PAGES_PER_CONTEXT": 2,
    }


class _WithoutTwisted(HTTP11DownloadHandler):
    """Stands in for the client that scrapy-playwright falls back on, which needs Twisted's reactor."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    async def close(self) -> None:
        pass


class Browser(ScrapyPlaywrightDownloadHandler, _WithoutTwisted):  # type: ignore[misc]
    def __init__(self, crawler: Crawler, site: Site) -> None:
        # curate runs Scrapy on plain asyncio, which is all that the browser needs.
        with patch("scrapy_playwright.handler.verify_installed_reactor"):
            super().__init__(crawler)
        crawler.signals.disconnect(self._maybe_launch_in_thread, signals.engine_started)
        self.config.use_threaded_loop = False
        self._site = site
        self._scripts: dict[str, asyncio.Task[Response]] = {}
        self._room = asyncio.Semaphore(self.config.max_pages_per_context)

    async def start(self) -> None:
        try:
            await self._launch()
        except BrowserError as error:
            raise UsageError(
                f"The browser did not start: {error.message.splitlines()[0]}. "
                "Install Chromium, or run `playwright install chromium`."
            ) from error

    async def render(self, response: Response) -> Response:
        """The page as its scripts leave it."""
        tab = _Tab(response, self._fetch)
        meta = {
            "playwright": True,
            "playwright_context": uuid4().hex,
            "playwright_context_kwargs": self.config.startup_context_kwargs["default"],
            "playwright_page_init_callback": tab.open,
            "playwright_page_methods": [PageMethod(tab.settle)],
        }
        async with self._room:
            drawing = asyncio.create_task(self.download_request(Request(response.url, meta=meta)))
            try:
                await tab.watch(drawing, self._crawler.settings.getfloat("DOWNLOAD_TIMEOUT"))
                body = drawing.result().text.encode("utf-8", "replace")
            except BrowserError as error:
                raise Refused(reasons.BROWSER_FAILED) from error
            finally:
                drawing.cancel()
                await tab.close()
        if tab.refusal:
            raise Refused(tab.refusal)
        return Response(response.url, headers={"Content-Type": _HTML}, body=body)

    async def _fetch(self, request: Request, is_script: bool) -> Response:
        """A script is fetched once a crawl. Data is posted to the site's own hosts only."""
        is_own = self._site.owns(request.url) or endpoint(request.url).endswith(f".{self._site.source.host}")
        if request.method != "GET" and not (request.method == "POST" and is_own):
            raise Refused(reasons.OTHER_SITE)
        download = self._crawler.engine.download_async
        if is_script and request.url not in self._scripts:
            self._scripts[request.url] = asyncio.create_task(download(request))
        response = await (asyncio.shield(self._scripts[request.url]) if is_script else download(request))
        reason = reasons.BOT_WALL if is_challenge(response.body) else reason_for_status(response)
        if reason:
            self._scripts.pop(request.url, None)
            # A page often asks who is logged in, and is refused. That is no wall before the article.
            is_wall = is_own and (is_challenge(response.body) or response.status not in (401, 403))
            raise Refused(reason if is_wall else reasons.of_status(response.status))
        return response


class _Tab:
    """One page in the browser, and the requests that it makes."""

    def __init__(self, document: Response, fetch: Callable[[Request, bool], Awaitable[Response]]) -> None:
        self._document: Response | None = document
        self._fetch = fetch
        self._page: Page | None = None
        self._asked = self._pending = 0
        self.refusal: str | None = None

    async def open(self, page: Page, _: Request) -> None:
        self._page = page
        await page.route("**", self._answer)
        await page.route_web_socket("**", lambda socket: socket.close())
        await page.add_init_script(_NO_PEER_CONNECTIONS)
        page.on("popup", lambda popup: popup.close())

    async def settle(self, _: Page) -> None:
        asked = None
        while self._pending or asked != self._asked:
            asked = None if self._pending else self._asked
            await asyncio.sleep(QUIET_SECONDS)

    async def watch(self, drawing: "asyncio.Task[Response]", seconds: float) -> None:
        """Wait for the drawing. Time spent on the site's pace does not count against it."""
        while not drawing.done():
            if seconds < 0:
                raise Refused(reasons.TIME_OUT)
            await asyncio.wait([drawing], timeout=_TICK)
            seconds -= 0 if self._pending else _TICK

    async def close(self) -> None:
        """Close the tab's own context. Closing only the page can hang for ever while the page is loading."""
        if self._page:
            with suppress(BrowserError):
                await self._page.context.close()

    async def _answer(self, route: Route) -> None:
        with suppress(BrowserError):
            if document := self._document:
                self._document = None
                text = markup.in_utf8(document.body, header(document, "Content-Type"))
                await route.fulfill(body=text, content_type=_HTML)
            elif route.request.is_navigation_request():
                # "No content" leaves the page where it is, so a script cannot lead the crawl elsewhere.
                await route.fulfill(status=204)
            elif route.request.resource_type in _FETCHED and (response := await self._fetched(route)):
                await route.fulfill(body=response.body, content_type=header(response, "Content-Type"))
            else:
                await route.abort()

    async def _fetched(self, route: Route) -> Response | None:
        if self._asked >= MOST_REQUESTS_A_PAGE or self.refusal:
            return None
        asked = route.request
        headers = {name: text for name, text in asked.headers.items() if not name.startswith(_NOT_PASSED_ON)}
        self._asked += 1
        self._pending += 1
        try:
            request = Request(asked.url, method=asked.method, headers=headers, body=asked.post_data_buffer)
            return await self._fetch(request, asked.resource_type == "script")
        except Exception as error:
            if (reason := reason_for_error(error)) in (reasons.BOT_WALL, reasons.PAYWALL):
                self.refusal = reason
            return None
        finally:
            self._pending -= 1
