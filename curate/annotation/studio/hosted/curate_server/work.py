"""A project's wording and progress, and the rules on which answers can still be given."""

import json
import os
from pathlib import Path
from typing import Any

from django.db.models import Exists, OuterRef

from .models import Annotation, Task

_FOLDER = Path(os.environ["CURATE_DATABASE"]).parent


class NotAllowed(Exception):
    """Its argument names the message that the person is shown."""


def page_of(project: object) -> dict[str, Any]:
    """What curate wrote about the project. Only one that it made has a `kind`."""
    path = _FOLDER / f"page-{project}.json"
    page: dict[str, Any] = json.loads((path if path.exists() else _FOLDER / "page-default.json").read_bytes())
    return page


def unanswered(project: int) -> Any:
    """An item that the lead skips comes back to them. Other people's skips go to someone else."""
    answers = Annotation.objects.filter(task=OuterRef("pk"))
    if page_of(project).get("kind") == "adjudication":
        answers = answers.filter(was_cancelled=False)
    return Task.objects.filter(~Exists(answers), project=project)


def progress(task: int) -> dict[str, int]:
    project = Task.objects.values_list("project", flat=True).get(pk=task)
    tasks = Task.objects.filter(project=project)
    position = tasks.filter(pk__lte=task).count()
    return {"position": position, "total": tasks.count(), "left": unanswered(project).count()}


def is_final(project: int) -> bool:
    return page_of(project).get("kind") == "screening" and not unanswered(project).exists()


def check_answer(user: Any, task: Any, *, is_skip: bool) -> None:
    """Refuse what would be shown as saved, and then not be counted or would erase an answer."""
    kind = page_of(task.project_id).get("kind")
    if user.is_superuser and kind not in (None, "adjudication"):
        raise NotAllowed("not_yours")
    if is_final(task.project_id):
        raise NotAllowed("final")
    if is_skip and task.annotations.filter(was_cancelled=False).exists():
        raise NotAllowed("answer_stays")
