"""Which heading of a page is the headline that readers see."""

import re
from difflib import SequenceMatcher
from itertools import islice

from curate.crawlers.extraction.markup import MOST_LOOKED_AT, Element, text_of
from curate.text.tokens import match_key, spaced

MOST_WORDS_IN_A_SITES_NAME = 4
LONGEST_HEADLINE = 500
LEAST_LIKENESS = 0.5
_AFTER_TITLE = re.compile(rf"(.{{1,{LONGEST_HEADLINE}}}) [|–—»·-] (.+)")


def shown_headline(root: Element, stated: list[str], site_names: list[str]) -> str | None:
    """The first `h1` that is like a title which the page states. Any other may be a logo or a section."""
    for heading in islice(root.iter("h1"), MOST_LOOKED_AT):
        text = _without_labels(heading, stated)
        if not text or len(text) > LONGEST_HEADLINE or text in site_names:
            continue
        is_long = len(spaced(text).split()) > MOST_WORDS_IN_A_SITES_NAME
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
    rest = title[len(heading) :]
    if title.startswith(heading) and (not rest or _AFTER_TITLE.fullmatch(f"x{rest}")):
        return True
    likeness = SequenceMatcher(None, match_key(heading), match_key(title), autojunk=False).ratio()
    return likeness >= LEAST_LIKENESS


def _without_labels(heading: Element, stated: list[str]) -> str:
    """A heading made of several elements may hold a label or a subtitle beside the headline."""
    whole = text_of(heading)
    if not len(heading):
        return whole
    keys = [match_key(title[:LONGEST_HEADLINE]) for title in stated]
    parts = [*map(text_of, islice(heading.iterdescendants(), MOST_LOOKED_AT)), heading.text, heading[-1].tail]
    texts = {" ".join(part.split()) for part in parts if part} - {whole}
    longest = max(texts, key=lambda text: (len(text), text), default="")
    key = match_key(longest)
    is_stated = key in keys or any(key in title and match_key(whole) not in title for title in keys)
    is_apart = all(element.tag not in ("i", "em", "q", "cite") for element in heading.iterdescendants())
    return longest if key and is_stated and is_apart and 2 * len(longest) >= len(whole) else whole
