"""The model's text: what splits hold and models see, made from a row's headline and body."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, repeat
from typing import TYPE_CHECKING, Any

from curate.schemas.languages.writing import Language
from curate.schemas.text_rules import RemovalKind, TextRules
from curate.text.language_files import table
from curate.text.normalise import normalise, respell, rules_for
from curate.text.profiles import guess_language, profile
from curate.text.questions import is_question, without_question_framing
from curate.text.repair import CutText, Removal, Repairer
from curate.text.tokens import SENTENCE_MARKS, sentences

if TYPE_CHECKING:
    import pandas as pd

GivenRules = TextRules | Mapping[str, Any] | None
PerRow = Sequence[str | None]
Applied = tuple[tuple[RemovalKind, str], ...]
"""The kind and the wording of each rule that changed a row."""

LONGEST_CLAIM = 400
"""Characters. A row with one field no longer than this is a bare claim, post or headline."""
WORTH_PACKING = 300_000
"""A batch with fewer characters is normalised sooner than numba is imported."""
FORMAT_1_LANGUAGES = ("bn", "fa", "en")
CLOSED_UP = ",;!?।،؛؟۔"
"""The marks that take no space before them. Nor does a dot, unless it starts a word."""

_SPACE_BEFORE_PUNCTUATION = re.compile(rf" (?=[{CLOSED_UP}]|\.(?!\w))")
_OWN_FULL_STOP = re.compile("[。।۔።։။។]")
_RUN = re.compile(r"\S+")


def model_texts(rows: "pd.DataFrame", rules: GivenRules = None) -> list[str]:
    """Each row's text, by a manifest's `text`. The columns `lang`, `outlet` and `source` are optional."""
    headlines, bodies = (rows[column].fillna("").tolist() for column in ("headline", "body"))
    return TextMaker(rules).make(headlines, bodies, *langs_and_outlets(rows))


def langs_and_outlets(rows: "pd.DataFrame") -> tuple[PerRow, PerRow]:
    langs, outlets, sources = (
        [value if isinstance(value, str) else None for value in rows[column].tolist()]
        if column in rows
        else [None] * len(rows)
        for column in ("lang", "outlet", "source")
    )
    return langs, [outlet or source for outlet, source in zip(outlets, sources, strict=True)]


def normalise_batch(texts: Sequence[str], langs: PerRow | None = None) -> list[str]:
    """`normalise` of each text, by whichever way is quicker for this much text."""
    if sum(map(len, texts)) < WORTH_PACKING:
        return list(map(normalise, texts, langs or repeat(None)))
    from curate.text.packed import normalise_many

    return normalise_many(texts, langs)


def closed_up(text: str) -> str:
    """Without spaces before punctuation, which some sources type and others never do."""
    return _SPACE_BEFORE_PUNCTUATION.sub("", text)


def is_bare(headline: str, body: str) -> bool:
    return (not headline or body in ("", headline)) and len(body) <= LONGEST_CLAIM


class TextMaker:
    """Applies one set of rules. An `outlet` is the row's outlet, or its source if it has none."""

    def __init__(self, rules: GivenRules = None) -> None:
        self.rules = rules if isinstance(rules, TextRules) else TextRules.model_validate(rules or {})
        self._repairer = Repairer(self.rules)
        self._later = self.rules.later and TextMaker(self.rules.later)

    def make(
        self, headlines: Sequence[str], bodies: Sequence[str], langs: PerRow, outlets: PerRow | None = None
    ) -> list[str]:
        return [text for text, _ in self.make_with_rules(headlines, bodies, langs, outlets)]

    def make_with_rules(
        self, headlines: Sequence[str], bodies: Sequence[str], langs: PerRow, outlets: PerRow | None = None
    ) -> Iterator[tuple[str, Applied]]:
        if self.rules.field == "headline":
            bodies = [
                "" if headline.strip() else body for headline, body in zip(headlines, bodies, strict=True)
            ]
        both, size = normalise_batch([*headlines, *bodies], [*langs, *langs]), len(langs)
        joined = map(self.joined, both[:size], both[size:], langs, outlets or [None] * size)
        return ((closed_up(text), applied) for text, applied in joined)

    def removals(
        self, headline: str, body: str, lang: str | None = None, outlet: str | None = None
    ) -> tuple[list[Removal], list[Removal]]:
        """What repair takes out of the stored headline and out of the stored body, in their own offsets."""
        plain = normalise(headline, lang), normalise(body, lang)
        first, second = self._repaired(*plain, outlet)
        return _as_stored(headline, plain[0], first, lang), _as_stored(body, plain[1], second, lang)

    def shown(
        self, headline: str, body: str, lang: str | None = None, outlet: str | None = None
    ) -> tuple[str, str]:
        """The stored headline and body after repair alone. Paragraphs and punctuation stay as they are."""
        first, second = self.removals(headline, body, lang, outlet)
        return _without(headline, first), _without(body, second)

    def _repaired(self, headline: str, body: str, outlet: str | None) -> tuple[CutText, CutText]:
        if self._later and outlet not in self.rules.outlets:
            return self._later._repaired(headline, body, outlet)
        drafts = CutText(headline), CutText("" if body == headline and self.rules.format > 1 else body)
        self._repairer.repair(*drafts, outlet)
        if body == headline and self.rules.format > 1:
            return drafts[0], drafts[0]
        # A row that is all boilerplate keeps its text, so that a published test row is never empty.
        return drafts if drafts[0].text or drafts[1].text else (CutText(headline), CutText(body))

    def joined(self, headline: str, body: str, lang: str | None, outlet: str | None) -> tuple[str, Applied]:
        """The model's text of a normalised headline and body, before it is `closed_up`."""
        first, second = self._repaired(headline, body, outlet)
        applied: Applied = tuple((each.kind, each.rule) for each in (*first.removals, *second.removals))
        headline, body = first.text, second.text
        if body == headline or (not headline and len(body) <= LONGEST_CLAIM):
            headline, body = body, ""
        elif self.rules.field == "headline":
            headline, body = headline or sentences(body[: 4 * LONGEST_CLAIM])[0], ""
        question_lang = lang
        if self.rules.format == 1:
            # Format 1 knew three languages, and tried the question words of all three on every row.
            lang, question_lang = (lang, None) if lang in (None, *FORMAT_1_LANGUAGES) else ("en", "en")
        if self.rules.drop_questions:
            applied += (("question", ""),) * is_question(headline)
            headline = without_question_framing(headline, question_lang) or headline
        if headline and body and headline[-1] not in SENTENCE_MARKS:
            headline += _full_stop(lang or guess_language(headline), body)
        return f"{headline} {body}" if headline and body else headline or body, applied


def _full_stop(lang: str | None, body: str) -> str:
    """Without a file it is the body's own. A foreign one would mark the rows that have a headline."""
    if lang and not table(Language, lang) and (own := _OWN_FULL_STOP.search(body)):
        return own[0]
    return profile(lang).full_stop


def _as_stored(stored: str, plain: str, draft: CutText, lang: str | None) -> list[Removal]:
    """A draft's removals from the normalised text, as sorted and disjoint spans of the stored text."""
    if not draft.removals:
        return []
    runs = list(_RUN.finditer(stored))
    respelt = respell("\n".join(run[0] for run in runs), rules_for(lang)).split("\n")
    letters_before_run = [0, *accumulate(len(run) - run.count(" ") for run in respelt)]

    def after(letters: int) -> int:
        """The offset just after so many characters of the normalised text, not counting white space."""
        if not letters:
            return 0
        index = bisect_right(letters_before_run, letters - 1) - 1
        run, wanted = runs[index], letters - letters_before_run[index]
        ends = range(1, len(run[0]) + 1)
        return run.start() + bisect_right(ends, wanted, key=lambda end: len(_letters(run[0][:end], lang)))

    def offset(position: int) -> int:
        end = after(position - plain.count(" ", 0, position) - plain.count("\n", 0, position))
        if position in (0, len(plain)):
            return position and len(stored)
        return len(stored) - len(stored[end:].lstrip()) if plain[position - 1].isspace() else end

    left, spans = list(range(len(plain))), []
    for start, end, kind, rule in draft.removals:
        gone = left[start:end]
        del left[start:end]
        firsts = [at for before, at in zip([-2, *gone], gone, strict=False) if at != before + 1]
        lasts = [at for at, following in zip(gone, [*gone[1:], -2], strict=False) if following != at + 1]
        spans += [Removal(offset(a), offset(b + 1), kind, rule) for a, b in zip(firsts, lasts, strict=True)]
    return sorted(spans)


def _letters(run: str, lang: str | None) -> str:
    return "".join(normalise(run, lang).split())


def _without(text: str, removals: list[Removal]) -> str:
    for removal in reversed(removals):
        text = text[: removal.start] + text[removal.end :]
    return text
