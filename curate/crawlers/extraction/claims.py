"""The claims of a fact-check, each with the verdict that belongs to it and no other."""

import re
from collections.abc import Iterable

from curate.crawlers.extraction.markup import Element, composed, lines_of, select, text_of
from curate.crawlers.extraction.phrases import has_phrase
from curate.crawlers.extraction.structured import Thing, rating_of, text_property
from curate.crawlers.ratings import Ratings
from curate.schemas.crawls import Claim
from curate.schemas.sources import Source
from curate.text.labels import word_key
from curate.text.tokens import match_key

MOST_LINES_FROM_CLAIM_TO_VERDICT = 3
LONGEST_RATING = 60
LONGEST_LABEL = 25

TextAndWay = tuple[str, str]
"""A claim or a rating, and the way that gave it."""


class ClaimReader:
    def __init__(self, source: Source, ratings: Ratings) -> None:
        self._selectors, self._patterns = source.selectors, source.patterns
        self._ratings = ratings

    def from_reviews(self, reviews: list[tuple[str, Thing]]) -> list[Claim]:
        found = [
            ((claim, way), (rating, way) if (rating := rating_of(review)) else None)
            for way, review in reviews
            if (claim := text_property(review, "claimReviewed"))
        ]
        return self._merged(found)

    def from_page(
        self, root: Element, headline: str, body: list[str], reviews: list[tuple[str, Thing]]
    ) -> list[Claim]:
        """Claims by the declared selectors and patterns. With none found, one with no wording."""
        selectors, lines = self._selectors, self._joined_to_labels(body)
        in_headline = self._in_headline(headline)
        if self._patterns.each_rating:
            pairs = self._pairs(lines)
            if not pairs and not selectors.body:
                pairs = self._pairs(self._joined_to_labels(lines_of(root)))
            # A lone verdict is the post's. The quotation above it may as well be a denial.
            if len(pairs) > 1 or (pairs and not in_headline):
                return self._merged(pairs)
        box_nodes = select(root, selectors.rating)
        boxes = [rating for node in box_nodes if (rating := self._in_box(node))]
        worded = [(text, "selector") for node in select(root, selectors.claim) if (text := text_of(node))]
        if len(worded) > 1 and len(boxes) == len(worded):
            return self._merged(zip(worded, ((box, "selector") for box in boxes), strict=True))
        worded = worded or self._in_prose(box_nodes, lines)
        if len({match_key(claim) for claim, _ in worded}) > 1:
            return self._merged((claim, None) for claim in worded)
        ratings = [(rating, way) for way, review in reviews if (rating := rating_of(review))]
        ratings += [(rating, "selector") for rating in boxes]
        patterns = [*self._patterns.rating, *self._patterns.each_rating]
        ratings += [(rating, "pattern") for line in lines if (rating := _captured(patterns, line))]
        return [self._claim(worded[0] if worded else in_headline, self._agreed(ratings))]

    def is_own_line(self, line: str) -> bool:
        return bool(_captured(self._patterns.each_claim, line) or _captured(self._patterns.each_rating, line))

    def _in_prose(self, boxes: list[Element | str], lines: list[str]) -> list[TextAndWay]:
        boxed = [line for box in boxes if not isinstance(box, str) for line in lines_of(box)]
        for place in (self._joined_to_labels(boxed), lines):
            if claims := [claim for line in place if (claim := _captured(self._patterns.claim, line))]:
                return [(claim, "pattern") for claim in claims]
        opening = next((line for line in lines if len(line) > LONGEST_RATING), "")
        return [(claim, "pattern")] if (claim := _captured(self._patterns.claim_in_opening, opening)) else []

    def _joined_to_labels(self, lines: list[str]) -> list[str]:
        """In NFC, with a label such as `Claim :` on the same line as its value."""
        joined: list[str] = []
        for line in map(composed, lines):
            if joined and _is_label(joined[-1]) and not _is_label(line) and not self._has_label(line):
                joined[-1] += f" {line}"
            else:
                joined.append(line)
        return joined

    def _has_label(self, line: str) -> bool:
        is_known = self.is_own_line(line) or _captured(self._patterns.claim, line)
        return ":" in line[:LONGEST_LABEL] and bool(is_known)

    def _in_headline(self, headline: str) -> TextAndWay | None:
        if claim := _captured(self._patterns.claim_in_headline, composed(headline)):
            return headline if claim == composed(headline) else claim, "headline"
        return None

    def _pairs(self, lines: list[str]) -> list[tuple[TextAndWay, TextAndWay | None]]:
        pairs: list[tuple[TextAndWay, TextAndWay | None]] = []
        claim, claim_at = None, 0
        for at, line in enumerate(lines):
            if rating := _captured(self._patterns.each_rating, line):
                if claim and at - claim_at <= MOST_LINES_FROM_CLAIM_TO_VERDICT:
                    pairs.append(((claim, "pattern"), (rating, "pattern")))
                claim = None
            elif worded := _captured(self._patterns.each_claim, line):
                claim, claim_at = worded, at
        return pairs

    def _in_box(self, box: Element | str) -> str | None:
        """A verdict box may hold other lines too. If several are ratings, it shows the scale."""
        whole = text_of(box)
        if isinstance(box, str) or self._ratings.meaning(whole):
            return whole
        values = {line.rpartition(":")[2].strip() for line in lines_of(box)}
        known = [value for value in values if self._ratings.meaning(value)]
        if len(known) == 1:
            return known[0]
        return whole if len(whole) <= LONGEST_RATING else None

    def _agreed(self, ratings: list[TextAndWay]) -> TextAndWay | None:
        """One rating for one claim. Ratings that disagree are kept side by side, which gives no label."""
        distinct: dict[str, TextAndWay] = {}
        for rating in ratings:
            distinct.setdefault(self._ratings.meaning(rating[0]) or word_key(rating[0]), rating)
        if len(distinct) <= 1:
            return next(iter(distinct.values()), None)
        return " / ".join(rating for rating, _ in distinct.values()), ratings[0][1]

    def _merged(self, found: Iterable[tuple[TextAndWay, TextAndWay | None]]) -> list[Claim]:
        """A round-up repeats one wording for many photos. That is one claim."""
        by_wording: dict[str, tuple[TextAndWay, list[TextAndWay]]] = {}
        for claim, rating in found:
            ratings = by_wording.setdefault(match_key(claim[0]), (claim, []))[1]
            ratings += [rating] if rating else []
        return [self._claim(claim, self._agreed(ratings)) for claim, ratings in by_wording.values()]

    def _claim(self, claim: TextAndWay | None, rating: TextAndWay | None) -> Claim:
        return Claim(
            claim=claim[0] if claim else "",
            rating=rating and rating[0],
            label=self._ratings.label(rating and rating[0]),
            found_by={name: found[1] for name, found in (("claim", claim), ("rating", rating)) if found},
        )


def _captured(patterns: list[str], line: str) -> str | None:
    for pattern in patterns:
        if match := re.search(pattern, line):
            return next(filter(None, match.groups()), "").strip() or None
    return None


def _is_label(line: str) -> bool:
    return len(line) <= LONGEST_RATING and has_phrase("colons", line, r"(:|{})$")
