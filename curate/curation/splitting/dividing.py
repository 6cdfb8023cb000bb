"""Dividing the rows that are not pinned or named among the splits: at random, by source or by time."""

import pandas as pd

from curate.curation.splitting.by_source import by_source
from curate.curation.splitting.by_time import by_time
from curate.curation.splitting.continuing import Earlier
from curate.curation.splitting.drawing import apportion, draw, in_large_group
from curate.curation.splitting.rows import BuildLog, Parts, Sizes, class_counts
from curate.schemas import left_out
from curate.schemas.splits import SplitSettings


def divide(
    rows: pd.DataFrame,
    sizes: Sizes,
    classes: list[str],
    settings: SplitSettings,
    earlier: Earlier,
    log: BuildLog,
) -> Parts:
    """`sizes` has `test`, `val` or both, in that order. What remains is `train`.

    No group may have rows with different homes.
    """
    rows = rows.assign(group_home=rows.groupby("group")["home"].transform("first"))
    if settings.by == "random" or not sizes:
        return _at_random(rows, sizes, classes, settings)
    if settings.by == "time":
        parts = by_time(rows, sizes, classes, settings, earlier, log)
    else:
        parts = by_source(rows, sizes, classes, settings, log)
    held: list[int] = []
    for name, part in parts.items():
        part = log.without(part, part["group"].isin(held), left_out.NEAR_HELD_OUT)
        parts[name] = log.without(part, part["group_home"].fillna(name) != name, left_out.OTHER_PART)
        held += parts[name]["group"].tolist()
    return parts


def _at_random(rows: pd.DataFrame, sizes: Sizes, classes: list[str], settings: SplitSettings) -> Parts:
    """A group goes to its home. The other groups fill each part up to its share of all rows."""
    counts, ordinary = class_counts(rows, classes), class_counts(rows[~in_large_group(rows)], classes)
    can_be_divided = class_counts(rows.drop_duplicates(["group", "target"]), classes) > len(sizes)
    parts = {str(name): members for name, members in rows.groupby("group_home")}
    free = rows.assign(is_large=in_large_group(rows))[rows["group_home"].isna()]
    spare = _spare(rows, classes) if settings.equal_classes and rows["stays"].any() else None
    for name, size in sizes.items():
        old = parts.get(name, rows[:0])
        held = class_counts(old, classes)
        if size < 1:
            least = can_be_divided.astype("int64")
            usable = ordinary if spare is None else ordinary.clip(upper=ordinary.min())
            quota = (usable * size).round().clip(lower=1).astype("int64") * least
        else:
            quota = least = apportion(int(size), counts, settings.equal_classes, f"--{name}-size")
        if spare is not None:
            quota = quota.clip(lower=class_counts(old[old["stays"]], classes).max())
        quota, least = (quota - held).clip(lower=0), (least - held).clip(lower=0)
        # The larger classes bring spare rows, for balancing to choose among.
        if spare is not None:
            quota = (quota * spare).astype("int64")
        elif settings.equal_classes and size >= 1:
            quota = quota * counts // max(1, counts.min())
        offered = free if name == "test" else free[~free["group"].isin(free["group"][free["was_tested"]])]
        drawn = offered[draw(offered, quota, least)]
        parts[name], free = pd.concat([old, drawn]).sort_index(), free.drop(drawn.index)
    return {**parts, "train": pd.concat([parts.get("train", rows[:0]), free]).sort_index()}


def _spare(rows: pd.DataFrame, classes: list[str]) -> "pd.Series[float]":
    """For each class, how many free rows there are for each that equal classes still need. At least one."""
    counts, held = class_counts(rows, classes), class_counts(rows[rows["group_home"].notna()], classes)
    needed = max(counts.min(), class_counts(rows[rows["stays"]], classes).max()) - held
    return ((counts - held) / needed.clip(lower=1)).clip(lower=1)
