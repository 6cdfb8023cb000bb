"""Which heading of a page is the headline that readers see."""

import re
from difflib import SequenceMatcher
from itertools import islice

from curate.crawlers.extraction.markup import MOST_LOOKED_AT, Element, text_of
from curate.text.tokens import match_key

MOST_WORDS_IN_A_SITES_NAME = 4
LONGEST_HEADLINE = 500
LEAST_LIKENESS = 0.5
_AFTER_TITLE = re.compile(rf"(.{{1,{LONGEST_HEADLINE}}}) [|–—»·-] (.+)")


def shown_headline(root: Element, stated: list[str], site_names: list[str]) -> str | None:
    """The first `h1` that is like a title which the page states. Any other may be a logo or a section."""
    for heading in islice(root.iter("h1"), MOST_LOOKED_AT):
        text = _without_kicker(heading, stated)
        if not text or len(text) > LONGEST_HEADLINE or text in site_names:
            continue
        is_long = len(text.split()) > MOST_WORDS_IN_A_SITES_NAME
        in_article = next(heading.iterancestors("article"), None) is not None
        titles = (title_alone(title[:LONGEST_HEADLINE]) for title in stated if title)
        if (is_long and in_article) or any(_are_alike(text, title) for title in titles):
            return text
    return None


def title_alone(title: str) -> str:
    """Without the short names of site and section that follow it, or that come before a bar."""
    while match := _AFTER_TITLE.fullmatch(title):
        if len(match[2].split()) > MOST_WORDS_IN_A_SITES_NAME or len(match[2]) > len(match[1]):
            break
        title = match[1]
    return max(title.split(" | "), key=len)


def without_site_name(title: str, site_names: list[str]) -> str:
    match = _AFTER_TITLE.fullmatch(title)
    return match[1] if match and match[2] in site_names else title


def _are_alike(heading: str, title: str) -> bool:
    if title.startswith(heading) and (
        title == heading or _AFTER_TITLE.fullmatch(f"x{title[len(heading) :]}")
    ):
        return True
    return (
        SequenceMatcher(None, match_key(heading), match_key(title), autojunk=False).ratio() >= LEAST_LIKENESS
    )


def _without_kicker(heading: Element, stated: list[str]) -> str:
    """A heading made of several elements may open with a label of its topic."""
    whole = text_of(heading)
    parts = [text_of(child) for child in heading[:MOST_LOOKED_AT]] if not (heading.text or "").strip() else []
    last = next(filter(None, reversed(parts)), "")
    is_apart = whole.endswith(last) and 2 * len(last) > len(whole)
    return last if is_apart and any(last in title and whole not in title for title in stated) else whole
