import lxml.html
import pytest

import curate
from curate.annotation.importing import import_answers
from curate.annotation.screening import screen
from curate.baselines.evaluation import evaluate
from curate.curation.audit.run import audit
from curate.curation.release.method import without_folders
from curate.curation.release.rendering import ticks
from curate.curation.splitting.build import build_splits
from curate.reports.html import charts, corpus
from curate.reports.html.page import write_report
from curate.reports.html.rendering import prose
from curate.schemas import reasons
from curate.schemas.annotation import ImportRequest, ScreeningRequest
from curate.schemas.errors import UsageError
from curate.schemas.evaluation import EvaluateSettings
from curate.schemas.splits import SplitSettings
from curate.store.articles import drop_articles
from curate.store.runs import read_results
from curate.store.workspace import Workspace
from tests.annotation.corpus import add_gold, fill, with_mistakes
from tests.curation.audit.invented import ANNOTATORS, fakes, hold_round, invented_rows, store, vocabulary

MARKUP = "<img src=x onerror=document.title='ran'></svg><script>document.title='ran'</script>"
UNLABELLED = {"given_label": None, "given_basis": None}
UNFOLD = "document.querySelectorAll('details').forEach(each => each.open = true)"
BENGALI, PERSIAN = "ক্ষুব্ধ", "می‌بینیم"


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studied")
    rows = invented_rows(120, signal=True) + invented_rows(120, lang="fa", signal=True)
    for row in fakes(rows):
        word = BENGALI if row["lang"] == "bn" else PERSIAN
        row |= {"body": row["body"].replace(" ", f" {word} ", 5), "outlet": MARKUP, "fake_kind": MARKUP}
        row["extra"] = {MARKUP: ANNOTATORS[0], "Fourth.reader": "fake"}
        row["body"] += "\nRing the desk on 09120000000"
    for row in rows[120:123]:
        row["headline"] += f" {MARKUP} 09120000000"
    unusable = [row | {"dropped": "paywall"} for row in invented_rows(3, seed=1)]
    unusable += [row | UNLABELLED for row in invented_rows(2, seed=2)]
    with Workspace(folder / "workspace") as workspace:
        hold_round(store(workspace, rows + unusable), rows[120:160], folder)
        for name, seed in (("default", 5), ("default", 0), ("corpus.v2", 1)):
            build_splits(workspace, SplitSettings(name=name, seed=seed, fresh=True))
            evaluate(workspace, EvaluateSettings(splits=name, models=["nb-word"]))
        audit(workspace, "default")
        with workspace.transaction() as db:
            db.execute(
                "INSERT INTO pages (key, source, lead, state, reason) VALUES (?, ?, ?, ?, ?)",
                ("a", "site", "", "dropped", "bot_wall"),
            )
        yield workspace


@pytest.fixture(scope="module")
def page(browser, studied):
    report = write_report(studied, title=MARKUP)
    assert (report.splits, report.rounds, report.notes) == (["default", "corpus.v2", "default.v1"], 1, [])
    page = browser.new_page(viewport={"width": 1100, "height": 800})
    page.requested = []
    page.on("request", lambda request: page.requested.append(request.url))
    page.goto((studied.root / "report.html").as_uri())
    page.evaluate(UNFOLD)
    return page


def cells(page, selector, text):
    return page.locator(selector, has_text=text).first.inner_text().split()


def test_the_page_stands_alone_and_users_text_stays_text(page):
    assert len(page.requested) == 1
    assert page.title() == page.locator("h1").inner_text() == MARKUP
    assert page.locator("script, img, link, iframe").count() == 0
    assert page.locator("#audit blockquote", has_text=MARKUP).count() > 0


def test_nobody_is_named_or_can_be_rung(page):
    for private in (".reader", "example.org", "09120000000"):
        assert private not in page.content()


def test_the_figures_are_the_workspaces(page, studied):
    assert cells(page, "#rows tr", "invented")[:6] == ["invented", "245", "120", "120", "2", "3"]
    assert cells(page, "#rows tr", "paywall") == ["paywall", "invented", "3"]
    assert cells(page, "#rows tr", "bot wall") == ["bot", "wall", "site", "1"]
    assert cells(page, "#corpus tr", BENGALI) == [BENGALI, "300"]
    assert cells(page, "#agreement tr", "Fleiss")[2] == "0.733"
    assert cells(page, "#agreement tr", "annotator-03")[-2] == "0.800"
    assert cells(page, "#audit article", "Source as a shortcut")[0] == "FAIL"
    for result in read_results(studied, "default"):
        row = page.locator("#results table:not(.grouped) tr", has_text=result.model).first
        assert f"{result.macro_f1:.3f}" in row.inner_text()
        whole, drawn = (bar.bounding_box()["width"] for bar in row.locator("rect").all())
        assert drawn / whole == pytest.approx(result.macro_f1, abs=0.01)
    assert page.locator("#results .grouped tbody", has_text="nb-word").locator("tr").count() == 3


@pytest.mark.parametrize("word", [BENGALI, PERSIAN])
def test_a_plots_label_is_shaped(page, word):
    """Joined letters and conjuncts take less room than the same letters one by one."""
    label = page.locator("#corpus .ranking bdi", has_text=word).first
    apart = label.evaluate(
        """label => {
            const canvas = document.createElement('canvas').getContext('2d');
            canvas.font = getComputedStyle(label).font;
            return [...label.textContent].reduce((sum, letter) => sum + canvas.measureText(letter).width, 0);
        }"""
    )
    assert 0 < label.bounding_box()["width"] < 0.8 * apart


def test_persian_runs_from_the_right(page):
    quote = page.locator("#agreement blockquote p").first
    assert quote.evaluate("quote => getComputedStyle(quote).direction") == "rtl"


@pytest.mark.parametrize("width", [390, 1100])
def test_nothing_runs_off_the_page(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def written(workspace, **options):
    """The page's words, without its markup."""
    write_report(workspace, **options)
    html = lxml.html.parse(workspace.root / "report.html")
    return {
        each.get("id", each.tag): " ".join(each.text_content().split())
        for each in html.xpath("//header|//section")
    }


def test_the_top_of_the_page_is_of_one_task_and_one_set_of_splits(workspace, tmp_path):
    rows = [row | {"topic": ["health", "politics"][n // 2 % 2]} for n, row in enumerate(invented_rows(80))]
    hold_round(store(workspace, rows), rows[:40], tmp_path)
    answers = [f"{row['id']},{person},{row['topic']}" for row in rows[:10] for person in "ab"]
    (tmp_path / "topics.csv").write_text("\n".join(["item,worker,label", *answers]))
    import_answers(
        workspace, [tmp_path / "topics.csv"], ImportRequest(task="topic", choices=["health", "politics"])
    )
    build_splits(workspace, SplitSettings())
    planted = [row | {"source": row["given_label"]} for row in invented_rows(80, seed=1)]
    build_splits(store(workspace, planted), SplitSettings(name="hard", source=["fake", "authentic"]))
    assert audit(workspace, "hard").check("source").severity == "fail"
    evaluate(workspace, EvaluateSettings(models=["nb-word"]))
    page = written(workspace)
    assert "kappa in round-1 (fake or authentic) 0.733" in page["header"]
    assert "splits default (version 1, fake or authentic)" in page["header"]
    assert "Source as a shortcut" not in page["header"] and "Source as a shortcut" in page["audit"]
    assert "Round 2 (topic)" in page["agreement"]


def test_a_withdrawn_import_is_no_source_and_puts_its_splits_out_of_date(workspace):
    mistaken = [row | {"source": "mistaken"} for row in invented_rows(20, lang="fa")]
    build_splits(store(workspace, invented_rows(40) + mistaken), SplitSettings())
    drop_articles(workspace, [row["id"] for row in mistaken], reasons.WITHDRAWN)
    page = written(workspace)
    assert "Sources140 rows collected" in page["header"] and "Persian" not in page["header"]
    assert "mistaken" not in page["rows"]
    assert "out of date: 20 rows dropped" in page["header"]


def test_a_model_that_loses_to_a_floor_is_said_to_lose(workspace, tmp_path):
    rows = invented_rows(120)
    for row in fakes(rows):
        row["body"] += " (?)"
    build_splits(store(workspace, rows), SplitSettings(repair=False))
    evaluate(workspace, EvaluateSettings(models=["nb-word"]))
    curate.export(workspace, tmp_path / "out")
    for published in (written(workspace)["header"], (tmp_path / "out/README.md").read_text("utf-8")):
        assert "nb-word loses to the content-blind floor" in published


def test_screening_shows_before_any_round(workspace):
    add_gold(workspace)
    (opened,) = screen(workspace, ScreeningRequest(annotators=["first.reader"], offline=True))
    fill(workspace, opened.annotators[0], with_mistakes(3))
    agreement = written(workspace)["agreement"]
    assert "annotator-01" in agreement and "0.900" in agreement and "first.reader" not in agreement


def test_thirteen_persian_topics_fit_a_phone_and_a_sheet_of_paper(browser, workspace):
    topics = [f"{word} {word}" for word in vocabulary("fa")[:13]]
    rows = [
        row | UNLABELLED | {"topic": row["given_label"], "outlet": f"paper{n % 14}.example"}
        for n, row in enumerate(invented_rows(260, lang="fa", signal=True, labels=topics))
    ]
    assert "Persian news topic data set" in written(store(workspace, rows))["header"]
    build_splits(workspace, SplitSettings(target="topic"))
    evaluate(workspace, EvaluateSettings(models=["nb-word"]))
    words = written(workspace)
    assert "Rows with a topic260" in words["header"] and "fake" not in words["header"] + words["rows"]
    assert all(topic in words["corpus"] for topic in topics)
    assert "Only 12 of 14 are shown" in words["rows"]
    page = browser.new_page(viewport={"width": 700, "height": 800})
    page.goto((workspace.root / "report.html").as_uri())
    page.emulate_media(media="print")
    assert page.evaluate(
        "[...document.querySelectorAll('details > *')].every(each => each.checkVisibility())"
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= 700
    page.emulate_media(media="screen")
    page.set_viewport_size({"width": 390, "height": 800})
    page.evaluate(UNFOLD)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_english_stays_in_order_around_persian_names(browser):
    page = browser.new_page()
    page.set_content(prose("Rows come from خبر روز, ایسنا: 12 of them."))
    first, second = (name.bounding_box()["x"] for name in page.locator("bdi").all())
    assert first < second


def test_a_young_workspace_gets_a_page_that_says_what_is_missing(workspace):
    with pytest.raises(UsageError, match="curate import"):
        write_report(workspace)
    store(workspace, [row | UNLABELLED for row in invented_rows(3)])
    assert "curate audit" in curate.report(workspace).notes[0]
    assert "No row has a label yet" in written(workspace)["corpus"]


def test_only_an_earlier_report_is_replaced(workspace, tmp_path):
    store(workspace, fakes(invented_rows(6)))
    assert write_report(workspace, tmp_path) == write_report(workspace, tmp_path / "report.html")
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(UsageError, match="not a report"):
        write_report(workspace, tmp_path / "index.html")
    with pytest.raises(UsageError, match=r"\.html"):
        write_report(workspace, tmp_path / "report.pdf")
    assert (tmp_path / "index.html").read_text() == "mine"


def test_a_sample_is_declared(studied, tmp_path, monkeypatch):
    monkeypatch.setattr(corpus, "MOST_ROWS", 50)
    report = write_report(studied, tmp_path, splits=["default.v1"])
    assert "50 of 240 rows" in report.notes[0]
    assert "random sample: 50 of 240 rows" in (tmp_path / "report.html").read_text("utf-8")


def test_topics_get_statistics_of_their_own(workspace):
    rows = [
        row | {"headline": "", "body": f"{topic} {topic} w{n} " + "x " * (n % 3), "topic": topic}
        for n, row in enumerate(invented_rows(60))
        for topic in [["health", "politics", "religion"][n % 3]]
    ]
    build_splits(store(workspace, rows), SplitSettings(target="topic"))
    health, _, religion = corpus.corpus_of_splits(workspace, "default", None).classes
    assert (health.rows, health.total_words, health.distinct_words) == (20, 60, 21)
    assert (religion.lengths["words"].max(), health.distinctive) == (5, {"health": (1, 0)})
    write_report(workspace)
    assert "Most frequent words: <bdi>religion" in (workspace.root / "report.html").read_text("utf-8")


def test_lengths_in_a_models_tokens(workspace, tmp_path):
    from tests.tiny_models import tiny_checkpoint

    rows = [row | {"body": ""} for row in invented_rows(10, lang="en")]
    model = tiny_checkpoint(tmp_path / "model", [row["headline"] for row in rows])
    lengths = corpus.labelled_corpus(store(workspace, rows), model).classes[0].lengths
    assert lengths["tokens"].max() == lengths["words"].max() + 2


def test_axes_and_years():
    assert ticks(0.37) == pytest.approx([0, 0.1, 0.2, 0.3, 0.4])
    shares = charts.shares_by_year({"fake": {"1970": 1, "2024": 3}})["fake"]
    assert (len(shares), shares["≤2005"], shares["2024"]) == (20, 0.25, 0.75)


def test_a_local_model_is_named_without_its_folders():
    assert without_folders("finetune:/home/someone/models/bert") == "finetune:bert"
    assert without_folders(r"finetune (checkpoint=C:\Users\someone\bert)") == "finetune (checkpoint=bert)"
    assert without_folders("finetune:google-bert/bert-base") == "finetune:google-bert/bert-base"
