"""The standfirst: the summary that stands between the headline and the article."""

import re
from itertools import chain

from curate.crawlers.extraction.blocks import Block
from curate.crawlers.extraction.boxes import kind_of

SHORTEST_STANDFIRST, LONGEST_STANDFIRST = 40, 700
COMPARED_WITH_DESCRIPTION = 40
_STANDFIRST = re.compile(
    r"standfirst|lead(?![ei])|summary|sub-?(title|head)|intro|excerpt|\bdek|chapo|teaser", re.I
)


def opening_of(article: list[Block], blocks: list[Block], headline: str) -> list[Block]:
    """The blocks between the headline and the article."""
    before = blocks[: blocks.index(article[0])] if article else []
    headings = [at for at, block in enumerate(before) if block.tag == "h1"]
    titles = [at for at in headings if headline in before[at].text]
    titles = titles or [at for at, block in enumerate(before) if block.text == headline] or headings[-1:]
    return before[titles[0] + 1 :] if titles else []


def standfirst_in(opening: list[Block], descriptions: list[str]) -> list[str]:
    """The page repeats it as its description, or names it so."""
    candidates = [
        block
        for block in opening
        if SHORTEST_STANDFIRST <= len(block.text) <= LONGEST_STANDFIRST and block.linked < len(block.text) / 2
    ]
    described = (block for block in candidates if _is_described(block, descriptions))
    named = (block for block in candidates if _is_named(block) or (block.tag == "h2" and block is opening[0]))
    first = next(chain(described, named), None)
    # It may be several lines, such as a list of the main points.
    return [block.text for block in candidates if first and (block is first or _are_neighbours(block, first))]


def _is_described(block: Block, descriptions: list[str]) -> bool:
    return any(block.text[:COMPARED_WITH_DESCRIPTION] in text for text in descriptions)


def _is_named(block: Block) -> bool:
    names = " ".join(holder.get("class", "") for holder in block.holders[-2:])
    is_set_aside = any(holder.tag in ("aside", "figure", "nav") for holder in block.holders)
    return bool(_STANDFIRST.search(names)) and not is_set_aside


def _are_neighbours(one: Block, other: Block) -> bool:
    return (
        one.tag != "div"
        and one.holders[:-1] == other.holders[:-1]
        and kind_of(one.holders[-1]) == kind_of(other.holders[-1])
    )
