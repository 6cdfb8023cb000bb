import asyncio
import json
import shutil
import signal
import subprocess
import threading

import pytest
from warcio.archiveiterator import ArchiveIterator

import curate as api
from curate.crawlers import archive
from curate.crawlers.check import check_sources
from curate.crawlers.crawl import CrawlFailed, crawl, replay
from curate.crawlers.options import read_urls
from curate.schemas.articles import Decision
from curate.schemas.errors import UsageError
from curate.store.articles import drop_articles
from curate.store.corrections import correct_text
from curate.store.decisions import record_decisions
from curate.store.workspace import Workspace
from tests.conftest import COMMAND
from tests.crawlers.sites import (
    MAP,
    Recorded,
    article,
    articles,
    columns,
    configure,
    crawl_pages,
    declare,
    fact_check,
    mapped,
    serve,
    sitemap,
    stored,
    story,
)

CHECK_AND_ARTICLE = {"/news/1": fact_check(("Cows fly", "False")), "/news/2": article(2)}


def undeclared(pages):
    return Recorded({"/sitemap.xml": sitemap(pages), "/": "<html></html>", **pages})


def test_the_command_reports_counts_and_a_second_run_adds_nothing(curate, workspace):
    declare(workspace, MAP, kind="satire")
    with serve(mapped(articles([1, 2]) | {"/news/3": None})) as url:
        first = api.crawl(workspace, "paper", base_url=url, delay=0).to_dict()["sources"][0]
        second = curate("crawl", "paper", "--base-url", url, "--delay", 0)
    assert (first["found"], first["stored"], first["dropped"]) == (3, 2, {"not found": 1})
    assert "2 fake" in second.stdout and second.stderr == ""
    assert columns(workspace, "label", "basis", "fake_kind") == [("fake", "presumed", "satire")] * 2


def test_a_crawl_that_finds_nothing_exits_1_with_the_step(curate):
    with serve({}) as url:
        done = curate("crawl", "jachai", "--base-url", url, "--delay", 0, "--json", expect=1)
    assert json.loads(done.stdout)["sources"][0]["found"] == 0
    assert "jachai broke at discovery" in done.stderr and "/fact-checks/page/1" in done.stderr


def test_pages_with_no_article_break_at_extraction(workspace):
    with pytest.raises(CrawlFailed, match=r"extraction.*no body text"):
        crawl_pages(workspace, {"/news/1": "<h1>Video</h1><footer>All our contact details.</footer>"})


@pytest.mark.parametrize(
    ("sources", "options", "message"),
    [
        ([], {}, "Name a source"),
        (["jachay"], {}, "Did you mean jachai"),
        (["ftp://paper.example"], {}, "not a web address"),
        (["jachai"], {"since": "01/02/2024"}, "two ways"),
        (["jachai"], {"since": "2024-02-01", "until": "2024-01-01"}, "after --until"),
        (["jachai"], {"limit": 0}, "--limit"),
        (["jachai"], {"delay": -1}, "--delay"),
        (["jachai"], {"kind": "news"}, "declared as fact-checker"),
        (["jachai"], {"query": "flood"}, "--query"),
    ],
)
def test_bad_input_changes_nothing(workspace, sources, options, message):
    with serve({}) as url, pytest.raises(UsageError, match=message):
        crawl(workspace, sources, base_url=url, **options)
    assert not workspace.root.exists()


def test_ids_are_the_same_in_any_workspace_and_inside_a_running_loop(workspace, tmp_path):
    async def as_in_a_notebook(place):
        crawl_pages(place, articles([1, 2]))
        return columns(place, "id", "url")

    with Workspace(tmp_path / "নতুন folder") as other:
        assert asyncio.run(as_in_a_notebook(workspace)) == asyncio.run(as_in_a_notebook(other)) != []


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_crawl_goes_on_with_nothing_lost_or_stored_twice(workspace, stop):
    declare(workspace, MAP)
    site, released = mapped(articles(range(60))), threading.Event()
    site.routes |= {f"/news/{n}": lambda _, n=n: released.wait(120) and article(n) for n in range(30, 60)}
    with serve(site) as url:
        command = [COMMAND, "-C", workspace.root, "crawl", "paper", "--base-url", url, "--delay", "0"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            while len(before := stored(workspace)) < 15:
                assert process.poll() is None
                released.wait(0.1)
            process.send_signal(stop)
            assert "Traceback" not in process.stderr.read()
        released.set()
        site.asked.clear()
        crawl(workspace, "paper", base_url=url, delay=0)
    assert sorted(row.headline for row in stored(workspace)) == sorted(f"Story {n}" for n in range(60))
    assert not {row.url.removeprefix("https://paper.example") for row in before}.intersection(site.asked)
    assert replay(workspace).sources[0].known == 60


def test_a_full_disk_ends_the_crawl_and_loses_no_page(workspace, monkeypatch):
    add = archive.Archive.add_response

    def until_full(self, url, *rest):
        if url.endswith("/2"):
            raise OSError(28, "No space left on device")
        return add(self, url, *rest)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(archive.Archive, "add_response", until_full)
        crawl_pages(workspace, articles(range(5)))
    crawl_pages(workspace, articles(range(5)))
    assert len(stored(workspace)) == 5


def test_the_archive_is_warc_that_other_tools_read(workspace):
    crawl_pages(workspace, articles([1]))
    (path,) = workspace.root.glob("archive/paper/*.warc.gz")
    with path.open("rb") as file:
        records = {
            record.rec_headers["WARC-Target-URI"]: record.content_stream().read()
            for record in ArchiveIterator(file, check_digests="raise")
        }
    assert records["https://paper.example/news/1"] == article(1).encode()
    assert "https://paper.example/map.xml" in records


def test_replay_mends_a_selector_and_keeps_what_people_did(workspace):
    body = f"{story(1)}</p></div><p class='wrong'>An advertisement for soap.</p><div><p>"
    pages = {f"/news/{n}": article(n, body=body) for n in (1, 2)}
    crawl_pages(workspace, pages, declared='[selectors]\nbody = "p.wrong"')
    first, second = stored(workspace)
    assert first.body == "An advertisement for soap."
    record_decisions(workspace, [Decision(article_id=first.id, basis="adjudicated", value="fake")])
    drop_articles(workspace, [second.id], "off topic")
    declare(workspace, f'{MAP}[selectors]\nbody = "div.text"')
    assert replay(workspace).sources[0].changed == 2
    rows = columns(workspace, "id", "body", "label", "dropped")
    mended = story(1).strip()
    assert rows == [(first.id, mended, "fake", None), (second.id, mended, "authentic", "off topic")]
    assert replay(workspace).sources[0].changed == 0


def test_replay_finds_claims_and_retires_only_the_rows_that_nobody_worded(workspace):
    page = f"<h1>A debunk</h1><p>{story(1)}</p><q>Cows fly</q><b>False</b><q>Fish swim</q><b>True</b>"
    crawl_pages(workspace, {"/news/1": page, "/news/2": page}, "fact-checker")
    worded, other = stored(workspace)
    assert (other.headline, other.usable) == ("", 0)
    correct_text(workspace, worded.id, headline="Cows can fly")
    declare(workspace, f'{MAP}[selectors]\nclaim = "q"\nrating = "b"', kind="fact-checker")
    replay(workspace, "paper")
    rows = columns(workspace, "headline", "label", "usable")
    claims = [("Cows fly", "fake", 1), ("Fish swim", "authentic", 1)]
    assert rows == [("", None, 1), *claims, ("", None, 0), *claims]


def test_replay_with_a_lost_archive_keeps_the_rows(workspace):
    crawl_pages(workspace, articles([1]))
    shutil.rmtree(workspace.root / "archive")
    with pytest.raises(CrawlFailed, match="missing from the archive"):
        replay(workspace)
    assert stored(workspace)[0].usable


def test_unknown_ratings_are_listed_until_the_user_maps_them(workspace):
    page = fact_check(("Cows fly", "Moonshine"), ("Fish walk", "Half true"), ("Rain is dry", "False"))
    report = crawl_pages(workspace, {"/news/1": page}, "fact-checker")
    assert report.labels == {"unlabelled": 2, "fake": 1} and "'Moonshine'" in report.notes[0]
    assert workspace.db.execute("SELECT rating FROM unknown_ratings").fetchall() == [("Moonshine",)]
    configure(workspace, 'ratings.moonshine = "fake"')
    assert replay(workspace).sources[0].labels == {"fake": 2, "unlabelled": 1}
    assert workspace.db.execute("SELECT rating FROM unknown_ratings").fetchall() == []


def test_study_a_mistake_8_a_debunking_article_is_never_the_rows_text(workspace):
    crawl_pages(workspace, CHECK_AND_ARTICLE, "fact-checker")
    claimed, unworded = stored(workspace)
    assert (claimed.headline, claimed.body, claimed.usable) == ("Cows fly", "", 1)
    assert (unworded.headline, unworded.body, unworded.usable) == ("", "", 0)
    evidence = workspace.db.execute("SELECT body FROM evidence WHERE seq = ?", [unworded.seq]).fetchone()
    assert evidence == (story(2).strip(),)


def test_a_newspapers_own_fact_check_is_a_claim_not_authentic_news(workspace):
    crawl_pages(workspace, {"/news/1": fact_check(("Cows fly", "False"))})
    assert columns(workspace, "headline", "body", "label") == [("Cows fly", "", "fake")]


def test_an_undeclared_fact_checkers_other_pages_are_not_taken_for_articles(workspace):
    with serve(undeclared(CHECK_AND_ARTICLE)) as url:
        report = crawl(workspace, url, delay=0).sources[0]
    assert report.labels == {"fake": 1, "waiting for a claim": 1}


def test_kind_labels_what_an_undeclared_site_gave_before(workspace):
    with serve(undeclared(articles([1]))) as url:
        crawl(workspace, url, delay=0)
        assert crawl(workspace, url, delay=0, kind="satire").sources[0].labels == {"fake": 1}
    assert replay(workspace).sources[0].labels == {"fake": 1}


def test_a_list_of_urls_takes_the_place_of_discovery(workspace, tmp_path):
    site = undeclared(articles([1, 2, 3]))
    with serve(site) as url:
        listed = tmp_path / "list.txt"
        listed.write_text(f"# to read\r\n{url}/news/1\r\n\r\n {url}/news/2 \r\n{url}/news/1/", "utf-16")
        api.crawl(workspace, urls=listed, kind="news", delay=0)
    assert columns(workspace, "headline", "label") == [("Story 1", "authentic"), ("Story 2", "authentic")]
    assert "/sitemap.xml" not in site.asked


def test_urls_are_read_from_tables_too(tmp_path):
    path = tmp_path / "list.csv"
    path.write_text("Note;URL\nhttps://a.example/0;https://a.example/1\n;\nb;www.a.example/2\n")
    assert read_urls(path) == ["https://a.example/1", "www.a.example/2"]
    path.write_text("https://a.example/1\nhttps://a.example/2\n")
    assert read_urls(path) == ["https://a.example/1", "https://a.example/2"]


def test_check_names_a_dead_selector_and_stores_nothing(workspace):
    declare(workspace, f'{MAP}[selectors]\nbody = "div.gone"')
    site = mapped(articles(range(9)))
    with serve(site) as url:
        report = api.sources_check(workspace, "paper", base_url=url, delay=0).to_dict()["sources"][0]
    assert report["notes"] == ["the body selector 'div.gone' gave nothing"]
    assert report["found_by"] == {"headline": "h1", "published": "json-ld", "body": "layout"}
    assert sum(path.startswith("/news") for path in site.asked) == 3
    assert not workspace.exists
    with serve({}) as url, pytest.raises(CrawlFailed, match="discovery"):
        check_sources(workspace, ["paper"], base_url=url, delay=0)


def test_check_knows_the_workspaces_own_language_files(workspace):
    declare(workspace, MAP, kind="fact-checker")
    (workspace.root / "languages").mkdir()
    (workspace.root / "languages/sw.toml").write_text('ratings.fake = ["uongo"]')
    with serve(mapped({"/news/1": fact_check(("Cows fly", "Uongo"))})) as url:
        assert api.sources_check(workspace, "paper", base_url=url, delay=0).sources[0].labels == {"fake": 1}
