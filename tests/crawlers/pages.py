"""Single pages, and what is extracted from them."""

import json

from curate.crawlers.extraction.page import Extractor
from curate.crawlers.ratings import Ratings
from curate.crawlers.sources import declared_sources
from curate.schemas.crawls import Lead
from curate.schemas.sources import Source
from tests.crawlers.sites import story

SHIPPED = {source.name: source for source in declared_sources()}
TEXT = story(1).strip()


def extract(html, name=None, content_type=None, **declared):
    source = SHIPPED[name] if name else Source(name="any", url="https://paper.example", **declared)
    content = html.encode() if isinstance(html, str) else html
    return Extractor(source, Ratings(source.ratings))(content, Lead(url=f"{source.url}/news/1"), content_type)


def claims(page):
    return [(claim.claim, claim.rating, claim.label) for claim in page.claims]


def json_ld(data):
    text = data if isinstance(data, str) else json.dumps(data)
    return f'<script type="application/ld+json">{text}</script>'


def review(claim="Cows fly", **more):
    return {"@type": "ClaimReview", "claimReviewed": claim, "reviewRating": {"name": "False"}, **more}


def paragraphs(*lines):
    return "".join(f"<p>{line}</p>" for line in lines)
