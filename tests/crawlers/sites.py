"""Loopback sites for tests."""

import json
import time
from operator import attrgetter, itemgetter
from types import SimpleNamespace
from urllib.parse import parse_qsl

from curate.crawlers.crawl import crawl
from curate.demo import mirror
from curate.demo.markup import Post
from curate.demo.mirror import Reply

ITTEFAQ = "https://www.ittefaq.com.bd"


def serve(site):
    """`site` is a function of the path, or a dict. It may give a page in place of a whole reply."""
    find = site if callable(site) else site.get
    return mirror.serve(lambda path: Reply(page) if isinstance(page := find(path), str | bytes) else page)


def real_jachai_posts(real_data):
    lines = (real_data / "pages/jachai/scraped-text.jsonl").read_bytes().splitlines()
    fields = itemgetter("headline", "content", "published_at", "category")
    return [Post(*fields(post), int(post["article_id"])) for post in map(json.loads, lines)]


def story(number):
    return f"Report number {number} tells how the river rose overnight and the ferries stopped running. " * 4


def article(number, published="2024-03-01", *, head="", body=None):
    data = {"@type": "NewsArticle", "headline": f"Story {number}", "datePublished": published}
    return (
        f'<html lang="en"><head><script type="application/ld+json">{json.dumps(data)}</script>{head}</head>'
        f"<body><nav><a href='/'>Home</a></nav><article><h1>Story {number}</h1>"
        f"<div class='text'><p>{story(number) if body is None else body}</p></div></article></body></html>"
    )


def articles(numbers):
    return {f"/news/{number}": article(number) for number in numbers}


def fact_check(*reviews, headline="No, that did not happen"):
    data = [
        {"@type": "ClaimReview", "claimReviewed": claim, "reviewRating": {"alternateName": rating}}
        for claim, rating in reviews
    ]
    return (
        f'<script type="application/ld+json">{json.dumps(data)}</script><h1>{headline}</h1><p>{story(0)}</p>'
    )


def wordpress_post(number):
    return {
        "link": f"/news/{number}",
        "date": "2024-03-01T10:00:00",
        "modified_gmt": "2024-03-01T10:00:00",
        "title": {"rendered": f"It&#8217;s {number}"},
        "content": {"rendered": f"<p>{story(number)}</p>"},
    }


def listing(numbers, extra=""):
    cards = (
        f'<div class="card"><h2><a href="/news/{n}">The story of day {n}</a></h2></div>' for n in numbers
    )
    return f"<html><body>{''.join(cards)}{extra}</body></html>"


def sitemap(paths, lastmod=None):
    dated = f"<lastmod>{lastmod}</lastmod>" if lastmod else ""
    entries = "".join(f"<url><loc>{path}</loc>{dated}</url>" for path in paths)
    return f'\n <?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'


class Recorded:
    """A site that notes each request. A route may be a function, or a list of replies to give in turn."""

    def __init__(self, routes):
        self.routes = routes
        self.asked = []
        self.times = []

    def __call__(self, target):
        self.asked.append(target)
        self.times.append(time.monotonic())
        path, _, query = target.partition("?")
        route = self.routes.get(target, self.routes.get(path))
        if isinstance(route, list):
            route = route.pop(0) if len(route) > 1 else route[0]
        return route(dict(parse_qsl(query))) if callable(route) else route


def declare(workspace, text, name="paper", kind="news"):
    path = workspace.root / "sources" / f"{name}.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'url = "https://{name}.example"\nkind = "{kind}"\n{text}', "utf-8")


def configure(workspace, text):
    workspace.create()
    (workspace.root / "curate.toml").write_text(text, "utf-8")


def way(kind, url=None, more=""):
    return f'[[discovery]]\nway = "{kind}"\n' + (f'url = "{url}"\n' if url else "") + f"{more}\n"


MAP = way("sitemap", "/map.xml")


def crawl_mirror(workspace, site, name="paper", **options):
    with serve(Recorded(site) if isinstance(site, dict) else site) as url:
        return crawl(workspace, name, base_url=url, **{"delay": 0, **options}).sources[0]


def mapped(pages, lastmod=None):
    return Recorded({"/map.xml": sitemap(pages, lastmod), **pages})


def crawl_pages(workspace, pages, kind="news", declared="", **options):
    """Declare a site whose sitemap lists these pages, and crawl it."""
    declare(workspace, MAP + declared, kind=kind)
    return crawl_mirror(workspace, mapped(pages), **options)


def columns(workspace, *names):
    return list(map(attrgetter(*names), stored(workspace)))


def stored(workspace):
    rows = workspace.db.execute("SELECT * FROM resolved JOIN texts USING (seq) ORDER BY url, headline")
    names = [column[0] for column in rows.description]
    return [SimpleNamespace(**dict(zip(names, row, strict=True))) for row in rows]
