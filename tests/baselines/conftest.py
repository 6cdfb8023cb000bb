import shutil

import pytest

from curate.baselines.evaluation import evaluate
from curate.store.workspace import Workspace
from tests.baselines.corpora import store_splits


@pytest.fixture(scope="session")
def evaluated_once(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("evaluated")) as workspace:
        store_splits(workspace)
        return workspace.root, evaluate(workspace).results[0].run


@pytest.fixture
def run(workspace, evaluated_once):
    """The name of the default model's run on `store_splits`, both of which the workspace then has."""
    folder, name = evaluated_once
    shutil.copytree(folder, workspace.root, dirs_exist_ok=True)
    return name
