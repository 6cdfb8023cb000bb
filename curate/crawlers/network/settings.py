"""Scrapy as curate runs it: on asyncio with no reactor, so that one process can crawl many times."""

from typing import Any, Protocol, cast

from scrapy import Request
from scrapy.core.downloader.handlers._aiohttp import AiohttpDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response

from curate.crawlers.network.addresses import is_local
from curate.crawlers.network.gate import Gate
from curate.crawlers.options import RETRIES, CrawlOptions
from curate.schemas.limits import LARGEST_PAGE, MOST_REDIRECTS
from curate.schemas.sources import Source

POLITE_CONCURRENCY, LOCAL_CONCURRENCY = 2, 16


class _Gated(Protocol):
    gate: Gate


class Admission:
    """A downloader middleware, so redirects and retries pass it too."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "Admission":
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        await cast(_Gated, self._crawler.spider).gate.admit(request)


class PacedHandler(AiohttpDownloadHandler):
    """The last step before the wire, so a pause also holds the requests that were already queued."""

    async def download_request(self, request: Request) -> Response:
        return await cast(_Gated, self.crawler.spider).gate.send(request, super().download_request)


def scrapy_settings(source: Source, options: CrawlOptions) -> dict[str, Any]:
    delay = options.delay_for(source)
    unthrottled = is_local(options.base_url or source.url) and delay == 0
    concurrency = LOCAL_CONCURRENCY if unthrottled else POLITE_CONCURRENCY
    settings: dict[str, Any] = {
        "TWISTED_REACTOR_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "EXTENSIONS_BASE": {"scrapy.extensions.throttle.AutoThrottle": 0},
        "SPIDER_MIDDLEWARES_BASE": {},
        "DOWNLOADER_MIDDLEWARES": {Admission: 100},
        "DOWNLOAD_HANDLERS": {
            **dict.fromkeys(("data", "file", "ftp", "ftps", "s3")),
            **dict.fromkeys(("http", "https"), PacedHandler),
        },
        "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.ScrapyPriorityQueue",
        "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
        "USER_AGENT": options.user_agent,
        "DEFAULT_REQUEST_HEADERS": {"Accept": "*/*"},
        "AUTOTHROTTLE_ENABLED": not unthrottled,
        "AUTOTHROTTLE_START_DELAY": delay,
        "DOWNLOAD_DELAY": delay,
        "DOWNLOAD_DELAY_JITTER": 0,
        "AUTOTHROTTLE_MAX_DELAY": max(60, delay),
        "CONCURRENT_REQUESTS": concurrency,
        "CONCURRENT_REQUESTS_PER_DOMAIN": concurrency,
        "CONCURRENT_ITEMS": 1,
        "RESPONSE_MAX_ACTIVE_SIZE": 0,
        "DOWNLOAD_TIMEOUT": options.timeout,
        "DOWNLOAD_MAXSIZE": LARGEST_PAGE,
        "DOWNLOAD_WARNSIZE": 0,
        "DOWNLOAD_VERIFY_CERTIFICATES": True,
        "RETRY_TIMES": RETRIES,
        "REDIRECT_MAX_TIMES": MOST_REDIRECTS,
        "METAREFRESH_ENABLED": False,
        "COOKIES_ENABLED": False,
        "DOWNLOADER_STATS": False,
        "DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS": True,
        "WARN_ON_GENERATOR_RETURN_VALUE": False,
        "LOG_VERSIONS": [],
    }
    if source.browser:
        from curate.crawlers.network.browser import browser_settings

        settings |= browser_settings(options.user_agent)
    return settings
