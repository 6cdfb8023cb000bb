import gzip
import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

import curate as api
from curate.crawlers.saved_pages import extract_pages
from curate.schemas.errors import UsageError
from curate.schemas.limits import LARGEST_PAGE, MOST_TAGS_IN_A_PAGE
from tests.crawlers.pages import TEXT, claims, extract, json_ld, paragraphs
from tests.crawlers.sites import article, fact_check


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
        html = json_ld({"@type": "NewsArticle", "articleBody": given_body})
        html += f"<div>{paragraphs(TEXT) * 3}</div>"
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


MARKED = '<meta property="og:type" content="article"><title>Floods</title>'
TEASERS = "".join(f'<h2><a href="/{n}">Story {n}</a></h2><p>{TEXT[:99]}.</p>' for n in range(9))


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
        (f'{MARKED}<div id="news-app"></div><p>{TEXT}</p>', "javascript"),
        (f'{MARKED}<div id="root"></div><p>{TEXT}</p>', "javascript"),
        (f"{TEASERS}<h1>Sport</h1>", "not_an_article"),
        (article(1, body=f"Access denied\n{TEXT} Sites ask you to verify you are human."), None),
    ],
)
def test_walls_and_listings_are_not_articles(html, reason):
    assert extract(html).dropped == reason


PIECES = [
    *("<p>", "</p>", "<div class=ad>", "</div>", "<table><td>", "<ul><li>", "<h1>", "<body>", "</html>"),
    *("<a href=//[>", "\x00", "&#0;", TEXT, "সম্পর্কিত অন্যান্য পোস্ট", "অসত্য"),
    json_ld('[{"@type": "ClaimReview", "reviewRating": [null], "url": "//["}]'),
    json_ld('{"@type": "Article", "headline": "\\ud83d", "articleBody": {}}'),
    json_ld("[{" + '"a":[' * 3000),
]


@given(st.lists(st.sampled_from(PIECES), max_size=12), st.sampled_from([None, "jachai"]))
def test_any_markup_gives_a_page_that_can_be_stored(pieces, name):
    assert json.loads(extract("".join(pieces), name).model_dump_json())["body"].count("\x00") == 0


def test_deep_nesting_is_read():
    assert extract(f"<h1>Deep</h1>{'<div>' * 1500}<p>{TEXT}</p>").body == TEXT


def test_the_command_takes_several_files(curate, workspace, tmp_path):
    plain, packed = tmp_path / "a.html", tmp_path / "b.html.gz"
    plain.write_text(fact_check(("Cows fly", "Pants on Fire!"), ("Fish walk", "Half True")))
    packed.write_bytes(gzip.compress(article(1).encode()))
    first, second = curate.json("extract", plain, packed, "--url", "https://paper.example/1")["pages"]
    verdicts = [(claim["rating"], claim["label"]) for claim in first["claims"]]
    assert verdicts == [("Pants on Fire!", "fake"), ("Half True", None)]
    expected = {"headline": "Story 1", "body": TEXT, "published": "2024-03-01", "claims": []}
    assert {name: second[name] for name in expected} == expected
    assert "Pants on Fire! (fake)" in repr(api.extract(workspace, [plain]))


@pytest.mark.parametrize(
    "content", [b"", b"<p>" + b"x" * LARGEST_PAGE, b"<i>" * (MOST_TAGS_IN_A_PAGE + 1)], ids=len
)
def test_files_that_are_no_page_are_refused(workspace, tmp_path, content):
    (tmp_path / "page.html").write_bytes(content)
    with pytest.raises(UsageError, match=r"no HTML|past the limit"):
        extract_pages(workspace, [tmp_path / "page.html"])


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
    html = json_ld({"@type": "NewsArticle", "headline": stated})
    page = extract(f"{html}<h1>The Paper</h1><h1>Floods stop the ferries</h1><p>{TEXT}</p>")
    assert page.headline == "Floods stop the ferries"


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
    ("encoding", "stated", "bad_byte"),
    [
        ("utf-8", "ISO-8859-1", b""),
        ("utf-8", "windows-1256", b"<nav>\xd8</nav>"),
        ("cp1256", "utf-8", b""),
        ("cp1256", "ISO-8859-1", b""),
    ],
)
def test_utf8_is_read_under_a_wrong_header_and_garbage_is_not_stored(encoding, stated, bad_byte):
    text = "امروز باران در تهران باريد. " * 20
    content = f"<h1>باران</h1><p>{text}</p>".encode(encoding) + bad_byte
    page = extract(content, content_type=f"text/html; charset={stated}")
    assert page.body == text.strip() if encoding == "utf-8" else page.dropped == "garbled"
