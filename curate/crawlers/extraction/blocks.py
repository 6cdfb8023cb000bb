"""An element's text as paragraphs, each with what stands around it."""

import re
from dataclasses import dataclass
from functools import lru_cache

from lxml import etree

from curate.crawlers.extraction.markup import BLOCKS, UNSEEN, Element

DEEPEST_NESTING = 100
"""Deeper elements count as part of the one at this depth, which bounds the work for each paragraph."""

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_FURNITURE_TAGS = frozenset({"nav", "aside", "footer", "figcaption", "form", "dialog", "label", "menu", "h1"})
_FURNITURE_ROLES = frozenset({"navigation", "complementary", "contentinfo", "dialog", "banner", "search"})
_WORDS = """
    ad ads advert advertisement advertising adsense dfp sponsor sponsored promo banner outbrain taboola
    share shares sharing sharedaddy sharethis addthis social follow newsletter subscribe subscription signup
    related recommended recommendations recirc popular trending readmore latest teaser
    comment comments disqus respond reply caption captions credit credits gallery slideshow carousel
    byline author bio dateline timestamp date meta metadata breadcrumb breadcrumbs tags
    nav navbar navigation menu pagination pager sidebar footer masthead toolbar cta donate donation
    cookie cookies consent gdpr modal popup login copyright disclaimer pullquote toc"""
_FURNITURE_WORDS = frozenset(_WORDS.split())
_HIDING_CLASSES = frozenset({"sr-only", "screen-reader-text", "visually-hidden", "visuallyhidden", "hidden"})
# "has-sidebar" or "category-social" describes the article that it is set on.
_DESCRIPTIVE = ("has-", "no-", "with-", "is-", "tag-", "category-", "format-", "topic-", "section-", "hide-")
_EMBEDS = ("embed", "tweet", "instagram-media")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")


@dataclass(slots=True, eq=False)
class Block:
    text: str
    linked: int
    """How many of its characters are in links."""
    link: str
    """The address of its last link."""
    holders: tuple[Element, ...]
    """The block-level elements around it, from the outermost."""
    furniture: tuple[Element, ...]
    """Those of the elements around it that look like a site's furniture: menus, captions, sharing bars."""

    @property
    def tag(self) -> str:
        tag: str = self.holders[-1].tag
        return tag

    @property
    def is_quote_or_table(self) -> bool:
        return any(holder.tag in ("blockquote", "table") for holder in self.holders[-3:])


def blocks_of(element: Element) -> list[Block]:
    blocks: list[Block] = []
    parts: list[str] = []
    linked, link = 0, ""
    in_link: Element | None = None
    holders: tuple[Element, ...] = ()
    furniture: tuple[Element, ...] = ()
    walker = etree.iterwalk(element, events=("start", "end"))
    for event, node in walker:
        tag, starts = node.tag, event == "start"
        is_block = tag in BLOCKS or node is element
        leaves_furniture = not starts and bool(furniture) and furniture[-1] is node
        if parts and (is_block or leaves_furniture):
            if text := " ".join("".join(parts).split()):
                blocks.append(Block(text, linked, link, holders, furniture))
            parts, linked, link = [], 0, ""
        if not starts:
            holders = holders[:-1] if holders[-1] is node else holders
            furniture = furniture[:-1] if leaves_furniture else furniture
            in_link = None if node is in_link else in_link
            text = " " if tag in ("td", "th") else node.tail
        else:
            holders = (*holders, node) if is_block and len(holders) < DEEPEST_NESTING else holders
            if tag in UNSEEN or (parts and _is_hidden(node)):
                walker.skip_subtree()
                continue
            # A date or a name inside a sentence is part of it, whatever its class.
            if not parts and node is not element and _looks_like_furniture(node, tag, is_block):
                furniture += (node,) if len(furniture) < DEEPEST_NESTING else ()
            in_link = node if tag == "a" and node.get("href") is not None else in_link
            text = node.text
        if text and (parts or not text.isspace()):
            parts.append(text)
            if in_link is not None:
                linked, link = linked + len(text.strip()), in_link.get("href")
    return blocks


def _looks_like_furniture(node: Element, tag: str, is_block: bool) -> bool:
    if tag in _FURNITURE_TAGS:
        return True
    for name, value in node.items():
        # The id of a heading is an anchor, which is often made of its words.
        if name == "class" or (name == "id" and tag not in HEADINGS):
            if _names_furniture(value) and (is_block or not (node.tail or "").strip()):
                return True
        elif (
            name == "hidden"
            or (name == "role" and value in _FURNITURE_ROLES)
            or (name == "style" and _HIDING_STYLE.search(value))
        ):
            return True
    return False


def _is_hidden(node: Element) -> bool:
    return node.get("class") in _HIDING_CLASSES or bool(_HIDING_STYLE.search(node.get("style", "")))


@lru_cache(maxsize=16384)
def _names_furniture(names: str) -> bool:
    if any(embed in names for embed in _EMBEDS):
        return False
    return any(
        name in _HIDING_CLASSES or any(word.lower() in _FURNITURE_WORDS for word in _WORD.findall(name))
        for name in names.split()
        if not name.startswith(_DESCRIPTIVE)
    )
