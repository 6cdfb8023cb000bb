import json
import logging

import pytest

from curate.crawlers.crawl import CrawlFailed, replay
from curate.schemas.errors import UsageError
from tests.crawlers.pages import review
from tests.crawlers.sites import Recorded, Reply, columns, configure, crawl_mirror, serve, stored

KEY = "made-up-key-123"
SEARCH, FEED = "/v1alpha1/claims:search", "/datacommons-feeds/claimreview/latest/data.json"
CLAIMS = {
    "bn": "ঢাকার আকাশে একটি গরু উড়তে দেখা গেছে",
    "fa": "یک گاو دیروز در آسمان تهران پرواز کرده است و همه آن را دیده‌اند",
    "ar": "شوهدت بقرة تطير في سماء القاهرة يوم أمس",
    "en": "A cow was seen flying over the city of London yesterday",
    "de": "Eine Kuh wurde gestern über der Stadt beim Fliegen gesehen",
}


@pytest.fixture
def key(monkeypatch):
    monkeypatch.setenv("GOOGLE_FACTCHECK_API_KEY", KEY)


def google_page(query):
    number = int(query.get("pageToken", 1))
    checked = {"url": f"https://www.boombd.com/{number}", "textualRating": "Moonshine", "languageCode": "bn"}
    claim = {
        "text": f"{CLAIMS['bn']} {number}",
        "claimReview": [checked | {"title": "A debunk", "reviewDate": "2024-03-01T00:00:00Z"}],
    }
    is_asked_rightly = query["key"] == KEY and query.get("reviewPublisherSiteFilter") == "boombd.com"
    return json.dumps({"claims": [claim], "nextPageToken": "2"} if is_asked_rightly else {})


def feed():
    reviews = [review(claim, url=f"https://{lang}.checks.example/1") for lang, claim in CLAIMS.items()]
    elements = [{"item": [one]} for one in reviews]
    spam = [{"item": None}, {"item": [{"claimReviewed": "Buy now", "url": "javascript:buy()"}]}, 7]
    return json.dumps({"dataFeedElement": spam + elements})


def crawl_feed(workspace, **options):
    return crawl_mirror(workspace, {FEED: feed()}, "datacommons", **options)


def test_google_is_paged_and_its_key_is_kept_nowhere(workspace, key, caplog, monkeypatch):
    monkeypatch.setattr("curate.web.FIRST_WAIT_SECONDS", 0)
    caplog.set_level(logging.DEBUG)
    site = {SEARCH: [Reply("", 429, {"Retry-After": "0"}), Reply("", 500), google_page]}
    report = crawl_mirror(workspace, site, "google-factcheck", publisher=["https://www.boombd.com/"])
    assert (report.stored, report.labels) == (2, {"unlabelled": 2})
    assert crawl_mirror(workspace, site, "google-factcheck", lang="Bengali").known == 2
    assert KEY not in caplog.text
    assert not any(KEY.encode() in path.read_bytes() for path in workspace.root.rglob("*") if path.is_file())
    configure(workspace, 'ratings.Moonshine = "fake"')
    assert replay(workspace).sources[0].labels == {"fake": 2}


def test_a_refused_key_is_named_but_not_shown(curate, key):
    with serve(Recorded({SEARCH: Reply(f'{{"error": "bad key {KEY}"}}', 400)})) as url:
        done = curate("crawl", "google-factcheck", "--query", "cow", "--base-url", url, expect=1)
    assert "GOOGLE_FACTCHECK_API_KEY" in done.stderr and KEY not in done.stdout + done.stderr


def test_google_needs_a_key_and_a_filter(workspace, key, monkeypatch):
    with pytest.raises(UsageError, match="--publisher"):
        crawl_mirror(workspace, {}, "google-factcheck")
    monkeypatch.setenv("GOOGLE_FACTCHECK_API_KEY", "")
    monkeypatch.setenv("GOOGLE_API_KEY", "")
    with pytest.raises(UsageError, match="GOOGLE_FACTCHECK_API_KEY"):
        crawl_mirror(workspace, {}, "google-factcheck", query="cow")


@pytest.mark.parametrize("lang", CLAIMS)
def test_the_feed_is_filtered_by_the_language_of_the_claim(workspace, lang):
    crawl_feed(workspace, lang=lang)
    assert columns(workspace, "headline", "lang", "label") == [(CLAIMS[lang], lang, "fake")]


def test_the_feed_is_filtered_by_publisher_and_stops_at_the_limit(workspace):
    assert crawl_feed(workspace, publisher=["de.checks.example"]).stored == 1
    assert crawl_feed(workspace, publisher=["checks.example"], limit=2).stored == 2
    with pytest.raises(CrawlFailed, match="no claim matches"):
        crawl_feed(workspace, publisher=["ecks.example"])


def test_a_feed_that_breaks_off_keeps_what_came_before(workspace):
    with pytest.raises(CrawlFailed, match="broken JSON"):
        crawl_mirror(workspace, {FEED: feed()[:-30]}, "datacommons")
    assert len(stored(workspace)) == 4


def test_the_saved_replies(workspace, real_data, key):
    claim = (real_data / "pages/google-factcheck-api/one-claim.json").read_bytes()
    item = (real_data / "pages/datacommons/one-feed-item.json").read_bytes()
    site = {SEARCH: b'{"claims": [%b]}' % claim, FEED: b'{"dataFeedElement": [%b]}' % item}
    crawl_mirror(workspace, site, "google-factcheck", publishers=["vishvasnews.com"])
    crawl_mirror(workspace, site, "datacommons")
    assert columns(workspace, "outlet", "lang", "published", "label") == [
        ("presseportal.de", "de", "2019-09-20", None),
        ("vishvasnews.com", "ur", "2019-06-20", "fake"),
    ]
