"""BERT-like encoders run on texts laid end to end, so that no work goes into padding.

The weights stay in transformers' own modules, and the results equal those of its forward pass.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from curate.text.pretrained.batches import Tokens

MODEL_TYPES = ("bert", "camembert", "electra", "roberta", "xlm-roberta")
MASK_POOL_SIZE = 1 << 23
Spans = tuple[Tensor, int]
"""Where each text starts, and a length that none exceeds."""


def can_pack(config: Any, device: torch.device, dtype: torch.dtype) -> bool:
    if config.model_type not in MODEL_TYPES or getattr(config, "is_decoder", False):
        return False
    if device.type != "cuda":
        return device.type == "cpu"
    return (
        dtype != torch.float32
        and torch.backends.cuda.is_flash_attention_available()
        and torch.cuda.get_device_capability(device) >= (8, 0)
        and config.hidden_size // config.num_attention_heads % 8 == 0
    )


def pack(rows: Sequence[Tokens], multiple: int) -> tuple[Tensor, Tensor, Tensor]:
    """Token ids, each token's position in its text, and where each text starts.

    A last text of filler, which can be empty, rounds the size up: kernels and graphs are made for each size.
    """
    lengths = [len(row) for row in rows]
    lengths.append(-sum(lengths) % multiple)
    ids = np.concatenate([*rows, np.full(lengths[-1], rows[0][0], np.int32)])
    starts = np.cumsum([0, *lengths], dtype=np.int32)
    positions = np.arange(len(ids), dtype=np.int32) - np.repeat(starts[:-1], lengths)
    return torch.from_numpy(ids), torch.from_numpy(positions), torch.from_numpy(starts)


def packed_states(
    encoder: Any, inputs: Tensor, positions: Tensor, starts: Tensor, longest: int, *, first_only: bool = False
) -> Tensor:
    """The last layer's output for every token, or for each text's first token alone.

    `inputs` are token ids, or the states that enter the first layer. The layers compute in the precision of
    their weights. No text, nor the filler, is over `longest`.
    """
    *layers, last = encoder.encoder.layer
    states = inputs if inputs.is_floating_point() else _embedded(encoder, inputs, positions)
    states = states.to(last.output.dense.weight.dtype)
    for layer in layers:
        states = _whole_layer(layer, states, (starts, longest))
    return (_first_token_layer if first_only else _whole_layer)(last, states, (starts, longest))


def _embedded(encoder: Any, ids: Tensor, positions: Tensor) -> Tensor:
    tables = encoder.embeddings
    first_position = getattr(tables, "padding_idx", -1) + 1
    places = tables.position_embeddings.weight[first_position:] + tables.token_type_embeddings.weight[0]
    states: Tensor = tables.LayerNorm(tables.word_embeddings(ids) + places.index_select(0, positions))
    states = _dropout(states, tables.dropout)
    if hasattr(encoder, "embeddings_project"):
        states = encoder.embeddings_project(states)
    return states


def _whole_layer(layer: Any, states: Tensor, spans: Spans) -> Tensor:
    attention = layer.attention.self
    query, key, value = _projected(states, attention, attention.query, attention.key, attention.value)
    return _after_attention(layer, _attend(query, key, value, spans, spans, attention.dropout), states)


def _first_token_layer(layer: Any, states: Tensor, spans: Spans) -> Tensor:
    attention, (starts, _) = layer.attention.self, spans
    firsts = states.index_select(0, starts[:-2])
    (query,) = _projected(firsts, attention, attention.query)
    key, value = _projected(states, attention, attention.key, attention.value)
    one_each = torch.arange(len(starts), dtype=starts.dtype, device=starts.device).clamp(max=len(firsts))
    context = _attend(query, key, value, (one_each, 1), spans, attention.dropout)
    return _after_attention(layer, context, firsts)


def _projected(states: Tensor, attention: Any, *projections: Any) -> tuple[Tensor, ...]:
    if not isinstance(projections[0], torch.nn.Linear):  # 8-bit layers have no weights to join.
        return tuple(
            each(states).view(len(states), attention.num_attention_heads, -1) for each in projections
        )
    weight = torch.cat([projection.weight for projection in projections])
    bias = torch.cat([projection.bias for projection in projections])
    shape = (len(states), len(projections), attention.num_attention_heads, -1)
    return functional.linear(states, weight, bias).view(shape).unbind(1)


def _after_attention(layer: Any, context: Tensor, states: Tensor) -> Tensor:
    states = _added(layer.attention.output, context.flatten(1), states)
    wide = layer.intermediate.dense(states)
    return _added(layer.output, layer.intermediate.intermediate_act_fn(wide), states)


def _added(output: Any, update: Tensor, states: Tensor) -> Tensor:
    added: Tensor = output.LayerNorm(_dropout(output.dense(update), output.dropout) + states)
    return added


def _attend(
    query: Tensor, key: Tensor, value: Tensor, query_spans: Spans, key_spans: Spans, dropout: torch.nn.Dropout
) -> Tensor:
    """Attention inside each text. Tensors are [token, head, size]."""
    (query_starts, most_queries), (key_starts, most_keys) = query_spans, key_spans
    rate = dropout.p if dropout.training else 0.0
    if query.is_cuda:
        # torch.nn.attention.varlen wraps this same operator, but without dropout.
        context: Tensor = torch.ops.aten._flash_attention_forward(
            query, key, value, query_starts, key_starts, most_queries, most_keys, rate, False, False
        )[0]
        return context
    query_lengths, key_lengths = query_starts.diff().tolist(), key_starts.diff().tolist()
    if not (rate or torch.is_grad_enabled()):
        queries, keys, values = (part.transpose(0, 1)[None] for part in (query, key, value))
        each = zip(
            queries.split(query_lengths, 2),
            keys.split(key_lengths, 2),
            values.split(key_lengths, 2),
            strict=True,
        )
        attend = functional.scaled_dot_product_attention
        return torch.cat([attend(*text)[0].transpose(0, 1) for text in each if text[0].numel()])
    texts = zip(
        (query * query.shape[-1] ** -0.5).transpose(0, 1).split(query_lengths, 1),
        key.transpose(0, 1).split(key_lengths, 1),
        value.transpose(0, 1).split(key_lengths, 1),
        strict=True,
    )
    contexts = [
        torch.bmm(_dropout(torch.bmm(queries, keys.mT).softmax(-1), dropout), values).transpose(0, 1)
        for queries, keys, values in ([part.contiguous() for part in text] for text in texts)
        if queries.shape[1]
    ]
    return torch.cat(contexts)


def _dropout(values: Tensor, dropout: torch.nn.Dropout) -> Tensor:
    """On a CPU, masks are cut from a pool of random values, since drawing them is slow.

    One BERT layer's training step on two texts of 512 tokens takes 0.61 s so, and 0.69 s with new masks.
    """
    size = values.numel()
    if values.is_cuda or not dropout.training or not 0 < dropout.p < 1 or size > MASK_POOL_SIZE // 2:
        return functional.dropout(values, dropout.p, dropout.training)
    start = int(torch.randint(MASK_POOL_SIZE - size, ()))
    return values * _mask_pool(dropout.p, values.dtype)[start : start + size].view(values.shape)


@cache
def _mask_pool(rate: float, dtype: torch.dtype) -> Tensor:
    # The rate follows the scale as `dtype` rounds it, so that the mask's mean is 1.
    scale = torch.tensor(1 / (1 - rate), dtype=dtype)
    draws = torch.rand(MASK_POOL_SIZE, generator=torch.Generator().manual_seed(0))
    return (draws < 1 / scale.item()).to(dtype) * scale
