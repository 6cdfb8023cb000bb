"""schema.org data in a page, as JSON-LD or microdata, and its meta tags."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from lxml import etree

from curate.crawlers.extraction.markup import Element, plain, text_of

Thing = dict[str, Any]
"""An object of schema.org, such as an article or a review."""
JSON_LD, MICRODATA = "json-ld", "microdata"
LEADS_TO = "@leadsTo"
"""The key of the address that an item's card, or its place in a list, leads to."""

_ARTICLE = re.compile(r"(Article|Posting|\bReport)\b")
_FIRST_VALUE = re.compile(r"\{|(?<!CDATA)\[\s*\{")
# A stray backslash or a trailing comma. The group keeps proper escapes as they are.
_SLIPS = re.compile(r"""(\\["\\/bfnrtu])|\\|,\s*(?=[}\]])""")
# A key with its string, which runs to the quotation mark before the next key or a closing brace.
_STRING_VALUE = re.compile(r'("\s*:\s*")(.*?)(?="\s*(?:,\s*"[@\w]+"\s*:|\})|\Z)', re.S)
_BARE_QUOTE = re.compile(r'(?<!\\)"')
_MENDS: tuple[Callable[[str], str], ...] = (
    partial(_SLIPS.sub, r"\1"),
    lambda text: _STRING_VALUE.sub(lambda m: m[1] + _BARE_QUOTE.sub(r'\\"', m[2]), text),
)
_DECODER = json.JSONDecoder(strict=False)
_SCOPES = etree.XPath(
    "//@itemtype[contains(., 'Article') or contains(., 'Posting') or contains(., 'Review')]/.."
)
_LINK = etree.XPath("(descendant::a | parent::a)/@href")
_PROPERTIES = {
    *("headline", "datePublished", "articleSection", "articleBody", "isAccessibleForFree", "url"),
    *("claimReviewed", "reviewRating", "alternateName", "name", "ratingValue"),
}


@dataclass
class Structured:
    articles: list[tuple[str, Thing]] = field(default_factory=list)
    reviews: list[tuple[str, Thing]] = field(default_factory=list)
    others: list[tuple[str, Thing]] = field(default_factory=list)
    meta: dict[str, str] = field(default_factory=dict)
    canonical: str | None = None


def read_structured(root: Element, *, has_microdata: bool = True) -> Structured:
    found = Structured()
    items: list[Thing] = []
    for element in root.iter("script", "meta", "link"):
        if element.tag == "meta":
            name = element.get("property") or element.get("name")
            if name and (content := element.get("content")):
                found.meta.setdefault(name.lower(), content)
        elif element.tag == "link":
            if element.get("rel") == "canonical":
                found.canonical = element.get("href")
        elif "ld+json" in element.get("type", "").lower():
            items += _json_items(element.text or "")
    by_id = {str(item["@id"]): item for item in items if "@id" in item and len(item) > 1}
    for item in items:
        if isinstance(rating := first(item.get("reviewRating")), dict) and rating.keys() == {"@id"}:
            item["reviewRating"] = by_id.get(str(rating["@id"]))
        _file(found, JSON_LD, item)
    for scope in _SCOPES(root) if has_microdata else ():
        _file(found, MICRODATA, _microdata_item(scope))
    return found


def first(value: Any) -> Any:
    """schema.org allows a list, or an object with `@value`, wherever it allows one value."""
    if isinstance(value, list):
        value = next((item for item in value if item not in (None, "")), None)
    return value.get("@value", value) if isinstance(value, dict) else value


def text_property(item: Thing, name: str) -> str:
    value = first(item.get(name))
    if etree.iselement(value):
        return text_of(value)
    return plain(str(value) if isinstance(value, int | float) else value)


def address_of(item: Thing) -> str | None:
    for name in ("url", "mainEntityOfPage"):
        value = first(item.get(name))
        if isinstance(value := value.get("@id") if isinstance(value, dict) else value, str):
            return value
    return None


def rating_of(review: Thing) -> str | None:
    """The rating in words. A bare number is kept too, though no shipped table gives it a meaning."""
    rating = first(review.get("reviewRating"))
    if not isinstance(rating, dict):
        return text_property(review, "reviewRating") or None
    names = ("alternateName", "name", "ratingValue")
    return next(filter(None, (text_property(rating, name) for name in names)), None)


def _file(found: Structured, way: str, item: Thing) -> None:
    kind = str(item.get("@type"))
    if "claimreview" in kind.lower() or ("Review" in kind and "claimReviewed" in item):
        # Some templates put an empty one in every page.
        if text_property(item, "claimReviewed") or rating_of(item):
            found.reviews.append((way, item))
    elif _ARTICLE.search(kind):
        found.articles.append((way, item))
    elif "Page" in kind:
        found.others.append((way, item))


def _json_items(script: str) -> Iterator[Thing]:
    pending = [(value, False) for value in reversed(_json_values(script))]
    while pending:
        value, is_listed = pending.pop()
        if isinstance(value, list):
            pending.extend((inner, is_listed) for inner in reversed(value))
        elif isinstance(value, dict):
            # A list's members are other pages, unless they name this one.
            if not is_listed:
                yield value
            elif "claimReviewed" in value and (address := address_of(value)):
                yield {**value, LEADS_TO: address}
            pending.extend(
                (inner, is_listed or name == "itemListElement")
                for name, inner in reversed(value.items())
                if isinstance(inner, dict | list) and name not in ("itemReviewed", "citation")
            )


def _json_values(script: str, mends: Sequence[Callable[[str], str]] = _MENDS) -> list[Any]:
    """One value or several in a row, whatever comments or CDATA marks stand around them."""
    values, position = [], 0
    try:
        while start := _FIRST_VALUE.search(script, position):
            value, position = _DECODER.raw_decode(script, start.start())
            values.append(value)
    except (ValueError, RecursionError):
        if mends:
            return values + _json_values(mends[0](script[position:]), mends[1:])
    return values


def _microdata_item(scope: Element, depth: int = 0) -> Thing:
    item: Thing = {"@type": scope.get("itemtype", "")}
    walker = etree.iterwalk(scope, events=("start",))
    next(walker)
    headings = []
    for _, element in walker:
        if element.tag in ("h1", "h2", "h3", "h4", "h5"):
            headings.append(element)
        is_scope = element.get("itemscope") is not None or element.get("itemtype") is not None
        if is_scope:
            walker.skip_subtree()
        for name in _PROPERTIES.intersection(element.get("itemprop", "").split()):
            if name == "reviewRating" and is_scope and not depth:
                value = _microdata_item(element, depth + 1)
            else:
                value = (
                    element.get("href" if name == "url" else "content")
                    or element.get("datetime")
                    or (element.get("title") if element.tag == "abbr" else None)
                    or element
                )
            item.setdefault(name, []).append(value)
    if headings and "articleBody" not in item and all(heading.tag != "h1" for heading in headings):
        item[LEADS_TO] = next(map(str, _LINK(headings[0])), None)
    return item
