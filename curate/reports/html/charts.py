"""The numbers behind the charts. The templates draw them as SVG, so the browser shapes every label."""

from collections.abc import Iterable, Mapping
from itertools import chain

from curate.curation.release.rendering import ticks
from curate.schemas.runs import Scores

_FIXED_COLOURS = {
    "fake": "#c8501e",
    "authentic": "#1f6fa8",
    "unlabelled": "#b9c0c7",
    "waiting": "#e3b341",
    "dropped": "#57606a",
    "with a topic": "#1b8a6b",
}
_COLOURS = (
    *("#1f6fa8", "#e08a1e", "#1b8a6b", "#b5549a", "#6b5bb3", "#8a6d3b"),
    *("#56b4e9", "#c8501e", "#7c9a2d", "#4a5560", "#d4a5c9", "#b0a400"),
    *("#0b3c5d", "#f28e8e", "#7fcdbb", "#7a1f3d"),
)
_MOST_YEARS = 20


def colours(names: Iterable[str]) -> dict[str, str]:
    return {
        name: _FIXED_COLOURS.get(name, _COLOURS[index % len(_COLOURS)]) for index, name in enumerate(names)
    }


def top_of(series: Mapping[str, Mapping[str, float]]) -> float:
    """The round share that the axis of these columns ends at."""
    return ticks(max(share for shares in series.values() for share in shares.values()))[-1]


def shares_by_year(years: Mapping[str, Mapping[str, int]]) -> dict[str, dict[str, float]]:
    """Each class's dated rows over one run of years. The earliest are pooled when there are many."""
    known = [int(year) for counts in years.values() for year in counts]
    first = max(min(known), max(known) - _MOST_YEARS + 1)
    names = {year: str(year) for year in range(first, max(known) + 1)}
    if min(known) < first:
        names[first] = f"≤{first}"
    shares = {label: dict.fromkeys(names.values(), 0.0) for label in sorted(years)}
    for label, counts in years.items():
        for year, rows in counts.items():
            shares[label][names[max(int(year), first)]] += rows / sum(counts.values())
    return shares


def by_test(results: Iterable[Scores]) -> dict[str, list[Scores]]:
    """Held-out tests before cross-validation. In each, the best first and the floors last."""
    tests: dict[str, list[Scores]] = {}
    for result in sorted(
        results, key=lambda each: (each.test == "cv", each.test, each.floor, -each.macro_f1)
    ):
        tests.setdefault(result.test, []).append(result)
    return tests


def comparisons(results: Iterable[list[Scores]]) -> dict[str, dict[str, dict[str, Scores]]]:
    """The results of several splits by test set, model and splits, for the test sets that they share."""
    compared: dict[str, dict[str, dict[str, Scores]]] = {}
    for test, found in by_test(chain.from_iterable(results)).items():
        if len({result.splits for result in found}) > 1:
            for result in (each for each in found if each.model != "majority"):
                compared.setdefault(test, {}).setdefault(result.title, {})[result.splits] = result
    return compared
