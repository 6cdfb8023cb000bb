"""Completes a fact-check's claims from its prose, where its markup and the declaration give no wording."""

from curate.crawlers.extraction.phrases import has_phrase
from curate.crawlers.proposals import about_media, propose
from curate.crawlers.ratings import Ratings
from curate.schemas.crawls import Claim
from curate.schemas.labels import AUTHENTIC
from curate.store.claims import RULES
from curate.text.labels import meaning_of
from curate.text.tokens import match_key


def completed(
    claims: list[Claim], headline: str, body: str, lang: str | None, ratings: Ratings
) -> list[Claim]:
    claims = [
        claim.model_copy(update={"claim": ""}) if _is_debunking_headline(claim.claim, headline) else claim
        for claim in claims
    ]
    if len(claims) == 1 and not claims[0].claim:
        claims = [_proposed(claims[0], headline, body, lang, ratings)]
    is_about_media = about_media(headline, body, lang)
    return [
        claim.model_copy(update={"about_media": is_about_media or about_media(claim.claim, "", lang)})
        for claim in claims
    ]


def _is_debunking_headline(claim: str, headline: str) -> bool:
    """Some sites fill `claimReviewed` with their headline, verdict and all."""
    key = match_key(claim)
    meanings = (meaning_of(word, rating=True) for word in key.split())
    return key == match_key(headline) and (
        has_phrase("denials", claim) or any(meaning not in (None, AUTHENTIC) for meaning in meanings)
    )


def _proposed(claim: Claim, headline: str, body: str, lang: str | None, ratings: Ratings) -> Claim:
    """A rating that the page gives as such outranks the words of its headline."""
    if (proposal := propose(headline, body, lang, ratings)) is None:
        return claim
    found_by = claim.found_by | {"claim": RULES}
    rating, label = (claim.rating, claim.label) if claim.rating else (proposal.rating, proposal.label)
    if not claim.rating and (rating or label):
        found_by["rating"] = RULES
    is_ready = proposal.is_quoted and (rating or label)
    return Claim(
        claim=proposal.wording if is_ready else "",
        proposal=None if is_ready else proposal.wording,
        rating=rating,
        label=label,
        found_by=found_by,
    )
