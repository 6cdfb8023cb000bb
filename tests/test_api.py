import inspect
import subprocess
import sys
from pkgutil import resolve_name

import pandas as pd
import pytest

import curate as api
from curate.catalogue import COMMANDS
from curate.cli import app
from curate.console.terminal import say, silenced

WORDS = {"fake": "miracle secret cure shocking hidden", "authentic": "council budget meeting report vote"}
POSTS = pd.DataFrame(
    {
        "text": f"{words} {number} {'abcdefghij'[number % 10] * 4} {number * 7919} {label[0]}{number}",
        "label": label,
    }
    for label, words in WORDS.items()
    for number in range(40)
)
RELEASED_NAMES = """
annotation.adjudication.adjudicate annotation.agreement.aggregation.aggregate
annotation.agreement.answers.read_answers annotation.agreement.report.measure_agreement
annotation.closing.close_rounds annotation.judgments.read_judgments annotation.screening.screen
annotation.starting.start_round annotation.studio.managed.down annotation.studio.managed.up
annotation.syncing.sync baselines.evaluation.evaluate baselines.model.Model baselines.prediction.predict_file
baselines.prediction.predict_text baselines.recipes.loading.load_recipe baselines.recipes.running.run_recipe
baselines.tables.results_frame crawlers.crawl.crawl crawlers.crawl.replay crawlers.saved_pages.extract_pages
curation.audit.run.audit curation.audit.run.flagged_rows curation.dedup.copies.find_copies
curation.dedup.run.dedup curation.generation.augment.augment curation.generation.summarize.summarize
curation.generation.translate.translate curation.release.write.write_release
curation.splitting.build.build_splits curation.transfer.exporting.export_articles
curation.transfer.importing.import_files curation.transfer.options.ImportOptions
reports.html.page.write_report
reports.status.status schemas.annotation.RoundRequest schemas.evaluation.EvaluateSettings
schemas.generation.AugmentSettings schemas.splits.SplitSettings store.reading.read_articles
store.runs.read_results store.splits.read_split store.workspace.Workspace text.pretrained.embedding.embed
"""


def test_a_frame_goes_in_and_frames_come_out(workspace, capsys):
    imported = api.import_rows(workspace, POSTS, name="posts", quiet=True)
    assert "posts" in repr(imported)
    api.build_splits(workspace, balanced=True, quiet=True)
    scores = api.evaluate(workspace, quiet=True).to_frame()
    assert scores["model"].tolist()[-2:] == ["majority", "content-blind"]
    predicted = api.predict(workspace, POSTS["text"].iloc[[0, -1]].tolist(), quiet=True)
    assert predicted["predicted"].tolist() == ["fake", "authentic"]
    assert api.status(workspace.root).articles == 80
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("name", COMMANDS)
def test_a_function_has_the_options_of_its_command(name):
    command = app()
    for word in name.split():
        command = command.get_command(None, word)
    keywords = inspect.signature(getattr(api, COMMANDS[name].function)).parameters
    options = {option.name for option in command.params}
    assert options - {"as_json", "elsewhere"} == keywords.keys() - {"workspace"}


@pytest.mark.parametrize(
    ("function", "arguments", "keywords", "named"),
    [
        ("build_splits", (), {"balance": True}, "balanced"),
        ("build_splits", (), {"by": "colour"}, "by"),
        ("build_splits", (), {"seed": -1}, "seed"),
        ("build_splits", (), {"seed": "one"}, "seed"),
        ("import_rows", (POSTS,), {}, "name"),
        ("import_rows", ("no such file.csv",), {"name": "a"}, "no such file"),
        (
            "import_rows",
            ([{"--lang": "x"}],),
            {"name": "a"},
            r"'--lang'.*\nIn Python: --text is text=\.\.\., --no-header is no_header=True, --label is \S+$",
        ),
        ("import_rows", (42,), {"name": "a"}, "42 is not a table"),
        ("evaluate", (), {}, "build-splits"),
        ("status", ("one too many",), {}, "too many"),
        ("export", ("a.csv",), {"source": {"posts": 1}}, "dict"),
        ("export", ("a\0.csv",), {}, "null character"),
        ("predict", ("one text",), {"text": ""}, "one text"),
        ("read_split", ("default", "train"), {}, "build-splits"),
        ("read_split", (), {}, "name"),
        ("read_articles", ("colour",), {}, "colour"),
        ("read_articles", (), {"parameters": [1]}, "where"),
        ("read_split", ("default", "train", "colour"), {}, "no column 'colour'"),
        ("read_judgments", (None,), {}, "round"),
    ],
)
def test_a_wrong_request_is_a_usage_error(workspace, function, arguments, keywords, named):
    with pytest.raises(api.UsageError, match=named):
        getattr(api, function)(workspace, *arguments, **keywords)


def test_python_values_stand_for_the_words_of_an_option(workspace, tmp_path):
    api.import_rows(workspace, POSTS.assign(desk=["a", "b"] * 40), name="posts")
    api.edit(workspace, where={"desk": "a"}, set={"topic": "health"})
    api.merge(tmp_path / "other", workspace)
    assert api.read_articles(tmp_path / "other", "topic")["topic"].eq("health").sum() == 40
    assert api.find_copies("one text is no list of letters").empty


def test_the_notebook_form_holds_the_messages_and_prints_nothing(capsys):
    assert repr(api.Result("Nobody was screened.", say)) == "Nobody was screened."
    assert capsys.readouterr() == ("", "")


def test_quiet_calls_that_overlap_do_not_silence_later_ones(capsys):
    first, second = silenced(), silenced()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    say("unheard")
    second.__exit__(None, None, None)
    say("heard")
    assert capsys.readouterr().err == "heard\n"


def test_two_workspaces_keep_their_own_languages(tmp_path):
    for name, label in (("one", "fake"), ("two", "authentic")):
        (tmp_path / name / "languages").mkdir(parents=True)
        (tmp_path / name / "languages/sw.toml").write_text(f'[labels]\n{label} = ["habari"]')
    with api.Workspace(tmp_path / "one") as one, api.Workspace(tmp_path / "two") as two:
        for each in (one, two):
            api.import_rows(each, [{"text": "Bei ya mafuta yapanda", "label": "habari"}], name="news")
        assert [api.read_articles(each)["label"].item() for each in (one, two)] == ["fake", "authentic"]


def test_a_threshold_is_a_similarity():
    with pytest.raises(api.UsageError, match="similarity"):
        api.find_copies(["one", "two"], threshold=5)


def test_the_workspace_comes_first():
    with pytest.raises(api.UsageError, match="Workspace"):
        api.import_rows(POSTS, POSTS, name="posts")


def test_the_version_is_that_of_the_command(curate):
    assert curate("--version").stdout.strip() == api.__version__


def test_every_public_name_loads_and_only_when_it_is_used():
    assert all(callable(getattr(api, name)) for name in api.__all__)
    loaded = subprocess.check_output(
        [sys.executable, "-c", "import sys, curate; print(*sys.modules)"], text=True
    )
    assert not {"pandas", "pydantic", "typer"} & set(loaded.split())


def test_what_the_first_release_documented_is_still_there():
    assert all(callable(resolve_name(f"curate.{name}")) for name in RELEASED_NAMES.split())
