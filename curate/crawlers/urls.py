"""A page's identity, and the addresses that belong to a site or to its mirror."""

import re
import unicodedata
from functools import lru_cache
from urllib.parse import unquote, urljoin, urlsplit, urlunsplit

from curate.schemas.errors import UsageError
from curate.schemas.sources import Source

_TRACKING = re.compile(r"(utm_\w+|at_\w+|itm_\w+|fbclid|gclid|ocid|xtor)(=|$)")
_NO_ARTICLE = re.compile(
    r"/(tags?|category|categories|topics?|authors?|search|feed|rss|login|account)(/[^/]+)?/?$"
    r"|/page/\d+/?$|/(wp-(admin|content|json|login)|cdn-cgi)\b"
    r"|^/(about|contact|privacy|terms|advertise|subscribe)(-us|-policy|-of-\w+|-and-\w+)?(\.\w+)?/?$"
    r"|^/\d{4}(/\d\d?){0,2}/?$|\.(jpe?g|png|gif|webp|svg|ico|pdf|mp[34]|zip|gz|xml|css|js|json|txt)$",
    re.IGNORECASE,
)
_AMP = re.compile(r"[/.]amp(?=/|$|\.html?$)")
_VIEW = re.compile(r"(amp|m|mobile|igshid|ref|share|source|from|output\w*)(=|$)", re.IGNORECASE)
_NAMES_AN_ARTICLE = re.compile(r"\d|-.*-|[^\x00-\x7f]|=")
_NAMES_A_PAGE = re.compile(r"(\w*id|p|page)=\d|.*=(\d{2,}|[^-]*-.*-.*)$", re.IGNORECASE)
_ENDS_IN_ID = re.compile(r"/\d{5,}$")
_PAGING = re.compile(r"(^|&)(paged?|pi|s|q|replytocom)=")


def web_address(written: str) -> str:
    """The address that a user typed, with a scheme."""
    url = written.strip()
    url = url if "://" in url else f"https://{url}"
    if not is_web_address(url):
        raise UsageError(f"{written!r} is not a web address. Write it as https://example.org/path.")
    return url


def is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(re.fullmatch(r"[^\s,;\"']+", parts.hostname or ""))


def endpoint(url: str) -> str:
    """The host and any unusual port, without `www.`."""
    authority = urlsplit(url).netloc.rpartition("@")[2].lower()
    return authority.removeprefix("www.").removesuffix(":80").removesuffix(":443")


@lru_cache(maxsize=4096)
def page_key(url: str) -> str:
    """The same for every spelling of one page's address."""
    parts = urlsplit(url)
    query = "&".join(sorted(_without_tracking(parts.query)))
    rest = unquote(parts.path).rstrip("/") + (f"?{unquote(query)}" if query else "")
    return endpoint(url) + unicodedata.normalize("NFC", rest)


def is_same_article(url: str, canonical: str) -> bool:
    """Whether they differ only by an AMP mark, a slug after the article's number, or parameters of a view.

    Some sites give all their pages one canonical address, so it is not believed in everything.
    """
    (path, _, query), (own_path, _, own_query) = (page_key(each).partition("?") for each in (url, canonical))
    shorter, longer = sorted((_AMP.sub("", each) for each in (path, own_path)), key=len)
    if shorter != longer and not (_ENDS_IN_ID.search(shorter) and longer.startswith(f"{shorter}/")):
        return False
    is_specific = _NAMES_AN_ARTICLE.search(own_path.partition("/")[2] + own_query)
    return all(
        _VIEW.match(pair) or (is_specific and not _NAMES_A_PAGE.match(pair))
        for pair in set(query.split("&")).symmetric_difference(own_query.split("&")) - {""}
    )


def is_home(url: str) -> bool:
    return page_key(url) == endpoint(url)


def looks_like_an_article(url: str) -> bool:
    return not (is_home(url) or _NO_ARTICLE.search(_decoded_path(url)) or _PAGING.search(urlsplit(url).query))


def _decoded_path(url: str) -> str:
    return unicodedata.normalize("NFC", unquote(urlsplit(url).path))


def _without_tracking(query: str) -> list[str]:
    return [pair for pair in query.split("&") if pair and not _TRACKING.match(pair)]


class Site:
    """Every address that leaves this class is the real site's, even when pages come from a mirror."""

    def __init__(self, source: Source, mirror: str | None = None) -> None:
        self.source = source
        self._home = urlsplit(source.url)
        self._own = endpoint(source.url)
        self.endpoints = {self._own, *(endpoint(f"//{host}") for host in source.other_hosts)}
        home_path = self._home.path.rstrip("/")
        self.mirror = urlsplit(mirror.rstrip("/").removesuffix(home_path)) if mirror else None
        self._mirror_endpoint = endpoint(mirror) if mirror else None
        self.has_pattern = bool(source.article_url)

    def owns(self, url: str) -> bool:
        return endpoint(url) in self.endpoints

    def resolve(self, link: str, base: str | None = None) -> str | None:
        """The link's full address, or None if it cannot be read as one."""
        try:
            parts = urlsplit(urljoin(self.on_wire(base or self.source.url), link.strip()))
            found_at = endpoint(parts.geturl())
            _ = parts.port
            link.encode()
        except ValueError:
            return None
        if self.mirror and found_at == self._mirror_endpoint:
            if f"{parts.path}/".startswith(f"{self.mirror.path}/"):
                parts = parts._replace(path=parts.path.removeprefix(self.mirror.path))
            parts = parts._replace(scheme=self._home.scheme, netloc=self._home.netloc)
        return urlunsplit(parts._replace(query="&".join(_without_tracking(parts.query)), fragment=""))

    def canonical(self, url: str) -> str:
        """The address with the declared spelling of scheme and host."""
        parts = urlsplit(url)
        if endpoint(url) != self._own or parts.scheme not in ("http", "https"):
            return url
        return urlunsplit(parts._replace(scheme=self._home.scheme, netloc=self._home.netloc))

    def on_wire(self, url: str) -> str:
        """The address to connect to."""
        if not self.mirror or not self.owns(url):
            return url
        parts = urlsplit(url)
        path = self.mirror.path + parts.path
        return urlunsplit((self.mirror.scheme, self.mirror.netloc, path, parts.query, ""))

    def skips(self, url: str) -> bool:
        return bool(self.source.skip_url and re.search(self.source.skip_url, _decoded_path(url)))

    def may_be_article(self, url: str) -> bool:
        if not self.has_pattern:
            return looks_like_an_article(url)
        return bool(re.search(self.source.article_url or "", _decoded_path(url)))
