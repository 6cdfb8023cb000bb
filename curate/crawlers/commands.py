from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from curate.console.results import Result
from curate.console.terminal import say
from curate.crawlers import display
from curate.schemas.crawls import PAGES_TO_TRY, CrawlReport, CrawlSettings, FetchSettings, PageList
from curate.schemas.errors import UsageError
from curate.schemas.options import Cluster, Option
from curate.schemas.sources import SourceList
from curate.store.workspace import Workspace

_NOT_FOR_A_REPLAY = {"limit", "since", "until", "urls", "publisher", "query", "refresh", "browser"}


def crawl(
    workspace: Workspace,
    sources: Annotated[
        list[str] | None, Option("Names from `curate sources`, or sites' URLs.", "SOURCE...")
    ] = None,
    *,
    settings: CrawlSettings,
    replay: Annotated[bool, Option("Extract again from the archive, with no network.")] = False,
    cluster: Cluster = None,
) -> Result[CrawlReport]:
    """Collect claims and articles from fact-checkers, satire sites and newspapers."""
    from curate.crawlers import crawl as crawling

    if replay and settings.model_fields_set & _NOT_FOR_A_REPLAY:
        raise UsageError("--replay reads a source's whole archive. Leave out the options that choose pages.")
    if replay:
        return _reported(crawling.replay, workspace, sources or (), kind=settings.kind, cluster=cluster)
    if cluster:
        raise UsageError(
            "--cluster spreads the extraction of --replay. A crawl runs on one machine, to stay polite."
        )
    return _reported(crawling.crawl, workspace, sources or (), **dict(settings))


def sources(workspace: Workspace) -> Result[SourceList]:
    """List the declared sources, and what each was checked against."""
    from curate.crawlers.sources import declared_sources

    return Result(SourceList(sources=declared_sources(workspace)), display.show_sources, _rows)


def sources_check(
    workspace: Workspace,
    sources: Annotated[list[str] | None, Option("By default, all.", "[SOURCE]...")] = None,
    *,
    pages: Annotated[
        int, Option("Pages to try a source.", "N", ("--pages", "--limit"), min=1)
    ] = PAGES_TO_TRY,
    settings: FetchSettings,
) -> Result[CrawlReport]:
    """Try a few pages of each source and say which step broke. Nothing is stored."""
    from curate.crawlers.check import check_sources

    return _reported(check_sources, workspace, sources or (), is_check=True, pages=pages, **dict(settings))


def extract(
    workspace: Workspace,
    files: Annotated[list[Path], Option("Saved pages, plain or gzipped.", "PAGE.html...")],
    *,
    url: Annotated[str | None, Option("The page's address, which chooses the source.", "URL")] = None,
    source: Annotated[str | None, Option("Use this source's declaration.", "NAME")] = None,
) -> Result[PageList]:
    """Show what a crawl would take from saved pages, and which way gave each field."""
    from curate.crawlers.saved_pages import extract_pages

    pages = extract_pages(workspace, files, url=url, source=source)
    return Result(PageList(pages=pages), display.show_pages, _rows)


def _rows(record: CrawlReport | SourceList | PageList) -> Any:
    (rows,) = record.model_dump().values()
    return rows


def _reported(
    run: Callable[..., CrawlReport], workspace: Workspace, *given: Any, is_check: bool = False, **options: Any
) -> Result[CrawlReport]:
    """A source that broke gives the exit code 1, and the counts are still shown."""
    from curate.crawlers.crawl import CrawlFailed

    exit_code = 0
    try:
        report = run(workspace, *given, **options)
    except CrawlFailed as failed:
        say(f"Error: {failed}")
        report, exit_code = failed.report, failed.exit_code
    show = partial(display.show_crawl, workspace=workspace, is_check=is_check)
    return Result(report, show, _rows, exit_code=exit_code)
