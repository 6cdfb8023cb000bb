import pytest


@pytest.fixture(scope="module", autouse=True)
def fresh_conversions(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path_factory.mktemp("converted")))
        yield
