"""A row follows its page, and keeps what people and models gave it."""

import json

import pytest

from curate.crawlers.crawl import crawl, replay
from curate.schemas.articles import Decision
from curate.store import claims
from curate.store.decisions import record_decisions
from curate.store.history import read_history
from tests.crawlers.sites import (
    Recorded,
    article,
    crawl_mirror,
    declare,
    fact_check,
    serve,
    sitemap,
    stored,
    story,
    way,
)

DEBUNK = "<h1>The claim that cows can fly over Dhaka is false</h1><p>" + story(1) * 2


def checks(rating, lastmod="2024-03-01T08:00:00+06:00"):
    pages = {"/news/1": fact_check(("Cows fly", rating)), "/news/2": fact_check(("Fish walk", rating))}
    return Recorded({"/map.xml": sitemap(pages, lastmod), **pages})


@pytest.fixture
def checker(workspace):
    declare(workspace, way("sitemap", "/map.xml"), kind="fact-checker")
    return workspace


def labels(workspace):
    return [row.label for row in stored(workspace)]


@pytest.mark.parametrize(
    ("lastmod", "options"),
    [
        ("2024-03-01T03:00:00Z", {}),
        (None, {"refresh": True}),
        (None, {"urls": ["https://paper.example/news/1", "https://paper.example/news/2"]}),
    ],
    ids=["a later lastmod", "refresh", "urls"],
)
def test_a_changed_verdict_changes_the_label_but_not_the_leads(checker, lastmod, options):
    crawl_mirror(checker, checks("False"))
    first, second = stored(checker)
    record_decisions(checker, [Decision(article_id=second.id, basis="adjudicated", value="fake")])
    crawl_mirror(checker, checks("True"))
    assert labels(checker) == ["fake", "fake"]
    report = crawl_mirror(checker, checks("True", lastmod), **options)
    assert (labels(checker), report.changed, report.rows) == (["authentic", "fake"], 2, 0)
    changes = {change.field: (change.old, change.new) for change in read_history(checker, [first.id])}
    assert changes == {"rating": ("False", "True"), "label": ("fake", "authentic")}
    crawl_mirror(checker, again := checks("True", lastmod))
    assert "/news/1" not in again.asked


def test_a_page_that_has_gone_keeps_its_row(checker):
    crawl_mirror(checker, checks("False"))
    site = checks("False")
    site.routes["/news/1"] = "<h1>Page not found</h1><p>Try the search.</p>"
    assert crawl_mirror(checker, site, refresh=True).dropped == {"not found": 1}
    replay(checker)
    assert [row.usable for row in stored(checker)] == [1, 1]


def test_an_old_wordpress_post_that_was_corrected_is_found(workspace):
    declare(workspace, way("wordpress"))
    posts = [
        {
            "link": f"/news/{n}",
            "modified_gmt": "2024-03-01T10:00:00",
            "title": {"rendered": f"Story {n}"},
            "content": {"rendered": story(n)},
        }
        for n in range(4)
    ]

    def page(query):
        order = (
            sorted(posts, key=lambda post: post["modified_gmt"], reverse=True)
            if "orderby" in query
            else posts
        )
        return json.dumps(order[int(query["page"]) - 1 :][:1])

    crawl_mirror(workspace, {"/wp-json/wp/v2/posts": page})
    posts[3] |= {"modified_gmt": "2024-03-01T11:00:00", "content": {"rendered": story(9)}}
    assert crawl_mirror(workspace, {"/wp-json/wp/v2/posts": page}).changed == 1
    assert stored(workspace)[3].body == story(9).strip()


def test_proposals_wait_and_outlast_a_replay(checker):
    pages = {"/news/1": DEBUNK, "/news/2": article(2)}
    report = crawl_mirror(checker, {"/map.xml": sitemap(pages), **pages})
    assert report.funnel.model_dump() == {
        "posts": 2,
        "claims": 1,
        "labelled": 0,
        "waiting": 2,
        "proposals": 1,
    }
    proposed, unread = stored(checker)
    assert (proposed.headline, proposed.label, proposed.usable) == ("Cows can fly over Dhaka", "fake", 0)
    claims.confirm_proposal(checker, proposed.id)
    claims.store_proposal(checker, unread.id, "The river rose", label="fake", model="small")
    assert replay(checker).sources[0].changed == 0
    assert [(row.headline, row.label, row.usable) for row in stored(checker)] == [
        ("Cows can fly over Dhaka", "fake", 1),
        ("The river rose", "fake", 0),
    ]


def test_a_miscaptioned_video_is_a_kind_of_fake(checker):
    page = fact_check(("Cows fly over Dhaka", "False"), headline="Old video shared as cows flying over Dhaka")
    crawl_mirror(checker, {"/map.xml": sitemap(["/news/1"]), "/news/1": page})
    assert stored(checker)[0].fake_kind == "miscaptioned"


def test_a_language_names_all_its_sites_and_one_that_breaks_stops_no_other(workspace):
    import curate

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
