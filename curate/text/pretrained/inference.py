"""Natural language inference: whether one text entails or contradicts another. This imports without torch."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curate.schemas.errors import UsageError
from curate.text.pretrained.batches import length_batches
from curate.text.pretrained.checkpoints import ONE_AT_A_TIME, fingerprint

INFERENCE_MODEL = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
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

    from curate.text.pretrained.devices import one_a_core
    from curate.text.pretrained.encoder import CPU_TOKENS_AT_ONCE, GPU_TOKENS_AT_ONCE
    from curate.text.pretrained.loading import quiet, token_limit

    def predict(chosen: NDArray[np.intp]) -> Any:
        batch = tokenizer.pad([rows[index] for index in chosen], return_tensors="pt")
        return network(**batch.to(network.device)).logits.cpu().numpy()

    with ONE_AT_A_TIME, torch.no_grad(), quiet():
        tokenizer, network, has_eight_bits = _loaded(fingerprint(checkpoint), checkpoint)
        limit = token_limit(tokenizer, network.config)
        options = {"truncation": True, "max_length": min(max_tokens or limit, limit)}
        rows = [tokenizer(*pair, **options, split_special_tokens=True) for pair in pairs]
        at_once = GPU_TOKENS_AT_ONCE if network.device.type == "cuda" else CPU_TOKENS_AT_ONCE
        # With 8 bits each pair goes alone. That is as quick, and padding would change the rounding.
        batches = length_batches([len(row.input_ids) for row in rows], 1 if has_eight_bits else at_once)
        found = one_a_core(predict, batches) if has_eight_bits else map(predict, batches)
        logits = np.empty((len(rows), network.config.num_labels), np.float32)
        for chosen, own in zip(batches, found, strict=True):
            logits[chosen] = own
    return logits


@lru_cache(maxsize=1)
def _loaded(_fingerprint: str, checkpoint: str) -> tuple[Any, Any, bool]:
    from transformers import AutoModelForSequenceClassification

    from curate.text.pretrained import deberta
    from curate.text.pretrained.devices import best_device, suits_eight_bits
    from curate.text.pretrained.loading import load_model, load_tokenizer

    tokenizer = load_tokenizer(checkpoint)
    network = load_model(checkpoint, AutoModelForSequenceClassification, dtype="auto")
    # The words' vectors are most of the file, and few are needed. Left as they are, they are never read in.
    words = network.get_input_embeddings()
    words.register_forward_hook(lambda _, __, vectors: vectors.float())
    for parameter in network.parameters():
        if parameter is not words.weight:
            parameter.data = parameter.data.float()
    device = best_device()
    if has_eight_bits := deberta.is_v3(network.config) and suits_eight_bits(device):
        deberta.freeze(network.base_model, tokenizer)
    return tokenizer, network.to(device), has_eight_bits
