import re
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curate.text.normalise import normalise
from curate.text.packed import normalise_many, pack, unpack, word_classes, words_many
from curate.text.tokens import UNSPACED, words
from tests.text.test_normalise import TEXTS


@settings(max_examples=500)
@given(st.lists(st.tuples(TEXTS, st.sampled_from([None, "fa", "ar", "ur", "sw"])), max_size=6))
def test_a_batch_is_normalised_as_each_text_is(rows):
    texts, langs = [text for text, _ in rows], [lang for _, lang in rows]
    assert normalise_many(texts, langs) == list(map(normalise, texts, langs))


@pytest.mark.parametrize("pattern", ["a{}b", "{}\u0301\u0323", "{}\u09be", " {} \n"])
def test_every_character_of_the_basic_plane(pattern):
    characters = list(map(chr, range(0x10000)))
    characters += [parts for char in characters if (parts := unicodedata.normalize("NFD", char)) != char]
    texts = list(map(pattern.format, characters))
    assert normalise_many(texts) == list(map(normalise, texts))


@given(st.lists(TEXTS, max_size=6))
def test_a_batch_has_the_words_of_each_text(texts):
    assert list(words_many(texts)) == list(map(words, texts))


@given(st.lists(st.text(max_size=5) | st.sampled_from(["\0", "\ud800", "😀"])))
def test_packing_loses_nothing(texts):
    assert unpack(*pack(texts)) == texts


@given(st.characters().filter(lambda char: not re.match(UNSPACED, char)))
def test_word_classes_are_the_tokeniser_s(char):
    assert word_classes()[ord(char)] == (words(char) == [char]) + (words(f"a{char}") == [f"a{char}"])


def test_one_text_does_not_load_numba():
    code = "import sys, curate.text.model_text as m; m.TextMaker().make('a', 'b', [None])"
    code += "; sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
