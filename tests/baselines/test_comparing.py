import numpy as np
import pytest
from scipy import stats

from curate.baselines.comparing import compare, compare_runs
from curate.baselines.evaluation import evaluate
from curate.baselines.mistakes import run_errors, shared_errors
from curate.schemas.errors import UsageError
from curate.schemas.evaluation import EvaluateSettings
from curate.store.runs import read_predictions, read_run
from tests.baselines.corpora import WORDS, parts_of, rows, store, store_splits


def right(workspace, run):
    predictions = read_predictions(workspace, run).set_index("id")
    return predictions["label"] == predictions["predicted"]


def test_mcnemar_and_the_rows_that_every_model_misses(workspace):
    parts = store_splits(workspace, (60, 60, 120), noise=0.5)
    found = evaluate(workspace, EvaluateSettings(models=["nb-word", "tree-word"]))
    bayes, tree = (right(workspace, result.run) for result in found.results[:2])
    (comparison,) = found.comparisons
    won, lost = (tree & ~bayes).sum(), (bayes & ~tree).sum()

    assert comparison.first == "tree-word"
    assert (comparison.only_first_right, comparison.only_second_right) == (won, lost)
    assert comparison.mcnemar_p == pytest.approx(stats.binomtest(won, won + lost).pvalue)
    assert comparison.t_test is None
    assert found.missed_by_all["test"] == sorted(bayes.index[~bayes & ~tree]) != []
    errors, texts = shared_errors(workspace, found), parts["test"].set_index("id")["text"]
    assert sorted(errors["id"]) == found.missed_by_all["test"]
    assert errors["text"].tolist() == texts[errors["id"]].tolist()
    assert (errors["predicted of tree-word"] != errors["label"]).all()
    assert errors.filter(like="probability of").mean(axis=1).is_monotonic_decreasing
    for words, predicted in zip(errors["words of nb-word"], errors["predicted of nb-word"], strict=True):
        assert words.split()[0] in WORDS[predicted]

    page = run_errors(workspace, found.results[0].run, limit=2, offset=1)
    assert page.attrs["total"] == (~bayes).sum()
    assert page["id"].tolist() == run_errors(workspace, found.results[0].run)["id"][1:3].tolist()


def test_seeds_give_a_mean_and_welchs_t_test(workspace):
    store_splits(workspace, (60, 60, 90), noise=0.5)
    found = evaluate(
        workspace, EvaluateSettings(models=["forest-word", "tree-word"], set={"trees": 3}, seeds=3)
    )
    forest, tree = (
        [read_run(workspace, run).results[0].macro_f1 for run in r.runs] for r in found.results[:2]
    )

    assert found.results[0].seeds == [0, 1, 2]
    assert found.results[0].macro_f1 == pytest.approx(np.mean(forest))
    assert found.results[0].seed_sd["macro_f1"] == pytest.approx(np.std(forest, ddof=1))
    assert found.comparisons[0].t_test.p == pytest.approx(
        stats.ttest_ind(tree, forest, equal_var=False).pvalue
    )
    assert compare_runs(workspace, found.results[1].run, found.results[0].run) == found.comparisons


def test_folds_give_the_corrected_t_test(workspace):
    store_splits(workspace, noise=0.5)
    found = evaluate(workspace, EvaluateSettings(models=["nb-word", "tree-word"], cv=4))
    bayes, tree = ([fold["macro_f1"] for fold in result.folds] for result in found.results[:2])
    plain = stats.ttest_rel(tree, bayes).statistic
    t_test = found.comparisons[0].t_test

    assert (t_test.over, t_test.degrees_of_freedom) == ("folds", 3)
    assert t_test.t == pytest.approx(plain * np.sqrt((1 / 4) / (1 / 4 + 1 / 3)))
    assert t_test.p == pytest.approx(2 * stats.t.sf(abs(t_test.t), 3))


def test_a_held_out_score_is_compared_with_cross_validation_on_the_same_rows(workspace):
    test = store_splits(workspace, (60, 60, 80), noise=0.5)["test"]
    store(workspace, {"train": rows(60, prefix="elsewhere"), "test": test.iloc[::-1]}, "transfer")
    baseline = evaluate(workspace, EvaluateSettings(cv=4, cv_over=["test"])).results[0]
    transfer = evaluate(workspace, EvaluateSettings(splits="transfer")).results[0]
    forward, backward = compare(workspace, transfer, baseline), compare(workspace, baseline, transfer)

    assert forward.n == 80
    assert forward.difference == pytest.approx(transfer.macro_f1 - baseline.macro_f1)
    assert forward.t_test.t == pytest.approx(-backward.t_test.t)
    assert compare(workspace, baseline, baseline).t_test.p is None


def test_runs_on_other_rows_or_labels_are_not_compared(workspace):
    parts = store_splits(workspace)
    store(workspace, {**parts, "test": rows(10, prefix="other")}, "other")
    store(workspace, {**parts, "test": parts["test"].assign(label="fake")}, "relabelled")
    first, other, relabelled = (
        evaluate(workspace, EvaluateSettings(splits=name, models=["majority"])).results[0].run
        for name in ("default", "other", "relabelled")
    )
    with pytest.raises(UsageError, match="no row in common"):
        compare_runs(workspace, first, other)
    with pytest.raises(UsageError, match="15 of their test rows different true labels"):
        compare_runs(workspace, first, relabelled)


def test_runs_whose_shared_test_texts_differ_are_refused(workspace):
    def run_on(parts):
        store(workspace, parts)
        return evaluate(workspace, EvaluateSettings(models=["majority"])).results[0].run

    parts = parts_of()
    before, grown = run_on(parts), run_on(parts_of((80, 60, 30)))
    parts["test"].loc[:2, "text"] = parts["test"]["text"].str[::-1]
    reworded = run_on(parts)

    assert compare_runs(workspace, grown, before)[0].different_texts == 0
    with pytest.raises(UsageError, match="texts of 3 of the 30 shared test rows differ"):
        compare_runs(workspace, reworded, before)
    assert compare_runs(workspace, reworded, before, anyway=True)[0].different_texts == 3
