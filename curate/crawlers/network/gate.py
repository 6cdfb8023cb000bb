"""What every request of a crawl passes: the address rule, robots.txt, the site's pace, and the mirror."""

import asyncio
import re
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cache
from urllib.parse import urljoin

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from curate.console.terminal import say
from curate.crawlers import reasons
from curate.crawlers.network.addresses import is_local, is_public, look_up, proxy_of, refusal
from curate.crawlers.network.replies import header, reason_for_error
from curate.crawlers.options import ROBOT_NAME
from curate.crawlers.reasons import Refused
from curate.crawlers.urls import Site, endpoint
from curate.schemas.limits import LONGEST_RETRY_AFTER
from curate.web import RETRIES_WHEN_ASKED_TO_WAIT, pause_asked

ARTICLE, ROBOTS_FILE = "curate_article", "curate_robots"
"""Keys of a request's meta."""
LARGEST_ROBOTS_FILE = 512 * 1024
WAIT_WORTH_TELLING = 10
_OTHER_SCHEME = re.compile(r"\s*(?!https?:)[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_Download = Callable[[Request], Awaitable[Response]]


@dataclass
class _Pace:
    interval: float = 0
    next_turn: float = 0
    is_closed: bool = False
    queue: asyncio.Lock = field(default_factory=asyncio.Lock)


class Gate:
    def __init__(self, crawler: Crawler, site: Site) -> None:
        self._crawler = crawler
        self._site = site
        self._named = {endpoint(site.source.url)}
        self._look_up = cache(look_up)
        self._proxy_of = cache(proxy_of)
        self._robots: dict[str, asyncio.Task[Protego | str]] = {}
        self._paces: dict[str, _Pace] = defaultdict(_Pace)

    async def admit(self, request: Request) -> None:
        """Raise Refused, unless the request may be sent."""
        url, site = request.url, self._site
        if not site.owns(url) and (site.mirror or request.meta.get(ARTICLE)):
            raise Refused(off_site_reason(url))
        is_named = site.mirror or endpoint(url) in self._named
        if not is_named and (reason := await asyncio.to_thread(refusal, url, self._named, self._look_up)):
            raise Refused(reason)
        request.meta["proxy"] = self._proxy_of(urljoin(site.on_wire(url), "/"))
        if not request.meta.get(ROBOTS_FILE) and not (await self.robots(url)).can_fetch(url, ROBOT_NAME):
            raise Refused(reasons.ROBOTS)

    async def robots(self, url: str) -> Protego:
        address = urljoin(url, "/robots.txt")
        if address not in self._robots:
            self._robots[address] = asyncio.create_task(self._read_robots(address))
        rules = await self._robots[address]
        if isinstance(rules, str):
            raise Refused(rules)
        return rules

    async def send(self, request: Request, download: _Download) -> Response:
        pace = self._paces[endpoint(request.url)]
        await _wait_for_turn(pace)
        response = await (self._from_mirror(request, download) if self._site.mirror else download(request))
        if self._went_inside(request, response):
            raise Refused(reasons.PRIVATE_ADDRESS)
        if 300 <= response.status < 400 and _OTHER_SCHEME.match(header(response, "Location") or ""):
            raise Refused(reasons.NOT_HTTP)
        attempt = request.meta.get("retry_times", 0)
        pause = pause_asked(response.status, header(response, "Retry-After"), attempt)
        if pause is not None:
            request.meta["max_retry_times"] = RETRIES_WHEN_ASKED_TO_WAIT
            pace.next_turn = max(pace.next_turn, time.monotonic() + pause)
            pace.is_closed |= pause > LONGEST_RETRY_AFTER
            if WAIT_WORTH_TELLING <= pause <= LONGEST_RETRY_AFTER:
                say(f"{endpoint(request.url)} asks for a pause of {pause:.0f} s.")
        return response

    def _went_inside(self, request: Request, response: Response) -> bool:
        """A host's name can give one address to the check and another to the connection."""
        is_expected = self._site.mirror or request.meta.get("proxy") or endpoint(request.url) in self._named
        return not is_expected and not is_public(str(response.ip_address))

    async def _from_mirror(self, request: Request, download: _Download) -> Response:
        sent = request.replace(url=self._site.on_wire(request.url))
        response = await download(sent)
        request.meta["download_latency"] = sent.meta.get("download_latency")
        if location := header(response, "Location"):
            response.headers["Location"] = self._site.resolve(location, request.url) or location
        return response.replace(url=request.url)

    async def _read_robots(self, address: str) -> Protego | str:
        """As RFC 9309 has it: a missing file allows everything, and a failing one nothing."""
        try:
            response = await self._crawler.engine.download_async(Request(address, meta={ROBOTS_FILE: True}))
        except Exception as error:
            reason = reason_for_error(error)
            is_missing = reason in (reasons.REDIRECT_LOOP, reasons.OTHER_SITE, reasons.TOO_LARGE)
            return Protego.parse("") if is_missing else reason
        if response.status >= 500 or response.status == 429:
            return reasons.NO_ROBOTS
        text = response.body[:LARGEST_ROBOTS_FILE].decode("utf-8-sig", "replace")
        rules = Protego.parse(text if response.status == 200 else "")
        rate = rules.request_rate(ROBOT_NAME)
        pace = self._paces[endpoint(address)]
        pace.interval = max(rules.crawl_delay(ROBOT_NAME) or 0, rate.seconds / rate.requests if rate else 0)
        pace.next_turn = max(pace.next_turn, time.monotonic() + min(pace.interval, LONGEST_RETRY_AFTER))
        if pace.interval >= WAIT_WORTH_TELLING:
            say(f"The robots.txt of {endpoint(address)} asks for {pace.interval:.0f} s between requests.")
        return rules


def off_site_reason(url: str) -> str:
    if not url.lower().startswith(("http:", "https:")):
        return reasons.NOT_HTTP
    return reasons.PRIVATE_ADDRESS if is_local(url) else reasons.OTHER_SITE


async def _wait_for_turn(pace: _Pace) -> None:
    async with pace.queue:
        while not pace.is_closed and (wait := pace.next_turn - time.monotonic()) > 0:
            await asyncio.sleep(min(wait, 1))
        if pace.is_closed:
            raise Refused(reasons.LONG_WAIT)
        pace.next_turn = time.monotonic() + pace.interval
