"""Folds that keep groups whole and classes even."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from curate.text.ngram_kernels import Array


class Examples(Protocol):
    @property
    def labels(self) -> Array: ...
    @property
    def groups(self) -> Array: ...
    @property
    def copies(self) -> Array | None: ...
    def __len__(self) -> int: ...


def original_rows(examples: Examples) -> Array:
    return np.arange(len(examples)) if examples.copies is None else np.flatnonzero(~examples.copies)


def group_folds(examples: Examples, count: int, seed: int) -> Iterator[tuple[Array, Array]]:
    """Yield the rows to train on and the rows to score. With fewer groups than folds, each group is a fold.

    An augmented copy has its parent's group. It is trained on only beside that group, and never scored.
    """
    originals = original_rows(examples)
    fold_of_group = np.full(examples.groups.max() + 1, -1)
    groups, first_rows, sizes = np.unique(examples.groups[originals], return_index=True, return_counts=True)
    labels = examples.labels[originals[first_rows]]
    order = np.lexsort((np.random.default_rng(seed).random(len(groups)), -sizes, labels))
    by_class, in_all = {label: [0] * count for label in set(labels.tolist())}, [0] * count
    for group, label, size in np.column_stack([groups, labels, sizes])[order].tolist():
        *_, fold = min(zip(by_class[label], in_all, range(count), strict=True))
        fold_of_group[group] = fold
        by_class[label][fold] += size
        in_all[fold] += size
    folds = fold_of_group[examples.groups]
    for fold in range(count):
        training = np.flatnonzero((folds != fold) & (folds >= 0))
        if in_all[fold] and len(training):
            yield training, originals[folds[originals] == fold]
