from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from curate.console.options import AsJson, Cluster, workspace_of
from curate.console.terminal import show_json
from curate.schemas.errors import UsageError

if TYPE_CHECKING:
    from curate.schemas.sources import CrawlReport

app = typer.Typer()
sources_app = typer.Typer()
app.add_typer(sources_app, name="sources")

BaseUrl = Annotated[
    str | None, typer.Option(metavar="URL", help="Fetch from this mirror, and from nowhere else.")
]
Delay = Annotated[
    float | None,
    typer.Option(
        metavar="S", help="Least seconds between requests (usually 1). robots.txt can ask for more."
    ),
]
Timeout = Annotated[float, typer.Option(metavar="S", help="Seconds to wait for one reply.")]


@app.command()
def crawl(
    context: typer.Context,
    sources: Annotated[
        list[str] | None,
        typer.Argument(metavar="SOURCE...", help="Names from `curate sources`, or sites' URLs."),
    ] = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", help="Store at most N new pages a source.")
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Only from this day on.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="Only up to this day.")] = None,
    base_url: BaseUrl = None,
    delay: Delay = None,
    timeout: Timeout = 30,
    urls: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Fetch these pages: one address a line, or a table.")
    ] = None,
    kind: Annotated[
        Literal["fact-checker", "satire", "news"] | None, typer.Option(help="What an undeclared site is.")
    ] = None,
    lang: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="An undeclared site's language, or the one to take from an API."),
    ] = None,
    publisher: Annotated[
        list[str] | None,
        typer.Option(metavar="HOST", help="From an API, only this fact-checker. Repeatable."),
    ] = None,
    query: Annotated[str | None, typer.Option(metavar="WORDS", help="From an API, only such claims.")] = None,
    replay: Annotated[
        bool, typer.Option("--replay", help="Extract again from the archive, with no network.")
    ] = False,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Collect claims and articles from fact-checkers, satire sites and newspapers."""
    from curate.crawlers import crawl as crawling
    from curate.crawlers.plan import read_urls

    workspace, names = workspace_of(context), sources or []
    if replay:
        if any(option is not None for option in (limit, since, until, urls, publisher, query)):
            raise UsageError(
                "--replay reads a source's whole archive. Leave out the options that choose pages."
            )
        _report(lambda: crawling.replay(workspace, names, kind=kind, cluster=cluster), as_json)
        return
    if cluster:
        raise UsageError(
            "--cluster spreads the extraction of --replay. A crawl runs on one machine, to stay polite."
        )
    _report(
        lambda: crawling.crawl(
            workspace,
            names,
            limit=limit,
            since=since,
            until=until,
            base_url=base_url,
            delay=delay,
            timeout=timeout,
            urls=read_urls(urls) if urls else None,
            kind=kind,
            lang=lang,
            publishers=publisher or (),
            query=query,
        ),
        as_json,
    )


@sources_app.callback(invoke_without_command=True)
def list_sources(context: typer.Context, as_json: AsJson = False) -> None:
    """List the declared sources, and what each was checked against."""
    if context.invoked_subcommand:
        context.meta["json"] = as_json
        return
    from curate.crawlers.display import show_sources
    from curate.crawlers.sources import declared_sources

    sources = declared_sources(workspace_of(context))
    if as_json:
        show_json({"sources": [source.model_dump(mode="json") for source in sources]})
    else:
        show_sources(sources)


@sources_app.command()
def check(
    context: typer.Context,
    sources: Annotated[
        list[str] | None, typer.Argument(metavar="[SOURCE]...", help="By default, all.")
    ] = None,
    pages: Annotated[
        int, typer.Option("--pages", "--limit", metavar="N", min=1, help="Pages to try a source.")
    ] = 3,
    base_url: BaseUrl = None,
    delay: Delay = None,
    timeout: Timeout = 30,
    as_json: AsJson = False,
) -> None:
    """Try a few pages of each source and say which step broke. Nothing is stored."""
    from curate.crawlers.check import check_sources

    workspace = workspace_of(context)
    _report(
        lambda: check_sources(
            workspace, sources or [], pages=pages, base_url=base_url, delay=delay, timeout=timeout
        ),
        as_json or context.meta["json"],
        is_check=True,
    )


@app.command()
def extract(
    context: typer.Context,
    files: Annotated[
        list[Path], typer.Argument(metavar="PAGE.html...", help="Saved pages, plain or gzipped.")
    ],
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="The page's address, which chooses the source.")
    ] = None,
    source: Annotated[str | None, typer.Option(metavar="NAME", help="Use this source's declaration.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show what a crawl would take from saved pages, and which way gave each field."""
    from curate.crawlers.display import show_page
    from curate.crawlers.saved_pages import extract_pages

    pages = extract_pages(workspace_of(context), files, url=url, source=source)
    if as_json:
        show_json({"pages": [page.model_dump(mode="json") for page in pages]})
    else:
        for page in pages:
            show_page(page)


def _report(run: Callable[[], "CrawlReport"], as_json: bool, *, is_check: bool = False) -> None:
    """The counts are shown when a source broke, too."""
    from curate.crawlers.crawl import CrawlFailed
    from curate.crawlers.display import show_crawl

    failure = None
    try:
        report = run()
    except CrawlFailed as failed:
        report, failure = failed.report, failed
    if as_json:
        show_json(report)
    else:
        show_crawl(report, is_check=is_check)
    if failure:
        raise failure
