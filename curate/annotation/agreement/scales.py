"""Where each label stands on a scale of ordered ratings."""

import numpy as np

from curate.annotation.agreement.spelling import NUMBER, answer_key
from curate.annotation.agreement.votes import Floats
from curate.schemas.annotation import Scale
from curate.schemas.errors import UsageError
from curate.tables.columns import listed


def places_on(scale: Scale, labels: list[str]) -> Floats:
    """A rating that nobody chose keeps its place, so that its neighbours stay two steps apart."""
    keys, order = list(map(answer_key, labels)), list(map(answer_key, scale.order))
    if not order:
        if not all(map(NUMBER.fullmatch, keys)):
            raise UsageError(
                f"The labels {listed(labels)} are not all numbers, so their order is not known. "
                "Give it from lowest to highest, as in --order false,mixed,true."
            )
        return np.array(keys, dtype=float)
    if len(set(order)) < len(order):
        raise UsageError("--order names a rating twice. Name each once, from lowest to highest.")
    if unplaced := [label for label, key in zip(labels, keys, strict=True) if key not in order]:
        raise UsageError(
            f"--order has no place for {listed(unplaced)}. If it is no rating, name it with --missing."
        )
    return np.array(list(map(order.index, keys)), dtype=float)
