"""The rows that a page gives. For a fact-check the row is the claim, and the page is its evidence."""

from typing import Any

from curate.crawlers.extraction.page import language_of
from curate.crawlers.proposals import without_framing
from curate.crawlers.urls import page_key
from curate.schemas.articles import Article, Evidence, stable_id
from curate.schemas.crawls import Claim, Page
from curate.schemas.history import Cause
from curate.schemas.labels import AUTHENTIC, FAKE, Label
from curate.schemas.reasons import NO_CLAIM_FOUND, PROPOSAL
from curate.schemas.sources import Source, host_of
from curate.store.claims import MISCAPTIONED
from curate.store.crawls import batch_of
from curate.text.tokens import match_key

CRAWL = Cause("crawl")
RELATED_CARD = "related card"
_PRESUMED: dict[str | None, Label] = {"satire": FAKE, "news": AUTHENTIC}


def claim_id(url: str, claim: str) -> str:
    return stable_id("claim", page_key(url), match_key(claim))


def rows_of(page: Page, source: Source) -> list[Article]:
    """A page's only row has the page's id, so people's labels stay with it when its text is mended."""
    if page.dropped or not page.url:
        return []
    page_id = stable_id("page", page_key(page.url))
    if not page.is_fact_check:
        return [_article_row(page_id, page, source)]
    if len(page.claims) > 1:
        return [claim_row(claim_id(page.url, claim.claim), claim, page, source) for claim in page.claims]
    return [claim_row(page_id, page.claims[0] if page.claims else Claim(claim=""), page, source)]


def claim_row(row_id: str, claim: Claim, page: Page, source: Source) -> Article:
    wording = claim.claim or claim.proposal or ""
    if claim.found_by.get("claim") == "pattern":
        wording = without_framing(wording, page.lang)
    return Article(
        **_origin(page, source),
        id=row_id,
        kind="claim",
        headline=wording,
        lang=language_of(claim.claim, page.lang) if claim.claim else page.lang,
        rating=claim.rating,
        given_label=claim.label,
        given_basis="verdict" if claim.label else None,
        hold=None if claim.claim else PROPOSAL if wording else NO_CLAIM_FOUND,
        fake_kind=MISCAPTIONED if claim.about_media and claim.label != AUTHENTIC else None,
        found_by={**page.found_by, **claim.found_by},
        evidence=Evidence(url=page.url, headline=page.headline, body=page.body),
    )


def _article_row(row_id: str, page: Page, source: Source) -> Article:
    label = _PRESUMED.get(source.kind)
    return Article(
        **_origin(page, source),
        **page.model_dump(include={"headline", "body", "lang", "found_by"}),
        id=row_id,
        fake_kind="satire" if source.kind == "satire" else None,
        given_label=label,
        given_basis="presumed" if label else None,
    )


def _origin(page: Page, source: Source) -> dict[str, Any]:
    stated = page.model_dump(include={"url", "published", "topic"})
    return stated | {"source": source.name, "batch": batch_of(source.name), "outlet": host_of(page.url or "")}
