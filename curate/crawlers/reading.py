"""Extracting a response or an archived record, where one bad page must not end the crawl."""

from html import escape

from curate.crawlers import reasons
from curate.crawlers.extraction.page import Extractor
from curate.crawlers.reasons import Refused
from curate.crawlers.urls import Site, looks_like_an_article, page_key
from curate.schemas.crawls import Lead, Page

_FROM_API = '<!doctype html><meta name="generator" content="curate, from an API">'


def read_page(
    extractor: Extractor, site: Site, lead: Lead, url: str, content: bytes, kind: str | None
) -> Page | str:
    """The page at `url`, where the lead's redirects ended, or the reason why it cannot be read."""
    if kind and not any(word in kind.lower() for word in ("html", "text/plain", "octet-stream")):
        return reasons.NOT_HTML
    if page_key(url) != page_key(lead.url) and not looks_like_an_article(url):
        return reasons.NOT_AN_ARTICLE
    if site.skips(url):
        return reasons.SKIPPED
    try:
        page = extractor(content, lead.model_copy(update={"url": site.canonical(url)}), kind)
    except Refused as refused:
        return refused.reason
    except Exception:
        # The page is archived, so `curate extract` on it shows the error and a replay can take it up.
        return reasons.UNREADABLE
    if content.startswith(_FROM_API.encode()):
        return page.model_copy(update={"found_by": dict.fromkeys(page.found_by, "api")})
    cards = [card.model_copy(update={"url": card.url and site.resolve(card.url, url)}) for card in page.cards]
    # A link such as "#" names no post.
    own = [card.model_copy(update={"url": None}) if card.url == url else card for card in cards]
    return page.model_copy(update={"cards": own})


def page_from_api(lead: Lead) -> bytes:
    """The article that an API gave in full, as a page that extraction and the archive can take."""
    return (
        f"{_FROM_API}<title>{escape(lead.headline or '')}</title>"
        f'<main itemscope itemtype="https://schema.org/Article"><div itemprop="articleBody">'
        f"{lead.content}</div></main>"
    ).encode("utf-8", "replace")
