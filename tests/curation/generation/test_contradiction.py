import pytest
from transformers import AutoModelForSequenceClassification

from curate.curation.generation.augment import augment
from curate.curation.generation.contradiction import Contradiction
from curate.curation.generation.seq2seq import Seq2Seq
from curate.curation.generation.translate import translate
from curate.schemas import faults
from curate.schemas.errors import UsageError
from curate.schemas.generation import TranslateSettings
from curate.store.splits import read_split
from curate.text.pretrained.inference import INFERENCE_MODEL
from tests.curation.generation.helpers import add_rows, chat_server, labelled, store_splits
from tests.tiny_models import tiny_checkpoint


def test_a_rewording_that_reverses_one_sentence_is_dropped(workspace):
    replies = {
        "The market opened. The price of fish rose.": "The market opened. The price of fish fell.",
        "The crash killed 4 passengers and injured 23.": "The crash killed 23 travellers and hurt 4.",
        "The river flooded the village.": "The village was flooded by the river.",
    }
    store_splits(workspace, list(replies))
    with chat_server(lambda text, _: replies[text]) as chat:
        report = augment(workspace, chat.settings(contradiction_model=INFERENCE_MODEL))
    assert report.dropped[faults.CONTRADICTS] >= 1
    assert read_split(workspace, "more", "train")["text"].tolist()[3:] == [
        replies["The river flooded the village."]
    ]


def test_a_translation_that_says_the_opposite_is_dropped(workspace, monkeypatch):
    translations = {"The price of fish rose.": "মাছের দাম কমেছে।", "The river flooded.": "নদীতে বন্যা হয়েছে।"}
    monkeypatch.setattr(
        Seq2Seq, "__call__", lambda _, batch: [{"texts": [translations[text]]} for (text,) in batch]
    )
    add_rows(workspace, labelled(translations))
    report = translate(workspace, TranslateSettings(source="news", to="bn"))
    assert (report.name, report.labels, report.dropped) == (
        "news-bn",
        {"authentic": 1},
        {faults.CONTRADICTS: 1},
    )


def test_a_model_of_another_task_is_refused(tmp_path):
    folder = tiny_checkpoint(tmp_path, ["a b"], head=AutoModelForSequenceClassification)
    with pytest.raises(UsageError, match="no class named contradiction"):
        Contradiction(folder)([("a", "b")])
