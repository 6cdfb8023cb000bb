"""Why a page gave no row. Codes are stored and matched; `explain` gives the words that are shown."""

from curate.schemas import reasons as rows

BOT_WALL = "bot_wall"
PAYWALL = "paywall"
ROBOTS = "robots"
NO_ROBOTS = "no_robots"
PRIVATE_ADDRESS = "private_address"
NOT_HTTP = "not_http"
OTHER_SITE = "other_site"
REDIRECT_LOOP = "redirect_loop"
TOO_LARGE = "too_large"
TIME_OUT = "time_out"
NO_CONNECTION = "connection_failed"
NO_HOST = "host_not_found"
BAD_CERTIFICATE = "bad_certificate"
LONG_WAIT = "long_wait"
GONE = "not_found"
NOT_HTML = "not_html"
NOT_XML = "not_xml"
NOT_JSON = "not_json"
NOT_AN_ARTICLE = "not_an_article"
NO_BODY = "no_body_text"
NO_HEADLINE = "no_headline"
OUT_OF_PERIOD = "outside_the_dates"
UNREADABLE = "unreadable"
NO_CLAIM = "no_claim"
NOT_IN_ARCHIVE = "missing_from_the_archive"
TEMPLATE = rows.SITE_TEMPLATE
CONSENT = "consent_notice"
JAVASCRIPT = "javascript"
GARBLED = "garbled"
SKIPPED = "skipped"
BROWSER_FAILED = "browser_failed"

LASTING = frozenset({GONE, NOT_HTML, NOT_HTTP, OTHER_SITE, PRIVATE_ADDRESS, TOO_LARGE})
"""Fetching again would not help. Any other failed fetch is tried again by the next crawl."""
_WORDS = {
    ROBOTS: "disallowed by robots.txt",
    NO_ROBOTS: "robots.txt unreachable",
    NOT_HTTP: "not an HTTP address",
    OTHER_SITE: "on another site",
    TIME_OUT: "time-out",
    BAD_CERTIFICATE: "invalid TLS certificate",
    LONG_WAIT: "asked to come back later",
    NOT_HTML: "not an HTML page",
    NOT_XML: "not XML",
    TEMPLATE: rows.explain(TEMPLATE),
    JAVASCRIPT: "drawn by JavaScript",
    GARBLED: "garbled by a wrong encoding",
    SKIPPED: "left out by the declaration",
    NOT_JSON: "not JSON",
}


def of_status(status: int) -> str:
    return f"HTTP_{status}"


def explain(code: str) -> str:
    return _WORDS.get(code) or code.replace("_", " ")


class Refused(Exception):
    """An address gave nothing usable. `words` takes the place of the reason's usual words."""

    def __init__(self, reason: str, words: str | None = None) -> None:
        super().__init__(words or explain(reason))
        self.reason = reason
