"""What the card, the files for a paper and the report share in turning values into text."""

import math
import re
from collections.abc import Callable
from typing import Any

import regex
from jinja2 import Environment, PackageLoader, StrictUndefined

from curate.console.terminal import printable

_LETTER = r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]"
RIGHT_TO_LEFT = regex.compile(
    rf"{_LETTER}(?:[\p{{M}}\p{{Cf}}\p{{N}} _-]*{_LETTER})*\p{{M}}*(?: ?(?![0-9])\d+)?"
)
"""A name in a right-to-left script. Unless it is set apart, it pulls in the figures and names that follow."""


def as_cell(value: Any) -> str:
    if value is None:
        return "–"
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"
    return re.sub(r"\s+", " ", printable(str(value)))


def ticks(highest: float) -> list[float]:
    """Round values from 0 up to the first that is not below `highest`."""
    highest = highest or 1
    magnitude = 10 ** math.floor(math.log10(highest / 5))
    step = next(magnitude * factor for factor in (1, 2, 5, 10) if magnitude * factor * 5 >= highest - 1e-9)
    return [index * step for index in range(math.ceil(highest / step - 1e-9) + 1)]


def plain_environment(escape: Callable[[Any], str]) -> Environment:
    """Every value that a template prints goes through `escape`."""
    return Environment(
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        finalize=escape,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
