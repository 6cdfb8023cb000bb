import re
import shlex
import shutil
from pathlib import Path

import pytest

import curate as api
from curate.demo import site
from docs.generate import pages
from tests.annotation.annotator import answer_all
from tests.crawlers.sites import serve
from tests.system.forked import run

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
FIRST_TUTORIAL = """
from curate.baselines.evaluation import evaluate
from curate.curation.splitting.build import build_splits
from curate.schemas.evaluation import EvaluateSettings
from curate.schemas.splits import SplitSettings
from curate.store.reading import read_articles
from curate.store.workspace import Workspace

with Workspace(".") as workspace:
    print(read_articles(workspace).groupby(["source", "label"]).size())
    build_splits(workspace, SplitSettings(name="harder", match=["length"]))
    for result in evaluate(workspace, EvaluateSettings(splits="harder")).results:
        print(result.model, round(result.macro_f1, 3))
"""


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def test_generated_pages_are_current():
    stale = [path.name for path, content in pages().items() if path.read_text("utf-8") != content]
    assert not stale, "Run `make docs`."


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.fixture(scope="module")
def demo_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    api.run_demo(folder, quiet=True)
    return folder


def examples(page):
    """The page's Python, but for the blocks that say what they need and a test lacks."""
    return "".join(re.findall(r"(?<!-->\n)```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL))


@pytest.fixture
def run_in_a_copy(demo_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(copy := shutil.copytree(demo_folder, tmp_path / "copy"))
    yield lambda program: exec(program, {"__name__": "__main__"})
    api.studio_down(copy, quiet=True)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_python_examples_run(page, run_in_a_copy):
    run_in_a_copy(examples(page))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_docs_teach_only_the_public_names(page):
    assert not re.findall(r"(?:from|import) curate\.\w+", page.read_text("utf-8"))


def test_the_first_tutorials_program_runs_unchanged(run_in_a_copy, capsys):
    run_in_a_copy(FIRST_TUTORIAL)
    assert "content-blind" in capsys.readouterr().out


def test_the_tutorial(tmp_path):
    claims, news = site.pages().values()
    news = {path: page.replace("newspaper.example", "www.ittefaq.com.bd") for path, page in news.items()}
    api.import_rows(tmp_path / "colleague", [{"text": "নদীর ধারে নতুন বাঁধ"}], name="theirs", all="authentic")
    (folder := tmp_path / "ours").mkdir()
    (folder / "new.csv").write_text("text,label\nচাঁদে আমগাছ পাওয়া গেছে,fake\n", "utf-8")
    found = None
    try:
        with serve({**claims, **news}) as url:
            for line in "".join(blocks("docs/tutorial.md", "sh")).splitlines():
                _, *arguments = [found if word == "ID" else word for word in shlex.split(line)]
                if arguments[:2] == ["annotate", "start"]:
                    for access in run(folder, *arguments, "--json").json()["annotators"]:
                        answer_all(access, lambda data: "fake" if "যায়" in data["headline"] else "authentic")
                elif arguments[0] == "search":
                    found = api.search(folder, arguments[1]).to_frame()["id"][0]
                else:
                    mirror = ["--base-url", url, "--delay", "0"] if arguments[0] == "crawl" else []
                    run(folder, *arguments, *mirror)
    finally:
        api.studio_down(folder)
    assert (folder / "release/README.md").exists()
    assert found in (folder / "release-2/changes.csv").read_text("utf-8")
