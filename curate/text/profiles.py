"""A language's code, name, script and direction: from its file if it has one, and otherwise from CLDR."""

import re
from dataclasses import dataclass

from curate.schemas.errors import UsageError
from curate.schemas.languages.writing import Language
from curate.text import cldr
from curate.text.language_files import CODE, cached, codes, table, tables
from curate.text.scripts import unified

_RIGHT_TO_LEFT_SCRIPTS = {"Adlm", "Arab", "Hebr", "Mand", "Nkoo", "Rohg", "Syrc", "Thaa"}


@dataclass(frozen=True)
class Profile:
    code: str
    name: str
    script: str | None = None
    full_stop: str = "."
    right_to_left: bool = False


GENERIC = Profile("und", "an unknown language")


@cached
def language_code(written: str) -> str:
    """`bn` for `bn`, `BN-bd`, `ben` or `Bengali`."""
    name = written.strip().casefold()
    code = re.split("[-_]", name)[0]
    if code in codes():
        return code
    for known, language in tables(Language).items():
        if name in map(str.casefold, (language.name or known, *language.other_names)):
            return known
    if CODE.fullmatch(code):
        return code if len(code) == 2 else cldr.short_code(code)
    for known, english in cldr.language_names().items():
        if name == english.casefold():
            return known.partition("_")[0]
    raise UsageError(f"{written!r} is not a language code. Use one such as bn, fa or en.")


@cached
def profile(lang: str | None) -> Profile:
    if not isinstance(lang, str) or lang == GENERIC.code:
        return GENERIC
    code = language_code(lang)
    stated = table(Language, code) or Language()
    script = stated.script or cldr.usual_script(code)
    return Profile(
        code,
        stated.name or cldr.language_names().get(code, code),
        script and unified(script),
        stated.full_stop,
        script in _RIGHT_TO_LEFT_SCRIPTS if stated.right_to_left is None else stated.right_to_left,
    )


def guess_language(text: str) -> str | None:
    """The language of one text, or None if it is unclear. `identify_languages` does better on many."""
    from curate.text.identify import identify_languages

    return identify_languages([text])[0]
