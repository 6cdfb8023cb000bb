"""Choosing ways in: the declared ones in their order, then those that the site itself shows."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from urllib.parse import quote, urlsplit

from curate.crawlers import reasons
from curate.crawlers.discovery import readers
from curate.crawlers.discovery.walk import Batches, Fetch, Walk
from curate.crawlers.extraction.markup import Element, select
from curate.crawlers.extraction.structured import read_structured
from curate.crawlers.frontier import Frontier
from curate.crawlers.network.gate import off_site_reason
from curate.crawlers.reasons import Refused
from curate.crawlers.urls import Site, endpoint, is_home, page_key
from curate.schemas.sources import Lead, Period, Way

_FEEDS = "link[rel=alternate][type*=rss], link[rel=alternate][type*=atom] @href"
_PASSED_OVER = "some posts were passed over, since article_url does not match their addresses"
_USUAL_SITEMAPS = ("/sitemap.xml", "/sitemap_index.xml", "/wp-sitemap.xml", "/news-sitemap.xml")
_USUAL_FEEDS = ("/feed", "/rss", "/rss.xml", "/feed.xml", "/atom.xml")


@dataclass
class Discovery:
    site: Site
    frontier: Frontier
    period: Period
    fetch: Fetch
    sitemaps_in_robots: Callable[[str], Awaitable[Iterable[str]]]
    start_url: str | None = None
    """A section, feed, sitemap or article that the user named in place of the whole site."""
    ways: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    is_complete: bool = False
    """A way was walked to the start of the archive, or of the period."""
    met_a_shell: bool = False
    _turned_down: bool = False
    _is_walled: bool = False

    async def __aiter__(self) -> Batches:
        async for leads in self._all_ways():
            yield leads
        if not self.ways and self._turned_down:
            self.notes[:] = ["article_url matches no link, so it was set aside"]
            self.site.has_pattern = False
            self.failures.clear()
            async for leads in self._all_ways():
                yield leads

    async def _all_ways(self) -> Batches:
        declared = [] if self.start_url else self.site.source.discovery
        has_archive = False
        for at, way in enumerate(declared, 1):
            walk = self._walk(way)
            async for leads in self._along(walk):
                yield leads
            has_rival = walk.is_unpaged and any(other.way == "listing" for other in declared[at:])
            if self._is_complete(walk) and not has_rival:
                self.is_complete = not walk.is_cut_short
                return
            has_archive |= walk.found_articles and not _is_recent(walk)
        if has_archive or self._is_walled:
            return
        tried = {address for way in declared for address in self._addresses(way)}
        async for way_or_page in self._shown_by_site():
            if isinstance(way_or_page, Lead):
                self.ways.append("address")
                yield [way_or_page]
                return
            if tried.issuperset(self._addresses(way_or_page)):
                continue
            tried.update(self._addresses(way_or_page))
            walk = self._walk(way_or_page)
            async for leads in self._along(walk, is_a_guess=True):
                yield leads
            if self._is_complete(walk):
                self.is_complete = not walk.is_cut_short and (
                    walk.way.way != "listing" or bool(self.start_url)
                )
                return

    def _addresses(self, way: Way) -> list[str]:
        return [f"{way.way} {self.site.resolve(url)}" for url in way.url or [""]]

    def _walk(self, way: Way) -> Walk:
        coverage = self.frontier.coverage(_identity(way))

        def is_covered(leads: list[Lead]) -> bool:
            articles = [
                lead for lead in leads if self.site.owns(lead.url) and self.site.may_be_article(lead.url)
            ]
            return bool(articles) and self.frontier.covers(coverage, articles)

        return Walk(self.site, way, self.fetch, self.period, coverage, is_covered)

    async def _along(self, walk: Walk, *, is_a_guess: bool = False) -> Batches:
        name, started_on = walk.way.way, date.today()
        async for found in walk:
            self.notes += [f"{name}: {note}" for note in walk.notes if f"{name}: {note}" not in self.notes]
            if leads := self._articles_among(found, name):
                walk.found_articles = True
                if name not in self.ways:
                    self.ways.append(name)
                yield leads
        self.notes += [f"{name}: {note}" for note in walk.notes]
        if walk.skipped_old and name not in self.ways:
            self.ways.append(name)
        if not walk.failures and (walk.found_articles or walk.skipped_old):
            if not (walk.is_unpaged or walk.is_cut_short):
                self.frontier.walked(_identity(walk.way), started_on)
        elif walk.found_articles or not is_a_guess:
            nothing = f"{next(iter(walk.way.url), 'API').partition('?')[0]}: lists no article"
            self.failures += [f"{name} {failure}" for failure in list(map(str, walk.failures)) or [nothing]]
        self.met_a_shell |= walk.met_a_shell
        self._is_walled |= any(failure.reason == reasons.BOT_WALL for failure in walk.failures)

    def _is_complete(self, walk: Walk) -> bool:
        return (walk.found_articles or walk.skipped_old) and not walk.failures and not _is_recent(walk)

    def _articles_among(self, found: list[Lead], way: str) -> list[Lead]:
        leads = []
        for lead in found:
            if not self.site.owns(lead.url) or not lead.url.startswith("http"):
                self.frontier.fates[lead.url] = off_site_reason(lead.url)
            elif self.site.skips(lead.url):
                self.frontier.fates[lead.url] = reasons.SKIPPED
            elif self.site.may_be_article(lead.url) or (way == "quintype" and not self.site.has_pattern):
                leads.append(lead.model_copy(update={"url": self.site.canonical(lead.url)}))
            elif self.site.has_pattern:
                self._turned_down = True
                if (
                    way in ("wordpress", "quintype", "feed")
                    and (note := f"{way}: {_PASSED_OVER}") not in self.notes
                ):
                    self.notes.append(note)
        return leads

    async def _shown_by_site(self) -> AsyncIterator[Way | Lead]:
        url = self.start_url or self.site.source.url
        root = None
        try:
            response = await self.fetch(url)
            url = response.url
            if endpoint(url).endswith(f".{self.site.source.host}"):
                self.site.endpoints.add(endpoint(url))
            elif not self.site.owns(url) and not readers.xml_kind(response):
                # A lapsed domain may lead anywhere, and its new owner's pages must not take this label.
                raise Refused(
                    reasons.OTHER_SITE, f"it leads to {url}; crawl that address if it is the same site"
                )
            if kind := readers.xml_kind(response):
                yield Way(way=kind, url=[_literal(url)])
                return
            root = readers.page_of(response)
        except Refused as refused:
            if not self.ways:
                self.failures.append(
                    f"{self.site.on_wire(self.start_url or self.site.source.url)}: {refused}"
                )
            if self.start_url or refused.reason != reasons.GONE:
                return
        if root is not None and self.start_url and _is_article(self.site, root, url):
            yield Lead(url=self.site.canonical(url))
            return
        for way in [] if self.start_url or not is_home(url) else await self._site_wide(root, url):
            yield way
        if root is not None:
            yield Way(way="listing", url=[_literal(url)])

    async def _site_wide(self, root: Element | None, home: str) -> list[Way]:
        address = partial(self.site.resolve, base=home)

        def linked(selector: str) -> list[str]:
            hrefs = [] if root is None else map(str, select(root, selector))
            return [_literal(url) for href in hrefs if (url := address(href))]

        apis = linked('link[rel="https://api.w.org/"] @href')
        api = next((api for api in apis if "?" not in api), None) or address("/wp-json")
        ways = [Way(way="wordpress", url=[f"{str(api).rstrip('/')}/wp/v2"])]
        if root is not None and select(root, "script#static-page"):
            ways.insert(0, Way(way="quintype"))
        if sitemaps := [_literal(url) for url in map(address, await self.sitemaps_in_robots(home)) if url]:
            ways.append(
                Way(way="sitemap", url=sitemaps, recent=all("news" in urlsplit(url).path for url in sitemaps))
            )
        ways += [
            Way(way="sitemap", url=[str(address(path))], recent="news" in path) for path in _USUAL_SITEMAPS
        ]
        feeds = [url for url in linked(_FEEDS) if "comments" not in page_key(url)]
        return ways + [
            Way(way="feed", url=[url]) for url in feeds[:3] or map(str, map(address, _USUAL_FEEDS))
        ]


def _is_recent(walk: Walk) -> bool:
    """Whether it lists only the newest articles, and those do not reach back to the start of the period."""
    way = walk.way
    is_one_feed = way.way == "feed" and (walk.is_cut_short or "{page}" not in "".join(way.url))
    return (way.recent or is_one_feed) and not walk.reached_start


def _identity(way: Way) -> str:
    return way.model_dump_json(exclude_defaults=True)


def _literal(url: str) -> str:
    """With no braces that would read as placeholders."""
    return url.replace("{", quote("{")).replace("}", quote("}"))


def _is_article(site: Site, root: Element, url: str) -> bool:
    if site.has_pattern or not site.may_be_article(url):
        return site.may_be_article(url)
    found = read_structured(root)
    is_marked = found.reviews or 0 < len(found.articles) <= 2 or found.meta.get("og:type") == "article"
    paragraphs = select(root, "//p[string-length() > 80][not(.//a)]")
    return bool(is_marked) or (
        len(select(root, "h2 a, h3 a, li a")) < len(paragraphs) and bool(select(root, "h1"))
    )
