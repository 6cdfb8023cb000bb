"""The format of a language file: each top-level table is one record, declared in a module of this package."""

import importlib
import pkgutil
import unicodedata
from typing import Annotated, ClassVar

import regex
from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo


def _normalised(word: str, info: ValidationInfo) -> str:
    normalised: str = info.context["normalise"](word) if info.context else word
    if not normalised:
        raise ValueError("a word cannot be empty")
    return normalised


def _checked_pattern(pattern: str) -> str:
    pattern = unicodedata.normalize("NFC", pattern)
    try:
        matches_nothing = regex.compile(pattern).fullmatch("")
    except regex.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from error
    if matches_nothing:
        raise ValueError(f"{pattern!r} matches an empty text, so it would match everywhere")
    return pattern


Word = Annotated[str, AfterValidator(_normalised)]
"""A word or a phrase. It is normalised as a text of its language is, and keeps its letter case."""
Pattern = Annotated[str, AfterValidator(_checked_pattern)]
"""A regular expression for the `regex` package, in NFC."""


class LanguageTable(BaseModel):
    """A top-level table of a language file."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)
    key: ClassVar[str]


def table_types() -> dict[str, type[LanguageTable]]:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return {kind.key: kind for kind in LanguageTable.__subclasses__()}
