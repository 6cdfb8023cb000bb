import shutil

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from curate.baselines import inputs
from curate.baselines.evaluation import evaluate
from curate.baselines.prediction import predict_file, predict_text, predict_unlabelled
from curate.baselines.predictor import load_predictor
from curate.schemas.articles import Article
from curate.schemas.errors import UsageError
from curate.schemas.evaluation import EvaluateSettings
from curate.store.articles import add_articles
from curate.store.runs import read_predictions, run_folder
from curate.store.scores import read_scores
from curate.store.workspace import Workspace
from curate.tables.header import BATCH_ROWS
from curate.tables.reader import read_table
from tests.baselines.corpora import (
    AUTHENTIC,
    COMMON,
    FAKE,
    TOPICS,
    rows,
    store_splits,
    store_with_wrong_test_labels,
)


def test_a_new_process_gives_the_stored_predictions(workspace, curate, tmp_path):
    test = store_splits(workspace, noise=0.4)["test"]
    stored = read_predictions(workspace, evaluate(workspace).results[0].run)
    test.to_csv(tmp_path / "new.csv", index=False)
    curate("predict", tmp_path / "new.csv", "-o", tmp_path / "out.csv")
    written = pd.read_csv(tmp_path / "out.csv")

    assert written["id"].tolist() == stored["id"].tolist()
    assert written["predicted"].tolist() == stored["predicted"].tolist()
    assert written["p_fake"].to_numpy() == pytest.approx(stored["p_fake"].to_numpy(), abs=1e-9)


def test_study_a_mistake_2_roc_auc_does_not_depend_on_the_batch(workspace):
    test = store_splits(workspace, noise=0.4)["test"]
    reported, predictor = evaluate(workspace).results[0].roc_auc, load_predictor(workspace)
    singly = [predict_text(workspace, text, words=0, predictor=predictor) for text in test["text"]]
    expected = roc_auc_score(test["label"] == "fake", [each.probabilities["fake"] for each in singly])
    assert 0.6 < reported == pytest.approx(expected)


def test_a_text_gets_a_topic_a_probability_and_words(workspace):
    store_splits(workspace, classes=TOPICS, settings={"target": "topic"})
    evaluate(workspace)
    answer = predict_text(workspace, "আজ হাসপাতাল টিকা ওষুধ", words=3)

    assert (answer.label, set(answer.words), answer.calibrated) == ("health", {"হাসপাতাল", "টিকা", "ওষুধ"}, True)
    assert answer.probability == max(answer.probabilities.values()) > 0.6
    assert sum(answer.probabilities.values()) == pytest.approx(1)


def test_new_texts_are_treated_as_the_training_texts_were(workspace):
    store_splits(workspace, text={"field": "headline", "names": ["গুজব"]})
    evaluate(workspace, EvaluateSettings(set={"clean": True}))
    plain = predict_text(workspace, "মন্ত্রণালয় বৈঠক")
    raw = predict_text(workspace, FAKE, headline="গুজব মন্ত্রণাল\u09df,\u200b  বৈঠক!! 😀")
    assert raw == plain


def test_a_model_trained_on_summaries_summarises(workspace):
    from curate.curation.generation.summarize import apply_treatments

    treatments = [
        {"step": "summarize", "from": "x", "method": "extractive", "max_tokens": 40, "chunk_tokens": 30}
    ]
    store_splits(workspace, treatments=treatments)
    evaluate(workspace)
    long = " ".join(rows(40)["text"] + "।")
    (summary,) = apply_treatments([long], treatments)

    assert len(summary) < len(long) / 3
    assert predict_text(workspace, long) == predict_text(workspace, summary)


def test_a_file_is_read_in_batches_and_keeps_every_row_and_column(workspace, run, tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "ROWS_A_BATCH", 2)
    heading = ["Posts of May", "", "Title;CONTENT;words"]
    lines = [*heading, f";{FAKE};=1+1", f"{AUTHENTIC};;b", ";;c", f";{FAKE};d", ";;e"]
    (tmp_path / "posts.csv").write_text("\r\n".join(lines), "utf-8-sig")
    report = predict_file(workspace, tmp_path / "posts.csv", tmp_path / "out.xlsx")
    written = read_table(tmp_path / "out.xlsx")

    assert (report.rows, report.labels, report.without_text) == (5, {"fake": 2, "authentic": 1}, 2)
    assert written["predicted"].tolist() == ["fake", "authentic", "", "fake", ""]
    assert written["words"].tolist() == ["=1+1", "b", "c", "d", "e"]
    listed = predict_file(workspace, tmp_path / "posts.csv").predictions
    assert [(row["row"], row["label"]) for row in listed[:3]] == [(4, "fake"), (5, "authentic"), (6, None)]


def test_a_key_that_appears_late_in_json_lines_is_kept(workspace, run, tmp_path):
    (tmp_path / "posts.jsonl").write_text('{"text": "a"}\n' * (BATCH_ROWS + 1) + '{"text": "b", "likes": 7}')
    predict_file(workspace, tmp_path / "posts.jsonl", tmp_path / "out.csv", words=0)
    assert read_table(tmp_path / "out.csv")["likes"].tolist()[-2:] == ["", "7"]


def test_unlabelled_rows_get_stored_scores_the_least_certain_first(workspace, run):
    add_articles(
        workspace,
        [
            Article(id="clear", source="web", body=FAKE),
            Article(id="unclear", source="web", body=" ".join(COMMON)),
            Article(id="known", source="web", body=FAKE, given_label="fake", given_basis="verdict"),
            Article(id="dropped", source="web", body=FAKE, dropped="withdrawn"),
        ],
    )
    assert [predict_unlabelled(workspace).rows for _ in range(2)] == [2, 2]
    assert read_scores(workspace)["id"].tolist() == ["unclear", "clear"]


def test_the_model_is_chosen_on_validation_rows_not_test_rows(workspace):
    store_with_wrong_test_labels(workspace)
    settings = EvaluateSettings(models=["svm-word", "tree-word"], set={"depth": 1})
    good, stump, *_ = evaluate(workspace, settings).results

    assert stump.accuracy > good.accuracy
    assert load_predictor(workspace).run.name == good.run
    assert load_predictor(workspace, model="tree-word").run.name == stump.run


def test_the_model_follows_the_splits_as_they_now_stand(workspace, run, capsys):
    def evaluated(size):
        store_splits(workspace, (size, 60, 30))
        return evaluate(workspace).results[0].run

    second, first = evaluated(62), evaluated(60)
    assert load_predictor(workspace).run.name == first == run
    assert load_predictor(workspace, splits="default.v2").run.name == second
    assert "have changed" not in capsys.readouterr().err

    store_splits(workspace, (64, 60, 30))
    assert load_predictor(workspace).run.name == first
    assert "have changed" in capsys.readouterr().err


@pytest.mark.parametrize("val", [0, 60])
def test_where_validation_cannot_tell_the_default_model_is_used(workspace, val):
    store_splits(workspace, (60, val, 30))
    evaluate(workspace, EvaluateSettings(models=["default", "svm-word"]))
    assert load_predictor(workspace).run.model == "default"


def test_a_model_is_named_as_in_evaluate(workspace, run):
    assert load_predictor(workspace, model="Default").run.name == run
    for wrong, message in (
        ({"model": "defualt"}, "Did you mean default"),
        ({"model": "default:other"}, "no such trained model"),
        ({"splits": "other"}, "no splits named"),
    ):
        with pytest.raises(UsageError, match=message):
            load_predictor(workspace, **wrong)


def test_a_copied_run_works_without_its_workspace(workspace, run, tmp_path):
    shared = shutil.copytree(run_folder(workspace, run), tmp_path / "শেয়ার করা model")
    elsewhere = Workspace(tmp_path / "elsewhere")
    predictor = load_predictor(elsewhere, run=str(shared))

    assert predict_text(elsewhere, FAKE, predictor=predictor) == predict_text(workspace, FAKE)
    assert not elsewhere.root.exists()
    (shared / "model/linear.npz").write_bytes(b"")
    with pytest.raises(UsageError, match="damaged"):
        load_predictor(elsewhere, run=str(shared))


def test_what_cannot_be_predicted_says_why(workspace, tmp_path):
    store_splits(workspace)
    folded = evaluate(workspace, EvaluateSettings(cv=2)).results[0].run
    with pytest.raises(UsageError, match=r"Run `curate evaluate.*` first"):
        predict_text(workspace, FAKE)
    with pytest.raises(UsageError, match="saved no model"):
        load_predictor(workspace, run=folded)
    evaluate(workspace)
    with pytest.raises(UsageError, match="empty"):
        predict_text(workspace, " \u200b")
    (tmp_path / "posts.csv").write_text("a,b\n1,2\n")
    with pytest.raises(UsageError, match="--text"):
        predict_file(workspace, tmp_path / "posts.csv", tmp_path / "out.csv")
    with pytest.raises(UsageError, match="is the input"):
        predict_file(workspace, tmp_path / "posts.csv", tmp_path / "posts.csv")
    assert not (tmp_path / "out.csv").exists()
