"""Spellings of one answer, such as `Fake` and `fake `, or `1` and `1.0`."""

import re
import unicodedata
from collections.abc import Callable

import pandas as pd

from curate.text.normalise import normalise, without_case
from curate.text.tokens import ascii_digits

NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_POINT_AT_END = re.compile(r"(?<=\d)(?:\.0+)?[eE]\+0+$|(?<=\d)\.0+$|(?<=\w)\.$")


def answer_key(written: str) -> str:
    return without_case(_POINT_AT_END.sub("", ascii_digits(normalise(written))))


def id_key(written: str) -> str:
    """Ids that differ in case are different, but a number is the same in any digits, and with `.0`."""
    digits = ascii_digits(unicodedata.normalize("NFKC", written))
    return _POINT_AT_END.sub("", digits) if NUMBER.fullmatch(digits) else written


def respelling(values: "pd.Series[str]", key: Callable[[str], str] = answer_key) -> dict[str, str]:
    """Each rarer spelling, with the commonest one that means the same."""
    commonest: dict[str, str] = {}
    spellings = {text: commonest.setdefault(key(text), text) for text in values.value_counts().index}
    return {text: usual for text, usual in spellings.items() if text != usual}
