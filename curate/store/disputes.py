"""The rows that wait for the lead's ruling."""

from collections import defaultdict
from typing import NamedTuple

from curate.schemas.annotation import Form
from curate.schemas.reasons import PROPOSAL
from curate.schemas.stages import DROPPED
from curate.store.workspace import Workspace

_UNRULED = """dropped IS NULL AND kind != 'copy' AND parent_id IS NULL AND seq NOT IN (
    SELECT seq FROM decisions WHERE field = :field AND basis = 'adjudicated' AND is_current)"""
_LABEL = {"field": "label"}


class Vote(NamedTuple):
    annotator: str
    label: str
    reason: str | None


def unruled_votes(workspace: Workspace, form: Form, only: str | None) -> dict[int, list[Vote]]:
    """Each person's latest answer about each row without a ruling, once nobody still owes one."""
    votes: dict[int, dict[str, Vote]] = defaultdict(dict)
    for seq, *vote in workspace.db.execute(
        f"""SELECT seq, annotator, label, reason
        FROM answers JOIN round_items USING (round, seq) JOIN rounds ON name = round
        WHERE kind = 'labelling' AND task = :task AND NOT is_gold
            AND seq IN (SELECT seq FROM round_items WHERE round = coalesce(:only, round) AND NOT is_gold)
            AND seq IN (SELECT seq FROM articles WHERE {_UNRULED})
            AND seq NOT IN (SELECT seq FROM waiting JOIN rounds ON name = round
                WHERE kind = 'labelling' AND task = :task)
        ORDER BY seq, seat""",
        {"task": form.task, "field": form.field, "only": only},
    ):
        votes[seq][vote[0]] = Vote(*vote)
    return {seq: list(cast.values()) for seq, cast in votes.items()}


def given_label(workspace: Workspace, seq: int) -> tuple[str | None, str, str | None]:
    """The label that the row came with, what that rests on, and how it was written."""
    query = "SELECT given_label, given_basis, rating FROM articles WHERE seq = ?"
    label, basis, rating = workspace.db.execute(query, [seq]).fetchone()
    return label, basis, rating


def held_rows(workspace: Workspace) -> dict[int, str]:
    """A ruling without a wording leaves a row held, unless the ruling is that it cannot be labelled."""
    query = """SELECT seq, hold FROM resolved WHERE hold != ? AND dropped IS NULL
        AND NOT (basis IS 'adjudicated' AND label IS NULL)"""
    return dict(workspace.db.execute(query, [PROPOSAL]))


def unread_ratings(workspace: Workspace) -> dict[int, str | None]:
    """The fact-checks that have no label, with their rating as written."""
    query = f"""SELECT seq, rating FROM resolved JOIN evidence USING (seq)
        WHERE label IS NULL AND hold IS NOT :proposal AND {_UNRULED}"""
    return dict(workspace.db.execute(query, _LABEL | {"proposal": PROPOSAL}))


def unruled_referrals(workspace: Workspace, field: str) -> list[tuple[int, str, str]]:
    """The row, the reason code and the detail. A code is about the label unless it ends in `:FIELD`."""
    query = f"""SELECT seq, reason, detail FROM referrals JOIN resolved USING (seq) WHERE {_UNRULED}
        AND :field = iif(instr(reason, ':'), substr(reason, instr(reason, ':') + 1), 'label')"""
    return workspace.db.execute(query, {"field": field}).fetchall()


def rows_in_conflict(workspace: Workspace) -> dict[str, int]:
    """The `seq`, by id, of the rows with an open conflict. It does not matter in a row that both dropped."""
    query = "SELECT id, seq FROM resolved WHERE seq IN (SELECT seq FROM open_conflicts) AND stage != ?"
    return dict(workspace.db.execute(query, [DROPPED]))
