"""DeBERTa v3, made quick for prediction."""

from functools import partial
from typing import Any

import torch
from torch import Tensor

from curate.text.pretrained.eight_bit import to_eight_bits


def is_v3(config: Any) -> bool:
    shares = getattr(config, "share_att_key", False) and getattr(config, "relative_attention", False)
    return config.model_type == "deberta-v2" and shares and set(config.pos_att_type or ()) == {"c2p", "p2c"}


@torch.no_grad()
def freeze(model: Any, tokenizer: Any) -> None:
    """Project the 512 distances between tokens once and not for each batch. Then change to 8 bits."""
    distances = model.encoder.get_rel_embedding()[None]
    for layer in model.encoder.layer:
        attention = layer.attention.self
        keys, queries = (
            attention.transpose_for_scores(projection(distances), attention.num_attention_heads)
            for projection in (attention.key_proj, attention.query_proj)
        )
        attention.disentangled_attention_bias = partial(_scores, keys, queries)
    to_eight_bits(model, tokenizer)


def _scores(
    keys: Tensor, queries: Tensor, query: Tensor, key: Tensor, distances: Tensor, _: Tensor, terms: int
) -> Tensor:
    """One text's scores for its own distances alone. Tensors are [head, distance or token, size]."""
    (heads, known, size), tokens = keys.shape, query.shape[1]
    reach = min(tokens, known // 2)
    near = slice(known // 2 - reach, known // 2 + reach)
    places = (distances + reach).clamp(0, 2 * reach - 1).expand(heads, tokens, tokens)
    of_queries = (query @ keys[:, near].mT).gather(2, places)
    of_keys = (queries[:, near] @ key.mT).gather(1, places)
    scores: Tensor = (of_queries + of_keys) / (size * terms) ** 0.5
    return scores
