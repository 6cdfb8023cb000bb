"""The middleware that adds to Label Studio's replies: caching, the editor's frame, progress and solutions."""

import json
from collections.abc import Callable
from typing import Any

from django.utils.module_loading import import_string

from .models import Draft
from .pages import framed
from .work import page_of, progress

CACHED_SECONDS = 7 * 24 * 3600
_FILES = ("/react-app/", "/static/", "/favicon.ico")


class Finishing:
    def __init__(self, get_response: Callable[[Any], Any]) -> None:
        self.get_response = get_response

    def __call__(self, request: Any) -> Any:
        response = self.get_response(request)
        # A request without its trailing slash passes all middleware twice, and comes back compressed.
        if getattr(response, "is_finished", False):
            return response
        response.is_finished = True
        if request.path.startswith(_FILES):
            # On a slow line, a file that was asked for before the login arrives after it. Its session
            # cookie would log the person out, and with Vary: Cookie it would be fetched again.
            response.cookies.clear()
            del response["Vary"]
            if response.status_code in (200, 304):
                response["Cache-Control"] = f"private, max-age={CACHED_SECONDS}"
        if request.resolver_match is None or response.status_code not in (200, 201):
            return response
        route = request.resolver_match.route.lstrip("^")
        if route == "projects/<int:pk>/data/" and "labeling" in request.GET:
            response.content = framed(response.content, request.resolver_match.kwargs["pk"])
            response["Content-Length"] = len(response.content)
        elif _gives_a_task(request, route):
            response["X-Curate-Progress"] = json.dumps(progress(response.data["id"]))
        elif task := getattr(request, "answered", None):
            # A draft that was sent again after a lost connection would hide the answer.
            Draft.objects.filter(task=task).delete()
            solution = page_of(task.project_id).get("solutions", {}).get(task.data.get("id"))
            if solution and not response.data["was_cancelled"]:
                response["X-Curate-Solution"] = json.dumps(solution)
            if "X-Curate-With-Next" in request.headers:
                _add_next_task(response, task.project)
        return response


def _add_next_task(response: Any, project: Any) -> None:
    """The editor would ask for it at once, and on a slow line the round trip is most of the wait."""
    request = response.renderer_context["request"]
    task, _ = import_string("projects.functions.next_task.get_next_task")(
        request.user, project.tasks.order_by("pk"), project, False
    )
    if task:
        context = {"request": request, "project": project, "annotations": False}
        following = import_string("tasks.serializers.NextTaskSerializer")(task, context=context).data
        response.content = response.accepted_renderer.render({**response.data, "following": following})
        response["Content-Length"] = len(response.content)
        response["X-Curate-Progress"] = json.dumps(progress(task.pk))


def _gives_a_task(request: Any, route: str) -> bool:
    if request.method == "POST":
        return route == "api/dm/actions/" and request.GET.get("id") == "next_task"
    return request.method == "GET" and route == "api/tasks/<int:pk>/"
