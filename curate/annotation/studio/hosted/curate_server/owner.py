"""Calls for the lead alone, which the free edition lacks: accounts, access, and a quick import."""

import json
from typing import Any

from django.db import connection, transaction
from django.http import JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from .models import Member, Organization, Project, Task, Token, User


def set_up_lead(secrets: dict[str, Any]) -> None:
    with transaction.atomic():
        lead = _account(secrets["login"], secrets["password"])
        if not Organization.objects.exists():
            Organization.create_organization(created_by=lead, title="curate", legacy_api_tokens_enabled=True)
        _join(lead, is_superuser=True)
        Token.objects.filter(user=lead).update(key=secrets["token"])
        # Projects of an earlier release would show their guidelines a second time.
        Project.objects.filter(description__startswith="Reference ").update(show_instruction=False)


def _account(login: str, password: str) -> Any:
    user = User.objects.filter(email=login).first()
    if user is None:
        return User.objects.create_user(login, password, username=login.partition("@")[0])
    # Setting even the same password again would log the person out.
    if not user.check_password(password):
        user.set_password(password)
        user.save(update_fields=["password"])
    return user


def _join(user: Any, **fields: bool) -> None:
    organization = Organization.objects.first()
    organization.add_user(user)
    User.objects.filter(pk=user.pk).update(
        active_organization=organization, allow_newsletters=False, **fields
    )


def _set_account(request: Any) -> Any:
    account = json.loads(request.body)
    with transaction.atomic():
        user = _account(account["login"], account["password"])
        _join(user)
    return JsonResponse({"id": user.pk})


def _set_member(request: Any, pk: int) -> Any:
    """Make this person alone able to open the project."""
    login = json.loads(request.body)["login"]
    with transaction.atomic():
        project = get_object_or_404(Project, pk=pk)
        Member.objects.filter(project=project).delete()
        Member.objects.create(project=project, user=User.objects.get(email=login))
    return JsonResponse({})


def _add_tasks(request: Any, pk: int) -> Any:
    """Add tasks by their position. One that is there already is left alone, so a retry is safe."""
    template = Task(project_id=pk, overlap=1)
    shared = {
        field.column: field.get_db_prep_save(field.pre_save(template, add=True), connection)
        for field in Task._meta.concrete_fields
        if field.column not in ("id", "inner_id", "data")
    }
    with transaction.atomic(), connection.cursor() as cursor:
        project = get_object_or_404(Project, pk=pk)
        # SQLite reads the body itself. Going through models takes several times as long.
        cursor.execute(
            f"""INSERT INTO task (inner_id, data, {", ".join(shared)})
            SELECT sent.key, sent.value, {", ".join(["%s"] * len(shared))} FROM json_each(%s) AS sent
            WHERE CAST(sent.key AS INTEGER) NOT IN (
                SELECT inner_id FROM task WHERE project_id = %s AND inner_id IS NOT NULL)""",
            [*shared.values(), request.body.decode(), pk],
        )
        if added := cursor.rowcount:
            project.summary.update_data_columns([project.tasks.latest("id")] * added)
    return JsonResponse({"added": added})


ROUTES = {
    "curate/account": require_POST(_set_account),
    "curate/projects/<int:pk>/member": require_POST(_set_member),
    "curate/projects/<int:pk>/tasks": require_POST(_add_tasks),
}
