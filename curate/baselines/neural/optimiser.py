"""Fused AdamW with clipping, on float32 copies of the weights that run in half precision.

No step reads a value back from the device, so steps can be captured in a CUDA graph.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.optim.adamw import adamw

from curate.baselines.neural.network import Network
from curate.baselines.neural.specs import TrainingSettings

FIRST_LOSS_SCALE = 4096.0
LOSS_SCALE_GROWTH = 2 ** (1 / 1000)


class Optimiser:
    def __init__(self, network: Network, settings: TrainingSettings) -> None:
        self.settings, self.device = settings, network.device
        rounded = network.rounded_parameters() if network.dtype != torch.float32 else []
        rounded_ids = set(map(id, rounded))
        exact = [weight for weight in network.parameters() if id(weight) not in rounded_ids]
        self.parameters = [*rounded, *(weight for weight in exact if weight.requires_grad)]
        self.weights = [weight.detach() for weight in self.parameters]
        self._rounded_count = len(rounded)
        for weight in rounded:
            weight.data = weight.data.to(network.dtype)
        self._gradients, self._means, self._squares = (
            [torch.zeros_like(weight) for weight in self.weights] for _ in range(3)
        )
        self._counts = torch.zeros(len(self.weights), device=self.device)
        self.learning_rate = torch.zeros((), device=self.device)
        # Small gradients vanish in float16 unless the loss is scaled up first.
        self._scales_loss = network.dtype == torch.float16
        self._loss_scale = torch.tensor(FIRST_LOSS_SCALE if self._scales_loss else 1.0, device=self.device)

    def backward(self, loss: Tensor, *, first: bool) -> None:
        """Take the gradient of a batch's first piece, or add that of a later one."""
        found = torch.autograd.grad(loss, self.parameters, self._loss_scale, materialize_grads=True)
        gather = torch._foreach_copy_ if first else torch._foreach_add_
        for one_dtype in (slice(self._rounded_count), slice(self._rounded_count, None)):
            if found[one_dtype]:
                gather(self._gradients[one_dtype], list(found[one_dtype]))

    @torch.no_grad()
    def step(self) -> None:
        divisor, overflowed = self._gradient_divisor()
        if divisor is not None and self.device.type == "mps":
            torch._foreach_div_(self._gradients, divisor)
            divisor = None
        adamw(
            self.weights,
            self._gradients,
            self._means,
            self._squares,
            [],
            list(self._counts.unbind()),
            fused=True,
            grad_scale=divisor,
            found_inf=overflowed,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=self.learning_rate if self.device.type == "cuda" else self.learning_rate.item(),
            weight_decay=self.settings.weight_decay,
            eps=1e-8,
            maximize=False,
        )
        self.round_weights()

    def _gradient_divisor(self) -> tuple[Tensor | None, Tensor | None]:
        """What undoes the loss's scale and clips, and whether the step must be skipped."""
        if not (self.settings.clip or self._scales_loss):
            return None, None
        norm = torch.nn.utils.get_total_norm(self._gradients)
        divisor = self._loss_scale.clone()
        if self.settings.clip:
            divisor = torch.maximum(divisor, norm / self.settings.clip)
        if not self._scales_loss:
            return divisor, None
        self._loss_scale.mul_(torch.where(norm.isfinite(), LOSS_SCALE_GROWTH, 0.5))
        return divisor, (~norm.isfinite()).float()

    @torch.no_grad()
    def round_weights(self) -> None:
        if count := self._rounded_count:
            torch._foreach_copy_(list(self.parameters[:count]), self.weights[:count])

    def state(self) -> dict[str, Tensor]:
        """The live tensors: copying into them, then `round_weights`, restores a state."""
        return {
            **numbered("weight", self.weights),
            **numbered("mean", self._means),
            **numbered("square", self._squares),
            "counts": self._counts,
            "loss_scale": self._loss_scale,
        }

    def finish(self, weights: Sequence[Tensor]) -> None:
        """Leave the network with these float32 weights."""
        for parameter, weight in zip(self.parameters, weights, strict=True):
            if parameter.dtype == weight.dtype:
                parameter.data.copy_(weight)
            else:
                parameter.data = weight


def numbered(name: str, tensors: Sequence[Tensor]) -> dict[str, Tensor]:
    return {f"{name}.{number}": tensor for number, tensor in enumerate(tensors)}
