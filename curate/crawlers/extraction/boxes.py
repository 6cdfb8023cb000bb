"""Boxes set into an article: pictures with captions, video players, fact boxes and notices.

An article's paragraphs sit in one kind of element. A box is any other element among them that holds more
than plain text, whatever the site calls it.
"""

from collections import Counter, defaultdict

from curate.crawlers.extraction.blocks import HEADINGS, Block
from curate.crawlers.extraction.markup import Element
from curate.text.tokens import ends_sentence

SHARE_OF_THE_ARTICLE = 0.25
"""A kind of element that holds this share of the text is the article's own."""
LONGEST_CAPTION = 400
_TEXT_TAGS = frozenset({"p", "ul", "ol", "li", "dl", "blockquote", "table", "tr", "pre", "br", *HEADINGS})
_MEDIA = ("img", "picture", "video", "audio", "iframe", "button", "input")

Kind = tuple[str, str]


def kind_of(element: Element) -> Kind:
    return element.tag, next(iter(element.get("class", "").split()), "")


def without_boxes(blocks: list[Block], container: Element) -> list[Block]:
    paths = {block: _inner_holders(block, container) for block in blocks}
    lengths: Counter[tuple[Kind, ...]] = Counter()
    for block, path in paths.items():
        lengths[tuple(map(kind_of, path))] += len(block.text)
    least = min(SHARE_OF_THE_ARTICLE * lengths.total(), max(lengths.values(), default=0))
    own = {kind for kinds, length in lengths.items() if length >= least for kind in kinds}
    inside: dict[Element, list[Block]] = defaultdict(list)
    for block, path in paths.items():
        if (box := next((holder for holder in path if kind_of(holder) not in own), None)) is not None:
            inside[box].append(block)
    boxed = {
        block
        for box, held in inside.items()
        if sum(len(block.text) for block in held) < 2 * least and _is_box(box, held)
        for block in held
    }
    return [block for block in blocks if block not in boxed]


def _inner_holders(block: Block, container: Element) -> list[Element]:
    start = block.holders.index(container) + 1 if container in block.holders else len(block.holders)
    return [holder for holder in block.holders[start:] if holder.tag not in _TEXT_TAGS]


def _is_box(element: Element, blocks: list[Block]) -> bool:
    if any(block.is_quote_or_table for block in blocks):
        return False
    has_media = next(element.iter(*_MEDIA), None) is not None
    if has_media and max(len(block.text) for block in blocks) < LONGEST_CAPTION:
        return True
    if len(blocks) > 1 and blocks[0].tag != "li" and not ends_sentence(blocks[0].text.rstrip("?")):
        return bool(kind_of(element)[1]) and element.tag != "section"
    return all(block.tag not in _TEXT_TAGS and not ends_sentence(block.text) for block in blocks)
