"""Dividing the rows that are free to move among the splits: at random, by source or by time."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curate.curation.dedup.linking import Families
from curate.curation.splitting.drawing import apportion, draw, in_large_group
from curate.curation.splitting.rows import BuildLog, Parts, class_counts, in_words
from curate.schemas import left_out
from curate.schemas.errors import UsageError
from curate.schemas.splits import SplitSettings

Sizes = dict[str, float]

ORDERS_TRIED = 20
COST_OF_A_MISSING_CLASS = 1000


def divide(
    rows: pd.DataFrame, sizes: Sizes, classes: list[str], settings: SplitSettings, log: BuildLog
) -> Parts:
    """`sizes` has `test`, `val` or both, in that order. What remains is `train`."""
    if not sizes:
        return {"train": rows}
    if settings.by == "random":
        return _at_random(rows, sizes, classes, settings)
    if settings.by == "time":
        parts = _by_time(
            log.without(rows, rows["published"].isna(), left_out.NO_DATE), sizes, classes, settings
        )
    else:
        parts = _by_source(rows, sizes, classes, settings, log)
    held: list[int] = []
    for name, part in parts.items():
        parts[name] = log.without(part, part["group"].isin(held), left_out.NEAR_HELD_OUT)
        held += parts[name]["group"].tolist()
    return parts


def _at_random(rows: pd.DataFrame, sizes: Sizes, classes: list[str], settings: SplitSettings) -> Parts:
    counts, ordinary = class_counts(rows, classes), class_counts(rows[~in_large_group(rows)], classes)
    can_be_divided = class_counts(rows.drop_duplicates(["group", "target"]), classes) > len(sizes)
    parts = {}
    for name, size in sizes.items():
        if size < 1:
            least = can_be_divided.astype("int64")
            quota = (ordinary * size).round().clip(lower=1).astype("int64") * least
        else:
            quota = least = apportion(int(size), counts, settings.equal_classes, f"--{name}-size")
            if settings.equal_classes:
                # The larger classes bring spare rows, for balancing to choose among.
                quota = least * counts // max(1, counts.min())
        drawn = draw(rows, quota, least)
        parts[name], rows = rows[drawn], rows[~drawn]
    return {**parts, "train": rows}


def _by_time(rows: pd.DataFrame, sizes: Sizes, classes: list[str], settings: SplitSettings) -> Parts:
    """The latest days are the test set. No day is divided, and all classes are cut at the same days."""
    counts, dated, parts = class_counts(rows, classes), rows, {}
    if settings.target == "label" and not counts.all():
        raise UsageError(
            f"--by time needs dates in each class, and the dated rows are {in_words(counts)}. "
            "Import them with a date column, or use --by random."
        )
    usable = counts.min() * len(classes) if settings.equal_classes else counts.sum()
    for name, size in sizes.items():
        wanted = max(1, round(size * usable)) if size < 1 else size
        by_day = pd.crosstab(rows["published"], rows["target"]).reindex(columns=classes, fill_value=0)
        since = by_day.iloc[::-1].cumsum()
        enough = (since.min(axis=1) * len(classes) if settings.equal_classes else since.sum(axis=1)) >= wanted
        drawn = rows["published"] >= (enough.idxmax() if enough.any() else "")
        parts[name], rows = rows[drawn], rows[~drawn]
    parts["train"] = rows
    for name, part in parts.items():
        if part.empty or (settings.target == "label" and not class_counts(part, classes).all()):
            spans = dated.groupby("target")["published"].agg(["size", "min", "max"]).head(8).itertuples()
            raise UsageError(
                f"--by time leaves {name} with {in_words(class_counts(part, classes))}: "
                "the classes share too few days ("
                + "; ".join(
                    f"{count:,} {target} from {first} to {last}" for target, count, first, last in spans
                )
                + "). Collect each class over the same period, or use --by random."
            )
    return parts


def _by_source(
    rows: pd.DataFrame, sizes: Sizes, classes: list[str], settings: SplitSettings, log: BuildLog
) -> Parts:
    names = [*sizes, "train"]
    for units in _units(rows):
        table = pd.crosstab(units, rows["target"].to_numpy()).reindex(columns=classes, fill_value=0)
        having = (table > 0).sum()
        if (having if settings.target == "label" else pd.Series([len(table)])).min() >= len(names):
            break
    else:
        fewer_parts = " With --val-size 0, two are enough." * ("val" in sizes and len(names) == 3)
        raise UsageError(
            f"--by source needs {len(names)} sources or outlets of each class, one for each split, "
            f"and there are {in_words(having)}.{fewer_parts} Crawl or import more sources, "
            "or hold one out with --test-from NAME."
        )
    counts = table.sum()
    usable = counts.min() * len(classes) if settings.equal_classes else counts.sum()
    shares = np.array([size if size < 1 else size / max(1, usable) for size in sizes.values()])
    shares = np.append(shares, max(0.01, 1 - shares.sum()))
    is_count = np.array([size >= 1 for size in sizes.values()] + [False])
    homes = _deal(table.to_numpy() / counts.clip(lower=1).to_numpy(), shares, is_count, settings.seed)[units]
    parts = {name: rows[homes == index] for index, name in enumerate(names)}
    for name in sizes:
        publishers = parts[name]["publisher"].value_counts().index
        log.notes.append(
            f"Held out for {name}: {', '.join(publishers[:8])}{', ...' * (len(publishers) > 8)}."
        )
    return parts


def _units(rows: pd.DataFrame) -> list[NDArray[np.int64]]:
    """What stays together, strictest first: sources joined by any outlet they share; sources; outlets."""
    sources, publishers = (pd.factorize(rows[column], sort=True)[0] for column in ("source", "publisher"))
    families = Families(2 * len(rows))
    families.join(sources, publishers + len(rows))
    return [pd.factorize(families.leaders()[sources], sort=True)[0], sources, publishers]


def _deal(
    units: NDArray[np.float64], shares: NDArray[np.float64], is_count: NDArray[np.bool_], seed: int
) -> NDArray[np.int64]:
    """A part for each unit (a line of its share of each class): the best of several greedy deals."""

    def costs(held: NDArray[np.float64]) -> NDArray[np.float64]:
        off = (held - shares[:, None]) ** 2 / shares[:, None]
        short = is_count[:, None] * (shares[:, None] - held).clip(0) / shares[:, None]
        summed: NDArray[np.float64] = (off + COST_OF_A_MISSING_CLASS * ((held == 0) + short / 10)).sum(axis=1)
        return summed

    random = np.random.default_rng(seed)
    deals = []
    for _ in range(max(1, min(ORDERS_TRIED, 20_000 // len(units)))):
        held, homes = np.zeros((len(shares), units.shape[1])), np.zeros(len(units), np.int64)
        for unit in np.argsort(-units.sum(axis=1) * random.lognormal(size=len(units)), kind="stable"):
            homes[unit] = np.argmin(costs(held + units[unit]) - costs(held))
            held[homes[unit]] += units[unit]
        deals.append((costs(held).sum(), homes))
    return min(deals, key=lambda deal: deal[0])[1]
