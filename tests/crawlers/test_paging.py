"""No page is lost to a listing's paging, and none is stored under two addresses."""

import json
from datetime import date, timedelta

import pytest

from curate.crawlers.discovery import walk
from curate.crawlers.urls import is_same_article
from tests.crawlers.sites import (
    Reply,
    article,
    articles,
    columns,
    crawl_mirror,
    crawl_pages,
    declare,
    listing,
    sitemap,
    stored,
    story,
    way,
)

SEARCH = "/api/v1/advanced-search"


def quintype_stories(count, section="world"):
    """The newest is of 02:30 on 1 March 2024 in Dhaka."""
    return [
        {
            "slug": f"{section}/story{n:05}",
            "headline": f"খবর {n}",
            "published-at": 1709238600000 - 1000 * n,
            "cards": [{"story-elements": [{"text": f"<p>{story(n)}</p>"}, {"type": "image"}]}],
        }
        for n in range(count)
    ]


def test_a_failing_page_does_not_hide_those_after_it(workspace):
    declare(workspace, way("listing", "/list/{page}"))
    site = {"/list/1": listing([1]), "/list/2": Reply("", 500), "/list/3": listing([3])} | articles([1, 2, 3])
    report = crawl_mirror(workspace, site)
    assert report.stored == 2 and "HTTP 500" in report.notes[0]
    assert crawl_mirror(workspace, {**site, "/list/2": listing([2])}).stored == 1


def test_a_listing_with_no_second_page_gives_way_to_one_that_pages(workspace):
    declare(workspace, way("listing", "/list/page/{page}") + way("listing", "/all?page={page}"))
    site = {f"/all?page={n}": listing([n]) for n in (1, 2, 3)} | {"/list": listing([1])} | articles([1, 2, 3])
    assert [crawl_mirror(workspace, site, limit=limit).stored for limit in (2, None)] == [2, 1]


def test_the_link_to_the_next_page_number_is_followed(workspace):
    declare(workspace, way("listing", "/all"))
    pager = '<a href="/other?page=2">২</a><a href="?page=2">২</a><a href="?page=3">৩</a>'
    site = {"/all": listing([1], pager), **{f"/all?page={n}": listing([n], pager) for n in (2, 3)}}
    assert crawl_mirror(workspace, {**site, **articles([1, 2, 3])}).stored == 3


def test_since_reaches_an_archive_that_fell_silent_long_ago(workspace, monkeypatch):
    monkeypatch.setattr(walk, "MOST_EMPTY_PERIODS", 1)
    declare(workspace, way("listing", "/day/{date}"))
    day = date(2020, 10, 6)
    site = {f"/day/{day}": listing([1]), "/news/1": article(1, str(day))}
    report = crawl_mirror(workspace, site, since=day - timedelta(days=2))
    assert report.stored == 1 and "long silence" in report.notes[0]


def test_one_article_under_several_addresses_is_one_row(workspace):
    page = article(1, head='<link rel="canonical" href="https://paper.example/news/85805083">')
    site = dict.fromkeys(("/news/85805083", "/news/85805083/a-slug", "/amp/news/85805083"), page)
    # Some sites give every page the same canonical address.
    site["/news/85805084"] = page.replace("Story 1", "Story 2")
    crawl_pages(workspace, site)
    assert [row.url[-8:] for row in stored(workspace)] == ["85805083", "85805084"]


def test_quintype_is_paged_by_offset_and_paid_stories_are_dropped(workspace):
    items = quintype_stories(3)
    items[0]["sections"], items[2]["access"] = [{"name": "দেশ"}], "subscription"
    items[0]["cards"][0]["story-elements"][0]["type"] = "text"
    site = {SEARCH: lambda query: json.dumps({"items": items[int(query["offset"]) :][:2]})}
    report = crawl_mirror(workspace, site, "prothomalo")
    assert (report.stored, report.dropped) == (2, {"paywall": 1})
    assert columns(workspace, "topic", "published")[0] == ("দেশ", "2024-03-01")


def test_humour_and_videos_of_quintype_are_left_out_and_the_day_is_the_sites(workspace):
    items = [*quintype_stories(1), *quintype_stories(1, "fun"), *quintype_stories(1, "video/world")]
    report = crawl_mirror(workspace, {SEARCH: json.dumps({"items": items})}, "prothomalo")
    assert report.dropped == {"left out by the declaration": 2}
    assert columns(workspace, "published") == ["2024-03-01"]


def test_a_page_with_no_text_takes_the_apis(workspace):
    declare(workspace, way("wordpress"), kind="fact-checker")
    post = {"link": "/news/1", "title": {"rendered": "Checked"}, "content": {"rendered": story(1)}}
    site = {"/wp-json/wp/v2/posts": json.dumps([post]), "/news/1": '<div id="app"></div>'}
    assert crawl_mirror(workspace, site).stored == 1


@pytest.mark.parametrize("past_the_cap", ['{"items": []}', Reply("", 400), Reply("", 422)])
def test_a_search_that_ends_at_a_cap_goes_on_by_dates(workspace, past_the_cap):
    def search(query):
        before = int(query.get("published-before", 2e12))
        found = [item for item in quintype_stories(11) if item["published-at"] < before]
        offset = int(query["offset"])
        return past_the_cap if offset >= 4 else json.dumps({"total": len(found), "items": found[offset:][:2]})

    report = crawl_mirror(workspace, {SEARCH: search}, "prothomalo")
    assert (report.stored, report.complete) == (11, True)


def test_a_cap_that_cannot_be_passed_is_not_the_end_of_the_archive(workspace):
    declare(workspace, way("quintype"))
    report = crawl_mirror(workspace, {SEARCH: json.dumps({"total": 50, "items": quintype_stories(2)})})
    assert not report.complete and "2 of 50" in report.notes[0]


@pytest.mark.parametrize("since", [None, "2021-01-01"])
def test_the_end_of_a_feed_is_not_the_end_of_the_archive(workspace, since):
    declare(workspace, way("feed", "/rss"))
    site = {"/rss": "<rss><item><link>/news/1</link></item></rss>", **articles([1, 2])}
    assert not crawl_mirror(workspace, site, since=since).complete
    report = crawl_mirror(workspace, {**site, "/sitemap.xml": sitemap(["/news/2"])}, since=since)
    assert (report.stored, report.complete) == (1, True)


@pytest.mark.parametrize(
    ("url", "canonical", "is_same"),
    [
        *(
            (f"/news/a-flood{mark}", "/news/a-flood", True)
            for mark in ("?m=1", "?ref=home", "?igshid=x", ".amp")
        ),
        ("/2024/flood.amp.html?anything=x", "/2024/flood.html", True),
        ("/story.php?id=12&lang=bn", "/story.php?id=12", True),
        ("/story.php?id=1", "/story.php", False),
        ("/2024/view?n=125", "/2024/view", False),
        ("/read?title=flood", "/read", False),
    ],
)
def test_a_canonical_address_counts_unless_it_would_join_different_articles(url, canonical, is_same):
    assert is_same_article(f"https://paper.example{url}", f"https://paper.example{canonical}") == is_same
