import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

import curate
from curate.store.reading import read_articles
from curate.store.rounds import round_progress
from curate.store.workspace import Workspace
from tests.curation.merging.helpers import merged_once, rule, state


@pytest.fixture
def folder(tmp_path):
    """A workspace of format 1."""
    zipfile.ZipFile(Path(__file__).parents[2] / "store/formats/1.zip").extractall(tmp_path / "old")
    return next((tmp_path / "old").rglob("curate.sqlite")).parent


def test_what_an_import_changed_in_a_workspace_of_format_1_travels(workspace, folder):
    def as_the_first_release_does(id_, **values):
        with closing(sqlite3.connect(folder / "curate.sqlite")) as db, db:
            for field, value in values.items():
                db.execute(f"UPDATE articles SET {field} = ? WHERE id = ?", (value, id_))

    curate.merge(workspace, folder)
    ready = read_articles(workspace, ["id", "batch"], where="stage = 'ready'")
    is_crawled = ready["batch"].str.startswith("crawl:")
    (withdrawn, changed), filled = ready["id"][~is_crawled], ready["id"][is_crawled].min()
    workspace.db.execute("UPDATE articles SET published = NULL WHERE id = ?", [filled])
    as_the_first_release_does(withdrawn, dropped="import withdrawn")
    as_the_first_release_does(filled, published="2020-01-02")
    as_the_first_release_does(changed, lang="sw")
    with Workspace(folder, read_only=True) as old:
        result = merged_once(workspace, old)
        assert result.updated == 2 and curate.show(workspace, filled).published == "2020-01-02"
        assert [(each.id, each.theirs) for each in result.conflicts] == [(changed, "sw")]
        assert state(workspace).loc[[withdrawn, changed], "stage"].tolist() == ["dropped", "disputed"]
        rule(workspace, "ours")
        as_the_first_release_does(withdrawn, dropped=None)
        assert not merged_once(workspace, old).conflicts
    assert set(state(workspace).loc[[withdrawn, changed], "stage"]) == {"ready"}


def test_a_workspace_of_format_1_is_merged_whole_and_not_changed(workspace, folder, tmp_path):
    shutil.copytree(folder, tmp_path / "copy")
    files = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    curate.merge(workspace, folder)
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == files
    with Workspace(tmp_path / "copy") as copy:
        assert state(workspace).equals(state(copy))
        assert round_progress(workspace) == round_progress(copy)
        assert "Nothing in" in repr(curate.merge(copy, folder))
