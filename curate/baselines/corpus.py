"""Texts whose features are computed once, and then shared by every model and fold.

Only features that learn nothing from the texts are shared, so sharing cannot leak a test row.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from threading import RLock
from typing import Any, overload

import numpy as np
import pyarrow as pa

from curate.baselines.model import Examples
from curate.baselines.stored_texts import StoredTexts
from curate.modelling.folds import fold_numbers
from curate.text.ngram_kernels import Array

_ROWS_A_PASS = 2000
_FEATURES_KEPT = 4


class SharedTexts(Sequence[str]):
    """Some rows of a corpus, which is Arrow strings or `StoredTexts`."""

    def __init__(self, strings: Any, rows: Array | None = None) -> None:
        self._corpus = strings
        self._rows = np.arange(len(strings)) if rows is None else rows
        self._features: dict[Hashable, Any] = {}
        self._computing = RLock()
        """Folds that are fitted side by side wait for the first to count, and then share its counts."""
        self.is_stored = isinstance(strings, StoredTexts)

    @property
    def _strings(self) -> Any:
        return self._corpus.whole if self.is_stored else self._corpus

    def __reduce__(self) -> tuple[Any, ...]:
        return SharedTexts, (self.arrow(),)

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), _ROWS_A_PASS):
            yield from self[start : start + _ROWS_A_PASS]

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return [self._strings[row].as_py() for row in self._rows[index].tolist()]
        text: str = self._strings[int(self._rows[index])].as_py()
        return text

    def batches(self) -> Iterator[tuple[Array, "SharedTexts"]]:
        """Positions among these rows, with their texts. Texts that are in memory come as one batch."""
        if not self.is_stored:
            yield np.arange(len(self)), self
            return
        positions = np.argsort(self._rows)
        for strings in self._corpus.batches(self._rows[positions]):
            yield positions[: len(strings)], SharedTexts(strings)
            positions = positions[len(strings) :]

    def map_batches(self, compute: Callable[["SharedTexts"], Array]) -> Array:
        """`compute` of these texts, a batch at a time. It gives a row for each text."""
        positions, found = zip(*((rows, compute(batch)) for rows, batch in self.batches()), strict=True)
        return np.concatenate(found)[np.argsort(np.concatenate(positions))]

    def arrow(self) -> Any:
        if self.is_stored:
            rows, places = np.unique(self._rows, return_inverse=True)
            return pa.chunked_array(self._corpus.batches(rows), pa.large_string()).take(places)
        is_whole = len(self) == len(self._strings) and (np.diff(self._rows) == 1).all()
        return self._strings if is_whole else self._strings.take(self._rows)

    def take(self, rows: Array) -> "SharedTexts":
        taken = SharedTexts(self._corpus, self._rows[rows])
        taken._features, taken._computing = self._features, self._computing
        return taken

    def has_shared(self, key: Hashable) -> bool:
        return key in self._features

    def shared(self, key: Hashable, compute: Callable[[Any], Any]) -> Any:
        """These rows of `compute(every text of the corpus, as Arrow strings)`."""
        with self._computing:
            whole = self._features.pop(key) if key in self._features else compute(self._strings)
            self._features[key] = whole
            if len(self._features) > _FEATURES_KEPT:
                del self._features[next(iter(self._features))]
        return whole.take(self._rows) if isinstance(whole, SharedTexts) else whole[self._rows]


def as_texts(texts: Sequence[str]) -> SharedTexts:
    return texts if isinstance(texts, SharedTexts) else SharedTexts(pa.array(texts, pa.large_string()))


def take(examples: Examples, rows: Array) -> Examples:
    augmented = None if examples.augmented is None else examples.augmented[rows]
    return Examples(
        as_texts(examples.texts).take(rows), examples.labels[rows], examples.groups[rows], augmented
    )


def original_rows(examples: Examples) -> Array:
    return np.arange(len(examples)) if examples.augmented is None else np.flatnonzero(~examples.augmented)


def group_folds(examples: Examples, count: int, seed: int) -> Iterator[tuple[Array, Array]]:
    """Yield the rows to train on and the rows to score.

    An augmented row has its parent's group. It is trained on only beside that group, and never scored.
    """
    originals = original_rows(examples)
    groups = examples.groups[originals]
    fold_of_group = np.full(examples.groups.max() + 1, -1)
    fold_of_group[groups] = fold_numbers(examples.labels[originals], groups, count, seed)
    folds = fold_of_group[examples.groups]
    for fold in np.unique(folds[originals]):
        if len(training := np.flatnonzero((folds != fold) & (folds >= 0))):
            yield training, originals[folds[originals] == fold]
