"""Natural language inference: whether one text entails or contradicts another. This imports without torch."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curate.schemas.errors import UsageError
from curate.text.pretrained.checkpoints import ONE_BATCH_AT_A_TIME, fingerprint

INFERENCE_MODEL = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
CPU_TOKENS_AT_ONCE = 512
"""Larger batches are no quicker, and hold more padding."""
_NAMES = {"entail": "entailment", "contradict": "contradiction"}


def output_named(checkpoint: str, opening: str) -> int:
    """The output for "entail" or for "contradict". No weights are read."""
    from curate.text.pretrained.loading import load_config

    for output, name in load_config(checkpoint).id2label.items():
        if name.lower().startswith(opening):
            return int(output)
    raise UsageError(
        f"{checkpoint} has no class named {_NAMES[opening]}. Name a model trained on MNLI or XNLI."
    )


def inference_logits(
    checkpoint: str, pairs: Sequence[tuple[str, ...]], max_tokens: int | None = None
) -> NDArray[np.float32]:
    """A row for each (premise, hypothesis). The model stays loaded for the next call."""
    import torch

    from curate.text.pretrained.batches import length_batches
    from curate.text.pretrained.encoder import GPU_TOKENS_AT_ONCE
    from curate.text.pretrained.loading import quiet, token_limit

    with ONE_BATCH_AT_A_TIME, torch.no_grad(), quiet():
        tokenizer, network = _loaded(fingerprint(checkpoint), checkpoint)
        limit = token_limit(tokenizer, network.config)
        options = {"truncation": True, "max_length": min(max_tokens or limit, limit)}
        rows = [tokenizer(*pair, **options, split_special_tokens=True) for pair in pairs]
        at_once = GPU_TOKENS_AT_ONCE if network.device.type == "cuda" else CPU_TOKENS_AT_ONCE
        logits = np.empty((len(rows), network.config.num_labels), np.float32)
        for chosen in length_batches([len(row.input_ids) for row in rows], at_once):
            batch = tokenizer.pad([rows[index] for index in chosen], return_tensors="pt")
            if network.config.model_type == "deberta-v2" and network.config.relative_attention:
                _keep_distances_under(batch.input_ids.shape[1], network.base_model.encoder)
            logits[chosen] = network(**batch.to(network.device)).logits.cpu().numpy()
    return logits


def _keep_distances_under(tokens: int, encoder: Any) -> None:
    """DeBERTa scores each token against 512 distances, of which a short text has few."""
    vectors = type(encoder).get_rel_embedding(encoder)
    middle = len(vectors) // 2
    reach = min(tokens, middle)
    encoder.get_rel_embedding = lambda: vectors[middle - reach : middle + reach]
    for layer in encoder.layer:
        layer.attention.self.pos_ebd_size = reach


@lru_cache(maxsize=1)
def _loaded(_fingerprint: str, checkpoint: str) -> tuple[Any, Any]:
    """It computes in float32. With 8 bits, mDeBERTa's chances moved by up to 0.25."""
    from transformers import AutoModelForSequenceClassification

    from curate.text.pretrained.devices import best_device
    from curate.text.pretrained.loading import load_model, load_tokenizer

    tokenizer = load_tokenizer(checkpoint)
    network = load_model(checkpoint, AutoModelForSequenceClassification, dtype="auto")
    # The words' vectors are most of the file, and few are needed. Left as they are, they are never read in.
    words = network.get_input_embeddings()
    words.register_forward_hook(lambda _, __, vectors: vectors.float())
    for parameter in network.parameters():
        if parameter is not words.weight:
            parameter.data = parameter.data.float()
    return tokenizer, network.to(best_device())
