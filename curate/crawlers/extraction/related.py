"""Cutting a block of related posts out of a page, and reading the verdicts on its cards.

The block can stand in the middle of the body, with or without an element of its own, so it is found by its
heading and ends where the text stops looking like cards: a few short tags, a headline, perhaps a verdict.
"""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

import regex
from lxml import etree

from curate.crawlers.extraction.markup import MOST_LOOKED_AT, Element, composed, remove, storable
from curate.schemas.crawls import CardVerdict
from curate.text.tokens import ends_sentence

MOST_WORDS_IN_A_TAG = 3
MOST_TAGS_ON_A_CARD = 4
LONGEST_HEADLINE = 200
LONGEST_WRAPPER = 3000

_SEEN = "not(parent::script or parent::style)"
_CONTAINING = etree.XPath(f"//text()[contains(., $word)][{_SEEN}]")
_FROM_HERE = etree.XPath(
    f"(descendant::text() | following::text())[normalize-space()][{_SEEN}][position() < 200]"
)


@dataclass(eq=False)
class _Piece:
    """One line of one text node."""

    text: str
    node: Element
    is_tail: bool
    cut: bool = False

    @property
    def ancestors(self) -> list[Element]:
        return [*([] if self.is_tail else [self.node]), *self.node.iterancestors()]


_Card = tuple[_Piece, _Piece | None]


def cut_related(
    root: Element, heading: str, is_rating: Callable[[str], bool], is_own: Callable[[str], bool]
) -> list[CardVerdict]:
    """Remove each block under this heading. `is_own` recognises lines that belong to the post itself."""
    heading = composed(heading)
    verdicts = []
    found = _CONTAINING(root, word=_unvarying_part(heading))
    headings = [text for text in found if heading in " ".join(composed(text).split())]
    for text in headings[:MOST_LOOKED_AT]:
        pieces = _pieces_from(text.getparent())
        start = next((at for at, piece in enumerate(pieces) if heading in composed(piece.text)), None)
        if start is None:
            continue
        title = pieces[start]
        cards, in_order = _cut_cards(pieces[start + 1 :], is_rating, is_own)
        if in_order:
            verdicts += _verdicts(cards)
        wrapper = _wrapper(title, heading, is_own)
        title.text = composed(title.text).partition(heading)[0]
        _rewrite(pieces, title)
        if wrapper is not None:
            remove(wrapper)
    return verdicts


def _unvarying_part(heading: str) -> str:
    """The longest stretch that has only one encoding, for a fast search."""
    marked = regex.sub(r".\p{ccc=Nukta}|\s", "\n", heading)
    return max("".join("\n" if unicodedata.decomposition(c) else c for c in marked).split("\n"), key=len)


def _pieces_from(element: Element) -> list[_Piece]:
    return [
        _Piece(" ".join(line.split()), text.getparent(), text.is_tail)
        for text in _FROM_HERE(element)
        for line in text.split("\n")
        if line.strip()
    ]


def _cut_cards(
    pieces: list[_Piece], is_rating: Callable[[str], bool], is_own: Callable[[str], bool]
) -> tuple[list[_Card], bool]:
    """The cards, and whether every verdict stood right after a headline."""
    cards: list[_Card] = []
    tags: list[_Piece] = []
    in_order = True
    for piece in pieces:
        text = composed(piece.text)
        follows_headline = bool(cards) and not tags and cards[-1][1] is None
        if follows_headline and is_own(text) and is_rating(text.split()[-1]):
            # "Verdict: false" here may be the card's or the post's, so it is nobody's.
            piece.cut = True
            continue
        if is_own(text) or len(text) > LONGEST_HEADLINE or len(tags) > MOST_TAGS_ON_A_CARD:
            break
        if is_rating(text):
            if follows_headline:
                cards[-1] = (cards[-1][0], piece)
            else:
                in_order = False
            piece.cut = True
        elif len(text.split()) <= MOST_WORDS_IN_A_TAG and not text.endswith("?"):
            tags.append(piece)
        elif ends_sentence(text) and not text.endswith(("?", "!", "...")):
            break
        else:
            cards.append((piece, None))
            for taken in (*tags, piece):
                taken.cut = True
            tags = []
    return cards, in_order


def _verdicts(cards: list[_Card]) -> list[CardVerdict]:
    verdicts = []
    for index, (headline, rating) in enumerate(cards):
        if rating is None:
            continue
        others = [other for other, _ in cards[index + 1 : index + 2]]
        if any(_closeness(rating, other) > _closeness(rating, headline) for other in others):
            continue
        link = next((element.get("href") for element in headline.ancestors if element.tag == "a"), None)
        verdicts.append(CardVerdict(headline=headline.text, url=link, rating=rating.text))
    return verdicts


def _closeness(one: _Piece, other: _Piece) -> int:
    return len(set(one.ancestors) & set(other.ancestors))


def _wrapper(title: _Piece, heading: str, is_own: Callable[[str], bool]) -> Element | None:
    """The element that holds the block alone, if it has one: its cards may have excerpts too."""
    for element in title.ancestors:
        lines = [line for text in element.itertext() if (line := composed(text.strip()))]
        is_named = element.tag == "aside" or "related" in f"{element.get('class')} {element.get('id')}"
        if (
            not lines[0].startswith(heading)
            or sum(map(len, lines)) > LONGEST_WRAPPER
            or (any(map(is_own, lines)) and not is_named)
        ):
            break
        if len(lines) > 1:
            return element if element.tag in ("div", "aside", "section", "nav") else None
    return None


def _rewrite(pieces: list[_Piece], title: _Piece) -> None:
    for node, is_tail in {(piece.node, piece.is_tail) for piece in pieces if piece.cut or piece is title}:
        kept = [p.text for p in pieces if p.node is node and p.is_tail == is_tail and not p.cut]
        setattr(node, "tail" if is_tail else "text", storable("\n".join(kept)))
