"""One page, field by field: structured data, then the declared selectors, then general rules."""

import re

from lxml import etree

from curate.crawlers import reasons
from curate.crawlers.extraction import markup
from curate.crawlers.extraction.claims import ClaimReader
from curate.crawlers.extraction.fields import Candidates, FieldValue, PageFields
from curate.crawlers.extraction.markup import Element, composed, select
from curate.crawlers.extraction.related import cut_related
from curate.crawlers.extraction.walls import wall_in
from curate.crawlers.extraction.wordings import completed
from curate.crawlers.ratings import Ratings
from curate.schemas.crawls import CardVerdict, Lead, Page
from curate.schemas.sources import Source
from curate.text.identify import other_language
from curate.text.labels import word_key
from curate.text.profiles import guess_language, profile
from curate.text.scripts import main_script

_LANGUAGE = re.compile(r"[a-z]{2,3}(?![a-z])")


class Extractor:
    """Reads the pages of one source. It holds no workspace, so it can be sent to a cluster."""

    def __init__(self, source: Source, ratings: Ratings) -> None:
        self.source = source
        self.ratings = ratings
        self._claims = ClaimReader(source, ratings)
        self._verdict_words = set(map(word_key, source.ratings))

    def __call__(self, content: bytes, lead: Lead, content_type: str | None = None) -> Page:
        return self.read(markup.parse(content, content_type), content, lead)

    def read(self, root: Element, content: bytes, lead: Lead) -> Page:
        cards = self._cut_other_posts(root)
        fields = PageFields(root, content, self.source, lead)
        found_by: dict[str, str] = {}
        headline = _first(fields.headlines(), "headline", found_by) or ""
        topic = _first(fields.topics(), "topic", found_by)
        claims = self._claims.from_reviews(fields.reviews)
        is_fact_check = bool(fields.reviews) or self.source.kind == "fact-checker"
        lines = self._without_sign_offs(_first(fields.bodies(headline), "body", found_by) or [])
        if is_fact_check and not claims:
            claims = self._claims.from_page(root, headline, lines, fields.reviews)
        body = "\n".join(lines)
        lang = language_of(f"{headline} {body[:300]}", self.source.language, root.get("lang"))
        published = _first(fields.dates(lang), "published", found_by)
        dropped = wall_in(root, content, f"{headline}\n{body}", fields.article, fields.structured.meta)
        if not dropped and not (fields.reviews and any(claim.claim for claim in claims)):
            dropped = fields.flaw(headline, body, found_by)
        if claims:
            # A debunk may open with a long quotation in another language.
            grammar = language_of(headline, self.source.language, lang)
            claims = completed(claims, headline, body, grammar, self.ratings)
        return Page(
            url=fields.address if lead.url else None,
            source=self.source.name,
            headline=headline,
            body=body,
            published=published,
            topic=topic,
            lang=lang,
            is_fact_check=is_fact_check,
            claims=[claim for claim in claims if claim.claim or claim.proposal or claim.rating],
            cards=cards,
            found_by=found_by,
            dropped=reasons.PAYWALL if lead.paywalled else dropped,
        )

    def _cut_other_posts(self, root: Element) -> list[CardVerdict]:
        cards = [
            card
            for heading in self.source.related_heading
            for card in cut_related(root, heading, self._is_verdict_word, self._claims.is_own_line)
        ]
        for element in filter(etree.iselement, select(root, self.source.selectors.remove)):
            markup.remove(element)
        return cards

    def _is_verdict_word(self, text: str) -> bool:
        # A category can be named like a rating of the shipped tables, so the source's own words decide.
        if self._verdict_words:
            return word_key(text) in self._verdict_words
        return self.ratings.meaning(text) is not None

    def _without_sign_offs(self, lines: list[str]) -> list[str]:
        for pattern in map(re.compile, self.source.patterns.remove):
            lines = [
                pattern.sub("", form).strip() if pattern.search(form) else line
                for line, form in zip(lines, map(composed, lines), strict=True)
            ]
        return list(filter(None, lines))


def language_of(text: str, *stated: str | None) -> str | None:
    """The first stated language that the script allows. Many sites state English whatever they hold."""
    script = main_script(text)
    for code in (match[0] for name in stated if name and (match := _LANGUAGE.match(name.lower()))):
        if script in (profile(code).script, None) and not (code == "en" and other_language(text, code)):
            return code
    return guess_language(text)


def _first(candidates: Candidates[FieldValue], field: str, found_by: dict[str, str]) -> FieldValue | None:
    for value, way in candidates:
        if value:
            found_by[field] = way
            return value
    return None
