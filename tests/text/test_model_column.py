import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curate.text import model_column as module
from curate.text.model_text import model_texts

PIECES = [
    " ",
    " ",
    ".",
    ",",
    "।",
    "؟",
    "_",
    "a",
    "৩",
    "²",
    "é",
    "\u09df",
    "\u09be",
    "\u0643",
    "\n",
    "🐈",
    "𐐀",
]
TEXT = st.none() | st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@pytest.fixture(autouse=True, scope="module")
def in_small_batches():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "FEWEST_ROWS", 1)
        patch.setattr(module, "_BYTES_A_BATCH", 20)
        yield


@settings(deadline=None, max_examples=150)
@given(st.lists(st.tuples(TEXT, TEXT, st.sampled_from([None, "ar", "bn"])), max_size=8))
def test_the_column_holds_the_models_texts(cells):
    rows = pd.DataFrame(cells, columns=["headline", "body", "lang"], dtype="str")
    column = module.model_column(rows)
    column.validate(full=True)
    assert column.to_pylist() == model_texts(rows)


def test_a_word_from_an_earlier_batch_is_respelt_by_its_own_language():
    rows = pd.DataFrame({"headline": "", "body": "\u0643\u09df " * 9, "lang": ["ar", "fa"] * 2}, dtype="str")
    assert [text[0] for text in module.model_column(rows).to_pylist()] == ["\u0643", "\u06a9"] * 2
