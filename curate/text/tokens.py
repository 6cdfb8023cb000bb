"""The tokeniser: words and sentences of normalised text."""

import re
import unicodedata

import regex

from curate.schemas.languages.words import Sentences
from curate.text.language_files import cached, entries
from curate.text.normalise import normalise

# Python's \w leaves out vowel signs, which cuts Bengali words apart.
WORD_START = r"[\p{L}\p{N}]"
WORD_PART = r"[\p{L}\p{M}\p{N}\u200c\u200d]"
_WORD = regex.compile(f"{WORD_START}{WORD_PART}*")
UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]"
"""Thai, Lao, Burmese, Khmer, Japanese and Chinese, which put no spaces between words."""
UNSPACED_OPENING = 200
"""Characters. Only a text's opening is searched for such letters, since this is done for every text."""
_UNSPACED = re.compile(UNSPACED)
_DIGIT = regex.compile(r"(?![0-9])\d")
SENTENCE_MARKS = "".join(regex.findall(r"\p{Sentence_Terminal}", "".join(map(chr, range(0x10000)))))
"""The full stops, question marks and exclamation marks of every script."""
QUESTION_MARKS = "?؟？፧"
CLOSERS = "\"')]»”’」』"
"""What may follow the mark that ends a sentence."""
_MARK, _CLOSER = f"[{SENTENCE_MARKS}]", f"[{regex.escape(CLOSERS)}]"
SENTENCE_END = regex.compile(rf"(?:(?![.!?]){_MARK}|[.!?]+(?={_CLOSER}*(?:\s|$))){_MARK}*{_CLOSER}*|\n")
"""ASCII marks end a sentence only before white space, since numbers and links hold them too."""


def words(text: str) -> list[str]:
    """Whole words and numbers, in any script, with their case. The text should be normalised."""
    found: list[str] = _WORD.findall(spaced(text))
    return found


def word_spans(text: str) -> list[tuple[int, int]]:
    spans, end = [], 0
    for word in words(text):
        start = text.index(word, end)
        spans.append((start, end := start + len(word)))
    return spans


def spaced(text: str) -> str:
    """With a space between words, also in a script that writes none. ICU's dictionaries find them."""
    if text.isascii() or not _UNSPACED.search(text, 0, UNSPACED_OPENING):
        return text
    from icu4py.breakers import WordBreaker

    with_spaces: str = _WORD.sub(
        lambda run: " ".join(WordBreaker(run[0], "en")) if _UNSPACED.search(run[0]) else run[0], text
    )
    return with_spaces


def ascii_digits(text: str) -> str:
    converted: str = _DIGIT.sub(lambda match: str(unicodedata.decimal(match[0], match[0])), text)
    return converted


def caseless(text: str) -> str:
    return ascii_digits(text.casefold())


def match_key(text: str, lang: str | None = None) -> str:
    """The words alone, normalised and caseless: for comparing ratings, headers and copies."""
    return " ".join(words(caseless(normalise(text, lang))))


def sentences(text: str) -> list[str]:
    """The text cut at sentence ends and line ends. Nothing but white space is lost."""
    pieces, start = [], 0
    for end in SENTENCE_END.finditer(text):
        if end[0] != "." or not _is_abbreviation(text[max(start, end.start() - 12) : end.start()]):
            pieces.append(text[start : end.end()])
            start = end.end()
    pieces.append(text[start:])
    return [stripped for piece in pieces if (stripped := piece.strip())]


def ends_sentence(text: str) -> bool:
    return text.rstrip().rstrip(CLOSERS).endswith(tuple(SENTENCE_MARKS))


@cached
def _abbreviations() -> frozenset[str]:
    return frozenset(map(str.lower, entries(Sentences, "abbreviations")))


def _is_abbreviation(before_dot: str) -> bool:
    found = words(before_dot)
    if not found or not before_dot.endswith(last := found[-1]):
        return False
    return last.lower() in _abbreviations() or (len(last) == 1 and last.isalpha())
