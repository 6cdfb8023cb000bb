"""Telling a bot wall or a paywall from an article."""

import re

from curate.crawlers import reasons
from curate.crawlers.extraction.markup import MOST_LOOKED_AT, Element, select, text_of
from curate.crawlers.extraction.phrases import has_phrase
from curate.crawlers.extraction.structured import Item, text_property

LONGEST_NOTICE = 1200

_CHALLENGE_MARKUP = re.compile(
    rb"_cf_chl_opt|cf-browser-verification|__arcsjs|captcha-delivery\.com|px-captcha"
)
_NOTICES = "[class*=paywall], [id*=paywall], [class*=subscri]"


def is_challenge(content: bytes) -> bool:
    return bool(_CHALLENGE_MARKUP.search(content))


def wall_in(root: Element, content: bytes, text: str, article: Item, meta: dict[str, str]) -> str | None:
    """The kind of wall, if the page is one. `text` is its headline and body."""
    is_free = text_property(article, "isAccessibleForFree").lower()
    if is_free.endswith("false") or meta.get("article:content_tier") == "locked":
        return reasons.PAYWALL
    if len(text) > LONGEST_NOTICE:
        return None
    if not article:
        titled = f"{root.findtext('.//title')}\n{text}"
        if is_challenge(content) or has_phrase("bot_walls", titled):
            return reasons.BOT_WALL
        if has_phrase("not_found", titled):
            return reasons.GONE
    if is_free:
        return None
    notices = (
        map(text_of, select(root, _NOTICES)[:MOST_LOOKED_AT])
        if b"paywall" in content or b"ubscri" in content
        else ()
    )
    return reasons.PAYWALL if any(has_phrase("paywalls", one) for one in (text, *notices)) else None
