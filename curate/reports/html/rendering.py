"""The Jinja environment of curate's pages. Users' text is escaped, and shown without control characters."""

import re
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from curate.console.terminal import printable
from curate.console.wording import counted, percent
from curate.curation.release import method, rounds
from curate.curation.release.rendering import RIGHT_TO_LEFT, as_cell
from curate.reports.html import charts
from curate.text.contacts import hide_contacts

# Persian text is full of these. The page sets directions itself, and an unclosed one would leak out.
_DIRECTION_CONTROLS = re.compile("[\u202a-\u202e\u2066-\u2069]")
_FUNCTIONS = (
    *(charts.by_test, charts.colours, charts.comparisons, charts.shares_by_year, charts.top_of, counted),
    *(method.class_sizes, method.describe_splits, method.interval, method.left_out, method.losses),
    *(method.model_notes, method.name_of_test),
    *(rounds.coefficients, rounds.describe_round, rounds.describe_screening, rounds.question),
)


def public_environment() -> Environment:
    """For a page that others will read. It masks contacts in any value, since a publisher can be one too."""
    made = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: shown(hide_contacts(value) if type(value) is str else value),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters |= {
        "whole": lambda number: f"{number:,.0f}",
        "percent": percent,
        "place": lambda share: f"{100 * min(max(share, 0), 1):.2f}%",
        "prose": lambda sentence: prose(hide_contacts(sentence)),
        "example": _example,
        "public": method.without_folders,
    }
    made.globals |= {"bases": method.BASES, **{function.__name__: function for function in _FUNCTIONS}}
    return made


def shown(value: Any) -> Any:
    if isinstance(value, str):
        return value if isinstance(value, Markup) else printable(_DIRECTION_CONTROLS.sub("", value))
    return as_cell(value)


def prose(sentence: str) -> Markup:
    """One of curate's own sentences, with its `code` set as code, and its words in order around a name."""
    isolated = RIGHT_TO_LEFT.sub(r"<bdi>\g<0></bdi>", str(escape(printable(sentence))))
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", isolated))


def _example(example: str) -> Markup:
    """`quoted text: its counts`. The quoted text keeps its own direction."""
    quoted, colon, counts = printable(example).rpartition(": ")
    return Markup("<bdi>{}</bdi>{}{}").format(quoted, colon, prose(counts))
