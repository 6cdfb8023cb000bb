"""A source's declaration: how its articles are found and read."""

import re
import unicodedata
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from curate.schemas.articles import Record
from curate.schemas.labels import Meaning

SourceKind = Literal["fact-checker", "satire", "news"]

PLACEHOLDERS = ("page", "date", "month", "jalali_year", "jalali_month", "jalali_day")
_PLACEHOLDER = re.compile(r"\{([^}]*)\}")


def host_of(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")


def _regular_expression(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from error
    return unicodedata.normalize("NFC", pattern)


def _with_group(pattern: str) -> str:
    if not re.compile(pattern).groups:
        raise ValueError("the pattern needs a (group) around the part to keep")
    return pattern


def _site_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("write it as https://host")
    return url


def _template(url: str) -> str:
    if unknown := set(_PLACEHOLDER.findall(url)) - set(PLACEHOLDERS):
        raise ValueError(f"{{{unknown.pop()}}} is not one of {', '.join(PLACEHOLDERS)}")
    return url


def _time_zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, OSError) as error:
        raise ValueError("write a time zone such as Asia/Dhaka") from error


TimeZone = Annotated[str, AfterValidator(_time_zone)]
_OneOrMore = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
Regex = Annotated[str, AfterValidator(_regular_expression)]
Captures = Annotated[list[Annotated[Regex, AfterValidator(_with_group)]], _OneOrMore]
Texts = Annotated[list[str], _OneOrMore]


class Way(Record):
    """One way of finding a site's articles."""

    way: Literal["listing", "sitemap", "feed", "wordpress", "quintype", "google", "datacommons"]
    url: Annotated[list[Annotated[str, AfterValidator(_template)]], _OneOrMore] = []
    first_page: int = 1
    recent: bool = False
    """It lists only the newest articles, so the next way is tried as well."""
    category: str | None = None
    """The slug of a WordPress category."""
    card: str | None = None
    link: str | None = None
    headline: str | None = None
    published: str | None = None
    topic: str | None = None

    @model_validator(mode="after")
    def _has_an_address(self) -> Self:
        if not self.url and self.way not in ("wordpress", "quintype"):
            raise ValueError(f"a {self.way} needs a url")
        return self


class Selectors(Record):
    """CSS, with `@name` at the end for an attribute, or XPath when it starts with `/` or `./`."""

    headline: str | None = None
    body: str | None = None
    published: str | None = None
    topic: str | None = None
    claim: str | None = None
    rating: str | None = None
    remove: str | None = None


class Patterns(Record):
    """Regular expressions over single lines of text in NFC. The first group that matches is kept."""

    claim_in_headline: Captures = []
    claim_in_opening: Captures = []
    """Searched in the first paragraph alone, since later ones quote the sources that refute the claim."""
    claim: Captures = []
    rating: Captures = []
    each_claim: Captures = []
    each_rating: Captures = []
    """A line that gives the verdict on the `each_claim` line just above it."""
    remove: Annotated[list[Regex], _OneOrMore] = []


class Source(Record):
    name: str
    url: Annotated[str, AfterValidator(_site_url)]
    kind: SourceKind | None = None
    """None: nothing is presumed of the site's articles."""
    language: str | None = None
    timezone: TimeZone | None = None
    """None: that of its language."""
    names: Texts = []
    """What the outlet calls itself, which would tell a model where a text came from."""
    other_hosts: Texts = []
    checked: Literal["saved page", "third-party notes", "nothing"] = "nothing"
    note: str = ""
    delay: float = Field(1.0, ge=0)
    article_url: Regex | None = None
    """Searched in the decoded path of each link that is found."""
    skip_url: Regex | None = None
    """A link whose decoded path matches is left out, whatever else is true of it."""
    browser: bool = False
    related_heading: Texts = []
    discovery: list[Way] = []
    selectors: Selectors = Selectors()
    patterns: Patterns = Patterns()
    ratings: dict[str, Meaning] = {}

    @property
    def host(self) -> str:
        return host_of(self.url)

    @property
    def ways_in(self) -> str:
        names = ("Jalali archive" if "{jalali" in "".join(way.url) else way.way for way in self.discovery)
        return "API" if self.is_api else ", ".join(dict.fromkeys(names)) or "automatic"

    @property
    def is_api(self) -> bool:
        return any(way.way in ("google", "datacommons") for way in self.discovery)


class SourceList(Record):
    sources: list[Source]
