"""The candidates for each field of a page, from the most trusted way to the least."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import TypeVar
from urllib.parse import urljoin, urlsplit

from lxml import etree

from curate.crawlers import reasons
from curate.crawlers.extraction import markup
from curate.crawlers.extraction.body import article_lines, general_body
from curate.crawlers.extraction.markup import (
    MOST_LOOKED_AT,
    Element,
    lines_in,
    plain,
    select,
    select_text,
    text_of,
)
from curate.crawlers.extraction.structured import (
    LEADS_TO,
    Item,
    Structured,
    address_of,
    first,
    read_structured,
    text_property,
)
from curate.crawlers.urls import endpoint, is_same_article, page_key
from curate.schemas.languages.pages import PageWords
from curate.schemas.sources import Lead, Source
from curate.text.dates import parse_date
from curate.text.language_files import table
from curate.text.tokens import ends_sentence

Value = TypeVar("Value")
Candidates = Iterator[tuple[Value | None, str]]

SHORTEST_TRUSTED_BODY = 100
SHORTEST_UNMARKED_BODY = 300
LEAST_SHARE_OF_SELECTED_TEXT = 0.9
MOST_WORDS_IN_A_SITES_NAME = 4
CHARACTERS_A_LISTED_ARTICLE = 250

_DATE_TAGS = (
    "article:published_time",
    "og:published_time",
    "pubdate",
    "publishdate",
    "date",
    "dc.date.issued",
)
_DATE_ELEMENTS = "time, [itemprop=datePublished], [data-published]"
_IN_SIDEBAR = "./ancestor::aside[not(ancestor::article)]"
_DATE_ATTRIBUTES = ("content", "datetime", "data-published", "data-utc-time")
_LINKED_HEADLINES = (
    "(//h2 | //h3 | //h4)[.//a or parent::a or ../a][not(ancestor::aside or ancestor::footer)]"
)
_DATE_IN_URL = re.compile(r"/((?:19|20)\d\d[/-]\d\d[/-]\d\d)(?!\d)")
_AFTER_TITLE = re.compile(r"(.{1,500}) [|–—»·-] (.+)")


@dataclass
class Fields:
    """Candidates are made on demand, so the costly ways run only when the others give nothing."""

    root: Element
    source: Source
    lead: Lead
    structured: Structured
    articles: list[tuple[str, Item]]
    reviews: list[tuple[str, Item]]

    @classmethod
    def of(cls, root: Element, source: Source, lead: Lead) -> "Fields":
        found = read_structured(root)
        own = {_path(url) for url in (lead.url, found.canonical, found.meta.get("og:url")) if url}
        host = endpoint(lead.url or source.url)
        articles = _of_this_page(found.articles, own, host)
        if len({text_property(item, "headline") for _, item in articles} - {""}) > 2:
            articles = []
        return cls(root, source, lead, found, articles, _of_this_page(found.reviews, own, host))

    @property
    def article(self) -> Item:
        return {name: value for _, item in reversed(self.articles) for name, value in item.items()}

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

    @property
    def _host(self) -> str:
        return endpoint(self.lead.url or self.source.url)

    def headlines(self) -> Candidates[str]:
        for way, item in self.articles:
            headline = text_property(item, "headline")
            yield self._without_site_name(headline) if not _is_cut(headline) else None, way
        yield select_text(self.root, self.source.selectors.headline), "selector"
        if self.lead.headline and not _is_cut(self.lead.headline):
            yield self.lead.headline, "listing"
        tagged, title = plain(self.structured.meta.get("og:title")), plain(self.root.findtext(".//title"))
        headings = [
            text for element in islice(self.root.iter("h1"), MOST_LOOKED_AT) if (text := text_of(element))
        ]
        in_title = [text for text in headings if text in tagged or text in title]
        # A heading that is only a small part of the title is the site's name.
        named = [text for text in in_title if 2 * len(text) >= len(_title_alone(tagged or title))]
        yield max(named, key=len, default=None), "h1"
        yield _title_alone(tagged), "meta"
        yield max((text for text in headings if text not in in_title), key=len, default=None), "h1"
        yield self.lead.headline, "listing"
        yield _title_alone(title), "title"

    def dates(self) -> Candidates[date]:
        language = self.source.language
        for way, item in (*self.articles, *self.reviews, *self.structured.others):
            yield parse_date(text_property(item, "datePublished"), language), way
        yield date_in(self.root, self.source.selectors.published, language), "selector"
        yield self.lead.published, "listing"
        for name in _DATE_TAGS:
            yield parse_date(self.structured.meta.get(name, ""), language), "meta"
        if in_url := _DATE_IN_URL.search(self.lead.url):
            yield parse_date(in_url[1]), "url"
        yield _date_near_headline(self.root, language), "time"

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
        general, general_way = general_body(self.root, headline, self._host)
        if _length(general) < SHORTEST_UNMARKED_BODY:
            yield selected, "selector"
        if given and _is_as_good(given, general):
            yield given, way
        yield general, general_way

    def flaw(self, headline: str, body: str, found_by: dict[str, str]) -> str | None:
        """Why this is no article, though no wall hides it."""
        if not body:
            return reasons.NO_BODY
        if not headline:
            return reasons.NO_HEADLINE
        if self.articles or self.reviews:
            return None
        is_undated = found_by.get("published") in (None, "time")
        if is_undated and found_by["body"] != "selector" and _is_listing(self.root, body):
            return reasons.NOT_AN_ARTICLE
        is_marked = self.structured.meta.get("og:type") == "article" or {"selector", "listing"} & {
            *found_by.values()
        }
        shortest = SHORTEST_TRUSTED_BODY if "published" in found_by else SHORTEST_UNMARKED_BODY
        return None if is_marked or len(body) >= shortest else reasons.NOT_AN_ARTICLE

    def _structured_body(self) -> tuple[list[str], str]:
        for way, item in self.articles:
            value = item.get("articleBody", [])
            if etree.iselement(first(value)):
                return self._lines(value), way
            if isinstance(text := first(value), str) and text.strip():
                # A related block cannot be cut out of a string.
                composed = unicodedata.normalize("NFC", text) if self.source.related_heading else ""
                if not any(
                    unicodedata.normalize("NFC", cut) in composed for cut in self.source.related_heading
                ):
                    # Quintype puts a lone full stop between the parts of a story.
                    return [line for line in lines_in(text) if line != "."], way
        return [], ""

    def _lines(self, nodes: list[Element | str]) -> list[str]:
        elements = {node for node in nodes if not isinstance(node, str)}
        by_line = bool(self.source.patterns.each_rating)
        lines: list[str] = []
        for node in nodes:
            if isinstance(node, str):
                lines += lines_in(node)
            elif len(elements) == 1 or elements.isdisjoint(node.iterancestors()):
                lines += (
                    markup.lines_of(node, keep_newlines=True) if by_line else article_lines(node, self._host)
                )
        return lines

    def _without_site_name(self, headline: str) -> str:
        match = _AFTER_TITLE.fullmatch(headline)
        names = (plain(self.structured.meta.get("og:site_name")), *self.source.names) if match else ()
        return match[1] if match and match[2] in names else headline


def date_in(root: Element, selector: str | None, language: str | None) -> date | None:
    return next(
        filter(None, (_date_of(node, language) for node in select(root, selector)[:MOST_LOOKED_AT])), None
    )


def _of_this_page(items: list[tuple[str, Item]], own: set[str], host: str) -> list[tuple[str, Item]]:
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


def _length(lines: list[str]) -> int:
    return sum(map(len, lines))


def _is_cut(headline: str) -> bool:
    return headline.endswith(("...", "…"))


def _title_alone(title: str) -> str:
    """Without the short names of site and section that follow it, or that come before a bar."""
    while match := _AFTER_TITLE.fullmatch(title):
        if len(match[2].split()) > MOST_WORDS_IN_A_SITES_NAME or len(match[2]) > len(match[1]):
            break
        title = match[1]
    return max(title.split(" | "), key=len)


def _is_listing(root: Element, body: str) -> bool:
    headlines = select(root, _LINKED_HEADLINES)
    return len(headlines) > 2 and len(body) < CHARACTERS_A_LISTED_ARTICLE * len(headlines)


def _date_of(node: Element | str, language: str | None) -> date | None:
    attributes = [] if isinstance(node, str) else map(node.get, _DATE_ATTRIBUTES)
    day_first = (table(PageWords, language) or PageWords()).day_first
    written = filter(None, (*attributes, text_of(node)))
    return next(filter(None, (parse_date(text, language, day_first=day_first) for text in written)), None)


def _date_near_headline(root: Element, language: str | None) -> date | None:
    """Not the page's first date: a masthead shows today's, and a sidebar those of other articles."""
    heading = next(root.iter("h1"), None)
    for around in [root] if heading is None else islice(heading.iterancestors(), MOST_LOOKED_AT):
        for selector in (_DATE_ELEMENTS, "[class*=date]"):
            for node in select(around, selector)[:MOST_LOOKED_AT]:
                if not select(node, _IN_SIDEBAR) and (found := _date_of(node, language)):
                    return found
    return None
