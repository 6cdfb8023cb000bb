"""A language's words belong in its file, where a team can change them and another language can match them."""

import html
from pathlib import Path

import pytest
import regex

import curate

PACKAGE = Path(curate.__file__).parent
DATA = ("text/languages/*.toml", "crawlers/declarations/*.toml", "demo/*.toml", "demo/sources/*.toml")
ESCAPE = regex.compile(r"\\+(?:u\{?([0-9a-fA-F]{4})\}?|U([0-9a-fA-F]{8})|x\{([0-9a-fA-F]+)\})")
NAMED_ESCAPE = regex.compile(r"\\N\{[^}]+\}")
RANGE = regex.compile(r"[^\x00-\x7f]-[^\x00-\x7f]")
WORD = regex.compile(
    r"[[\p{L}\p{M}]--[\p{Latin}\p{Common}\p{Inherited}]]+"
    r"|[A-Za-z]{2,}[\p{Latin}--\p{ASCII}]\w*|[A-Za-z]*[\p{Latin}--\p{ASCII}][A-Za-z]+",
    regex.V1,
)


def words_in(source):
    """Letters of scripts other than Latin, and Latin words with accents. A range of characters is no word."""
    source = ESCAPE.sub(lambda found: chr(int(found[found.lastindex], 16)), source)
    source = NAMED_ESCAPE.sub(lambda found: found[0].encode().decode("unicode_escape"), source)
    source = regex.sub(r"&#\w+;", lambda found: html.unescape(found[0]), source)
    return WORD.findall(RANGE.sub(" ", regex.sub(r"\\x[0-9a-f]{2}|\\[a-zA-Z]", " ", source)))


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ('"ভুয়া"', True),
        ("# جعلی", True),
        (r'"\u0645\u0627\u0647"', True),
        (r'"\N{BENGALI LETTER RA}"', True),
        ("&#2477;", True),
        ("leia também", True),
        (r'"[\u0980-\u09ff]\u200c"', False),
        ('"।؟«» ০۱"', False),
    ],
)
def test_words_are_found_however_they_are_written(source, found):
    assert bool(words_in(source)) == found


def test_no_source_file_holds_a_word_of_a_particular_language():
    data = {path for pattern in DATA for path in PACKAGE.glob(pattern)}
    sources = {path for path in PACKAGE.rglob("*.*") if "__pycache__" not in path.parts}
    found = {
        str(path.relative_to(PACKAGE)): words[:5]
        for path in sources - data
        if (words := words_in(path.read_text("utf-8")))
    }
    assert found == {}
