"""Cutting a text into what a model takes at once, and putting the model's answers back in the text's form."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import regex

from curate.schemas.languages.generation import Generation
from curate.text import cldr
from curate.text.language_files import tables
from curate.text.normalise import normalise
from curate.text.profiles import profile
from curate.text.scripts import LINK
from curate.text.tokens import CLOSERS, SENTENCE_MARKS, sentences

LONGEST_SENTENCE = 400
"""In characters. Sentence models lose words from longer inputs."""

_LETTER = regex.compile(r"\p{L}")
_PAUSE = regex.compile(r"(?r)[,;:،؛] ")
_ENDING = regex.compile(rf"(?r)( ?[{SENTENCE_MARKS}|]+|)([{regex.escape(CLOSERS)}]*)$")
_DIGITS = regex.compile(r"\d+")
_SPACE_BEFORE_MARK = regex.compile(rf" (?=[,;:،{SENTENCE_MARKS}](?: |$))")
_HALF_SPACED = regex.compile(r"[\p{L}\p{M}]+(?:\u200c[\p{L}\p{M}]+)+")
_AFTER_A_STOP = regex.compile(r"(?<=\p{Ll}{3}[.!?] )\p{Ll}")


@dataclass(frozen=True)
class Pieces:
    """A text with the spans that a model may rewrite. Links and white space lie between them, untouched."""

    text: str
    spans: tuple[tuple[int, int], ...]

    @classmethod
    def by_sentence(cls, text: str) -> Self:
        spans, start = [], 0
        for end, next_start in [*(link.span() for link in LINK.finditer(text)), (len(text), len(text))]:
            for sentence in sentences(text[start:end]):
                for part in _short_parts(sentence):
                    start = text.index(part, start) + len(part)
                    if _LETTER.search(part):
                        spans.append((start - len(part), start))
            start = next_start
        return cls(text, tuple(spans))

    @classmethod
    def by_passage(cls, text: str, longest: int) -> Self:
        """Runs of whole sentences within one line, so that the paragraphs stay as they are."""
        spans: list[tuple[int, int]] = []
        for start, end in cls.by_sentence(text).spans:
            if spans and end - spans[-1][0] <= longest and not text[spans[-1][1] : start].strip(" "):
                start = spans.pop()[0]
            spans.append((start, end))
        return cls(text, tuple(spans))

    @property
    def texts(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]

    def filled(self, texts: Sequence[str]) -> str:
        """The text with each piece replaced."""
        parts, position = [], 0
        for (start, end), text in zip(self.spans, texts, strict=True):
            parts += [self.text[position:start], text]
            position = end
        return "".join([*parts, self.text[position:]])


def in_form_of(original: str, output: str, lang: str | None) -> str:
    """A rewording typed as the original is, since a model's typing habits would mark every augmented row."""
    text = " ".join(normalise(output, lang).split())
    if not _SPACE_BEFORE_MARK.search(original):
        text = _SPACE_BEFORE_MARK.sub("", text)
    if "\u200c" in original:
        text = _with_half_spaces(text, lang)
        for word in _HALF_SPACED.findall(original):
            text = text.replace(word.replace("\u200c", " "), word)
    if written := {_in_digits(digits, "0"): digits for digits in _DIGITS.findall(original)}:
        usual = next(iter(written.values()))[0]
        text = _DIGITS.sub(lambda d: written.get(_in_digits(d[0], "0")) or _in_digits(d[0], usual), text)
    if original[:1].isupper():
        text = text[:1].upper() + text[1:]
    return _ended_with(text, _ENDING.search(original)[1])


def in_form_of_language(original: str, translation: str, lang: str) -> str:
    """A translation with the digits and sentence ends that writers of its language use."""
    text = " ".join(normalise(translation, lang).split())
    text = _DIGITS.sub(
        lambda digits: _in_digits(digits[0], cldr.zero_digit(lang)), _with_half_spaces(text, lang)
    )
    stop, own = _ENDING.search(original)[1], _ENDING.search(text)[1]
    return _ended_with(text, stop and (profile(lang).full_stop if own == "." else own or stop))


def as_whole_sentences(original: str, summary: str, lang: str, *, cut: bool) -> str:
    """A summary in the original's form, without the half sentence or half word at which it was cut off."""
    text = in_form_of(original, summary, lang)
    if cut:
        *whole, last = sentences(text) or [""]
        text = " ".join(whole) or last.rpartition(" ")[0]
    text = _AFTER_A_STOP.sub(lambda letter: letter[0].upper(), text) if original[:1].isupper() else text
    return _ended_with(text, _ENDING.search(text)[1] or profile(lang).full_stop)


def _with_half_spaces(text: str, lang: str | None) -> str:
    for code, habits in tables(Generation).items():
        if habits.half_spaced_prefixes and lang in (None, code):
            text = regex.sub(r"\b(\L<words>) (?=\p{L})", "\\1\u200c", text, words=habits.half_spaced_prefixes)
    return text


def _ended_with(text: str, stop: str) -> str:
    ending = _ENDING.search(text)
    body = text[: ending.start()].rstrip(" ,;،" if stop else " ")
    return body and body + stop + ending[2]


def _in_digits(digits: str, any_digit: str) -> str:
    zero = ord(any_digit) - unicodedata.decimal(any_digit, 0)
    return "".join(chr(zero + unicodedata.decimal(digit, 0)) for digit in digits)


def _short_parts(sentence: str) -> list[str]:
    parts, start = [], 0
    while len(sentence) - start > LONGEST_SENTENCE:
        window = sentence[start : start + LONGEST_SENTENCE]
        pause = _PAUSE.search(window, LONGEST_SENTENCE // 3)
        length = pause.end() if pause else window.rfind(" ") + 1 or LONGEST_SENTENCE
        parts.append(window[:length].strip())
        start += length
    return [*parts, sentence[start:].strip()]
