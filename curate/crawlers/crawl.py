"""Crawling sources into a workspace."""

from collections.abc import Sequence
from typing import Any

from curate.console.signatures import validated
from curate.console.terminal import progress
from curate.crawlers import reasons
from curate.crawlers.network.addresses import proxy_of
from curate.crawlers.options import checked_options
from curate.crawlers.plan import Target, plan_targets, sites_of_language
from curate.crawlers.replay import replay_source
from curate.crawlers.sources import is_declared
from curate.crawlers.verdicts import settle_verdicts
from curate.schemas.crawls import CrawlReport, CrawlSettings, SourceReport
from curate.schemas.errors import CurateError, UsageError, require_extra
from curate.schemas.sources import SourceKind
from curate.store import crawls
from curate.store.workspace import SETTINGS_FILE, Workspace

FACT_CHECKERS_SHARE_OF_REVIEWS = 0.25
UNKNOWN_RATINGS_NAMED = 3
_KIND_OF_ONE_SITE = "--kind describes one site. Name it."

_RowStates = dict[str, dict[int, int]]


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
    options = checked_options(workspace, validated(CrawlSettings, {"publisher": publishers, **given}))
    names = [sources] if isinstance(sources, str) else sources
    if not names and options.urls is None:
        if not options.lang:
            raise UsageError(
                "Name a source or a site, as in `curate crawl jachai`, or give --lang. "
                "`curate sources` lists them."
            )
        if options.kind:
            raise UsageError(_KIND_OF_ONE_SITE)
        names = sites_of_language(workspace, options.lang)
    targets = plan_targets(workspace, names, options.urls, options.kind, options.lang)
    apis = [target for target in targets if target.source.is_api]
    sites = [target for target in targets if not target.source.is_api]
    if (options.publisher or options.query) and not apis:
        raise UsageError("--publisher and --query filter the sources google-factcheck and datacommons.")
    for target in sites:
        proxy_of(options.base_url or target.source.url)
    if options.browser:
        require_extra("browser", "--browser")
    before = _row_states(workspace, targets)
    reports: list[SourceReport] = []
    if apis:
        from curate.crawlers.claim_apis.intake import read_claim_apis

        reports += read_claim_apis(workspace, apis, options)
    if sites:
        from curate.crawlers.engine import crawl_sites

        for target in sites:
            _apply_kind(workspace, target)
        asked = [target.updated(browser=True) for target in sites] if options.browser else sites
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
        raise UsageError(_KIND_OF_ONE_SITE)
    names = names or crawls.crawled_sources(workspace)
    if not names or not workspace.exists:
        raise UsageError("Nothing has been crawled in this workspace, so there is no archive to replay.")
    targets = plan_targets(workspace, names, kind=kind)
    before = _row_states(workspace, targets)
    reports = [_replayed(workspace, target, cluster) for target in targets]
    return _concluded(workspace, targets, reports, before)


def _replayed(workspace: Workspace, target: Target, cluster: str | None) -> SourceReport:
    """An API has no archive, but its ratings are mapped again."""
    source = target.source
    report = SourceReport(source=source.name) if source.is_api else replay_source(workspace, target, cluster)
    if report.found and not is_declared(workspace, source.name):
        crawls.remember_source(workspace, source)
    return report


def _row_states(workspace: Workspace, targets: list[Target]) -> _RowStates:
    return {target.source.name: crawls.row_states(workspace, target.source.name) for target in targets}


def _apply_kind(workspace: Workspace, target: Target) -> None:
    """An undeclared site that is given another kind has its earlier rows made again."""
    source = target.source
    if not is_declared(workspace, source.name):
        if crawls.undeclared_sources(workspace).get(source.name, source).kind != source.kind:
            replay_source(workspace, target)
        crawls.remember_source(workspace, source)


def _with_kind_inferred(workspace: Workspace, target: Target) -> Target:
    """Where many pages carry ClaimReview, the others are debunks too, and must not pass for articles."""
    source = target.source
    if source.kind or is_declared(workspace, source.name):
        return target
    if crawls.share_of_fact_checks(workspace, source.name) < FACT_CHECKERS_SHARE_OF_REVIEWS:
        return target
    checker = target.updated(kind="fact-checker")
    _apply_kind(workspace, checker)
    return checker


def _concluded(
    workspace: Workspace, targets: list[Target], reports: list[SourceReport], before: _RowStates
) -> CrawlReport:
    for target, report in zip(targets, reports, strict=True):
        source = target.source
        if workspace.exists and (unknown := settle_verdicts(workspace, source, target.ratings)):
            named = ", ".join(repr(rating[:40]) for rating in unknown[:UNKNOWN_RATINGS_NAMED])
            report.notes.append(
                f"unknown ratings give no label ({len(unknown):,}, such as {named}): add them under "
                f"[ratings] in {SETTINGS_FILE}, then run `curate crawl --replay {source.name}`"
            )
        report.labels = crawls.label_counts(workspace, source.name)
        if source.kind is None and report.labels.get("unlabelled"):
            report.notes.append(
                "nothing is presumed of this site: run again with --kind news, satire or fact-checker"
            )
        after = crawls.row_states(workspace, source.name)
        report.changed = sum(after.get(seq) != state for seq, state in before[source.name].items())
        report.dropped = {reasons.explain(code): count for code, count in report.dropped.items()}
        report.funnel = crawls.funnel(workspace, source.name)
    if any(report.broke for report in reports):
        raise CrawlFailed(CrawlReport(sources=reports))
    return CrawlReport(sources=reports)
