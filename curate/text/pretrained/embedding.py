"""Frozen embeddings of texts. This module imports without torch."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from curate.schemas.errors import require_extra
from curate.text.pretrained.batches import chunks, token_shares, tokenise
from curate.text.pretrained.checkpoints import ONE_AT_A_TIME, fingerprint

if TYPE_CHECKING:
    from curate.text.pretrained.pooling import Pooled

MULTILINGUAL_MODEL = "sentence-transformers/LaBSE"
TEXTS_AT_ONCE = 2000


def embed(
    texts: Sequence[str],
    model: str = MULTILINGUAL_MODEL,
    *,
    max_tokens: int | None = None,
    advance: Callable[[int], None] | None = None,
) -> NDArray[np.float32]:
    """A unit vector for each text, from its first `max_tokens` tokens, or as many as the model names.

    `advance` is told how many more texts are done. The model stays loaded for the next call.
    """
    require_extra("neural", "Embedding texts")
    import torch

    with ONE_AT_A_TIME, torch.no_grad():
        pooled = _loaded(fingerprint(model), model, max_tokens)
        encoder, vectors = pooled.encoder, np.empty((len(texts), pooled.size), np.float32)
        for number, chunk in enumerate(chunks(texts, TEXTS_AT_ONCE)):
            rows = tokenise(encoder.tokenizer, chunk, encoder.max_tokens)
            for chosen, found in encoder.in_batches(pooled, rows):
                vectors[number * TEXTS_AT_ONCE + chosen] = found.cpu().numpy()
                if advance:
                    advance(len(chosen))
    return vectors


def embedding_shares(
    texts: Sequence[str], model: str = MULTILINGUAL_MODEL, *, max_tokens: int | None = None
) -> dict[str, float]:
    """`unknown_share` of the tokens and `truncated_share` of the texts that `embed` would read."""
    require_extra("neural", "Embedding texts")
    with ONE_AT_A_TIME:
        encoder = _loaded(fingerprint(model), model, max_tokens).encoder
        return token_shares(encoder.tokenizer, texts, encoder.max_tokens)


@lru_cache(maxsize=1)
def _loaded(_fingerprint: str, model: str, max_tokens: int | None) -> "Pooled":
    from curate.text.pretrained.devices import best_device, compute_dtype
    from curate.text.pretrained.encoder import Encoder
    from curate.text.pretrained.loading import load_model, load_tokenizer
    from curate.text.pretrained.pooling import Pooled, trained_length

    device, max_tokens = best_device(), max_tokens or trained_length(model)
    encoder = Encoder(load_model(model), load_tokenizer(model), max_tokens, device, compute_dtype(device))
    encoder.freeze()
    return Pooled(encoder, model).eval()
