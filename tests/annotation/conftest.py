import pytest

from curate import cli
from curate.annotation.studio import managed
from curate.store.workspace import DATABASE_FILE, Workspace


@pytest.fixture
def command(workspace, monkeypatch, capsys):
    """The command line, in this process. It returns what was printed."""

    def run(*words):
        workspace.root.mkdir(exist_ok=True)
        monkeypatch.chdir(workspace.root)
        capsys.readouterr()
        cli.app()(list(map(str, words)), prog_name="curate", standalone_mode=False)
        return capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def served_folder(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("served") / "কাজের জায়গা") as workspace:
        workspace.create()
    yield workspace.root
    managed.down(workspace)


@pytest.fixture
def served(served_folder):
    """An empty workspace with its server up. Tests share the server, and so its accounts."""
    for file in served_folder.glob(f"{DATABASE_FILE}*"):
        file.unlink()
    with Workspace(served_folder) as workspace:
        managed.up(workspace, port=0)
        yield workspace
