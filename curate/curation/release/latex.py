"""Values as LaTeX. A name in another script than Latin gets a font and a direction of its own."""

import re
import unicodedata
from typing import Any

import regex

from curate.curation.release.rendering import RIGHT_TO_LEFT, as_cell
from curate.tables.latex import escaped
from curate.text.scripts import script_of
from curate.text.tokens import ascii_digits

_OTHER = r"[^\p{Latin}\x00-\xff\u2010-\u205f]"
_NAME_OR_NUMBER = regex.compile(
    rf"(?:(?![0-9])\d+ ?)?(?P<letter>(?![\p{{Common}}\P{{L}}]){_OTHER})(?: ?{_OTHER})*|\d+", regex.V0
)
_SHARED_FONTS = {
    **dict.fromkeys(("Grek", "Cyrl"), "Noto Sans"),
    **dict.fromkeys(("Hani", "Hang"), "Noto Sans CJK SC"),
}


class Latex:
    def __init__(self) -> None:
        self.fonts: dict[str, str] = {}
        """The font of each script that has been written, by its ISO 15924 code."""

    def __call__(self, value: Any) -> str:
        written: str = _NAME_OR_NUMBER.sub(self._in_its_font, escaped(as_cell(value)))
        return written

    def _in_its_font(self, found: regex.Match[str]) -> str:
        name, letter = found[0], found["letter"]
        if not (script := letter and script_of(letter)):
            return ascii_digits(name)
        script_name = unicodedata.name(letter, "").partition(" ")[0].title()
        self.fonts[script] = _SHARED_FONTS.get(script, f"Noto Sans {script_name}")
        if RIGHT_TO_LEFT.match(letter):
            name = r"\textdir TRT " + re.sub(r"\d+", r"{\\textdir TLT \g<0>}", name)
        return rf"{{\curate{script} {name}}}"
