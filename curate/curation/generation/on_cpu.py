"""A sequence-to-sequence model on a CPU, run by CTranslate2. It is converted once, into the model cache."""

import json
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from ctranslate2 import Translator
from filelock import FileLock
from huggingface_hub import cached_assets_path
from transformers import AutoTokenizer

from curate.console.terminal import say
from curate.schemas.articles import stable_id
from curate.tables.files import staged
from curate.text.pretrained.checkpoints import fingerprint
from curate.text.pretrained.loading import explained, load_seq2seq

TOKENIZER_FOLDER = "tokenizer"
FACTS_FILE = "curate.json"
MOST_LANES = 8
ROWS_A_LANE = 16
"""The same on every machine, since padding changes the rounding and so, now and then, a word."""


class CpuWriter:
    def __init__(self, model: str, full_precision: bool) -> None:
        folder = converted(model, full_precision=full_precision)
        facts = json.loads((folder / FACTS_FILE).read_text("utf-8"))
        self.first_token: int | None = facts["first_token"]
        self.positions: int | None = facts["positions"]
        self.tokenizer: Any = AutoTokenizer.from_pretrained(folder / TOKENIZER_FOLDER)
        # Decoding is many small products: cores do better with a batch each than with one together.
        lanes = min(torch.get_num_threads(), MOST_LANES)
        self.translator = Translator(
            str(folder),
            compute_type="float32" if full_precision else "int8_float32",
            inter_threads=lanes,
            intra_threads=torch.get_num_threads() // lanes,
            max_queued_batches=-1,
        )

    def write(
        self, sources: Sequence[list[int]], start: list[int], limit: int, beams: int, unrepeated: int
    ) -> Iterator[list[list[int]]]:
        """The work begins at once, and is waited for only when the answers are read."""
        futures = self.translator.translate_batch(
            [list(map(str, ids)) for ids in sources],
            [list(map(str, start))] * len(sources) if start else None,
            asynchronous=True,
            max_batch_size=ROWS_A_LANE,
            beam_size=beams,
            num_hypotheses=beams,
            no_repeat_ngram_size=unrepeated,
            max_input_length=0,
            max_decoding_length=len(start) + limit,
            return_end_token=True,
        )
        return ([list(map(int, ids[len(start) :])) for ids in each.result().hypotheses] for each in futures)


def converted(model: str, *, full_precision: bool) -> Path:
    """The converted model's folder. Its tokens are the tokenizer's ids, written as numbers."""
    quantization = "float32" if full_precision else "int8"
    # A conversion depends on how well the two libraries fit, and a wrong one must not outlive an upgrade.
    key = stable_id(fingerprint(model), quantization, version("ctranslate2"), version("transformers"))
    folder = cached_assets_path("curate", "ctranslate2") / key
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            with staged(folder) as draft:
                _convert(model, draft, quantization)
    return folder


def _convert(model: str, folder: Path, quantization: str) -> None:
    from ctranslate2.converters import TransformersConverter

    tokenizer, network = load_seq2seq(model)
    config = network.config
    say(f"Preparing {model} for fast generation. This is done once.")
    # The converter reads this, which transformers no longer fills in.
    if not hasattr(config, "normalize_before"):
        config.normalize_before = config.model_type in ("mbart", "pegasus")

    class Converter(TransformersConverter):  # type: ignore[misc]
        def load_model(self, *_: Any, **__: Any) -> Any:
            return network

        def load_tokenizer(self, *_: Any, **__: Any) -> Any:
            return tokenizer

        def _load(self) -> Any:
            return _with_ids_as_tokens(super()._load(), tokenizer)

    with explained(model):
        Converter(model).convert(str(folder), quantization=quantization)
    tokenizer.save_pretrained(folder / TOKENIZER_FOLDER)
    facts = {
        "first_token": network.generation_config.forced_bos_token_id,
        "positions": getattr(config, "max_position_embeddings", None),
    }
    (folder / FACTS_FILE).write_text(json.dumps(facts), "utf-8")


def _with_ids_as_tokens(spec: Any, tokenizer: Any) -> Any:
    """The converter lists tokens in id order, which goes wrong wherever a vocabulary has gaps."""
    for side, size in (
        ("source", spec.get_source_vocabulary_size()[0]),
        ("target", spec.get_target_vocabulary_size()),
    ):
        spec._vocabularies[side] = [list(map(str, range(size)))]
    for role in ("bos_token", "eos_token", "unk_token", "decoder_start_token"):
        if token := getattr(spec.config, role):
            setattr(spec.config, role, str(tokenizer.convert_tokens_to_ids(token)))
    return spec
