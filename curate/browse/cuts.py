"""A stored text in pieces, with those marked that the model's text lacks."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import regex

from curate.schemas.text_rules import REMOVED
from curate.text.model_text import LONGEST_CLAIM, TextMaker
from curate.text.normalise import normalise
from curate.text.repair import Removal
from curate.text.tokens import QUESTION_MARKS, WORD_PART

_TOKEN = regex.compile(f"{WORD_PART}+|[{QUESTION_MARKS}]")


class Piece(NamedTuple):
    text: str
    cut_as: str | None = None


def marked(maker: TextMaker, headline: str, body: str, lang: str | None, outlet: str) -> list[list[Piece]]:
    """The pieces of the headline, and those of the body."""
    in_headline, in_body = maker.removals(headline, body, lang, outlet)
    claim, in_claim = (headline, in_headline) if headline else (body, in_body)
    if maker.rules.drop_questions and len(claim) <= LONGEST_CLAIM:
        in_claim += _question_framing(claim, maker.make([claim], [""], [lang], [outlet])[0], in_claim, lang)
    return [_pieces(headline, sorted(in_headline)), _pieces(body, sorted(in_body))]


def _question_framing(stored: str, made: str, known: Sequence[Removal], lang: str | None) -> list[Removal]:
    """That rule works on normalised text and gives no places, so they are found by comparing the words."""
    kept = [
        token
        for token in _TOKEN.finditer(stored)
        if not any(cut.start <= token.start() < cut.end for cut in known)
    ]
    matcher = SequenceMatcher(
        None, [normalise(token[0], lang) for token in kept], _TOKEN.findall(made), False
    )
    return [
        Removal(kept[first].start(), kept[end - 1].end(), "question", "")
        for step, first, end, *_ in matcher.get_opcodes()
        if step == "delete"
    ]


def _pieces(text: str, removals: Sequence[Removal]) -> list[Piece]:
    pieces, done = [], 0
    for removal in removals:
        start = max(removal.start, done)
        pieces += [Piece(text[done:start]), Piece(text[start : removal.end], REMOVED[removal.kind])]
        done = max(done, removal.end)
    return [piece for piece in (*pieces, Piece(text[done:])) if piece.text]
