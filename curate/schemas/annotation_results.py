"""What the annotation commands report."""

from pydantic import computed_field

from curate.schemas.annotation import CandidateScore, RoundKind
from curate.schemas.articles import Record

PROBLEMS = {
    "other_author": "someone else answered in this project",
    "other_editor": "someone else wrote or changed the answer",
    "text_changed": "the item's text was changed on the server",
    "not_an_answer": "the answer is none of the choices",
    "answer_skipped": "the item was skipped after its answer, which is kept",
    "answer_deleted": "the answer was deleted on the server; the synced one is kept",
    "task_deleted": "the item was deleted on the server",
}


class Access(Record):
    """What one person needs to do their part of a round."""

    name: str
    items: int
    login: str | None = None
    password: str | None = None
    """None where the person had an account on the team's own server already."""
    project: int | None = None
    url: str | None = None
    sheet: str | None = None


class Invitation(Access):
    round: str
    message: str


class OpenRound(Record):
    round: str
    kind: RoundKind
    task: str
    language: str
    items: int
    hidden_gold: int
    url: str | None
    annotators: list[Access]
    waiting: dict[str, int] = {}
    """In adjudication: how many rows wait for a ruling, by the kind of dispute."""
    notes: list[str] = []
    next_step: str | None = None


class Reassigned(OpenRound):
    moved: int
    stranded: int
    """Answers that nobody can give, because everyone in the round has had the item."""


class Incident(Record):
    round: str
    annotator: str
    item: str
    code: str

    @computed_field  # type: ignore[prop-decorator]
    @property
    def problem(self) -> str:
        return PROBLEMS[self.code]


class Collected(Record):
    """What a sync or an import brought in."""

    rounds: list[str]
    new: int
    changed: int
    answers: int
    """All that these rounds now hold."""
    waiting: int
    incidents: list[Incident]
    notes: list[str]
    next_step: str


class AnnotatorProgress(Record):
    name: str
    is_active: bool
    answered: int
    skipped: int
    waiting: int
    median_seconds: float | None
    too_quick: int
    gold_items: int
    gold_earlier: float | None
    gold_later: float | None
    drifting: bool


class RoundStatus(Record):
    round: str
    kind: RoundKind
    task: str
    is_open: bool
    items: int
    answered: int
    waiting: int
    annotators: list[AnnotatorProgress]
    incidents: list[Incident]
    next_step: str | None


class Waiver(Record):
    annotator: str
    reason: str


class RoundSummary(Record):
    round: str
    kind: RoundKind
    task: str
    items: int
    hidden_gold: int
    answers: int
    answers_per_item: int
    annotators: list[str]
    screening: list[CandidateScore]
    pass_mark: float
    waivers: list[Waiver]
    method: str
    labels: dict[str, int]
    disputed: int
    """Items whose annotators did not all agree."""
    ties: int
    conflicts: int
    """Items whose annotators contradict the label that the row came with."""
    unfinished: int
    """Items with too few answers to decide. A later round can take them."""


class StudioStatus(Record):
    running: bool
    managed: bool = True
    url: str | None = None
    public_url: str | None = None
    version: str | None = None
    login: str | None = None
    password: str | None = None
    """The lead's."""
    log_file: str | None = None
