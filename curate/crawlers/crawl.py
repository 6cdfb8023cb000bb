"""Crawling sources into a workspace."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date

from curate.console.terminal import progress
from curate.crawlers.network.manners import DEFAULT_TIMEOUT, user_agent
from curate.crawlers.plan import CrawlOptions, Target, period_of, plan_targets
from curate.crawlers.replay import replay_source
from curate.crawlers.rows import batch_of
from curate.crawlers.sources import is_declared, remember, undeclared_sources
from curate.crawlers.urls import web_address
from curate.crawlers.verdicts import label_counts, settle_verdicts
from curate.schemas.errors import CurateError, UsageError
from curate.schemas.sources import CrawlReport, Source, SourceKind, SourceReport
from curate.store.workspace import SETTINGS_FILE, Workspace

FACT_CHECKERS_SHARE_OF_REVIEWS = 0.25
UNKNOWN_RATINGS_NAMED = 3


class CrawlFailed(CurateError):
    """A source gave no article. What the others gave is stored, and `report` has every count."""

    def __init__(self, report: CrawlReport) -> None:
        self.report = report
        broken = [f"{source.source} broke at {source.broke}." for source in report.sources if source.broke]
        super().__init__("\n".join([*broken, "docs/crawling.md says what to do for each step."]))


def crawl(
    workspace: Workspace,
    sources: str | Sequence[str] = (),
    *,
    limit: int | None = None,
    since: date | str | None = None,
    until: date | str | None = None,
    base_url: str | None = None,
    delay: float | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    urls: Iterable[str] | None = None,
    kind: SourceKind | None = None,
    lang: str | None = None,
    publishers: Sequence[str] = (),
    query: str | None = None,
) -> CrawlReport:
    """Fetch what is new of each source, which is a declared name or any site's URL.

    `limit` counts each source's new pages. `urls` takes the place of discovery. `kind` and `lang` describe
    undeclared sites; `lang`, `publishers` and `query` filter the fact-check APIs.
    """
    names = [sources] if isinstance(sources, str) else sources
    if not names and urls is None:
        raise UsageError("Name a source or a site, as in `curate crawl jachai`. `curate sources` lists them.")
    mirror = web_address(base_url) if base_url is not None else None
    options = CrawlOptions(period_of(since, until), limit, mirror, delay, timeout, user_agent(workspace))
    targets = plan_targets(workspace, names, urls, kind, lang)
    apis = [target for target in targets if target.source.is_api]
    sites = [target for target in targets if not target.source.is_api]
    if (publishers or query) and not apis:
        raise UsageError("--publisher and --query filter the sources google-factcheck and datacommons.")
    reports: list[SourceReport] = []
    if apis:
        from curate.crawlers.claim_apis import checked_filter, read_claim_api

        wanted = checked_filter(workspace, apis, lang, publishers, query)
        reports += [read_claim_api(workspace, target, options, wanted) for target in apis]
    if sites:
        from curate.crawlers.engine import crawl_sites

        sites = [_with_kind_applied(workspace, target) for target in sites]
        with progress("Crawling pages") as advance:
            reports += crawl_sites(workspace.root, sites, options, advance)
        sites = [_with_kind_inferred(workspace, target) for target in sites]
    return _concluded(workspace, [*apis, *sites], reports)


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
    crawled = "SELECT source FROM pages UNION SELECT source FROM articles WHERE batch = 'crawl:' || source"
    names = names or [name for (name,) in workspace.db.execute(crawled)]
    if not names or not workspace.exists:
        raise UsageError("Nothing has been crawled in this workspace, so there is no archive to replay.")
    targets = plan_targets(workspace, names, kind=kind)
    return _concluded(workspace, targets, [_replayed(workspace, target, cluster) for target in targets])


def _replayed(workspace: Workspace, target: Target, cluster: str | None) -> SourceReport:
    """An API has no archive, but its ratings are mapped again."""
    source = target.source
    before = _row_states(workspace, source)
    report = SourceReport(source=source.name) if source.is_api else replay_source(workspace, target, cluster)
    if report.found and not is_declared(workspace, source.name):
        remember(workspace, source)
    settle_verdicts(workspace, source, target.ratings)
    after = _row_states(workspace, source)
    return report.model_copy(update={"changed": sum(after[seq] != state for seq, state in before.items())})


def _row_states(workspace: Workspace, source: Source) -> dict[int, int]:
    rows = workspace.db.execute(
        "SELECT seq, revision, published, topic, rating, given_label, dropped FROM articles WHERE source = ?",
        [source.name],
    )
    return {row[0]: hash(row) for row in rows}


def _with_kind_applied(workspace: Workspace, target: Target) -> Target:
    """An undeclared site that is given another kind has its earlier rows made again."""
    source = target.source
    if not is_declared(workspace, source.name):
        earlier = next(
            (known for known in undeclared_sources(workspace) if known.name == source.name), source
        )
        if earlier.kind != source.kind:
            replay_source(workspace, target)
        remember(workspace, source)
    return target


def _with_kind_inferred(workspace: Workspace, target: Target) -> Target:
    """Where many pages carry ClaimReview, the others are debunks too, and must not pass for articles."""
    source = target.source
    if source.kind or is_declared(workspace, source.name):
        return target
    (share,) = workspace.db.execute(
        "SELECT 1.0 * count(DISTINCT CASE kind WHEN 'claim' THEN url END) / count(DISTINCT url) "
        "FROM articles WHERE source = ? AND batch = ?",
        (source.name, batch_of(source.name)),
    ).fetchone()
    if (share or 0) < FACT_CHECKERS_SHARE_OF_REVIEWS:
        return target
    checker = source.model_copy(update={"kind": "fact-checker"})
    return _with_kind_applied(workspace, replace(target, source=checker))


def _concluded(workspace: Workspace, targets: list[Target], reports: list[SourceReport]) -> CrawlReport:
    concluded = []
    for target, report in zip(targets, reports, strict=True):
        source, notes = target.source, list(report.notes)
        if workspace.exists and (unknown := settle_verdicts(workspace, source, target.ratings)):
            named = ", ".join(repr(rating[:40]) for rating in unknown[:UNKNOWN_RATINGS_NAMED])
            notes.append(
                f"unknown ratings give no label ({len(unknown):,}, such as {named}): add them under "
                f"[ratings] in {SETTINGS_FILE}, then run `curate crawl --replay {source.name}`"
            )
        labels = label_counts(workspace, source)
        if source.kind is None and labels.get("unlabelled"):
            notes.append(
                "nothing is presumed of this site: run again with --kind news, satire or fact-checker"
            )
        concluded.append(report.model_copy(update={"labels": labels, "notes": notes}))
    result = CrawlReport(sources=concluded)
    if any(report.broke for report in concluded):
        raise CrawlFailed(result)
    return result
