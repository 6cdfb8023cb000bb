import pytest
import torch
from transformers import AutoModelForMaskedLM

from curate.curation.generation.engine import Engine
from curate.curation.generation.pieces import Pieces
from curate.curation.generation.replacement import FillGaps, replace_words
from curate.schemas.generation import AugmentSettings
from curate.text.pretrained.loading import load_model, load_tokenizer
from curate.text.tokens import words
from tests.curation.generation.helpers import article_text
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


def test_a_sentence_can_fall_back_on_fewer_changes():
    pieces = Pieces.by_sentence(article_text(1, 1).lower())
    ((versions,),) = replace_words(Engine(), AlwaysThing(""), [pieces], None, AugmentSettings(name="more"))
    assert [version.count("thing") for version in versions] == [4, 3, 2, 1]
