import pytest
from transformers import AutoModelForSequenceClassification

from curate.curation.generation.augment import augment
from curate.curation.generation.contradiction import Contradiction
from curate.curation.generation.summarize import summarize
from curate.curation.generation.translate import translate
from curate.schemas import faults
from curate.schemas.errors import UsageError
from curate.schemas.generation import SummarizeSettings, TranslateSettings
from curate.store.splits import read_split
from curate.text.pretrained.inference import INFERENCE_MODEL
from tests.curation.generation.helpers import add_rows, chat_server, labelled, store_splits, use_generator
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
