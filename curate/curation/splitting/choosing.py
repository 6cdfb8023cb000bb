"""Which rows to keep when there are too many: spread over sources, or matched to other rows."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

CELLS = (64, 32, 16, 8, 4, 2, 1, 0)
"""Into how many cells each round cuts the range of the rows to be matched. The last ignores the range."""


def by_seniority(
    rows: pd.DataFrame, count: int, choose: Callable[[pd.DataFrame, int], pd.DataFrame]
) -> pd.DataFrame:
    """Rows of earlier versions come first. `choose` picks among equals when there are too many of them."""
    taken = [rows[:0]]
    for _, equals in rows.groupby("seniority"):
        if count > 0:
            taken.append(equals if len(equals) <= count else choose(equals, count))
            count -= len(taken[-1])
    return pd.concat(taken)


def spread(rows: pd.DataFrame, count: int) -> pd.DataFrame:
    """Different stories before copies, and an equal number from each source and outlet that has enough."""
    if count >= len(rows):
        return rows
    turns = rows[["shuffle_key", "group", "source", "publisher"]].sort_values("shuffle_key")
    turns["copy"] = turns.groupby("group").cumcount()
    turns["turn"] = turns.groupby(["copy", "source", "publisher"]).cumcount()
    turns = turns.sort_values(["copy", "turn", "shuffle_key"])
    turns["turn"] = turns.groupby(["copy", "source"]).cumcount()
    turns["unpinned"] = rows["pinned_split"].isna()
    return rows.loc[turns.sort_values(["unpinned", "copy", "turn", "shuffle_key"]).index[:count]]


def resembling(rows: pd.DataFrame, models: pd.DataFrame, match: list[str]) -> pd.DataFrame:
    """A row for each of `models`, as like it as can be found. With nothing to match on, they are spread.

    Both sides are sorted into cells by quantile, and paired inside each cell. What is left over is tried
    again in wider cells, and at last without its topic. This takes a few sorts, at any size.
    """
    if not match or len(models) >= len(rows):
        return spread(rows, len(models))
    both = pd.concat([models, rows.sort_values("shuffle_key")])
    wanted = np.arange(len(both)) < len(models)
    places = _places(both, [name for name in match if name != "topic"])
    topics = pd.factorize(both["topic"].str.strip().str.casefold())[0]
    waiting = np.ones(len(both), np.bool_)
    for by_topic in (True, False) if "topic" in match else (False,):
        for cells in CELLS:
            at = np.flatnonzero(waiting)
            cell = topics[at] * by_topic + 1
            for place in places.T if cells else ():
                edges = np.quantile(place[wanted], np.linspace(0, 1, cells + 1))
                is_outside = (place[at] < edges[0]) | (place[at] > edges[-1])
                cell = cell * (cells + 1) + np.where(
                    is_outside, cells, np.searchsorted(edges[1:-1], place[at])
                )
            waiting[at[_paired(cell, wanted[at], places[at])]] = False
    return both[~wanted & ~waiting]


def _places(rows: pd.DataFrame, match: list[str]) -> NDArray[np.float64]:
    """A standardised column for each thing matched on. A row with no date lies far from every dated one."""
    places = np.zeros((len(rows), len(match)))
    for index, name in enumerate(match):
        if name == "date":
            days = (pd.to_datetime(rows["published"], format="ISO8601") - pd.Timestamp(0)).dt.days
            values = days.fillna(0).to_numpy()
        else:
            values = np.log1p(rows["length"].to_numpy()) if name == "length" else rows[name].to_numpy()
        places[:, index] = (values - values.mean()) / (values.std() or 1)
    return places


def _paired(
    cell: NDArray[np.int64], wanted: NDArray[np.bool_], places: NDArray[np.float64]
) -> NDArray[np.bool_]:
    """In each cell, as many of one side as of the other: those nearest to the other side's middle."""
    cell = np.unique(cell, return_inverse=True)[1]
    side, size = 2 * cell + wanted, 2 * len(cell)
    counts = np.bincount(side, minlength=size)
    distance = np.zeros(len(cell))
    for place in places.T:
        middles = np.bincount(side, place, size) / counts.clip(1)
        distance += (place - middles[side ^ 1]) ** 2
    order = np.lexsort((distance.round(9), side))
    rank = np.empty(len(cell), np.int64)
    rank[order] = np.arange(len(cell)) - np.searchsorted(side[order], side[order])
    paired: NDArray[np.bool_] = rank < counts[side ^ 1]
    return paired
