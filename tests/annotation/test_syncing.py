import pandas as pd
import pytest
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

import curate
from curate.annotation import delivery
from curate.annotation.adjudication import adjudicate
from curate.annotation.candidates import screening_results
from curate.annotation.closing import close_rounds
from curate.annotation.invitations import invitations
from curate.annotation.judgments import read_judgments
from curate.annotation.monitoring import round_status
from curate.annotation.reassignment import reassign
from curate.annotation.screening import screen
from curate.annotation.starting import start_round
from curate.annotation.studio import managed
from curate.annotation.studio.client import ManagedServer
from curate.annotation.studio.servers import current_server
from curate.annotation.syncing import sync
from curate.schemas.annotation import RoundRequest, ScreeningRequest
from curate.schemas.errors import CurateError
from curate.schemas.reasons import LIKELY_LABEL_ERROR
from curate.store.corrections import correct_text
from curate.store.decisions import refer
from curate.store.judgments import answer_history
from tests.annotation.annotator import Annotator, answer_all, result_of
from tests.annotation.corpus import add_gold, add_rows, contents, rightly, rows_by_id, start
from tests.annotation.killing import is_killed, start_for_two


def test_the_human_baseline_gives_statsmodels_kappa(served, real_data):
    folder = real_data / "data" / "human-baseline"
    articles = pd.read_csv(folder / "articles.csv")
    votes = pd.read_csv(folder / "judgments.csv").pivot(index="item", columns="worker", values="label")
    item_of = dict(zip(articles["news"].str.strip(), articles["articleID"], strict=True))
    curate.import_rows(served, folder / "articles.csv", name="baseline", fake="0")
    people = list(votes)[:3]
    # Two of the 150 articles are one story, and a round leaves out duplicates.
    assert curate.annotate_start(served, annotators=people, dry_run=True).items == 149
    started = start(served, people, n=25, offline=False)
    tasks = Annotator(started.annotators[0]).tasks()
    votes = votes.loc[[item_of[task["data"]["body"].strip()] for task in tasks], people]
    for access in started.annotators:
        own = votes[access.name].map({0: "fake", 1: "authentic"})
        answer_all(access, lambda shown, own=own: own[item_of[shown["body"].strip()]])
    assert curate.annotate_sync(served).new == 3 * 25
    kappa = curate.agreement(served, started.round).fleiss_kappa.value
    assert kappa == pytest.approx(fleiss_kappa(aggregate_raters(votes.to_numpy())[0]), abs=1e-9)
    assert sum(close_rounds(served)[0].labels.values()) == 25


def test_sync_counts_each_persons_latest_real_answer(served):
    add_rows(served, "blog", 5)
    (access,) = start_round(served, RoundRequest(annotators=["a"])).annotators
    person = Annotator(access)
    changed, twice, skipped, nonsense, drafted = person.tasks()
    first = person.answer(changed, "fake", "satire or a joke", seconds=0.4)
    person.answer(twice, "fake")
    person.answer(twice, "authentic")
    person.answer(skipped, "fake", skip=True)
    person.answer(nonsense, "maybe")
    person.http.post(
        f"/api/tasks/{drafted['id']}/drafts", json={"result": first["result"]}
    ).raise_for_status()
    synced = sync(served)
    assert (synced.answers, synced.waiting) == (2, 2)
    assert [incident.code for incident in synced.incidents] == ["not_an_answer"]
    assert round_status(served)[0].annotators[0].too_quick == 1
    before = contents(served)
    assert sync(served).new == 0 and contents(served) == before

    (item,) = read_judgments(served, "round-1").query("reason == 'satire or a joke'")["item"]
    person.change(first, "authentic")
    assert sync(served).changed == 1
    assert [judgment.label for judgment in answer_history(served, item)] == ["fake", "authentic"]
    close_rounds(served, unfinished=True)
    assert person.http.get(f"/api/tasks/{drafted['id']}/").status_code == 403


def test_a_leaver_is_locked_out_and_their_work_reaches_a_newcomer(served):
    add_rows(served, "blog", 4)
    stays, leaves = start_round(served, RoundRequest(annotators=["a", "b"])).annotators
    leaver = Annotator(leaves)
    leaver.answer(leaver.tasks()[0], "fake")
    moved = reassign(served, leaving=["b"], to=["c"])
    assert moved.moved == 3 and leaver.http.get(f"/api/projects/{leaves.project}/").status_code == 403
    assert [answer_all(access, rightly) for access in (stays, moved.annotators[-1])] == [4, 3]
    assert close_rounds(served)[0].answers == 8


def test_start_can_be_killed_and_run_again(served):
    rows = add_rows(served, "blog", 7)
    # Killed after making a project, around making an account, and among the batches of each person.
    assert all(is_killed(served, calls) for calls in (1, 1, 2, 4))
    opened = start_for_two(served)
    with current_server(served) as server:
        assert len(server.sdk.projects.list(title="killed:").items) == 2
    for access in opened.annotators:
        assert sorted(task["data"]["body"] for task in Annotator(access).tasks()) == sorted(
            row.body for row in rows
        )
        answer_all(access, rightly)
    assert sync(served).new == 14


def test_a_server_that_dies_during_start_loses_nothing_and_a_round_closes_while_it_is_down(
    served, monkeypatch
):
    add_rows(served, "blog", 8)
    (earlier,) = start(served, "b", n=1, offline=False).annotators
    answer_all(earlier, rightly)
    add_tasks = ManagedServer.add_tasks

    def then_die(server, project, tasks):
        add_tasks(server, project, tasks)
        managed.down(served)

    with monkeypatch.context() as patch, pytest.raises(CurateError, match="curate studio up"):
        patch.setattr(delivery, "BATCH", 3)
        patch.setattr(ManagedServer, "add_tasks", then_die)
        start(served, "a", offline=False)
    assert close_rounds(served, "round-1")[0].answers == 1
    assert "annotate invite round-2" in round_status(served)[0].next_step
    url = managed.up(served, port=0).url
    (invitation,) = invitations(served)
    assert {invitation.url, invitation.login, invitation.password} <= set(invitation.message.splitlines())
    assert answer_all(invitation, rightly) == 7 == sync(served).answers
    person = Annotator(dict(earlier) | {"url": url})
    assert person.http.get(f"/api/projects/{person.project}/").status_code == 403


def next_task(person):
    return person.http.post(f"/api/dm/actions/?id=next_task&project={person.project}", json={})


def as_lead(workspace, access):
    lead = managed.status(workspace)
    return Annotator(dict(access) | {"login": lead.login, "password": lead.password})


def test_the_lead_keeps_no_item_from_its_annotator_and_a_skip_erases_no_answer(served):
    add_rows(served, "blog", 1)
    (access,) = start_round(served, RoundRequest(annotators=["a"])).annotators
    lead, person = as_lead(served, access), Annotator(access)
    task = next_task(lead).json()
    assert lead.http.post(f"/api/tasks/{task['id']}/annotations/", json={"result": []}).status_code == 403
    assert next_task(person).json()["id"] == task["id"]
    answer = person.answer(task, "fake")
    skips = [
        person.http.patch(f"/api/annotations/{answer['id']}/", json={"was_cancelled": True}),
        person.http.post(f"/api/tasks/{task['id']}/annotations/?was_cancelled=true", json={"result": []}),
    ]
    assert [skip.json()["code"] for skip in skips] == ["answer_stays"] * 2 and sync(served).answers == 1


def test_a_skipped_ruling_comes_back_and_one_changed_after_closing_is_applied(served):
    (row,) = add_rows(served, "set", 1, "fake", "imported")
    refer(served, LIKELY_LABEL_ERROR, {row.id: "A model disagrees."})
    lead = Annotator(adjudicate(served)[0].annotators[0])
    lead.answer(next_task(lead).json(), None, skip=True)
    assert adjudicate(served)[0].waiting == {"guess": 1}
    ruling = lead.answer(next_task(lead).json(), "fake", wording=row.headline)
    close_rounds(served)
    correct_text(served, row.id, headline="পরে ঠিক করা")
    changed = {"result": result_of("authentic", wording=row.headline)}
    lead.http.patch(f"/api/annotations/{ruling['id']}/", json=changed).raise_for_status()
    curate.export(served, served.root / "rows.csv")
    exported = pd.read_csv(served.root / "rows.csv")
    assert exported.loc[0, ["label", "headline"]].tolist() == ["authentic", "পরে ঠিক করা"]


def test_the_lead_takes_a_side_in_a_merge_conflict_and_can_change_it(served, workspace):
    (row,) = add_rows(served, "set", 1, "fake", "imported")
    curate.merge(workspace, served.root)
    for each, headline in ((served, "এক"), (workspace, "দুই")):
        curate.edit(each, row.id, headline=headline)
    curate.merge(served, workspace.root)
    lead = Annotator(adjudicate(served)[0].annotators[0])
    task = next_task(lead).json()
    assert task["data"]["votes"] == "Our headline: এক\nTheir headline, in workspace: দুই"
    ruling = lead.answer(task, "theirs")
    close_rounds(served)
    assert rows_by_id(served).loc[row.id, ["headline", "settled"]].tolist() == ["দুই", True]
    lead.change(ruling, "ours")
    assert sync(served).changed == 1 and rows_by_id(served).loc[row.id, "headline"] == "এক"


def test_a_finished_test_is_final_before_any_sync_and_a_practice_hides_its_answers(served):
    add_gold(served, 3, 0)
    (practice,) = screen(
        served, ScreeningRequest(annotators=["a"], authentic=1, fake=0, practice=True, language="en")
    )
    person = Annotator(practice.annotators[0])
    (task,) = person.tasks()
    page = person.http.get(f"/projects/{person.project}/data/?labeling=1")
    assert task["data"].keys() == {"id", "headline", "body"} and "is: Authentic" not in page.text
    reply = person.http.post(f"/api/tasks/{task['id']}/annotations/", json={"result": result_of("fake")})
    assert "is: Authentic" in reply.headers["X-Curate-Solution"]

    (test,) = screen(served, ScreeningRequest(annotators=["a"], authentic=2, fake=0))
    person = Annotator(test.annotators[0])
    first, last = person.tasks()
    answer = person.change(person.answer(first, "authentic"), "fake")
    person.answer(last, "authentic")
    for method, path in (
        ("PATCH", f"annotations/{answer['id']}"),
        ("POST", f"tasks/{first['id']}/annotations"),
    ):
        refusal = person.http.request(method, f"/api/{path}/", json={"result": result_of("authentic")})
        assert refusal.json()["code"] == "final"
    sync(served)
    assert screening_results(served).candidates[0].accuracy == 0.5
