"""Folds that keep groups whole and classes even."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def fold_numbers(labels: NDArray[Any], groups: NDArray[Any], count: int, seed: int) -> NDArray[np.intp]:
    """Each row's fold, from 0. With fewer groups than folds, each group is a fold.

    The largest groups are placed first, each in the fold that has the fewest rows of its class.
    """
    _, first_rows, group_of_row, sizes = np.unique(groups, True, True, True)
    classes = np.unique(labels[first_rows], return_inverse=True)[1]
    order = np.lexsort((np.random.default_rng(seed).random(len(sizes)), -sizes, classes))
    by_class, in_all = {code: [0] * count for code in set(classes.tolist())}, [0] * count
    folds = np.empty(len(sizes), np.intp)
    for group, code, size in np.column_stack([order, classes[order], sizes[order]]).tolist():
        *_, fold = min(zip(by_class[code], in_all, range(count), strict=True))
        folds[group] = fold
        by_class[code][fold] += size
        in_all[fold] += size
    return folds[group_of_row]
