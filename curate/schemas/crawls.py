"""What a crawl is asked, what it finds on its way, and what it reports."""

from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import ConfigDict

from curate.schemas.articles import Record
from curate.schemas.labels import Label
from curate.schemas.options import Option
from curate.schemas.sources import SourceKind

PAGES_TO_TRY = 3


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


class ArchivePlace(NamedTuple):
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

    # Each stage of a crawl fills in its part.
    model_config = ConfigDict(frozen=False)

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
