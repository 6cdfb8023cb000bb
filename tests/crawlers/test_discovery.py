import gzip
import json
from datetime import date, timedelta

import pytest

from curate.crawlers.crawl import CrawlFailed, crawl
from tests.crawlers.sites import (
    Recorded,
    Reply,
    article,
    articles,
    columns,
    crawl_mirror,
    declare,
    listing,
    serve,
    sitemap,
    stored,
    story,
    way,
    wordpress_post,
)

LISTING = way("listing", "/list/{page}", 'card = "div.card"')
BUSY = Reply("", 429, {"Retry-After": "0"})
BROKEN = Reply("", 500)
FEED_LINK = '<link rel="alternate" type="application/rss+xml" href="/new">'


def paths(numbers):
    return [f"/news/{number}" for number in numbers]


def rss(numbers):
    items = "".join(
        f"<item><title>Tom &amp; Jerry</title><link>https://paper.example/news/{n}?utm_source=rss</link>"
        f"<pubDate>Fri, 0{n} Mar 2024 10:00:00 +0600</pubDate></item>"
        for n in numbers
    )
    return f"<rss><channel><link>https://paper.example/</link>{items}</channel></rss>"


def wordpress(numbers, a_page=2):
    def posts(query):
        listed = numbers[(int(query["page"]) - 1) * a_page :][:a_page]
        past_the_end = Reply('{"code": "rest_post_invalid_page_number"}', 400)
        return json.dumps(list(map(wordpress_post, listed))) if listed else past_the_end

    return posts


def test_a_listing_is_paged_to_its_end_through_429s_and_500s(workspace):
    declare(workspace, LISTING)
    site = {"/list/1": [BUSY, listing([1, 2])], "/list/2": [BROKEN, listing([3])], **articles([1, 2, 3])}
    report = crawl_mirror(workspace, site)
    assert (report.found, report.stored, report.ways, report.notes) == (3, 3, ["listing"], [])
    assert columns(workspace, "url") == [f"https://paper.example/news/{n}" for n in (1, 2, 3)]
    assert {(row.label, row.basis) for row in stored(workspace)} == {("authentic", "presumed")}


def test_endless_paging_ends_when_a_page_repeats(workspace):
    declare(workspace, way("listing", "/list?page={page}"))
    site = Recorded({"/list": lambda query: listing([min(int(query["page"]), 2)]), **articles([1, 2])})
    assert crawl_mirror(workspace, site).stored == 2
    assert sum(path.startswith("/list") for path in site.asked) == 3


def test_endless_paging_with_ever_new_dead_links_is_given_up(workspace):
    declare(workspace, way("listing", "/list?page={page}"))
    with pytest.raises(CrawlFailed, match="page after page gave nothing"):
        crawl_mirror(workspace, {"/list": lambda query: listing([query["page"]])}, limit=1)


def test_a_wrong_card_selector_is_survived_and_named(workspace):
    declare(workspace, way("listing", "/page/{page}/", 'card = "li.gone"'))
    report = crawl_mirror(workspace, {"/": listing([1]), "/page/2/": listing([2]), **articles([1, 2])})
    assert report.stored == 2
    assert "selectors match nothing" in report.notes[0]


def test_a_link_in_a_script_without_spaces_is_taken_for_a_headline(workspace):
    declare(workspace, way("listing", "/list"))
    site = {"/list": '<a href="/flood">รัฐบาลประกาศมาตรการใหม่</a>', "/flood": articles([1])["/news/1"]}
    assert crawl_mirror(workspace, site).stored == 1


def test_a_wrong_article_url_is_set_aside(workspace):
    declare(workspace, f"article_url = '^/story/'\n{way('sitemap', '/map.xml')}")
    report = crawl_mirror(workspace, {"/map.xml": sitemap(paths([1])), **articles([1])})
    assert report.stored == 1
    assert "article_url" in report.notes[0]


def test_a_sitemap_index_with_gzip_news_and_broken_parts(workspace):
    declare(workspace, way("sitemap", "/index.xml"))
    parts = ("a.xml.gz", "news.xml", "cut.xml", "down.xml", "index.xml", "post_tag-sitemap.xml")
    index = "".join(f"<sitemap><loc>https://paper.example/{part}</loc></sitemap>" for part in parts)
    news = (
        '<urlset xmlns:n="http://www.google.com/schemas/sitemap-news/0.9"><url><loc>/news/2?a=1&b=2</loc>'
        "<n:news><n:publication_date>2024-02-03T01:00:00Z</n:publication_date><n:title>Listed</n:title></n:news>"
        "</url></urlset>"
    )
    site = Recorded(
        {
            "/index.xml": f"<sitemapindex>{index}</sitemapindex>",
            "/a.xml.gz": gzip.compress(sitemap(["/news/1", "/tag/floods"]).encode()),
            "/news.xml": news,
            "/cut.xml": sitemap(["/news/3"]).removesuffix("</urlset>") + "<url><lo",
            "/down.xml": BROKEN,
            "/news/2": f"<p>{story(2)}</p>",
            **articles([1, 3]),
        }
    )
    report = crawl_mirror(workspace, site)
    assert (report.found, report.stored) == (3, 3)
    listed = stored(workspace)[1]
    assert (listed.url[-8:], listed.headline, listed.published) == ("?a=1&b=2", "Listed", "2024-02-03")
    assert any("broken" in note for note in report.notes) and any("HTTP 500" in note for note in report.notes)
    assert "/post_tag-sitemap.xml" not in site.asked


def test_daily_sitemaps_go_back_to_since(workspace):
    declare(workspace, way("sitemap", "/day/{date}.xml"))
    days = [date.today() - timedelta(days=back) for back in (0, 3, 6)]
    site = {f"/day/{day}.xml": sitemap(paths([n])) for n, day in enumerate(days)}
    site |= {f"/news/{n}": article(n, str(day)) for n, day in enumerate(days)}
    assert crawl_mirror(workspace, site, since=days[1]).stored == 2
    assert crawl_mirror(workspace, site).stored == 1
    again = Recorded(site)
    assert crawl_mirror(workspace, again).known == 1
    assert len(again.asked) == 3


def test_a_jalali_archive_is_asked_for_by_jalali_dates(workspace):
    def archive(query):
        on_the_day = (query["yr"], query["mn"], query["dy"]) == ("1398", "6", "15") and int(query["pi"]) < 3
        day = '<div class="desc"><time><a>۱۳۹۸/۰۶/۱۵</a></time></div>'
        card = f'<li class="news"><a href="/news/{query["pi"]}"></a>{day}</li>'
        return f"<ul>{card * on_the_day}</ul>"

    page = '<h1 class="title">باران در تهران</h1><div class="item-body"><p>امروز باران می‌بارد.</p></div>'
    site = {"/archive": archive, "/news/1": page, "/news/2": page}
    assert crawl_mirror(workspace, site, "irna", since="۱۳۹۸/۰۶/۱۴", until="2019-09-07").stored == 2
    row = stored(workspace)[0]
    assert (row.published, row.lang, row.body) == ("2019-09-06", "fa", "امروز باران می‌بارد.")


def test_rss_and_paged_atom(workspace):
    declare(workspace, way("feed", "/rss") + way("feed", "/atom"))
    entry = '<entry><link rel="edit" href="/x"/><link href="/news/{}"/></entry>'
    atom = '<feed xmlns="http://www.w3.org/2005/Atom">{}' + entry + "</feed>"
    site = {
        "/rss": rss([1, 2]),
        "/atom": atom.format('<link rel="next" href="/older"/>', 3),
        "/older": atom.format("", 4),
    }
    assert crawl_mirror(workspace, site | articles([1, 2, 3, 4])).stored == 4
    assert stored(workspace)[0].url == "https://paper.example/news/1"


def test_wordpress_gives_news_without_fetching_its_pages(workspace):
    declare(workspace, way("wordpress", more='category = "দেশ"'))
    posts = wordpress([1, 2, 3])
    api = {
        "/wp-json/wp/v2/categories": lambda query: '[{"id": 7}]' if query["slug"] == "দেশ" else "[]",
        "/wp-json/wp/v2/posts": [BUSY, lambda query: posts(query) if query["categories"] == "7" else None],
    }
    assert crawl_mirror(workspace, site := Recorded(api)).stored == 3
    row = stored(workspace)[0]
    assert (row.headline, row.body, row.published) == ("It’s 1", story(1).strip(), "2024-03-01")
    assert json.loads(row.found_by)["body"] == "api"
    assert not any(path.startswith("/news") for path in site.asked)


def test_each_failing_way_gives_place_to_the_next(workspace):
    ways = way("wordpress") + way("quintype") + way("sitemap", "/loop") + way("feed", "/feed")
    declare(workspace, ways + LISTING)
    site = {
        "/wp-json/wp/v2/posts": "<html>Not an API</html>",
        "/api/v1/advanced-search": BROKEN,
        "/loop": Reply("", 302, {"Location": "/loop"}),
        "/feed": b"\x00\x01 not XML",
        "/list/1": listing([1]),
    }
    report = crawl_mirror(workspace, site | articles([1]))
    assert (report.stored, report.ways) == (1, ["listing"])
    causes = [note.rpartition(": ")[2] for note in report.notes]
    assert causes == ["not JSON", "HTTP 500", "redirect loop", "not XML"]


@pytest.mark.parametrize(
    ("found_by", "routes"),
    [
        ("wordpress", {"/wp-json/wp/v2/posts": wordpress([1, 2])}),
        ("sitemap", {"/robots.txt": "Sitemap: /maps/all.xml", "/maps/all.xml": sitemap(paths([1, 2]))}),
        ("sitemap", {"/sitemap.xml": sitemap(["/", "/about", *paths([1, 2])])}),
        ("feed", {"/": FEED_LINK, "/new": rss([1, 2]).replace("https://paper.example", "")}),
        ("listing", {"/": listing([1], '<a rel="next" href="/page/2">Older</a>'), "/page/2": listing([2])}),
    ],
)
def test_a_site_with_no_declaration_shows_its_own_way_in(workspace, found_by, routes):
    with serve(Recorded({"/": "<html></html>", **routes, **articles([1, 2])})) as url:
        report = crawl(workspace, url, delay=0).sources[0]
    assert (report.stored, report.ways) == (2, [found_by])
    assert {row.label for row in stored(workspace)} == {None}
    assert "--kind" in report.notes[-1]


def test_an_address_may_name_a_section_a_sitemap_or_one_article(workspace):
    site = {"/sport": listing([1]), "/map.xml": sitemap(paths([2])), "/sitemap.xml": sitemap(paths([9]))}
    with serve(site | articles([1, 2, 3, 9])) as url:
        report = crawl(workspace, [f"{url}/sport", f"{url}/map.xml", f"{url}/news/3"], delay=0)
    assert [source.stored for source in report.sources] == [1, 1, 1]
    assert columns(workspace, "headline") == ["Story 1", "Story 2", "Story 3"]


def test_a_rerun_fetches_only_what_is_new(workspace):
    declare(workspace, LISTING)
    site = {f"/list/{page}": listing([9 - page]) for page in range(1, 6)} | articles(range(10))
    crawl_mirror(workspace, site)
    later = Recorded({f"/list/{page}": listing([10 - page]) for page in range(1, 7)} | articles(range(10)))
    report = crawl_mirror(workspace, later)
    assert (report.stored, report.known) == (1, 1)
    assert sorted(later.asked) == ["/list/1", "/list/2", "/news/9", "/robots.txt"]


def test_a_crawl_cut_short_by_its_limit_goes_on_past_known_pages(workspace):
    declare(workspace, LISTING)
    site = {"/list/1": listing([1, 2]), "/list/2": listing([3, 4]), "/list/3": listing([5])}
    site |= articles(range(6))
    first = crawl_mirror(workspace, site, limit=3)
    assert (first.found, first.stored, first.waiting) == (4, 3, 1)
    assert crawl_mirror(workspace, site).stored == 2


def test_since_skips_what_is_known_to_be_old_and_a_later_crawl_takes_it(workspace):
    declare(workspace, way("sitemap", "/old.xml").replace('"/old.xml"', '["/old.xml", "/undated.xml"]'))
    site = Recorded({"/old.xml": sitemap(paths([1]), "2020-01-01"), "/undated.xml": sitemap(paths([2, 3]))})
    site.routes |= {f"/news/{n}": article(n, "2020-01-01") for n in (1, 2)} | articles([3])
    report = crawl_mirror(workspace, site, since="2024-01-01")
    assert (report.stored, report.dropped) == (1, {"outside the dates": 2})
    crawl_mirror(workspace, site, since="2024-01-01")
    assert (site.asked.count("/news/1"), site.asked.count("/news/2")) == (0, 1)
    assert crawl_mirror(workspace, site).stored == 2
