"""Each default generator as a tiny model, in the files that the real one is published as.

Those were saved by transformers 4: a pickle of the weights, a SentencePiece model and no tokenizer.json.
"""

import json
from importlib.metadata import version

import pytest
import torch
import transformers

from curate.curation.generation import catalogue, on_cpu
from curate.curation.generation.seq2seq import Seq2Seq
from curate.schemas.generation import Decoding
from curate.text.normalise import normalise
from curate.text.pretrained.loading import load_tokenizer
from tests.curation.generation.test_seq2seq import assert_both_runners_write_as, learned_pieces

BENGALI = normalise("নদীতে নৌকা ডুবে যাত্রী নিখোঁজ হয়েছেন বলে পুলিশ জানিয়েছে।")
T5 = {"d_model": 32, "d_kv": 16, "d_ff": 32, "num_layers": 1, "num_decoder_layers": 1, "num_heads": 2}
T5 |= {"decoder_start_token_id": 0, "pad_token_id": 0, "eos_token_id": 1, "is_encoder_decoder": True}
UNTIED = {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False}
BANGLA_T5 = {"model_type": "t5", **T5, **UNTIED}
MT5 = {"model_type": "mt5", **T5, **UNTIED, "tokenizer_class": "T5Tokenizer"}
MT5 |= {"length_penalty": 0.6, "max_length": 84, "no_repeat_ngram_size": 2, "num_beams": 15}
M2M = {"model_type": "m2m_100", "d_model": 32, "init_std": 0.5, "decoder_start_token_id": 2, "num_beams": 5}
M2M |= {
    "encoder_layers": 1,
    "decoder_layers": 1,
    "encoder_ffn_dim": 32,
    "decoder_ffn_dim": 32,
    "max_length": 200,
}
DEFAULTS = {
    catalogue.paraphraser("bn"): BANGLA_T5,
    catalogue.translator("en", "bn"): BANGLA_T5,
    catalogue.translator("bn", "en"): BANGLA_T5,
    catalogue.SUMMARISER: MT5,
    catalogue.paraphraser("en"): {"model_type": "t5", **T5, "feed_forward_proj": "relu"},
    catalogue.translator("fa", "bn"): M2M,
}


def published(parent, name):
    """The folder, the network whose weights it holds, and SentencePiece's own tokenizer."""
    config, folder = {**DEFAULTS[name], "vocab_size": 256}, parent / name.partition("/")[2]
    folder.mkdir()
    is_t5 = config["model_type"] != "m2m_100"
    ids = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1} if is_t5 else {}
    tokenizer = learned_pieces(*[f'"{BENGALI}"'] * 9, **ids)
    special = {"eos_token": "</s>", "unk_token": "<unk>", "pad_token": "<pad>"}
    files = {"config.json": config, "special_tokens_map.json": special, "tokenizer_config.json": {**special}}
    if is_t5:
        extra = [f"<extra_id_{n}>" for n in range(0 if config["model_type"] == "mt5" else 100)]
        files["tokenizer_config.json"] |= {
            "extra_ids": len(extra),
            "additional_special_tokens": extra or None,
        }
    else:
        names = ["<s>", "<pad>", "</s>", "<unk>", *map(tokenizer.id_to_piece, range(3, 100))]
        files["vocab.json"] = {piece: index for index, piece in enumerate(names)}
    pieces = folder / ("spiece.model" if is_t5 else "sentencepiece.bpe.model")
    pieces.write_bytes(tokenizer.serialized_model_proto())
    for file, content in files.items():
        (folder / file).write_text(json.dumps(content), "utf-8")
    torch.manual_seed(0)
    network = transformers.AutoModelForSeq2SeqLM.from_config(transformers.AutoConfig.from_pretrained(folder))
    if config.get("tie_word_embeddings") is False:
        network.lm_head.weight = torch.nn.Parameter(torch.randn_like(network.lm_head.weight))
    with torch.no_grad():
        # Only the SentencePiece model's own pieces are written, so that it can spell the expected text.
        network.lm_head.weight[[0, 2, *range(100, 256)] if is_t5 else []] = 0
    torch.save(network.state_dict(), folder / "pytorch_model.bin")
    return str(folder), network.eval(), tokenizer


@pytest.mark.parametrize("name", DEFAULTS)
def test_a_default_model_loads_and_writes_what_its_weights_say(tmp_path, monkeypatch, name):
    folder, network, pieces = published(tmp_path, name)
    tokenizer, target = load_tokenizer(folder), None
    if DEFAULTS[name] is M2M:
        tokenizer.src_lang, target = "fa", "__bn__"
        assert tokenizer(BENGALI).input_ids == tokenizer.convert_tokens_to_ids(
            ["__fa__", *pieces.encode_as_pieces(BENGALI), "</s>"]
        )
    else:
        assert tokenizer(BENGALI).input_ids == [*pieces.encode(BENGALI), pieces.eos_id()]
    assert_both_runners_write_as(network, tokenizer, folder, [BENGALI], monkeypatch, target)


def test_a_bangla_t5_model_reads_text_as_its_makers_normalised_it(tmp_path):
    assert catalogue.plain_text("«Café»  ১০ m²\nব়াত") == '"Cafe" ১০ m2 রাত'
    assert catalogue.plain_text("হ\u09df খে\u0981\u09beজ কোন") == "হ\u09af\u09bc খোঁজ কোন"
    folder, *_ = published(tmp_path, catalogue.paraphraser("bn"))
    model = Seq2Seq.for_job("summarize", folder, Decoding(beams=1), "bn")
    with_guillemets, with_quotes = model([("«নৌকা»", "5"), ('"নৌকা"', "5")])
    assert "texts" in with_guillemets
    assert with_guillemets == with_quotes


def test_another_release_of_ctranslate2_converts_again(tmp_path, monkeypatch):
    folder, *_ = published(tmp_path, catalogue.SUMMARISER)
    first = on_cpu.converted(folder, full_precision=True)
    assert on_cpu.converted(folder, full_precision=True) == first
    monkeypatch.setattr(on_cpu, "version", lambda name: "99" if name == "ctranslate2" else version(name))
    assert on_cpu.converted(folder, full_precision=True) != first
