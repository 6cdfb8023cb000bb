"""People's answers in rounds."""

import json
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from curate.schemas.annotation import Judgment
from curate.schemas.annotation_results import Incident
from curate.store.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = {"item": "str", "worker": "str", "label": "str", "reason": "str", "truth": "str"}
_COLUMNS |= {"seconds": "float64", "hidden_gold": "bool", "wording": "str"}


class Answer(NamedTuple):
    """A `Judgment` as it is stored."""

    seat: int
    seq: int
    label: str | None
    reason: str | None = None
    wording: str | None = None
    seconds: float | None = None
    answered_at: str | None = None

    @property
    def content(self) -> tuple[str | None, ...]:
        return self.label, self.reason, self.wording


class VoteResult(NamedTuple):
    value: str | None
    """None: the annotators tied."""
    given_label: str | None

    @property
    def is_conflict(self) -> bool:
        return None not in self and self.value != self.given_label


def current_answers(workspace: Workspace, seat: int) -> dict[int, Answer]:
    """One person's answers and skips, by row."""
    query = f"SELECT {', '.join(Answer._fields)} FROM judgments WHERE seat = ? AND is_current"
    return {answer.seq: answer for answer in map(Answer._make, workspace.db.execute(query, [seat]))}


def store_answers(workspace: Workspace, answers: Iterable[Answer]) -> tuple[int, int]:
    """Make each answer its author's current one. Return how many were new, and how many differed."""
    latest = {(answer.seat, answer.seq): answer for answer in answers}
    with workspace.transaction() as db:
        stored = {
            (seat, seq): answer.content
            for seat in {seat for seat, _ in latest}
            for seq, answer in current_answers(workspace, seat).items()
        }
        fresh = [key for key, new in latest.items() if stored.get(key) != new.content]
        changed = [key for key in fresh if key in stored]
        db.executemany(
            "UPDATE judgments SET is_current = 0 WHERE (seat, seq) = (?, ?) AND is_current", changed
        )
        db.executemany(
            "INSERT INTO judgments VALUES (?, ?, ?, ?, ?, ?, ?, 1)", (latest[key] for key in fresh)
        )
    return len(fresh) - len(changed), len(changed)


def answers_of_rounds(workspace: Workspace, rounds: Iterable[str]) -> "pd.DataFrame":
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


def answer_history(workspace: Workspace, article_id: str) -> list[Judgment]:
    """Every answer and skip about one row, in the order they were stored, replaced ones included."""
    fields = list(Judgment.model_fields)
    rows = workspace.db.execute(
        f"""SELECT articles.id, {", ".join(fields[1:])}
        FROM judgments JOIN seats ON seats.id = seat JOIN articles USING (seq)
        WHERE articles.id = ? ORDER BY judgments.rowid""",
        [article_id],
    )
    return [Judgment(**dict(zip(fields, row, strict=True))) for row in rows]


def exported_seats(workspace: Workspace) -> dict[str, int]:
    """The seat of each annotation that came in a Label Studio export, by its key."""
    return dict(workspace.db.execute("SELECT key, seat FROM exported_answers"))


def save_exported_seats(workspace: Workspace, seats: Mapping[str, int]) -> None:
    with workspace.transaction() as db:
        db.executemany("INSERT OR IGNORE INTO exported_answers VALUES (?, ?)", seats.items())


def add_incidents(workspace: Workspace, incidents: Iterable[tuple[int, int, str]]) -> None:
    """Each is a seat, a row and a reason code."""
    with workspace.transaction() as db:
        db.executemany("INSERT OR IGNORE INTO incidents VALUES (?, ?, ?)", incidents)


def read_incidents(workspace: Workspace, round: str) -> list[Incident]:
    rows = workspace.db.execute(
        """SELECT annotator, articles.id, problem
        FROM incidents JOIN seats ON seats.id = seat JOIN articles USING (seq) WHERE round = ?""",
        [round],
    )
    return [Incident(round=round, annotator=name, item=id_, code=code) for name, id_, code in rows]


def round_outcomes(workspace: Workspace, round: str) -> dict[str, VoteResult]:
    """What the round's last closing decided, by row."""
    rows = workspace.db.execute(
        """SELECT id, value, CASE field WHEN 'label' THEN given_label END
        FROM decisions JOIN articles USING (seq) WHERE round = ? ORDER BY decisions.rowid""",
        [round],
    )
    return {id_: VoteResult(value, given) for id_, value, given in rows}
