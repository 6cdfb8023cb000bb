"""The candidates for each field of a page, from the most trusted way to the least."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from itertools import islice
from typing import TypeVar
from urllib.parse import urljoin, urlsplit

from lxml import etree

from curate.crawlers import reasons
from curate.crawlers.extraction.body import article_lines, read_layout
from curate.crawlers.extraction.headlines import shown_headline, title_alone, without_site_name
from curate.crawlers.extraction.markup import (
    MOST_LOOKED_AT,
    Element,
    composed,
    lines_in,
    lines_of,
    plain,
    select,
    select_text,
    text_of,
)
from curate.crawlers.extraction.structured import (
    LEADS_TO,
    Thing,
    address_of,
    first,
    read_structured,
    text_property,
)
from curate.crawlers.extraction.walls import is_shell
from curate.crawlers.times import local_day
from curate.crawlers.urls import endpoint, is_same_article, page_key
from curate.schemas.crawls import Lead
from curate.schemas.sources import Source
from curate.text.dates import parse_date
from curate.text.tokens import ends_sentence

FieldValue = TypeVar("FieldValue")
Candidates = Iterator[tuple[FieldValue | None, str]]

SHORTEST_TRUSTED_BODY = 100
SHORTEST_UNMARKED_BODY = 300
LEAST_SHARE_OF_SELECTED_TEXT = 0.9
SHARE_OF_THE_SAME_TEXT = 0.8
CHARACTERS_A_LISTED_ARTICLE = 250

_DATE_TAGS = (
    "article:published_time",
    "og:published_time",
    "pubdate",
    "publishdate",
    "date",
    "dc.date.issued",
)
_DATE_ELEMENTS = "time, [itemprop=datePublished], [data-published], abbr.published"
_IN_SIDEBAR = "./ancestor::aside[not(ancestor::article)]"
_DATE_ATTRIBUTES = ("content", "datetime", "data-published", "data-utc-time", "title")
_LINKED_HEADLINES = (
    "(//h2 | //h3 | //h4)[.//a or parent::a or ../a][not(ancestor::aside or ancestor::footer)]"
)
_DATE_IN_URL = re.compile(r"/((?:19|20)\d\d[/-]\d\d[/-]\d\d)(?!\d)")


class PageFields:
    """Candidates are made on demand, so the costly ways run only when the others give nothing."""

    def __init__(self, root: Element, content: bytes, source: Source, lead: Lead) -> None:
        self.root, self.source, self.lead = root, source, lead
        self._host = endpoint(lead.url or source.url)
        # Searching the bytes is far quicker than visiting every attribute.
        found = read_structured(root, has_microdata=b"itemtype" in content or b"itemType" in content)
        self.structured = found
        own = {_path(url) for url in (lead.url, found.canonical, found.meta.get("og:url")) if url}
        self.reviews = _of_this_page(found.reviews, own, self._host)
        self.articles = _of_this_page(found.articles, own, self._host)
        if len({text_property(item, "headline") for _, item in self.articles} - {""}) > 2:
            self.articles = []
        self.article = {name: value for _, item in reversed(self.articles) for name, value in item.items()}

    @property
    def address(self) -> str:
        """The canonical one, so that a page with and without its slug, or its AMP copy, is one row."""
        url = self.lead.url
        with suppress(ValueError):
            stated = urlsplit(urljoin(url, (self.structured.canonical or "").strip()))
            canonical = urlsplit(url)._replace(path=stated.path, query=stated.query).geturl()
            if page_key(canonical) != page_key(url) and is_same_article(url, canonical):
                return canonical
        return url

    def headlines(self) -> Candidates[str]:
        meta, selector = self.structured.meta, self.source.selectors.headline
        names = [plain(meta.get("og:site_name")), *self.source.names]
        marked = [(text_property(item, "headline"), way) for way, item in self.articles]
        tagged, title = plain(meta.get("og:title")), plain(self.root.findtext(".//title"))
        yield select_text(self.root, selector), "selector"
        stated = [*(headline for headline, _ in marked), self.lead.headline or "", tagged, title]
        yield shown_headline(self.root, stated, names), "h1"
        for headline, way in (*marked, (self.lead.headline or "", "listing")):
            yield without_site_name(headline, names) if not _is_cut(headline) else None, way
        yield title_alone(without_site_name(tagged, names)), "meta"
        headings = map(text_of, islice(self.root.iter("h1"), MOST_LOOKED_AT))
        yield max((text for text in headings if text not in title), key=len, default=None), "h1"
        yield self.lead.headline, "listing"
        yield title_alone(title), "title"

    def dates(self, lang: str | None) -> Candidates[date]:
        source = self.source
        for way, item in (*self.articles, *self.reviews, *self.structured.others):
            yield local_day(text_property(item, "datePublished"), source, lang), way
        yield date_in(self.root, source.selectors.published, source, lang), "selector"
        yield self.lead.published, "listing"
        for name in _DATE_TAGS:
            yield local_day(self.structured.meta.get(name, ""), source, lang), "meta"
        if in_url := _DATE_IN_URL.search(self.lead.url):
            yield parse_date(in_url[1]), "url"
        yield _date_near_headline(self.root, source, lang), "time"

    def topics(self) -> Candidates[str]:
        for way, item in self.articles:
            yield text_property(item, "articleSection"), way
        yield select_text(self.root, self.source.selectors.topic), "selector"
        yield self.lead.topic, "listing"
        yield plain(self.structured.meta.get("article:section")), "meta"

    def bodies(self, headline: str) -> Candidates[list[str]]:
        selected = self._lines(select(self.root, self.source.selectors.body))
        given, way = self._structured_body()
        if given and self.source.selectors.body and _is_as_good(given, selected):
            yield given, way
        if _length(selected) >= SHORTEST_TRUSTED_BODY or any(map(ends_sentence, selected)):
            yield selected, "selector"
        descriptions = [plain(self.structured.meta.get(name)) for name in ("description", "og:description")]
        layout = read_layout(self.root, headline, descriptions, self._host)
        if _length(layout.lines) < SHORTEST_UNMARKED_BODY:
            yield selected, "selector"
        # An articleBody often holds the captions and boxes too, which only the page shows to be such.
        given = [line for line in given if line not in layout.furniture]
        if not (given and _is_as_good(given, layout.lines)) or _is_the_same(given, layout.lines):
            given, way = layout.lines, layout.way
        opening = " ".join(given[:3])
        yield given and [*(line for line in layout.standfirst if line not in opening), *given], way

    def flaw(self, headline: str, body: str, found_by: dict[str, str]) -> str | None:
        """Why this is no article, though no wall hides it."""
        if found_by.get("body") in (None, "layout", "trafilatura") and is_shell(self.root, headline, body):
            return reasons.JAVASCRIPT
        if not body:
            return reasons.NO_BODY
        if not headline:
            return reasons.NO_HEADLINE
        if self.articles or self.reviews:
            return None
        is_undated = found_by.get("published") in (None, "time")
        if is_undated and found_by["body"] != "selector" and _is_listing(self.root, body):
            return reasons.NOT_AN_ARTICLE
        is_marked = self.structured.meta.get("og:type") == "article"
        is_marked |= any(way in ("selector", "listing") for way in found_by.values())
        shortest = SHORTEST_TRUSTED_BODY if "published" in found_by else SHORTEST_UNMARKED_BODY
        return None if is_marked or len(body) >= shortest else reasons.NOT_AN_ARTICLE

    def _structured_body(self) -> tuple[list[str], str]:
        for way, item in self.articles:
            value = item.get("articleBody", [])
            if etree.iselement(given := first(value)):
                return self._lines(value), way
            text = given if isinstance(given, str) else ""
            # A related block cannot be cut out of a string.
            has_related = any(composed(heading) in composed(text) for heading in self.source.related_heading)
            if text.strip() and not has_related:
                # Quintype puts a lone full stop between the parts of a story.
                return [line for line in lines_in(text) if line != "."], way
        return [], ""

    def _lines(self, nodes: list[Element | str]) -> list[str]:
        elements = {node for node in nodes if not isinstance(node, str)}
        lines: list[str] = []
        for node in nodes:
            if isinstance(node, str):
                lines += lines_in(node)
            elif len(elements) == 1 or elements.isdisjoint(node.iterancestors()):
                by_line = self.source.patterns.each_rating
                lines += lines_of(node, keep_newlines=True) if by_line else article_lines(node, self._host)
        return lines


def date_in(root: Element, selector: str | None, source: Source, lang: str | None = None) -> date | None:
    nodes = select(root, selector)[:MOST_LOOKED_AT]
    return next(filter(None, (_date_of(node, source, lang) for node in nodes)), None)


def _of_this_page(items: list[tuple[str, Thing]], own: set[str], host: str) -> list[tuple[str, Thing]]:
    """Leave out what describes other pages. Items that all name one address may give this page's old one."""
    items = [(way, item) for way, item in items if not _leads_elsewhere(item.get(LEADS_TO), own, host)]
    urls = [address_of(item) for _, item in items]
    paths = [_path(url) if url else None for url in urls]
    others = {_path(url).partition("?")[0] for url in urls if url and _leads_elsewhere(url, own, host)}
    if own.isdisjoint(paths) and len(others) <= 1:
        return items
    return [item for item, path in zip(items, paths, strict=True) if path is None or path in own]


def _leads_elsewhere(link: object, own: set[str], host: str) -> bool:
    """To another page of this site. A claim may well link to where it was made."""
    if not isinstance(link, str) or link.startswith("#"):
        return False
    return ("//" not in link or f"{host}/" in link) and _path(link) not in own


def _path(url: str) -> str:
    try:
        return page_key(url).partition("/")[2]
    except ValueError:
        return url


def _is_as_good(given: list[str], seen: list[str]) -> bool:
    """An articleBody is often a teaser, or has its paragraphs run together."""
    return _length(given) >= LEAST_SHARE_OF_SELECTED_TEXT * _length(seen) and 2 * len(given) > len(seen)


def _is_the_same(given: list[str], seen: list[str]) -> bool:
    """Whether the page shows the articleBody, apart from scraps such as the marks of an editing system."""
    shortest = max(SHARE_OF_THE_SAME_TEXT * _length(given), SHORTEST_UNMARKED_BODY)
    return given != seen and _length(seen) >= shortest


def _length(lines: list[str]) -> int:
    return sum(map(len, lines))


def _is_cut(headline: str) -> bool:
    return headline.endswith(("...", "…"))


def _is_listing(root: Element, body: str) -> bool:
    headlines = select(root, _LINKED_HEADLINES)
    return len(headlines) > 2 and len(body) < CHARACTERS_A_LISTED_ARTICLE * len(headlines)


def _date_of(node: Element | str, source: Source, lang: str | None) -> date | None:
    attributes = [] if isinstance(node, str) else map(node.get, _DATE_ATTRIBUTES)
    written = filter(None, (*attributes, text_of(node)))
    return next(filter(None, (local_day(text, source, lang) for text in written)), None)


def _date_near_headline(root: Element, source: Source, lang: str | None) -> date | None:
    """Not the page's first date: a masthead shows today's, and a sidebar those of other articles."""
    heading = next(root.iter("h1"), None)
    for around in [root] if heading is None else islice(heading.iterancestors(), MOST_LOOKED_AT):
        for selector in (_DATE_ELEMENTS, "[class*=date]"):
            for node in select(around, selector)[:MOST_LOOKED_AT]:
                if not select(node, _IN_SIDEBAR) and (found := _date_of(node, source, lang)):
                    return found
    return None
