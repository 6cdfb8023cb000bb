"""What many pages of a site share is its template, whatever the language."""

import pytest

from curate.crawlers.crawl import replay
from curate.store.history import read_history
from tests.crawlers.sites import article, articles, crawl_mirror, declare, sitemap, stored, story, way

NOTICE = "Tovuti hii inahitaji idhini yako kabla ya kuendelea. Chagua mipangilio unayotaka hapa chini. " * 3
PROMOTION = "Pakua programu yetu ili kupata habari kila siku."


def crawl_pages(workspace, pages, kind="news"):
    declare(workspace, way("sitemap", "/map.xml"), kind=kind)
    return crawl_mirror(workspace, {"/map.xml": sitemap(pages), **pages})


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
    assert later.dropped == {"only the site's template": 1} and len(stored(workspace)) == 23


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
