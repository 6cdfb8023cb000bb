"""How a language is named, recognised and spelt, and how it writes dates."""

from typing import Annotated, Literal

import regex
from pydantic import AfterValidator, StringConstraints, field_validator

from curate.schemas.languages import LanguageTable, Word

Calendar = Literal["gregorian", "persian", "islamic", "buddhist", "ethiopic", "bengali"]
Letters = Annotated[str, StringConstraints(pattern=r"^\S+$")]
Respellings = dict[Letters, Annotated[str, StringConstraints(pattern=r"^\S*$")]]


def months_in(calendar: Calendar) -> int:
    return 13 if calendar == "ethiopic" else 12


def _known_script(code: str) -> str:
    try:
        regex.compile(rf"\p{{Script={code}}}")
    except regex.error:
        code = ""
    if len(code) != 4:
        raise ValueError("write the script's four-letter ISO 15924 code, such as Latn, Arab or Deva")
    return code.title()


class Language(LanguageTable):
    """What is left out comes from Unicode's locale data, CLDR."""

    key = "language"
    name: str | None = None
    other_names: tuple[str, ...] = ()
    script: Annotated[str, AfterValidator(_known_script)] | None = None
    right_to_left: bool | None = None
    full_stop: str = "."


class Identification(LanguageTable):
    """Signs of a language, for the texts that the statistical model does not recognise."""

    key = "identification"
    common_words: tuple[Word, ...] = ()
    """Frequent words that other languages of the same script do not have."""
    letters_of_other_languages: str = ""
    """For the main language of a script: unclear texts without these letters are taken for it."""


class Spelling(LanguageTable):
    key = "spelling"
    letters: Respellings = {}
    """Replaced in this language's texts. Other languages of its script may tell them apart."""
    is_default: bool = False
    """Also replace `letters` where the language is not known, or is one of another script."""
    everywhere: Respellings = {}
    """Wrong encodings of a letter, which are replaced whatever the language."""
    uses_joiners: bool = True
    """Whether the zero-width joiner and non-joiner mean anything in the language's script."""
    joiner_between: tuple[tuple[Letters, Letters], ...] = ()
    """Pairs between which a joiner makes another word."""


class Dates(LanguageTable):
    key = "dates"
    calendars: tuple[Calendar, ...] = ()
    """How to read a year such as 1400, the likeliest calendar first."""
    months: dict[Calendar, tuple[Word, ...]] = {}
    """Names that CLDR lacks. Each entry is one month, with a slash between its spellings."""
    fillers: tuple[Word, ...] = ()
    """Endings and small words that stand between the day, the month and the year."""

    @field_validator("months")
    @classmethod
    def _whole_years(cls, months: dict[Calendar, tuple[str, ...]]) -> dict[Calendar, tuple[str, ...]]:
        # A workspace's list is added to the shipped one, so there may be two years' worth.
        for calendar, names in months.items():
            if len(names) % months_in(calendar):
                raise ValueError(f"list all {months_in(calendar)} {calendar} months, in order")
        return months
