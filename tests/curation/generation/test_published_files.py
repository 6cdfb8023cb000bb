"""Each default generator as a tiny model, in the files that the real one is published as.

Those were saved by transformers 4: a pickle of the weights, a SentencePiece model and no tokenizer.json.
"""

import io
import json
from importlib.metadata import version

import pytest
import sentencepiece
import torch
import transformers

from curate.curation.generation import catalogue, on_cpu
from curate.curation.generation.seq2seq import Seq2Seq, _writer
from curate.schemas.generation import Decoding
from curate.text.normalise import normalise
from curate.text.pretrained.checkpoints import fingerprint
from tests.curation.generation.helpers import sentence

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


@pytest.fixture(autouse=True)
def fresh_conversions(tmp_path, monkeypatch):
    (tmp_path / "converted").mkdir()
    monkeypatch.setattr(on_cpu, "cached_assets_path", lambda *_: tmp_path / "converted")


def published(parent, name):
    """The folder, the network whose weights it holds, and SentencePiece's own tokenizer."""
    config, folder = {**DEFAULTS[name], "vocab_size": 256}, parent / name.partition("/")[2]
    folder.mkdir()
    is_t5, pieces = config["model_type"] != "m2m_100", io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*map(sentence, range(50)), *[f'"{BENGALI}"'] * 9]),
        model_writer=pieces,
        vocab_size=100,
        character_coverage=1,
        minloglevel=2,
        **({"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1} if is_t5 else {}),
    )
    tokenizer = sentencepiece.SentencePieceProcessor(model_proto=pieces.getvalue())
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
    (folder / ("spiece.model" if is_t5 else "sentencepiece.bpe.model")).write_bytes(pieces.getvalue())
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
def test_a_default_model_loads_and_writes_what_its_weights_say(tmp_path, name):
    folder, network, pieces = published(tmp_path, name)
    model = Seq2Seq(folder, "", "fa", "bn", beams=1, full_precision=True, summarises=True)
    (output,) = model([(BENGALI, "5")])
    tokenizer = _writer(fingerprint(folder), folder, True).tokenizer
    ids, start = tokenizer(BENGALI).input_ids, [network.config.decoder_start_token_id]
    if DEFAULTS[name] is M2M:
        assert tokenizer.convert_ids_to_tokens(ids) == ["__fa__", *pieces.encode_as_pieces(BENGALI), "</s>"]
        start.append(tokenizer.get_lang_id("bn"))
    else:
        assert ids == [*pieces.encode(BENGALI), pieces.eos_id()]
    written = network.generate(
        torch.tensor([ids]),
        decoder_input_ids=torch.tensor([start]),
        max_new_tokens=5,
        num_beams=1,
        no_repeat_ngram_size=2,
    )[0, len(start) :].tolist()
    assert output["texts"] == [
        tokenizer.decode([token for token in written if token != tokenizer.eos_token_id])
    ]
    assert output["texts"][0]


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
