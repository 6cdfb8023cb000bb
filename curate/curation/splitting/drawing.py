"""Drawing whole groups at random, so that each class and each publisher gives its share."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

import numpy as np
import pandas as pd

from curate.schemas.errors import UsageError

LARGE_SHARE = 0.05
FEWEST_IN_A_LARGE_GROUP = 6


def apportion(total: int, counts: "pd.Series[int]", equal: bool, option: str) -> "pd.Series[int]":
    """Whole numbers that add up to the total: equal ones, or in proportion to the counts."""
    if equal:
        if total % len(counts):
            raise UsageError(
                f"{option} asks for {total:,} rows, which {len(counts)} equal classes cannot add up to. "
                f"Ask for {total + -total % len(counts):,}."
            )
        return pd.Series(total // len(counts), counts.index)
    exact = counts * total / max(1, counts.sum())
    whole = exact.astype("int64")
    return whole + ((exact - whole).rank(method="first", ascending=False) <= total - whole.sum())


def in_large_group(rows: pd.DataFrame) -> "pd.Series[bool]":
    """A test set filled with one story's copies would measure that story alone."""
    size = rows.groupby("group")["seq"].transform("size")
    class_size = rows.groupby("target")["seq"].transform("size")
    return (size >= FEWEST_IN_A_LARGE_GROUP) & (size > LARGE_SHARE * class_size)


def draw(rows: pd.DataFrame, quota: "pd.Series[int]", least: "pd.Series[int]") -> "pd.Series[bool]":
    """Whole groups that fill each class's quota without passing it, unless that leaves it under `least`.

    `rows` has the column `is_large`, from `in_large_group` of the rows that they are among.
    """
    room = Counter(quota.to_dict())
    taken = []
    for group, classes in _shuffled_groups(rows[~rows["group"].isin(rows["group"][rows["is_large"]])]):
        if all(room[name] >= count for name, count in classes.items()):
            taken.append(group)
            room.subtract(classes)
            if not any(room.values()):
                break
    drawn = rows["group"].isin(taken)
    for name in least.index:
        is_class = rows["target"] == name
        if (missing := least[name] - (drawn & is_class).sum()) > 0:
            left = rows[is_class & ~drawn]
            sizes = left.groupby(["group_key", "group"]).size().sort_values(kind="stable")
            drawn |= rows["group"].isin(
                sizes[sizes.cumsum() - sizes < missing].index.get_level_values("group")
            )
    return drawn


def _shuffled_groups(rows: pd.DataFrame) -> Iterator[tuple[int, Counter[str]]]:
    """In an order in which any stretch holds each class of each publisher in proportion."""
    groups = rows.drop_duplicates("group").sort_values("group_key")
    strata = groups.groupby(["target", "source", "publisher"])["group_key"]
    # Without a random start, publishers with a single row would all stand in the middle.
    start = strata.transform("first") % 1024 / 1024
    place = (strata.cumcount() + start) / strata.transform("size")
    rank = pd.Series(np.arange(len(groups)), groups["group"].to_numpy()[np.argsort(place, kind="stable")])
    ordered = rows[["group", "target"]].iloc[np.argsort(rank[rows["group"]].to_numpy(), kind="stable")]
    members = zip(ordered["group"].tolist(), ordered["target"].tolist(), strict=True)
    for group, pairs in groupby(members, lambda pair: pair[0]):
        yield group, Counter(name for _, name in pairs)
