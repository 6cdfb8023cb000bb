import pytest

from tests.curation.dedup.stories import Stories


@pytest.fixture
def stories():
    return Stories()
