"""One way to run any encoder: packed where the architecture and the device allow, else padded."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel

from curate.schemas.errors import UsageError
from curate.text.pretrained.batches import Tokens, length_batches, pad
from curate.text.pretrained.devices import autocast, one_a_core, suits_eight_bits
from curate.text.pretrained.loading import token_limit
from curate.text.pretrained.packed import can_pack, pack, packed_states

CPU_TOKENS_AT_ONCE = 2048
EIGHT_BIT_TOKENS_AT_ONCE = 512
"""For each core. Small batches stay in its cache, and leave no core idle."""
GPU_TOKENS_AT_ONCE = 16384
# For each token, layer and unit of width, with what the captured graphs keep.
GPU_BYTES_TO_TRAIN = 128
# Not cuDNN's, which compiles anew for every shape of batch.
_ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class Encoder(torch.nn.Module):
    """A transformers model, with or without a classification head, and its tokenizer."""

    def __init__(
        self, model: Any, tokenizer: Any, max_tokens: int | None, device: torch.device, dtype: torch.dtype
    ) -> None:
        super().__init__()
        if model.config.is_encoder_decoder or tokenizer.pad_token_id is None:
            raise UsageError(
                f"{model.name_or_path} is made to write text. Choose an encoder, such as BERT or XLM-R."
            )
        if len(tokenizer) > model.get_input_embeddings().num_embeddings:
            raise UsageError(
                f"The tokenizer of {model.name_or_path} has more tokens than its model, so it belongs to "
                "another one. Save the model's own tokenizer into the same folder."
            )
        self.model, self.tokenizer = model.to(device), tokenizer
        self.device, self.dtype = device, dtype
        limit = token_limit(tokenizer, model.config)
        self.max_tokens = min(max_tokens or limit, limit)
        self.packs = can_pack(model.config, device, dtype)
        self.tokens_at_once = _tokens_at_once(model.config, device)
        self.has_eight_bits = False

    def rounded_parameters(self) -> list[torch.nn.Parameter]:
        """The weights that are themselves held in the compute precision while the model runs."""
        return list(self.model.base_model.encoder.parameters()) if self.packs else []

    def round_weights(self) -> None:
        for parameter in self.rounded_parameters():
            parameter.data = parameter.data.to(self.dtype)

    def freeze(self) -> None:
        """Make the layers as quick as the hardware allows. They can no longer be trained or saved."""
        if self.packs and self.dtype == torch.float32 and suits_eight_bits(self.device):
            from curate.text.pretrained.eight_bit import to_eight_bits

            to_eight_bits(self.model.base_model, self.tokenizer)
            self.tokens_at_once, self.has_eight_bits = EIGHT_BIT_TOKENS_AT_ONCE, True
        else:
            self.round_weights()

    @contextmanager
    def rounded(self) -> Iterator[None]:
        """Round the weights for the block alone, so that the exact ones can still be saved."""
        exact = [(parameter, parameter.data) for parameter in self.rounded_parameters()]
        self.round_weights()
        try:
            yield
        finally:
            for parameter, data in exact:
                parameter.data = data

    def batch(self, rows: Sequence[Tokens]) -> tuple[Tensor, ...]:
        if self.packs:
            return pack(rows, min(self.max_tokens, 256 if self.device.type == "cuda" else 16))
        return pad(rows, self.tokenizer.pad_token_id)

    def in_batches(
        self, predict: Callable[..., Tensor], rows: Sequence[Tokens]
    ) -> Iterator[tuple[NDArray[np.intp], Tensor]]:
        """The positions of some rows, and what `predict` makes of their batch."""

        def run(chosen: NDArray[np.intp]) -> tuple[NDArray[np.intp], Tensor]:
            batch = self.batch([rows[index] for index in chosen])
            return chosen, predict(*(tensor.to(self.device) for tensor in batch))

        batches = length_batches(list(map(len, rows)), self.tokens_at_once, padded=not self.packs)
        return one_a_core(run, batches) if self.has_eight_bits else map(run, batches)

    def logits(self, *batch: Tensor) -> Tensor:
        if self.packs:
            states = self.first_states(*batch).float()[:, None]
            if self.model.config.model_type == "bert":
                states = self.model.dropout(self.model.base_model.pooler(states))
            logits: Tensor = self.model.classifier(states)
        else:
            with autocast(self.device, self.dtype), sdpa_kernel(_ATTENTION_KERNELS):
                logits = self.model(input_ids=batch[0], attention_mask=batch[1]).logits
        return logits.float()

    def first_states(self, *batch: Tensor) -> Tensor:
        if not self.packs:
            return self.states(*batch)[0][:, 0]
        ids, positions, starts = batch
        return packed_states(self.model.base_model, ids, positions, starts, self.max_tokens, first_only=True)

    def states(self, *batch: Tensor) -> tuple[Tensor, Tensor]:
        """Every token's output as [text, token, size], zero past a text's end, and each text's length."""
        if not self.packs:
            ids, mask = batch
            with autocast(self.device, self.dtype), sdpa_kernel(_ATTENTION_KERNELS):
                padded = self.model.base_model(input_ids=ids, attention_mask=mask).last_hidden_state
            return padded * mask[..., None], mask.sum(1)
        ids, positions, starts = batch
        states = packed_states(self.model.base_model, ids, positions, starts, self.max_tokens)
        lengths = starts[:-1].diff()
        # Reading the longest length back from a GPU would stall it.
        steps = torch.arange(self.max_tokens if ids.is_cuda else int(lengths.max()), device=ids.device)
        places = (starts[:-2, None] + steps).clamp(max=len(ids) - 1)
        padded = states.index_select(0, places.flatten()).view(*places.shape, -1)
        return padded * (steps < lengths[:, None])[..., None], lengths


def _tokens_at_once(config: Any, device: torch.device) -> int:
    """As many tokens as half of a GPU's memory holds while training."""
    if device.type != "cuda":
        return CPU_TOKENS_AT_ONCE
    a_token = GPU_BYTES_TO_TRAIN * config.num_hidden_layers * config.hidden_size
    return int(min(GPU_TOKENS_AT_ONCE, torch.cuda.get_device_properties(device).total_memory // 2 // a_token))
