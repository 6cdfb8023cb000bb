"""A model of each annotator's reliability: Dawid and Skene's, made safe for small and sparse rounds.

Plain Dawid-Skene fits a confusion matrix to however few answers a person gave, lets each answer vouch for
itself, and takes errors to be independent, so it can talk itself out of a sound majority. Here:

- a person's matrix is shrunk towards their overall accuracy, and that towards everyone's;
- an answer is weighed by what the person's other answers say of them;
- people are judged half against the model's labels and half against the plain votes;
- further answers to one item count for less, since a hard item misleads everyone alike.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from curate.annotation.agreement.votes import Floats, Votes

ACCURACY_PRIOR_ANSWERS = 8
CONFUSION_PRIOR_ANSWERS = 10
CLASS_PRIOR_ITEMS = 5
SHARE_OF_PLAIN_VOTES = 0.5
ERROR_CORRELATION = 0.1
MOST_STEPS = 30
SETTLED = 0.01

LabelsByItem = NDArray[np.float32]
"""Labels by items. This way round, and in single precision, the fit is several times quicker."""


def label_probabilities(votes: Votes) -> Floats:
    """Items by labels."""
    answers = np.bincount(votes.item).astype(np.float32)
    shares: LabelsByItem = votes.counts.T.astype(np.float32, order="C") / answers
    belief = shares
    evidence = _Evidence(votes)
    design_effect = 1 + ERROR_CORRELATION * (answers - 1)
    for _ in range(MOST_STEPS if len(votes.labels) > 1 else 0):
        reference = SHARE_OF_PLAIN_VOTES * shares + (1 - SHARE_OF_PLAIN_VOTES) * belief
        prior = reference.sum(axis=1, keepdims=True) - reference + CLASS_PRIOR_ITEMS
        score = evidence.log_likelihood(reference) / design_effect + np.log(prior)
        odds = np.exp(score - score.max(axis=0))
        belief, earlier = odds / odds.sum(axis=0), belief
        if np.abs(belief - earlier).max() < SETTLED:
            break
    return belief.T.astype(np.float64)


class _Evidence:
    """How likely each item's answers are, given what their authors' other answers show."""

    def __init__(self, votes: Votes) -> None:
        order = np.argsort(votes.item, kind="stable")
        self._item, self._worker, label = votes.item[order], votes.worker[order], votes.label[order]
        self._labels = len(votes.labels)
        self._cell = label * len(votes.items) + self._item
        self._use = self._worker * self._labels + label
        self._giving = [np.flatnonzero(label == given) for given in range(self._labels)]
        self._first_of_item = np.searchsorted(self._item, np.arange(len(votes.items)))
        self._items_by_use = sparse.csc_array(
            (np.ones(len(order), np.float32), self._use, np.append(self._first_of_item, len(order))),
            shape=(len(votes.workers) * self._labels, len(votes.items)),
        )
        others = np.bincount(self._worker) - 1 + ACCURACY_PRIOR_ANSWERS
        self._accuracy_weight = (CONFUSION_PRIOR_ANSWERS / others).astype(np.float32).take(self._worker)

    def log_likelihood(self, reference: LabelsByItem) -> LabelsByItem:
        # Workers, by the label that they gave, by the label that was right.
        confusion = (self._items_by_use @ reference.T).reshape(-1, self._labels, self._labels)
        right = np.trace(confusion, axis1=1, axis2=2)
        usual = (right.sum() + 2) / (len(self._item) + 3)
        others_right = (right + ACCURACY_PRIOR_ANSWERS * usual).take(self._worker) - reference.take(
            self._cell
        )
        prior_right = others_right * self._accuracy_weight
        prior_wrong = (CONFUSION_PRIOR_ANSWERS - prior_right) / (self._labels - 1)
        result = np.empty_like(reference)
        for truth, giving in enumerate(self._giving):
            own = reference[truth].take(self._item)
            prior = prior_wrong.copy()
            prior[giving] = prior_right[giving]
            said = np.maximum(confusion[:, :, truth].take(self._use) - own, 0) + prior
            seen = (confusion[:, :, truth].sum(axis=1) + CONFUSION_PRIOR_ANSWERS).take(self._worker) - own
            result[truth] = np.add.reduceat(np.log(said / seen), self._first_of_item)
        return result
