import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import cohens_kappa

import curate

SCALE = ["false", "mostly false", "mixed", "mostly true", "true"]


def test_krippendorffs_worked_example_has_his_ordinal_alpha(workspace, real_data):
    report = curate.agreement(workspace, real_data / "data/agreement/cac.raw4raters.csv", ordinal=True)
    assert report.ordinal_alpha.value == pytest.approx(0.815, abs=5e-4)
    assert report.krippendorff_alpha.value == pytest.approx(0.74342, abs=1e-5)
    assert report.ordinal_alpha.low < 0.815 < report.ordinal_alpha.high <= 1


@pytest.mark.parametrize("weights", ["linear", "quadratic"])
def test_weighted_kappa_equals_scikit_learns_when_a_rating_is_never_chosen(workspace, weights):
    chance = np.random.default_rng(0)
    steps = (chance.integers(0, 4, (200, 1)) + chance.integers(-1, 2, (200, 3))).clip(0, 3)
    places = np.array([0, 1, 3, 4])[steps]
    answers = pd.DataFrame(np.array(SCALE)[places], columns=["north", "south", "west"])
    expected = cohen_kappa_score(places[:, 0], places[:, 1], labels=range(5), weights=weights)
    two = curate.agreement(workspace, answers[["north", "south"]], order=SCALE, weights=weights)
    assert two.weighted_kappa.value == pytest.approx(expected)
    table = np.histogram2d(places[:, 0], places[:, 1], bins=range(6))[0]
    assert two.weighted_kappa.standard_error == pytest.approx(
        cohens_kappa(table, wt=weights).std_kappa, rel=0.01
    )
    three = curate.agreement(workspace, answers, order=",".join(SCALE), weights=weights)
    assert three.pairs[0].weighted_kappa == pytest.approx(expected)
    of_pairs = np.mean([pair.weighted_kappa for pair in three.pairs])
    assert three.weighted_kappa.value == pytest.approx(of_pairs, abs=0.005)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ordinal": True}, "--order"),
        ({"order": SCALE[1:]}, "no place for 'false'"),
        ({"order": SCALE * 2}, "twice"),
    ],
)
def test_an_order_is_never_guessed(workspace, options, message):
    with pytest.raises(curate.UsageError, match=message):
        curate.agreement(workspace, pd.DataFrame({"item": range(5), "a": SCALE, "b": SCALE}), **options)
