import gzip
import json
import unicodedata
from collections import Counter
from datetime import date
from html import escape

import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import body_quality, publishers
from curate.crawlers.extraction.page import Extractor
from curate.crawlers.ratings import Ratings
from curate.crawlers.saved_pages import extract_pages
from curate.crawlers.sources import declared_sources
from curate.schemas.errors import UsageError
from curate.schemas.limits import LARGEST_PAGE, MOST_TAGS_IN_A_PAGE
from curate.schemas.sources import Lead, Source
from tests.crawlers.sites import article, fact_check, story

SHIPPED = {source.name: source for source in declared_sources()}
TEXT = story(1).strip()


def extract(html, name=None, **declared):
    source = SHIPPED[name] if name else Source(name="any", url="https://paper.example", **declared)
    content = html.encode() if isinstance(html, str) else html
    return Extractor(source, Ratings(source.ratings))(content, Lead(url=f"{source.url}/news/1"))


def claims(page):
    return [(claim.claim, claim.rating, claim.label) for claim in page.claims]


def json_ld(text):
    return f'<script type="application/ld+json">{text}</script>'


def test_each_field_comes_from_the_best_way_that_has_it():
    html = json_ld('{"@graph": [{"@type": ["NewsArticle"], "headline": "Given", "articleSection": null}]}')
    html += f'<h1>Shown</h1><i data-day="১৫ই মার্চ ২০২৩"></i><div><p>{TEXT}</p></div>'
    page = extract(html, selectors={"headline": "h1", "published": "i @data-day", "body": "div.gone"})
    assert (page.headline, page.published, page.body) == ("Shown", date(2023, 3, 15), TEXT)
    assert page.found_by == {"headline": "selector", "published": "selector", "body": "layout"}


@pytest.mark.parametrize(
    "script",
    [
        '{"@type": "NewsArticle", "headline": "A &amp; B", "articleBody": "One &quot;x&quot;.\nTwo."}',
        '{"@type": "NewsArticle", "headline": ["A & B"], '
        '"articleBody": "&lt;p&gt;One \\"x\\".&lt;/p&gt;.&lt;p&gt;Two.&lt;/p&gt;",}',
        '//<![CDATA[\n{"@type": "WebSite"};'
        '{"@type": "Article", "headline": "A \\& B", "articleBody": "One \\"x\\".\\nTwo."}//]]>',
    ],
)
def test_untidy_json_ld_is_read_and_decoded(script):
    page = extract(json_ld(script))
    assert (page.headline, page.body) == ("A & B", 'One "x".\nTwo.')


def test_a_teaser_or_run_together_article_body_gives_way_to_the_page():
    for given_body in (TEXT[:90], TEXT * 3):
        html = (
            json_ld(json.dumps({"@type": "NewsArticle", "articleBody": given_body}))
            + f"<div>{f'<p>{TEXT}</p>' * 3}</div>"
        )
        assert extract(html, selectors={"body": "div"}).body == "\n".join([TEXT] * 3)


def test_microdata_gives_articles_and_claims():
    page = extract(
        '<div itemscope itemtype="https://schema.org/NewsArticle"><h2 itemprop="headline">Checked</h2>'
        f'<time itemprop="datePublished" datetime="2024-03-01">Friday</time>'
        f'<p itemprop="articleBody">{TEXT}</p></div>'
        '<div itemscope itemtype="http://schema.org/ClaimReview"><q itemprop="claimReviewed">Cows fly</q>'
        '<div itemprop="author" itemscope><b itemprop="name">True</b></div>'
        '<div itemprop="reviewRating" itemscope><meta itemprop="alternateName" content="Falso"></div></div>'
    )
    assert (page.headline, page.published, page.body) == ("Checked", date(2024, 3, 1), TEXT)
    assert claims(page) == [("Cows fly", "Falso", "fake")]
    assert set(page.found_by.values()) == {"microdata"}


def test_reviews_of_other_pages_and_bare_numbers_give_no_label():
    reviews = [
        {
            "@type": "ClaimReview",
            "url": "https://paper.example/news/2",
            "claimReviewed": "Other",
            "reviewRating": {"name": "False"},
        },
        {
            "@type": "ClaimReview",
            "url": "http://www.paper.example/news/1/",
            "claimReviewed": "Own",
            "reviewRating": {"ratingValue": 1},
        },
    ]
    assert claims(extract(json_ld(json.dumps(reviews)))) == [("Own", "1", None)]


def test_the_body_leaves_out_furniture_teasers_and_comments():
    teasers = "".join(
        f'<div><h3><a href="/{n}">The headline of another story</a></h3><p>{TEXT[:200]}</p></div>'
        for n in range(4)
    )
    page = extract(
        f"<title>Floods – a view from the ferry | The Paper</title><h1>The Paper</h1>"
        f'<div class="with-sidebar"><div><p>{TEXT}</p>'
        "<figure><img><figcaption>A ferry.</figcaption></figure><p>Advertisement</p>"
        '<p>আরও পড়ুন: <a href="/2">অন্য খবর</a></p><h2>What next</h2>'
        '<p>On <span class="date">Friday</span> it می‌رود.</p>'
        f'<p>{TEXT}</p><p>Follow us on <a href="https://social.example">Twitter</a>.</p></div><div>{teasers}</div>'
        f'<div id="comments">{f"<p>{TEXT}</p>" * 9}</div></div>'
    )
    assert page.headline == "Floods – a view from the ferry"
    assert page.body.split("\n") == [TEXT, "What next", "On Friday it می‌رود.", TEXT]


def test_trafilatura_decides_where_the_layout_says_little():
    page = extract(f'<h1>Floods</h1><p>One line.</p><article><p><a href="/x">{TEXT}</a></p></article>')
    assert (page.found_by["body"], TEXT in page.body) == ("trafilatura", True)


def test_the_stated_encoding_is_used():
    html = f'<meta charset="windows-1256"><h1>باران</h1><p>{TEXT}</p>'
    assert extract(html.encode("cp1256")).headline == "باران"


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        ("<title>Attention Required! | Cloudflare</title><p>Sorry.</p>", "bot_wall"),
        ("<h1>paper.example</h1><p>در حال انتقال به سایت مورد نظر هستید...</p>", "bot_wall"),
        (article(1) + '<div class="paywall">Subscribe to continue reading</div>', "paywall"),
        ("<title>404 Not Found</title><p>Try the search box above.</p>", "not_found"),
        (f"<h1>Oops! That page can’t be found.</h1><p>{TEXT}</p>", "not_found"),
        (f"<h1>দুঃখিত, পাতাটি পাওয়া যায়নি</h1><p>{TEXT}</p>", "not_found"),
        (f"<h1>নিখোঁজ শিশুকে পাওয়া যায়নি</h1><p>{TEXT}</p>", None),
        (article(1, body="We use cookies to make this site work. Accept all to go on."), "consent_notice"),
        (article(1, body=f"We value your privacy, the minister told parliament. {TEXT}"), None),
        (
            '<meta property="og:type" content="article"><title>Floods</title>'
            f'<div id="news-app"></div><p>{TEXT}</p>',
            "javascript",
        ),
        (
            f'<meta property="og:type" content="article"><title>Floods</title>'
            f'<div id="root"></div><p>{TEXT}</p>',
            "javascript",
        ),
        (
            "".join(f'<h2><a href="/{n}">Story {n}</a></h2><p>{TEXT[:99]}.</p>' for n in range(9))
            + "<h1>Sport</h1>",
            "not_an_article",
        ),
        (article(1, body=f"Access denied\n{TEXT} Sites ask you to verify you are human."), None),
    ],
)
def test_walls_and_listings_are_not_articles(html, reason):
    assert extract(html).dropped == reason


def test_claims_by_the_shipped_patterns():
    box = "<div>Claim :</div><div>গরু উড়ছে</div><div>Claimed By :</div><div>Posts</div>"
    box += "<div>Fact Check :</div><div>False</div>"
    assert claims(extract(f"<h1>ভুয়া ছবি</h1><article><p>{TEXT}</p></article>{box}", "boombd")) == [
        ("গরু উড়ছে", "False", "fake")
    ]
    opening = "<h1>গরুর ভুয়া ছবি প্রচার</h1><p>সম্প্রতি, “ঢাকার আকাশে একটি গরু দেখা গেছে” শীর্ষক দাবি ছড়িয়েছে।</p>"
    assert claims(extract(opening, "rumorscanner")) == [("ঢাকার আকাশে একটি গরু দেখা গেছে", "ভুয়া", "fake")]


@pytest.mark.parametrize(
    ("box", "closing", "label"),
    [
        ("False", "", "fake"),
        ("<p>Our finding</p><p>Rating: False</p>", "ফ্যাক্টওয়াচ দাবিটিকে “বিকৃত” হিসেবে চিহ্নিত করছে।", "fake"),
        ("False", "ফ্যাক্টওয়াচ দাবিটিকে আংশিক মিথ্যা হিসেবে চিহ্নিত করছে।", None),
        ("<p>True</p><p>False</p>", "", None),
        ("Partly <b>False</b>", "", None),
    ],
)
def test_a_verdict_box_counts_only_when_it_is_one_whole_rating(box, closing, label):
    html = f'<h1>ছবিটি পুরোনো</h1><div class="factcheck-schema">{box}</div>'
    html += f'<section class="fw-content"><p>{TEXT}</p>{closing}</section>'
    assert [(claim.claim, claim.label) for claim in extract(html, "fact-watch").claims] == [("", label)]


PIECES = [
    "<p>",
    "</p>",
    "<div class=ad>",
    "</div>",
    "<table><td>",
    "<a href=//[>",
    "<h1>",
    "\x00",
    "&#0;",
    "<body>",
    "</html>",
    TEXT,
]
PIECES += [
    "সম্পর্কিত অন্যান্য পোস্ট",
    "অসত্য",
    json_ld('[{"@type": "ClaimReview", "reviewRating": [null], "url": "//["}]'),
]
PIECES += [
    json_ld('{"@type": "Article", "headline": "\\ud83d", "articleBody": {}}'),
    json_ld("[{" + '"a":[' * 3000),
    "<ul><li>",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12), st.sampled_from([None, "jachai"]))
def test_any_markup_gives_a_page_that_can_be_stored(pieces, name):
    assert json.loads(extract("".join(pieces), name).model_dump_json())["body"].count("\x00") == 0


def test_deep_nesting_is_read():
    assert extract(f"<h1>Deep</h1>{'<div>' * 1500}<p>{TEXT}</p>").body == TEXT


def test_the_command_takes_several_files(curate, tmp_path):
    (tmp_path / "a.html").write_text(fact_check(("Cows fly", "Pants on Fire!"), ("Fish walk", "Half True")))
    (tmp_path / "b.html.gz").write_bytes(gzip.compress(article(1).encode()))
    first, second = curate.json(
        "extract", tmp_path / "a.html", tmp_path / "b.html.gz", "--url", "https://paper.example/1"
    )["pages"]
    assert [(claim["rating"], claim["label"]) for claim in first["claims"]] == [
        ("Pants on Fire!", "fake"),
        ("Half True", None),
    ]
    assert (second["headline"], second["body"], second["published"], second["claims"]) == (
        "Story 1",
        TEXT,
        "2024-03-01",
        [],
    )
    assert "Pants on Fire! (fake)" in curate("extract", tmp_path / "a.html").stdout


@pytest.mark.parametrize(
    "content", [b"", b"<p>" + b"x" * LARGEST_PAGE, b"<i>" * (MOST_TAGS_IN_A_PAGE + 1)], ids=len
)
def test_files_that_are_no_page_are_refused(workspace, tmp_path, content):
    (tmp_path / "page.html").write_bytes(content)
    with pytest.raises(UsageError, match=r"no HTML|past the limit"):
        extract_pages(workspace, [tmp_path / "page.html"])


@pytest.mark.parametrize(
    ("file", "source", "published", "paragraphs"),
    [
        (
            "jugantor/article-1138370",
            "jugantor",
            "2026-08-10",
            "//div[contains(@class, 'desktopDetailBody')]//p",
        ),
        (
            "jugantor/article-1137912-raw-newline-jsonld",
            "jugantor",
            "2026-08-09",
            "//div[contains(@class, 'desktopDetailBody')]//p",
        ),
        ("prothomalo/article-6suuafru01", "prothomalo", "2026-08-17", "//p"),
        ("ittefaq/article-804943", "ittefaq", "2026-08-19", "//p"),
        ("thedailystar-en/article", "dailystar", "2026-08-18", "//p"),
        ("dhakatribune-en/article-417636", "dhakatribune", "2026-08-17", "//p"),
    ],
)
def test_saved_pages_of_shipped_sources(workspace, real_data, file, source, published, paragraphs):
    path = real_data / f"pages/{file}.html"
    (page,) = extract_pages(workspace, [path])
    tree = lxml.html.fromstring(path.read_text("utf-8"))
    expected = path.with_suffix(".expected.json")
    headline = (
        json.loads(expected.read_text("utf-8"))["headline"]
        if expected.exists()
        else tree.xpath("string(//h1)").strip()
    )
    assert (page.source, page.dropped, str(page.published)) == (source, None, published)
    assert unicodedata.normalize("NFC", page.headline) == unicodedata.normalize("NFC", headline)
    assert page.body.split() == " ".join(p.text_content() for p in tree.xpath(paragraphs)).split()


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
    for line in filter(
        None, (real_data / "pages/fact-watch/scraped-text.jsonl").read_text("utf-8").split("\n")
    ):
        post = json.loads(line)
        body = "".join(f"<p>{escape(part)}</p>" for part in post["content"].split("\n"))
        page = extract(
            f'<h1>{escape(post["headline"])}</h1><section class="fw-content">{body}</section>', "fact-watch"
        )
        assert "<img" not in page.body and not any("দাবি" in claim.claim for claim in page.claims)
        found["worded"] += any(claim.claim or claim.proposal for claim in page.claims)
        found.update(claim.label for claim in page.claims)
    assert found["fake"] > 300 and found["authentic"] == 0 and found["worded"] >= 0.7 * 398


def test_body_quality_stays_above_the_record(real_data):
    pages = body_quality.benchmark_pages(real_data)
    assert body_quality.scores(body_quality.our_bodies(pages), pages)[2] >= 0.972


def test_the_standfirst_is_in_the_body_and_boxes_are_not():
    standfirst = "The ferries have stopped, and nobody knows for how long."
    box = '<div class="x1"><h3>The river in figures</h3><p>It is long.</p></div>'
    picture = '<div class="x2"><img src="a.jpg"><p>A ferry waits at the pier.</p></div>'
    page = extract(
        f'<meta name="description" content="{standfirst}"><body>'
        f"<header><h1>Floods</h1><div>{standfirst}</div></header>"
        f"<div><p>{TEXT}</p>{box}<p>{TEXT}</p>{picture}<p>{TEXT}</p></div>"
    )
    assert page.body.split("\n") == [standfirst, TEXT, TEXT, TEXT]


@pytest.mark.parametrize("stated", ["Floods stop the ferries - The Paper", "Floods: why the ferries stop"])
def test_the_headline_is_the_one_that_readers_see(stated):
    html = json_ld(json.dumps({"@type": "NewsArticle", "headline": stated}))
    assert (
        extract(f"{html}<h1>The Paper</h1><h1>Floods stop the ferries</h1><p>{TEXT}</p>").headline
        == "Floods stop the ferries"
    )


@pytest.mark.parametrize(
    "heading",
    [
        "<span>Weather</span>Floods stop the ferries",
        "<b><span>Weather</span> <span>Floods stop the ferries</span></b>",
    ],
)
def test_a_label_inside_the_heading_is_not_the_headline(heading):
    page = extract(f"<title>Floods stop the ferries</title><h1>{heading}</h1><p>{TEXT}</p>")
    assert page.headline == "Floods stop the ferries"


@pytest.mark.parametrize(
    ("markup", "day"),
    [
        ('<abbr itemprop="datePublished" title="2016-03-31T03:55:00-07:00">3:55 AM</abbr>', "2016-03-31"),
        (json_ld('{"@type": "NewsArticle", "datePublished": "2024-02-29T20:30:00Z"}'), "2024-03-01"),
    ],
)
def test_the_day_is_the_readers(markup, day):
    assert str(extract(f"<h1>Floods</h1>{markup}<p>{TEXT}</p>", language="bn").published) == day


@pytest.mark.parametrize(
    ("encoding", "stated", "is_read"),
    [("utf-8", "ISO-8859-1", True), ("cp1256", "utf-8", False), ("cp1256", "ISO-8859-1", False)],
)
def test_a_wrong_encoding_stores_no_garbage(encoding, stated, is_read):
    text = "امروز باران در تهران باريد. " * 20
    extractor = Extractor(Source(name="any", url="https://paper.example"), Ratings())
    page = extractor(
        f"<h1>باران</h1><p>{text}</p>".encode(encoding), Lead(url=""), f"text/html; charset={stated}"
    )
    assert page.body == text.strip() if is_read else page.dropped == "garbled"


def test_one_bad_byte_does_not_make_a_wrong_header_believed():
    text = "امروز باران در تهران باريد. " * 20
    extractor = Extractor(Source(name="any", url="https://paper.example"), Ratings())
    content = f"<h1>باران</h1><p>{text}</p><nav>".encode() + b"\xd8</nav>"
    assert extractor(content, Lead(url=""), "text/html; charset=windows-1256").body == text.strip()


def test_bodies_of_publishers_that_were_not_tuned_on(real_data):
    body, headlines, dates = publishers.quality(
        publishers.by_curate, publishers.publisher_pages(real_data, "held out")
    )
    assert body > 0.96 and headlines > 0.7 and dates > 0.93
