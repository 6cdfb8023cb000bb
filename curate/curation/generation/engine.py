"""The engine under every method: each distinct input once, in batches of like length, cached as it goes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from curate.cluster import map_batches
from curate.console.terminal import progress
from curate.schemas.articles import stable_id
from curate.store.generated import cache_outputs, cached_outputs
from curate.store.workspace import Workspace
from curate.text.pretrained.batches import length_batches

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


@dataclass
class Engine:
    """Without a workspace, nothing is cached."""

    workspace: Workspace | None = None
    cluster: str | None = None

    def run(
        self, model: BatchModel[Output], inputs: Iterable[Input], description: str
    ) -> dict[Input, Output]:
        """The model's output for each input, but for those that failed."""
        identity, items = model.identity, sorted(set(inputs))
        keys = {item: stable_id(identity, *item) for item in items}
        stored = cached_outputs(self.workspace, keys.values()) if self.workspace else {}
        outputs = {item: stored[key] for item, key in keys.items() if key in stored}
        # Batches are cut before cached inputs leave them, so a resumed run pads as a clean run does.
        sizes = [sum(map(len, item)) for item in items]
        cut = length_batches(sizes, model.batch_characters, max_rows=model.batch_rows)
        missing = ([items[index] for index in batch if items[index] not in outputs] for batch in cut)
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
