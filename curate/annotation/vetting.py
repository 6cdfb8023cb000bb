"""Believing only the answers that a project's annotator gave, about the text that they were sent."""

import math
from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any

from curate.annotation.forms import AnswerKey
from curate.annotation.items import fingerprint
from curate.annotation.studio.client import StudioTask
from curate.annotation.studio.project import ANSWER, REASON, WORDING, written_in
from curate.schemas.annotation import Round
from curate.store.judgments import Answer, add_incidents, current_answers, store_answers
from curate.store.rounds import Seat, read_assignments
from curate.store.workspace import Workspace

_ONE_SAVE = timedelta(milliseconds=50)
"""The server stamps a new annotation as made and as changed within this time."""


def store_tasks(
    workspace: Workspace,
    round_: Round,
    seat: Seat,
    tasks: list[StudioTask],
    author: int | None,
    *,
    whole: bool = True,
) -> tuple[int, int]:
    """Store the answers in one person's tasks, which are their `whole` project or a part of it."""
    by_ticket = defaultdict(list)
    for task in tasks:
        by_ticket[str(task["data"].get("id"))].append(task)
    key, answers, incidents = AnswerKey(round_.form), [], []
    stored = current_answers(workspace, seat.id)
    for each in read_assignments(workspace, seat):
        if not whole and each.ticket not in by_ticket:
            continue
        seq, earlier = each.seq, stored.get(each.seq)
        label, stored_at = (earlier.label, earlier.answered_at) if earlier else (None, None)
        problems: list[str] = []
        annotation = _believed(by_ticket[each.ticket], each.fingerprint, author, problems)
        if annotation is not None:
            if not whole and stored_at and annotation["updated_at"] < stored_at:
                # The export was made before the answer was changed.
                continue
            answer = _answer(seat, seq, annotation, key)
            if answer is None:
                problems.append("not_an_answer")
            elif label and not answer.label:
                problems.append("answer_skipped")
            else:
                answers.append(answer)
        elif label and stored_at and not problems:
            problems.append("answer_deleted")
        incidents += [(seat.id, seq, problem) for problem in problems]
    with workspace.transaction():
        add_incidents(workspace, incidents)
        return store_answers(workspace, without_the_leads_skips(round_, answers))


def without_the_leads_skips(round_: Round, answers: list[Answer]) -> list[Answer]:
    """Nobody else can take an item that the lead skips, so it goes on waiting for them."""
    return [answer for answer in answers if answer.label or round_.kind != "adjudication"]


def _believed(
    tasks: list[StudioTask], sent: str | None, author: int | None, problems: list[str]
) -> dict[str, Any] | None:
    """The latest answer, or else skip, that an item's annotator alone gave, on the text that was sent."""
    if sent and not tasks:
        problems.append("task_deleted")
    own = []
    for task in tasks:
        # The managed server sends no texts: only the lead can change them there.
        if sent and len(task["data"]) > 1 and fingerprint(task["data"]) != sent:
            problems.append("text_changed")
            continue
        for annotation in task["annotations"]:
            if author is not None and annotation["completed_by"] != author:
                problems.append("other_author")
            elif annotation["updated_by"] not in (None, annotation["completed_by"]):
                problems.append("other_editor")
            else:
                own.append(annotation)
    return max(own, key=lambda each: (not _is_a_skip(each), each["updated_at"]), default=None)


def _answer(seat: Seat, seq: int, annotation: dict[str, Any], key: AnswerKey) -> Answer | None:
    seconds, when = seconds_taken(annotation), annotation["updated_at"]
    if _is_a_skip(annotation):
        return Answer(seat.id, seq, None, seconds=seconds, answered_at=when)
    written = written_in(annotation)
    chosen = written.get(ANSWER, [])
    if len(chosen) != 1 or (label := key.label(chosen[0])) is None:
        return None
    reason = key.reason(label, next(iter(written.get(f"{REASON}_{label}", ())), ""))
    wording = " ".join(written.get(WORDING, ())[-1:]).strip()
    return Answer(seat.id, seq, label, reason, wording or None, seconds, when)


def _is_a_skip(annotation: dict[str, Any]) -> bool:
    """A skip may hold what was chosen before it. Only one that was put over a submitted answer is no skip."""
    made, changed = annotation.get("created_at"), annotation["updated_at"]
    if not (annotation["was_cancelled"] and made and ANSWER in written_in(annotation)):
        return bool(annotation["was_cancelled"])
    return datetime.fromisoformat(changed) - datetime.fromisoformat(made) < _ONE_SAVE


def seconds_taken(annotation: dict[str, Any]) -> float | None:
    seconds = annotation["lead_time"]
    return seconds if isinstance(seconds, int | float) and 0 <= seconds < math.inf else None
