"""The engine under every method: each distinct input once, in batches of like length, cached as it goes."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Protocol, TypeVar

from curate.cluster import map_batches
from curate.console.terminal import progress
from curate.schemas.articles import stable_id
from curate.store.generated import cache_outputs, cached_outputs
from curate.store.workspace import Workspace

Input = tuple[str, ...]
Outputs = dict[str, Any]
"""Either `texts`, the best first, or `fault`. A summary that hit its limit also has `cut`."""
Output = TypeVar("Output")


class BatchModel(Protocol[Output]):
    """A model with its settings. It travels to a cluster's workers, and loads its weights there."""

    @property
    def identity(self) -> str:
        """All that an output depends on besides its input."""

    @property
    def batch_rows(self) -> int: ...

    @property
    def batch_characters(self) -> int: ...

    def __call__(self, batch: Sequence[Input]) -> list[Output | None]:
        """One JSON value for each input. None is a passing failure, which a later run tries again."""


class Engine:
    """Without a workspace, nothing is cached."""

    def __init__(self, workspace: Workspace | None = None, cluster: str | None = None) -> None:
        self.workspace = workspace
        self.cluster = cluster

    def run(
        self, model: BatchModel[Output], inputs: Iterable[Input], description: str
    ) -> dict[Input, Output]:
        """The model's output for each input, but for those that failed."""
        identity = model.identity
        keys = {item: stable_id(identity, *item) for item in sorted(set(inputs), key=_longest_first)}
        stored = cached_outputs(self.workspace, keys.values()) if self.workspace else {}
        outputs = {item: stored[key] for item, key in keys.items() if key in stored}
        # Batches are cut before cached inputs leave them, so a resumed run pads as a clean run does.
        missing = ([item for item in batch if item not in outputs] for batch in _batches(keys, model))
        batches = [batch for batch in missing if batch]
        if not batches:
            return outputs
        # Short and long inputs take turns, so that the time left is right from the start.
        batches.sort(key=lambda batch: keys[batch[0]])
        with progress(description, sum(map(len, batches))) as advance:
            for batch, results in zip(batches, map_batches(model, batches, self.cluster), strict=True):
                done = {item: made for item, made in zip(batch, results, strict=True) if made is not None}
                if self.workspace:
                    cache_outputs(self.workspace, {keys[item]: made for item, made in done.items()})
                outputs.update(done)
                advance(len(batch))
        return outputs


def _size(item: Input) -> int:
    return sum(map(len, item))


def _longest_first(item: Input) -> tuple[int, Input]:
    return -_size(item), item


def _batches(longest_first: Iterable[Input], model: BatchModel[Any]) -> Iterator[list[Input]]:
    batch: list[Input] = []
    for item in longest_first:
        if batch and (
            len(batch) == model.batch_rows or (len(batch) + 1) * _size(batch[0]) > model.batch_characters
        ):
            yield batch
            batch = []
        batch.append(item)
    if batch:
        yield batch
