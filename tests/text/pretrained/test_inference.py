import pytest
import torch
from transformers import AutoModelForSequenceClassification

from curate.text.pretrained.inference import inference_logits
from curate.text.pretrained.loading import load_model, load_tokenizer
from tests.tiny_models import tiny_checkpoint

PAIRS = [("the fox ran", "a fox"), ("a hen " * 20, "the fox ran"), ("the", "hen")]
DISTANCES = {
    "relative_attention": True,
    "share_att_key": True,
    "position_buckets": 16,
    "pos_att_type": ["p2c", "c2p"],
}


@pytest.mark.parametrize(("architecture", "config"), [("bert", {}), ("deberta-v2", DISTANCES)])
def test_a_checkpoint_in_float16_gives_the_logits_of_transformers(
    tmp_path, monkeypatch, architecture, config
):
    monkeypatch.setattr("curate.text.pretrained.deberta.to_eight_bits", lambda *_: None)
    kind = AutoModelForSequenceClassification
    folder = tiny_checkpoint(
        tmp_path, map(" ".join, PAIRS), architecture, kind, initializer_range=0.5, **config
    )
    load_model(folder, kind).half().save_pretrained(folder)
    model, tokenizer = load_model(folder, kind), load_tokenizer(folder)
    with torch.no_grad():
        expected = torch.cat(
            [model(**tokenizer(*pair, return_tensors="pt")).logits for pair in PAIRS]
        ).numpy()
    assert inference_logits(folder, PAIRS) == pytest.approx(expected, abs=1e-3)


def test_a_pair_in_eight_bits_does_not_depend_on_the_others(tmp_path):
    kind = AutoModelForSequenceClassification
    folder = tiny_checkpoint(tmp_path, map(" ".join, PAIRS), "deberta-v2", kind, **DISTANCES)
    assert inference_logits(folder, PAIRS)[2:].tolist() == inference_logits(folder, PAIRS[2:]).tolist()
