"""Loading a checkpoint from the Hugging Face Hub or a folder. A weight that did not load is an error."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModel, AutoModelForSeq2SeqLM, AutoTokenizer
from transformers.utils import (
    SAFE_WEIGHTS_INDEX_NAME,
    SAFE_WEIGHTS_NAME,
    WEIGHTS_INDEX_NAME,
    WEIGHTS_NAME,
    logging,
)
from transformers.utils.hub import has_file

from curate.schemas.errors import CurateError, UsageError
from curate.text.pretrained.checkpoints import ONE_AT_A_TIME, is_local, located

USUAL_TOKEN_LIMIT = 512
_NO_LIMIT = 1_000_000


def load_config(checkpoint: str) -> Any:
    with explained(checkpoint):
        return AutoConfig.from_pretrained(located(checkpoint), trust_remote_code=False)


def load_tokenizer(checkpoint: str) -> Any:
    with explained(checkpoint):
        tokenizer = AutoTokenizer.from_pretrained(located(checkpoint), trust_remote_code=False)
    # Without its files, transformers makes up a tokenizer to which every word is unknown.
    if len(tokenizer) <= len(tokenizer.all_special_ids) + 1:
        raise UsageError(f"{checkpoint} has no tokenizer. Save the model's tokenizer into the same folder.")
    return tokenizer


def load_model(
    checkpoint: str,
    kind: Any = AutoModel,
    *,
    new_head: bool = False,
    dtype: Any = torch.float32,
    **config: Any,
) -> Any:
    """The model on the CPU and ready to predict. `kind` is one of transformers' Auto classes.

    With `new_head`, the layers on top of the encoder may be absent, because they are about to be trained.
    """
    with explained(checkpoint):
        model, report = kind.from_pretrained(
            located(checkpoint),
            dtype=dtype,
            trust_remote_code=False,
            ignore_mismatched_sizes=True,
            output_loading_info=True,
            **config,
        )
    random = {*report["missing_keys"], *(name for name, *_ in report["mismatched_keys"])}
    bare = model.base_model is model
    if bare or new_head:
        encoder = "" if bare else f"{model.base_model_prefix}."
        random = {name for name in random if name.startswith(encoder) and "pooler" not in name.split(".")}
    if random:
        raise UsageError(
            f"{checkpoint} does not hold {len(random)} of the weights of a {type(model).__name__}, such as "
            f"{min(random)}, so they would be random. Check that it was trained for this task, and that "
            "`model_type` in its config.json names the architecture of its weights."
        )
    return model


def load_seq2seq(checkpoint: str) -> tuple[Any, Any]:
    """The tokenizer and the model, whose config names the token that its decoder starts from."""
    if not load_config(checkpoint).is_encoder_decoder:
        raise UsageError(
            f"{checkpoint} is not a sequence-to-sequence model such as T5, BART, Marian or M2M100. An "
            "encoder suits --method replace, and a chat model suits --method llm."
        )
    tokenizer, model = load_tokenizer(checkpoint), load_model(checkpoint, AutoModelForSeq2SeqLM)
    start = model.generation_config.decoder_start_token_id
    model.config.decoder_start_token_id = tokenizer.pad_token_id if start is None else start
    return tokenizer, model


def require_weights(checkpoint: str) -> None:
    """Refuse a checkpoint that has no file of weights. Nothing is downloaded."""
    names = (SAFE_WEIGHTS_NAME, WEIGHTS_NAME, SAFE_WEIGHTS_INDEX_NAME, WEIGHTS_INDEX_NAME)
    with explained(checkpoint):
        if not any(has_file(located(checkpoint), name) for name in names):
            raise UsageError(f"{checkpoint} has no weights: it lacks {names[0]} and {names[1]}.")


def token_limit(tokenizer: Any, config: Any) -> int:
    """The most tokens that the model reads at once."""
    positions = getattr(config, "max_position_embeddings", None) or -1
    # RoBERTa and its kin have 514 positions for 512 tokens.
    if "roberta" in config.model_type or config.model_type in ("camembert", "mpnet", "longformer"):
        positions -= config.pad_token_id + 1
    limits = [limit for limit in (positions, tokenizer.model_max_length) if 0 < limit < _NO_LIMIT]
    return int(min(limits, default=USUAL_TOKEN_LIMIT))


@contextmanager
def quiet() -> Iterator[None]:
    """Hold back transformers' loading reports and bars. The bars of downloads stay."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    hook = logging.set_tqdm_hook(lambda bar, args, options: bar(*args, **{**options, "disable": True}))
    try:
        yield
    finally:
        logging.set_tqdm_hook(hook)
        logging.set_verbosity(verbosity)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A vocabulary is read as a million objects, and looking through them takes a third of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@contextmanager
def explained(checkpoint: str) -> Iterator[None]:
    """Turn a failure to fetch or read a checkpoint into a message with the next step."""
    path = Path(checkpoint).expanduser()
    if not is_local(checkpoint) and (path.is_file() or path.is_absolute() or checkpoint.startswith(".")):
        raise UsageError(f"{checkpoint} is not a folder. Name the folder that holds the model's config.json.")
    try:
        with ONE_AT_A_TIME, quiet(), _without_collecting():
            yield
    except (OSError, ValueError, SafetensorError) as error:
        if isinstance(error, OSError) and error.errno:
            raise
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        if is_local(checkpoint) or not isinstance(error, OSError):
            raise UsageError(
                f"{checkpoint} cannot be loaded: {reason}. It must hold a config.json, the weights and a "
                "tokenizer, as `save_pretrained` writes them, for a model that suits this task."
            ) from error
        if isinstance(error.__cause__ or error.__context__, RepositoryNotFoundError | HFValidationError):
            raise UsageError(
                f"{checkpoint} is neither a folder nor a model that you may read on the Hugging Face Hub. "
                "Check the name. For a private or gated model, run `hf auth login`."
            ) from error
        raise CurateError(
            f"{checkpoint} could not be downloaded from the Hugging Face Hub. Check the name and the "
            f"connection, or fetch it elsewhere with `hf download {checkpoint} --local-dir FOLDER` "
            f"and name that folder. The cause: {reason}."
        ) from error
