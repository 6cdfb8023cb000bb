"""Extracting a source's pages again from the archive, with no network."""

import zlib
from collections.abc import Iterator
from functools import partial

from curate.cluster import map_batches
from curate.console.terminal import progress
from curate.crawlers.archive import FOLDER, Place, read_member, unpack
from curate.crawlers.extraction.page import Extractor
from curate.crawlers.frontier import Frontier, Outcome, tally
from curate.crawlers.plan import Target
from curate.crawlers.reading import read_page
from curate.crawlers.urls import Site
from curate.schemas.sources import Lead, Period, SourceReport
from curate.store.workspace import Workspace

PAGES_A_BATCH = 64
NOT_IN_ARCHIVE = "missing from the archive"

_Batch = list[tuple[Lead, Place, bytes]]


def replay_source(workspace: Workspace, target: Target, cluster: str | None = None) -> SourceReport:
    source = target.source
    frontier = Frontier(workspace, source, Period())
    (total,) = workspace.db.execute(
        "SELECT count(archive_file) FROM pages WHERE source = ?", [source.name]
    ).fetchone()
    extract = partial(_extract_batch, Extractor(source, target.ratings))
    with progress(f"Extracting {source.name} again", total) as advance:
        for outcomes in map_batches(extract, _batches(workspace, source.name), cluster):
            frontier.save(outcomes, again=True)
            advance(len(outcomes))
    report = tally(source, frontier.fates.values(), frontier.new_rows)
    broke = None
    if not total:
        broke = f"archive: {FOLDER}/{source.name} holds no article page"
    elif not (report.stored or report.known):
        broke = f"extraction: no page gave an article ({next(iter(report.dropped))})"
    return report.model_copy(update={"ways": ["archive"], "broke": broke})


def _batches(workspace: Workspace, source: str) -> Iterator[_Batch]:
    last = 0
    while rows := workspace.db.execute(
        # The plus makes SQLite go by seq, where the index of sources would sort all rows for each batch.
        """SELECT seq, lead, archive_file, archive_offset, archive_length FROM pages
        WHERE +source = ? AND archive_file IS NOT NULL AND seq > ? ORDER BY seq LIMIT ?""",
        (source, last, PAGES_A_BATCH),
    ).fetchall():
        last = rows[-1][0]
        places = ((Lead.model_validate_json(lead), Place(*place)) for _, lead, *place in rows)
        yield [(lead, place, _member(workspace, place)) for lead, place in places]


def _member(workspace: Workspace, place: Place) -> bytes:
    try:
        return read_member(workspace.root, place)
    except FileNotFoundError:
        return b""


def _extract_batch(extractor: Extractor, batch: _Batch) -> list[Outcome]:
    site = Site(extractor.source)
    outcomes = []
    for lead, place, member in batch:
        try:
            url, content_type, content = unpack(member)
        except (OSError, EOFError, StopIteration, zlib.error):
            outcomes.append(Outcome(lead, NOT_IN_ARCHIVE, place))
        else:
            outcomes.append(
                Outcome(lead, read_page(extractor, site, lead, url, content, content_type), place)
            )
    return outcomes
