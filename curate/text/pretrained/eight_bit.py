"""Linear layers that multiply in 8-bit integers, each on one core of an x86 CPU.

Each token is rounded on its own scale and the sums are exact, so no output depends on the rest of its batch.
"""

import re
from contextlib import ExitStack
from typing import Any

import torch
from torch import Tensor, nn

from curate.text.pretrained.integer_products import TINY, multiply, rounded_weights

PROBE_TOKENS = 48
_END_OF_A_BLOCK = re.compile(r"\d\.output\.dense")
"""Only BERT has these in 8 bits. In XLM-R their error is 6 to 15%, against 2% in other layers, and in
mDeBERTa they moved the chance of a contradiction by up to 0.35."""


@torch.no_grad()
def to_eight_bits(encoder: Any, tokenizer: Any) -> None:
    """Replace the linear layers of a transformers base model. It can then only predict."""
    inputs: dict[nn.Module, Tensor] = {}

    def record(layer: nn.Module, arguments: tuple[Tensor]) -> None:
        inputs.setdefault(layer, arguments[0].flatten(end_dim=-2))

    layers = {name: layer for name, layer in encoder.named_modules() if type(layer) is nn.Linear}
    # Nearly the same inputs are large in every text, so words from the vocabulary are enough to find them.
    spread = torch.linspace(0, len(tokenizer) // 4, PROBE_TOKENS).long()
    words = tokenizer.decode(spread, skip_special_tokens=True)
    with ExitStack() as hooks:
        for layer in layers.values():
            hooks.enter_context(layer.register_forward_pre_hook(record))
        encoder(tokenizer(words, truncation=True, max_length=PROBE_TOKENS, return_tensors="pt").input_ids)
    keeps_ends = encoder.config.model_type != "bert"
    for name, layer in layers.items():
        if layer in inputs and not (keeps_ends and _END_OF_A_BLOCK.search(name)):
            encoder.set_submodule(name, EightBitLinear(layer, inputs[layer]))


class EightBitLinear(nn.Module):
    def __init__(self, linear: nn.Linear, usual_inputs: Tensor) -> None:
        super().__init__()
        # A few inputs are far larger than the rest, and would leave those no precision. So the weights
        # take over most of that imbalance, as in SmoothQuant.
        sizes = usual_inputs.abs().amax(0)
        weight_sizes = linear.weight.square().mean(0).sqrt()
        scales = ((weight_sizes + TINY) / (sizes + 2 * sizes.mean() + TINY)) ** 0.6
        bias = torch.zeros(linear.out_features) if linear.bias is None else linear.bias
        self.operands = (scales.numpy(), *rounded_weights((linear.weight / scales).numpy()), bias.numpy())
        # Models read their precision from this.
        self.weight = torch.empty(linear.out_features, 0)

    def forward(self, inputs: Tensor) -> Tensor:
        outputs = inputs.new_empty(*inputs.shape[:-1], len(self.weight))
        multiply(inputs.contiguous().flatten(0, -2).numpy(), *self.operands, outputs.flatten(0, -2).numpy())
        return outputs
