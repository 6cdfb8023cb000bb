"""A round's answers as a frame."""

import pandas as pd

from curate.annotation.rounds import read_round
from curate.store.judgments import answers_of_rounds
from curate.store.workspace import Workspace


def read_judgments(workspace: Workspace, round: str) -> pd.DataFrame:
    """A round's answers, without skips: item, worker, label, reason, truth, seconds, hidden_gold, wording.

    `truth` is the label that a fact-checker, an import or the lead had given when the round began.
    """
    return answers_of_rounds(workspace, [read_round(workspace, round).name])
