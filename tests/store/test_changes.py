"""What is out of date, and the command that mends it."""

import shlex
import zipfile
from pathlib import Path

import pytest

import curate
from curate.cli import app
from curate.schemas.articles import Decision
from curate.schemas.errors import UsageError
from curate.schemas.history import Cause
from curate.schemas.reasons import RULINGS_DIFFER
from curate.store.articles import add_articles, drop_articles, update_articles
from curate.store.changes import changes_since, rebuild_command, require_current
from curate.store.classes import read_standings
from curate.store.corrections import correct_articles, undo_corrections
from curate.store.decisions import record_decisions, refer
from curate.store.splits import read_split
from curate.store.touched import record_built_at, touched_since
from curate.store.versions import read_manifest
from curate.store.workspace import Workspace
from tests.curation.dedup.stories import Stories
from tests.curation.generation.helpers import chat_server
from tests.curation.splitting.built import grow

EDIT = Cause("edit")


@pytest.fixture
def stories(workspace):
    made = Stories()
    for label in ("fake", "authentic"):
        for topic in ("Health", "Politics"):
            add_articles(workspace, made.articles(10, label, topic=topic, extra={"Desk": topic}))
    return made


def changes(workspace, name="default", parts=None):
    return str(changes_since(workspace, read_manifest(workspace, name), parts))


def run(commands):
    for command in commands.split(" && "):
        assert not app().main(shlex.split(command)[1:], standalone_mode=False)


def test_each_kind_of_change_is_counted_and_only_added_rows_stop_nothing(workspace, stories):
    rows = grow(workspace, balanced=True)[1]
    trained, tested = (
        rows.query("part == @part and label == 'fake'")["id"].tolist() for part in ("train", "test")
    )
    add_articles(workspace, [*stories.articles(2, "fake"), stories.article(None, "unlabelled")])
    assert changes(workspace) == "2 rows added"
    require_current(workspace, read_manifest(workspace))
    update_articles(workspace, {id_: {"given_label": "authentic"} for id_ in trained[:3]}, Cause("import"))
    drop_articles(workspace, tested[:1], "mistake")
    correct_articles(workspace, {tested[1]: {"body": "Another text."}}, EDIT)
    assert changes(workspace) == "3 labels changed, 1 row dropped, 1 text corrected, 2 rows added"
    assert changes(workspace, parts=["train"]) == "3 labels changed"
    require_current(workspace, read_manifest(workspace, "default.v1"))
    with pytest.raises(
        UsageError, match=r"(?s)3 labels changed.*--balanced.*--splits default\.v1"
    ) as stopped:
        require_current(workspace, read_manifest(workspace))
    run(str(stopped.value).splitlines()[1])
    assert changes(workspace) == ""


def test_only_touched_rows_are_read_and_they_give_the_same_answer(workspace, stories):
    manifest, rows = grow(workspace)
    assert not read_standings(workspace, manifest.settings, touched_since(workspace, manifest))
    ruled, referred, dropped = rows.query("label == 'fake'")["id"][:3]
    correct_articles(workspace, {ruled: {"label": "authentic"}}, EDIT)
    refer(workspace, RULINGS_DIFFER, {referred: "The other workspace has another label."})
    drop_articles(workspace, [dropped], "mistake")
    add_articles(workspace, stories.articles(1, "fake"))
    assert len(read_standings(workspace, manifest.settings, touched_since(workspace, manifest))) == 4
    expected = "1 label changed, 1 row disputed, 1 row dropped, 1 row added"
    assert changes(workspace) == expected
    record_built_at(workspace, manifest, None)
    assert changes(workspace) == expected


def test_splits_made_from_an_outdated_version_are_out_of_date_at_once(workspace, stories):
    drop_articles(workspace, grow(workspace)[1]["id"][:1], "mistake")
    curate.summarize(workspace, splits="default.v1", name="short", max_tokens=128)
    assert changes(workspace, "short") == "1 row dropped"


def test_a_row_counts_as_added_once_its_opposite_duplicate_is_dropped(workspace, stories):
    right = stories.article("fake")
    add_articles(workspace, [right, wrong := stories.copy(right, label="authentic")])
    assert right.id not in set(grow(workspace)[1]["id"])
    drop_articles(workspace, [wrong.id], "mistake")
    assert changes_since(workspace, read_manifest(workspace)).added == [right.id]
    grow(workspace)
    assert changes(workspace) == ""


def test_the_command_still_works_when_the_source_of_the_test_rows_is_gone(workspace, stories):
    add_articles(workspace, paper := stories.articles(4, "fake", "paper"))
    grow(workspace, test_from=["paper"])
    drop_articles(workspace, [row.id for row in paper], "withdrawn")
    run(rebuild_command(workspace, read_manifest(workspace)))
    assert changes(workspace) == ""


def test_an_edit_counts_only_if_it_changes_the_models_text(workspace, stories):
    first, second = grow(workspace, field="headline")[1]["id"][:2]
    correct_articles(workspace, {first: {"body": "Unseen."}, second: {"headline": "Seen"}}, EDIT)
    assert changes_since(workspace, read_manifest(workspace)).reworded == [second]
    undo_corrections(workspace, [second], Cause("restore"))
    assert changes(workspace) == ""


@pytest.mark.parametrize(("target", "field"), [("topic", "topic"), ("desk", "extra.Desk")])
def test_other_targets_follow_their_own_field(workspace, stories, target, field):
    first, second = grow(workspace, target=target)[1].query("label == 'Health'")["id"][:2]
    correct_articles(workspace, {first: {"label": None, field: " health"}, second: {field: "Politics"}}, EDIT)
    found = changes_since(workspace, read_manifest(workspace))
    assert (found.relabelled, found.affected) == ([second], 1)


def test_derived_splits_are_rebuilt_from_their_rebuilt_origin(workspace, stories):
    first, second = grow(workspace)[1].query("part == 'train'")["id"][:2]
    curate.summarize(workspace, name="short", max_tokens=128)
    correct_articles(workspace, {first: {"body": "Undone."}}, EDIT)
    undo_corrections(workspace, [first], Cause("restore"))
    assert changes(workspace, "short") == ""
    correct_articles(workspace, {second: {"body": "Another text."}}, EDIT)
    assert changes(workspace, "short") == "1 text corrected"
    command = rebuild_command(workspace, read_manifest(workspace, "short"))
    assert [each.split()[1] for each in command.split(" && ")] == ["build-splits", "summarize"]
    run(command)
    assert changes(workspace, "short") == ""
    assert read_manifest(workspace, "short").treatments[0]["max_tokens"] == 128


def test_augmented_rows_follow_their_parents_and_their_review(workspace, stories):
    grow(workspace)
    with chat_server() as server:
        curate.augment(
            workspace, name="more", method="llm", model="any", endpoint=server.url, meaning_model="none"
        )
    first, second = read_split(workspace, "more", "train").dropna(subset="parent_id")[:2].itertuples()
    assert changes(workspace, "more") == ""
    correct_articles(workspace, {first.parent_id: {"label": None}}, EDIT)
    record_decisions(
        workspace, [Decision(article_id=second.id, field="review", basis="annotators", value="reject")]
    )
    assert changes(workspace, "more") == "2 labels changed, 1 row dropped"
    assert "--method llm --model llm=any" in rebuild_command(workspace, read_manifest(workspace, "more"))


def test_splits_of_format_1_are_checked_and_continued(tmp_path):
    zipfile.ZipFile(Path(__file__).parent / "formats/1.zip").extractall(tmp_path)
    with Workspace(next(tmp_path.rglob("curate.sqlite")).parent) as workspace:
        require_current(workspace, read_manifest(workspace))
        tested = read_split(workspace, "default", "test")
        drop_articles(workspace, tested["id"][:1], "mistake")
        assert changes(workspace, parts=["test"]) == "1 row dropped"
        run(rebuild_command(workspace, read_manifest(workspace)) + " --keep-test")
        kept = read_split(workspace, "default.v2", "test")
        assert kept[["id", "text"]].equals(tested[["id", "text"]][1:].reset_index(drop=True))
        assert curate.runs(workspace, splits="default.v1").to_frame().size
