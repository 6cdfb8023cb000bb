import pytest
import torch
from transformers import AutoModelForMaskedLM

from curate.curation.generation import checks
from curate.curation.generation.augment import augment
from curate.curation.generation.engine import Engine
from curate.curation.generation.pieces import Pieces
from curate.curation.generation.replacement import FillGaps, replace_words
from curate.schemas import faults
from curate.schemas.generation import AugmentSettings
from curate.store.splits import read_split
from curate.text.normalise import normalise
from curate.text.pretrained.loading import load_model, load_tokenizer
from curate.text.tokens import words
from tests.curation.generation.helpers import article_text, chat_server, store_splits
from tests.tiny_models import tiny_checkpoint


class AlwaysThing(FillGaps):
    def __call__(self, batch):
        return [[("not", 0.9), ("five", 0.8), ("Paris", 0.7), ("thing", 0.6)] for _ in batch]


def replaced(text, **options):
    settings = AugmentSettings(name="more", **options)
    return [
        " ".join(versions[0] for versions in copy)
        for copy in replace_words(Engine(), AlwaysThing(""), [Pieces.by_sentence(text)], None, settings)
    ]


@pytest.mark.parametrize(("text", "changed"), [(article_text(1, 1), 4), (article_text(1, 10), 10)])
def test_three_words_in_ten_are_replaced_ten_at_most_and_the_seed_says_which(text, changed):
    text = text.lower()
    first, second = replaced(text, copies=2)
    assert first.count("thing") == second.count("thing") == changed
    assert "thing thing" not in first
    assert replaced(text) == [first] != replaced(text, seed=1) != [second] != [first]


def test_numbers_units_negations_names_and_parts_of_words_are_left_alone():
    text = "In Dhaka 40 people don't know #floods @desk well-known example.org never twelve today"
    assert set(replaced(text, copies=5, word_share=0.5)) == {text.replace("don't know", "don't thing")}


@pytest.mark.parametrize("architecture", ["bert", "electra", "xlm-roberta", "distilbert", "albert"])
def test_proposals_are_those_of_the_whole_model(tmp_path, architecture):
    folder = tiny_checkpoint(tmp_path, [article_text(1, 5), "নদী নৌকা"], architecture, initializer_range=0.5)
    gaps = [
        ("river ", "market", " council."),
        ("", "bridge", " school, river harbour"),
        ("river ", "নদী", ""),
    ]
    tokenizer, model = load_tokenizer(folder), load_model(folder, AutoModelForMaskedLM)
    for (before, word, after), proposals in zip(
        gaps, FillGaps(folder, full_precision=True)(gaps), strict=True
    ):
        ids = tokenizer(f"{before}[MASK]{after}", return_tensors="pt").input_ids
        with torch.no_grad():
            ranked = model(ids).logits[ids == tokenizer.mask_token_id][0].argsort(descending=True)
        known = tokenizer.convert_ids_to_tokens(ranked.tolist())
        alike = [token for token in known if words(token) == [token] and token.isascii() == word.isascii()]
        assert [proposal for proposal, _ in proposals] == alike[:8]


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


def test_a_sentence_can_fall_back_on_fewer_changes():
    pieces = Pieces.by_sentence(article_text(1, 1).lower())
    ((versions,),) = replace_words(Engine(), AlwaysThing(""), [pieces], None, AugmentSettings(name="more"))
    assert [version.count("thing") for version in versions] == [4, 3, 2, 1]
