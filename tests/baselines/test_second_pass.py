"""Models and their scores, after the rows have been corrected, dropped or added to."""

import pytest

import curate
from curate.schemas.history import PROGRAM
from curate.store.articles import drop_articles
from curate.store.corrections import correct_articles
from curate.store.runs import row_predictions
from tests.baselines.corpora import FAKE, rows


def import_posts(workspace, count, name):
    posts = rows(count, prefix=name)
    posts["text"] += [f" {name}-{number} a{number} b{number} c{number}" for number in posts.index]
    curate.import_rows(workspace, posts[["text", "label"]], name=name)


@pytest.fixture
def trained(workspace, monkeypatch):
    import_posts(workspace, 240, "first")
    monkeypatch.chdir(workspace.root)
    curate.build_splits(workspace, seed=3)
    return curate.evaluate(workspace).results[0]


def relabel(workspace, part, count):
    chosen = curate.read_split(workspace, "default", part).query("label == 'fake'")["id"][:count]
    correct_articles(workspace, {id_: {"label": "authentic"} for id_ in chosen}, PROGRAM)


def test_a_changed_label_stops_evaluate_unless_the_version_is_named(workspace, trained):
    relabel(workspace, "test", 1)
    with pytest.raises(curate.UsageError, match=r"(?s)1 label changed.*curate build-splits --seed 3\n"):
        curate.evaluate(workspace)
    as_built = curate.evaluate(workspace, splits="default.v1")

    assert (as_built.results[0].run, len(as_built.reused)) == (trained.run, 3)
    assert curate.runs(workspace).out_of_date == {"default": "1 label changed"}
    assert curate.predict(workspace, FAKE)["predicted"][0] == "fake"


def test_predict_stops_once_over_one_in_a_hundred_training_rows_is_affected(workspace, trained):
    relabel(workspace, "train", 1)
    assert len(curate.predict(workspace, FAKE)) == 1
    drop_articles(workspace, curate.read_split(workspace, "default", "train")["id"][-2:], "withdrawn")
    with pytest.raises(curate.UsageError, match="curate build-splits --seed 3 && curate evaluate\n"):
        curate.predict(workspace, FAKE)
    curate.build_splits(workspace, seed=3)
    with pytest.raises(curate.UsageError, match="again:\n  curate evaluate\n"):
        curate.predict(workspace, FAKE)
    for named in ({"splits": "default.v1"}, {"run": trained.run}):
        assert len(curate.predict(workspace, FAKE, **named)) == 1


def test_added_rows_stop_nothing_and_every_version_keeps_its_runs(workspace, trained):
    tested = curate.read_split(workspace, "default", "test").iloc[0]
    import_posts(workspace, 40, "second")
    assert len(curate.evaluate(workspace).reused) == 3
    curate.build_splits(workspace, seed=3)
    assert len(curate.predict(workspace, FAKE)) == 1

    latest, older = curate.runs(workspace), curate.runs(workspace, splits="default.v1")
    assert (latest.results, latest.other_versions) == ([], ["default.v1"])
    assert (older.results[0].run, older.results[0].splits) == (trained.run, "default.v1")
    [said] = row_predictions(workspace, tested["id"])
    assert (said.splits, said.test, said.predicted) == ("default.v1", "test", tested["label"])
