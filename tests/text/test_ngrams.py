from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from curate.text.ngrams import Ngrams, Tfidf, count_ngrams, sum_ngrams
from curate.text.normalise import normalise
from curate.text.tokens import words

TEXTS = [
    "মুরগির হামলায় শেয়াল নিহত",
    "শেয়াল নিহত, শেয়াল আহত",
    "او می\u200cرود و می\u200cآید",
    "The Cat sat; the cat 🐈 ran 𐐀",
    "the dog sat",
    "",
]
WORDS = Ngrams(words=(1, 1), chars=None, min_df=1, lowercase=False, bits=20)


def counted(texts, ngrams):
    counts = count_ngrams(texts, ngrams)
    rows = [
        counts.entries[start:end] for start, end in zip(counts.starts[:, 0], counts.ends[:, 0], strict=True)
    ]
    return [Counter({int(entry >> 8): int(entry & 255) for entry in row}) for row in rows]


@pytest.mark.parametrize("tf", ["count", "log", "binary"])
@pytest.mark.parametrize("min_df", [1, 2])
@pytest.mark.parametrize("unit", ["words", "chars"])
def test_tfidf_equals_scikit_learns_up_to_the_order_of_columns(unit, min_df, tf):
    span = (1, 2) if unit == "words" else (3, 5)
    ours = Tfidf(Ngrams(**{"words": None, "chars": None, unit: span}, min_df=min_df, tf=tf))
    analysis = {"tokenizer": words, "token_pattern": None} if unit == "words" else {"analyzer": "char"}
    peer = TfidfVectorizer(
        ngram_range=span, min_df=min_df, sublinear_tf=tf == "log", binary=tf == "binary", **analysis
    )
    padded = [f" {text} " for text in TEXTS]
    matrix, expected = ours.fit_transform(TEXTS), peer.fit_transform(padded)
    new, new_expected = ours.transform(["the cat নিহত anew"]), peer.transform([" the cat নিহত anew "])

    assert matrix.shape == expected.shape
    assert (matrix @ matrix.T).toarray() == pytest.approx((expected @ expected.T).toarray(), abs=1e-5)
    assert (new @ matrix.T).toarray() == pytest.approx((new_expected @ expected.T).toarray(), abs=1e-5)


@given(st.text(st.characters(codec="utf-8") | st.sampled_from("কাি্য়\u200cمی5 ।-"), max_size=30).map(normalise))
def test_words_are_those_of_the_tokeniser(text):
    whole, *each = counted([text, *words(text)], WORDS)
    assert all(word.total() == 1 for word in each)
    assert whole == sum(each, Counter())


def test_vowel_signs_and_half_spaces_stay_in_their_words():
    headline, persian, with_sign, without = counted([TEXTS[0], "می\u200cرود", "কুল", "কল"], WORDS)
    assert (headline.total(), persian.total()) == (4, 1)
    assert with_sign != without


def test_shapes_see_case_digits_and_punctuation_of_short_texts_only():
    texts = ["Rain in 2020, WHO says!", "Snow at 7, UN warns!", "snow at 7, UN warns!", "word " * 100]
    first, alike, unlike, long = counted(texts, Ngrams(words=None, chars=None, shapes=(1, 7)))
    assert first == alike != unlike
    assert not long


def test_every_kind_of_container_gives_the_same_counts():
    chunked = pa.chunked_array([pa.array(["skipped", *TEXTS[:2]])[1:], pa.array([*TEXTS[2:-1], None])])
    for texts in (pd.Series(TEXTS), chunked, tuple(TEXTS)):
        assert counted(texts, WORDS) == counted(TEXTS, WORDS)


def test_a_corpus_too_large_to_reserve_for_takes_only_the_room_it_needs(monkeypatch):
    expected = counted(TEXTS * 9, Ngrams())
    monkeypatch.setattr("curate.text.ngrams.MOST_ENTRIES_RESERVED", 0)
    counts = count_ngrams(TEXTS * 9, Ngrams())
    assert counted(TEXTS * 9, Ngrams()) == expected
    assert len(counts.entries) < 1.1 * (counts.ends - counts.starts).sum()


def test_counts_stop_at_255_and_do_not_wrap():
    assert list(counted(["ha " * 1000], WORDS)[0].values()) == [255]


def test_words_and_characters_each_have_length_one():
    matrix = Tfidf(Ngrams(min_df=1)).fit_transform(TEXTS)
    assert np.asarray(matrix.power(2).sum(axis=1)).ravel() == pytest.approx([2] * 5 + [0], abs=1e-5)


def test_too_few_texts_for_min_df_keep_their_ngrams():
    assert Tfidf(Ngrams(min_df=5)).fit_transform(["one", "two"]).getnnz(axis=1).all()


def test_max_features_keeps_the_most_frequent():
    matrix = Tfidf(Ngrams((1, 1), None, min_df=1, max_features=1)).fit_transform(["a b", "a c", "d"])
    assert matrix.toarray().tolist() == [[1], [1], [0]]


@pytest.mark.parametrize("texts", [[], [""], ["", "!"]])
def test_no_text_gives_empty_rows(texts):
    matrix = Tfidf(Ngrams(chars=None)).fit_transform(texts)
    assert (matrix.shape[0], matrix.nnz) == (len(texts), 0)


@pytest.mark.parametrize("texts", [[], [""], [*TEXTS, "ภาษาไทยง่าย", "long " * 30_000] * 9])
def test_summing_without_keeping_counts_gives_the_same_sums(texts):
    ngrams = Ngrams(shapes=(1, 3), bits=10)
    by_count = np.arange(256, dtype=np.float32)
    table = np.random.default_rng(0).random((ngrams.width, 3), np.float32)
    expected = count_ngrams(texts, ngrams).sums(by_count, table)
    assert np.array_equal(sum_ngrams(texts, ngrams, by_count, table), expected)
