"""Whether two results really differ, and which rows every model gets wrong, from stored predictions."""

from collections.abc import Sequence
from itertools import cycle, product

import numpy as np
import pandas as pd

from curate.console.terminal import say
from curate.modelling.metrics import Scorer
from curate.schemas.errors import UsageError
from curate.schemas.evaluation import Comparison, TTest
from curate.schemas.runs import METRICS, PROBABILITY, Scores
from curate.store.changes import changes_since, read_by_id
from curate.store.runs import read_predictions, read_run, read_runs, results_of, version_of
from curate.store.workspace import Workspace
from curate.text.ngram_kernels import Array


def compare(workspace: Workspace, first: Scores, second: Scores, metric: str = "macro_f1") -> Comparison:
    """Compare on the rows that both were tested on, which may be in different splits.

    The t-test goes over folds if either was cross-validated, and over seeds if both have several.
    """
    from statsmodels.stats.contingency_tables import mcnemar

    if metric not in METRICS:
        raise UsageError(f"There is no metric {metric!r}. Choose from: {', '.join(METRICS)}.")
    ones, others = _on_shared_rows(_predictions(workspace, first), _predictions(workspace, second))
    right, other_right = (frames[0]["label"] == frames[0]["predicted"] for frames in (ones, others))
    only_first, only_second = int((right & ~other_right).sum()), int((~right & other_right).sum())
    scores, other_scores = (np.array([_score(each, metric) for each in frames]) for frames in (ones, others))
    t_test = None
    if first.folds or second.folds:
        t_test = corrected_t_test(*_fold_differences(ones, others, metric))
    elif min(len(ones), len(others)) > 1:
        t_test = welch_t_test(scores, other_scores)
    return Comparison(
        first=first.title,
        second=second.title,
        test=first.test if first.test == second.test else f"{first.test}, {second.test}",
        n=len(right),
        metric=metric,
        difference=scores.mean() - other_scores.mean(),
        only_first_right=only_first,
        only_second_right=only_second,
        mcnemar_p=mcnemar([[0, only_first], [only_second, 0]], exact=True).pvalue,
        t_test=t_test,
        different_texts=_different_texts(workspace, [first.run, second.run], [ones[0], others[0]]),
    )


def compare_runs(
    workspace: Workspace, first: str, second: str, metric: str = "macro_f1", *, anyway: bool = False
) -> list[Comparison]:
    """Compare two runs, each with its other seeds, on every pair of test sets that share rows."""
    stored = read_runs(workspace)
    sides = []
    for named in (read_run(workspace, first), read_run(workspace, second)):
        version = version_of(workspace, named)
        if version and (changes := changes_since(workspace, version, list(version.files))):
            say(f"{named.name} was made on {version.version_name}. Since then: {changes}.")
        seeds = [run for run in stored if run.experiment == named.experiment and run.name != named.name]
        sides.append(results_of([named, *sorted(seeds, key=lambda run: run.seed)]))
    pairs = list(product(*sides))
    sharing = [pair for pair in pairs if _share_rows(workspace, *pair)]
    alike = [(one, other) for one, other in sharing if one.test == other.test]
    comparisons = [compare(workspace, one, other, metric) for one, other in alike or sharing or pairs]
    if not anyway and (differing := sum(each.different_texts for each in comparisons)):
        raise UsageError(
            f"The texts of {differing:,} of the {sum(each.n for each in comparisons):,} shared test rows "
            "differ between these runs, so a difference in score may come from the texts and not from the "
            "models. Evaluate both models on the same splits. If the other texts are what you want to test, "
            "such as summaries, give --anyway."
        )
    return comparisons


def corrected_t_test(differences: Array, folds: int) -> TTest:
    """Nadeau and Bengio's: folds share training rows, so the variance gains a test/train term."""
    variance = (1 / len(differences) + 1 / (folds - 1)) * differences.var(ddof=1) if folds > 1 else 0
    if not variance > 1e-20:
        return TTest(over="folds", t=None, degrees_of_freedom=None, p=None)
    from scipy import stats

    t, freedom = differences.mean() / np.sqrt(variance), len(differences) - 1
    return TTest(over="folds", t=t, degrees_of_freedom=freedom, p=2 * stats.t.sf(abs(t), freedom))


def welch_t_test(scores: Array, other_scores: Array) -> TTest:
    if not scores.var() + other_scores.var() > 1e-20:
        return TTest(over="seeds", t=None, degrees_of_freedom=None, p=None)
    from statsmodels.stats.weightstats import ttest_ind

    t, p, freedom = ttest_ind(scores, other_scores, usevar="unequal")
    return TTest(over="seeds", t=t, degrees_of_freedom=freedom, p=p)


def missed_ids(workspace: Workspace, results: Sequence[Scores]) -> list[str]:
    """The ids of the rows that every one of these results gets wrong, with every seed."""
    frames = [frame for result in results for frame in _predictions(workspace, result)]
    missed = [set(frame.index[frame["label"] != frame["predicted"]]) for frame in frames]
    return sorted(set.intersection(*missed)) if missed else []


def _share_rows(workspace: Workspace, one: Scores, other: Scores) -> bool:
    return bool(_predictions(workspace, one)[0].index.isin(_predictions(workspace, other)[0].index).any())


def _different_texts(workspace: Workspace, names: Sequence[str], frames: Sequence[pd.DataFrame]) -> int:
    """Of a run that was copied here without its splits, only the texts' lengths are known."""
    runs = [read_run(workspace, name) for name in names]
    if runs[0].splits_hash == runs[1].splits_hash:
        return 0
    ids, texts = frames[0].index.tolist(), []
    for run in runs:
        if not (version := version_of(workspace, run)):
            return int((frames[0]["characters"] != frames[1]["characters"]).sum())
        texts.append(read_by_id(workspace, version, "text", run.protocol.cv_over or version.test_parts, ids))
    return sum(texts[0][id_] != texts[1][id_] for id_ in ids)


def _predictions(workspace: Workspace, result: Scores) -> list[pd.DataFrame]:
    frames = (read_predictions(workspace, run) for run in result.runs)
    return [frame[frame["test"] == result.test].drop_duplicates("id").set_index("id") for frame in frames]


def _on_shared_rows(
    ones: list[pd.DataFrame], others: list[pd.DataFrame]
) -> tuple[list[pd.DataFrame], list[pd.DataFrame]]:
    shared = ones[0].index.intersection(others[0].index)
    if shared.empty:
        raise UsageError("These runs were tested on no row in common. Compare runs that share a test set.")
    ones, others = [frame.loc[shared] for frame in ones], [frame.loc[shared] for frame in others]
    if differing := int((ones[0]["label"] != others[0]["label"]).sum()):
        raise UsageError(
            f"These runs give {differing:,} of their test rows different true labels. "
            "Evaluate both on splits with the same target and labels."
        )
    return ones, others


def _score(predictions: pd.DataFrame, metric: str) -> float:
    scores = predictions.filter(regex=f"^{PROBABILITY}")
    labels = scores.columns.get_indexer(pd.Index(PROBABILITY + predictions["label"]))
    score = Scorer(labels, scores.to_numpy()).plain_scores()[metric]
    return np.nan if score is None else score


def _fold_differences(ones: list[pd.DataFrame], others: list[pd.DataFrame], metric: str) -> tuple[Array, int]:
    """Both are scored on the folds of the first that has any, for each of its seeds."""
    if ones[0]["fold"].nunique() == 1 and others[0]["fold"].nunique() > 1:
        reversed_differences, folds = _fold_differences(others, ones, metric)
        return -reversed_differences, folds
    differences = [
        _score(one.iloc[rows], metric) - _score(other.iloc[rows], metric)
        for one, other in zip(ones, cycle(others))
        for rows in one.groupby("fold").indices.values()
    ]
    return np.array(differences), ones[0]["fold"].nunique()
