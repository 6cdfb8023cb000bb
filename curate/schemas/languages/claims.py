"""The grammar of debunks in one language: how to find the rumour in a text that refutes it."""

from typing import Self

import regex
from pydantic import model_validator

from curate.schemas.articles import Record
from curate.schemas.languages import LanguageTable, Pattern

_TERM = regex.compile(r"(?<!\(\?P?)<([a-z_]+)>")
_GROUP = regex.compile(r"\{(.*?)\}")


class ClaimRule(Record):
    pattern: Pattern
    wording: str
    """The claim, made from the pattern's named groups, such as `{said}: {speaker}`."""
    quoted: bool = False
    """The wording is the rumour word for word, so nobody has to confirm it."""
    refutes: bool = True
    """The pattern itself says that the claim is false. A question does not."""


class Claims(LanguageTable):
    key = "claims"

    terms: dict[str, tuple[Pattern, ...]] = {}
    """Lists of alternatives. `<name>` in any pattern stands for one of them."""
    headline: tuple[ClaimRule, ...] = ()
    opening: tuple[ClaimRule, ...] = ()
    """Rules for the first paragraphs. In both lists, the first rule that gives a usable wording wins."""
    edits: dict[str, tuple[tuple[Pattern, str], ...]] = {}
    """Replacements for the group of that name, the `headline` before the rules, and the finished `wording`.

    A group named `denied` must be changed by them, since it states the correction and not the rumour.
    """
    debunks_words: tuple[Pattern, ...] = ()
    vague: tuple[Pattern, ...] = ()
    """A wording is not used if it has a word of the debunk, or if it is too vague to be true or false."""
    confirms: tuple[Pattern, ...] = ()
    """Headlines that look like a debunk, but find the claim true."""
    about_media: tuple[Pattern, ...] = ()
    """Headlines of checks on a photo or video."""

    def expanded(self, pattern: str) -> str:
        def alternatives(term: regex.Match[str]) -> str:
            return f"(?:{'|'.join(map(self.expanded, self.terms[term[1]]))})"

        expanded: str = _TERM.sub(alternatives, pattern)
        return expanded

    @model_validator(mode="after")
    def _names_are_known(self) -> Self:
        rules = (*self.headline, *self.opening)
        patterns = [rule.pattern for rule in rules] + [*self.debunks_words, *self.vague, *self.confirms]
        patterns += [*self.about_media, *(pattern for edits in self.edits.values() for pattern, _ in edits)]
        try:
            for pattern in patterns:
                self.expanded(pattern)
        except KeyError as error:
            raise ValueError(f"a pattern uses the term {error}, which is not among the terms") from error
        except RecursionError as error:
            raise ValueError("a term stands for itself") from error
        for rule in rules:
            for group in _GROUP.findall(rule.wording):
                if f"<{group}>" not in self.expanded(rule.pattern):
                    raise ValueError(f"the wording {rule.wording!r} uses a group that its pattern lacks")
        return self
