import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as peer

from curate.baselines.calibration import calibrated, fit_inverse_temperatures, softmax
from curate.modelling.metrics import Scorer, intervals, measure

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def guesses(seed, rows, classes):
    chance = np.random.default_rng(seed)
    labels = chance.integers(classes, size=rows)
    return labels, softmax((chance.normal(size=(rows, classes)) + np.eye(classes)[labels]).round())


def expected_scores(labels, probabilities, weights=None):
    predicted = probabilities.argmax(axis=1)
    scores = {
        "accuracy": peer.accuracy_score(labels, predicted, sample_weight=weights),
        "mcc": peer.matthews_corrcoef(labels, predicted, sample_weight=weights),
    }
    for mean in ("macro", "weighted"):
        values = peer.precision_recall_fscore_support(
            labels, predicted, average=mean, sample_weight=weights, zero_division=0
        )
        scores |= dict(zip([f"{mean}_precision", f"{mean}_recall", f"{mean}_f1"], values, strict=False))
    if len(set(labels)) == probabilities.shape[1]:
        ranked = probabilities[:, 1] if probabilities.shape[1] == 2 else probabilities
        scores["roc_auc"] = peer.roc_auc_score(labels, ranked, multi_class="ovr", sample_weight=weights)
    return scores


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("rows", [1, 3, 7, 200])
def test_every_metric_equals_scikit_learns(rows, classes):
    for seed in range(4):
        labels, probabilities = guesses(seed, rows, classes)
        ours, expected = Scorer(labels, probabilities).plain_scores(), expected_scores(labels, probabilities)
        assert {name: ours[name] for name in expected} == pytest.approx(expected)


def test_a_resample_is_scored_as_scikit_learn_scores_weighted_rows():
    labels, probabilities = guesses(0, 200, 3)
    weights = np.random.default_rng(1).poisson(size=200).astype(float)
    ours, expected = (
        Scorer(labels, probabilities).scores(weights[None]),
        expected_scores(labels, probabilities, weights),
    )
    assert {name: ours[name][0] for name in expected} == pytest.approx(expected)


def test_roc_auc_of_one_class_is_undefined():
    scorer = Scorer(np.array([1, 1]), np.array([[0.2, 0.8], [0.6, 0.4]]))
    assert scorer.plain_scores()["roc_auc"] is None
    assert "roc_auc" not in intervals(scorer, np.arange(2))


def test_the_interval_of_accuracy_is_the_binomial_one():
    scorer = Scorer(*guesses(0, 1000, 2))
    accuracy = scorer.plain_scores()["accuracy"]
    margin = 1.96 * np.sqrt(accuracy * (1 - accuracy) / 1000)
    found = intervals(scorer, np.arange(1000))["accuracy"]
    assert found == pytest.approx((accuracy - margin, accuracy + margin), abs=0.004)


def test_copies_of_test_rows_do_not_narrow_the_interval():
    labels, probabilities = guesses(0, 100, 2)
    copies = np.repeat(np.arange(100), 9)
    once = intervals(Scorer(labels, probabilities), np.arange(100))
    assert intervals(Scorer(labels[copies], probabilities[copies]), copies)["mcc"] == pytest.approx(
        once["mcc"]
    )


def test_scores_by_class_source_length_and_kind_of_fake():
    fake = np.array([0.9, 0.4, 0.2, 0.1])
    rows = pd.DataFrame(
        {
            "label": ["fake", "fake", "authentic", "authentic"],
            "source": ["a", "b", "a", "b"],
            "characters": [99, 100, 5000, 5000],
            "fake_kind": ["satire", "clickbait", None, None],
        }
    ).assign(group=range(4), fold=0, p_fake=fake, p_authentic=1 - fake)
    result = measure(rows, ["authentic", "fake"], model="m", test="test")

    assert result.confusion == [[2, 0], [1, 1]]
    assert dict(result.per_class["fake"]) == pytest.approx(
        {"precision": 1, "recall": 0.5, "f1": 2 / 3, "n": 2}
    )
    assert {each.value: (each.n, each.accuracy) for each in result.slices} == {
        "a": (2, 1),
        "b": (2, 0.5),
        "satire": (1, 1),
        "clickbait": (1, 0),
        "under 100": (1, 1),
        "100-499": (1, 0),
        "2,000 or more": (2, 1),
    }


@pytest.mark.parametrize("distortion", [0.2, 4])
def test_calibration_recovers_true_probabilities_and_keeps_predictions(distortion):
    chance = np.random.default_rng(0)
    logits = chance.normal(size=(6000, 3)) * 1.2
    labels = (logits + chance.gumbel(size=logits.shape)).argmax(axis=1)
    raw = softmax(logits * distortion)
    mended = calibrated(raw, fit_inverse_temperatures(raw, labels))

    assert np.abs(mended - softmax(logits)).mean() < 0.015
    assert (mended.argmax(axis=1) == raw.argmax(axis=1)).all()


def test_a_few_right_answers_do_not_give_certainty():
    raw = np.array([[1.0, 0.0], [0.0, 1.0]] * 3)
    assert 0.7 < calibrated(raw, fit_inverse_temperatures(raw, np.array([0, 1] * 3))).max() < 0.9
