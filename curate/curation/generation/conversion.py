"""Converting a transformers checkpoint for CTranslate2, once, into the user's model cache."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock
from huggingface_hub import cached_assets_path

from curate.console.terminal import say
from curate.schemas.articles import stable_id
from curate.schemas.errors import UsageError
from curate.tables.files import staged
from curate.text.pretrained.checkpoints import fingerprint

TOKENIZER_FOLDER = "tokenizer"
FACTS_FILE = "curate.json"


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
    from transformers import AutoModelForSeq2SeqLM

    from curate.text.pretrained.loading import explained, load_config, load_model, load_tokenizer

    config = load_config(model)
    if not config.is_encoder_decoder:
        raise UsageError(
            f"{model} is not a sequence-to-sequence model such as T5, BART, Marian or M2M100. An encoder "
            "suits --method replace, and a chat model suits --method llm."
        )
    tokenizer, network = load_tokenizer(model), load_model(model, AutoModelForSeq2SeqLM)
    say(f"Preparing {model} for fast generation. This is done once.")
    # The converter reads these two, which transformers no longer fills in.
    if not hasattr(network.config, "normalize_before"):
        network.config.normalize_before = config.model_type in ("mbart", "pegasus")
    start = network.generation_config.decoder_start_token_id
    network.config.decoder_start_token_id = tokenizer.pad_token_id if start is None else start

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
