import shutil
import zipfile
from pathlib import Path

import pytest

import curate
from curate.annotation.studio.vault import studio_folder
from curate.schemas.articles import Evidence, Lineage
from curate.schemas.errors import UsageError
from curate.schemas.history import Cause
from curate.schemas.splits import SplitSettings
from curate.store.articles import add_articles, drop_articles, read_evidence, update_articles
from curate.store.classes import read_standings
from curate.store.corrections import correct_articles, undo_corrections
from curate.store.history import read_history
from curate.store.reading import read_articles
from curate.store.rounds import round_progress
from curate.store.workspace import Workspace
from tests.annotation.corpus import contents, fill
from tests.curation.dedup.stories import Stories

SHOWN = ["id", "source", "headline", "body", "label", "basis", "topic", "outlet", "stage"]


@pytest.fixture
def stories():
    return Stories()


@pytest.fixture
def rows(workspace, stories):
    made = [*stories.articles(4, "fake"), *stories.articles(3, None, "posts")]
    add_articles(workspace, made)
    return made


@pytest.fixture
def other(tmp_path):
    with Workspace(tmp_path / "colleague") as opened:
        yield opened


@pytest.fixture
def twin(workspace, rows, other):
    curate.merge(other, workspace.root)
    return other


def state(workspace):
    return read_articles(workspace, SHOWN, where="1").set_index("id").sort_index()


def edit(workspace, row, **values):
    correct_articles(workspace, {row.id: values}, Cause("edit", reason="checked"))


def merged_once(workspace, other):
    """The result of a merge, after checking that a second one changes nothing."""
    result = curate.merge(workspace, other.root)
    before = contents(workspace)
    assert "Nothing in" in repr(curate.merge(workspace, other.root))
    assert contents(workspace) == before
    return result


def start(workspace, *annotators):
    opened = curate.annotate_start(workspace, annotators=annotators, offline=True, allow_unscreened=True)
    return opened.annotators


def answer_all(workspace, annotator, label):
    fill(workspace, start(workspace, annotator)[0], lambda _: label)
    curate.annotate_close(workspace)


def test_rows_come_with_their_ids_corrections_and_history(workspace, other, stories):
    parent, claim, dropped, undone = stories.articles(4, "fake", extra={"Note": "a"})
    child = stories.article("fake", "translated", lineage=Lineage(parent_id=parent.id, method="translate"))
    claim = claim.model_copy(update={"evidence": Evidence(url="https://checker.example/1", body="False.")})
    add_articles(other, [parent, claim, dropped, undone, child])
    edit(other, parent, label="authentic", headline="Mended", outlet="paper.example")
    edit(other, undone, label="authentic")
    undo_corrections(other, [undone.id], Cause("restore"))
    drop_articles(other, [dropped.id], "by_hand", Cause("drop"))
    assert merged_once(workspace, other).rows == 5
    assert state(workspace).equals(state(other))
    assert [each.id for each in read_history(workspace)] == [each.id for each in read_history(other)]
    assert read_evidence(workspace, claim.id) == claim.evidence
    undo_corrections(workspace, [parent.id], Cause("restore"))
    assert state(workspace).loc[parent.id, ["label", "headline"]].tolist() == ["fake", parent.headline]


def test_work_on_different_rows_joins_in_both_directions(workspace, rows, twin):
    edit(workspace, rows[0], label="authentic")
    edit(twin, rows[0], topic="health")
    drop_articles(twin, [rows[1].id], "by_hand", Cause("drop"))
    update_articles(twin, {rows[2].id: {"given_label": "authentic", "body": "Recrawled."}}, Cause("crawl"))
    update_articles(workspace, {rows[3].id: {"given_label": "authentic"}}, Cause("import"))
    result = merged_once(workspace, twin)
    assert (result.decisions, result.updated, result.conflicts) == (2, 1, [])
    assert not merged_once(twin, workspace).conflicts
    assert state(workspace).equals(state(twin))
    assert state(workspace).loc[[row.id for row in rows[:4]], "label"].eq("authentic").sum() == 3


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


def test_of_two_wordings_ours_stands_and_theirs_is_kept(workspace, rows, twin):
    edit(workspace, rows[0], headline="Ours")
    edit(twin, rows[0], headline="Theirs")
    result = merged_once(workspace, twin)
    assert "must settle 1 conflict" in " ".join(repr(result).split())
    assert state(workspace).loc[rows[0].id, "headline"] == "Ours"
    assert [change.new for change in read_history(workspace)] == ["Ours", "Theirs"]


def test_rounds_of_one_name_stay_apart_and_their_disagreement_is_disputed(workspace, rows, twin):
    answer_all(workspace, "annotator-1", "fake")
    answer_all(twin, "annotator-2", "authentic")
    assert merged_once(workspace, twin).rounds == {"round-1": "round-1-2"}
    assert set(state(workspace).query("source == 'posts'")["stage"]) == {"disputed"}
    assert merged_once(twin, workspace).rounds == {"round-1": "round-1-2"}
    assert not merged_once(workspace, twin).rounds
    assert state(workspace).equals(state(twin))


def test_a_workbook_of_a_merged_round_is_imported_and_no_secret_travels(workspace, rows, twin):
    first, second = start(twin, "annotator-1", "annotator-2")
    fill(twin, first, lambda _: "fake")
    studio_folder(twin).mkdir(exist_ok=True)
    (studio_folder(twin) / "secrets.json").write_text('{"token": "their-token"}')
    twin.db.execute("UPDATE seats SET server = 'their-server', project = 7")
    assert merged_once(workspace, twin).answers == first.items
    assert not any(b"their-" in path.read_bytes() for path in workspace.root.rglob("*") if path.is_file())
    fill(workspace, second, lambda _: "fake")
    curate.annotate_close(workspace)
    assert set(state(workspace).query("source == 'posts'")["label"]) == {"fake"}

    fill(twin, first, lambda _: "authentic")
    assert merged_once(workspace, twin).answers == first.items
    (progress,) = round_progress(workspace)
    assert (progress.is_open, progress.answered) == (True, 2 * first.items)


def test_a_workspace_of_format_1_is_merged_whole_and_not_changed(workspace, tmp_path):
    zipfile.ZipFile(Path(__file__).parents[1] / "store/formats/1.zip").extractall(tmp_path / "old")
    folder = next((tmp_path / "old").rglob("curate.sqlite")).parent
    shutil.copytree(folder, tmp_path / "copy")
    files = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    curate.merge(workspace, folder)
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == files
    with Workspace(tmp_path / "copy") as copy:
        assert state(workspace).equals(state(copy))
        assert round_progress(workspace) == round_progress(copy)
        assert "Nothing in" in repr(curate.merge(copy, folder))


def test_only_another_workspace_can_be_merged(workspace, rows, tmp_path):
    for folder, message in ((tmp_path / "nowhere", "not a workspace"), (workspace.root, "itself")):
        with pytest.raises(UsageError, match=message):
            curate.merge(workspace, folder)
