import pytest

from curate.baselines.evaluation import evaluate
from curate.curation.audit.run import audit
from curate.curation.release.method import without_folders
from curate.curation.splitting.build import build_splits
from curate.reports.html import charts, corpus
from curate.reports.html.page import write_report
from curate.schemas.errors import UsageError
from curate.schemas.evaluation import EvaluateSettings
from curate.schemas.splits import SplitSettings
from curate.store.runs import read_results
from curate.store.workspace import Workspace
from tests.curation.audit.invented import ANNOTATORS, fakes, hold_round, invented_rows, store

MARKUP = "<img src=x onerror=document.title='ran'></svg><script>document.title='ran'</script>"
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
    unusable += [row | {"given_label": None, "given_basis": None} for row in invented_rows(2, seed=2)]
    with Workspace(folder / "workspace") as workspace:
        hold_round(store(workspace, rows + unusable), rows[120:160], folder)
        for name, seed in (("default", 5), ("default", 0), ("other", 1)):
            build_splits(workspace, SplitSettings(name=name, seed=seed))
        for name in ("default", "other"):
            evaluate(workspace, EvaluateSettings(splits=name, models=["nb-word"]))
        audit(workspace, "default")
        with workspace.transaction() as db:
            db.execute(
                "INSERT INTO pages (key, source, lead, state, reason) VALUES (?, ?, ?, ?, ?)",
                ("a", "site", "", "dropped", "bot wall"),
            )
        yield workspace


@pytest.fixture(scope="module")
def page(browser, studied):
    report = write_report(studied, title=MARKUP)
    assert (report.splits, report.rounds, report.notes) == (["default", "other"], 1, [])
    page = browser.new_page(viewport={"width": 1100, "height": 800})
    page.requested = []
    page.on("request", lambda request: page.requested.append(request.url))
    page.goto((studied.root / "report.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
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
    assert page.locator("#results .grouped tbody", has_text="nb-word").locator("tr").count() == 2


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


@pytest.mark.parametrize("width", [400, 1100])
def test_nothing_runs_off_the_page(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_young_workspace_gets_a_page_that_says_what_is_missing(curate, workspace):
    with pytest.raises(UsageError, match="curate import"):
        write_report(workspace)
    store(workspace, [row | {"given_label": None, "given_basis": None} for row in invented_rows(3)])
    assert "curate audit" in curate.json("report")["notes"][0]
    assert "No row has a label yet" in (workspace.root / "report.html").read_text("utf-8")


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
    assert (religion.lengths["words"].longest, health.distinctive) == (5, {"health": (1, 0)})
    write_report(workspace)
    assert "Most frequent words: <bdi>religion" in (workspace.root / "report.html").read_text("utf-8")


def test_lengths_in_a_models_tokens(workspace, tmp_path):
    from tests.tiny_models import tiny_checkpoint

    rows = [row | {"body": ""} for row in invented_rows(10, lang="en")]
    model = tiny_checkpoint(tmp_path / "model", [row["headline"] for row in rows])
    lengths = corpus.labelled_corpus(store(workspace, rows), model).classes[0].lengths
    assert lengths["tokens"].longest == lengths["words"].longest + 2


def test_axes_and_years():
    assert charts.ticks(0.37) == pytest.approx([0, 0.1, 0.2, 0.3, 0.4])
    shares = charts.shares_by_year({"fake": {"1970": 1, "2024": 3}})["fake"]
    assert (len(shares), shares["≤2005"], shares["2024"]) == (20, 0.25, 0.75)


def test_a_local_model_is_named_without_its_folders():
    assert without_folders("finetune:/home/someone/models/bert") == "finetune:bert"
    assert without_folders(r"finetune (checkpoint=C:\Users\someone\bert)") == "finetune (checkpoint=bert)"
    assert without_folders("finetune:google-bert/bert-base") == "finetune:google-bert/bert-base"
