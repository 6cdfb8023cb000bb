import curate
from curate.annotation.studio.vault import studio_folder
from curate.store.rounds import round_progress
from tests.annotation.corpus import fill
from tests.curation.merging.helpers import merged_once, state


def start(workspace, *annotators):
    opened = curate.annotate_start(workspace, annotators=annotators, offline=True, allow_unscreened=True)
    return opened.annotators


def answer_all(workspace, annotator, label):
    fill(workspace, start(workspace, annotator)[0], lambda _: label)
    curate.annotate_close(workspace)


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
