"""All that an annotator may ask of the server. Whatever is not listed here is refused."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from django.http import HttpResponseRedirect, JsonResponse

from . import pages
from .models import Annotation, Draft, Member, Task, View
from .work import NotAllowed

LINKS = frozenset(("annotation", "parent_annotation", "parent_prediction"))
"""The web UI sends these too, but always empty."""
ANSWER_KEYS = (
    frozenset(("result", "lead_time", "draft_id", "started_at", "unique_id", "was_cancelled", "project"))
    | LINKS
)
TABLE_KEYS = frozenset(("ordering", "selectedItems", "filters", "project"))
VIEW_KEYS = frozenset(("id", "data", "project"))
_OWN_COLUMN = re.compile(
    r"(filter:)?-?tasks:-?(data\.[a-z]+|id|inner_id|completed_at|created_at|updated_at|avg_lead_time"
    r"|total_annotations|cancelled_annotations|total_predictions|annotators|draft_exists)"
)


def require(condition: object) -> None:
    if not condition:
        raise NotAllowed("not_yours")


@dataclass
class Call:
    """A logged-in annotator's request."""

    user: Any
    path: str
    ids: dict[str, Any]
    query: Any
    body: dict[str, Any]

    def projects(self) -> list[int]:
        return list(Member.objects.filter(user=self.user).values_list("project_id", flat=True))

    def within(self, project: object) -> None:
        """The project is theirs, and the request names no other."""
        require(str(project) in map(str, self.projects()))
        for given in (self.query, self.body):
            require(str(given.get("project", project)) == str(project))


def _project_of(rows: Any, field: str = "project_id") -> int | None:
    project: int | None = rows.values_list(field, flat=True).first()
    return project


def logged_in(call: Call) -> None:
    pass


def version(call: Call) -> None:
    # The route matches any path with "version/" in it.
    require(call.path == "/api/version/")


def project_list(call: Call) -> None:
    wanted = call.query.get("ids", "").split(",")
    own = [str(project) for project in call.projects() if wanted == [""] or str(project) in wanted]
    call.query["ids"] = ",".join(own) or "0"


def own_project(call: Call) -> None:
    call.within(call.ids["pk"])


def my_work(call: Call) -> Any:
    return pages.my_work(call.projects(), always_list="all" in call.query)


def own_page(call: Call) -> Any:
    """In place of Label Studio's table of tasks, which a phone cannot show."""
    own_project(call)
    return None if "labeling" in call.query else pages.my_answers(call.ids["pk"], call.query.get("answers"))


def queried_project(call: Call) -> None:
    project = call.query.get("project")
    call.within(project)
    if view := call.query.get("view"):
        require(View.objects.filter(pk=view, project=project).exists())
    if table := call.query.get("query"):
        _own_columns(json.loads(unquote(table)))


def no_actions(call: Call) -> Any:
    queried_project(call)
    return JsonResponse([], safe=False)


def next_task(call: Call) -> None:
    require(call.query.get("id") == "next_task")
    queried_project(call)
    _own_columns(call.body)


def new_view(call: Call) -> None:
    call.within(call.body.get("project"))
    _own_columns(call.body.get("data", {}))


def own_view(call: Call) -> None:
    call.within(_project_of(View.objects.filter(pk=call.ids["pk"])))
    require(str(call.body.get("id", call.ids["pk"])) == call.ids["pk"])
    _own_columns(call.body.get("data", {}))


def _own_columns(table: Any) -> None:
    """Sorting and filtering become database lookups, which must not lead away from the tasks."""
    columns = list(table.get("ordering") or [])
    for condition in (table.get("filters") or {}).get("items") or []:
        require(not condition.get("child_filter"))
        columns.append(condition["filter"])
    require(all(_OWN_COLUMN.fullmatch(column) and "__" not in column for column in columns))


def own_task(call: Call) -> None:
    task = call.ids["pk"]
    _answer_within(call, _project_of(Task.objects.filter(pk=task)))
    if "annotation_id" in call.ids:
        require(Annotation.objects.filter(pk=call.ids["annotation_id"], task=task, completed_by=call.user))
    if draft := call.body.get("draft_id"):
        require(not Draft.objects.filter(pk=draft).exclude(task=task, user=call.user).exists())


def own_annotation(call: Call) -> None:
    _answer_within(call, _project_of(Annotation.objects.filter(pk=call.ids["pk"], completed_by=call.user)))


def own_skip(call: Call) -> None:
    own_annotation(call)
    require(Annotation.objects.get(pk=call.ids["pk"]).was_cancelled)


def own_draft(call: Call) -> None:
    drafts = Draft.objects.filter(pk=call.ids["pk"], user=call.user)
    _answer_within(call, _project_of(drafts, "task__project_id"))


def _answer_within(call: Call, project: int | None) -> None:
    call.within(project)
    require(all(call.body.get(link) is None for link in LINKS))


def only_themselves(call: Call) -> Any:
    fields = ("id", "email", "username", "first_name", "last_name")
    themselves = {field: getattr(call.user, field) for field in fields}
    return JsonResponse([{**themselves, "initials": call.user.get_initials(), "avatar": None}], safe=False)


def canned(content: object) -> Callable[[Call], Any]:
    return lambda call: JsonResponse(content, safe=False)


@dataclass(frozen=True)
class Rule:
    check: Callable[[Call], Any]
    """Raises `NotAllowed`, or returns the reply, or None to let the server give it."""
    query: tuple[str, ...] = ()
    """The query keys that reach the server, besides `project`. Others are dropped."""
    body: frozenset[str] = frozenset(("project",))
    """The keys that a JSON body may have."""


PUBLIC = {
    ("GET", "user/login/"),
    ("POST", "user/login/"),
    ("GET", "logout/?$"),
    ("GET", "health/"),
    ("GET", "static/(?P<path>.*)$"),
    ("GET", "static/fonts/roboto/roboto.css$"),
    ("GET", "react-app/(?P<path>.*)$"),
    ("GET", r"sw\.js$"),
    ("GET", r"sw-fallback\.js$"),
    ("GET", r"favicon\.ico$"),
    ("POST", "api/token/refresh/"),
}
_PAGE = ("page", "page_size")
RULES = {
    ("GET", "$"): Rule(lambda call: HttpResponseRedirect("/projects/")),
    ("GET", "projects/"): Rule(my_work, ("all",)),
    ("GET", "version/"): Rule(version),
    ("GET", "api/current-user/whoami"): Rule(logged_in),
    ("GET", "api/users/$"): Rule(only_themselves),
    ("GET", "api/ml/"): Rule(canned([])),
    ("GET", "api/label_links/$"): Rule(canned({"count": 0, "next": None, "previous": None, "results": []})),
    ("GET", "api/dm/actions/"): Rule(no_actions),
    ("GET", "api/projects/"): Rule(project_list, (*_PAGE, "ids")),
    ("GET", "projects/<int:pk>/"): Rule(own_page, ("answers",)),
    ("GET", "projects/<int:pk>/data/"): Rule(own_page, ("labeling", "answers")),
    ("GET", "api/projects/<int:pk>/"): Rule(own_project),
    ("GET", "api/projects/<int:pk>/label-stream-history/"): Rule(own_project),
    ("GET", "api/dm/columns/"): Rule(queried_project),
    ("GET", "api/dm/project/"): Rule(queried_project),
    ("GET", "api/dm/views/$"): Rule(queried_project),
    ("POST", "api/dm/views/$"): Rule(new_view, body=VIEW_KEYS),
    ("GET", "api/dm/views/(?P<pk>[^/.]+)/$"): Rule(own_view),
    ("PATCH", "api/dm/views/(?P<pk>[^/.]+)/$"): Rule(own_view, body=VIEW_KEYS),
    ("DELETE", "api/dm/views/(?P<pk>[^/.]+)/$"): Rule(own_view),
    ("POST", "api/dm/actions/"): Rule(next_task, ("id",), TABLE_KEYS),
    ("GET", "api/tasks/"): Rule(queried_project, (*_PAGE, "view", "query")),
    ("GET", "api/tasks/<int:pk>/"): Rule(own_task),
    ("POST", "api/tasks/<int:pk>/annotations/"): Rule(own_task, ("was_cancelled",), ANSWER_KEYS),
    ("POST", "api/tasks/<int:pk>/drafts"): Rule(own_task, body=ANSWER_KEYS),
    ("POST", "api/tasks/<int:pk>/annotations/<int:annotation_id>/drafts"): Rule(own_task, body=ANSWER_KEYS),
    ("PATCH", "api/annotations/<int:pk>/"): Rule(own_annotation, body=ANSWER_KEYS),
    ("DELETE", "api/annotations/<int:pk>/"): Rule(own_skip),
    ("PATCH", "api/drafts/<int:pk>/"): Rule(own_draft, body=ANSWER_KEYS),
    ("DELETE", "api/drafts/<int:pk>/"): Rule(own_draft),
}
