"""Replies and saved pages past a limit, under a cap on memory and processor time; names; users' text."""

import json
import zlib

import pytest

from curate.schemas import limits
from tests.crawlers.sites import Reply, article, declare, serve, sitemap, way
from tests.system.forked import cap, run
from tests.system.material import posts
from tests.system.snapshots import differences, snapshot

MEGABYTE = 2**20
DEEP = 1_000_000


def four_gigabytes(start=b"<p>"):
    packer = zlib.compressobj(wbits=31)
    first, block = (
        packer.compress(part) + packer.flush(zlib.Z_FULL_FLUSH) for part in (start, b"a" * 4 * MEGABYTE)
    )
    return first + block * 1000


def zipped(body):
    return Reply(body, headers={"Content-Encoding": "gzip"})


def entities():
    growing = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    return f'<!DOCTYPE urlset [<!ENTITY e0 "a">{growing}]><urlset><url><loc>/&e10;</loc></url></urlset>'


def crawl(folder, url, *arguments, expect=0):
    return run(folder, "crawl", *arguments, "--base-url", url, before=cap, expect=expect).output


PAGES = {
    "large": (lambda: "<p>" + "a" * limits.LARGEST_PAGE, "too large"),
    "compressed": (lambda: zipped(four_gigabytes()), "too large"),
    "many tags": (lambda: "<i>" * 3 * DEEP, "too large"),
    "deep": (lambda: "<div>" * (limits.MOST_TAGS_IN_A_PAGE - 1), "no "),
    "deep JSON": (lambda: f'<script type="application/ld+json">{"[" * DEEP}</script>', "no "),
}
INDEXES = {
    "compressed": ("sitemap", lambda: zipped(four_gigabytes(b"<urlset>")), "too large"),
    "deep": ("sitemap", lambda: "<urlset>" + "<a>" * DEEP, "discovery"),
    "many tags": ("sitemap", lambda: "<urlset>" + "<a/>" * 15 * DEEP, "too large"),
    "entities": ("sitemap", entities, "broke"),
    "deep JSON": ("wordpress", lambda: "[" * DEEP, "not JSON"),
    "many values": ("wordpress", lambda: "[" + "{}," * 20 * DEEP + "{}]", "too large"),
}


@pytest.mark.parametrize("name", PAGES)
def test_a_page_past_a_limit_is_dropped_and_the_crawl_goes_on(workspace, name):
    make, reason = PAGES[name]
    declare(workspace, way("sitemap", "/map.xml"))
    site = {"/news/1": make(), "/news/2": article(2)}
    with serve({**site, "/map.xml": sitemap(site)}) as url:
        assert reason in crawl(workspace.root, url, "paper", "--delay", "0")
    assert workspace.db.execute("SELECT headline FROM texts").fetchall() == [("Story 2",)]


@pytest.mark.parametrize("name", INDEXES)
def test_an_index_past_a_limit_is_refused(workspace, name):
    kind, make, reason = INDEXES[name]
    declare(workspace, way(kind, "/index"))
    reply = make()
    with serve(lambda path: reply if path.startswith("/index") else None) as url:
        assert reason in crawl(workspace.root, url, "paper", "--delay", "0", expect=1)


@pytest.mark.parametrize(
    ("make", "reason"),
    [(lambda: "[" * DEEP, "too deep"), (lambda: zipped(four_gigabytes(b'["')), "too large")],
    ids=["deep", "compressed"],
)
def test_a_feed_of_claims_past_a_limit_is_refused(tmp_path, make, reason):
    reply = make()
    with serve(lambda _: reply) as url:
        assert reason in crawl(tmp_path, url, "datacommons", "--lang", "bn", expect=1)


def test_a_saved_page_that_unpacks_past_the_limit_is_refused(tmp_path):
    (tmp_path / "page.html.gz").write_bytes(four_gigabytes())
    assert "past the limit" in run(tmp_path, "extract", "page.html.gz", before=cap, expect=2).output


@pytest.fixture(scope="module")
def with_splits(tmp_path_factory):
    folder = tmp_path_factory.mktemp("names") / "workspace"
    folder.mkdir()
    posts(60).to_csv(folder / "posts.csv", index=False)
    blog = posts(8, seed=1).drop(columns="label")
    blog.to_csv(folder / "blog.csv", index=False)
    (folder / "answers.csv").write_text(f"item,worker,label\n{blog['headline'][0]},a,fake\n", "utf-8")
    for line in ("import posts.csv --as posts", "import blog.csv --as blog", "build-splits"):
        run(folder, *line.split())
    return folder


@pytest.mark.parametrize(
    "line",
    [
        "import posts.csv --as",
        "translate posts --to en --as",
        "build-splits --name",
        "build-splits --tests-of",
        "augment --name",
        "summarize --name",
        "evaluate --splits",
        "audit --splits",
        "annotate start --offline --annotators a --name",
        "annotate import answers.csv --name",
    ],
)
def test_a_name_cannot_lead_out_of_the_workspace(with_splits, line):
    before = snapshot(with_splits)
    for name in ("../../outside", str(with_splits.parent / "outside"), r"..\..\outside"):
        assert "cannot be used as" in run(with_splits, *line.split(), name, expect=2).output
    assert differences(snapshot(with_splits), before) == []
    assert list(with_splits.parent.iterdir()) == [with_splits]


def test_an_annotators_name_cannot_lead_out_of_the_sheets(with_splits):
    run(with_splits, "annotate", "start", "--offline", "--annotators", "../../../a", "--allow-unscreened")
    assert [path.parent for path in with_splits.parent.rglob("*.xlsx")] == [with_splits / "sheets"]


def test_users_text_stays_text_from_import_to_release(workspace):
    odd = "x'); DROP TABLE texts; -- \"%_? {0} [/bold] <b onclick=x> \x1b[2J\x9b2J"
    rows = posts(80).assign(**{odd: lambda rows: odd + rows["label"]}, outlet=odd, topic=odd)
    workspace.create()
    rows.assign(headline=rows["headline"] + odd).to_csv(workspace.root / "posts.csv", index=False)
    printed = "".join(
        run(workspace.root, *arguments).output
        for arguments in (
            ("import", "posts.csv", "--as", "posts"),
            ("import", "posts.csv", "--as", "posts", "--json"),
            ("dedup", "--list"),
            ("build-splits", "--target", odd),
            ("evaluate", "--model", "nb-word", "--details", "--table", "results.tex"),
            ("predict", rows["body"][0], "--json"),
            ("export", "release", "--title", odd),
            ("report", "--title", odd),
            ("export", "all.jsonl"),
        )
    )
    assert "[/bold]" in printed and "\x1b" not in printed and "\x9b" not in printed
    assert "<b onclick" not in (workspace.root / "report.html").read_text("utf-8")
    exported = json.loads((workspace.root / "all.jsonl").read_bytes().partition(b"\n")[0])
    assert exported["headline"] == rows["headline"][0] + odd
