"""Parsing a page, selecting in it, and reading its text as a browser would lay it out."""

import html
import re
import unicodedata
from codecs import BOM_UTF8
from contextlib import suppress
from functools import cache
from typing import Any, TypeAlias

from cssselect import HTMLTranslator, SelectorError
from lxml import etree
from lxml.html import HtmlElement, HTMLParser
from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding

from curate.crawlers.reasons import TOO_LARGE, Refused
from curate.schemas.limits import LARGEST_PAGE, MOST_TAGS_IN_A_PAGE

Element: TypeAlias = Any

_BLOCKS = """address article aside blockquote br caption center dd details div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hr li main nav ol p pre section summary table tr ul"""
_UNSEEN = """script style noscript template svg iframe object canvas audio video select textarea button
    title"""
BLOCKS, UNSEEN = frozenset(_BLOCKS.split()), frozenset(_UNSEEN.split())
MOST_LOOKED_AT = 16
"""Of elements that a page has only a few of. Reading each of thousands, nested, would take minutes."""
SHARE_OF_BAD_BYTES = 0.05
_BREAK = "\0"
_PAGE_END = re.compile(rb"</(?:html|body|HTML|BODY)>")
_ATTRIBUTE = re.compile(r"(.*?)\s*@([\w:-]+)")
_TAG = re.compile(r"</?(p|br|div|span|a|b|i|em|strong|img|h[1-6]|ul|li|figure|blockquote)\b[^<>]*>", re.I)
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def parse(content: bytes, content_type: str | None = None) -> Element:
    if len(content) > LARGEST_PAGE or content.count(b"<") > MOST_TAGS_IN_A_PAGE:
        raise Refused(TOO_LARGE)
    return _parse_utf8(in_utf8(content, content_type))


def in_utf8(content: bytes, content_type: str | None) -> bytes:
    """Servers often state a wrong encoding. Text in another one is hardly ever valid UTF-8 by chance."""
    if b"\0" not in content[:100] and not content.isascii():
        with suppress(UnicodeDecodeError):
            content.decode()
            return content.removeprefix(BOM_UTF8)
        # A teaser that was cut inside a letter leaves a bad byte in a page that is UTF-8 all the same.
        text = content.decode(errors="replace")
        if text.count("\ufffd") < SHARE_OF_BAD_BYTES * (len(content) - len(text)):
            return text.encode().removeprefix(BOM_UTF8)
    # With no encoding named, w3lib would guess one, and a wrong guess looks like real text.
    stated = (http_content_type_encoding(content_type), html_body_declared_encoding(content))
    readings = (
        html_to_unicode(f"text/html; charset={name}", content)[1]
        for name in dict.fromkeys(filter(None, stated)) or ["utf-8"]
    )
    return min(readings, key=lambda text: text.count("\ufffd")).encode("utf-8", "replace")


def _parse_utf8(content: bytes) -> Element:
    parser = HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, collect_ids=False, huge_tree=True
    )
    parser.set_element_class_lookup(etree.ElementDefaultClassLookup(element=HtmlElement))
    # A browser reads on after a stray </html>, where libxml2 would leave the rest outside the page.
    root = etree.fromstring(_PAGE_END.sub(b"", content) or b" ", parser)
    return parser.makeelement("html") if root is None else root


@cache
def compiled(selector: str) -> Any:
    """The selector as XPath. One that cannot be read raises ValueError."""
    try:
        if selector.startswith(("/", "./", "(")):
            return etree.XPath(selector)
        if attribute := _ATTRIBUTE.fullmatch(selector):
            path = HTMLTranslator().css_to_xpath(attribute[1] or "*")
            return etree.XPath(f"({path})/@*[name()='{attribute[2]}']")
        return etree.XPath(HTMLTranslator().css_to_xpath(selector))
    except (SelectorError, etree.XPathError) as error:
        raise ValueError(f"{selector!r} is neither CSS nor XPath: {error}") from error


def select(root: Element, selector: str | None) -> list[Element | str]:
    found = compiled(selector)(root) if selector else []
    return found if isinstance(found, list) else [str(found)]


def select_text(root: Element, selector: str | None) -> str | None:
    """The first match's text that is not empty."""
    return next(filter(None, map(text_of, select(root, selector))), None)


def text_of(node: Element | str) -> str:
    if isinstance(node, str):
        return " ".join(node.split())
    return " ".join(lines_of(node)) or " ".join(node.get("content", "").split())


def lines_of(element: Element, *, keep_newlines: bool = False) -> list[str]:
    """One line for each paragraph, heading or row that has text."""
    parts: list[str] = []
    walker = etree.iterwalk(element, events=("start", "end"))
    for event, node in walker:
        tag = node.tag
        if tag in BLOCKS:
            parts.append(_BREAK)
        elif tag in ("td", "th"):
            parts.append(" ")
        if event == "end":
            if node is not element:
                parts.append(node.tail or "")
        elif tag in UNSEEN:
            walker.skip_subtree()
        else:
            parts.append(node.text or "")
    text = "".join(parts)
    return _tidy((text.replace("\n", _BREAK) if keep_newlines else text).split(_BREAK))


def lines_in(value: str) -> list[str]:
    """The lines of a string from JSON or XML, which may hold entities, tags or escaped tags."""
    for _ in range(2):
        if _TAG.search(value):
            return lines_of(_parse_utf8(value.encode("utf-8", "replace")))
        value = html.unescape(value)
    return _tidy(storable(value).splitlines())


def plain(value: object) -> str:
    return " ".join(lines_in(value)) if isinstance(value, str) else ""


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def storable(text: str) -> str:
    return _CONTROL.sub(" ", text)


def remove(element: Element) -> None:
    """Empty the element. The text that follows it stays."""
    element.clear(keep_tail=True)


def _tidy(lines: list[str]) -> list[str]:
    return [line for raw in lines if raw and (line := " ".join(raw.split()))]
