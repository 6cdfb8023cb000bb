"""Posts as the pages of a site, in the markup of the sources `jachai` and `ittefaq`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from html import escape

CARDS_A_PAGE = 10


@dataclass(frozen=True)
class Post:
    headline: str
    body: str
    published: date | str = "2024-01-01"
    topic: str | None = None
    number: int | None = None
    """The id in the post's address. By default, its place in the list."""


def jachai_site(posts: Sequence[Post]) -> dict[str, str]:
    """A line of the body can give the post's verdict."""
    routes, cards = {}, []
    for place, post in enumerate(posts, 1):
        path = f"/fact-checks/post-{post.number or place}"
        routes[path] = _page(post.headline, f'<section class="entry-body">{_paragraphs(post.body)}</section>')
        topic = post.topic and f'<span class="entry-category"><a href="#">{escape(post.topic)}</a></span>'
        cards.append(
            f'<article class="list-view"><header class="entry-header">{topic or ""}'
            f'<h2 class="entry-title"><a href="{path}">{escape(post.headline)}</a></h2>'
            f'<meta itemprop="datePublished" content="{escape(str(post.published))}"></header></article>'
        )
    for page, start in enumerate(range(0, len(cards), CARDS_A_PAGE), 1):
        listed = "".join(cards[start : start + CARDS_A_PAGE])
        routes[f"/fact-checks/page/{page}"] = _page("Fact checks", listed)
    return routes


def newspaper_site(posts: Sequence[Post], url: str) -> dict[str, str]:
    routes, entries = {}, []
    for place, post in enumerate(posts, 1):
        path = f"/{800_000 + place}/news"
        described = {"@type": "NewsArticle", "headline": post.headline, "datePublished": str(post.published)}
        data = json.dumps({**described, "articleSection": post.topic}).replace("<", "\\u003c")
        routes[path] = _page(
            post.headline,
            f'<script type="application/ld+json">{data}</script>'
            f'<h1 class="title">{escape(post.headline)}</h1>'
            f'<div class="jw_article_body" itemprop="articleBody">{_paragraphs(post.body)}</div>',
        )
        entries.append(f"<url><loc>{url}{path}</loc></url>")
    sitemap = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{"".join(entries)}</urlset>'
    return {**routes, "/news-sitemap.xml": sitemap}


def _page(title: str, content: str) -> str:
    head = f'<head><meta charset="utf-8"><title>{escape(title)}</title></head>'
    return f'<!doctype html><html lang="bn">{head}<body><main>{content}</main></body></html>'


def _paragraphs(text: str) -> str:
    return "".join(f"<p>{escape(line)}</p>" for line in text.splitlines() if line.strip())
