"""The training loop of every neural model. A killed run goes on from its last saved state."""

import json
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from curate.baselines.model import TrainingData
from curate.baselines.neural.capture import CapturedStep, Piece, moved
from curate.baselines.neural.network import Network, enough_memory
from curate.baselines.neural.optimiser import Optimiser, numbered
from curate.baselines.neural.specs import TrainingSettings
from curate.console.terminal import progress, say
from curate.modelling.metrics import macro_f1
from curate.schemas.errors import CurateError
from curate.tables.files import staged
from curate.text.pretrained.batches import Tokens
from curate.text.pretrained.checkpoints import ONE_AT_A_TIME

STATE_FILE = "training.safetensors"
BATCHES_SORTED_TOGETHER = 16
LEAST_EPOCHS, MOST_EPOCHS = 4, 30
STEPS_TO_LEARN = 300
"""In far fewer steps, a fine-tuned encoder often stays at guessing."""
GUESSING = 0.97
"""A loss above this share of a constant answer's loss shows no learning."""


@dataclass
class History:
    steps: int = 0
    losses: list[float] = field(default_factory=list)
    """Each epoch's mean loss on the training rows."""
    val_macro_f1: list[float] = field(default_factory=list)
    kept_epoch: int = 0
    learnt: bool = True


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Seed torch for the block, and leave the caller's random numbers as they were."""
    with ONE_AT_A_TIME, torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.manual_seed(seed)
        yield


def train(
    network: Network,
    rows: Sequence[Tokens],
    val_rows: Sequence[Tokens],
    data: TrainingData,
    settings: TrainingSettings,
) -> History:
    """Train the network in place, and leave it with the float32 weights of the epoch that is kept."""
    with enough_memory():
        return _Training(network, rows, val_rows, data, settings).run()


def epoch_batches(
    sizes: NDArray[np.intp], batch_size: int, seed: Sequence[int], *, by_length: bool
) -> list[NDArray[np.intp]]:
    """Every row once, in random batches. With `by_length`, a batch holds rows of like length."""
    random = np.random.default_rng(seed)
    order = random.permutation(len(sizes))
    if by_length:
        pool = np.arange(len(order)) // (batch_size * BATCHES_SORTED_TOGETHER)
        order = order[np.lexsort((sizes[order], pool))]
    batches = np.split(order, range(batch_size, len(order), batch_size))
    return [batches[index] for index in random.permutation(len(batches))] if by_length else batches


def learning_rate(step: int, steps: int, settings: TrainingSettings) -> float:
    rising = math.ceil(settings.warmup * steps)
    if step < rising:
        return settings.learning_rate * (step + 1) / rising
    return settings.learning_rate * (
        (steps - step) / (steps - rising) if settings.schedule == "linear" else 1
    )


class _Training:
    def __init__(
        self,
        network: Network,
        rows: Sequence[Tokens],
        val_rows: Sequence[Tokens],
        data: TrainingData,
        settings: TrainingSettings,
    ) -> None:
        self.network, self.rows, self.val_rows = network, rows, val_rows
        self.data, self.settings, self.device = data, settings, network.device
        self.optimiser = Optimiser(network, settings)
        self.history = History()
        self.epoch_loss = torch.zeros((), device=self.device)
        self.per_epoch = math.ceil(len(rows) / settings.batch_size)
        enough = min(max(math.ceil(STEPS_TO_LEARN / self.per_epoch), LEAST_EPOCHS), MOST_EPOCHS)
        self.epochs = settings.epochs or enough
        chooses = settings.keep == "best" and len(val_rows) > 0 and self.epochs > 1
        self.best = [weight.clone() for weight in self.optimiser.weights] if chooses else []
        self.labels = data.train.labels.astype(np.int64)
        counts = np.bincount(self.labels)[self.labels]
        balanced = len(rows) / (len(data.classes) * counts)
        self.row_weights = (balanced if settings.balanced else np.ones(len(rows))).astype(np.float32)
        self.state_file = data.checkpoints / STATE_FILE if data.checkpoints else None
        captures = network.packs and self.device.type == "cuda"
        self.captured = CapturedStep(self._step, self.device) if captures else None

    def run(self) -> History:
        settings, history, per_epoch = self.settings, self.history, self.per_epoch
        steps = per_epoch * self.epochs
        if self.state_file and self.state_file.exists() and self._restored(self.state_file):
            say(f"Resuming training at step {history.steps:,} of {steps:,}.")
        sizes = np.array([row.size for row in self.rows])
        saved_at = time.monotonic()
        with progress(f"Training on {self.device.type}, steps", steps - history.steps) as advance:
            for epoch in range(history.steps // per_epoch, self.epochs):
                seed = (self.data.seed, epoch)
                batches = epoch_batches(sizes, settings.batch_size, seed, by_length=not self.network.packs)
                self.network.train()
                for chosen in batches[history.steps % per_epoch :]:
                    self._learn(chosen, learning_rate(history.steps, steps, settings))
                    history.steps += 1
                    if history.steps % per_epoch == 0:
                        self._end_epoch(per_epoch)
                    if self.state_file and time.monotonic() - saved_at >= settings.save_every:
                        self._save(self.state_file)
                        saved_at = time.monotonic()
                    advance(1)
        self.optimiser.finish(self.best or self.optimiser.weights)
        # The graphs refer back to this object, and would hold the GPU's memory until a garbage collection.
        self.captured = None
        shares = np.bincount(self.labels, self.row_weights) / len(self.rows)
        history.learnt = bool(min(history.losses) < GUESSING * -(shares @ np.log(shares)))
        return history

    def _learn(self, chosen: NDArray[np.intp], rate: float) -> None:
        self.optimiser.learning_rate.fill_(rate)
        labels, weights = self.labels[chosen], self.row_weights[chosen] / len(chosen)
        pieces = [
            (torch.from_numpy(labels[part]), torch.from_numpy(weights[part]), *batch)
            for part, batch in self.network.pieces([self.rows[index] for index in chosen])
        ]
        if self.captured:
            self.captured(pieces)
        else:
            self._step(moved(pieces, self.device))

    def _step(self, pieces: Sequence[Piece]) -> None:
        for number, (labels, weights, *batch) in enumerate(pieces):
            loss = torch.nn.functional.cross_entropy(self.network(*batch), labels, reduction="none") @ weights
            self.optimiser.backward(loss, first=number == 0)
            self.epoch_loss += loss.detach()
        self.optimiser.step()

    def _end_epoch(self, steps: int) -> None:
        history = self.history
        history.losses.append(self.epoch_loss.item() / steps)
        self.epoch_loss.zero_()
        if not math.isfinite(history.losses[-1]):
            raise CurateError("Training diverged: the loss is not a number. Lower `--set learning_rate=`.")
        if len(self.val_rows):
            predicted = self.network.predict(self.val_rows, len(self.data.classes)).argmax(1)
            history.val_macro_f1.append(macro_f1(self.data.val.labels, predicted))
        if not self.best or history.val_macro_f1[-1] == max(history.val_macro_f1):
            history.kept_epoch = len(history.losses)
            if self.best:
                torch._foreach_copy_(self.best, self.optimiser.weights)

    def _state(self) -> dict[str, Tensor]:
        state = {**self.optimiser.state(), **numbered("best", self.best), "epoch_loss": self.epoch_loss}
        state["random.cpu"] = torch.get_rng_state()
        if self.device.type != "cpu":
            state[f"random.{self.device.type}"] = torch.get_device_module(self.device).get_rng_state()
        return state

    def _save(self, path: Path) -> None:
        # Copies, because the weights of a recurrent layer on a GPU share their memory.
        state = {name: tensor.cpu() for name, tensor in self._state().items()}
        with staged(path) as draft:
            try:
                save_file(state, draft, {"history": json.dumps(asdict(self.history)), **self._layout()})
            except SafetensorError as error:
                raise OSError(f"{path} could not be written: {error}") from error

    def _layout(self) -> dict[str, str]:
        """A state fits only a network with these weights in this order, which depends on the hardware."""
        names = {id(weight): name for name, weight in self.network.named_parameters()}
        shapes = [(names[id(weight)], *weight.shape) for weight in self.optimiser.parameters]
        return {"layout": json.dumps([self.device.type, str(self.network.dtype), len(self.best), shapes])}

    def _restored(self, path: Path) -> bool:
        state = self._state()
        with safe_open(path, "pt") as saved:
            if saved.metadata()["layout"] != self._layout()["layout"]:
                say("The saved training state is from another device or model, so training starts again.")
                return False
            for name, tensor in state.items():
                tensor.copy_(saved.get_tensor(name))
            vars(self.history).update(json.loads(saved.metadata()["history"]))
        self.optimiser.round_weights()
        torch.set_rng_state(state["random.cpu"])
        if self.device.type != "cpu":
            torch.get_device_module(self.device).set_rng_state(state[f"random.{self.device.type}"])
        return True
