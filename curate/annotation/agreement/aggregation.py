"""One label an item, with a confidence, from several people's answers."""

import numpy as np
import pandas as pd

from curate.annotation.agreement.reliability import label_probabilities
from curate.annotation.agreement.votes import encode, given_answers
from curate.schemas.annotation import Method
from curate.schemas.errors import UsageError

_TIE = 1e-5


def aggregate(judgments: pd.DataFrame, method: Method = "reliability") -> pd.DataFrame:
    """`item`, `label`, `confidence` and `tied`, in the order that items first appear.

    The confidence is the model's probability of the label, or the majority's share of the votes. Where
    `tied`, no label is ahead, and the one given is that which was chosen most often overall.
    """
    if method not in ("reliability", "majority"):
        raise UsageError(f"There is no method {method!r}. Use reliability or majority.")
    answers = given_answers(judgments)
    if answers.empty:
        return pd.DataFrame({"item": [], "label": [], "confidence": [], "tied": np.array([], dtype=bool)})
    votes = encode(answers)
    if method == "majority" or votes.workers.empty:
        support = votes.counts / votes.counts.sum(axis=1, keepdims=True)
    else:
        # An item never gets a label that nobody gave it.
        support = np.where(votes.counts > 0, label_probabilities(votes), -1)
    confidence = support.max(axis=1)
    leading = support >= confidence[:, None] - _TIE
    winner = (leading * (1 + votes.counts.sum(axis=0))).argmax(axis=1)
    return pd.DataFrame(
        {
            "item": votes.items,
            "label": votes.labels[winner],
            "confidence": confidence,
            "tied": leading.sum(axis=1) > 1,
        }
    )
