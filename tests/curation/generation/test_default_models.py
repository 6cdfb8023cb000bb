"""The real models of `replace` and of the checks. They are in one file so that each loads once."""

import pytest
from transformers import AutoModelForSequenceClassification

from curate.curation.generation import checks
from curate.curation.generation.augment import augment
from curate.curation.generation.contradiction import Contradiction
from curate.curation.generation.summarize import summarize
from curate.curation.generation.translate import translate
from curate.schemas import faults
from curate.schemas.errors import UsageError
from curate.schemas.generation import AugmentSettings, SummarizeSettings, TranslateSettings
from curate.store.splits import read_split
from curate.text.normalise import normalise
from curate.text.pretrained.inference import INFERENCE_MODEL
from curate.text.tokens import words
from tests.curation.generation.helpers import add_rows, chat_server, labelled, store_splits, use_generator
from tests.tiny_models import tiny_checkpoint


def test_the_default_model_replaces_whole_words_in_each_language(workspace):
    bengali = "কৃষকদের জন্য সরকার একটি নতুন প্রকল্প শুরু করেছে এবং এতে ৫০ জন আছেন বলে জানা গেছে।"
    persian = "دولت برای کشاورزان یک برنامه جدید را آغاز کرده است و ۵۰ نفر در این طرح کار می‌کنند."
    store_splits(workspace, [normalise(bengali), normalise(persian)], lang=None)
    assert len(augment(workspace, AugmentSettings(name="more", copies=2)).by_label) == 2
    texts = read_split(workspace, "more", "train").set_index("id")
    for parent, copy in texts[["parent_id", "text"]].dropna().to_numpy():
        pairs = zip(words(texts["text"][parent]), words(copy), strict=True)
        changes = [(old, new) for old, new in pairs if old != new]
        assert 1 <= len(changes) <= 6
        assert all(checks.script_shares(old) == checks.script_shares(new) for old, new in changes)
        assert copy == normalise(copy)


def test_the_encoder_catches_a_drift_that_shared_words_do_not(workspace):
    replies = {
        "The minister opened a new school.": "A new school was opened by the minister.",
        "Doctors found that the water is safe to drink.": "Pirates found that the gold is hard to carry.",
    }
    store_splits(workspace, list(replies))
    assert all(checks.fault(*pair) is None for pair in replies.items())
    with chat_server(lambda text, _: replies[text]) as chat:
        report = augment(workspace, chat.settings(meaning_model="auto"))
    assert report.dropped[faults.DRIFTS] == 1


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
    use_generator(monkeypatch, translations.get)
    add_rows(workspace, labelled(translations))
    report = translate(workspace, TranslateSettings(source="news", to="bn"))
    assert (report.name, report.labels, report.dropped) == (
        "news-bn",
        {"authentic": 1},
        {faults.CONTRADICTS: 1},
    )


def test_a_summary_that_says_the_opposite_gives_way_to_an_extract(workspace, monkeypatch):
    fish, rice = (f"The price of {food} rose this week at the market." for food in ("fish", "rice"))
    summaries = {fish: "The price of fish fell.", rice: "The price of rice rose."}
    use_generator(monkeypatch, lambda chunk: summaries.get(chunk, chunk))
    store_splits(workspace, [f"{opening} Traders blame a storm." for opening in summaries])
    (flagged,) = summarize(workspace, SummarizeSettings(name="s", method="chunked", max_tokens=22)).flagged
    assert (flagged.text, flagged.reason) == (summaries[fish], "contradicts its original")
    of_fish, of_rice = read_split(workspace, "s", "train")["text"]
    assert "fell" not in of_fish
    assert of_rice == f"{summaries[rice]} Traders blame a storm."


def test_a_model_of_another_task_is_refused(tmp_path):
    folder = tiny_checkpoint(tmp_path, ["a b"], head=AutoModelForSequenceClassification)
    with pytest.raises(UsageError, match="no class named contradiction"):
        Contradiction(folder)([("a", "b")])
