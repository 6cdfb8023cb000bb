from itertools import product

import pytest

from curate.baselines.planning import plan_runs
from curate.baselines.recipes.loading import load_recipe, parse_changes
from curate.baselines.recipes.running import plan_recipe, run_recipe
from curate.curation.dedup.run import dedup
from curate.curation.generation import llm
from curate.curation.transfer.importing import import_files
from curate.curation.transfer.options import ImportOptions
from curate.schemas.errors import UsageError
from curate.schemas.splits import Manifest
from curate.store.reading import read_articles
from tests.baselines.corpora import rows
from tests.curation.generation.helpers import chat_server, reworded

RECIPE = """
tests = { test = "Held out" }
differences = ["The texts are invented."]

[inputs.posts]
files = ["posts*.csv"]
origin = "Ask the authors"

[splits.whole]
balanced = true

[summarize.short]
splits = "whole"
max_tokens = 32

[experiments.plain]
splits = "whole"
models = ["nb-word"]
paper = { "Held out" = 0.625 }

[experiments.shortened]
splits = "short"
models_of = "plain"
against = "plain"

[small]
differences = ["Small."]
summarize.short = false
experiments.shortened = false
"""


@pytest.fixture
def recipe_file(tmp_path):
    (tmp_path / "mine.toml").write_text(RECIPE)
    return tmp_path / "mine.toml"


def write_posts(folder, count):
    rows(count, noise=0.3)[["text", "label"]].to_csv(folder / "posts.csv", index=False)


def states(workspace, recipe, folder):
    return [step.state for step in plan_recipe(workspace, recipe, folder).steps]


def test_a_dry_run_names_missing_inputs_and_writes_nothing(curate, workspace, recipe_file, tmp_path):
    assert "Ask the authors" in curate("run", recipe_file, "--dry-run").stdout
    with pytest.raises(UsageError, match="Ask the authors"):
        run_recipe(workspace, load_recipe(recipe_file), tmp_path)
    assert not list(curate.folder.iterdir())


def test_a_study_runs_once_and_follows_its_inputs(curate, workspace, recipe_file, tmp_path):
    write_posts(tmp_path, 160)
    printed = curate("run", recipe_file).stdout
    assert "0.625" in printed
    assert "The texts are invented." in printed
    written = {path.name for path in (workspace.root / "studies/mine").iterdir()}
    assert written == {"results.md", "results.tex", "results.csv", "report.html"}

    recipe = load_recipe(recipe_file)
    assert states(workspace, recipe, tmp_path) == ["finished"] * 5
    plain, shortened, *floors = run_recipe(workspace, recipe, tmp_path).rows
    assert (plain.paper, plain.comparison, shortened.against) == (0.625, None, "plain")
    assert shortened.comparison.difference == pytest.approx(shortened.score - plain.score)
    assert [row.result.floor for row in floors] == [True] * 4

    changed = load_recipe(recipe_file, changes=parse_changes("experiments.plain.seeds=2"))
    assert states(workspace, changed, tmp_path) == ["finished", "finished", "to do", "finished", "finished"]
    write_posts(tmp_path, 120)
    assert states(workspace, recipe, tmp_path) == ["to do"] * 5
    small = run_recipe(workspace, load_recipe(recipe_file, small=True), tmp_path)
    assert len(read_articles(workspace)) == 120
    assert {row.experiment for row in small.rows} == {"plain"}
    assert small.differences == ["The texts are invented.", "Small."]


def test_rows_that_the_user_imported_are_used_as_they_are(workspace, recipe_file, tmp_path):
    write_posts(tmp_path, 20)
    import_files(workspace, [tmp_path / "posts.csv"], ImportOptions(name="posts"))
    assert states(workspace, load_recipe(recipe_file), tmp_path)[0] == "in the workspace"


def test_a_recipe_withdraws_no_row_of_the_users_and_none_for_a_file_it_cannot_read(
    workspace, recipe_file, tmp_path
):
    recipe = load_recipe(recipe_file, small=True)
    write_posts(tmp_path, 60)
    run_recipe(workspace, recipe, tmp_path)
    (tmp_path / "posts.csv").write_text("text,label\nOne text,0\nAnother text,1\n")
    with pytest.raises(UsageError, match=r"inputs\.posts"):
        run_recipe(workspace, recipe, tmp_path)
    assert len(read_articles(workspace)) == 60

    (tmp_path / "mine.csv").write_text("text,label\nA row of my own,fake\n")
    import_files(workspace, [tmp_path / "mine.csv"], ImportOptions(name="posts"))
    assert "own rows of posts" in run_recipe(workspace, recipe, tmp_path).differences[-1]
    assert len(read_articles(workspace)) == 61


def test_a_step_is_done_again_after_missing_replies_or_another_dedup(
    workspace, recipe_file, tmp_path, monkeypatch
):
    monkeypatch.setattr(llm, "RETRIES", 0)
    write_posts(tmp_path, 60)
    with chat_server(lambda text, _: (500, {}, {}) if len(chat.requests) == 9 else reworded(text)) as chat:
        step = chat.settings(splits="whole", concurrency=1).model_dump(exclude_none=True)
        recipe = load_recipe(recipe_file, small=True, changes={"augment.more": step})
        assert chat.url not in str(run_recipe(workspace, recipe, tmp_path).differences)
        assert states(workspace, recipe, tmp_path) == ["finished", "finished", "finished", "to do"]
        run_recipe(workspace, recipe, tmp_path)
    assert set(states(workspace, recipe, tmp_path)) == {"finished"}
    dedup(workspace, threshold=0.9)
    assert states(workspace, recipe, tmp_path)[1] == "to do"


def test_an_experiment_follows_the_models_of_another_and_keeps_its_own_settings(recipe_file):
    changes = {
        "experiments.plain": {"models": ["svm-word"], "set": {"C": 2, "min_df": 2}},
        "experiments.shortened.set.C": 3,
    }
    shortened = load_recipe(recipe_file, changes=changes).experiments["shortened"]
    assert (shortened.models, shortened.set) == (["svm-word"], {"C": 3, "min_df": 2})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("splits.whole.balance=true", "splits.whole.balance: no such setting"),
        ("experiments.plain.models=['nb-wrod']", "Did you mean nb-word"),
        ("experiments.plain.against=nothing", "no other experiment"),
        ("experiments.plain.models_of=shortened", "no earlier experiment"),
        ("experiments.plain.splits=other", "which no step makes"),
        ("splits.whole.tests_of=short", "come from each other"),
        ("splits.hole.seed=1", "there is no step splits.hole. Choose from: whole"),
        ("experiments.plain.set.alhpa=1", "No chosen model has the setting 'alhpa'"),
        ("augment.more={splits='whole', methods=['llm']}", "--set augment.more.endpoint="),
        ("splits.whole.train_from=['post']", "no input named 'post'. Choose from: posts"),
        ("inputs.posts.text=story", "inputs.posts: .*story"),
        (
            "experiments.shortened.models=['finetune:./absent']",
            "experiments.shortened: ./absent is not a folder",
        ),
        ("metric=f2", "metric must be one of"),
    ],
)
def test_a_wrong_recipe_is_refused_before_any_work(workspace, recipe_file, tmp_path, change, message):
    write_posts(tmp_path, 20)
    with pytest.raises(UsageError, match=message):
        run_recipe(workspace, load_recipe(recipe_file, changes=parse_changes(change)), tmp_path)
    assert not workspace.exists


@pytest.mark.parametrize(("study", "small", "stand_ins"), list(product("abc", [False, True], [False, True])))
def test_every_size_of_the_shipped_recipes_names_real_models_and_settings(workspace, study, small, stand_ins):
    recipe = load_recipe(f"study-{study}", small=small, stand_ins=stand_ins)
    assert plan_recipe(workspace, recipe, workspace.root).missing.keys() == recipe.inputs.keys()
    manifest = Manifest(name="any", curate_version="0", settings={})
    for experiment in recipe.experiments.values():
        assert len(plan_runs(experiment.settings, manifest, ())) == len(experiment.models) + 2


def test_every_faulty_model_and_label_order_is_named_before_any_work(workspace, recipe_file, tmp_path):
    from transformers import AutoModelForSequenceClassification

    from tests.tiny_models import tiny_checkpoint

    write_posts(tmp_path, 20)
    bare, empty = (tiny_checkpoint(tmp_path / name, ["a", "b"]) for name in ("bare", "empty"))
    unnamed = tiny_checkpoint(tmp_path / "unnamed", ["a", "b"], head=AutoModelForSequenceClassification)
    (tmp_path / "empty/model.safetensors").unlink()
    changes = {
        "experiments.untrained": {"splits": "whole", "models": [f"zero-shot:{unnamed}"]},
        "experiments.plain.models": [f"ready-made:{unnamed}"],
        "experiments.headless": {"splits": "whole", "models": [f"ready-made:{bare}"]},
        "augment.more": {
            "splits": "whole",
            "methods": ["replace"],
            "models": {"replace": bare},
            "meaning_model": "none",
            "contradiction_model": unnamed,
        },
        "experiments.shortened.models": [f"finetune:{empty}"],
        "summarize.short": {"method": "chunked", "model": str(unnamed), "contradiction_model": "none"},
    }
    with pytest.raises(UsageError) as raised:
        run_recipe(workspace, load_recipe(recipe_file, changes=changes), tmp_path)

    for fault in (
        "plain: .* does not say which class",
        "untrained: .* entail",
        "headless: .* not a classifier",
        "more: .* no class named contradiction",
        "shortened: .* has no weights",
        "short: .*sequence-to",
    ):
        raised.match(fault)
    assert not workspace.exists


def test_study_a_checks_the_order_of_labels_before_it_generates(workspace):
    recipe = load_recipe("study-a")
    names = [step.name for step in plan_recipe(workspace, recipe, workspace.root).steps]
    for name in ("inference", "inference-tm"):
        assert recipe.experiments[name].set == {"labels": ["fake", "authentic"]}
        assert names.index(name) < min(map(names.index, [*recipe.augment, *recipe.summarize]))


AUGMENTING = '[augment.more]\nsplits = "whole"\nmethods = ["replace"]\n'


@pytest.mark.parametrize(
    ("step", "fault"),
    [
        ('[experiments.last]\nsplits = "short"\ncv_over = ["test"]', "Give --cv K"),
        ('[experiments.last]\nsplits = "short"\ncurve = true\nunseen = false', "Leave out --no-unseen"),
        ('[summarize.last]\nsplits = "whole"\nmethod = "extractive"\nmodel = "any"', "uses no model"),
        (AUGMENTING + 'only = "Fake"', "`only` is 'Fake'"),
        (AUGMENTING + 'models = { paraphrase = "any" }', "not in use"),
    ],
)
def test_options_that_a_late_step_would_refuse_stop_the_recipe_first(workspace, recipe_file, step, fault):
    write_posts(recipe_file.parent, 20)
    recipe_file.write_text(RECIPE + step)
    with pytest.raises(UsageError, match=f"(?s)nothing was done.*{fault}"):
        plan_recipe(workspace, load_recipe(str(recipe_file)), recipe_file.parent)
