"""Takes a publisher's stamps, bylines, repeated lines and self-references out of normalised text."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import regex

from curate.schemas.languages.outlets import Outlets
from curate.schemas.text_rules import OwnNames, RemovalKind, TextRules
from curate.text.language_files import any_of, cached, entries
from curate.text.normalise import normalise
from curate.text.tokens import SENTENCE_MARKS, WORD_PART

LONGEST_REPEATED_SENTENCE = 300
MOST_DOMAIN_LABELS = 6
SEPARATORS = " ,:;|-"
CONTEXT = 80
"""The characters on each side of a name that can show it to be a self-reference."""

_OTHER_MARKS = "".join(mark for mark in SENTENCE_MARKS if not mark.isascii())
# Unlike tokens.SENTENCE_END, this takes the space after a sentence with it. Saved rules were found with it.
_BREAK = re.compile(rf"[{_OTHER_MARKS}]+[\"')]*[ ,]*|[.!?]+[\"']* ")
_UP_TO_THE_LAST_BREAK = re.compile(f".*(?:{_BREAK.pattern})")
_AROUND_A_LINE = SEPARATORS + SENTENCE_MARKS
_CLOSING_STAMP = re.compile(r"(.*[^\s|•»:-])(?P<separator> ?[|•»]+| ?::| -+|-(?= )) ?(?P<stamp>.*)")
_OPENING_STAMP = re.compile(r"(?P<stamp>[^|]+?) ?(?P<separator>\|+) ?(?=\S)")
_ANY_STAMP = re.compile("[|•»:-]")
_DOT_IN_A_WORD = re.compile(r"\.[A-Za-z]")
_ADDRESS = re.compile(
    r"(?<![\w.+-])(?:https?://|[\w.+-]+@)?((?:[a-z0-9-]+\.)+[a-z]{2,})(?:/[!-~]*)?", re.A | re.I
)
_CONTINUES_A_LETTER = regex.compile(r"\p{M}")
_STANDS_APART = re.compile(rf"(?:^|[\n(|/:{SENTENCE_MARKS}-]) ?NAME ?(?:$|[\n)|/:{SENTENCE_MARKS}]|-(?!\w))")
_SEPARATOR_BEFORE = re.compile(r"(?: ?[|/:]| -)? ?$")
_SEPARATOR_AFTER = re.compile(rf"[{re.escape(_AROUND_A_LINE)}]*\n?")


class Removal(NamedTuple):
    start: int
    end: int
    kind: RemovalKind
    rule: str


class CutText:
    """A text under repair. The offsets of each removal are those of the text as it was at that moment."""

    __slots__ = ("removals", "text")

    def __init__(self, text: str) -> None:
        self.text = text
        self.removals: list[Removal] = []

    def remove(self, start: int, end: int, kind: RemovalKind, rule: str) -> None:
        self.text = self.text[:start] + self.text[end:]
        self.removals.append(Removal(start, end, kind, rule))

    def remove_word(self, start: int, end: int, kind: RemovalKind, rule: str) -> None:
        """Also remove the space, brackets or separator that would be left with nothing to separate."""
        text = self.text
        if text[start - 1 : start] + text[end : end + 1] in ("()", "[]", '""', "''"):
            start, end = start - 1, end + 1
        opens_line, ends_line = start == 0 or text[start - 1] == "\n", text[end : end + 1] in ("", "\n")
        if opens_line and (after := _SEPARATOR_AFTER.match(text, end)):
            end = after.end()
            start -= start > 0 and end == len(text)
        elif ends_line and (before := _SEPARATOR_BEFORE.search(text, start - 3, start)):
            start = before.start()
        elif text[start - 1] == " ":
            start -= 1
        elif text[start - 1] in "([\"'" and text[end] == " ":
            end += 1
        self.remove(start, end, kind, rule)


def line_key(line: str) -> str:
    """What is compared when looking for a repeated line or sentence."""
    return line.strip(_AROUND_A_LINE)


def first_sentence(text: str) -> str:
    """The first sentence, with what closes it, or "" if it is too long to be a byline."""
    line = text[:LONGEST_REPEATED_SENTENCE].partition("\n")[0]
    if end := _BREAK.search(line):
        return line[: end.end()]
    return line if len(line) < LONGEST_REPEATED_SENTENCE else ""


def last_sentence(text: str) -> str:
    line = text[-LONGEST_REPEATED_SENTENCE:].rpartition("\n")[2]
    if earlier := _UP_TO_THE_LAST_BREAK.match(line.rstrip(_AROUND_A_LINE + "\"')")):
        return line[earlier.end() :]
    return line if len(line) < LONGEST_REPEATED_SENTENCE else ""


def possible_stamps(headline: str) -> list[re.Match[str]]:
    """The last part and the first part of a headline, each with its `stamp` and its `separator`."""
    if not _ANY_STAMP.search(headline):
        return []
    return list(filter(None, (_CLOSING_STAMP.fullmatch(headline), _OPENING_STAMP.match(headline))))


class Repairer:
    def __init__(self, rules: TextRules) -> None:
        self._rules = rules
        self._boilerplate = frozenset(rules.boilerplate)
        self._openings = tuple(sorted(rules.openings, key=len, reverse=True))
        # The empty stamp is a separator whose name an earlier tool has already taken off.
        self._stamps = {stamp.casefold(): stamp for stamp in ["", *rules.stamps]} if rules.outlets else {}
        self._own_names: dict[str | None, _NameRemover] = {}

    def repair(self, headline: CutText, body: CutText, outlet: str | None) -> None:
        if self._boilerplate and body.text:
            self._remove_boilerplate(body)
        if body.text.startswith(self._openings):
            self._remove_opening(body)
        if self._rules.format == 1:
            _remove_everywhere(headline, self._rules)
            _remove_everywhere(body, self._rules)
            return
        if self._stamps:
            is_one_line = not headline.text and len(body.text) < LONGEST_REPEATED_SENTENCE
            self._remove_stamps(body if is_one_line else headline)
        publisher = self._rules.outlets.get(outlet or "")
        if publisher in self._rules.publishers:
            if publisher not in self._own_names:
                self._own_names[publisher] = _NameRemover(self._rules.publishers[publisher])
            self._own_names[publisher].remove(headline, body)

    def _remove_boilerplate(self, body: CutText) -> None:
        if "\n" in body.text:
            start = 0
            for line in body.text.split("\n"):
                end = start + len(line) + 1
                if (key := line_key(line)) in self._boilerplate:
                    is_last = end > len(body.text)
                    body.remove(max(start - is_last, 0), end - is_last, "boilerplate", key)
                else:
                    start = end
        while (key := line_key(sentence := first_sentence(body.text))) in self._boilerplate:
            body.remove(0, len(body.text) - len(body.text[len(sentence) :].lstrip()), "boilerplate", key)
        while (key := line_key(sentence := last_sentence(body.text))) in self._boilerplate:
            body.remove(len(body.text[: -len(sentence)].rstrip()), len(body.text), "boilerplate", key)

    def _remove_opening(self, body: CutText) -> None:
        opening = next(filter(body.text.startswith, self._openings))
        rest = body.text.removeprefix(opening)
        if not _CONTINUES_A_LETTER.match(rest):
            body.remove(0, len(body.text) - len(rest.lstrip(SEPARATORS + "\n")), "byline", opening)

    def _remove_stamps(self, headline: CutText) -> None:
        for found in possible_stamps(headline.text):
            if (stamp := self._stamps.get(found["stamp"].casefold())) is not None:
                span = found.span() if found.re is _OPENING_STAMP else (found.start("separator"), found.end())
                headline.remove(*span, "stamp", stamp or found["separator"].strip())
                self._remove_stamps(headline)
                return


class _NameRemover:
    def __init__(self, own: OwnNames) -> None:
        self._domains = frozenset(own.domains)
        self._ordinary = frozenset(own.ordinary_names)
        self._spellings = {
            spelling: name
            for name in sorted([*own.names, *own.ordinary_names], key=len, reverse=True)
            # In lower case, a name of several words is a phrase like any other.
            for spelling in (name, name.upper(), name.title(), name if " " in name else name.lower())
        }

    def remove(self, headline: CutText, body: CutText) -> None:
        for draft in (headline, body):
            if any(domain in draft.text.lower() for domain in self._domains if _has_address(draft.text)):
                for address, domain in _addresses(draft.text, self._domains):
                    draft.remove_word(*address.span(), "address", domain)
            for spelling, name in self._spellings.items():
                if spelling in draft.text:
                    self._remove_name(draft, spelling, name, may_be_a_byline=draft is body)

    def _remove_name(self, draft: CutText, spelling: str, name: str, may_be_a_byline: bool) -> None:
        is_ordinary = name in self._ordinary
        if may_be_a_byline and not is_ordinary and (byline := _byline(spelling).match(draft.text)):
            draft.remove(0, byline.end(), "byline", name)
        end = len(draft.text)
        for found in reversed(list(_inflected(spelling).finditer(draft.text))):
            start, name_end = found.start(), found.start() + len(spelling)
            around = f"{draft.text[max(start - CONTEXT, 0) : start]}NAME{draft.text[name_end:][:CONTEXT]}"
            if not is_ordinary or _STANDS_APART.search(around) or _self_reference().search(around):
                draft.remove_word(start, min(found.end(), end), "name", name)
                end = draft.removals[-1].start


def _has_address(text: str) -> bool:
    return "." in text and _DOT_IN_A_WORD.search(text) is not None


def _addresses(text: str, domains: Iterable[str]) -> list[tuple[re.Match[str], str]]:
    """The links and e-mail addresses at these domains, the last first."""
    found = []
    for address in _ADDRESS.finditer(text):
        labels = address[1].lower().split(".")[-MOST_DOMAIN_LABELS:]
        parents = (".".join(labels[start:]) for start in range(len(labels) - 1))
        if domain := next((parent for parent in parents if parent in domains), None):
            found.append((address, domain))
    return found[::-1]


def _remove_everywhere(draft: CutText, rules: TextRules) -> None:
    before = len(draft.removals)
    if rules.domains and _has_address(draft.text):
        for address, domain in _addresses(draft.text, rules.domains):
            draft.remove(*address.span(), "address", domain)
    for name in _in_any_case(tuple(rules.names)):
        if name in draft.text:
            for found in reversed(list(_inflected(name).finditer(draft.text))):
                draft.remove(found.start(), found.end(), "name", name)
    if len(draft.removals) > before:
        draft.text = normalise(draft.text, "und").strip(SEPARATORS + "\n")


@cached
def _in_any_case(names: tuple[str, ...]) -> list[str]:
    cased = {form for name in names for form in (name, name.lower(), name.upper(), name.title())}
    return sorted(cased, key=lambda name: (-len(name), name))


@cached
def _case_ending() -> str:
    endings = map(regex.escape, entries(Outlets, "case_endings"))
    return f"(?:'s|-?(?:{'|'.join(endings)}))?(?!{WORD_PART})"


@cached
def _inflected(name: str) -> "regex.Pattern[str]":
    return regex.compile(f"(?<!{WORD_PART}){regex.escape(name)}{_case_ending()}")


@cached
def _byline(name: str) -> "regex.Pattern[str]":
    """A body's first words, which end in the name and have run into the first word of the story."""
    word = f"{WORD_PART}+[ -]"
    return regex.compile(rf"(?:{word}){{0,2}}{regex.escape(name)}(?!{_case_ending()})(?=\p{{Lo}})")


@cached
def _self_reference() -> "regex.Pattern[str]":
    return regex.compile(any_of(Outlets, "self_references"))
