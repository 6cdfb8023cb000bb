"""Training only an encoder's top layers. The outputs of the lower ones are computed once, and kept."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch

from curate.baselines.neural.encoder_networks import EncoderNetwork
from curate.console.terminal import progress
from curate.schemas.errors import UsageError
from curate.text.pretrained.batches import Tokens
from curate.text.pretrained.packed import packed_states


@contextmanager
def frozen_below(
    network: EncoderNetwork, top_layers: int, rows: Sequence[Tokens], folder: Path | None
) -> Iterator[Sequence[Tokens]]:
    """Inside the block, only the top layers and the head learn. It gives the rows for the network to read.

    For a packed encoder, those rows hold places in a temporary file in `folder`, and no longer tokens.
    """
    base = network.encoder.model.base_model
    layers = _layers(base)
    lower, upper = layers[:-top_layers], layers[-top_layers:]
    learning = set(upper.parameters())
    for name, weight in base.named_parameters():
        weight.requires_grad_(weight in learning or name.startswith("pooler"))
    # Kept outputs have no dropout, and other devices should learn in the same way.
    for module in set(base.modules()) - set(upper.modules()):
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    if not (network.packs and lower):
        yield rows
        return
    ends = np.cumsum([len(row) for row in rows])
    places = np.split(np.arange(ends[-1]), ends[:-1])
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder) as file:
        base.encoder.layer = lower
        with progress("Reading texts with the lower layers", len(rows)) as advance:
            for chosen, states in _states(network, rows):
                # Written, and not mapped, so that a full disk is an error and not a crash.
                for index, text in zip(chosen, states, strict=True):
                    file.seek(places[index][0] * text[0].nbytes)
                    file.write(text.tobytes())
                advance(len(chosen))
        file.flush()
        base.encoder.layer = upper
        network.lower_states = np.memmap(file, np.float16, "r", shape=(ends[-1], base.config.hidden_size))
        yield places
        base.encoder.layer, network.lower_states = layers, None


def _layers(base: Any) -> torch.nn.ModuleList:
    for module in base.modules():
        if isinstance(module, torch.nn.ModuleList) and len(module) == base.config.num_hidden_layers:
            return module
    raise UsageError(f"The layers of {base.name_or_path} share their weights. Use `--set top_layers=0`.")


@torch.no_grad()
def _states(network: EncoderNetwork, rows: Sequence[Tokens]) -> Iterator[tuple[Any, list[Any]]]:
    encoder = network.eval().encoder
    with encoder.rounded():
        for chosen, batch in network.pieces(rows):
            ids, positions, starts = (tensor.to(network.device) for tensor in batch)
            states = packed_states(encoder.model.base_model, ids, positions, starts, encoder.max_tokens)
            yield chosen, np.split(states.half().cpu().numpy(), starts[1:-1].tolist())[:-1]
