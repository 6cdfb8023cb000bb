"""A source's declaration, and what crawling and extraction report."""

import re
import unicodedata
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from curate.schemas.articles import Record
from curate.schemas.labels import Label
from curate.schemas.options import Option

SourceKind = Literal["fact-checker", "satire", "news"]
Meaning = Literal["fake", "authentic", "mixed", "unproven"]
"""What a rating says of its claim. Only the first two give a label."""

PAGES_TO_TRY = 3
PLACEHOLDERS = ("page", "date", "month", "jalali_year", "jalali_month", "jalali_day")
_PLACEHOLDER = re.compile(r"\{([^}]*)\}")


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
Pattern = Annotated[str, AfterValidator(_regular_expression)]
Captures = Annotated[list[Annotated[Pattern, AfterValidator(_with_group)]], _OneOrMore]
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
    remove: Annotated[list[Pattern], _OneOrMore] = []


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
    article_url: Pattern | None = None
    """Searched in the decoded path of each link that is found."""
    skip_url: Pattern | None = None
    """A link whose decoded path matches is left out, whatever else is true of it."""
    browser: bool = False
    related_heading: Texts = []
    discovery: list[Way] = []
    selectors: Selectors = Selectors()
    patterns: Patterns = Patterns()
    ratings: dict[str, Meaning] = {}

    @property
    def host(self) -> str:
        return (urlsplit(self.url).hostname or "").removeprefix("www.")

    @property
    def ways_in(self) -> str:
        names = ("Jalali archive" if "{jalali" in "".join(way.url) else way.way for way in self.discovery)
        return "API" if self.is_api else ", ".join(dict.fromkeys(names)) or "automatic"

    @property
    def is_api(self) -> bool:
        return any(way.way in ("google", "datacommons") for way in self.discovery)


class Lead(Record):
    """A page that discovery found, with what the listing, feed or API said of it."""

    url: str
    headline: str | None = None
    published: date | None = None
    modified: date | None = None
    changed_at: datetime | None = None
    """When the site says that the page last changed."""
    topic: str | None = None
    content: str | None = None
    """The article's HTML, where an API gives all of it."""
    paywalled: bool = False


class Place(NamedTuple):
    """Where a response is in the archive."""

    file: str
    offset: int
    length: int


class Period(Record):
    """The days to crawl. What has no date is inside."""

    since: date = date.min
    until: date = date.max

    def excludes(self, lead: Lead) -> bool:
        return self.is_older(lead) or (lead.published or date.min) > self.until

    def is_older(self, lead: Lead) -> bool:
        return (lead.published or lead.modified or date.max) < self.since


class Claim(Record):
    claim: str
    """Empty when the page gives a rating but its claim could not be found."""
    proposal: str | None = None
    """A wording that a person must confirm."""
    rating: str | None = None
    label: Label | None = None
    about_media: bool = False
    found_by: dict[str, str] = {}


class CardVerdict(Record):
    """The verdict that a related-post card shows for another post."""

    headline: str
    url: str | None
    rating: str


class Page(Record):
    """What was extracted from one page."""

    file: str | None = None
    url: str | None = None
    source: str | None = None
    headline: str = ""
    body: str = ""
    published: date | None = None
    topic: str | None = None
    lang: str | None = None
    is_fact_check: bool = False
    claims: list[Claim] = []
    cards: list[CardVerdict] = []
    found_by: dict[str, str] = {}
    dropped: str | None = None
    """Why a crawl would not store the page."""


class Funnel(Record):
    """All that a source has given so far."""

    posts: int = 0
    claims: int = 0
    """Those that have a wording or a proposal."""
    labelled: int = 0
    """Rows with a label that need nobody's confirmation."""
    waiting: int = 0
    """Rows whose claim a person must confirm or word."""
    proposals: int = 0
    """The waiting rows that have a proposal."""


class SourceReport(Record):
    """One source's crawl. `found` is the sum of `stored`, `known`, `dropped` and `waiting`, in pages."""

    source: str
    found: int = 0
    stored: int = 0
    known: int = 0
    dropped: dict[str, int] = {}
    waiting: int = 0
    rows: int = 0
    """New rows. A page with several claims gives several."""
    changed: int = 0
    """Rows whose text, date, rating or label changed."""
    labels: dict[str, int] = {}
    """All of the source's rows: fake, authentic, unlabelled, and those that wait for a claim."""
    funnel: Funnel = Funnel()
    complete: bool = False
    """A way in was walked back to the start of the archive, or to `since`, and no page is left."""
    ways: list[str] = []
    found_by: dict[str, str] = {}
    """From a check: the way of extraction that gave each field most often."""
    notes: list[str] = []
    broke: str | None = None
    """The step that failed, when the crawl found no article or could not go on."""


class CrawlReport(Record):
    sources: list[SourceReport]


class SourceList(Record):
    sources: list[Source]


class PageList(Record):
    pages: list[Page]


class FetchSettings(Record):
    base_url: Annotated[str | None, Option("Fetch from this mirror, and from nowhere else.", "URL")] = None
    delay: Annotated[
        float | None, Option("Least seconds between requests (usually 1). robots.txt can ask for more.", "S")
    ] = None
    timeout: Annotated[float, Option("Seconds to wait for one reply.", "S")] = 30
    browser: Annotated[bool, Option("Run the pages' JavaScript. This needs the browser extra.")] = False


class CrawlSettings(FetchSettings):
    limit: Annotated[int | None, Option("Store at most N new pages a source.", "N")] = None
    since: Annotated[str | date | None, Option("Only from this day on.", "DATE", shell_type=str)] = None
    until: Annotated[str | date | None, Option("Only up to this day.", "DATE", shell_type=str)] = None
    urls: Annotated[
        Any, Option("Fetch these pages: one address a line, or a table.", "FILE", shell_type=Path)
    ] = None
    kind: Annotated[SourceKind | None, Option("What an undeclared site is.")] = None
    lang: Annotated[
        str | None,
        Option(
            "With no SOURCE, crawl every declared site of this language. "
            "Else an undeclared site's language, or the one to take from an API.",
            "CODE",
        ),
    ] = None
    publisher: Annotated[list[str], Option("From an API, only this fact-checker. Repeatable.", "HOST")] = []
    query: Annotated[str | None, Option("From an API, only such claims.", "WORDS")] = None
    refresh: Annotated[bool, Option("Fetch the known pages again too, and follow their corrections.")] = False
