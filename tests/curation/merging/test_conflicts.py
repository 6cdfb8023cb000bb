import shutil
from datetime import date

import pytest

import curate
from curate.schemas.history import Cause
from curate.schemas.splits import SplitSettings
from curate.store.articles import add_articles, update_articles
from curate.store.classes import read_standings
from curate.store.workspace import Workspace
from curate.tables.reader import read_table
from tests.annotation.corpus import fill
from tests.curation.merging.helpers import drop_or_restore, edit, merged_once, reimport, reword, rule, state


def test_conflicting_rulings_wait_for_the_lead_whose_ruling_then_travels(workspace, rows, twin):
    edit(workspace, rows[0], label="authentic")
    edit(twin, rows[0], label="fake")
    (conflict,) = merged_once(workspace, twin).conflicts
    assert (conflict.ours, conflict.theirs) == ("authentic", "fake")
    assert state(workspace).loc[rows[0].id, "stage"] == "disputed"
    (project,) = curate.annotate_adjudicate(workspace, offline=True).record
    assert project.items == 1
    fill(workspace, project.annotators[0], lambda _: "authentic")
    assert not merged_once(twin, workspace).conflicts
    for each in (workspace, twin):
        assert state(each).loc[rows[0].id, ["label", "stage"]].tolist() == ["authentic", "ready"]


def test_a_conflict_waits_in_both_workspaces_until_either_lead_settles_it(workspace, rows, twin):
    edit(workspace, rows[0], label="authentic")
    edit(twin, rows[0], label="fake")
    for ours, theirs in ((workspace, twin), (twin, workspace)):
        assert len(merged_once(ours, theirs).conflicts) == 1
        assert state(ours).loc[rows[0].id, "stage"] == "disputed"
    edit(twin, rows[0], label="authentic")
    for ours, theirs in ((twin, workspace), (workspace, twin)):
        assert not merged_once(ours, theirs).conflicts
        assert state(ours).loc[rows[0].id, ["label", "stage"]].tolist() == ["authentic", "ready"]


@pytest.mark.parametrize("field", ["label", "headline"])
def test_a_third_person_who_agrees_with_one_side_settles_nothing(workspace, rows, twin, tmp_path, field):
    with Workspace(tmp_path / "third") as third:
        curate.merge(third, workspace.root)
        for each, label in ((workspace, "authentic"), (twin, "fake"), (third, "authentic")):
            edit(each, rows[0], **{field: label})
        for ours, theirs in ((workspace, twin), (twin, workspace), (workspace, third), (third, twin)):
            merged_once(ours, theirs)
            assert state(ours).loc[rows[0].id, "stage"] == "disputed"


@pytest.mark.parametrize("field", ["topic", "headline"])
def test_a_colleagues_next_edit_leaves_our_conflict_with_a_third_open(workspace, rows, twin, tmp_path, field):
    with Workspace(tmp_path / "third") as third:
        curate.merge(third, workspace.root)
        for each, value in ((twin, "one"), (third, "two"), (twin, "three")):
            edit(each, rows[0], **{field: value})
            merged_once(workspace, each)
    assert read_standings(workspace, SplitSettings(target="topic"))[rows[0].id].unready == "disputed"


def test_a_conflict_that_is_open_there_is_taken_in_once(workspace, rows, twin, tmp_path):
    with Workspace(tmp_path / "third") as third:
        curate.merge(third, workspace.root)
        for each, side in ((workspace, "theirs"), (twin, "theirs"), (third, "ours")):
            drop_or_restore(each, rows[0], side)
        for each in (third, workspace):
            merged_once(twin, each)
    assert len(merged_once(workspace, twin).conflicts) == 1


def test_a_new_ruling_that_never_saw_the_other_side_settles_nothing(workspace, rows, twin):
    edit(workspace, rows[0], topic="health")
    edit(twin, rows[0], topic="politics")
    merged_once(workspace, twin)
    edit(twin, rows[0], topic="sport")
    (conflict,) = merged_once(twin, workspace).conflicts
    assert (conflict.ours, conflict.theirs) == ("sport", "health")


def test_the_kind_of_fake_follows_the_label_that_wins(workspace, other, stories):
    (row,) = stories.articles(1, "fake", fake_kind="satire")
    for each, label in ((workspace, "fake"), (other, "authentic")):
        add_articles(each, [row])
        curate.edit(each, row.id, label=label)
    merged_once(workspace, other)
    rule(workspace, "authentic")
    assert curate.show(workspace, row.id).fake_kind is None
    curate.edit(workspace, row.id, label="fake")
    assert curate.show(workspace, row.id).fake_kind == "satire"


def test_conflicting_topics_keep_a_row_out_of_topic_splits_alone(workspace, rows, twin):
    edit(workspace, rows[0], topic="health")
    edit(twin, rows[0], topic="politics")
    merged_once(workspace, twin)

    def reason(target):
        return read_standings(workspace, SplitSettings(target=target))[rows[0].id].unready

    assert (reason("topic"), reason("label")) == ("disputed", None)
    (project,) = curate.annotate_adjudicate(workspace, offline=True).record
    fill(workspace, project.annotators[0], lambda _: "politics")
    assert reason("topic") is None


def test_one_row_imported_with_two_labels_is_disputed(workspace, rows, other):
    flipped = [rows[0].model_copy(update={"given_label": "authentic"})]
    add_articles(
        other, [*flipped, rows[4].model_copy(update={"given_label": "fake", "given_basis": "imported"})]
    )
    assert [each.id for each in merged_once(workspace, other).conflicts] == [rows[0].id]
    assert state(workspace).loc[[rows[0].id, rows[4].id], "stage"].tolist() == ["disputed", "ready"]
    update_articles(other, {rows[0].id: {"given_label": "fake"}}, Cause("import"))
    curate.merge(workspace, other.root)
    assert state(workspace).loc[rows[0].id, "stage"] == "ready"


@pytest.mark.parametrize("both_know", [False, True])
@pytest.mark.parametrize(
    ("change", "settle", "field", "value"),
    [
        (reword, lambda here, _: rule(here, "theirs"), "headline", "theirs"),
        (reword, lambda here, _: rule(here, "ours"), "headline", "ours"),
        (reword, lambda here, id_: curate.edit(here, id_, headline="ours"), "headline", "ours"),
        (reimport, lambda here, _: rule(here, "theirs"), "outlet", "theirs"),
        (reimport, lambda here, id_: curate.edit(here, id_, set="outlet=third"), "outlet", "third"),
        (drop_or_restore, lambda here, _: rule(here, "theirs"), "stage", "ready"),
        (drop_or_restore, curate.restore, "stage", "ready"),
        (drop_or_restore, curate.drop, "stage", "dropped"),
    ],
)
def test_a_conflict_waits_until_it_is_settled_and_the_decision_travels(
    workspace, rows, twin, change, settle, field, value, both_know
):
    id_ = rows[0].id
    change(workspace, rows[0], "ours")
    change(twin, rows[0], "theirs")
    for ours, theirs in [(workspace, twin), (twin, workspace)][: 1 + both_know]:
        assert len(merged_once(ours, theirs).conflicts) == 1
        for target in ("label", "topic"):
            assert read_standings(ours, SplitSettings(target=target))[id_].unready == "disputed"
    settle(workspace, id_)
    for ours, theirs in [(workspace, twin), (twin, workspace), (workspace, twin)]:
        assert not merged_once(ours, theirs).conflicts
        curate.annotate_sync(ours)
        assert state(ours).loc[id_, field] == value and not curate.show(ours, id_).conflicts
    assert state(workspace).equals(state(twin))


def test_both_sides_are_shown_and_the_conflict_is_lost_neither_by_an_undo_nor_in_a_third_workspace(
    workspace, rows, twin, tmp_path
):
    row = rows[0]
    edit(workspace, row, body=f"{row.body} One.")
    edit(twin, row, body=f"{row.body} Two.")
    assert "annotate adjudicate --offline" in " ".join(repr(merged_once(workspace, twin)).split())
    assert "Their body, in colleague: ..." in repr(curate.show(workspace, row.id))
    with Workspace(tmp_path / "third") as third:
        assert merged_once(third, workspace).conflicts == curate.show(workspace, row.id).conflicts
    (access,) = curate.annotate_adjudicate(workspace, offline=True).record[0].annotators
    assert [line[-4:] for line in read_table(access.sheet)["votes"].iloc[0].splitlines()] == ["One.", "Two."]
    curate.edit(workspace, row.id, body="Three.")
    for _ in range(2):
        curate.restore(workspace, row.id)
        assert not merged_once(workspace, twin).conflicts
        assert curate.status(workspace).stages["disputed"] == 1


def test_two_crawls_of_one_page_are_no_conflict_until_people_differ(workspace, other, stories):
    rows = stories.articles(4, "authentic", "paper", batch="crawl:paper", published=None)
    cut, corrected, dropped, undated = rows
    add_articles(workspace, rows)
    add_articles(other, [row.model_copy(update={"body": f"{row.body}\nShare this"}) for row in rows[:3]])
    add_articles(other, [undated.model_copy(update={"published": date(2024, 1, 2)})])
    update_articles(other, {cut.id: {"body": "The site changed it."}}, Cause("crawl"))
    edit(other, corrected, body="Corrected.")
    drop_or_restore(workspace, dropped, "ours")
    drop_or_restore(other, dropped, "theirs")
    result = merged_once(workspace, other)
    assert [(each.id, each.field) for each in result.conflicts] == [(dropped.id, "dropped")]
    assert (result.kept, result.updated) == (2, 1) and "2 rows with different results" in repr(result)
    here = state(workspace).loc[[cut.id, corrected.id, undated.id]]
    assert here["body"].tolist() == [cut.body, "Corrected.", undated.body] and set(here["stage"]) == {"ready"}


@pytest.mark.parametrize("change", [reword, reimport, drop_or_restore])
def test_folders_of_one_name_are_not_taken_for_one_colleague(workspace, rows, tmp_path, change):
    first, second, third = (Workspace(tmp_path / name / workspace.root.name) for name in "abc")
    with first, second, third:
        add_articles(first, [rows[0], rows[1].model_copy(update={"topic": "health"})])
        curate.merge(second, workspace.root)
        for each, side in ((workspace, "ours"), (second, "ours"), (first, "theirs")):
            change(each, rows[0], side)
        assert len(merged_once(workspace, first).conflicts) == 1
        assert not merged_once(workspace, second).conflicts
        curate.merge(third, workspace.root)
        for each in (workspace, third):
            assert state(each).loc[rows[0].id, "stage"] == "disputed"
            assert state(each).loc[rows[1].id, "topic"] == "health"


@pytest.mark.parametrize("mended_here", [False, True])
def test_a_conflict_ends_when_either_import_is_mended(workspace, rows, twin, tmp_path, mended_here):
    reimport(workspace, rows[0], "ours")
    reimport(twin, rows[0], "theirs")
    merged_once(workspace, twin)
    reimport(*((workspace, rows[0], "theirs") if mended_here else (twin, rows[0], "ours")))
    twin.close()
    curate.merge(workspace, shutil.copytree(twin.root, tmp_path / "next month"))
    assert state(workspace).loc[rows[0].id, "stage"] == "ready"


def test_a_disputed_text_under_a_ruled_label_is_disputed_where_its_export_is_imported(
    workspace, rows, twin, tmp_path
):
    edit(workspace, rows[0], label="authentic", headline="Ours")
    edit(twin, rows[0], headline="Theirs")
    merged_once(workspace, twin)
    curate.export(workspace, tmp_path / "all.csv")
    with Workspace(tmp_path / "third") as third:
        curate.import_rows(third, tmp_path / "all.csv", name="all")
        assert state(third).loc[rows[0].id, ["label", "stage"]].tolist() == ["authentic", "disputed"]


def test_restoring_a_row_that_only_they_dropped_undoes_no_edit(workspace, rows, twin):
    edit(twin, rows[0], headline="Mended")
    drop_or_restore(workspace, rows[0], "ours")
    drop_or_restore(twin, rows[0], "theirs")
    merged_once(twin, workspace)
    curate.restore(twin, rows[0].id)
    assert state(twin).loc[rows[0].id, ["headline", "stage"]].tolist() == ["Mended", "ready"]
