import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import curate
from curate.baselines.linear import LinearSvm
from curate.baselines.unseen import publisher_folds
from curate.schemas.runs import CurvePoint, Scores, Unseen
from tests.baselines.corpora import COMMON, rows, store

OUTLETS = {"fake": ["alpha", "bravo", "delta", "gamma"], "authentic": ["kappa", "omega", "sigma", "theta"]}


def published(part, count=80, outlets=OUTLETS, *, stamps_only=False):
    frame = rows(count, prefix=part)
    names = [outlets[label][row // 2 % len(outlets[label])] for row, label in enumerate(frame["label"])]
    text = " ".join(COMMON[:4]) if stamps_only else frame["text"]
    return frame.assign(outlet=[f"{name}.example" for name in names], text=text + " " + pd.Series(names))


def stored(workspace, **options):
    store(workspace, {part: published(part, **options) for part in ("train", "val", "test")})


@pytest.mark.parametrize("cv", [None, 2])
def test_a_model_that_only_knows_its_publishers_is_found_out(workspace, cv):
    stored(workspace, stamps_only=True)
    found = curate.evaluate(workspace, model="svm-word", cv=cv)
    model, *floors = found.results

    assert model.macro_f1 == 1
    assert model.unseen_macro_f1 < 0.6
    assert (model.unseen.publishers[0].accuracy, model.unseen.publishers[0].seen_accuracy) == (0, 1)
    assert [floor.unseen_macro_f1 for floor in floors] == [None, None]
    assert "publisher unseen" in repr(found)
    assert curate.runs(workspace).to_frame()["unseen_macro_f1"][0] == model.unseen_macro_f1


def test_the_score_and_the_curve_are_added_to_a_finished_run(workspace, monkeypatch):
    stored(workspace)
    assert curate.evaluate(workspace, model="svm-word", unseen=False).results[0].unseen is None
    sizes, fit = [], LinearSvm.fit
    monkeypatch.setattr(
        LinearSvm, "fit", lambda model, data: (sizes.append(len(data.train)), fit(model, data))
    )
    first, again = (curate.evaluate(workspace, model="svm-word", curve=True).results[0] for _ in range(2))
    everything, spread, narrow = first.unseen.curve

    assert (first, first.unseen_macro_f1, len(sizes)) == (again, 1, 9)
    assert max(sizes) < 80
    assert spread.rows == narrow.rows == pytest.approx(everything.rows / 2, abs=1)
    assert narrow.publishers < spread.publishers == everything.publishers


def test_a_class_with_one_publisher_is_named(workspace):
    stored(workspace, outlets={**OUTLETS, "authentic": ["kappa"]})
    found = curate.evaluate(workspace, model="svm-word")
    assert (found.results[0].unseen_macro_f1, found.results[0].unseen.lacking) == (None, ["authentic"])
    assert "authentic needs rows from another" in " ".join(repr(found).split())


def test_test_rows_of_other_publishers_are_unseen_already(workspace):
    sides = [{label: [names[side]] for label, names in OUTLETS.items()} for side in (0, 1)]
    store(
        workspace,
        {"train": published("train", outlets=sides[0]), "test": published("test", outlets=sides[1])},
    )
    result = curate.evaluate(workspace, model="svm-word", curve=True).results[0]
    assert result.unseen_macro_f1 == result.macro_f1
    assert [point.rows for point in result.unseen.curve] == [80, 40]


def test_a_class_that_is_nearly_all_from_one_publisher_gets_a_warning(workspace):
    stored(workspace, outlets={**OUTLETS, "authentic": [*["kappa"] * 39, "omega"]})
    found = curate.evaluate(workspace, model="svm-word")
    said = " ".join(repr(found).split())
    assert found.results[0].unseen.scarce == ["authentic"]
    assert "nearly all authentic rows are from one" in said
    assert "Expect that score" not in said


@pytest.mark.parametrize("balanced", [True, False])
def test_thinned_folds_keep_a_rare_class_if_the_model_weighs_the_classes(workspace, monkeypatch, balanced):
    train = published("train", 160)
    train = train[(train["label"] == "authentic") | (train.index < 32)]
    store(workspace, {"train": train, "test": published("test")})
    sizes, fit = [], LinearSvm.fit
    monkeypatch.setattr("curate.baselines.unseen.ENOUGH_ROWS", 16)
    monkeypatch.setattr(
        LinearSvm, "fit", lambda model, data: (sizes.append(np.bincount(data.train.labels)), fit(model, data))
    )
    curate.evaluate(workspace, model="svm-word", set={"balanced": balanced})
    assert [authentic == fake for authentic, fake in sizes[-3:]] == [balanced] * 3


@pytest.mark.parametrize(
    ("scores", "advice"),
    [
        ((0.9, 0.883, 0.869), "about equally"),
        ((0.9, 0.89, 0.8), "More publishers"),
        ((0.9, 0.8, 0.8), "More rows"),
    ],
)
def test_the_curve_names_a_winner_only_if_it_is_clear(scores, advice):
    names = ("all", "half_the_rows", "half_the_publishers")
    curve = [
        CurvePoint(trained_on=name, rows=1, publishers=1, macro_f1=score)
        for name, score in zip(names, scores, strict=True)
    ]
    assert advice in Scores.model_construct(unseen=Unseen(curve=curve)).curve_note


@given(st.lists(st.lists(st.integers(0, 5), min_size=3, max_size=3), max_size=6))
def test_no_fold_takes_the_whole_of_a_class(counts):
    counts = pd.DataFrame([*counts, [1, 1, 0], [0, 1, 1], [1, 0, 1]])
    counts = counts[counts.any(axis=1)]
    folds = publisher_folds(counts / counts.sum())
    assert sorted(np.concatenate(folds)) == counts.index.tolist()
    assert all(counts.drop(fold).any().all() for fold in folds)


def test_two_thousand_classes_meet_a_stated_limit(workspace):
    frame = rows(2000).assign(label=[str(number) for number in range(2000)])
    store(workspace, {"train": frame, "test": rows(4, prefix="test").assign(label="0")})
    with pytest.raises(curate.UsageError, match="2,000 classes, and `evaluate` takes at most 100"):
        curate.evaluate(workspace)
