"""Telling a wall, a notice or an empty shell from an article."""

import re
from itertools import islice

from curate.crawlers import reasons
from curate.crawlers.extraction.markup import MOST_LOOKED_AT, Element, select, text_of
from curate.crawlers.extraction.phrases import has_phrase
from curate.crawlers.extraction.structured import Thing, text_property
from curate.text.tokens import sentences

LONGEST_NOTICE = 1200
LONGEST_CONSENT_NOTICE = 3000
OPENING = 400
SHARE_ABOUT_CONSENT = 0.5
SHARE_OF_WRONG_LETTERS, SHARE_OF_LOST_LETTERS = 0.4, 0.01

_CHALLENGE_MARKUP = re.compile(
    rb"_cf_chl_opt|cf-browser-verification|__arcsjs|captcha-delivery\.com|px-captcha"
)
_EMPTY_ROOT = (
    "(//*[self::app-root or @id='root' or @id='app' or @id='__next' or @id='__nuxt' or @id='___gatsby']"
    " | /html/body/*[@id='svelte' or contains(@id, 'react') or contains(concat('-', @id, '-'), '-app-')])"
    "[string-length(normalize-space()) < 30]"
)
_LATIN_1 = re.compile("[\x80-\x9f\xa1-\xff]")
_NOTICES = "[class*=paywall], [id*=paywall], [class*=subscri]"


def is_challenge(content: bytes) -> bool:
    return bool(_CHALLENGE_MARKUP.search(content))


def is_shell(root: Element, headline: str, body: str) -> bool:
    """Whether the page leaves its article to a script. Such a page may still show an imprint."""
    if len(body) > LONGEST_CONSENT_NOTICE:
        return False
    if not body:
        return bool(select(root, _EMPTY_ROOT) or (select(root, "script[src]") and not text_of(root)))
    headings = islice(root.iter("h1", "h2"), MOST_LOOKED_AT)
    return headline not in map(text_of, headings) and bool(select(root, _EMPTY_ROOT))


def wall_in(root: Element, content: bytes, text: str, article: Thing, meta: dict[str, str]) -> str | None:
    """The kind of wall, if the page is one. `text` is its headline and body."""
    is_free = text_property(article, "isAccessibleForFree").lower()
    if is_free.endswith("false") or meta.get("article:content_tier") == "locked":
        return reasons.PAYWALL
    if _is_garbled(text[:OPENING]):
        return reasons.GARBLED
    if len(text) <= LONGEST_CONSENT_NOTICE and _asks_for_consent(text):
        return reasons.CONSENT
    if len(text) > LONGEST_NOTICE:
        return None
    if has_phrase("not_found", text.partition("\n")[0]):
        return reasons.GONE
    if not article:
        titled = f"{root.findtext('.//title')}\n{text}"
        if is_challenge(content) or has_phrase("bot_walls", titled):
            return reasons.BOT_WALL
        if has_phrase("not_found", titled):
            return reasons.GONE
    if is_free:
        return None
    notices = select(root, _NOTICES)[:MOST_LOOKED_AT] if b"paywall" in content or b"ubscri" in content else []
    is_paid = any(has_phrase("paywalls", one) for one in (text, *map(text_of, notices)))
    return reasons.PAYWALL if is_paid else None


def _is_garbled(text: str) -> bool:
    """Text of another script that was read as Latin-1, or text with many bytes that could not be read."""
    wrong, lost = len(_LATIN_1.findall(text)), text.count("\ufffd")
    return wrong > SHARE_OF_WRONG_LETTERS * len(text) or lost > max(2, SHARE_OF_LOST_LETTERS * len(text))


def _asks_for_consent(text: str) -> bool:
    if not has_phrase("consent", text[:OPENING]):
        return False
    about = (one for one in sentences(text) if has_phrase("consent_words", one) or has_phrase("consent", one))
    return sum(map(len, about)) >= SHARE_ABOUT_CONSENT * len(text)
