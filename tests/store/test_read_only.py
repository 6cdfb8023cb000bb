import os
import shutil
import sqlite3
import zipfile
from pathlib import Path

import pytest

import curate
from curate.store.workspace import Workspace
from tests.curation.generation.helpers import add_rows, article_text, labelled


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def of_format_1(folder):
    with zipfile.ZipFile(Path(__file__).with_name("formats") / "1.zip") as archive:
        archive.extractall(folder)
    return next(folder.rglob("curate.sqlite")).parent


def closed(folder):
    with Workspace(folder) as workspace:
        add_rows(workspace, labelled(map(article_text, range(6))))
    return folder


def copied_while_open(folder):
    with Workspace(folder / "live") as workspace:
        add_rows(workspace, labelled(map(article_text, range(6))))
        return Path(shutil.copytree(workspace.root, folder / "copy", ignore=shutil.ignore_patterns("*-shm")))


@pytest.mark.parametrize("make", [closed, copied_while_open, of_format_1])
def test_a_read_only_workspace_is_read_whole_and_left_as_it_is(tmp_path, monkeypatch, make):
    root = make(tmp_path / "shared")
    writable = shutil.copytree(root, tmp_path / "writable")
    with sqlite3.connect(writable / "curate.sqlite") as db:
        (rows,) = db.execute("SELECT count(*) FROM articles").fetchone()
    db.close()
    before, access = contents(root), os.access
    # Permissions do not bind root, who runs these tests in a container.
    monkeypatch.setattr(os, "access", lambda path, mode, **rest: path != root and access(path, mode, **rest))
    with Workspace(root) as workspace:
        assert workspace.db.execute("SELECT count(*) FROM resolved").fetchone() == (rows,) > (0,)
        assert curate.status(workspace).sources == curate.status(writable).sources
        with pytest.raises(curate.UsageError, match="can only be read"):
            add_rows(workspace, [("New.", "fake")])
    assert contents(root) == before
