import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.svm import SVC, LinearSVC

from curate.baselines import presets
from curate.baselines.boundary import best_boundary
from curate.baselines.classic import load_estimator, save_estimator
from curate.baselines.cleaning import clean
from curate.baselines.corpus import as_texts, take
from curate.baselines.model import Examples, TrainingData
from curate.baselines.registry import STACKED, build_model, changed_settings, find_model, list_models
from curate.schemas.errors import UsageError
from curate.schemas.runs import DEFAULT_MODEL
from curate.text.normalise import normalise
from tests.baselines.corpora import COMMON, LABELS, TOPICS, WORDS, rows

COMBINED = [spec.name for spec in list_models() if isinstance(spec.settings, presets.Classifier)]
SMALL = {"trees": 8, "meta_trees": 8, "meta_folds": 2, "bits": 14}


def examples(frame, classes):
    labels = np.array([classes.index(label) for label in frame["label"]])
    return Examples(as_texts(frame["text"].tolist()), labels, np.arange(len(frame)))


def data_of(classes, size=72, noise=0.0):
    return TrainingData(
        classes,
        examples(rows(size, classes, noise=noise), classes),
        examples(rows(60, classes, prefix="val"), classes),
    )


@pytest.fixture(scope="module")
def data_sets():
    return [data_of(LABELS), data_of(TOPICS)]


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    from tests.tiny_models import tiny_checkpoint

    vocabulary = [*COMMON, *(word for words in WORDS.values() for word in words)]
    return tiny_checkpoint(tmp_path_factory.mktemp("encoder"), vocabulary, architecture="electra")


def small(name, checkpoint):
    fields = type(find_model(name).settings).model_fields
    return {key: value for key, value in {**SMALL, "checkpoint": checkpoint}.items() if key in fields}


@pytest.mark.parametrize("name", COMBINED)
def test_every_model_beats_the_majority_floor_on_labels_and_topics(name, data_sets, checkpoint):
    for data in data_sets:
        model = build_model(name, small(name, checkpoint))
        model.fit(data)
        probabilities = model.probabilities(data.val.texts)
        assert probabilities.sum(axis=1) == pytest.approx(1, abs=1e-5)
        assert (probabilities.argmax(axis=1) == data.val.labels).mean() > 1 / len(data.classes) + 0.1


@pytest.mark.parametrize(
    "name",
    [
        *(f"{classifier}-word" for classifier in presets.CLASSIFIERS),
        *(DEFAULT_MODEL, "nb-embed", "svm-embed", f"{STACKED}svm-char", "majority", "content-blind"),
    ],
)
def test_a_loaded_model_gives_the_same_probabilities(name, data_sets, checkpoint, tmp_path):
    model, loaded = (build_model(name, small(name, checkpoint)) for _ in range(2))
    model.fit(data_sets[1])
    model.save(tmp_path)
    loaded.load(tmp_path)
    texts = list(data_sets[1].val.texts)
    assert loaded.probabilities(texts) == pytest.approx(model.probabilities(texts), abs=1e-6)


def test_rows_that_teach_a_classifier_nothing_get_a_message():
    alike = examples(rows(8).assign(text="the same"), LABELS)
    with pytest.raises(UsageError, match="AdaBoost cannot learn from these 8 rows"):
        build_model("adaboost-word", {}).fit(TrainingData(LABELS, alike, alike))


def test_frozen_embeddings_report_unknown_tokens(checkpoint):
    model = build_model("svm-embed", {"checkpoint": checkpoint})
    assert model.diagnostics(["আজ কাল", "zzz qqq"])["unknown_share"] == pytest.approx(0.5)


def test_a_saved_model_that_would_run_code_is_refused(tmp_path):
    save_estimator({"hook": print}, tmp_path / "model.skops")
    with pytest.raises(UsageError, match="was not loaded"):
        load_estimator(tmp_path / "model.skops")


@pytest.mark.parametrize("name", ["svm-char", DEFAULT_MODEL])
@pytest.mark.parametrize("cost", [0.1, 10])
def test_the_svm_finds_scikit_learns_solution(name, cost):
    frame = rows(300, noise=0.4)
    train = examples(frame[(frame["label"] == "fake") | (frame.index < 80)], LABELS)
    model = build_model(name, {"C": cost} | ({"rare_margin": 0} if name == DEFAULT_MODEL else {}))
    model.fit(TrainingData(LABELS, train, train))
    matrix = model.space.weights.matrix(model.space.counts(train.texts))
    peer = LinearSVC(C=cost, class_weight="balanced", max_iter=10_000).fit(matrix, train.labels)
    odds = np.diff(np.log(model.probabilities(train.texts))).ravel()
    assert odds / 2 == pytest.approx(peer.decision_function(matrix), abs=0.1)


@pytest.mark.parametrize(("common", "rare"), [LABELS, LABELS[::-1]])
def test_the_default_gives_a_rare_class_the_wider_margin(common, rare):
    train = examples(rows(170, (*[common] * 16, rare)), LABELS)
    odds = []
    for changes in ({}, {"rare_margin": 0}):
        model = build_model(DEFAULT_MODEL, changes)
        model.fit(TrainingData(LABELS, train, train))
        odds.append(np.diff(np.log(model.probabilities(train.texts))).ravel())
    # A sixteenth of the rows gets twice the margin, which moves the boundary by a third.
    assert (odds[0] - odds[1]) / 2 == pytest.approx(1 / 3 if rare == "fake" else -1 / 3, abs=1e-5)


def test_the_default_finds_the_few_fakes_of_a_small_uneven_set():
    train = examples(rows(270, (*["authentic"] * 8, "fake"), noise=0.6), LABELS)
    val = examples(rows(200, LABELS, noise=0.6, prefix="val"), LABELS)
    model = build_model(DEFAULT_MODEL, {})
    model.fit(TrainingData(LABELS, train, val))
    predicted = model.probabilities(val.texts).argmax(axis=1)
    # Three in ten rows are worded like the other class, so no model finds more than seven.
    assert [(predicted[val.labels == code] == code).mean() for code in (0, 1)] == pytest.approx(
        [0.7, 0.7], abs=0.1
    )


def test_the_boundary_lies_midway_between_even_classes_and_spares_a_common_one():
    scores, labels = np.array([-3, -2, -1, -1, 0, 1.0]), np.arange(6) // 3
    assert best_boundary(scores, labels, np.array([50, 50])) == pytest.approx(-1)
    assert best_boundary(scores, labels, np.array([90, 10])) > -0.7
    # With a weak signal, even the typical fake is more often authentic.
    assert best_boundary(scores + 1.5 * (labels == 0), labels, np.array([95, 5])) > 0.5
    assert best_boundary(np.zeros(6), labels, np.array([90, 10])) is None


def test_a_few_validation_rows_or_one_large_group_do_not_place_the_boundary():
    train = examples(rows(270, (*["authentic"] * 8, "fake"), noise=0.6), LABELS)
    one_group = replace(train, groups=np.where(train.labels, 0, train.groups + 1))

    def intercept(train, val_rows, **changes):
        model = build_model(DEFAULT_MODEL, changes)
        model.fit(TrainingData(LABELS, train, take(train, np.array(val_rows, int))))
        return model.intercepts[0]

    assert intercept(train, [0, 8, 17, 26]) == intercept(train, [])
    by_the_rule = (8**0.25 - 1) / (8**0.25 + 1)
    assert intercept(one_group, []) - intercept(one_group, [], rare_margin=0) == pytest.approx(by_the_rule)


def test_augmented_copies_change_neither_the_defaults_weights_nor_its_margins():
    train = examples(rows(170, (*["authentic"] * 16, "fake")), LABELS)
    picked = np.concatenate([np.arange(len(train)), np.flatnonzero(train.labels).repeat(2)])
    with_copies = replace(take(train, picked), augmented=np.arange(len(picked)) >= len(train))
    plain, augmented, even = (build_model(DEFAULT_MODEL, changes) for changes in ({}, {}, {"rare_margin": 0}))
    plain.fit(TrainingData(LABELS, train, train))
    for model in (augmented, even):
        model.fit(TrainingData(LABELS, with_copies, train))
    assert np.array_equal(augmented.space.weights.idf, plain.space.weights.idf)
    assert augmented.intercepts - even.intercepts == pytest.approx(1 / 3)


@pytest.mark.parametrize("gamma", ["scale", 0.3])
def test_the_kernel_svm_finds_scikit_learns_solution(gamma):
    data = data_of(TOPICS, 150, noise=0.4)
    model = build_model("svm-rbf-word", {"gamma": gamma})
    model.fit(data)
    train, val = (
        model.space.weights.matrix(model.space.counts(part.texts)) for part in (data.train, data.val)
    )
    peer = SVC(gamma=gamma).fit(train.toarray(), data.train.labels)
    assert model.estimator.decision_function(val) == pytest.approx(
        peer.decision_function(val.toarray()), abs=0.01
    )


@pytest.mark.parametrize("name", [DEFAULT_MODEL, "svm-char", "logreg-word", "nb-char"])
def test_linear_models_name_the_words_that_weighed_most(name, data_sets):
    for data in data_sets:
        model = build_model(name, {})
        model.fit(data)
        text = " ".join([*COMMON[:3], *(WORDS[label][1] for label in data.classes)])
        codes = range(len(data.classes))
        assert model.top_features([text] * len(codes), codes, 1) == [
            [WORDS[label][1]] for label in data.classes
        ]


@pytest.mark.parametrize(
    ("name", "key", "typed", "value"),
    [
        *(("svm-word", "words", typed, (1, 3)) for typed in ("1-3", "1,3", "1, 3", [1, 3])),
        *(("svm-char", "words", typed, (2, 2)) for typed in ("2", 2, "2-2")),
        ("svm-char", "C", "1e-2", 0.01),
        ("forest-word", "vocabulary", "None", None),
        ("svm-rbf-word", "gamma", "0.5", 0.5),
        ("nb-word", "clean", "yes", True),
        ("xlmr-cnn", "widths", "2,3", (2, 3)),
    ],
)
def test_settings_are_read_as_people_type_them(name, key, typed, value):
    assert getattr(changed_settings(find_model(name), {key: typed}), key) == value


@pytest.mark.parametrize(
    "change", [{"C": "-1"}, {"C": "inf"}, {"C": "high"}, {"chars": "5-3"}, {"chars": "none"}, {"depth": 1}]
)
def test_a_wrong_setting_is_named(change):
    with pytest.raises(UsageError, match=next(iter(change))):
        changed_settings(find_model("svm-char"), change)


def test_a_misspelt_model_gets_a_suggestion():
    with pytest.raises(UsageError, match="Did you mean svm-char"):
        find_model("svm_char")


def test_every_search_value_is_a_valid_setting():
    for spec in list_models():
        for key, values in spec.search.items():
            assert [getattr(changed_settings(spec, {key: value}), key) for value in values] == list(values)


def test_models_are_listed_without_heavy_libraries():
    code = "import sys; from curate.baselines.registry import list_models; list_models(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"torch", "sklearn", "numba"} & set(loaded.split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ডা. রহমান বললেন:\nটিকা নিন! 😀 #Covid ৫০ জন।", "ডাক্তার রহমান বললেন টিকা নিন ৫০ জন"),
        ("সে খেলো লুডো. ঠান্ডা.", "সে খেলো লুডো ঠান্ডা"),
        ("او می\u200cرود، OK؟", "او می\u200cرود"),
        ("Café: 5 dead!", "Café 5 dead"),
    ],
)
def test_study_bs_cleaning(text, expected):
    assert clean(normalise(text)) == expected
