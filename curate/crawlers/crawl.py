"""Crawling sources into a workspace."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from curate.console.signatures import validated
from curate.console.terminal import progress
from curate.crawlers import reasons
from curate.crawlers.network.addresses import proxy_of
from curate.crawlers.network.manners import user_agent
from curate.crawlers.plan import CrawlOptions, Target, period_of, plan_targets, read_urls, sites_of_language
from curate.crawlers.replay import replay_source
from curate.crawlers.sources import is_declared
from curate.crawlers.urls import web_address
from curate.crawlers.verdicts import settle_verdicts
from curate.schemas.errors import CurateError, UsageError, require_extra
from curate.schemas.sources import CrawlReport, CrawlSettings, SourceKind, SourceReport
from curate.store import crawls
from curate.store.workspace import SETTINGS_FILE, Workspace

FACT_CHECKERS_SHARE_OF_REVIEWS = 0.25
UNKNOWN_RATINGS_NAMED = 3


class CrawlFailed(CurateError):
    """A source gave no article. What the others gave is stored, and `report` has every count."""

    def __init__(self, report: CrawlReport) -> None:
        self.report = report
        broken = [f"{source.source} broke at {source.broke}." for source in report.sources if source.broke]
        super().__init__("\n".join([*broken, "`curate sources check NAME` tries one source on a few pages."]))


def crawl(
    workspace: Workspace, sources: str | Sequence[str] = (), *, publishers: Sequence[str] = (), **given: Any
) -> CrawlReport:
    """Fetch what is new of each source: a declared name or any site's URL. It takes `CrawlSettings`."""
    settings: CrawlSettings = validated(CrawlSettings, {"publisher": publishers, **given})
    names = [sources] if isinstance(sources, str) else sources
    if not names and settings.urls is None and settings.lang:
        if settings.kind:
            raise UsageError("--kind describes one site. Name it.")
        names = sites_of_language(workspace, settings.lang)
    if not names and settings.urls is None:
        raise UsageError(
            "Name a source or a site, as in `curate crawl jachai`, or give --lang. "
            "`curate sources` lists them."
        )
    mirror = web_address(settings.base_url) if settings.base_url is not None else None
    period = period_of(settings.since, settings.until)
    options = CrawlOptions(
        period,
        settings.limit,
        mirror,
        settings.delay,
        settings.timeout,
        user_agent(workspace),
        settings.refresh,
    )
    urls = None if settings.urls is None else read_urls(settings.urls)
    targets = plan_targets(workspace, names, urls, settings.kind, settings.lang)
    apis = [target for target in targets if target.source.is_api]
    sites = [target for target in targets if not target.source.is_api]
    if (settings.publisher or settings.query) and not apis:
        raise UsageError("--publisher and --query filter the sources google-factcheck and datacommons.")
    for target in sites:
        proxy_of(mirror or target.source.url)
    if settings.browser:
        require_extra("browser", "--browser")
    before = _row_states(workspace, targets)
    reports: list[SourceReport] = []
    if apis:
        from curate.crawlers.claim_apis import checked_filter, read_claim_api

        wanted = checked_filter(workspace, apis, settings.lang, settings.publisher, settings.query)
        reports += [read_claim_api(workspace, target, options, wanted) for target in apis]
    if sites:
        from curate.crawlers.engine import crawl_sites

        sites = [_with_kind_applied(workspace, target) for target in sites]
        asked = [_with_browser(target) for target in sites] if settings.browser else sites
        with progress("Crawling pages") as advance:
            reports += crawl_sites(workspace.root, asked, options, advance)
        sites = [_with_kind_inferred(workspace, target) for target in sites]
    return _concluded(workspace, [*apis, *sites], reports, before)


def replay(
    workspace: Workspace,
    sources: str | Sequence[str] = (),
    *,
    kind: SourceKind | None = None,
    cluster: str | None = None,
) -> CrawlReport:
    """Extract the sources' archived pages again, or every source's. Labels that people gave stay."""
    names = [sources] if isinstance(sources, str) else sources
    if kind and not names:
        raise UsageError("--kind describes one site. Name it.")
    names = names or crawls.crawled_sources(workspace)
    if not names or not workspace.exists:
        raise UsageError("Nothing has been crawled in this workspace, so there is no archive to replay.")
    targets = plan_targets(workspace, names, kind=kind)
    before = _row_states(workspace, targets)
    return _concluded(
        workspace, targets, [_replayed(workspace, target, cluster) for target in targets], before
    )


def _replayed(workspace: Workspace, target: Target, cluster: str | None) -> SourceReport:
    """An API has no archive, but its ratings are mapped again."""
    source = target.source
    report = SourceReport(source=source.name) if source.is_api else replay_source(workspace, target, cluster)
    if report.found and not is_declared(workspace, source.name):
        crawls.remember_source(workspace, source)
    return report


def _row_states(workspace: Workspace, targets: list[Target]) -> dict[str, dict[int, int]]:
    return {target.source.name: crawls.row_states(workspace, target.source.name) for target in targets}


def _with_browser(target: Target) -> Target:
    return replace(target, source=target.source.model_copy(update={"browser": True}))


def _with_kind_applied(workspace: Workspace, target: Target) -> Target:
    """An undeclared site that is given another kind has its earlier rows made again."""
    source = target.source
    if not is_declared(workspace, source.name):
        if crawls.undeclared_sources(workspace).get(source.name, source).kind != source.kind:
            replay_source(workspace, target)
        crawls.remember_source(workspace, source)
    return target


def _with_kind_inferred(workspace: Workspace, target: Target) -> Target:
    """Where many pages carry ClaimReview, the others are debunks too, and must not pass for articles."""
    source = target.source
    if source.kind or is_declared(workspace, source.name):
        return target
    if crawls.share_of_fact_checks(workspace, source.name) < FACT_CHECKERS_SHARE_OF_REVIEWS:
        return target
    checker = source.model_copy(update={"kind": "fact-checker"})
    return _with_kind_applied(workspace, replace(target, source=checker))


def _concluded(
    workspace: Workspace,
    targets: list[Target],
    reports: list[SourceReport],
    before: dict[str, dict[int, int]],
) -> CrawlReport:
    concluded = []
    for target, report in zip(targets, reports, strict=True):
        source, notes = target.source, list(report.notes)
        if workspace.exists and (unknown := settle_verdicts(workspace, source, target.ratings)):
            named = ", ".join(repr(rating[:40]) for rating in unknown[:UNKNOWN_RATINGS_NAMED])
            notes.append(
                f"unknown ratings give no label ({len(unknown):,}, such as {named}): add them under "
                f"[ratings] in {SETTINGS_FILE}, then run `curate crawl --replay {source.name}`"
            )
        labels = crawls.label_counts(workspace, source.name)
        if source.kind is None and labels.get("unlabelled"):
            notes.append(
                "nothing is presumed of this site: run again with --kind news, satire or fact-checker"
            )
        after = crawls.row_states(workspace, source.name)
        counts = {
            "dropped": {reasons.explain(code): count for code, count in report.dropped.items()},
            "changed": sum(after.get(seq) != state for seq, state in before[source.name].items()),
            "funnel": crawls.funnel(workspace, source.name),
        }
        concluded.append(report.model_copy(update={**counts, "labels": labels, "notes": notes}))
    result = CrawlReport(sources=concluded)
    if any(report.broke for report in concluded):
        raise CrawlFailed(result)
    return result
