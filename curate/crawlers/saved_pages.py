"""What a crawl would take from pages that are saved on disk."""

import gzip
import zlib
from collections.abc import Iterable
from pathlib import Path

from curate.crawlers.extraction import markup
from curate.crawlers.extraction.page import Extractor
from curate.crawlers.extraction.structured import address_of, read_structured
from curate.crawlers.ratings import Ratings
from curate.crawlers.reasons import Refused, explain
from curate.crawlers.sources import declared_sources, named_source, source_at
from curate.crawlers.urls import is_web_address, web_address
from curate.schemas.crawls import Lead, Page
from curate.schemas.errors import UsageError
from curate.schemas.limits import LARGEST_PAGE, MOST_TAGS_IN_A_PAGE
from curate.schemas.sources import Source
from curate.store.workspace import Workspace

_NO_SITE = Source(name="", url="https://unknown.invalid")


def extract_pages(
    workspace: Workspace, files: Iterable[Path | str], *, url: str | None = None, source: str | None = None
) -> list[Page]:
    """`url` or `source` chooses the declaration. With neither, the address that each page states does."""
    url = web_address(url) if url is not None else None
    named = named_source(workspace, source) if source else None
    declared = [] if named else declared_sources(workspace)
    extractors: dict[str, Extractor] = {}
    pages = []
    for path in map(Path, files):
        content = _content(path)
        try:
            root = markup.parse(content)
        except Refused as refused:
            limits = f"{LARGEST_PAGE >> 20} MB or {MOST_TAGS_IN_A_PAGE:,} tags"
            raise UsageError(f"{path} is past the limit for a page, which is {limits}.") from refused
        address = url or _stated_address(root)
        site = named or (source_at(address, declared, workspace) if address else _NO_SITE)
        if site.name not in extractors:
            extractors[site.name] = Extractor(site, Ratings.of(workspace, site))
        page = extractors[site.name].read(root, content, Lead(url=address or ""))
        shown = {"source": site.name or None, "dropped": page.dropped and explain(page.dropped)}
        pages.append(page.model_copy(update={"file": str(path), **shown}))
    return pages


def _content(path: Path) -> bytes:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            content = file.read(LARGEST_PAGE + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UsageError(f"{path} is not a whole gzip file: {error}.") from error
    if b"<" not in content:
        raise UsageError(f"{path} holds no HTML. Save the page from a browser as 'Web page, HTML only'.")
    return content


def _stated_address(root: markup.Element) -> str | None:
    found = read_structured(root)
    items = (address_of(item) for _, item in (*found.reviews, *found.articles))
    stated = filter(None, (found.canonical, found.meta.get("og:url"), *items))
    return next(filter(is_web_address, map(str.strip, stated)), None)
