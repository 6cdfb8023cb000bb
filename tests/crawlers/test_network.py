import gzip
import os
import socket
import threading
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from scrapy.settings import Settings

from curate.crawlers.crawl import CrawlFailed, crawl
from curate.crawlers.network.addresses import refusal
from curate.crawlers.network.settings import scrapy_settings
from curate.crawlers.options import checked_options
from curate.crawlers.urls import Site, page_key
from curate.schemas.crawls import CrawlSettings
from curate.schemas.errors import UsageError
from curate.schemas.limits import LARGEST_INDEX, LARGEST_PAGE
from curate.schemas.sources import Source
from curate.web import pause_asked
from tests.crawlers.sites import (
    MAP,
    Recorded,
    Reply,
    article,
    articles,
    columns,
    configure,
    crawl_mirror,
    crawl_pages,
    declare,
    mapped,
    serve,
    sitemap,
    stored,
)

PUBLIC = "93.184.216.34"
PAPER = Source(name="paper", url="https://www.paper.example")


def paper(workspace, pages, unlisted=()):
    declare(workspace, MAP)
    site = mapped(pages)
    site.routes.update(unlisted)
    return site


@pytest.fixture
def no_sockets(monkeypatch):
    monkeypatch.delattr(socket, "socket")
    monkeypatch.delattr(socket, "getaddrinfo")


PRIVATE_HOSTS = """
    127.0.0.1 127.1 2130706433 0x7f000001 0.0.0.0 127.0.0.1:9001
    10.1.2.3 192.168.0.9:8080 172.16.0.1 169.254.1.1 100.64.0.1
    [::1] [::ffff:10.0.0.1] [fd00::1] [64:ff9b::a00:1]
    localhost a.localhost. paper.example@10.0.0.1 inside.example"""


@pytest.mark.parametrize("host", PRIVATE_HOSTS.split())
def test_private_addresses_are_refused_without_a_connection(no_sockets, host):
    assert (
        refusal(f"http://{host}/x", {"127.0.0.1:9000"}, lambda _: [PUBLIC, "10.0.0.1"]) == "private_address"
    )


@pytest.mark.parametrize(
    "url", ["file:///notes.txt", "ftp://paper.example/a", "javascript:void(0)", "data:,x"]
)
def test_other_schemes_are_refused(no_sockets, url):
    assert refusal(url, {"paper.example"}, lambda _: [PUBLIC]) == "not_http"


def test_public_hosts_and_the_named_one_are_allowed(no_sockets):
    assert refusal("https://paper.example/a", (), lambda _: [PUBLIC]) is None
    assert refusal("http://127.0.0.1:9000/a", {"127.0.0.1:9000"}, lambda _: []) is None


def test_links_and_redirects_never_reach_a_server_that_the_user_did_not_name(workspace):
    other = Recorded(articles([1, 2]))
    with serve(other) as elsewhere:
        site = {
            "/": Reply("", 404),
            "/robots.txt": f"Sitemap: {elsewhere}/map.xml",
            "/sitemap.xml": sitemap([f"{elsewhere}/news/1", "/news/2", "/news/3", "/news/4"]),
            "/news/2": Reply("", 302, {"Location": f"{elsewhere}/news/2"}),
            "/news/3": Reply("", 302, {"Location": "mailto:desk@example.org"}),
            "/news/4": article(4),
        }
        with serve(site) as url:
            report = crawl(workspace, url, delay=0).sources[0]
    assert report.dropped == {"private address": 2, "not an HTTP address": 1}
    assert (report.stored, other.asked) == (1, [])


def test_every_spelling_of_a_link_is_one_page_of_the_real_site():
    site = Site(PAPER, "http://127.0.0.1:8000/copy/")
    links = (
        "/a/খ",
        "/copy/a/%E0%A6%96/",
        "http://127.0.0.1:8000/copy/a/খ#top",
        "//paper.example/a/খ?utm_source=x",
    )
    assert {page_key(site.resolve(link)) for link in links} == {"paper.example/a/খ"}
    assert site.on_wire("http://paper.example/a?b=1") == "http://127.0.0.1:8000/copy/a?b=1"
    assert site.resolve("http://[broken") is None


def test_a_redirect_to_the_real_host_stays_on_the_mirror(workspace):
    moved = Reply("", 301, {"Location": "https://www.paper.example/news/2"})
    report = crawl_pages(workspace, {"/news/1": moved, "/news/2": article(2)})
    assert (report.stored, report.known) == (1, 1)
    assert columns(workspace, "url") == ["https://paper.example/news/2"]


def test_each_fault_is_counted_by_its_reason_and_passing_ones_are_tried_again(workspace):
    released = threading.Event()
    bomb = gzip.compress(b" " * (LARGEST_PAGE + 1), 1)
    site = paper(
        workspace,
        {
            "/news/1": [Reply("", 500), Reply("", 429, {"Retry-After": "0"}), article(1)],
            "/news/2": Reply("", 500),
            "/news/3": lambda _: released.wait(60) and article(3),
            "/news/4": Reply("", 302, {"Location": "/news/4"}),
            "/news/5": None,
            "/news/6": Reply(b"%PDF", headers={"Content-Type": "application/pdf"}),
            "/news/7": Reply(bomb, headers={"Content-Encoding": "gzip"}),
            "/news/8": Reply("x", headers={"Content-Length": str(LARGEST_PAGE + 1)}),
            "/news/9": Reply("Forbidden", 403),
            "/news/10": "<title>Just a moment...</title><p>Enable JavaScript and cookies to continue</p>",
            "/news/11": article(11).replace('"headline"', '"isAccessibleForFree": false, "headline"'),
            "/news/12": Reply("", 302, {"Location": "/"}),
            "/news/13": article(13, body=""),
        },
        {"/": article(0)},
    )
    report = crawl_mirror(workspace, site, timeout=2)
    released.set()
    assert report.dropped == {
        "HTTP 500": 1,
        "time-out": 1,
        "redirect loop": 1,
        "not found": 1,
        "not an HTML page": 1,
        "too large": 2,
        "bot wall": 2,
        "paywall": 1,
        "not an article": 1,
        "no body text": 1,
    }
    assert columns(workspace, "headline") == ["Story 1"]
    site.routes |= articles(range(1, 14))
    crawl_mirror(workspace, site)
    assert {row.headline for row in stored(workspace)} == {f"Story {n}" for n in (1, 2, 3, 4, 9, 10)}


def test_a_wall_ends_the_crawl_and_is_not_knocked_on(workspace):
    site = paper(workspace, {f"/news/{n}": Reply("", 403) for n in range(200)})
    with pytest.raises(CrawlFailed, match=r"fetching: stopped.*bot wall"):
        crawl_mirror(workspace, site)
    assert len(site.asked) == len(set(site.asked)) < 30


def test_robots_txt_and_its_delay_hold_even_with_no_delay_asked(workspace):
    robots = "User-agent: *\nDisallow: /\n\nUser-agent: curate\nDisallow: /news/3\nCrawl-delay: 0.2"
    site = paper(workspace, articles([1, 2, 3]), {"/robots.txt": robots})
    assert crawl_mirror(workspace, site).dropped == {"disallowed by robots.txt": 1}
    assert "/news/3" not in site.asked
    assert site.times[-1] - site.times[0] >= 3 * 0.2


def test_a_failing_robots_txt_allows_nothing(workspace):
    site = paper(workspace, articles([1]), {"/robots.txt": Reply("", 503)})
    with pytest.raises(CrawlFailed, match=r"robots\.txt unreachable"):
        crawl_mirror(workspace, site)
    assert set(site.asked) == {"/robots.txt"}


def test_retry_after_is_waited_for(workspace):
    site = paper(workspace, {"/news/1": [Reply("", 429, {"Retry-After": "1"}), article(1)]})
    assert crawl_mirror(workspace, site, delay=0.01).stored == 1
    assert site.times[-1] - site.times[-2] >= 1


def test_a_very_long_retry_after_ends_the_crawl(workspace):
    site = paper(workspace, {"/news/1": Reply("", 503, {"Retry-After": "86400"})})
    with pytest.raises(CrawlFailed, match="asked to come back later"):
        crawl_mirror(workspace, site)
    assert site.asked.count("/news/1") == 1


def test_retry_after_as_a_date_or_as_nonsense():
    assert 3000 < pause_asked(503, format_datetime(datetime.now(UTC) + timedelta(hours=1)), 0) <= 3600
    assert [pause_asked(429, "soon", attempt) for attempt in (0, 2)] == [1, 4]
    assert pause_asked(503, "nan", 0) is None


def test_a_sitemap_that_unpacks_past_the_limit_is_refused(workspace):
    declare(workspace, MAP)
    with pytest.raises(CrawlFailed, match="too large"):
        crawl_mirror(workspace, {"/map.xml": gzip.compress(b" " * (LARGEST_INDEX + 1), 1)})


def test_a_sitemap_cannot_read_local_files(workspace, tmp_path):
    declare(workspace, MAP)
    (tmp_path / "note.txt").write_text("2")
    entity = f'<!DOCTYPE urlset [<!ENTITY note SYSTEM "{(tmp_path / "note.txt").as_uri()}">]>'
    site = Recorded({"/map.xml": f"{entity}<urlset><url><loc>/news/1&note;</loc></url></urlset>"})
    with pytest.raises(CrawlFailed):
        crawl_mirror(workspace, site)
    assert "/news/12" not in site.asked


def test_defaults_are_polite_and_open_no_console(workspace):
    configure(workspace, 'crawl.contact = "team@example.org"')
    settings = Settings(scrapy_settings(PAPER, checked_options(workspace, CrawlSettings())))
    assert settings["AUTOTHROTTLE_ENABLED"] and settings["DOWNLOAD_VERIFY_CERTIFICATES"]
    assert settings["DOWNLOAD_DELAY"] == 1
    assert not settings["TELNETCONSOLE_ENABLED"] and not settings["REMOTE_CONTROL_ENABLED"]
    assert settings["USER_AGENT"].startswith("curate/") and "team@example.org" in settings["USER_AGENT"]


def test_all_proxy_is_used_or_refused_but_never_ignored(workspace, monkeypatch):
    def no_look_up(host, *_, **__):
        raise AssertionError(f"{host} was looked up, so the crawl went direct")

    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(socket, "getaddrinfo", no_look_up)
    site = "http://paper.invalid"
    with serve({f"{site}/news/1": article(1)}) as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy)
        assert crawl(workspace, urls=iter([f"{site}/news/1"]), delay=0).sources[0].stored == 1
        monkeypatch.setenv("ALL_PROXY", proxy.replace("http://", "socks5://name:secret@"))
        with pytest.raises(UsageError, match="SOCKS") as refused:
            crawl(workspace, site, delay=0)
    assert "secret" not in str(refused.value)
