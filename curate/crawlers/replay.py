"""Extracting a source's pages again from the archive, with no network."""

from collections.abc import Iterator
from functools import partial

from curate.cluster import map_batches
from curate.console.terminal import progress
from curate.crawlers import reasons
from curate.crawlers.archive import FOLDER, read_member, unpack
from curate.crawlers.extraction.page import Extractor
from curate.crawlers.frontier import Frontier, PageResult
from curate.crawlers.plan import Target
from curate.crawlers.reading import read_page
from curate.crawlers.urls import Site
from curate.schemas.crawls import ArchivePlace, Lead, Period, SourceReport
from curate.store.pages import archived_pages, count_archived
from curate.store.workspace import Workspace

PAGES_A_BATCH = 64

_Batch = list[tuple[Lead, ArchivePlace, bytes]]


def replay_source(workspace: Workspace, target: Target, cluster: str | None = None) -> SourceReport:
    source = target.source
    frontier = Frontier(workspace, source, Period())
    total = count_archived(workspace.db, source.name)
    extract = partial(_extract_batch, Extractor(source, target.ratings))
    with progress(f"Extracting {source.name} again", total) as advance:
        for results in map_batches(extract, _batches(workspace, source.name), cluster):
            frontier.save(results, again=True)
            advance(len(results))
    report = frontier.conclude()
    report.ways = ["archive"]
    if not total:
        report.broke = f"archive: {FOLDER}/{source.name} holds no article page"
    elif not (report.stored or report.known):
        report.broke = f"extraction: no page gave an article ({reasons.explain(next(iter(report.dropped)))})"
    return report


def _batches(workspace: Workspace, source: str) -> Iterator[_Batch]:
    root = workspace.root
    for batch in archived_pages(workspace.db, source, PAGES_A_BATCH):
        yield [(page.lead, page.place, read_member(root, page.place)) for page in batch if page.place]


def _extract_batch(extractor: Extractor, batch: _Batch) -> list[PageResult]:
    site = Site(extractor.source)
    results = []
    for lead, place, member in batch:
        archived = unpack(member)
        page = read_page(extractor, site, lead, *archived) if archived else reasons.NOT_IN_ARCHIVE
        results.append(PageResult(lead, page, place))
    return results
