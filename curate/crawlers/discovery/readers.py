"""The leads in one reply: a listing page, a sitemap, a feed, or a page of an API."""

import json
import re
import zlib
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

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
from curate.schemas.limits import LARGEST_INDEX, MOST_PARTS_IN_AN_INDEX
from curate.schemas.sources import Lead, Way
from curate.text.dates import parse_date
from curate.text.profiles import guess_language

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
    if (
        not select(root, "(//a[@href])[6]")
        and wall_in(root, response.body, text_of(root), {}, {}) == reasons.BOT_WALL
    ):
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
    listing = Listing(_cards(site, way, root, base) if way.card or way.link else [])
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
    _check_parts(content, b"<")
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


def read_wordpress(site: Site, response: Response) -> Listing:
    leads = [
        Lead(
            url=url,
            headline=plain(_inner(post, "title", "rendered")) or None,
            published=parse_date(post.get("date") or post.get("date_gmt")),
            changed_at=moment_of(post.get("modified_gmt") or post.get("modified")),
            content=markup.storable(str(_inner(post, "content", "rendered") or "")) or None,
            paywalled=bool(_inner(post, "content", "protected")),
        )
        for post in objects_in(json_of(response), "a list of posts")
        if post.get("link") and (url := site.resolve(str(post["link"])))
    ]
    page = re.search(r"[?&]page=(\d+)", response.url)
    is_last = bool(page and page[1] == header(response, "X-WP-TotalPages"))
    return Listing(leads, is_last=is_last, total=_number(header(response, "X-WP-Total")))


def read_quintype(site: Site, response: Response) -> Listing:
    leads, reply = [], json_of(response)
    stories = [item.get("story") or item for item in objects_in(_inner(reply, "items"), "a list of stories")]
    headlines = " ".join(plain(_inner(story, "headline")) for story in stories[:10])
    lang = site.source.language or guess_language(headlines)
    for story in stories:
        link = _inner(story, "url") or (_inner(story, "slug") and f"/{story['slug']}")
        if link and (url := site.resolve(str(link))):
            texts = [
                str(element.get("text") or "")
                for card in objects_in(story.get("cards") or [], "a list of cards")
                for element in objects_in(card.get("story-elements") or [], "a list of elements")
                if element.get("type", "text") == "text" and element.get("subtype") != "also-read"
            ]
            sections = objects_in(story.get("sections") or [], "a list of sections")
            leads.append(
                Lead(
                    url=url,
                    headline=plain(story.get("headline")) or None,
                    published=local_day(
                        story.get("first-published-at") or story.get("published-at"), site.source, lang
                    ),
                    changed_at=moment_of(story.get("last-published-at") or story.get("published-at")),
                    topic=plain(sections[0].get("name")) if sections else None,
                    content=markup.storable("".join(f"<div>{text}</div>" for text in texts)) or None,
                    paywalled=story.get("access") == "subscription",
                )
            )
    times = filter(None, (_number(_inner(story, "published-at")) for story in stories))
    return Listing(leads, total=_number(_inner(reply, "total")), oldest=min(times, default=None))


def _number(value: object) -> int | None:
    return int(text) if (text := str(value)).isdecimal() and len(text) < 20 else None


def json_of(response: Response) -> Any:
    _check_parts(response.body, b",[{")
    try:
        return json.loads(response.body, strict=False)
    except (ValueError, RecursionError) as error:
        page_of(response)
        raise Refused(reasons.NOT_JSON) from error


def objects_in(value: Any, expected: str) -> list[dict[str, Any]]:
    if not isinstance(value, list):
        raise Refused(reasons.UNREADABLE, f"not {expected}")
    return [item for item in value if isinstance(item, dict)]


def _inner(value: Any, *names: str) -> Any:
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _cards(site: Site, way: Way, root: Element, base: str) -> list[Lead]:
    leads = []
    for card in filter(etree.iselement, select(root, way.card or way.link)):
        links = select(card, way.link or "a[href]") if way.card else [card]
        href = next(
            filter(None, (link if isinstance(link, str) else link.get("href") for link in links)), None
        )
        if href and (url := site.resolve(href, base)):
            leads.append(
                Lead(
                    url=url,
                    headline=select_text(card, way.headline),
                    published=date_in(card, way.published, site.source),
                    topic=select_text(card, way.topic),
                )
            )
    return leads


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
        is_heading = link.getparent().tag in ("h1", "h2", "h3", "h4") and len(text.split()) > 2
        if is_heading:
            leads[url] = Lead(url=url, headline=text)
        elif (
            site.has_pattern or len(text.split()) > 2 or _ARTICLE_PATH.search(page_key(url).partition("/")[2])
        ):
            leads.setdefault(url, Lead(url=url))
    if not leads and site.has_pattern:
        # Some listings are drawn in the browser, from JSON in the page.
        scripts = " ".join(script.text or "" for script in root.iter("script")).replace("\\/", "/")
        urls = filter(None, map(site.resolve, _URL_IN_JSON.findall(scripts)))
        return [Lead(url=url) for url in urls if site.owns(url) and site.may_be_article(url)]
    return list(leads.values())


def _check_parts(content: bytes, marks: bytes) -> None:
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
    guid = fields.get("guid", "")
    link = (
        fields.get("loc")
        or fields.get("origLink")
        or fields.get("link")
        or (guid.startswith("http") and guid)
    )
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
