"""Choosing ways in: the declared ones in their order, then those that the site itself shows."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from urllib.parse import quote, urlsplit

from curate.crawlers import reasons
from curate.crawlers.discovery import readers
from curate.crawlers.discovery.apis import QuintypeWalk, WordPressWalk
from curate.crawlers.discovery.walk import Batches, Fetch, Walk
from curate.crawlers.extraction.markup import Element, select
from curate.crawlers.extraction.structured import read_structured
from curate.crawlers.frontier import Frontier
from curate.crawlers.network.gate import off_site_reason
from curate.crawlers.reasons import Refused
from curate.crawlers.urls import Site, endpoint, is_home, page_key
from curate.schemas.crawls import Lead
from curate.schemas.sources import Way

_API_WALKS = {"wordpress": WordPressWalk, "quintype": QuintypeWalk}
_FEEDS = "link[rel=alternate][type*=rss], link[rel=alternate][type*=atom] @href"
_PASSED_OVER = "some posts were passed over, since article_url does not match their addresses"
_USUAL_SITEMAPS = ("/sitemap.xml", "/sitemap_index.xml", "/wp-sitemap.xml", "/news-sitemap.xml")
_USUAL_FEEDS = ("/feed", "/rss", "/rss.xml", "/feed.xml", "/atom.xml")


@dataclass
class Discovery:
    site: Site
    frontier: Frontier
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
            if walk.succeeded and not (walk.is_recent or has_rival):
                self.is_complete = not walk.is_cut_short
                return
            has_archive |= walk.found_articles and not walk.is_recent
        if has_archive or self._is_walled:
            return
        tried = {address for way in declared for address in self._addresses(way)}
        async for shown in self._shown_by_site():
            if isinstance(shown, Lead):
                self.ways.append("address")
                yield [shown]
                return
            if tried.issuperset(addresses := self._addresses(shown)):
                continue
            tried.update(addresses)
            walk = self._walk(shown)
            async for leads in self._along(walk, is_a_guess=True):
                yield leads
            if walk.succeeded and not walk.is_recent:
                is_home_page = shown.way == "listing" and not self.start_url
                self.is_complete = not (walk.is_cut_short or is_home_page)
                return

    def _addresses(self, way: Way) -> list[str]:
        return [f"{way.way} {self.site.resolve(url)}" for url in way.url or [""]]

    def _walk(self, way: Way) -> Walk:
        kind = _API_WALKS.get(way.way, Walk)
        return kind(self.site, way, self.fetch, self.frontier, partial(self._note, way.way))

    def _note(self, way: str, text: str) -> None:
        if (note := f"{way}: {text}") not in self.notes:
            self.notes.append(note)

    async def _along(self, walk: Walk, *, is_a_guess: bool = False) -> Batches:
        name, started_on = walk.way.way, date.today()
        async for found in walk:
            if leads := self._articles_among(found, name):
                walk.found_articles = True
                if name not in self.ways:
                    self.ways.append(name)
                yield leads
        if walk.skipped_old and name not in self.ways:
            self.ways.append(name)
        if walk.succeeded:
            if not (walk.is_unpaged or walk.is_cut_short):
                self.frontier.walked(walk.way, started_on)
        elif walk.found_articles or not is_a_guess:
            nothing = f"{next(iter(walk.way.url), 'API').partition('?')[0]}: lists no article"
            self.failures += [f"{name} {failure}" for failure in list(map(str, walk.failures)) or [nothing]]
        self.met_a_shell |= walk.met_a_shell
        self._is_walled |= any(failure.reason == reasons.BOT_WALL for failure in walk.failures)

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
                if way in ("wordpress", "quintype", "feed"):
                    self._note(way, _PASSED_OVER)
        return leads

    async def _shown_by_site(self) -> AsyncIterator[Way | Lead]:
        url = asked = self.start_url or self.site.source.url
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
                self.failures.append(f"{self.site.on_wire(asked)}: {refused}")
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
        def addresses(links: Iterable[object]) -> list[str]:
            return [_literal(url) for link in links if (url := self.site.resolve(str(link), home))]

        def linked(selector: str) -> list[str]:
            return [] if root is None else addresses(select(root, selector))

        apis = [*linked('link[rel="https://api.w.org/"] @href'), *addresses(["/wp-json"])]
        api = next(api for api in apis if "?" not in api)
        ways = [Way(way="wordpress", url=[f"{api.rstrip('/')}/wp/v2"])]
        if root is not None and select(root, "script#static-page"):
            ways.insert(0, Way(way="quintype"))
        in_robots = addresses(await self.sitemaps_in_robots(home))
        for urls in filter(None, [in_robots, *(addresses([path]) for path in _USUAL_SITEMAPS)]):
            are_news_sitemaps = all("news" in urlsplit(url).path for url in urls)
            ways.append(Way(way="sitemap", url=urls, recent=are_news_sitemaps))
        feeds = [url for url in linked(_FEEDS) if "comments" not in page_key(url)]
        return ways + [Way(way="feed", url=[url]) for url in feeds[:3] or addresses(_USUAL_FEEDS)]


def _literal(url: str) -> str:
    """With no braces that would read as placeholders."""
    return url.replace("{", quote("{")).replace("}", quote("}"))


def _is_article(site: Site, root: Element, url: str) -> bool:
    if site.has_pattern or not site.may_be_article(url):
        return site.may_be_article(url)
    found = read_structured(root)
    if found.reviews or 0 < len(found.articles) <= 2 or found.meta.get("og:type") == "article":
        return True
    paragraphs = select(root, "//p[string-length() > 80][not(.//a)]")
    return len(select(root, "h2 a, h3 a, li a")) < len(paragraphs) and bool(select(root, "h1"))
