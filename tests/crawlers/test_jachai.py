import json
import unicodedata
from html import escape

import pytest

from curate.demo.markup import Post, jachai_site
from tests.crawlers.sites import columns, crawl_mirror, real_jachai_posts, stored

RELATED = "সম্পর্কিত অন্যান্য পোস্ট"
RIVER, MOON, COW = "নদীর পানি কি উল্টো দিকে বইছে?", "চাঁদে কি আমগাছ পাওয়া গেছে?", "গরু কি সত্যিই ঘাস খায়?"
ANALYSIS = "আমরা খোঁজ নিয়ে দেখেছি। বিস্তারিত নিচে দেওয়া হলো।"
CLOSING = "শেষে আমাদের মন্তব্য এই।"
CARDS = [("প্রকৃতি", MOON, "অসত্য", 2), ("খাদ্য সংক্রান্ত", COW, "সত্য", 3)]


def each(template, cards=CARDS):
    return "".join(template.format(*card) for card in cards)


RENDERINGS = {
    "paragraphs": f"<p>{RELATED}</p>" + each("<p>{}</p><p>{}</p><p>{}</p>"),
    "line breaks": f"<p>{RELATED}" + each("<br>{}<br>{}<br>{}") + "</p>",
    "newlines": f"<p>{RELATED}" + each("\n{}\n{}\n{}") + "</p>",
    "inline cards": f"<h3>{RELATED}</h3>"
    + each('<div><span>{0}</span><a href="/fact-checks/post-{3}">{1}</a><b>{2}</b></div>'),
    "nested cards": f"<div><h3>{unicodedata.normalize('NFD', RELATED)}</h3><ul>"
    + each('<li><article><i>{}</i><h4><a href="#">{}</a></h4><div>{}</div></article></li>')
    + "</ul></div>",
}


def site_with(block, *more):
    site = jachai_site([Post(headline, ANALYSIS) for headline in (RIVER, MOON, COW, *more)])
    first = "/fact-checks/post-1"
    site[first] = site[first].replace("</section>", f"{block}<p>{CLOSING}</p></section>")
    return site


def evidence(workspace):
    return [body for (body,) in workspace.db.execute("SELECT e.body FROM evidence AS e ORDER BY e.url")]


@pytest.mark.parametrize("rendering", RENDERINGS)
def test_a_cards_verdict_goes_to_the_post_that_it_names(workspace, rendering):
    crawl_mirror(workspace, site_with(RENDERINGS[rendering]), "jachai")
    assert columns(workspace, "headline", "body", "label") == [
        (RIVER, "", None),
        (MOON, "", "fake"),
        (COW, "", "authentic"),
    ]
    assert evidence(workspace)[0] == f"{ANALYSIS}\n{CLOSING}"
    assert json.loads(stored(workspace)[1].found_by)["rating"] == "related card"


UNCERTAIN = {
    "verdict first": each("<p>{0}</p><p>{2}</p><p>{1}</p>"),
    "worded like an own verdict": each("<p>{0}</p><p>{1}</p><p>রায়: {2}</p>", CARDS[:1]),
    "verdict on the next card": f"<div><p>{MOON}</p></div><div><p>অসত্য</p><p>{COW}</p></div>",
    "cards disagree": each("<p>{}</p><p>{}</p><p>{}</p>", [("ক", MOON, "অসত্য"), ("ক", MOON, "সত্য")]),
    "link and headline disagree": f'<p><a href="/fact-checks/post-3">{MOON}</a></p><p>অসত্য</p>',
}


@pytest.mark.parametrize("doubt", UNCERTAIN)
def test_an_uncertain_card_labels_nothing(workspace, doubt):
    crawl_mirror(workspace, site_with(f"<h3>{RELATED}</h3>{UNCERTAIN[doubt]}"), "jachai")
    assert columns(workspace, "label") == [None] * 3


def test_a_headline_that_two_posts_share_names_neither(workspace):
    crawl_mirror(workspace, site_with(RENDERINGS["paragraphs"], MOON), "jachai")
    assert columns(workspace, "label") == [None, None, "authentic", None]


def test_a_card_labels_a_post_that_a_later_crawl_stores(workspace):
    site = site_with(RENDERINGS["paragraphs"])
    crawl_mirror(workspace, site, "jachai", limit=1)
    crawl_mirror(workspace, site, "jachai")
    assert columns(workspace, "label") == [None, "fake", "authentic"]


def test_each_claim_of_a_round_up_has_its_own_verdict(workspace):
    lines = [
        *(RELATED, "প্রকৃতি", MOON, "অসত্য"),
        *("দাবী: ছবিটি ঢাকার।", "Photo Credit: none", "দাবীটি অসত্য", "সঠিক তথ্য: ছবিটি পুরোনো।"),
        *("দাবী: ছবিটি ঢাকার।", "দাবীটি অসত্য"),
        *("দাবী: ছবিটি খুলনার।", "দাবীটি সত্য", "দাবী: ছবিটি খুলনার।", "দাবীটি অসত্য"),
        *("১। পানি ভেজা। [ভিডিও]", "রা\u09df: সত্য"),
        *("দাবী # ২: চা", "“চা আকাশে জন্মায়।”", "— জুলাই ২৮", "দাবিটি: সত্য-অসত্য বিমিশ্রিত"),
    ]
    crawl_mirror(workspace, jachai_site([Post("কিছু ভুল ছবি", "\n".join(lines))]), "jachai")
    assert {row.headline: row.label for row in stored(workspace)} == {
        "ছবিটি ঢাকার।": "fake",
        "ছবিটি খুলনার।": None,
        "পানি ভেজা।": "authentic",
        "চা আকাশে জন্মায়।": None,
    }


def test_a_posts_own_verdict_counts_and_a_headline_that_claims_nothing_waits(workspace):
    posts = [
        Post(RIVER, f"{ANALYSIS}\nরায়: অসত্য"),
        Post("এই বার্তা কতটুকু সঠিক?", ANALYSIS),
        Post("খবরটি ভুয়া", ANALYSIS),
    ]
    crawl_mirror(workspace, jachai_site(posts), "jachai")
    rows = columns(workspace, "headline", "label", "usable")
    assert rows == [(RIVER, "fake", 1), ("", None, 0), ("", None, 0)]


@pytest.mark.parametrize("breaks", [None, "<br>", "\n"], ids=["paragraphs", "line breaks", "newlines"])
def test_the_real_posts(workspace, real_data, breaks):
    posts = real_jachai_posts(real_data)
    site = jachai_site(posts)
    for post in posts if breaks else ():
        text = "".join(f"<p>{escape(part).replace(chr(10), breaks)}</p>" for part in post.body.split("\n\n"))
        site[f"/fact-checks/post-{post.number}"] = f'<section class="entry-body">{text}</section>'
    report = crawl_mirror(workspace, site, "jachai")
    assert (report.stored, report.rows) == (99, 138)
    if not breaks:
        again = crawl_mirror(workspace, site, "jachai")
        assert (again.stored, again.rows) == (0, 0)
    rows = stored(workspace)
    assert (len({row.url for row in rows}), len(rows)) == (99, 138)
    on_cards = json.loads((real_data / "pages/jachai/verdicts-from-related-cards.json").read_text("utf-8"))
    several = {f"https://www.jachai.org/fact-checks/post-{number}" for number in (3851, 3096, 2441, 807, 76)}
    single = {row.url: row for row in rows if row.url not in several}
    assert {url: row.rating for url, row in single.items() if row.rating} == {
        one["url"]: one["verdict"] for one in on_cards
    }
    assert [url[-4:] for url, row in single.items() if row.label == "authentic"] == ["1066", "-663"]
    assert all(row.rating and row.headline for row in rows if row.url in several)
    assert all(row.published for row in rows)
    lines = {line for body in evidence(workspace) for line in body.split("\n")}
    assert not any(RELATED in line for line in lines)
    assert lines.isdisjoint({post.headline for post in posts} | {"অসত্য", "সত্য"})


def test_a_stated_claim_loses_the_fact_checkers_framing(workspace):
    claims = ["ছবিটি নদীপুরে বন্যার ছবি বলে প্রচার করা হচ্ছে", "“নদীপুরে সব সেতু ভেঙে পড়েছে।”"]
    body = "\n".join(f"দাবি: {claim}\nদাবিটি: অসত্য" for claim in claims)
    crawl_mirror(workspace, jachai_site([Post(RIVER, body)]), "jachai")
    assert columns(workspace, "headline", "fake_kind", "label") == [
        ("ছবিটি নদীপুরে বন্যার ছবি", "miscaptioned", "fake"),
        ("নদীপুরে সব সেতু ভেঙে পড়েছে", None, "fake"),
    ]
