"""Cohen's kappa for every two annotators who share items."""

from collections.abc import Iterator
from itertools import starmap

import numpy as np
from scipy import sparse

from curate.annotation.agreement.coefficients import ONE_LABEL
from curate.annotation.agreement.votes import Floats, Votes
from curate.schemas.articles import Record


class Pair(Record):
    first: str
    second: str
    items: int
    observed: float
    kappa: float | None
    weighted_kappa: float | None = None
    undefined: str | None = None


def pair_kappas(votes: Votes, weights: Floats | None = None) -> list[Pair]:
    if len(votes.workers) < 2:
        return []
    chose = [_items_by_workers(votes, label) for label in range(len(votes.labels))]
    answered = sum(chose[1:], chose[0])
    shared = sparse.triu(answered.T @ answered, k=1).tocoo()
    if not shared.nnz:
        return []
    first, second, items = shared.row, shared.col, shared.data
    on_shared = [(label.T @ answered).tocsr() for label in chose]

    def observed_and_chance(credit: Floats) -> Iterator[tuple[float, float]]:
        agreed, by_chance = np.zeros(len(items)), np.zeros(len(items))
        for one, other in np.argwhere(credit):
            agreed += credit[one, other] * (chose[one].T @ chose[other]).tocsr()[first, second]
            by_chance += credit[one, other] * on_shared[one][first, second] * on_shared[other][second, first]
        return zip(agreed / items, by_chance / items**2, strict=True)

    plain = observed_and_chance(np.eye(len(chose)))
    weighted = [None] * len(items) if weights is None else list(starmap(_kappa, observed_and_chance(weights)))
    names = [str(worker) for worker in votes.workers]
    pairs = [
        Pair(
            first=min(names[one], names[other]),
            second=max(names[one], names[other]),
            items=int(count),
            observed=observed,
            kappa=_kappa(observed, chance),
            weighted_kappa=weighted_kappa,
            undefined=None if chance < 1 else ONE_LABEL,
        )
        for one, other, count, (observed, chance), weighted_kappa in zip(
            first, second, items, plain, weighted, strict=True
        )
    ]
    return sorted(pairs, key=lambda pair: (pair.first, pair.second))


def contingency_table(votes: Votes) -> Floats:
    """For two annotators: the first one's labels by the second one's."""
    chosen = np.zeros((2, len(votes.items), len(votes.labels)))
    chosen[votes.worker, votes.item, votes.label] = 1
    table: Floats = chosen[0].T @ chosen[1]
    return table


def _items_by_workers(votes: Votes, label: int) -> sparse.csr_array:
    chosen = votes.label == label
    places = (votes.item[chosen], votes.worker[chosen])
    return sparse.csr_array((np.ones(chosen.sum()), places), shape=(len(votes.items), len(votes.workers)))


def _kappa(observed: float, chance: float) -> float | None:
    return (observed - chance) / (1 - chance) if chance < 1 else None
