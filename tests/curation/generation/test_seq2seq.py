"""The default models' architectures as tiny checkpoints, and one real model."""

import io
import json

import pytest
import sentencepiece
import torch
import transformers

from curate.curation.generation import catalogue, on_gpu, seq2seq
from curate.curation.generation.augment import augment
from curate.curation.generation.seq2seq import Seq2Seq
from curate.curation.generation.summarize import summarize
from curate.curation.generation.translate import translate
from curate.schemas import faults
from curate.schemas.errors import UsageError
from curate.schemas.generation import AugmentSettings, Decoding, SummarizeSettings, TranslateSettings
from curate.store.reading import read_articles
from curate.store.splits import read_split
from curate.text.pretrained.loading import load_seq2seq, load_tokenizer, quiet
from tests.curation.generation.helpers import add_rows, sentence, store_splits
from tests.tiny_models import tiny_checkpoint

pytestmark = pytest.mark.filterwarnings("ignore:Recommended. pip install sacremoses")

T5 = "google-t5/t5-small"
T5_SIZES = {
    "d_model": 32,
    "d_kv": 16,
    "d_ff": 32,
    "num_layers": 1,
    "num_heads": 2,
    "decoder_start_token_id": 0,
    "feed_forward_proj": "gated-gelu",
}
BART_SIZES = {
    **{
        f"{side}_{size}": value
        for side in ("encoder", "decoder")
        for size, value in (("layers", 1), ("ffn_dim", 32))
    },
    "d_model": 32,
    "init_std": 0.5,
    "forced_eos_token_id": None,
}


def use_the_gpus_runner(monkeypatch, spare_bytes=10**9):
    """It runs on whichever device there is."""
    monkeypatch.setattr(seq2seq, "_writer", lambda _, *settings: on_gpu.GpuWriter(*settings))
    monkeypatch.setattr(on_gpu, "spare_bytes", lambda: spare_bytes)


def learned_pieces(*texts, **options):
    """A SentencePiece model of 100 pieces."""
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter([*map(sentence, range(50)), *texts]),
        model_writer=model,
        vocab_size=100,
        character_coverage=1,
        minloglevel=2,
        **options,
    )
    return sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())


def assert_both_runners_write_as(network, tokenizer, folder, texts, monkeypatch, target=None, banned=None):
    start = [
        network.config.decoder_start_token_id,
        *tokenizer.convert_tokens_to_ids([target] if target else []),
    ]
    options = {"max_new_tokens": 6, "num_beams": 1, "no_repeat_ngram_size": 2, "suppress_tokens": banned}
    expected = []
    for text in texts:
        ids = tokenizer(text, return_tensors="pt").input_ids
        written = network.generate(ids, decoder_input_ids=torch.tensor([start]), **options)[0, len(start) :]
        expected.append([tokenizer.decode(written[written != tokenizer.eos_token_id])])
    assert [""] not in expected
    task = Seq2Seq(folder, "", "fa", "bn", beams=1, full_precision=True, summarises=True)
    for _ in ("on the CPU", "as on a GPU"):
        assert [output["texts"] for output in task([(text, "6") for text in texts])] == expected
        use_the_gpus_runner(monkeypatch)


def tiny_translator(folder, family):
    learned, spm, vocab = learned_pieces(), folder / "pieces.model", folder / "vocab.json"
    spm.write_bytes(learned.serialized_model_proto())
    pieces = learned.id_to_piece(list(range(3, 100)))
    if family == "mt5":
        scored = [(piece, -1.0) for piece in ("<pad>", "</s>", "<unk>", *pieces)]
        tokenizer, sizes = transformers.T5Tokenizer(scored, extra_ids=0), T5_SIZES
    elif family == "marian":
        vocab.write_text(json.dumps({p: i for i, p in enumerate(["</s>", "<unk>", *pieces, "<pad>"])}))
        tokenizer = transformers.MarianTokenizer(str(spm), str(spm), str(vocab))
        last = tokenizer.pad_token_id
        sizes = {**BART_SIZES, "pad_token_id": last, "decoder_start_token_id": last, "eos_token_id": 0}
    else:
        ids = {piece: index for index, piece in enumerate(["<s>", "<pad>", "</s>", "<unk>", *pieces])}
        tokenizer, family, sizes = transformers.NllbTokenizer(ids), "m2m_100", BART_SIZES
    torch.manual_seed(0)
    size = len(tokenizer) if family == "marian" else 300
    config = transformers.AutoConfig.for_model(family, vocab_size=size, **sizes)
    network = transformers.AutoModelForSeq2SeqLM.from_config(config)
    if family == "mt5":
        network.lm_head.weight = torch.nn.Parameter(torch.randn_like(network.lm_head.weight))
    with quiet():
        network.save_pretrained(folder / "model")
    tokenizer.save_pretrained(folder / "model")
    return str(folder / "model")


@pytest.mark.parametrize(("family", "target"), [("mt5", None), ("marian", None), ("nllb", "ben_Beng")])
def test_a_model_writes_what_transformers_writes(tmp_path, monkeypatch, family, target):
    folder, texts = tiny_translator(tmp_path, family), [sentence(1, 3).lower(), sentence(2, 6).lower()]
    tokenizer, network = load_seq2seq(folder)
    if target:
        tokenizer.src_lang = "pes_Arab"
        with pytest.raises(UsageError, match="does not know the language 'xx'"):
            Seq2Seq(folder, "", "fa", "xx", full_precision=True)([("river",)])
    banned = [tokenizer.pad_token_id] if family == "marian" else None
    assert_both_runners_write_as(network, tokenizer, folder, texts, monkeypatch, target, banned)


def test_an_encoder_is_refused_with_the_method_that_suits_it(tmp_path):
    with pytest.raises(UsageError, match="--method replace"):
        Seq2Seq(tiny_checkpoint(tmp_path, ["a b"]))([("a",)])


@pytest.mark.parametrize(
    ("model", "job", "given", "prefix"),
    [
        (T5, "translate", None, "translate English to Bengali: "),
        ("google/madlad400-3b-mt", "translate", None, "<2bn> "),
        (catalogue.paraphraser("en"), "paraphrase", None, "paraphrase: "),
        (catalogue.translator("en", "bn"), "translate", None, ""),
        (catalogue.SUMMARISER, "summarize", None, ""),
        (T5, "translate", "{other} in {target}: ", "{other} in Bengali: "),
    ],
)
def test_each_model_gets_the_prefix_that_it_was_trained_with(model, job, given, prefix):
    assert Seq2Seq.for_job(job, model, Decoding(prefix=given), "en", "bn").prefix == prefix


def test_a_real_model_translates(workspace):
    add_rows(workspace, [("The house is small. We have 3 children.", "fake"), ("নদীতে নৌকা ডুবেছে", "fake")])
    report = translate(
        workspace,
        TranslateSettings(source="news", name="german", to="de", model=T5, contradiction_model="none"),
    )
    assert report.dropped == {faults.UNREADABLE: 1}
    assert read_articles(workspace, where="source = 'german' AND usable")["body"].tolist() == [
        "Das Haus ist klein. Wir haben 3 Kinder."
    ]


@pytest.mark.parametrize("spare_bytes", [1, 10**9])
def test_the_gpus_runner_gives_each_sentence_its_own_beams(monkeypatch, spare_bytes):
    use_the_gpus_runner(monkeypatch, spare_bytes)
    task = Seq2Seq.for_job("translate", T5, Decoding(beams=2), "en", "de")
    short, long = (output["texts"] for output in task([("Thank you.",), ("The house is very small.",)]))
    assert (len(set(short)), len(set(long))) == (2, 2)
    assert ("Dank" in short[0], long[0]) == (True, "Das Haus ist sehr klein.")


def test_a_real_model_summarises_within_the_limit(workspace):
    text = (
        "The town council opened a new bridge over the river on Monday. It took two years to build. Farmers "
        "say that the bridge will shorten their trip to the market. The old ferry will close next month. "
        "The ferry workers have been offered jobs at the harbour. A festival is planned for the summer."
    )
    store_splits(workspace, [text])
    report = summarize(
        workspace, SummarizeSettings(name="s", method="chunked", model=T5, tokenizer=T5, max_tokens=50)
    )
    (summary,) = read_split(workspace, "s", "train")["text"]
    assert not report.flagged
    assert "bridge" in summary
    assert (summary[0], summary[-1]) == (summary[0].upper(), ".")
    assert len(load_tokenizer(T5)(summary).input_ids) < 50


def test_paraphrase_and_back_translation_combine_and_go_sentence_by_sentence(workspace, monkeypatch):
    asked = []

    def call(task, batch):
        asked.extend((task.model, task.source, task.target, text) for (text,) in batch)
        if task.source != task.target:
            return [
                {"texts": [text + " via" if task.target == "en" else text.replace("।", "")[:-4] + " আবার"]}
                for (text,) in batch
            ]
        return [{"texts": [f"৯ {text}", f"শুনি {text}", f"দেখি {text}"]} for (text,) in batch]

    monkeypatch.setattr(Seq2Seq, "__call__", call)
    shared = "পুলিশ ঘটনার তদন্ত করছে।"
    store_splits(
        workspace, [f"নদীতে যাত্রীবাহী নৌকা ডুবেছে। {shared}", f"বাজারে হঠাৎ আগুন লেগেছে। {shared}"], lang="bn"
    )
    settings = AugmentSettings(
        name="more", methods=["paraphrase", "backtranslate"], copies=2, meaning_model="none"
    )
    report = augment(workspace, settings)
    assert report.by_method == {"paraphrase": 4, "backtranslate": 2}
    assert {used.licence for used in report.models} == {"CC BY-NC-SA 4.0"}
    assert len(asked) == len(set(asked)) == 9
    assert {item[:3] for item in asked} == {
        (catalogue.paraphraser("bn"), "bn", "bn"),
        (catalogue.translator("bn", "en"), "bn", "en"),
        (catalogue.translator("en", "bn"), "en", "bn"),
    }
    assert not read_split(workspace, "more", "train")["text"].str.contains("৯").any()
