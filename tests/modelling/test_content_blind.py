import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from curate.modelling.content_blind import FEATURE_NAMES, features
from curate.modelling.logistic import fit, out_of_fold, spread_sample


def seen(text):
    return {FEATURE_NAMES[column] for column in np.flatnonzero(features([text])[0])} - {"length"}


def test_words_are_invisible():
    assert (features(["কলম বই, খাতা!"]) == features(["pen of, lamp!"])).all()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ন\u09df", {"nukta letters as one code point"}),
        ("ন\u09af\u09bc", {"nukta letters as two code points"}),
        ("ক\u09c7\u09be", {"vowels in two parts"}),
        ("\u0643تاب", {"Arabic kaf and yeh"}),
        ("\u06a9تاب", set()),
        ("a  b", {"two spaces in a row"}),
        ("৫ ۵", {"Bengali digits", "Persian digits"}),
        ("a 😀 b", {"emoji"}),
        ("[a", {"[ (left square bracket)", "an opening bracket"}),
        ("", set()),
    ],
)
def test_encoding_and_typing_are_visible(text, expected):
    assert seen(text) == expected


@given(st.lists(st.text(st.sampled_from(" .!?\n,[x\u09c7\u09be\ud800€"), max_size=20), max_size=6))
def test_a_row_does_not_depend_on_its_neighbours(texts):
    assert features(texts).tolist() == [features([text])[0].tolist() for text in texts]


def test_the_fit_equals_scikit_learns():
    rng = np.random.default_rng(0)
    matrix = rng.integers(0, 2, (600, 8), np.uint8)
    labels = np.where(matrix[:, 0] + matrix[:, 1] + rng.normal(size=600) > 1.8, "fake", "authentic")
    expected = LogisticRegression(class_weight="balanced").fit(matrix, labels).predict_proba(matrix)
    assert fit(matrix, labels).probabilities(matrix) == pytest.approx(expected, abs=0.01)


def test_many_classes_and_one_that_a_fold_lacks():
    texts = ["a!", "a?", "a;"] * 20 + ["a$"]
    codes = np.array([0, 1, 2] * 20 + [3])
    probabilities = out_of_fold(features(texts), codes, np.arange(len(codes)) % 5)
    assert (probabilities.argmax(axis=1) == codes)[:-1].all()
    assert probabilities.sum(axis=1) == pytest.approx(1)


def test_a_sample_keeps_a_rare_class_whole():
    codes = np.array([0] * 1000 + [1] * 10)
    assert np.bincount(codes[spread_sample(codes, 100)]).tolist() == [90, 10]
