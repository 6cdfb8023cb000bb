import pandas as pd
import pytest

import curate
from tests.baselines.corpora import AUTHENTIC, FAKE, store_splits, store_with_wrong_test_labels


def test_results_come_as_frames(workspace):
    store_splits(workspace, noise=0.4)
    found = curate.evaluate(workspace, model=["nb-word", "svm-word"], set={"C": 2}).to_frame()
    first, second = found["run"][:2]

    assert found["model"].tolist() == ["nb-word", "svm-word (C=2.0)", "majority", "content-blind"]
    assert set(curate.runs(workspace).to_frame()["run"]) == set(found["run"])
    assert curate.compare(workspace, first, second).to_frame()["n"].tolist() == [30]
    assert curate.models("svm-char").to_frame()["name"].tolist() == ["svm-char"]
    for wrong in ({"cv": 1}, {"set": "C"}, {"seeds": 0}, {"model": "bert"}):
        with pytest.raises(curate.UsageError):
            curate.evaluate(workspace, **wrong)


def test_predict_takes_texts_a_frame_or_a_path_and_gives_a_row_for_each(workspace, run, tmp_path):
    frame = pd.DataFrame({"Title": [FAKE, None, AUTHENTIC], "likes": [1, 2, 3]}, index=[7, 7, 9])
    frame.to_csv(tmp_path / "posts.csv", index=False)

    texts, records = [FAKE, "", AUTHENTIC], frame.to_dict("records")
    for given in (frame, frame["Title"], texts, records, tmp_path / "posts.csv"):
        assert curate.predict(workspace, given)["predicted"].fillna("").tolist() == ["fake", "", "authentic"]
    assert curate.predict(workspace, frame)[frame.columns].equals(frame)
    assert list(curate.predict(workspace, FAKE).columns) == list(curate.predict(workspace, [FAKE]).columns)
    assert curate.predict(workspace, [])["predicted"].empty
    with pytest.raises(curate.UsageError, match="a list of texts"):
        curate.predict(workspace, [1, 2])


def test_a_model_that_loses_to_a_floor_is_said_to_lose(workspace):
    store_with_wrong_test_labels(workspace)
    for result in (curate.evaluate(workspace), curate.runs(workspace)):
        assert "default loses to the" in repr(result)
        assert "(macro F1 0.000 against" in result.lost_to_a_floor[0]
