"""Running the spiders of several sources at once, from any caller."""

import asyncio
import logging
import os
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from scrapy.crawler import Crawler

from curate.crawlers import reasons
from curate.crawlers.network.settings import scrapy_settings
from curate.crawlers.options import CrawlOptions
from curate.crawlers.plan import Target
from curate.crawlers.spider import SourceSpider
from curate.schemas.crawls import SourceReport
from curate.schemas.errors import require_extra
from curate.store.workspace import Workspace

MOST_SOURCES_AT_ONCE, MOST_BROWSERS_AT_ONCE = 32, 2
_FROM_THE_PAGE = (
    reasons.NO_BODY,
    reasons.JAVASCRIPT,
    reasons.TEMPLATE,
    reasons.GARBLED,
    reasons.NO_HEADLINE,
    reasons.NOT_AN_ARTICLE,
    reasons.NOT_HTML,
    reasons.UNREADABLE,
)


def crawl_sites(
    root: Path, targets: list[Target], options: CrawlOptions, advance: Callable[[int], None]
) -> list[SourceReport]:
    """The loop gets a thread of its own, since a notebook's is already running."""
    if os.environ.get("CURATE_DEBUG"):
        logging.basicConfig(level=logging.DEBUG)
    else:
        for name in ("scrapy", "trafilatura", "protego", "scrapy-playwright"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
    run = _Run(root, options, advance)
    with ThreadPoolExecutor(1) as thread:
        try:
            crawling = thread.submit(asyncio.run, run.all(targets))
            # On Windows, Ctrl-C does not end a wait that has no time-out.
            while not crawling.done():
                wait([crawling], timeout=0.2)
            return crawling.result()
        finally:
            run.cancel()


@dataclass
class _Run:
    root: Path
    options: CrawlOptions
    advance: Callable[[int], None]
    _task: asyncio.Task[object] | None = None

    async def all(self, targets: list[Target]) -> list[SourceReport]:
        self._task = asyncio.current_task()
        room = asyncio.Semaphore(MOST_SOURCES_AT_ONCE)
        browsers = asyncio.Semaphore(MOST_BROWSERS_AT_ONCE)
        turns = {target.source.name: asyncio.Lock() for target in targets}
        with Workspace(self.root) as workspace:

            async def in_turn(target: Target) -> SourceReport:
                async with turns[target.source.name], browsers if target.source.browser else room:
                    try:
                        return await self._one(workspace, target)
                    except (OSError, MemoryError, sqlite3.Error):
                        # The fault is this machine's, so the other sites would meet it too.
                        raise
                    except Exception as error:
                        if len(targets) == 1:
                            raise
                        broke = f"fetching: {str(error).rstrip('.')}"
                        return SourceReport(source=target.source.name, broke=broke)

            crawls = [asyncio.create_task(in_turn(target)) for target in targets]
            await asyncio.gather(*crawls, return_exceptions=True)
        return [crawl.result() for crawl in crawls]

    def cancel(self) -> None:
        if self._task:
            with suppress(RuntimeError):
                self._task.get_loop().call_soon_threadsafe(self._task.cancel)

    async def _one(self, workspace: Workspace, target: Target) -> SourceReport:
        source = target.source
        if source.browser:
            require_extra("browser", f"Crawling {source.name} with a browser")
        crawler = Crawler(SourceSpider, scrapy_settings(source, self.options))
        try:
            await crawler.crawl_async(workspace, target, self.options, self.advance)
        finally:
            await crawler.stop_async(mode="fast")
            if isinstance(crawler.spider, SourceSpider):
                await crawler.spider.finish()
        return _report(cast(SourceSpider, crawler.spider))


def _report(spider: SourceSpider) -> SourceReport:
    if spider.crash:
        raise spider.crash
    report, discovery = spider.frontier.conclude(), spider.discovery
    report.ways = discovery.ways
    report.notes = list(dict.fromkeys([*discovery.notes, *discovery.failures]))
    if not spider.browser and (reasons.JAVASCRIPT in report.dropped or discovery.met_a_shell):
        command = f"curate crawl {report.source} --browser"
        report.notes.append(f"its pages are drawn by JavaScript: try `{command}`")
    report.complete = discovery.is_complete and not (report.waiting or spider.gave_up)
    report.broke = _broken_step(report, spider)
    return report


def _broken_step(report: SourceReport, spider: SourceSpider) -> str | None:
    if spider.gave_up:
        words = reasons.explain(spider.gave_up)
        return f"{_step(spider.gave_up)}: stopped, since page after page gave nothing ({words})"
    if report.stored or report.known:
        return None
    for reason in report.dropped:
        if reason not in (reasons.OUT_OF_PERIOD, reasons.SKIPPED):
            return f"{_step(reason)}: no page gave an article ({reasons.explain(reason)})"
    if report.dropped or report.ways:
        return None
    failures = spider.discovery.failures or ["no listing, feed, sitemap or API lists an article"]
    return f"discovery: {failures[0]}"


def _step(reason: str) -> str:
    return "extraction" if reason in _FROM_THE_PAGE else "fetching"
