"""What the training loop needs of a network, and prediction with one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from curate.console.terminal import progress
from curate.schemas.errors import CurateError
from curate.text.pretrained.batches import Tokens, length_batches


class Network(torch.nn.Module):
    """Called with the tensors of `batch`, it returns a row of logits for each text."""

    device: torch.device
    dtype = torch.float32
    packs = False
    """Whether texts are laid end to end. If not, batches are grouped by length to save padding."""
    tokens_at_once = 32768
    """A larger batch is run in pieces, which bounds memory and changes no gradient."""

    def batch(self, rows: Sequence[Tokens]) -> tuple[Tensor, ...]:
        raise NotImplementedError

    def rounded_parameters(self) -> list[torch.nn.Parameter]:
        """The weights that are held in `dtype` while the network runs."""
        return []

    def pieces(self, rows: Sequence[Tokens]) -> Iterator[tuple[NDArray[np.intp], tuple[Tensor, ...]]]:
        """Positions in `rows`, and their batch."""
        sizes = [row.size for row in rows]
        for chosen in length_batches(sizes, self.tokens_at_once, padded=not self.packs):
            yield chosen, self.batch([rows[index] for index in chosen])

    @torch.no_grad()
    def predict(self, rows: Sequence[Tokens], class_count: int) -> NDArray[np.float64]:
        self.eval()
        logits = torch.empty(len(rows), class_count)
        with enough_memory(), progress("Scoring texts", len(rows)) as advance:
            for chosen, batch in self.pieces(rows):
                logits[chosen] = self(*(tensor.to(self.device) for tensor in batch)).cpu()
                advance(len(chosen))
        return logits.double().softmax(1).numpy()


@contextmanager
def enough_memory() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise CurateError(
            "The GPU ran out of memory. Close what else uses it, lower `--set batch_size=` or "
            "`--set max_tokens=`, or set CURATE_DEVICE=cpu."
        ) from error
