import json
import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from curate.annotation.starting import start_round
from curate.annotation.studio.environment import installed, server_variables
from curate.annotation.studio.vault import read_vault
from curate.schemas.annotation import RoundRequest
from curate.schemas.articles import Evidence
from tests.annotation.annotator import Annotator, result_of
from tests.annotation.corpus import add_gold, add_rows, rows_by_id

ANSWER = {"result": result_of("fake")}
# Each call that labelling needs, with the ids of the person whose work it touches.
OWN_WORK = [
    ("GET", "/projects/{project}/", None),
    ("GET", "/projects/{project}/data/", None),
    ("GET", "/projects/{project}/data/?labeling=1", None),
    ("GET", "/api/projects/{project}/", None),
    ("GET", "/api/projects/{project}/label-stream-history/", None),
    ("GET", "/api/dm/columns/?project={project}", None),
    ("GET", "/api/dm/project/?project={project}", None),
    ("GET", "/api/dm/views/?project={project}", None),
    ("POST", "/api/dm/views/", {"project": "{project}", "data": {"title": "mine"}}),
    ("GET", "/api/dm/views/{view}/", None),
    ("PATCH", "/api/dm/views/{view}/", {"data": {"ordering": ["-tasks:completed_at"]}}),
    ("GET", "/api/dm/actions/?project={project}", None),
    ("POST", "/api/dm/actions/?id=next_task&project={project}", {}),
    ("GET", "/api/tasks/?project={project}&view={view}", None),
    ("GET", "/api/tasks/{task}/", None),
    ("POST", "/api/tasks/{task}/drafts", ANSWER),
    ("POST", "/api/tasks/{task}/annotations/{annotation}/drafts", ANSWER),
    ("POST", "/api/tasks/{task}/annotations/", ANSWER),
    ("PATCH", "/api/annotations/{annotation}/", ANSWER),
    ("PATCH", "/api/drafts/{draft}/", ANSWER),
    ("DELETE", "/api/drafts/{draft}/", None),
    ("DELETE", "/api/annotations/{skip}/", {"project": "{project}"}),
    ("DELETE", "/api/dm/views/{view}/", None),
]
NOBODYS_WORK = [
    *("/", "/projects/", "/api/projects/", "/api/users/", "/api/current-user/whoami", "/api/version/"),
    *("/api/ml/", "/api/label_links/"),
]
PUBLIC = re.compile(
    r"GET /(user/login/|logout|health/|sw(-fallback)?\.js|favicon\.ico|static/.*|react-app/.*)"
    r"|POST /(user/login/|api/token/refresh/)|\w+ /heidi-tips/"
)


def at_work(access):
    person = Annotator(access)
    first, second, third, *_ = person.tasks()
    draft = person.http.post(f"/api/tasks/{third['id']}/drafts", json=ANSWER)
    view = person.http.post("/api/dm/views/", json={"project": person.project, "data": {"title": "tab"}})
    person.ids = {
        "project": person.project,
        "task": first["id"],
        "annotation": person.answer(first, "fake")["id"],
        "skip": person.answer(second, None, skip=True)["id"],
        "draft": draft.json()["id"],
        "view": view.json()["id"],
        "user": person.http.get("/api/current-user/whoami").json()["id"],
    }
    return person


@pytest.fixture
def team(served):
    add_rows(served, "checker", 4, "fake", "verdict", evidence=Evidence(body="the debunking"))
    add_gold(served, 2, 2)
    request = RoundRequest(annotators=["a", "colleague"], source=["checker"], gold=["gold"], gold_share=0.5)
    opened = start_round(served, request)
    me, colleague = map(at_work, opened.annotators)
    token = {"Authorization": f"Token {read_vault(served).managed.token}"}
    with httpx.Client(base_url=opened.url, headers=token, trust_env=False, timeout=120) as lead:
        yield SimpleNamespace(me=me, colleague=colleague, lead=lead, url=opened.url)


def call(client, ids, method, path, body):
    body = body and {key: ids["project"] if value == "{project}" else value for key, value in body.items()}
    return client.request(method, path.format(**ids), json=body)


def work_of(team, person):
    export = team.lead.get(f"/api/projects/{person.project}/export?download_all_tasks=true")
    return export.json(
        object_hook=lambda fields: {key: fields[key] for key in fields.keys() - {"created_ago"}}
    )


def test_everything_in_the_url_table_outside_the_allowed_list_is_refused(team, tmp_path):
    environment = installed()
    table = subprocess.run(
        [environment.python, "-P", Path(__file__).with_name("url_table.py")],
        env=server_variables(tmp_path, tmp_path / "unused.sqlite", "", None),
        capture_output=True,
        check=True,
    )
    routes = json.loads(table.stdout.splitlines()[-1])
    assert len(routes) > 200
    allowed = {(method, re.sub(r"\{\w+\}", "N", path.partition("?")[0])) for method, path, _ in OWN_WORK}
    allowed |= {("GET", path) for path in NOBODYS_WORK}
    before, reached = work_of(team, team.me), set()
    with httpx.Client(base_url=team.url, trust_env=False) as stranger:
        for template in dict.fromkeys(path for _, path in routes):
            kinds = (
                kind for kind in ("task", "annotation", "draft", "view", "user") if f"/{kind}s/" in template
            )
            kind = next(kinds, "project")
            path = re.sub(
                r"\{\w+\}",
                str(team.me.ids[kind]),
                template.replace("{format}", "json").replace("{app_label}", "auth"),
            )
            for method in ("GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"):
                if PUBLIC.fullmatch(f"{method} {path}"):
                    continue
                if (key := (method, re.sub(r"\{\w+\}", "N", template))) in allowed:
                    reached.add(key)
                else:
                    reply = team.me.http.request(method, path, params={"project": team.me.project})
                    assert reply.status_code == 403, (method, path, reply.status_code)
                if method == "GET":
                    reply = stranger.get(path)
                    assert reply.status_code in (401, 403) or "/user/login/" in reply.headers["Location"], (
                        path
                    )
    assert reached == allowed
    assert work_of(team, team.me) == before


def test_each_allowed_call_works_on_ones_own_work_and_is_refused_on_a_colleagues(team):
    before = work_of(team, team.colleague)
    for method, path, body in OWN_WORK:
        without_slash = re.sub(r"/(\?|$)", r"\1", path)
        for spelling in (path, without_slash):
            assert call(team.me.http, team.colleague.ids, method, spelling, body).status_code == 403, spelling
        assert call(team.me.http, team.me.ids, method, without_slash, body).is_success, path
    assert work_of(team, team.colleague) == before


def test_ones_own_calls_cannot_name_a_colleagues_ids_or_change_more_than_the_answer(team):
    me, other = team.me.ids, team.colleague.ids
    answers, annotation = f"/api/tasks/{me['task']}/annotations/", f"/api/annotations/{me['annotation']}/"
    tasks, actions = f"/api/tasks/?project={me['project']}", f"/api/dm/actions/?project={me['project']}"
    leading_away = {"filters": {"conjunction": "and", "items": [{"filter": "filter:tasks:project__title"}]}}
    before = work_of(team, team.me), work_of(team, team.colleague)
    for method, path, body in [
        ("POST", answers, {**ANSWER, "completed_by": other["user"]}),
        ("POST", answers, {**ANSWER, "draft_id": other["draft"]}),
        ("POST", answers, {**ANSWER, "parent_annotation": other["annotation"]}),
        ("POST", answers, {**ANSWER, "ground_truth": True}),
        ("POST", answers, [ANSWER]),
        ("POST", f"{answers}{other['annotation']}/drafts", ANSWER),
        ("PATCH", annotation, {"task": other["task"]}),
        ("PATCH", annotation, {"project": other["project"]}),
        ("PATCH", annotation, {"updated_by": other["user"]}),
        ("PATCH", f"/api/drafts/{me['draft']}/", {"annotation": other["annotation"]}),
        ("DELETE", annotation, None),
        ("PATCH", f"/api/dm/views/{me['view']}/", {"project": other["project"]}),
        ("PATCH", f"/api/dm/views/{me['view']}/", {"data": leading_away}),
        ("GET", tasks, {"project": other["project"]}),
        ("GET", f"{tasks}&project={other['project']}", None),
        ("GET", f"{tasks}&view={other['view']}", None),
        ("GET", f"{tasks}&query={json.dumps(leading_away)}", None),
        ("GET", f"{tasks}&query={json.dumps({'ordering': ['tasks:project__created_by__email']})}", None),
        ("GET", "/api/tasks/", None),
        ("GET", "/api/dm/project/", None),
        ("GET", "/api/dm/views/", None),
        ("POST", f"{actions}&id=delete_tasks", {}),
        ("POST", f"{actions}&id=next_task&id=delete_tasks", {}),
        ("POST", f"{actions}&id=next_task", {"view": other["view"]}),
    ]:
        assert team.me.http.request(method, path, json=body).status_code == 403, (method, path, body)
    assert team.me.http.post(answers, data={"completed_by": other["user"]}).status_code == 403
    assert (work_of(team, team.me), work_of(team, team.colleague)) == before


def test_nothing_that_an_annotator_can_read_tells_of_sources_gold_or_other_people(team, served):
    reads = [path.format(**team.me.ids) for method, path, _ in OWN_WORK if method == "GET"] + NOBODYS_WORK
    reads.append(f"/api/projects/?ids={team.colleague.project}")
    seen = "".join(team.me.http.get(path, follow_redirects=True).raise_for_status().text for path in reads)
    invitation = team.lead.get("/api/invite").json()["token"]
    secrets = (
        "colleague",
        "lead@",
        invitation,
        "checker",
        "example.org",
        "debunking",
        *rows_by_id(served).index,
    )
    assert [secret for secret in secrets if secret in seen] == []
    assert {tuple(sorted(task["data"])) for task in work_of(team, team.me)} == {("body", "headline", "id")}
    columns = team.me.http.get(f"/api/dm/columns/?project={team.me.project}").json()["columns"]
    listed = [item for column in columns for item in column.get("schema", {}).get("items", ())]
    assert team.colleague.ids["user"] not in listed


def test_nobody_signs_up_and_an_annotators_token_opens_nothing(team, served):
    invitation = team.lead.get("/api/invite").json()["invite_url"]
    assert httpx.get(team.url + invitation, trust_env=False).status_code == 403
    query = "SELECT key FROM authtoken_token WHERE user_id = ?"
    with closing(sqlite3.connect(served.root / "studio" / "studio.sqlite")) as database:
        (token,) = database.execute(query, [team.me.ids["user"]]).fetchone()
    for header in ({"Authorization": f"Token {token}"}, {"X-Api-Key": token}):
        assert httpx.get(f"{team.url}/api/projects/", headers=header, trust_env=False).status_code == 403
        assert team.me.http.get("/api/projects/", headers=header).status_code == 403
