"""A team's own server: Label Studio as it comes, with no guard."""

import time

import pytest

from curate.annotation.candidates import screening_results
from curate.annotation.closing import close_rounds
from curate.annotation.importing import import_answers
from curate.annotation.judgments import read_judgments
from curate.annotation.screening import screen
from curate.annotation.starting import start_round
from curate.annotation.studio.servers import connect, current_server, reset_password
from curate.annotation.studio.vault import changing_vault
from curate.annotation.syncing import sync
from curate.schemas.annotation import RoundRequest, ScreeningRequest
from curate.schemas.errors import UsageError
from tests.annotation.annotator import Annotator, answer_all, result_of
from tests.annotation.corpus import add_gold, add_rows, rightly
from tests.annotation.network import LEGACY_TOKEN, OWNER, free_port, stock_server


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with stock_server(tmp_path_factory.mktemp("own")) as address:
        yield address


def test_a_wrong_token_or_address_is_not_stored(workspace, url):
    with pytest.raises(UsageError, match="refused the token"):
        connect(workspace, url, "0" * 40)
    with pytest.raises(UsageError, match="address alone"):
        connect(workspace, "label.example.org", LEGACY_TOKEN)
    assert not workspace.exists


def test_screening_with_a_personal_access_token_leaves_no_answers_to_copy(workspace, curate, url):
    add_gold(workspace, 2, 1)
    token = Annotator({**OWNER, "url": url}).http.post("/api/token/").json()["token"]
    connected = curate.json("studio", "connect", url + "/", env={"LABEL_STUDIO_API_KEY": token})
    assert (connected["login"], connected["managed"]) == (OWNER["login"], False)
    (opened,) = screen(workspace, ScreeningRequest(annotators=["candidate@example.org"], authentic=2, fake=1))
    assert any("no guard" in note for note in opened.notes)
    answer_all(opened.annotators[0], rightly)
    sync(workspace)
    assert screening_results(workspace).selected == ["candidate@example.org"]
    with current_server(workspace) as server:
        assert server.tasks(opened.annotators[0].project) is None
    with pytest.raises(UsageError, match="label-studio reset_password"):
        reset_password(workspace, "candidate@example.org")


def test_sync_detects_what_someone_else_changed(workspace, url):
    add_rows(workspace, "blog", 7)
    connect(workspace, url, LEGACY_TOKEN)
    request = RoundRequest(annotators=["a", "b"])
    mine, theirs = start_round(workspace, request).annotators
    me, colleague = Annotator(mine), Annotator(theirs)
    untouched, overwritten, erased, forged, intruded, reworded, removed = me.tasks()
    answers = [me.answer(task, "fake") for task in (untouched, overwritten, erased)]
    assert sync(workspace).new == 3

    colleague.change(answers[1], "authentic")
    colleague.http.delete(f"/api/annotations/{answers[2]['id']}/").raise_for_status()
    forgery = {"result": result_of("authentic"), "completed_by": answers[0]["completed_by"]}
    colleague.http.post(f"/api/tasks/{forged['id']}/annotations/", json=forgery).raise_for_status()
    colleague.answer(intruded, "authentic")
    colleague.http.patch(f"/api/tasks/{reworded['id']}/", json={"data": reworded["data"] | {"body": "other"}})
    me.answer(reworded, "authentic")
    colleague.http.delete(f"/api/tasks/{removed['id']}/").raise_for_status()

    problems = ["other_editor"] * 2 + ["answer_deleted", "other_author"]
    problems += ["text_changed", "task_deleted"]
    assert sorted(incident.code for incident in sync(workspace).incidents) == sorted(problems)
    assert read_judgments(workspace, "round-1")["label"].tolist() == ["fake"] * 3
    start_round(workspace, request)
    assert len(me.tasks()) == 7


def test_a_twin_left_by_a_killed_import_is_removed_and_an_export_can_be_imported(workspace, url):
    add_rows(workspace, "blog", 2)
    connect(workspace, url, LEGACY_TOKEN)
    (access,) = start_round(workspace, RoundRequest(annotators=["c"])).annotators
    person = Annotator(access)
    with current_server(workspace) as server:
        server.add_tasks(access.project, {0: person.tasks()[0]["data"]})
    sync(workspace)
    assert answer_all(access, rightly) == 2
    export = workspace.root / "export.json"
    export.write_bytes(person.http.get(f"/api/projects/{access.project}/export").content)
    imported = import_answers(workspace, [export])
    assert (imported.rounds, imported.new, imported.incidents) == (["round-1"], 2, [])
    assert sync(workspace).new == 0


def test_someone_with_an_account_keeps_their_password(workspace, url):
    add_rows(workspace, "blog", 1)
    connect(workspace, url, LEGACY_TOKEN)
    (access,) = start_round(workspace, RoundRequest(annotators=[OWNER["login"]])).annotators
    assert (access.login, access.password) == (OWNER["login"], None)


def test_a_visitor_keeps_no_item_and_a_skip_erases_no_answer(workspace, url):
    add_rows(workspace, "blog", 2)
    connect(workspace, url, LEGACY_TOKEN)
    (access,) = start_round(workspace, RoundRequest(annotators=["d"])).annotators
    stream = f"/api/dm/actions/?id=next_task&project={access.project}"
    visited, person = Annotator({**OWNER, "url": url}).http.post(stream, json={}).json(), Annotator(access)
    assert person.http.post(stream, json={}).json()["id"] == visited["id"]
    answers = [person.answer(task, "fake") for task in person.tasks()]
    time.sleep(0.1)
    person.http.patch(
        f"/api/annotations/{answers[0]['id']}/", json={"was_cancelled": True}
    ).raise_for_status()
    assert sync(workspace).answers == 2
    with changing_vault(workspace) as vault:
        vault.own = {f"http://127.0.0.1:{free_port()}": vault.own[url]}
    assert close_rounds(workspace)[0].labels == {"fake": 2}
