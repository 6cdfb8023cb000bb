import pytest

import curate
from curate.store.articles import add_articles
from curate.store.workspace import Workspace
from tests.curation.dedup.stories import Stories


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
