"""Given posts, served on loopback in the markup of a shipped source, for the demo and for tests."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote

CARDS_A_PAGE = 10


@dataclass(frozen=True)
class Post:
    headline: str
    body: str
    published: date | str = "2024-01-01"
    topic: str | None = None
    number: int | None = None
    """The id in the post's address. By default, its place in the list."""


@dataclass(frozen=True)
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)


Routes = Mapping[str, str | bytes | Reply]
Responder = Callable[[str], str | bytes | Reply | None]
"""Takes the decoded path and query. None is a 404."""


@contextmanager
def serve(site: Routes | Responder) -> Iterator[str]:
    """Yield the address to give as `--base-url`."""
    respond = site if callable(site) else site.get

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            reply = respond(unquote(self.path))
            if not isinstance(reply, Reply):
                reply = Reply(reply or "", 404 if reply is None else 200)
            body = reply.body.encode() if isinstance(reply.body, str) else reply.body
            self.send_response(reply.status)
            headers = {"Content-Type": "text/html; charset=utf-8", "Content-Length": str(len(body))}
            for name, value in {**headers, **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def handle(self) -> None:
            with suppress(ConnectionError):
                super().handle()

        def log_message(self, *_: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    with Server(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def jachai_site(posts: Sequence[Post]) -> dict[str, str]:
    """For `curate crawl jachai`. A line of the body can give the post's verdict."""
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


def newspaper_site(posts: Sequence[Post], url: str = "https://www.ittefaq.com.bd") -> dict[str, str]:
    """For `curate crawl ittefaq`."""
    routes, entries = {}, []
    for place, post in enumerate(posts, 1):
        path = f"/{post.number or 800_000 + place}/news"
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
