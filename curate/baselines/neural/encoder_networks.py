"""Networks on a pretrained encoder: with its own classification head, or with study C's convolutions."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from curate.baselines.neural.network import Network
from curate.baselines.neural.specs import ConvolutionSettings
from curate.text.pretrained.batches import Tokens
from curate.text.pretrained.encoder import Encoder


class EncoderNetwork(Network):
    lower_states: NDArray[np.float16] | None = None
    """The outputs of frozen layers for each token. While they are set, a text is its places in them."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.device, self.dtype = encoder.device, encoder.dtype
        self.packs, self.tokens_at_once = encoder.packs, encoder.tokens_at_once

    def batch(self, rows: Sequence[Tokens]) -> tuple[Tensor, ...]:
        inputs, *others = self.encoder.batch(rows)
        if self.lower_states is not None:
            inputs = torch.from_numpy(self.lower_states[inputs.numpy()])
        return inputs, *others

    def rounded_parameters(self) -> list[nn.Parameter]:
        return self.encoder.rounded_parameters()

    def forward(self, *batch: Tensor) -> Tensor:
        return self.encoder.logits(*batch)


class ConvolutionNetwork(EncoderNetwork):
    def __init__(self, encoder: Encoder, settings: ConvolutionSettings, class_count: int) -> None:
        super().__init__(encoder)
        self.head = ConvolutionHead(encoder.model.config.hidden_size, settings, class_count).to(self.device)

    def forward(self, *batch: Tensor) -> Tensor:
        states, lengths = self.encoder.states(*batch)
        logits: Tensor = self.head(states.float(), lengths)
        return logits


class ConvolutionHead(nn.Module):
    """Parallel convolutions, the maximum of each filter over the text, a dense layer and the output."""

    def __init__(self, size: int, settings: ConvolutionSettings, class_count: int) -> None:
        super().__init__()
        self.widths = settings.widths
        self.convolutions = nn.ModuleList(nn.Conv1d(size, settings.filters, width) for width in self.widths)
        self.dense = nn.Linear(settings.filters * len(self.widths), settings.units)
        self.output = nn.Linear(settings.units, class_count)
        # Torch's own start passes a tenth as much signal through, and XLM-R's outputs vary little.
        for name, weight in self.named_parameters():
            (nn.init.zeros_ if name.endswith("bias") else nn.init.xavier_uniform_)(weight)

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        channels = nn.functional.pad(states.mT, (0, max(max(self.widths) - states.shape[1], 0)))
        maxima = []
        for width, convolution in zip(self.widths, self.convolutions, strict=True):
            windows = convolution(channels).relu()
            # Windows that reach into padding would make a text's result depend on its batch.
            last_start = (lengths - width).clamp(min=0)
            inside = torch.arange(windows.shape[2], device=states.device) <= last_start[:, None]
            maxima.append((windows * inside[:, None]).amax(2))
        logits: Tensor = self.output(self.dense(torch.cat(maxima, 1)).relu())
        return logits
