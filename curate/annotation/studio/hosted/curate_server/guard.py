"""The middleware that keeps annotators blind. The lead passes; everyone else meets the allowed list."""

import json
import logging
import os
from collections.abc import Callable
from functools import cached_property
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import JsonResponse, QueryDict
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from . import pages
from .allowed import PUBLIC, RULES, Call, Rule, require
from .models import Task, User
from .work import NotAllowed, check_answer, page_of

LARGEST_BODY = 1 << 20
_MALFORMED = (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError)
_ANSWERS = {
    ("POST", "api/tasks/<int:pk>/annotations/"): "pk",
    ("PATCH", "api/annotations/<int:pk>/"): "annotations",
}
"""The calls that store an answer, and how their id leads to its task."""

logger = logging.getLogger(__name__)


class Guard:
    def __init__(self, get_response: Callable[[Any], Any]) -> None:
        self.get_response = get_response

    @cached_property
    def lead_address(self) -> bytes:
        return str(User.objects.filter(is_superuser=True).earliest("pk").email).encode()

    def __call__(self, request: Any) -> Any:
        response = self.get_response(request)
        response["X-Curate-Guard"] = os.environ["CURATE_SERVER_ID"]
        if getattr(request, "is_annotator", False) and not response.streaming:
            response.content = response.content.replace(self.lead_address, b"")
        return response

    def process_view(self, request: Any, view: Any, args: Any, ids: dict[str, Any]) -> Any:
        # The web UI leaves out trailing slashes, so only the resolved route says what is being asked.
        route = request.resolver_match.route.lstrip("^")
        if route == "heidi-tips/":
            # The server would fetch these from the internet.
            return JsonResponse({})
        if route == "user/signup/":
            return _refusal(request)
        try:
            user, has_token = _who(request)
        except AuthenticationFailed:
            return JsonResponse({"detail": "Invalid token."}, status=401)
        if (request.method, route) in PUBLIC:
            return None
        if not user.is_authenticated:
            if request.path.startswith(("/api/", "/curate/")):
                return JsonResponse({"detail": "Log in first."}, status=401)
            return redirect_to_login(request.get_full_path())
        request.is_annotator = not user.is_superuser
        try:
            require(user.is_superuser or not has_token)
            reply = (
                _for_the_lead(request, route, ids)
                if user.is_superuser
                else _apply(RULES[request.method, route], request, ids)
            )
            if way := _ANSWERS.get((request.method, route)):
                request.answered = Task.objects.filter(**{way: ids["pk"]}).first()
                if request.answered:
                    check_answer(user, request.answered, is_skip=_is_skip(request))
        except NotAllowed as refused:
            return _refusal(request, *refused.args)
        except _MALFORMED:
            return _refusal(request)
        return reply


def _for_the_lead(request: Any, route: str, ids: dict[str, Any]) -> Any:
    if route == "projects/<int:pk>/" and "answers" in request.GET:
        return pages.my_answers(ids["pk"], request.GET["answers"])
    return None


def _is_skip(request: Any) -> bool:
    body = json.loads(request.body or "{}") if request.content_type == "application/json" else request.POST
    return any(given.get("was_cancelled") not in (None, False, "false", "0") for given in (request.GET, body))


def _who(request: Any) -> tuple[Any, bool]:
    """A token outranks the login cookie, as it does in the views."""
    if authenticated := TokenAuthentication().authenticate(request):
        return authenticated[0], True
    return request.user, getattr(request, "is_jwt", False)


def _apply(rule: Rule, request: Any, ids: dict[str, Any]) -> Any:
    query = QueryDict(mutable=True)
    for key in ("project", *rule.query):
        if key in request.GET:
            (query[key],) = set(request.GET.getlist(key))
    request.GET = query
    return rule.check(Call(request.user, request.path, ids, query, _body(request, rule)))


def _body(request: Any, rule: Rule) -> dict[str, Any]:
    require(int(request.META.get("CONTENT_LENGTH") or 0) <= LARGEST_BODY)
    if not request.body:
        return {}
    # In another charset, the server would read other JSON than the guard does.
    require(request.content_type == "application/json" and (request.encoding or "utf-8").lower() == "utf-8")
    body: dict[str, Any] = json.loads(request.body.decode())
    require(request.method != "GET" and body.keys() <= rule.body)
    return body


def _refusal(request: Any, code: str = "not_yours") -> Any:
    logger.info("Refused %s %r", request.method, request.path)
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": page_of("default")["words"][code], "code": code}, status=403)
    return pages.refusal(code)
