import pytest

import curate
from curate.schemas.articles import Evidence, Lineage
from curate.schemas.errors import UsageError
from curate.schemas.history import Cause
from curate.store.articles import add_articles, drop_articles, read_evidence, update_articles
from curate.store.corrections import undo_corrections
from curate.store.history import read_history
from tests.curation.merging.helpers import edit, merged_once, state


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


def test_undoing_their_latest_edit_is_no_conflict(workspace, rows, twin):
    for headline in ("First", "Second"):
        edit(twin, rows[0], headline=headline)
    merged_once(workspace, twin)
    curate.restore(workspace, rows[0].id)
    assert not merged_once(workspace, twin).conflicts and not merged_once(twin, workspace).conflicts
    assert state(twin).loc[rows[0].id, "headline"] == "First"


def test_only_another_workspace_can_be_merged(workspace, rows, tmp_path):
    for folder, message in ((tmp_path / "nowhere", "not a workspace"), (workspace.root, "itself")):
        with pytest.raises(UsageError, match=message):
            curate.merge(workspace, folder)
