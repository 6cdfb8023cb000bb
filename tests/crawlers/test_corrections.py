"""A row follows its page, and keeps what people and models gave it."""

import json
from operator import itemgetter

import pytest

import curate
from curate.crawlers.crawl import crawl, replay
from curate.schemas.articles import Decision
from curate.schemas.crawls import Funnel
from curate.store import claims
from curate.store.decisions import record_decisions
from curate.store.history import read_history
from tests.crawlers.sites import (
    MAP,
    article,
    columns,
    crawl_mirror,
    declare,
    fact_check,
    mapped,
    serve,
    sitemap,
    stored,
    story,
    way,
    wordpress_post,
)

DEBUNK = "<h1>The claim that cows can fly over Dhaka is false</h1><p>" + story(1) * 2


def checks(rating):
    return {"/news/1": fact_check(("Cows fly", rating)), "/news/2": fact_check(("Fish walk", rating))}


def crawl_checks(workspace, pages, lastmod="2024-03-01T08:00:00+06:00", **options):
    declare(workspace, MAP, kind="fact-checker")
    return crawl_mirror(workspace, mapped(pages, lastmod), **options)


@pytest.mark.parametrize(
    ("lastmod", "options"),
    [
        ("2024-03-01T03:00:00Z", {}),
        (None, {"refresh": True}),
        (None, {"urls": ["https://paper.example/news/1", "https://paper.example/news/2"]}),
    ],
    ids=["a later lastmod", "refresh", "urls"],
)
def test_a_changed_verdict_changes_the_label_but_not_the_leads(workspace, lastmod, options):
    crawl_checks(workspace, checks("False"))
    first, second = stored(workspace)
    record_decisions(workspace, [Decision(article_id=second.id, basis="adjudicated", value="fake")])
    crawl_checks(workspace, checks("True"))
    assert columns(workspace, "label") == ["fake", "fake"]
    report = crawl_checks(workspace, checks("True"), lastmod, **options)
    assert (columns(workspace, "label"), report.changed, report.rows) == (["authentic", "fake"], 2, 0)
    changes = {change.field: (change.old, change.new) for change in read_history(workspace, [first.id])}
    assert changes == {"rating": ("False", "True"), "label": ("fake", "authentic")}
    crawl_mirror(workspace, again := mapped(checks("True"), lastmod))
    assert "/news/1" not in again.asked


def test_a_page_that_has_gone_keeps_its_row(workspace):
    crawl_checks(workspace, checks("False"))
    gone = checks("False") | {"/news/1": "<h1>Page not found</h1><p>Try the search.</p>"}
    assert crawl_checks(workspace, gone, refresh=True).dropped == {"not found": 1}
    replay(workspace)
    assert columns(workspace, "usable") == [1, 1]


def test_an_old_wordpress_post_that_was_corrected_is_found(workspace):
    declare(workspace, way("wordpress"))
    posts = list(map(wordpress_post, range(4)))

    def page(query):
        order = sorted(posts, key=itemgetter("modified_gmt"), reverse=True) if "orderby" in query else posts
        return json.dumps(order[int(query["page"]) - 1 :][:1])

    crawl_mirror(workspace, {"/wp-json/wp/v2/posts": page})
    posts[3] |= {"modified_gmt": "2024-03-01T11:00:00", "content": {"rendered": story(9)}}
    assert crawl_mirror(workspace, {"/wp-json/wp/v2/posts": page}).changed == 1
    assert stored(workspace)[3].body == story(9).strip()


def test_proposals_wait_and_outlast_a_replay(workspace):
    report = crawl_checks(workspace, {"/news/1": DEBUNK, "/news/2": article(2)})
    assert report.funnel == Funnel(posts=2, claims=1, labelled=0, waiting=2, proposals=1)
    proposed, unread = stored(workspace)
    assert (proposed.headline, proposed.label, proposed.usable) == ("Cows can fly over Dhaka", "fake", 0)
    claims.confirm_proposal(workspace, proposed.id)
    claims.store_proposal(workspace, unread.id, "The river rose", label="fake", model="small")
    assert replay(workspace).sources[0].changed == 0
    assert columns(workspace, "headline", "label", "usable") == [
        ("Cows can fly over Dhaka", "fake", 1),
        ("The river rose", "fake", 0),
    ]


def test_a_miscaptioned_video_is_a_kind_of_fake(workspace):
    page = fact_check(("Cows fly over Dhaka", "False"), headline="Old video shared as cows flying over Dhaka")
    crawl_checks(workspace, {"/news/1": page})
    assert stored(workspace)[0].fake_kind == "miscaptioned"


def test_a_language_names_all_its_sites_and_one_that_breaks_stops_no_other(workspace):
    (workspace.root / "sources").mkdir(parents=True)
    with serve({}) as broken, serve({"/sitemap.xml": sitemap(["/news/1"]), "/news/1": article(1)}) as good:
        for name, url, lang in (("broken", broken, "sw"), ("good", good, "sw"), ("other", good, "yo")):
            (workspace.root / f"sources/{name}.toml").write_text(
                f'url = "{url}"\nkind = "news"\nlanguage = "{lang}"'
            )
        result = curate.crawl(workspace, lang="sw", delay=0, quiet=True)
        with pytest.raises(curate.UsageError, match="No site is declared"):
            crawl(workspace, lang="zu")
    assert [(one.source, one.funnel.labelled, bool(one.broke)) for one in result.sources] == [
        ("broken", 0, True),
        ("good", 1, False),
    ]
    assert result.exit_code == 1 and "Labelled" in repr(result) and len(result.to_frame()) == 2
