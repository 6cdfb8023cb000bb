import numpy as np
import pytest

from curate.baselines.registry import build_model
from curate.schemas.errors import UsageError
from tests.baselines.neural.material import LABELS, TOPICS, training_data

POSTS = {
    "health": "হাসপাতালে ডেঙ্গু রোগীর সংখ্যা বাড়ছে, বলছেন চিকিৎসকেরা",
    "politics": "সংসদ নির্বাচনে বিরোধী দলের জয়, নতুন প্রধানমন্ত্রীর শপথ কাল",
    "religion": "مسلمانان در مسجد نماز خواندند و دعا کردند",
}


def test_the_real_model_finds_topics_in_other_languages_and_survives_saving(tmp_path):
    fitted, loaded = (build_model("zero-shot", {}) for _ in range(2))
    fitted.fit(training_data(TOPICS))
    fitted.save(tmp_path)
    loaded.load(tmp_path)
    probabilities = loaded.probabilities(list(POSTS.values()))
    assert [TOPICS[best] for best in probabilities.argmax(1)] == list(POSTS)
    assert probabilities.sum(1) == pytest.approx(np.ones(3))
    assert loaded.probabilities([]).shape == (0, 3)


@pytest.mark.parametrize(
    ("settings", "classes", "expected"),
    [
        ({"hypotheses": "fake: Said: no. | authentic: Yes."}, LABELS, ["Yes.", "Said: no."]),
        ({"hypotheses": {"fake": "No."}}, LABELS, ["This is a serious news report.", "No."]),
        ({"template": "It is {}."}, LABELS, ["It is authentic.", "It is fake."]),
        ({"hypotheses": {"1": "Other."}}, ("1", "pop_art"), ["Other.", "This text is about pop art."]),
    ],
)
def test_each_class_gets_its_hypothesis(settings, classes, expected):
    assert build_model("zero-shot", settings).settings.hypotheses_of(classes) == expected


@pytest.mark.parametrize(
    ("settings", "classes", "message"),
    [
        ({"hypotheses": "It is fake."}, LABELS, "CLASS: SENTENCE"),
        ({"hypotheses": "fkae: No."}, LABELS, "'fkae', which is no class"),
        ({"template": "About it."}, TOPICS, "where the name of the class goes"),
        ({}, ("0", "1"), "'0' tells a zero-shot model nothing"),
    ],
)
def test_hypotheses_that_cannot_work_are_refused(settings, classes, message):
    with pytest.raises(UsageError, match=message):
        build_model("zero-shot", settings).settings.hypotheses_of(classes)
