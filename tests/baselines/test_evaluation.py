import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import curate
from curate.baselines import dataset, evaluation, stored_texts, training, working_set
from curate.baselines.corpus import as_texts, group_folds
from curate.baselines.evaluation import evaluate
from curate.baselines.linear import LinearSvm
from curate.baselines.model import Examples
from curate.baselines.planning import plan_runs
from curate.schemas.errors import UsageError
from curate.schemas.evaluation import EvaluateSettings
from curate.store.runs import read_predictions, read_results, read_run, run_names
from curate.store.versions import read_manifest
from tests.baselines.corpora import LABELS, TOPICS, parts_of, rows, store, store_splits


def scores(found):
    return [(result.model, result.test, result.macro_f1, result.roc_auc) for result in found.results]


@pytest.fixture
def fits(monkeypatch):
    """Each linear SVM that is fitted, with its data."""
    seen, fit = [], LinearSvm.fit
    monkeypatch.setattr(LinearSvm, "fit", lambda model, data: (seen.append((model, data)), fit(model, data)))
    return seen


def test_requested_models_come_first_and_floors_last_on_every_test_set(workspace):
    parts = {part: rows(40, prefix=part) for part in ("train", "val", "test-a", "test-b")}
    store(workspace, parts)
    found = evaluate(workspace, EvaluateSettings(models=["majority", "svm-char", "nb-word", "SVM-char"]))
    models = ["svm-char", "nb-word", "majority", "content-blind"]

    assert [(r.model, r.test, r.n) for r in found.results] == [
        (m, t, 40) for m in models for t in ("test-a", "test-b")
    ]
    assert [result.accuracy for result in found.results[:6]] == [1, 1, 1, 1, 0.5, 0.5]


def test_a_run_keeps_its_settings_versions_hash_and_predictions(workspace):
    parts = store_splits(workspace)
    settings = EvaluateSettings(models=["svm-char", "svm-word"], set={"svm-word.C": 3, "c": "2"})
    first, second = (read_run(workspace, result.run) for result in evaluate(workspace, settings).results[:2])

    assert (first.settings["C"], second.settings["C"], first.results[0].title) == (2, 3, "svm-char (C=2.0)")
    assert first.splits_hash == read_manifest(workspace).digest
    assert first.versions["numpy"] == np.__version__
    assert read_predictions(workspace, first.name)["predicted"].tolist() == parts["test"]["label"].tolist()


def test_a_finished_run_is_not_repeated_until_its_splits_or_settings_change(workspace, fits):
    store_splits(workspace)
    first, again = evaluate(workspace), evaluate(workspace)
    assert (len(fits), again.results, len(again.reused)) == (1, first.results, 3)

    evaluate(workspace, EvaluateSettings(set={"C": 2}))
    store_splits(workspace, (62, 60, 30))
    latest = evaluate(workspace)
    assert len(fits) == 3
    assert {result.run for result in read_results(workspace)} == {result.run for result in latest.results}
    assert evaluate(workspace, EvaluateSettings(splits="default.v1")).results[0].splits == "default.v1"


def test_a_changed_local_checkpoint_is_a_new_run(workspace, tmp_path):
    store_splits(workspace)
    (tmp_path / "encoder").mkdir()
    names = set()
    for content in ("old", "newer"):
        (tmp_path / "encoder/model.safetensors").write_text(content)
        settings = EvaluateSettings(models=[f"svm-embed:{tmp_path / 'encoder'}"])
        names.add(plan_runs(settings, read_manifest(workspace), ())[0].name)
    assert len(names) == 2


@pytest.mark.parametrize("sizes", [(24, 4, 4), (2, 0, 1), (4, 1, 2), (60, 0, 10)])
def test_tiny_splits_and_splits_without_validation_rows(workspace, sizes):
    store_splits(workspace, sizes)
    models = ["default", "knn-word", "stacked-svm-char"]
    small = {"meta_trees": 3, "meta_folds": 2, "bits": 14}
    found = evaluate(workspace, EvaluateSettings(models=models, set=small))
    assert [result.n for result in found.results] == [sizes[2]] * 5
    assert sizes[0] < 20 or found.results[0].accuracy == 1
    assert read_run(workspace, found.results[0].run).inverse_temperatures is not None


@pytest.mark.parametrize("classes", [LABELS, TOPICS])
def test_splits_that_do_not_fit_in_memory_give_the_same_probabilities(workspace, monkeypatch, classes):
    def probabilities(name, models):
        store_splits(workspace, (300, 60, 60), classes, name=name, noise=0.2)
        found = evaluate(workspace, EvaluateSettings(splits=name, models=models, set={"bits": 14}))
        return [read_predictions(workspace, each.run).filter(like="p_").to_numpy() for each in found.results]

    default, bayes, *floors = probabilities("held", ["default", "nb-word"])
    monkeypatch.setattr(dataset, "MOST_CHARACTERS_HELD", 1000)
    monkeypatch.setattr(stored_texts, "ROWS_A_BATCH", 50)
    monkeypatch.setattr(working_set, "MOST_ENTRIES", 30_000)
    assert np.array_equal(probabilities("stored", ["nb-word"]), [bayes, *floors])
    monkeypatch.delattr(stored_texts.StoredTexts, "whole")
    assert probabilities("never-whole", ["default"])[0] == pytest.approx(default, abs=0.05)


def test_a_class_that_training_lacks_counts_as_missed(workspace):
    parts = parts_of(classes=TOPICS)
    store(workspace, {**parts, "train": parts["train"].query("label != 'health'")})
    recalls = {name: score.recall for name, score in evaluate(workspace).results[0].per_class.items()}
    assert recalls == {"health": 0, "politics": 1, "religion": 1}


@given(
    st.lists(st.tuples(st.integers(0, 12), st.integers(0, 2), st.booleans()), max_size=40), st.integers(2, 6)
)
def test_folds_keep_groups_whole_and_score_each_original_once(drawn, count):
    groups, labels, copies = map(np.array, zip((0, 0, False), (1, 0, False), *drawn, strict=True))
    folds = list(group_folds(Examples(as_texts([""] * len(labels)), labels, groups, copies), count, seed=0))

    assert sorted(row for _, scored in folds for row in scored) == np.flatnonzero(~copies).tolist()
    for trained, scored in folds:
        assert not set(groups[trained]) & set(groups[scored])
        assert set(groups[trained]) == set(groups[trained][~copies[trained]])


def test_cross_validation_uses_a_copy_only_beside_its_parent_and_never_scores_it(workspace, fits):
    originals = rows(30).assign(text=lambda frame: frame["text"] + " " + frame["id"])
    copies = originals.assign(id="copy-" + originals["id"], parent_id=originals["id"], method="paraphrase")
    copies["text"] += " copy"
    store(workspace, {"train": pd.concat([originals[1:], copies]), "test": rows(10, prefix="test")})
    result = evaluate(workspace, EvaluateSettings(cv=3)).results[0]

    assert sorted(read_predictions(workspace, result.run)["id"]) == sorted(originals["id"][1:])
    assert (result.test, len(result.folds), len(fits)) == ("cv", 3, 3)
    for _, data in fits:
        parents = {text.removesuffix(" copy") for text in data.train.texts if text.endswith(" copy")}
        assert parents == {text for text in data.train.texts if not text.endswith(" copy")}


def test_the_majority_floor_is_at_chance_under_cross_validation(workspace):
    store(workspace, {"train": rows(31, ("authentic", "authentic", "fake"))})
    floor = evaluate(workspace, EvaluateSettings(models=["majority"], cv=4)).results[0]
    assert (floor.model, floor.roc_auc, floor.mcc) == ("majority", 0.5, 0)


def test_idf_is_fitted_inside_the_fold(workspace, fits):
    store(workspace, {"train": rows(30).assign(text=[f"word{number}" for number in range(30)])})
    evaluate(workspace, EvaluateSettings(models=["svm-word"], cv=3))
    assert [np.count_nonzero(model.space.weights.idf) for model, _ in fits] == [20, 20, 20]


def test_random_search_finds_what_helps_and_sees_only_training_rows(workspace, fits):
    def pairs(part):
        frame = rows(60, prefix=part)
        return frame.assign(
            text=np.where(frame["label"] == "fake", "dog bites man", "man bites dog") + f" {part}"
        )

    store(workspace, {part: pairs(part) for part in ("train", "val", "test")})
    plain, searched = (
        evaluate(workspace, EvaluateSettings(models=["svm-word"], set={"C": 2}, search=tries)).results[0]
        for tries in (0, 3)
    )
    chosen = read_run(workspace, searched.run).settings

    assert (plain.accuracy, searched.accuracy) == (0.5, 1)
    assert (chosen["words"][1] > 1, chosen["C"]) == (True, 2)
    assert all(text.endswith("train") for _, data in fits for text in data.train.texts)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"splits": "other"}, "no splits named"),
        ({"models": ["bert"]}, "no model named"),
        ({"models": ["svm-char:folder"]}, "no setting 'checkpoint'"),
        ({"set": {"depth": 3}}, "has the setting 'depth'"),
        ({"cv": 500}, "Use fewer folds"),
        ({"cv_over": ["test"]}, "Give --cv"),
        ({"cv": 2, "cv_over": ["dev"]}, "no part 'dev'"),
        ({"splits": "one-class"}, "two classes"),
        ({"splits": "untested"}, "no test rows"),
    ],
)
def test_a_wrong_request_changes_nothing(workspace, settings, message):
    parts = store_splits(workspace)
    store(workspace, {**parts, "train": parts["train"].assign(label="fake")}, "one-class")
    store(workspace, {"train": parts["train"]}, "untested")
    with pytest.raises(UsageError, match=message):
        evaluate(workspace, EvaluateSettings(**settings))
    assert not (workspace.root / "runs").exists()


def test_checkpoints_outlive_an_interrupted_run_and_not_a_finished_one(workspace, monkeypatch):
    store_splits(workspace)

    def interrupted_once(request):
        if request.model == "default" and not request.data.checkpoints.exists():
            request.data.checkpoints.mkdir(parents=True)
            request.model_folder.mkdir()
            raise KeyboardInterrupt
        return training.fit_and_predict(request)

    monkeypatch.setattr(evaluation, "fit_locally", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        evaluate(workspace)
    assert not any(name.startswith("default") for name in run_names(workspace))
    assert evaluate(workspace).results[0].accuracy == 1
    assert not list(workspace.root.rglob("checkpoints"))


def test_a_killed_command_and_a_rerun_equal_a_clean_run(workspace):
    for name in ("default", "clean"):
        store_splits(workspace, name=name, noise=0.4)
    command = [sys.executable, "-m", "curate", "-C", workspace.root, "evaluate", "--seeds", "3"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while len(run_names(workspace)) < 7 and process.poll() is None:
            time.sleep(0.002)
        process.kill()
    rerun, clean = (
        evaluate(workspace, EvaluateSettings(splits=name, seeds=3)) for name in ("default", "clean")
    )
    assert scores(rerun) == scores(clean)
    assert len(rerun.reused) >= 7


def test_banfakenews_against_inqilab(workspace, real_data):
    news = pd.read_csv(real_data / "data/inqilab/articles.csv.gz", nrows=3000)
    curate.import_rows(workspace, real_data / "data/banfakenews/LabeledFake-1K.csv", name="fakes", fake="0")
    curate.import_rows(workspace, news, name="inqilab", all="authentic")
    curate.build_splits(workspace, balanced=True)
    default, majority, blind = curate.evaluate(workspace).to_dict()["results"]

    assert default["macro_f1"] >= 0.94
    assert default["roc_auc"] >= 0.97
    assert majority["accuracy"] == 0.5 < blind["accuracy"] < default["accuracy"]
