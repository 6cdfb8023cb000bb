from itertools import pairwise

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from curate.text import top_words
from curate.text.tokens import words


@given(st.lists(st.text("ab Z9.\n\u0995\u09be\u200c\U0001d400", max_size=30), min_size=1, max_size=5))
def test_numbered_words_are_the_tokenisers(texts):
    found = top_words.numbered_words(pa.array(texts, pa.large_string()))
    named = [[found.vocabulary[n] for n in found.numbers[start:end]] for start, end in pairwise(found.bounds)]
    assert named == [words(text) for text in texts]
    assert len(set(found.vocabulary)) == len(found.vocabulary)


def test_the_table_grows_with_the_vocabulary(monkeypatch):
    monkeypatch.setattr(top_words, "_FIRST_BITS", 2)
    vocabulary = [f"w{number}" for number in range(100)]
    texts = pa.array([" ".join(vocabulary * 2)], pa.large_string())
    assert top_words.numbered_words(texts).vocabulary == vocabulary
