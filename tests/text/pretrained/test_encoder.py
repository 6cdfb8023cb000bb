import copy
import json

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import save_file
from transformers import AutoModelForSequenceClassification

from curate.schemas.errors import UsageError
from curate.text.pretrained.batches import length_batches, pad, token_shares, tokenise
from curate.text.pretrained.devices import best_device, suits_eight_bits
from curate.text.pretrained.eight_bit import EightBitLinear, to_eight_bits
from curate.text.pretrained.embedding import embed, embedding_shares
from curate.text.pretrained.encoder import Encoder
from curate.text.pretrained.loading import load_model, load_tokenizer
from curate.text.pretrained.packed import MODEL_TYPES
from tests.tiny_models import tiny_checkpoint, tiny_tokenizer

TEXTS = ["মুরগির হামলায় শেয়াল নিহত", "", "the fox " * 20, "خبر می‌رود", "the"]
DEVICE, CPU = best_device(), torch.device("cpu")
needs_avx2 = pytest.mark.skipif(not suits_eight_bits(CPU), reason="The 8-bit kernel is for AVX2.")


def relative_error(found, expected):
    return float((found.detach().float().cpu() - expected.detach()).norm() / expected.detach().norm())


def encoder_and_reference(folder, architecture, dtype, **config):
    checkpoint = tiny_checkpoint(
        folder, TEXTS, architecture, AutoModelForSequenceClassification, initializer_range=0.2, **config
    )
    reference = load_model(checkpoint, AutoModelForSequenceClassification)
    encoder = Encoder(copy.deepcopy(reference), load_tokenizer(checkpoint), 64, DEVICE, dtype).eval()
    encoder.round_weights()
    return encoder, reference


def batch_of(encoder, rows):
    return [tensor.to(DEVICE) for tensor in encoder.batch(rows)]


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.bfloat16, 0.08)])
@pytest.mark.parametrize("architecture", [*MODEL_TYPES, "distilbert", "albert"])
def test_outputs_and_gradients_equal_those_of_transformers(tmp_path, architecture, dtype, tolerance):
    encoder, reference = encoder_and_reference(tmp_path, architecture, dtype)
    rows = tokenise(encoder.tokenizer, TEXTS, 64)
    ids, mask = pad(rows, encoder.tokenizer.pad_token_id)
    expected = reference(input_ids=ids, attention_mask=mask, output_hidden_states=True)

    states, lengths = encoder.states(*batch_of(encoder, rows))
    assert lengths.tolist() == [len(row) for row in rows]
    assert relative_error(states[:, : ids.shape[1]], expected.hidden_states[-1] * mask[..., None]) < tolerance

    logits = encoder.logits(*batch_of(encoder, rows))
    assert relative_error(logits, expected.logits) < tolerance
    gradients = [
        torch.cat(
            [part.flatten() for part in torch.autograd.grad(output[:, 0].sum(), list(model.parameters()))]
        )
        for output, model in ((logits, encoder), (expected.logits, reference))
    ]
    assert relative_error(*gradients) < tolerance


@pytest.mark.parametrize("dropout", ["hidden_dropout_prob", "attention_probs_dropout_prob"])
def test_dropout_spreads_outputs_as_in_transformers(tmp_path, dropout):
    rates = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0, dropout: 0.1}
    encoder, reference = encoder_and_reference(tmp_path, "bert", torch.bfloat16, **rates)
    rows = tokenise(encoder.tokenizer, TEXTS[:1] * 500, 64)
    found = encoder.train().states(*batch_of(encoder, rows))[0][:, : len(rows[0])].float()
    expected = reference.train().base_model(pad(rows, 1)[0]).last_hidden_state
    assert relative_error(found.mean(0), expected.mean(0)) < 0.05
    assert relative_error(found.std(0), expected.std(0)) < 0.1


def test_texts_are_normalised_before_the_tokenizer():
    tokenizer = tiny_tokenizer(TEXTS)
    one_letter, two_letters = tokenise(tokenizer, ["শে\u09dfাল", "শে\u09af\u09bcাল"], 8)
    assert one_letter.tolist() == two_letters.tolist()
    assert tokenizer.unk_token_id not in one_letter


def test_a_special_token_in_a_text_stays_text():
    tokenizer = tiny_tokenizer(TEXTS)
    (row,) = tokenise(tokenizer, ["the [SEP] [PAD] fox"], 16)
    assert not {tokenizer.sep_token_id, tokenizer.pad_token_id} & set(row[:-1].tolist())


def test_unknown_and_truncated_shares():
    texts = ["the fox", "the wolf", "the " * 6, "fox " * 7]
    assert token_shares(tiny_tokenizer(TEXTS), texts, 8) == {"unknown_share": 1 / 17, "truncated_share": 0.25}


@given(st.lists(st.integers(0, 50)), st.integers(1, 120), st.booleans())
def test_each_row_is_in_one_batch_within_the_budget(lengths, budget, padded):
    batches = length_batches(lengths, budget, padded=padded)
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    for sizes in (np.array(lengths)[batch] for batch in batches):
        assert len(sizes) == 1 or (sizes.max() * len(sizes) if padded else sizes.sum()) <= budget


@pytest.mark.parametrize("architecture", ["bert", "distilbert"])
def test_an_embedding_is_the_mean_of_the_tokens(tmp_path, architecture, monkeypatch):
    monkeypatch.setattr("curate.text.pretrained.embedding.TEXTS_AT_ONCE", 3)
    checkpoint = tiny_checkpoint(tmp_path, TEXTS, architecture)
    model, done = load_model(checkpoint), []
    vectors = embed(TEXTS, checkpoint, advance=done.append)
    for vector, row in zip(vectors, tokenise(load_tokenizer(checkpoint), TEXTS, 128), strict=True):
        mean = model(torch.tensor(row)[None]).last_hidden_state[0].mean(0).detach()
        assert vector == pytest.approx((mean / mean.norm()).numpy(), abs=0.01)
    assert sum(done) == len(TEXTS)
    assert embed([], checkpoint).shape == (0, 32)
    assert embedding_shares(TEXTS, checkpoint, max_tokens=16)["truncated_share"] == 0.2


def test_a_vector_does_not_depend_on_the_other_texts(tmp_path):
    checkpoint = tiny_checkpoint(tmp_path, TEXTS, initializer_range=0.2)
    alone = np.concatenate([embed([text], checkpoint) for text in TEXTS])
    assert embed(TEXTS, checkpoint) == pytest.approx(alone, abs=1e-6)


@pytest.mark.parametrize(("architecture", "is_exact"), [("bert", False), ("xlm-roberta", True)])
def test_the_layers_that_eight_bits_would_spoil_stay_exact(tmp_path, architecture, is_exact):
    checkpoint = tiny_checkpoint(tmp_path, TEXTS, architecture)
    to_eight_bits(model := load_model(checkpoint), load_tokenizer(checkpoint))
    assert isinstance(model.encoder.layer[0].attention.output.dense, EightBitLinear)
    assert isinstance(model.encoder.layer[0].output.dense, torch.nn.Linear) == is_exact


def test_eight_bits_are_not_used_when_numba_compiles_for_any_processor(monkeypatch):
    monkeypatch.setattr("numba.core.config.CPU_FEATURES", "")
    assert not suits_eight_bits(CPU)


@needs_avx2
def test_eight_bits_keep_small_inputs_beside_a_huge_one():
    torch.manual_seed(0)
    linear, inputs = torch.nn.Linear(200, 21).requires_grad_(False), torch.randn(120, 200)
    inputs[:, 0] *= 300
    linear.weight[:, 0] /= 300
    assert relative_error(EightBitLinear(linear, inputs[:19])(inputs[19:]), linear(inputs[19:])) < 0.04


@needs_avx2
@pytest.mark.parametrize("sign", [1, 0, -1])
def test_sums_of_eight_bits_do_not_overflow_when_inputs_line_up_with_weights(sign):
    places = torch.arange(128)
    patterns = torch.stack([places >= 0, places % 4 < 2, places < 2, (places % 4 < 2) & (places < 9)]).float()
    linear = torch.nn.Linear(128, 4, bias=False).requires_grad_(False)
    linear.weight.copy_(patterns)
    found = EightBitLinear(linear, linear.weight)(sign * patterns)
    assert found.numpy() == pytest.approx(linear(sign * patterns).numpy(), rel=0.05)


def test_a_sentence_encoder_reads_as_many_tokens_as_it_was_trained_on(tmp_path):
    checkpoint = tiny_checkpoint(tmp_path, TEXTS)
    assert embedding_shares(TEXTS, checkpoint)["truncated_share"] == 0
    (tmp_path / "sentence_bert_config.json").write_text('{"max_seq_length": 16}')
    assert embedding_shares(TEXTS, checkpoint)["truncated_share"] == 0.2
    assert embedding_shares(TEXTS, checkpoint, max_tokens=64)["truncated_share"] == 0


def add_modules(folder, **configs):
    modules = [{"path": kind, "type": f"sentence_transformers.models.{kind}"} for kind in configs]
    (folder / "modules.json").write_text(json.dumps(modules))
    for kind, config in configs.items():
        (folder / kind).mkdir()
        (folder / kind / "config.json").write_text(json.dumps(config))


@pytest.mark.parametrize(
    ("architecture", "pooling"),
    [
        ("bert", {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}),
        ("distilbert", {"pooling_mode": "cls"}),
    ],
)
def test_a_sentence_encoder_pools_as_it_was_trained_to(tmp_path, architecture, pooling):
    checkpoint = tiny_checkpoint(tmp_path, TEXTS, architecture, initializer_range=0.2)
    dense = {"out_features": 8, "bias": True, "activation_function": "torch.nn.modules.activation.Tanh"}
    add_modules(tmp_path, Pooling=pooling, Dense=dense)
    linear = torch.nn.Linear(32, 8)
    save_file(linear.state_dict(prefix="linear."), tmp_path / "Dense/model.safetensors")
    batch = pad(tokenise(load_tokenizer(checkpoint), TEXTS, 128), 1)
    expected = linear(load_model(checkpoint)(*batch).last_hidden_state[:, 0]).tanh()
    found = torch.from_numpy(embed(TEXTS, checkpoint))
    assert relative_error(found, torch.nn.functional.normalize(expected)) < 0.03


def test_an_unknown_pooling_is_refused(tmp_path):
    checkpoint = tiny_checkpoint(tmp_path, TEXTS)
    add_modules(tmp_path, Pooling={"pooling_mode_max_tokens": True})
    with pytest.raises(UsageError, match="max_tokens"):
        embed(TEXTS, checkpoint)
