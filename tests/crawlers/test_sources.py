from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy.http import HtmlResponse, Response

import curate
from curate.crawlers.discovery.apis import read_quintype, read_wordpress
from curate.crawlers.discovery.readers import read_listing, read_xml
from curate.crawlers.ratings import Ratings
from curate.crawlers.sources import declared_sources, named_source, source_at
from curate.crawlers.urls import Site
from curate.schemas.errors import UsageError
from curate.schemas.languages.words import RatingWords
from curate.schemas.sources import Source
from curate.text.labels import word_key
from curate.text.language_files import tables
from tests.crawlers.sites import columns, configure, crawl_mirror

SOURCES = declared_sources()
WORDS = [
    (word, meaning) for table in tables(RatingWords).values() for meaning, words in table for word in words
]


RATINGS = {
    "fake": ("অসত্য", "نادرست", "شاخ دار", "شاخدار", " FALSE. ", "ভু\u09dfা", "Not true"),
    "authentic": ("সত্য", "درست", "True"),
    "mixed": ("Half-True", "نیمه\u200cدرست", "نيمه درست", "সত্য-অসত্য বিমিশ্রিত", "Mostly false"),
    "unproven": ("অপ্রমাণিত",),
    None: ("True?", "True / False", "False: it is old", "1", "", "-"),
}


@pytest.mark.parametrize("meaning", RATINGS)
def test_a_rating_is_matched_whole(meaning):
    label = meaning if meaning in ("fake", "authentic") else None
    for rating in RATINGS[meaning]:
        assert (Ratings().meaning(rating), Ratings().label(rating)) == (meaning, label), rating


def test_no_two_languages_disagree_on_a_rating():
    assert all(Ratings().meaning(word) == meaning for word, meaning in WORDS)


@given(st.sampled_from(WORDS), st.text("xqz", min_size=1), st.booleans())
def test_a_rating_inside_other_words_gives_no_label(entry, other, before):
    assert Ratings().label(f"{other} {entry[0]}" if before else f"{entry[0]} {other}") is None


@given(st.sampled_from(WORDS), st.sampled_from(["{}", " {}\r\n", "“{}”", "{}!", "\u200f{}"]))
def test_spacing_and_punctuation_do_not_count(entry, frame):
    assert word_key(frame.format(entry[0])) == word_key(entry[0])


def test_the_users_table_outranks_the_shipped_ones(workspace):
    configure(workspace, 'ratings."বিভ্রান্তিকর" = "fake"')
    assert Ratings.of(workspace, named_source(workspace, "jachai")).label("বিভ্রান্তিকর") == "fake"
    configure(workspace, "ratings.Wrong = false")
    with pytest.raises(UsageError, match=r"\[ratings\]"):
        Ratings.of(workspace, None)


def write(workspace, name, text):
    (workspace.root / "sources").mkdir(parents=True)
    (workspace.root / f"sources/{name}.toml").write_text(text, "utf-8")


def test_a_users_file_changes_only_the_keys_that_it_holds(workspace):
    write(workspace, "isna", '[selectors]\nbody = "div.new"')
    source = named_source(workspace, "ISNA")
    assert (source.selectors.body, source.selectors.headline) == ("div.new", "h1.first-title")
    assert source.kind == "news"


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ('kind = "blog"', "kind"),
        ('[selectors]\nbdoy = "p"', "selectors.bdoy"),
        ('[selectors]\nbody = "div..x"', "neither CSS nor XPath"),
        ("[patterns]\nclaim = 'no group'", "group"),
        ("article_url = '('", "regular expression"),
        ('[[discovery]]\nway = "listing"\nurl = "/{pgae}"', "pgae"),
        ("kind = news", "not valid TOML"),
    ],
)
def test_a_faulty_declaration_is_named_with_its_key(workspace, text, fault):
    write(workspace, "mine", f'url = "https://paper.example"\n{text}')
    with pytest.raises(UsageError, match=rf"mine\.toml.*{fault}"):
        named_source(workspace, "mine")


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("http://jachai.org/fact-checks/post-1068", "jachai"),
        ("https://rumorscanner.com/fact-check/a-b/199141/", "rumorscanner"),
        ("https://rumorscanner.com/quick-fact/a-b/199142", "rumorscanner"),
        ("https://rumorscanner.com/fact-file/a-b/199143", "rumorscanner"),
        ("https://www.boombd.com/n-20140", "boombd"),
        ("https://boombd.com/fake-news/a-b-8110", "boombd"),
        ("https://newschecker.in/bn/viral-bn/a-b", "newschecker-in"),
        ("https://factnameh.com/fa/fact-checks/2025-04-16-a-b", "factnameh"),
        ("https://earki.com/humor/article/11798/খবর", "earki"),
        ("https://www.prothomalo.com/entertainment/dhallywood/xxfoogs3az", "prothomalo"),
        ("https://bangla.thedailystar.net/news/bangladesh/news-712741", "dailystar-bangla"),
        ("https://www.banglatribune.com/708062", "banglatribune"),
        ("https://www.kalerkantho.com/online/world/2025/11/16/1606902", "kalerkantho"),
        ("https://www.jagonews24.com/national/news/961573", "jagonews24"),
        ("https://www.bbc.com/bengali/articles/c720rl118yro", "bbc-bengali"),
        ("https://www.isna.ir/news/1404042616251/", "isna"),
        ("https://www.bbc.com/bengali-food/a", "bbc.com"),
        ("https://jachai.org.example/a", "jachai.org.example"),
    ],
)
def test_an_articles_address_finds_its_source(workspace, url, name):
    source = source_at(url, SOURCES, workspace)
    assert source.name == name and Site(source).may_be_article(url)


def test_the_command_says_what_each_source_was_checked_against(workspace):
    listed = {source["name"]: source["checked"] for source in curate.sources(workspace).to_dict()["sources"]}
    expected = {"jugantor": "saved page", "irna": "third-party notes", "shayeaat": "nothing"}
    assert expected.items() <= listed.items()
    assert all(source.kind for source in SOURCES)


@pytest.mark.parametrize(
    ("file", "name", "count"),
    [
        ("motikontho/home", "motikontho", 4),
        ("jugantor/listing-todays-paper", "jugantor", 70),
        ("jugantor/listing-tp-firstpage", "jugantor", 10),
        ("ittefaq/listing-sports", "ittefaq", 5),
        ("thedailystar-en/listing-todays-news", "dailystar", 45),
        ("dhakatribune-en/listing-bangladesh", "dhakatribune", 20),
        ("prothomalo/listing-bangladesh", "prothomalo", 30),
    ],
)
def test_saved_listings(workspace, real_data, file, name, count):
    site = Site(source := named_source(workspace, name))
    way = [source.discovery[0], *(way for way in source.discovery if way.way == "listing")][-1]
    response = HtmlResponse(source.url, body=(real_data / f"pages/{file}.html").read_bytes())
    urls = {lead.url for lead in read_listing(site, way, response).leads}
    assert len(urls) == count and all(site.owns(url) and site.may_be_article(url) for url in urls)


def test_saved_replies_of_apis_and_sitemaps(real_data):
    site = Site(Source(name="any", url="https://paper.example"))

    def reply(file, frame=b"%b"):
        return Response(site.source.url, body=frame % (real_data / "pages" / file).read_bytes())

    posts = read_wordpress(site, reply("wordpress/wp-v2-posts-thip.json")).leads
    stories = read_quintype(site, reply("quintype/story-thequint.json", b'{"items": [%b]}')).leads
    assert posts and stories
    assert all(lead.headline and lead.published and lead.content for lead in posts + stories)
    for file, kind in (("sitemap-index-newtral.xml", "sitemaps"), ("sitemap-urlset-newtral.xml", "leads")):
        response = reply(f"wordpress/{file}")
        assert len(getattr(read_xml(site, response), kind)) == response.body.count(b"<loc>") > 0


def test_the_manuals_declaration_works(workspace):
    manual = (Path(__file__).parents[2] / "docs/new-source.md").read_text("utf-8")
    write(workspace, "checks", manual.split("```toml")[1].split("```")[0])
    box = '<div class="claim-box"><p class="text">গরু উড়ছে</p><p class="verdict">ডাহা মিথ্যা</p></div>'
    site = {
        "/checks/page/1": '<h2 class="title"><a href="/cow">গরু</a></h2>',
        "/cow": f'<h1>গরু ওড়েনি</h1>{box}<div class="report">ছবিটি সাজানো।</div>',
    }
    crawl_mirror(workspace, site, "checks")
    assert columns(workspace, "headline", "label") == [("গরু উড়ছে", "fake")]
