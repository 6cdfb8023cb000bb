"""Spellings of one answer, such as `Fake` and `fake `, or `1` and `1.0`."""

import re

import pandas as pd

from curate.text.normalise import normalise
from curate.text.tokens import ascii_digits

NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_POINT_AT_END = re.compile(r"(?<=\d)(?:\.0+)?[eE]\+0+$|(?<=\d)\.0+$|(?<=\w)\.$")


def answer_key(written: str) -> str:
    return _POINT_AT_END.sub("", ascii_digits(normalise(written))).casefold()


def respelling(values: "pd.Series[str]") -> dict[str, str]:
    """Each rarer spelling, with the commonest one that means the same."""
    commonest: dict[str, str] = {}
    spellings = {text: commonest.setdefault(answer_key(text), text) for text in values.value_counts().index}
    return {text: usual for text, usual in spellings.items() if text != usual}
