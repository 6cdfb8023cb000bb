"""The leads in one reply: a listing page, a sitemap or a feed."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from lxml import etree
from scrapy.http import Response

from curate.crawlers import reasons
from curate.crawlers.extraction import markup
from curate.crawlers.extraction.fields import date_in
from curate.crawlers.extraction.markup import Element, plain, select, select_text, text_of
from curate.crawlers.extraction.walls import is_challenge, is_shell, wall_in
from curate.crawlers.network.replies import header
from curate.crawlers.reasons import Refused
from curate.crawlers.times import local_day, moment_of
from curate.crawlers.urls import Site, page_key
from curate.schemas.crawls import Lead
from curate.schemas.limits import LARGEST_INDEX, MOST_PARTS_IN_AN_INDEX
from curate.schemas.sources import Way
from curate.text.tokens import spaced

_NEXT_PAGE = "link[rel=next], a[rel~=next], a.next, .nav-previous a, li.next a, a.next-page @href"
_PAGE_NUMBER = re.compile(r"(?:/page/|(?<=[?&])(?:paged?|pi)=)(\d{1,6})\b")
_ARTICLE_PATH = re.compile(r"\d{3}|(-[^/-]+){3}")
_URL_IN_JSON = re.compile(r'"url":\s*"(https?:[^"]+)"')
_BARE_AMPERSAND = re.compile(
    rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)", re.S
)
_XML_ROOT = re.compile(rb"<(\w+:)?((?P<sitemap>urlset|sitemapindex)|rss|feed|RDF)[\s>]")
_GZIP = b"\x1f\x8b"


@dataclass
class Listing:
    leads: list[Lead] = field(default_factory=list)
    sitemaps: list[Lead] = field(default_factory=list)
    next_page: str | None = None
    is_last: bool = False
    total: int | None = None
    """How many articles the API says that it has."""
    oldest: int | None = None
    """Where the next window of a search ends, in epoch milliseconds."""
    is_shell: bool = False
    note: str | None = None


def page_of(response: Response) -> Element:
    root = markup.parse(response.body, header(response, "Content-Type"))
    has_few_links = not select(root, "(//a[@href])[6]")
    if has_few_links and wall_in(root, response.body, text_of(root), {}, {}) == reasons.BOT_WALL:
        raise Refused(reasons.BOT_WALL)
    return root


def has_scripts(response: Response) -> bool:
    """Whether a browser could add to this reply. A bot wall raises Refused."""
    body = response.body
    if xml_kind(response) or body.lstrip()[:1] in (b"{", b"[") or b"<script" not in body.lower():
        return False
    if is_challenge(body):
        raise Refused(reasons.BOT_WALL)
    page_of(response)
    return True


def read_listing(site: Site, way: Way, response: Response) -> Listing:
    root = page_of(response)
    base = site.resolve(select_text(root, "base @href") or "", response.url) or response.url
    following = select_text(root, _NEXT_PAGE) or _next_by_number(site, root, base)
    listing = Listing(list(_cards(site, way, root, base)))
    if not listing.leads:
        listing.leads = _article_links(site, root, base)
        if listing.leads and (way.card or way.link):
            listing.note = "the listing's selectors match nothing, so its links were chosen by their look"
    listing.is_shell = not listing.leads and is_shell(root, "", "")
    listing.next_page = site.resolve(following, base) if following else None
    return listing


def xml_kind(response: Response) -> Literal["sitemap", "feed"] | None:
    if response.body.startswith(_GZIP):
        return "sitemap"
    root = _XML_ROOT.search(response.body[:2000])
    return root and ("sitemap" if root["sitemap"] else "feed")


def read_xml(site: Site, response: Response) -> Listing:
    """A sitemap, a sitemap index, RSS or Atom. Of broken XML, the entries that can be read."""
    if not xml_kind(response):
        page_of(response)
        raise Refused(reasons.NOT_XML)
    content = _gunzipped(response.body) if response.body.startswith(_GZIP) else response.body
    check_parts(content, b"<")
    content = _BARE_AMPERSAND.sub(lambda match: match[1] or b"&amp;", content.lstrip())
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True, remove_comments=True)
    root = etree.fromstring(content or b" ", parser)
    listing = Listing(note="its XML is broken, and was read as far as possible" if parser.error_log else None)
    if root is None:
        raise Refused(reasons.NOT_XML)
    for entry in root.iter("{*}url", "{*}sitemap", "{*}item", "{*}entry"):
        if lead := _entry(site, entry, response.url):
            (listing.sitemaps if _name(entry) == "sitemap" else listing.leads).append(lead)
    for link in root.iterfind("{*}link[@rel='next']"):
        listing.next_page = site.resolve(link.get("href", ""), response.url)
    return listing


def _cards(site: Site, way: Way, root: Element, base: str) -> Iterator[Lead]:
    for card in filter(etree.iselement, select(root, way.card or way.link)):
        links = select(card, way.link or "a[href]") if way.card else [card]
        hrefs = (link if isinstance(link, str) else link.get("href") for link in links)
        if (href := next(filter(None, hrefs), None)) and (url := site.resolve(href, base)):
            yield Lead(
                url=url,
                headline=select_text(card, way.headline),
                published=date_in(card, way.published, site.source),
                topic=select_text(card, way.topic),
            )


def _next_by_number(site: Site, root: Element, base: str) -> str | None:
    """The link to this same listing with the next page number."""
    first, number = _numbered(base)
    links = (link for link in map(str, select(root, "a @href")) if _PAGE_NUMBER.search(link))
    urls = filter(None, (site.resolve(link, base) for link in links))
    return next((url for url in urls if _numbered(url) == (first, number + 1)), None)


def _numbered(url: str) -> tuple[str, int]:
    match = _PAGE_NUMBER.search(url)
    return page_key(_PAGE_NUMBER.sub("", url)), int(match[1]) if match else 1


def _article_links(site: Site, root: Element, base: str) -> list[Lead]:
    etree.strip_elements(root, "nav", "footer", with_tail=False)
    leads: dict[str, Lead] = {}
    for link in root.iter("a"):
        url = site.resolve(link.get("href", ""), base)
        if not url or not site.owns(url) or page_key(url) == page_key(base) or not site.may_be_article(url):
            continue
        text = text_of(link)
        is_worded = len(spaced(text).split()) > 2
        if is_worded and link.getparent().tag in ("h1", "h2", "h3", "h4"):
            leads[url] = Lead(url=url, headline=text)
        elif is_worded or site.has_pattern or _ARTICLE_PATH.search(page_key(url).partition("/")[2]):
            leads.setdefault(url, Lead(url=url))
    if not leads and site.has_pattern:
        # Some listings are drawn in the browser, from JSON in the page.
        scripts = " ".join(script.text or "" for script in root.iter("script")).replace("\\/", "/")
        urls = filter(None, map(site.resolve, _URL_IN_JSON.findall(scripts)))
        return [Lead(url=url) for url in urls if site.owns(url) and site.may_be_article(url)]
    return list(leads.values())


def check_parts(content: bytes, marks: bytes) -> None:
    if sum(map(content.count, marks)) > MOST_PARTS_IN_AN_INDEX:
        raise Refused(reasons.TOO_LARGE)


def _gunzipped(content: bytes) -> bytes:
    try:
        plain_bytes = zlib.decompressobj(wbits=31).decompress(content, LARGEST_INDEX + 1)
    except zlib.error as error:
        raise Refused(reasons.UNREADABLE, "broken gzip") from error
    if len(plain_bytes) > LARGEST_INDEX:
        raise Refused(reasons.TOO_LARGE)
    return plain_bytes


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]


def _entry(site: Site, entry: Element, base: str) -> Lead | None:
    fields: dict[str, str] = {}
    for child in (*entry, *(inner for news in entry if _name(news) == "news" for inner in news)):
        is_link = _name(child) == "link" and child.get("rel", "alternate") == "alternate"
        if value := (child.text or "").strip() or (is_link and child.get("href")) or child.get("term"):
            fields.setdefault(_name(child), value)
    link = fields.get("loc") or fields.get("origLink") or fields.get("link")
    link = link or (fields["guid"] if fields.get("guid", "").startswith("http") else None)
    if not link or not (url := site.resolve(link, base)):
        return None
    return Lead(
        url=url,
        headline=plain(fields.get("title")) or None,
        published=_date(site, fields, "publication_date", "pubDate", "published", "date"),
        modified=_date(site, fields, "lastmod", "updated"),
        changed_at=moment_of(fields.get("lastmod") or fields.get("updated") or fields.get("modified")),
        topic=plain(fields.get("category")) or None,
    )


def _date(site: Site, fields: dict[str, str], *names: str) -> date | None:
    written = next((fields[name] for name in names if name in fields), None)
    if written and written[4:5] == "-" and not written.endswith(("Z", "+00:00")):
        written = written[:10]
    return local_day(written, site.source) if written else None
