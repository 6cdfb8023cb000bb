"""Real Chromium, on sites that draw their pages with JavaScript."""

import asyncio
import json
import shutil

import pytest

from curate.crawlers.crawl import CrawlFailed, replay
from tests.crawlers.sites import (
    MAP,
    Recorded,
    Reply,
    columns,
    crawl_mirror,
    declare,
    serve,
    sitemap,
    story,
    way,
)

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")

SHELL = '<title>The Paper</title><div id="root"></div><script src="/app.js"></script>'
APP = """fetch("/data" + location.pathname).then(reply => reply.json())
    .then(html => { root.innerHTML = html; });"""


def drawn_site(script=APP):
    data = {f"/data/news/{n}": json.dumps(f"<h1>Story {n}</h1><p>{story(n)}</p>") for n in (1, 2)}
    links = "".join(f'<h2><a href="/news/{n}">The story of day {n}</a></h2>' for n in (1, 2))
    pages = dict.fromkeys(("/news/1", "/news/2", "/all"), SHELL)
    code = Reply(script, headers={"Content-Type": "text/javascript"})
    listings = {"/map.xml": sitemap(["/news/1", "/news/2"]), "/data/all": json.dumps(links)}
    return Recorded({"/app.js": code} | listings | pages | data)


def test_shells_name_the_browser_which_then_reads_them(workspace):
    declare(workspace, MAP)
    with pytest.raises(CrawlFailed, match="drawn by JavaScript") as failed:
        crawl_mirror(workspace, drawn_site())
    assert "--browser" in failed.value.report.sources[0].notes[-1]
    assert crawl_mirror(workspace, site := drawn_site(), browser=True).stored == 2
    assert site.asked.count("/app.js") == 1
    assert replay(workspace).sources[0].changed == 0
    assert columns(workspace, "headline", "body") == [(f"Story {n}", story(n).strip()) for n in (1, 2)]


def test_the_rules_hold_for_every_request_of_the_browser(workspace):
    declare(workspace, "browser = true\n" + way("listing", "/all"))
    with serve(other := Recorded({})) as elsewhere:
        socket = elsewhere.replace("http", "ws")
        site = drawn_site(
            f"""{APP} fetch("/private"); fetch("/moved"); fetch("{elsewhere}/a");
            new Image().src = "{elsewhere}/b"; new WebSocket("{socket}/c");
            navigator.sendBeacon("{elsewhere}/d"); window.open("{elsewhere}/f");
            const work = 'fetch("{elsewhere}/e"); new WebSocket("{socket}/w")';
            new Worker(URL.createObjectURL(new Blob([work])));"""
        )
        site.routes["/robots.txt"] = "User-agent: *\nDisallow: /private\nCrawl-delay: 0.2"
        site.routes["/moved"] = Reply("", 302, {"Location": f"{elsewhere}/g"})
        assert crawl_mirror(workspace, site).stored == 2
    assert other.asked == [] and "/private" not in site.asked and "/moved" in site.asked
    assert site.times[-1] - site.times[0] >= 0.2 * (len(site.times) - 2)


def test_a_challenge_is_never_run_and_an_endless_script_times_out(workspace, monkeypatch):
    # Chromium misses an order to close a page that comes just as the page starts to load.
    monkeypatch.setattr("playwright.async_api.Page.close", lambda _: asyncio.Event().wait())
    declare(workspace, "browser = true\n" + MAP)
    site = drawn_site()
    site.routes["/news/1"] = '<title>Just a moment...</title><script>fetch("/solved")</script>'
    site.routes["/news/2"] = "<script>while (true) {}</script>"
    with pytest.raises(CrawlFailed) as failed:
        crawl_mirror(workspace, site, timeout=2)
    assert failed.value.report.sources[0].dropped == {"bot wall": 1, "time-out": 1}
    assert "/solved" not in site.asked
