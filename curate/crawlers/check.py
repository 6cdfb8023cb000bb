"""Trying sources on a few pages each, in a scratch workspace."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from curate.crawlers.claim_apis.feeds import google_key
from curate.crawlers.crawl import CrawlFailed, crawl
from curate.crawlers.sources import FOLDER, declared_sources
from curate.schemas.crawls import PAGES_TO_TRY, CrawlReport, SourceReport
from curate.schemas.errors import UsageError
from curate.schemas.sources import Source
from curate.store.crawls import ways_of_rows
from curate.store.workspace import SETTINGS_FILE, Workspace
from curate.text import language_files


def check_sources(
    workspace: Workspace, sources: Sequence[str] = (), *, pages: int = PAGES_TO_TRY, **settings: Any
) -> CrawlReport:
    """Check the named sources, or all. Nothing is stored. Raises CrawlFailed if any is broken."""
    declared = {source.name: source for source in declared_sources(workspace)}
    if settings.get("base_url") and not sources:
        raise UsageError("--base-url is the mirror of one site. Name its source.")
    names = sources or [name for name in declared if google_key() or name != "google-factcheck"]
    query = "video" if "google-factcheck" in names else None
    with tempfile.TemporaryDirectory(prefix="curate-check-") as folder, _copy(workspace, folder) as scratch:
        try:
            report = crawl(scratch, names, limit=pages, query=query, **settings)
        except CrawlFailed as failed:
            report = failed.report
        for one in report.sources:
            _add_fields(scratch, one, declared.get(one.source))
    if any(one.broke for one in report.sources):
        raise CrawlFailed(report)
    return report


def _copy(workspace: Workspace, folder: str) -> Workspace:
    """A workspace with the same declarations, languages and settings, and no rows."""
    for name in (FOLDER, language_files.FOLDER):
        with suppress(FileNotFoundError):
            shutil.copytree(workspace.root / name, Path(folder, name))
    with suppress(FileNotFoundError):
        shutil.copy(workspace.root / SETTINGS_FILE, folder)
    return Workspace(folder)


def _add_fields(scratch: Workspace, report: SourceReport, source: Source | None) -> None:
    """Add the way that gave each field, and name the selectors that the crawl had to do without."""
    ways: dict[str, Counter[str]] = {}
    for found_by in ways_of_rows(scratch, report.source):
        for field, way in found_by.items():
            ways.setdefault(field, Counter())[way] += 1
    report.found_by = {field: counts.most_common(1)[0][0] for field, counts in ways.items()}
    if report.stored and source:
        for field, selector in source.selectors.model_dump(exclude={"remove"}, exclude_none=True).items():
            if not {"selector", "json-ld", "microdata"}.intersection(ways.get(field, ())):
                report.notes.append(f"the {field} selector {selector!r} gave nothing")
    if report.stored and "published" not in ways:
        report.notes.append("no page gave a date")
