"""Dividing by source. All rows of a publisher go to one part."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curate.curation.dedup.linking import Families
from curate.curation.splitting.rows import BuildLog, Parts, Sizes, in_words
from curate.schemas.errors import UsageError
from curate.schemas.splits import SplitSettings

ORDERS_TRIED = 20
COST_OF_A_MISSING_CLASS = 1000
PUBLISHERS_NAMED = 8


def by_source(
    rows: pd.DataFrame, sizes: Sizes, classes: list[str], settings: SplitSettings, log: BuildLog
) -> Parts:
    names = [*sizes, "train"]
    homes = rows["home"].map({name: index for index, name in enumerate(names)}).astype("float64")
    publishers = pd.factorize(rows["publisher"], sort=True)[0]
    for units in (_imports(rows, publishers), publishers):
        table = pd.crosstab(units, rows["target"].to_numpy()).reindex(columns=classes, fill_value=0)
        having = (table > 0).sum()
        is_enough = (having.min() if settings.target == "label" else len(table)) >= len(names)
        if is_enough and (units is publishers or homes.groupby(units).nunique().max() <= 1):
            break
    else:
        fewer_parts = " With --val-size 0, two are enough." * ("val" in sizes and len(names) == 3)
        raise UsageError(
            f"--by source needs {len(names)} publishers of each class, one for each split, "
            f"and there are {in_words(having)}.{fewer_parts} Crawl or import more sources, "
            "or hold one out with --test-from NAME."
        )
    counts = table.sum()
    usable = counts.min() * len(classes) if settings.equal_classes else counts.sum()
    shares = np.array([size if size < 1 else size / max(1, usable) for size in sizes.values()])
    shares = np.append(shares, max(0.01, 1 - shares.sum()))
    is_count = np.array([size >= 1 for size in sizes.values()] + [False])
    given = _parts_so_far(homes, units)
    dealt = _deal(table.to_numpy() / counts.clip(lower=1).to_numpy(), given, shares, is_count, settings.seed)
    parts = {name: rows[dealt[units] == index] for index, name in enumerate(names)}
    for name in sizes:
        held_out = parts[name]["publisher"].value_counts().index
        more = f" and {len(held_out) - PUBLISHERS_NAMED:,} more" * (len(held_out) > PUBLISHERS_NAMED)
        log.notes.append(f"Held out for {name}: {', '.join(held_out[:PUBLISHERS_NAMED])}{more}.")
    return parts


def _imports(rows: pd.DataFrame, publishers: NDArray[np.int64]) -> NDArray[np.int64]:
    """Whole sources, joined by any publisher that they share. Holding these out is the stricter test."""
    sources = pd.factorize(rows["source"], sort=True)[0]
    families = Families(2 * len(rows))
    families.join(sources, publishers + len(rows))
    return pd.factorize(families.leaders()[sources], sort=True)[0]


def _parts_so_far(homes: "pd.Series[float]", units: NDArray[np.int64]) -> NDArray[np.int64]:
    """Where a correction gave a publisher rows in several parts, it belongs to the part that has most."""
    given = np.full(units.max() + 1, -1)
    counted = pd.DataFrame({"unit": units, "home": homes}).value_counts().sort_index().reset_index()
    most = counted.sort_values("count", ascending=False, kind="stable").drop_duplicates("unit")
    given[most["unit"]] = most["home"]
    return given


def _deal(
    units: NDArray[np.float64],
    given: NDArray[np.int64],
    shares: NDArray[np.float64],
    is_count: NDArray[np.bool_],
    seed: int,
) -> NDArray[np.int64]:
    """A part for each unit (a line of its share of each class): the best of several greedy deals.

    `given` holds the part of each unit that already has one, and -1 for the others.
    """

    def costs(held: NDArray[np.float64]) -> NDArray[np.float64]:
        off = (held - shares[:, None]) ** 2 / shares[:, None]
        short = is_count[:, None] * (shares[:, None] - held).clip(0) / shares[:, None]
        summed: NDArray[np.float64] = (off + COST_OF_A_MISSING_CLASS * ((held == 0) + short / 10)).sum(axis=1)
        return summed

    random = np.random.default_rng(seed)
    deals = []
    for _ in range(max(1, min(ORDERS_TRIED, 20_000 // len(units)))):
        held = np.array([units[given == part].sum(axis=0) for part in range(len(shares))])
        homes = given.copy()
        order = np.argsort(-units.sum(axis=1) * random.lognormal(size=len(units)), kind="stable")
        for unit in order[given[order] < 0]:
            homes[unit] = np.argmin(costs(held + units[unit]) - costs(held))
            held[homes[unit]] += units[unit]
        deals.append((costs(held).sum(), homes))
    return min(deals, key=lambda deal: deal[0])[1]
