"""Extraction on real pages."""

import json
import unicodedata
from collections import Counter
from html import escape

import lxml.html
import pytest

from benchmarks import body_quality, publishers
from curate.crawlers.saved_pages import extract_pages
from tests.crawlers.pages import extract, paragraphs


@pytest.mark.parametrize(
    ("file", "source", "published"),
    [
        ("jugantor/article-1138370", "jugantor", "2026-08-10"),
        ("jugantor/article-1137912-raw-newline-jsonld", "jugantor", "2026-08-09"),
        ("prothomalo/article-6suuafru01", "prothomalo", "2026-08-17"),
        ("ittefaq/article-804943", "ittefaq", "2026-08-19"),
        ("thedailystar-en/article", "dailystar", "2026-08-18"),
        ("dhakatribune-en/article-417636", "dhakatribune", "2026-08-17"),
    ],
)
def test_saved_pages_of_shipped_sources(workspace, real_data, file, source, published):
    path = real_data / f"pages/{file}.html"
    (page,) = extract_pages(workspace, [path])
    tree = lxml.html.fromstring(path.read_text("utf-8"))
    headline = tree.xpath("string(//h1)").strip()
    if (expected := path.with_suffix(".expected.json")).exists():
        headline = json.loads(expected.read_text("utf-8"))["headline"]
    body = tree.xpath("//div[contains(@class, 'desktopDetailBody')]//p" if source == "jugantor" else "//p")
    assert (page.source, page.dropped, str(page.published)) == (source, None, published)
    assert unicodedata.normalize("NFC", page.headline) == unicodedata.normalize("NFC", headline)
    assert page.body.split() == " ".join(p.text_content() for p in body).split()


SAVED_RATINGS = {
    **dict.fromkeys(
        ("afp", "bangla_boom_live", "boom_live", "news_checker", "vishvas_news", "vishvas_news_english"),
        ("False", "fake"),
    ),
    **dict.fromkeys(
        ("afp_checamos", "afp_factual_all", "lupa", "newtral_fakes", "uol_confere"), ("Falso", "fake")
    ),
    "africa_check_raw_old": ("Incorrect", "fake"),
    "efe_verifica": ("Falso.", "fake"),
    "fatabyyano": ("زائف", "fake"),
    "hindi_boom_live": ("Misleading", None),
    "india_today": ("Mostly false", None),
    "newtral_fact_check": ("Engañoso", None),
    "comprova": ("FALSO: ", None),
    "fact_check_cite": ("The Health Desk", None),
}


def test_every_saved_claim_review_page(workspace, real_data):
    files = {path.stem: path for path in (real_data / "pages/claimreview-pages").glob("*.html")}
    assert files.keys() == {*SAVED_RATINGS, "news_checker_index"}
    assert extract_pages(workspace, [files["news_checker_index"]])[0].claims == []
    for name, (rating, label) in SAVED_RATINGS.items():
        (page,) = extract_pages(workspace, [files[name]])
        (claim,) = page.claims
        assert claim.rating.startswith(rating) and claim.label == label, name
        assert len(claim.claim) > 30 and "&#" not in claim.claim and claim.claim != page.headline, name
        assert page.headline and page.published and page.body and not page.dropped, name


def test_the_real_text_of_fact_watch(real_data):
    found = Counter()
    lines = (real_data / "pages/fact-watch/scraped-text.jsonl").read_bytes().splitlines()
    for post in map(json.loads, lines):
        body = paragraphs(*escape(post["content"]).split("\n"))
        html = f'<h1>{escape(post["headline"])}</h1><section class="fw-content">{body}</section>'
        page = extract(html, "fact-watch")
        assert "<img" not in page.body and not any("দাবি" in claim.claim for claim in page.claims)
        found["worded"] += any(claim.claim or claim.proposal for claim in page.claims)
        found.update(claim.label for claim in page.claims)
    assert found["fake"] > 300 and found["authentic"] == 0 and found["worded"] >= 0.7 * 398


def test_body_quality_stays_above_the_record(real_data):
    pages = body_quality.benchmark_pages(real_data)
    assert body_quality.scores(body_quality.our_bodies(pages), pages)[2] >= 0.972


def test_bodies_of_publishers_that_were_not_tuned_on(real_data):
    pages = publishers.publisher_pages(real_data, "held out")
    body, headlines, dates = publishers.quality(publishers.by_curate, pages)
    assert body > 0.96 and headlines > 0.7 and dates > 0.93
