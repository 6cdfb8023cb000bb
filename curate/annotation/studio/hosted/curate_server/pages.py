"""What annotators see around Label Studio's editor: the login, their work, their answers, and its frame."""

import os
import re
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Max
from django.http import HttpResponse, HttpResponseRedirect
from django.template.loader import render_to_string

from .models import Annotation, Project
from .work import is_final, page_of, unanswered

ANSWERS_A_PAGE = 50
EDITOR_FILES = (
    *("358.css", "167.css", "855.css"),
    *("288.js", "358.js", "167.js", "855.js", "594.js", "710.js", "943.js", "99.js"),
)
"""The editor asks for these only after its first script has run, which would leave the line idle."""
_UNUSED = re.compile(
    rb'<link rel="preload"[^>]*as="font"[^>]*>|<meta name="viewport"[^>]*>'
    rb"|<script src=\"[^\"]*jquery[^\"]*\"></script>\s*<script.*?</script>",
    re.DOTALL,
)


def login_context(request: Any) -> dict[str, Any]:
    """The login is in the language of the project that the link leads to."""
    if request.path != "/user/login/":
        return {}
    project = re.match(r"/projects/(\d{1,9})/", request.GET.get("next", ""))
    return {"page": page_of(project[1] if project else "default"), "editor_files": EDITOR_FILES}


def my_work(projects: list[int], *, always_list: bool) -> Any:
    left = {project: unanswered(project).count() for project in sorted(projects, reverse=True)}
    if len(begun := [project for project in left if left[project]]) == 1 and not always_list:
        return HttpResponseRedirect(f"/projects/{begun[0]}/data/?labeling=1")
    page, titles = page_of(next(iter(left), "default")), Project.objects.in_bulk(projects)
    rows = [
        {"id": id_, "title": titles[id_].title, "left": _left(page, count)} for id_, count in left.items()
    ]
    return _render("work", page, projects=rows)


def my_answers(project: int, number: str | None) -> Any:
    page, left, final = page_of(project), unanswered(project).count(), is_final(project)
    answers = Annotation.objects.filter(project=project)
    latest = answers.values("task").annotate(latest=Max("pk")).values("latest")
    shown = Paginator(answers.filter(pk__in=latest).select_related("task").order_by("-pk"), ANSWERS_A_PAGE)
    listed = shown.get_page(number)
    rows = [] if final else [_row(page, answer) for answer in listed]
    older = listed.next_page_number() if listed.has_next() and not final else None
    return _render(
        "answers",
        page,
        project=project,
        left=left and _left(page, left),
        answers=rows,
        older=older,
        final=final,
    )


def refusal(code: str) -> Any:
    page = page_of("default")
    return _render("work", page, status=403, refusal=page["words"][code])


def framed(content: bytes, project: int) -> bytes:
    """The editor's page, with the bar, the wording and the script that make it fit for a phone."""
    page = {key: value for key, value in page_of(project).items() if key != "solutions"}
    guidelines = Project.objects.values_list("expert_instruction", flat=True).get(pk=project)
    page |= {"project": project, "server": os.environ["CURATE_SERVER_ID"]}
    context = {"page": page, "guidelines": guidelines, "editor_files": EDITOR_FILES}
    head, body = (
        render_to_string(f"curate/editor_{part}.html", context).encode() for part in ("head", "body")
    )
    return (
        _UNUSED.sub(b"", content)
        .replace(b"</head>", head + b"</head>", 1)
        .replace(b"<body>", b"<body>" + body, 1)
    )


def _row(page: dict[str, Any], answer: Any) -> dict[str, Any]:
    data, title = answer.task.data, page["words"]["skipped"]
    for result in answer.result if isinstance(answer.result, list) and not answer.was_cancelled else ():
        match result:
            case {"from_name": "answer", "value": {"choices": [str(value)]}}:
                title = page.get("titles", {}).get(value, value)
    return {
        "task": answer.task_id,
        "id": answer.pk,
        "text": data.get("headline") or data.get("body"),
        "title": title,
    }


def _left(page: dict[str, Any], count: int) -> str:
    return str(
        page["words"]["left"].replace(
            "{left}", str(count).translate(str.maketrans("0123456789", page["digits"]))
        )
    )


def _render(template: str, page: dict[str, Any], status: int = 200, **context: Any) -> Any:
    html = render_to_string(f"curate/{template}.html", {"page": page, **context})
    return HttpResponse(html, status=status, headers={"Cache-Control": "no-store"})
