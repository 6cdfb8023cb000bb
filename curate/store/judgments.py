"""People's answers in rounds."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING

from curate.store.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = {"item": "str", "worker": "str", "label": "str", "reason": "str", "truth": "str"}
_COLUMNS |= {"seconds": "float64", "hidden_gold": "bool", "wording": "str"}


def read_answers(workspace: Workspace, rounds: Iterable[str]) -> "pd.DataFrame":
    """The current answers of these rounds, without skips. Of one person's answers, the latest counts."""
    import pandas as pd

    rows = workspace.db.execute(
        """SELECT articles.id, annotator, label, reason, truth, seconds, is_gold, wording,
            max(judgments.rowid)
        FROM judgments JOIN seats ON seats.id = seat JOIN round_items USING (round, seq)
        JOIN articles USING (seq)
        WHERE is_current AND label IS NOT NULL AND round IN (SELECT value FROM json_each(?))
        GROUP BY seq, annotator ORDER BY seq, seat""",
        [json.dumps(list(rounds))],
    )
    return pd.DataFrame([row[:-1] for row in rows], columns=list(_COLUMNS)).astype(_COLUMNS)


def annotators_in_order(workspace: Workspace) -> list[str]:
    """Everyone who has had a seat: first those of labelling rounds, in the order that they came."""
    rows = workspace.db.execute(
        """SELECT annotator FROM seats JOIN rounds ON name = round GROUP BY annotator
        ORDER BY min(CASE WHEN kind = 'labelling' THEN seats.id END) NULLS LAST, min(seats.id)"""
    )
    return [name for (name,) in rows]


def round_outcomes(workspace: Workspace, round: str) -> dict[str, tuple[str | None, str | None]]:
    """For each row that the round's last closing decided: that value, and the label that it came with."""
    rows = workspace.db.execute(
        """SELECT id, value, CASE field WHEN 'label' THEN given_label END
        FROM decisions JOIN articles USING (seq) WHERE round = ? ORDER BY decisions.rowid""",
        [round],
    )
    return {id_: (value, given) for id_, value, given in rows}
