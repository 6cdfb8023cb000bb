"""A verdict goes only to the claim that it belongs to."""

import json

import pytest

from tests.crawlers.pages import TEXT, claims, extract, json_ld, paragraphs, review
from tests.crawlers.sites import crawl_pages, fact_check, stored

QUESTION = "নদীর পানি কি উল্টো দিকে বইছে?"
COW = "ঢাকার আকাশে একটি গরু দেখা গেছে"
SPREAD = "সামাজিক যোগাযোগ মাধ্যমে ও বিভিন্ন গণমাধ্যমে কয়েক দিন ধরে ছড়িয়ে পড়েছে।"


@pytest.mark.parametrize(
    "data",
    [
        {"@graph": [review(reviewRating={"@id": "#r"}), {"@id": "#r", "alternateName": "False"}]},
        review(**{"@type": "Review"}),
        {"itemListElement": [{"item": review(url="/news/1")}, {"item": review("Other", url="/news/2")}]},
        [
            review(),
            review("Other", url="https://paper.example/2"),
            review("More", url="https://paper.example/3"),
        ],
    ],
    ids=["rating by reference", "another type", "in a list", "beside other pages' reviews"],
)
def test_claim_review_in_odd_shapes(data):
    assert claims(extract(json_ld(data))) == [("Cows fly", "False", "fake")]


@pytest.mark.parametrize("address", ["/news/1?claim={}", "/old#{}", "https://social.example/{}"])
def test_a_pages_claims_may_each_have_an_address(address):
    data = [review(f"Claim {n}", url=address.format(n)) for n in (1, 2)]
    assert len(extract(json_ld(data)).claims) == 2


def test_reviews_of_other_pages_and_bare_numbers_give_no_label():
    other = review("Other", url="https://paper.example/news/2")
    own = review("Own", url="http://www.paper.example/news/1/", reviewRating={"ratingValue": 1})
    assert claims(extract(json_ld([other, own]))) == [("Own", "1", None)]


def test_a_short_question_is_a_cards_headline():
    box = paragraphs(TEXT, "সম্পর্কিত অন্যান্য পোস্ট", "প্রকৃতি", "গরু কি ওড়ে?", "অসত্য")
    page = extract(f'<section class="entry-body">{box}</section>', "jachai")
    assert (page.body, [card.rating for card in page.cards]) == (TEXT, ["অসত্য"])


def test_an_empty_claim_review_makes_no_fact_check_of_news():
    assert not extract(json_ld(review("", reviewRating={})) + TEXT).is_fact_check


def test_quotation_marks_that_the_site_did_not_escape():
    script = json.dumps(review("CLAIM")).replace("CLAIM", 'He said "cows fly", and "fish walk"')
    assert claims(extract(json_ld(script))) == [('He said "cows fly", and "fish walk"', "False", "fake")]


@pytest.mark.parametrize("kind", ["BlogPosting", "ClaimReview"])
def test_the_microdata_of_a_card_is_not_the_pages(kind):
    card = (
        f'<aside itemscope itemtype="https://schema.org/{kind}"><h3 itemprop="headline claimReviewed">'
        '<a href="/news/2">Another post</a></h3><meta itemprop="datePublished" content="2001-01-01">'
        '<b itemprop="reviewRating">False</b></aside>'
    )
    page = extract(f"<article><h1>Floods</h1><p>{TEXT}</p></article>{card}")
    assert (page.headline, page.published, page.claims) == ("Floods", None, [])


@pytest.mark.parametrize(
    ("headline", "is_held"),
    [
        ("Photo of a flying cow is fake", True),
        ("No, cows do not fly", True),
        ("গরু ওড়ার দাবিটি মিথ্যা", True),
        ("ছবিটি ঢাকার নয়", True),
        ("Cows fly", False),
    ],
)
def test_a_debunking_headline_given_as_the_claim_waits_for_a_person(workspace, headline, is_held):
    crawl_pages(workspace, {"/news/1": fact_check((headline, "False"), headline=headline)}, "fact-checker")
    (row,) = stored(workspace)
    assert (row.headline != headline, not row.usable) == (is_held, is_held)


def jachai(headline, body):
    return claims(extract(f'<h1>{headline}</h1><section class="entry-body">{body}</section>', "jachai"))


def test_a_lone_verdict_is_not_for_the_denial_quoted_above_it():
    body = paragraphs(TEXT, "“নদী আগের মতোই বইছে।”", "রায়: অসত্য")
    assert jachai(QUESTION, body) == [(QUESTION, "অসত্য", "fake")]


def test_a_headlines_lead_in_does_not_give_the_verdict_away():
    assert jachai(f"ছবি গুজব: {QUESTION}", TEXT) == [(QUESTION, None, None)]


def test_a_related_box_may_word_its_verdicts_as_the_post_would():
    box = paragraphs("সম্পর্কিত অন্যান্য পোস্ট", "রায়: অসত্য", "চাঁদে কি আমগাছ পাওয়া গেছে?")
    assert jachai(QUESTION, f'<p>{TEXT}</p><div class="related-posts">{box}</div>') == [
        (QUESTION, None, None)
    ]


@pytest.mark.parametrize(
    ("lines", "found"),
    [
        ([f"গত সপ্তাহে ‘দৈনিক উদাহরণ পত্রিকা’ লোগোসহ ‘{COW}’ শীর্ষক একটি ফটোকার্ড {SPREAD}"], [COW]),
        ([f"সম্প্রতি, “{COW}”- এমন দাবিতে একটি ভিডিও {SPREAD}"], [COW]),
        ([f"সম্প্রতি ‘গবাদি পশুর ভবিষ্যৎ ও আমরা’ শীর্ষক সেমিনারের একটি ছবি {SPREAD}"], []),
        ([f"একটি ভিডিও {SPREAD}", "সম্প্রতি ‘ঢাকায় গরুর আকারের বেলুন’ শীর্ষক সংবাদ পাওয়া যায়।"], []),
    ],
    ids=["after another quotation", "with a dash", "an event's name", "the refuting source"],
)
def test_the_claim_quoted_in_the_opening(lines, found):
    page = extract(f"<h1>গরুর ভুয়া ছবি প্রচার</h1><div>{paragraphs(*lines)}</div>", "rumorscanner")
    assert [claim.claim for claim in page.claims] == found


@pytest.mark.parametrize(
    ("headline", "box", "body", "found"),
    [
        (f"{COW} দাবিতে পুরোনো ভিডিও প্রচার", "", [], [(COW, "fake")]),
        (f"‘{COW}’- দাবিটি মিথ্যা", "", [], [(COW, "fake")]),
        (f"‘{COW}’ – বক্তব্যটি অন্য একজনের", "", [], [("", "fake")]),
        ("ছবিটি পুরোনো", paragraphs("Claim:", COW), [], [(COW, "fake")]),
        ("দুই ছবি", "", [f"দাবি: {COW}", f"দাবি: {QUESTION}"], [(COW, None), (QUESTION, None)]),
    ],
    ids=["a clause", "a quotation", "a real quotation", "in the box", "two claims and one verdict"],
)
def test_claims_of_a_site_whose_headlines_are_debunks(headline, box, body, found):
    html = f'<h1>{headline}</h1><div class="factcheck-schema">{box}<p>False</p></div>'
    page = extract(f'{html}<section class="fw-content">{paragraphs(TEXT, *body)}</section>', "fact-watch")
    assert [(claim.claim or claim.proposal or "", claim.label) for claim in page.claims] == found


def test_a_label_with_no_value_does_not_swallow_the_next():
    box = paragraphs("দেখুন:", "Claim :", COW, "Claimed By :", "Fact Check :", "False")
    assert claims(extract(f"<h1>ভুয়া ছবি</h1><p>{TEXT}</p>{box}", "boombd")) == [(COW, "False", "fake")]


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
