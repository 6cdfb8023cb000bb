"""Files for a paper: tables in LaTeX, and each chart both as SVG and as TikZ."""

from typing import Any, NamedTuple

import numpy as np
from markupsafe import escape

from curate.curation.release import figures
from curate.curation.release.contents import Contents
from curate.curation.release.figures import FigureTable
from curate.curation.release.latex import Latex
from curate.curation.release.method import class_sizes, losses, name_of_test, task_of
from curate.curation.release.rendering import as_cell, plain_environment, ticks
from curate.curation.release.rounds import coefficients, describe_round

MOST_BARS = 30


class Bar(NamedTuple):
    label: str
    value: float
    whiskers: tuple[float, float] | None = None
    is_grey: bool = False


class Chart(NamedTuple):
    axis: str
    bars: list[Bar]
    highest: float | None = None


def paper_files(contents: Contents) -> dict[str, str]:
    """The text of each file, by its path in the release."""
    as_latex = Latex()
    latex, svg = plain_environment(as_latex), plain_environment(lambda value: str(escape(as_cell(value))))
    files = {
        f"paper/{name}.tex": latex.get_template("tables.tex.jinja").render(name=name, tables=tables)
        for name, tables in _tables(contents).items()
        if tables
    }
    for name, chart in _charts(contents).items():
        if chart.bars:
            layout = _layout(chart)
            files[f"paper/charts/{name}.svg"] = svg.get_template("chart.svg.jinja").render(layout)
            files[f"paper/charts/{name}.tex"] = latex.get_template("chart.tex.jinja").render(layout)
    return files | {
        "paper/preamble.tex": latex.get_template("preamble.tex.jinja").render(fonts=as_latex.fonts)
    }


def _tables(contents: Contents) -> dict[str, list[tuple[str, FigureTable]]]:
    """Each with its caption."""
    version = f"version {contents.manifest.version} ({task_of(contents.manifest)})"
    scores = " ".join([f"Baselines on {version}.", *losses(contents.results)])
    return {
        "corpus": [(f"Rows by class and split in {version}.", figures.corpus_table(contents))],
        "agreement": [
            (f"Agreement in {each.whole.name}. {describe_round(each.whole)}", figures.round_table(each))
            for each in contents.rounds
        ],
        "results": [(scores, figures.results_table(contents.results))] if contents.results else [],
    }


def _charts(contents: Contents) -> dict[str, Chart]:
    sizes, tally = class_sizes(contents.manifest), contents.tally
    quartiles = {label: np.percentile(tally.words[label], [25, 50, 75]) for label, _ in sizes.most_common()}
    lengths = [Bar(label, median, (low, high)) for label, (low, median, high) in quartiles.items()]
    agreement = [
        Bar(f"{name}, {each.whole.name}", found.value, _ends(found.low, found.high))
        for each in contents.rounds
        for name, found in coefficients(each.whole.agreement).items()
        if found.value is not None
    ]
    several_tests = len({each.test for each in contents.results}) > 1
    results = [
        Bar(
            figures.model_name(each) + (f", {name_of_test(each.test)}" if several_tests else ""),
            each.macro_f1,
            each.intervals.get("macro_f1"),
            each.floor,
        )
        for each in contents.results
    ]
    return {
        "classes": Chart("Rows", [Bar(*counted) for counted in sizes.most_common()]),
        "sources": Chart("Rows", [Bar(*counted) for counted in tally.sources.most_common()]),
        "years": Chart("Rows that have a date", [Bar(*each) for each in sorted(tally.years.items())[::-1]]),
        "lengths": Chart("Words in a text: median and quartiles", lengths),
        "agreement": Chart("Agreement, with its 95% interval", agreement, 1),
        "results": Chart("Macro F1, with its 95% interval", results, 1),
    }


def _ends(low: float | None, high: float | None) -> tuple[float, float] | None:
    return None if low is None or high is None else (low, high)


def _layout(chart: Chart) -> dict[str, Any]:
    """Places are shares of the axis, from 0 to 1."""
    bars = chart.bars[:MOST_BARS]
    steps = ticks(chart.highest or max(max(bar.whiskers or (bar.value,)) for bar in bars))
    cut = f" (the first {MOST_BARS} of {len(chart.bars):,})" if len(chart.bars) > MOST_BARS else ""
    return {
        "axis": chart.axis + cut,
        "bars": bars,
        "ticks": {f"{step:,.10g}": step / steps[-1] for step in steps},
        "place": lambda value: float(min(max(value / steps[-1], 0), 1)),
        "figure": lambda value: value if chart.highest else round(value),
    }
