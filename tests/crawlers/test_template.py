"""What many pages of a site share is its template, whatever the language."""

import pytest

import curate
from curate.crawlers.crawl import replay
from curate.store.history import read_history
from curate.store.workspace import Workspace
from tests.crawlers.sites import article, articles, crawl_pages, stored, story

NOTICE = "Tovuti hii inahitaji idhini yako kabla ya kuendelea. Chagua mipangilio unayotaka hapa chini. " * 3
PROMOTION = "Pakua programu yetu ili kupata habari kila siku."


def in_use(workspace):
    return {row.headline: row.body for row in stored(workspace) if not row.dropped}


def stories(numbers):
    return {f"Story {n}": story(n).strip() for n in numbers}


@pytest.mark.parametrize(
    "notice",
    [
        lambda n: f"<h1>Idhini</h1><p>{NOTICE}</p>",
        lambda n: f"<h1>Hakuna</h1><p>{NOTICE}</p><p>Anwani /2024/01/0{n}/habari haipo.</p>",
        lambda n: article(100 + n, body=NOTICE),
    ],
    ids=["the same page", "with its own address", "under each article's headline"],
)
def test_a_page_that_is_only_the_template_is_no_article(workspace, notice):
    notices = {f"/2024/01/0{n}/habari": notice(n) for n in (1, 2, 3)}
    report = crawl_pages(workspace, articles(range(20)) | notices)
    assert (report.stored, report.rows, report.dropped) == (20, 20, {"only the site's template": 3})
    assert in_use(workspace) == stories(range(20))
    later = crawl_pages(workspace, {"/2024/01/09/habari": notice(9), **articles([0])})
    assert later.dropped == {"only the site's template": 1} and in_use(workspace) == stories(range(20))


def test_one_page_that_holds_only_the_footer_is_no_article(workspace):
    pages = {path: f"{page}<footer><p>{NOTICE}</p></footer>" for path, page in articles(range(4)).items()}
    crawl_pages(workspace, {**pages, "/2024/01/01/habari": f"<h1>Mchapishaji</h1><p>{NOTICE}</p>"})
    assert in_use(workspace) == stories(range(4))


def test_shared_lines_leave_the_bodies_and_a_replay_changes_nothing(workspace):
    pages = {f"/news/{n}": article(n, body=f"{story(n)}</p><p>{PROMOTION}") for n in range(6)}
    crawl_pages(workspace, dict(list(pages.items())[:2]))
    assert crawl_pages(workspace, pages).changed == 2
    assert in_use(workspace) == stories(range(6))
    changes = len(read_history(workspace))
    assert (replay(workspace).sources[0].changed, len(read_history(workspace))) == (0, changes)


def test_background_and_copies_of_one_article_stay(workspace):
    follow_ups = {f"/news/{n}": article(n, body=f"{story(n)}</p><p>{NOTICE}") for n in range(4)}
    copies = {f"/section-{n}/99": article(99) for n in range(5)}
    report = crawl_pages(workspace, articles(range(20)) | follow_ups | copies)
    assert report.stored == 25 and NOTICE.strip() in in_use(workspace)["Story 0"]


def test_a_fact_checkers_notices_do_not_wait_for_a_claim(workspace):
    notices = {f"/2024/01/0{n}/habari": f"<h1>Idhini</h1><p>{NOTICE}</p>" for n in (1, 2, 3)}
    checks = {f"/news/{n}": article(n, body=story(0)) for n in range(4)}
    assert crawl_pages(workspace, checks | notices, "fact-checker").funnel.waiting == 4


FERRY = "The ferry sank near the harbour on Monday with forty people on board."
HEADLINES = [
    "Divers search the harbour for the missing",
    "Ferry owner is arrested",
    "Forty families wait for news",
    "Inquiry opens into the ferry disaster",
    "Harbour stays closed for a week",
    "Captain tells how the ferry sank",
]


def news(headline, *lines, number=0):
    page = article(number, f"2024-03-{number % 28 + 1:02}", body="</p><p>".join(lines))
    return page.replace(f"Story {number}", headline)


def bodies(workspace):
    return [row.body for row in stored(workspace) if not row.dropped]


@pytest.mark.parametrize(
    "texts",
    [
        [(headline, story(n).strip(), FERRY) for n, headline in enumerate(HEADLINES)],
        [(headline, FERRY) for headline in HEADLINES],
        [(HEADLINES[1], FERRY)] * 4,
        [(HEADLINES[1], FERRY), *((f"Round-up {n}", FERRY, story(n).strip()) for n in range(4))],
        [("Prices today", NOTICE.strip(), f"Rice costs {n} taka.") for n in range(4)],
    ],
    ids=["follow-ups", "reposts under other headlines", "reposts on other days", "round-ups", "a column"],
)
def test_a_small_crawl_of_repeated_news_loses_nothing(workspace, texts):
    pages = {f"/news/{n}": news(*text, number=n) for n, text in enumerate(texts)}
    crawl_pages(workspace, pages)
    assert bodies(workspace) == ["\n".join(lines) for _, *lines in texts]


def test_briefs_under_one_headline_are_no_notices(workspace):
    pages = {f"/news/{n}": article(n, body=f"{story(n)}</p><p>{NOTICE}") for n in range(8)}
    briefs = {
        f"/2024/01/0{n}/brief": f"<h1>In brief</h1><p>Road {n} is closed today.</p><p>{NOTICE}</p>"
        for n in (1, 2, 3)
    }
    crawl_pages(workspace, pages | briefs)
    assert bodies(workspace)[:3] == [f"Road {n} is closed today." for n in (1, 2, 3)]


def test_the_order_of_the_pages_does_not_matter(workspace, tmp_path):
    """The first six share a line that is rare on the site. The promotion is on all the others."""
    first = {f"/news/{n}": article(n, body=f"{FERRY}</p><p>{story(n)}") for n in range(6)}
    rest = {f"/news/{n}": article(n, body=f"{story(n)}</p><p>{PROMOTION}") for n in range(6, 20)}
    crawl_pages(workspace, first)
    assert in_use(workspace) == stories(range(6))
    crawl_pages(workspace, rest | first)
    with Workspace(tmp_path / "at once") as other:
        crawl_pages(other, rest | first)
        assert in_use(workspace) == in_use(other)
    assert in_use(workspace) == stories(range(6, 20)) | {
        headline: f"{FERRY}\n{body}" for headline, body in stories(range(6)).items()
    }


@pytest.mark.parametrize(
    "notices",
    [
        {f"/news/{n}": article(n, body=NOTICE) for n in range(4)},
        {"/news/0": f"<meta property='og:type' content='article'><h1>Idhini</h1><p>{NOTICE}</p>"},
    ],
    ids=["under each headline", "on one page"],
)
def test_a_notice_in_an_articles_place_does_not_replace_its_row(workspace, notices):
    crawl_pages(workspace, articles(range(4)))
    report = crawl_pages(workspace, articles(range(5)) | notices, refresh=True)
    assert report.dropped == {"only the site's template": len(notices)}
    replay(workspace)
    assert in_use(workspace) == stories(range(5))


def test_a_dropped_page_returns_with_its_article_or_when_a_person_restores_it(workspace):
    crawl_pages(workspace, articles([9]) | {f"/news/{n}": article(n, body=NOTICE) for n in range(5)})
    curate.restore(workspace, stored(workspace)[0].id)
    pages = articles([1, 9]) | {f"/news/{n}": article(n, body=NOTICE) for n in (0, 2, 3, 4)}
    crawl_pages(workspace, pages, refresh=True)
    assert replay(workspace).sources[0].changed == 0
    assert in_use(workspace) == stories([1, 9]) | {"Story 0": NOTICE.strip()}
