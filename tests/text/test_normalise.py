import unicodedata

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curate.text.columns import spaced_column
from curate.text.normalise import normalise
from curate.text.tokens import match_key, sentences, word_spans, words

TRICKY = "অআাোৌৌয়য়়রত্য\u200c\u200d\u200b\ufeff كيکیٔٓاـﻻﹰ \n\r\t\xa0e\u0301“—৫5!।"
TEXTS = st.text(TRICKY, max_size=12) | st.text(max_size=20)


def test_bengali_words_stay_whole():
    text = normalise("মুরগির হামলায় শেয়াল নিহত", "bn")
    assert words(text) == text.split()
    assert len(words(text)) == 4


@pytest.mark.parametrize(
    ("one", "other", "lang"),
    [
        ("\u09df", "\u09af\u09bc", "bn"),
        ("\u0985\u09be", "আ", "bn"),
        ("\u0995\u09c7\u09be", "\u0995\u09cb", "bn"),
        ("হঠাত্\u200d করে", "হঠাৎ করে", "bn"),
        ("র\u200c্যাব", "র\u200d্যাব", "bn"),
        ("খ\u200cবর\u09f7", "খবর।", "bn"),
        ("\u0643\u064a", "\u06a9\u06cc", "fa"),
        ("\ufedb\ufe98\ufe8e\ufe8f", "کتـــاب", "fa"),
        ("می\u200c\u200cرود\u200c ٥", "می\u200cرود ۵", "fa"),
        ("\ufeff“a”\xa0 –\r\n\r\n b", '"a" -\nb', "en"),
    ],
)
def test_other_encodings_become_equal(one, other, lang):
    assert normalise(one, lang) == normalise(other, lang) == normalise(one)


@pytest.mark.parametrize(
    ("one", "other"),
    [("কুল", "কল"), ("৫ জন নিহত", "৫০ জন নিহত"), ("10²", "102"), ("র\u200d্যাব", "র্যাব")],
)
def test_different_texts_stay_different(one, other):
    assert match_key(one) != match_key(other)


def test_half_space_stays_inside_one_token():
    assert words(normalise("او می\u200cرود", "fa")) == ["او", "می\u200cرود"]


def test_arabic_keeps_its_own_letters():
    assert normalise("\u0643\u064a", "ar") == "\u0643\u064a"


@settings(max_examples=400)
@given(TEXTS)
def test_normalising_twice_changes_nothing(text):
    for lang in (None, "bn", "fa", "ar"):
        once = normalise(text, lang)
        assert normalise(once, lang) == once
        assert unicodedata.is_normalized("NFC", once)


@settings(max_examples=500)
@given(st.text(TRICKY, max_size=12))
def test_unicode_form_does_not_matter(text):
    assert normalise(unicodedata.normalize("NFD", text)) == normalise(text)


@pytest.mark.parametrize(
    "expected",
    [
        ["ড. করিম এলেন।", "দাম ৩.৫ টাকা।", "কেন?"],
        ["او رفت.", "چرا؟", "نمی\u200cدانم"],
        ["डॉ. सिंह आए।", "क्यों?"],
        ["وہ آیا۔", "کیوں؟"],
        ["ሰላም ነው።", "သူလာသည်။", "他来了。", "为什么？"],
        ["Dr. Lee of the U.S. team spoke.", '"Is it 3.5?"', "See example.org now."],
    ],
)
def test_sentences(expected):
    assert sentences(" ".join(expected)) == expected


@given(TEXTS)
def test_sentences_lose_nothing(text):
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    "expected",
    [
        ["รัฐบาล", "ประกาศ", "มาตรการ", "ใหม่"],
        ["အစိုးရ", "အစီအစဉ်", "သစ်"],
        ["政府", "宣布", "措施", "2020"],
    ],
)
def test_words_of_scripts_without_spaces(expected):
    text = "".join(expected)
    assert words(text) == expected
    assert [text[start:end] for start, end in word_spans(text)] == expected
    assert spaced_column(pa.array([text, None, "a b"])).to_pylist() == [" ".join(expected), None, "a b"]
