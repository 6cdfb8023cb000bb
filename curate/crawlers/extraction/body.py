"""The body of an article: inside an element that is known to hold it, or in a page that nothing describes."""

import warnings
from collections import Counter, defaultdict
from copy import copy
from itertools import takewhile
from typing import NamedTuple

from lxml import etree

from curate.crawlers.extraction.blocks import HEADINGS, Block, blocks_of
from curate.crawlers.extraction.boxes import kind_of, without_boxes
from curate.crawlers.extraction.markup import Element
from curate.crawlers.extraction.phrases import has_phrase
from curate.crawlers.extraction.standfirsts import opening_of, standfirst_in
from curate.text.tokens import ends_sentence

SHORTEST_SURE_BODY = 250
SHORTEST_PROSE = 80
LONGEST_ASIDE = 400
LONGEST_TEASER = 900
FEWEST_TEASERS = 3
SHORTEST_LINKED_HEADLINE = 20
MOSTLY_LINKS = 0.8
WEIGHT_IN_FURNITURE = 0.2
WEIGHT_A_LEVEL_UP = 0.95
SHARE_OF_A_WRAPPER = 0.5
SHARE_KEPT_BY_A_CHILD = 0.85

_PARTS_OF_A_BODY = ("p", "ul", "ol", "table", "tr", "blockquote", "pre")
_CUT_SHORT = ("...", "…", "[…]", "[...]")
_OPENING, _WHOLE_LINE = r"^\W*{}\s*(:|$)", r"^\W*{}\W*$"


class PageLayout(NamedTuple):
    """What the arrangement of a page says of its text."""

    standfirst: list[str]
    """The summary between the headline and the article, if there is one."""
    lines: list[str]
    way: str
    furniture: set[str]


def article_lines(element: Element, host: str) -> list[str]:
    blocks = without_boxes(_content(blocks_of(element), host), element)
    while len(blocks) > 1 and _is_appeal(blocks[-1]):
        blocks.pop()
    return [block.text for block in blocks]


def read_layout(root: Element, headline: str, descriptions: list[str], host: str) -> PageLayout:
    """The element with the most prose and the least else. Where that is little, trafilatura's choice."""
    body = root.find("body")
    blocks = blocks_of(root if body is None else body)
    _mark_teasers(blocks, host)
    container = _container(blocks, headline)
    inside = [block for block in blocks if container in block.holders and block.text != headline]
    article = _trimmed(without_boxes(_content(inside, host), container))
    article = _with_strays(article, blocks, headline)
    lines, way = [block.text for block in article], "layout"
    if sum(map(len, lines)) < SHORTEST_SURE_BODY:
        theirs = [line for line in _by_trafilatura(root) if line != headline]
        if sum(map(len, theirs)) >= max(2 * sum(map(len, lines)), SHORTEST_SURE_BODY):
            lines, way = theirs, "trafilatura"
    opening = opening_of(article, blocks, headline)
    furniture = {block.text for block in inside} - set(lines)
    return PageLayout(standfirst_in(opening, descriptions), lines, way, furniture)


def _with_strays(article: list[Block], blocks: list[Block], headline: str) -> list[Block]:
    """With the paragraphs that stand just outside the article's element, but are styled as its own."""
    prose = [block for block in article if block.tag == "p" and len(block.text) >= SHORTEST_PROSE]
    if not prose:
        return article
    model, near = prose[len(prose) // 2], set(prose[0].holders[-4:-1])
    after = takewhile(lambda block: block.tag != "h1", blocks[blocks.index(article[-1]) + 1 :])

    def is_stray(block: Block) -> bool:
        is_plain = len(block.text) >= SHORTEST_PROSE and set(block.furniture) <= set(model.furniture)
        return is_plain and _are_alike(block, model) and _is_text(block) and not _is_aside(block)

    before = filter(is_stray, opening_of(article, blocks, headline))
    following = (block for block in after if is_stray(block) and near.intersection(block.holders))
    return [*before, *article, *following]


def _are_alike(one: Block, other: Block) -> bool:
    """They have the same class, or else their parents have."""
    for level in (-1, -2)[: min(len(one.holders), len(other.holders))]:
        kind = kind_of(other.holders[level])
        if kind != kind_of(one.holders[level]) or kind[1]:
            return kind == kind_of(one.holders[level])
    return False


def _by_trafilatura(root: Element) -> list[str]:
    with warnings.catch_warnings(action="ignore"):
        import trafilatura

    etree.strip_elements(root := copy(root), "footer", "nav", with_tail=False)
    return (trafilatura.extract(root, include_comments=False) or "").splitlines()


def _prose(block: Block) -> float:
    """How much the block speaks for its holders being the article. Links speak against."""
    length = len(block.text)
    if block.linked > length / 2:
        return -min(length, SHORTEST_PROSE) / 2
    if length < SHORTEST_PROSE and not ends_sentence(block.text):
        return length / 10
    return length - block.linked


def _leads_within_site(block: Block, host: str) -> bool:
    link = block.link
    return block.linked > MOSTLY_LINKS * len(block.text) and ("//" not in link or f"{host}/" in f"{link}/")


def _mark_teasers(blocks: list[Block], host: str) -> None:
    """Siblings that each open with a link to another of the site's pages, or are cut short, are furniture."""
    lengths: dict[Element, int] = defaultdict(int)
    linking: set[Element] = set()
    for block in blocks:
        if block.text.endswith(_CUT_SHORT):
            linking.update(block.holders if block.linked else block.holders[:-1])
        elif block.linked > SHORTEST_LINKED_HEADLINE and _leads_within_site(block, host):
            linking.update(
                holder
                for holder in block.holders[:-1]
                if (block.tag in HEADINGS and holder.tag != "p") or lengths[holder] < SHORTEST_PROSE
            )
        for holder in block.holders:
            lengths[holder] += len(block.text)
    alike = defaultdict(list)
    for element in linking:
        if lengths[element] <= LONGEST_TEASER:
            alike[element.getparent(), element.tag].append(element)
    teasers = {element for group in alike.values() if len(group) >= FEWEST_TEASERS for element in group}
    for block in blocks if teasers else ():
        block.furniture += tuple(teasers.intersection(block.holders))


def _wrappers(blocks: list[Block]) -> set[Element]:
    """Elements that are named like furniture, yet hold so much of the text that they only wrap the page."""
    if not any(block.furniture for block in blocks):
        return set()
    held: Counter[Element] = Counter()
    total = 0
    for block in blocks:
        total += (weight := max(int(_prose(block)), 0))
        for element in block.furniture:
            held[element] += weight
    return {
        element
        for element, weight in held.items()
        if weight > SHARE_OF_A_WRAPPER * total and element.tag not in ("footer", "nav", "h1")
    }


def _container(blocks: list[Block], headline: str) -> Element | None:
    talk = set(filter(_is_discussion, {element for block in blocks for element in block.furniture}))
    titles = [block for block in blocks if block.text == headline and block.tag in HEADINGS]
    around_title = {holder for block in titles[:1] for holder in block.holders[:-1]}
    talk -= around_title
    wrappers = _wrappers([block for block in blocks if talk.isdisjoint(block.furniture)]) | around_title
    scores: dict[Element, float] = defaultdict(float)
    for block in blocks:
        score = _prose(block)
        pieces = [element for element in block.furniture if element not in wrappers]
        if pieces:
            # Furniture counts, weakly, for its own parts, and a little against what holds it.
            score = score * WEIGHT_IN_FURNITURE if any(piece in block.holders for piece in pieces) else -1
        for holder in reversed(block.holders):
            scores[holder] += score
            score = -1 if holder in pieces else score * WEIGHT_A_LEVEL_UP if score > 0 else score
    best = max(scores, key=scores.__getitem__, default=None)
    if best is None:
        return None
    close = [
        element
        for element, score in scores.items()
        if score >= SHARE_KEPT_BY_A_CHILD * scores[best]
        and element.tag not in _PARTS_OF_A_BODY
        and best in element.iterancestors()
    ]
    container = max(close, key=lambda element: len(list(element.iterancestors())), default=best)
    while container.tag in _PARTS_OF_A_BODY:
        container = next(parent for parent in container.iterancestors() if parent in scores)
    return container


def _is_discussion(element: Element) -> bool:
    return "comment" in f"{element.get('class')} {element.get('id')}".lower()


def _content(blocks: list[Block], host: str) -> list[Block]:
    wrappers = _wrappers(blocks)
    content: list[Block] = []
    for block in blocks:
        if _leads_within_site(block, host):
            # A heading over links to other articles goes with them.
            if content and content[-1].tag in HEADINGS and block.tag == "li":
                content.pop()
        elif wrappers.issuperset(block.furniture) and not _is_aside(block):
            content.append(block)
    return content


def _is_aside(block: Block) -> bool:
    """An advertisement's label, a pointer to another article, or a caption."""
    text = block.text
    if len(text) > LONGEST_ASIDE:
        return False
    if block.linked and has_phrase("pointers", text, _OPENING):
        return True
    whole_lines = ("fillers", "pointers") if len(text) < SHORTEST_PROSE else ()
    if any(has_phrase(kind, text, _WHOLE_LINE) for kind in whole_lines):
        return True
    tags = {holder.tag for holder in block.holders}
    return "figure" in tags and tags.isdisjoint(("blockquote", "table"))


def _trimmed(blocks: list[Block]) -> list[Block]:
    """Without the scraps and appeals before the first paragraph and after the last."""
    start = next((at for at, block in enumerate(blocks) if _is_text(block)), 0)
    end = next((at for at in range(len(blocks), start, -1) if _is_text(blocks[at - 1])), len(blocks))
    return blocks[start:end]


def _is_text(block: Block) -> bool:
    text = block.text
    if block.is_quote_or_table:
        return True
    if block.tag in HEADINGS or block.linked > len(text) / 2 or _is_appeal(block):
        return False
    return block.tag in ("p", "li") or len(text) >= SHORTEST_PROSE or ends_sentence(text)


def _is_appeal(block: Block) -> bool:
    """A short line with a link or a copyright sign. Without one it may be news about subscribing."""
    return len(block.text) < LONGEST_ASIDE and bool(
        "©" in block.text or (block.linked and has_phrase("appeals", block.text))
    )
