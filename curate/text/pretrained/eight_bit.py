"""Linear layers that multiply in 8-bit integers, which an x86 CPU does twice as fast as float32.

Each token is rounded on its own scale and the sums are exact, so no output depends on the rest of its batch.
torch's own `quantize_dynamic` has one scale for the whole batch, and is deprecated.
"""

from contextlib import ExitStack
from typing import Any

import torch
from torch import Tensor, nn

LARGEST_INPUT = 255
LARGEST_WEIGHT = 63
"""Without VNNI, a CPU adds each two products in 16 bits. Larger weights would overflow that."""
PROBE_TOKENS = 48
_TINY = 1e-12


def suits_eight_bits(device: torch.device) -> bool:
    return device.type == "cpu" and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")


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
    for name, layer in layers.items():
        if layer in inputs:
            encoder.set_submodule(name, EightBitLinear(layer, inputs[layer]))


class EightBitLinear(nn.Module):
    def __init__(self, linear: nn.Linear, usual_inputs: Tensor) -> None:
        super().__init__()
        # A few inputs are far larger than the rest, and would leave those no precision. So the weights
        # take over half of that imbalance, as in SmoothQuant.
        sizes = usual_inputs.square().mean(0).sqrt()
        weight_sizes = linear.weight.square().mean(0).sqrt()
        self.shrink = ((weight_sizes + _TINY) / (sizes + sizes.mean() / 2 + _TINY)).sqrt()
        weight = linear.weight / self.shrink
        self.steps = torch.maximum(weight.amax(1), -weight.amin(1)) / LARGEST_WEIGHT + _TINY
        levels = weight.div_(self.steps[:, None]).round_()
        self.packed = torch.ops.onednn.qlinear_prepack(levels.to(torch.int8), None)
        self.zero_points = torch.zeros(len(levels), dtype=torch.long)
        self.weight_sums = levels.sum(1) * self.steps
        self.bias = torch.zeros(len(levels)) if linear.bias is None else linear.bias.clone()
        # Models read their precision from this.
        self.weight = torch.empty(0)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs * self.shrink
        lowest = rows.amin(-1, keepdim=True)
        step = (rows.amax(-1, keepdim=True) - lowest) / LARGEST_INPUT + _TINY
        # Going through int16 is five times as fast as going straight to uint8.
        levels = rows.sub_(lowest - step / 2).div_(step).to(torch.int16).to(torch.uint8)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            qx=levels,
            x_scale=1.0,
            x_zero_point=0,
            qw=self.packed,
            w_scale=self.steps,
            w_zero_point=self.zero_points,
            bias=None,
            output_scale=1.0,
            output_zero_point=0,
            output_dtype=torch.float32,
            post_op_name="none",
            post_op_args=[],
            post_op_algorithm="",
        )
        return product.mul_(step).addcmul_(lowest, self.weight_sums).add_(self.bias)
