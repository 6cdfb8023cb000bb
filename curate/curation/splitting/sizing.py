"""Cutting each part to the size and the balance that were asked for."""

import pandas as pd

from curate.curation.splitting.choosing import by_seniority, resembling, spread
from curate.curation.splitting.continuing import Earlier
from curate.curation.splitting.drawing import apportion
from curate.curation.splitting.rows import BuildLog, Parts, class_counts, in_words
from curate.schemas import left_out
from curate.schemas.errors import UsageError
from curate.schemas.splits import SplitSettings

LEAST_BALANCE = 0.8
"""Old rows stay in unequal classes until the smallest class is under this share of the largest."""
MOST_UNNOTICED = 10
"""In one small part, a few corrected labels can reach that share. So many missing rows do not count."""


def cut_to_size(
    parts: Parts, pool: "pd.Series[int]", settings: SplitSettings, earlier: Earlier, log: BuildLog
) -> Parts:
    """`pool` counts the rows of each class that the parts were drawn from."""
    classes = list(pool.index)
    staying = {name: class_counts(part[part["stays"]], classes) for name, part in parts.items()}
    are_all_lopsided = pool.min() < LEAST_BALANCE * pd.DataFrame(staying).sum(axis=1).max()
    for name, part in parts.items():
        fewest, most = class_counts(part, classes).min(), staying[name].max()
        is_lopsided = fewest < min(LEAST_BALANCE * most, most - MOST_UNNOTICED)
        if earlier.is_rebalanced or (settings.equal_classes and (is_lopsided or are_all_lopsided)):
            staying[name] *= 0
    is_as_before = _is_as_before(parts, staying, settings, earlier)
    reason = left_out.SURPLUS_CLASS if settings.equal_classes else left_out.SURPLUS_SIZE
    cut = {}
    for name, part in parts.items():
        counts = class_counts(part, classes)
        quota = staying[name] if is_as_before else _quota(name, counts, staying[name], pool, settings)
        kept = part.index if counts.equals(quota) else _chosen(part, quota, settings)
        cut[name] = log.without(part, ~part.index.isin(kept), reason)
    return cut


def _is_as_before(
    parts: Parts, staying: dict[str, "pd.Series[int]"], settings: SplitSettings, earlier: Earlier
) -> bool:
    """Dealing the same spare rows once more could pair a few, and make a new version out of no change."""
    return earlier.last is not None and all(
        name in earlier.last.files
        and staying[name][staying[name] > 0].to_dict() == earlier.last.files[name].labels
        and (part["stays"] | earlier.was_surplus(part)).all()
        and (settings.equal_classes, settings.sizes)
        == (earlier.last.settings.equal_classes, earlier.last.settings.sizes)
        for name, part in parts.items()
    )


def _quota(
    name: str,
    counts: "pd.Series[int]",
    staying: "pd.Series[int]",
    pool: "pd.Series[int]",
    settings: SplitSettings,
) -> "pd.Series[int]":
    equal, size = settings.equal_classes, settings.sizes.get(name, 0)
    if size < 1:
        quota = pd.Series(counts.min(), counts.index) if equal else counts
        shares = [share for share in settings.sizes.values() if share < 1]
        if name == "train" and len(shares) == 3 and sum(shares) < 1 - 1e-9:
            usable = pool.clip(upper=pool.min()) if equal else pool
            quota = quota.clip(upper=(size * usable).round().astype("int64"))
    elif equal:
        quota = apportion(int(size), counts, equal, f"--{name}-size")
    else:
        quota = staying + apportion(max(0, int(size) - staying.sum()), counts - staying, equal, "")
    if staying.any():
        quota, least = quota.clip(lower=staying.max() if equal else staying).clip(upper=counts), 1.0
    else:
        least = max(1, size)
    needs_all = equal or settings.target == "label"
    if (counts < quota).any() or quota.sum() < least or (needs_all and not quota.all()):
        asked = f"{size:,.0f} rows{' in equal classes' * equal}" if size >= 1 else "rows of each class"
        raise UsageError(
            f"{name} needs {asked}, and whole groups give it {in_words(counts)}, out of {in_words(pool)}. "
            "Ask for other sizes, or crawl or import more rows."
        )
    return quota


def _chosen(part: pd.DataFrame, quota: "pd.Series[int]", settings: SplitSettings) -> pd.Index:
    members = {target: part[part["target"] == target] for target in quota.index}
    if not settings.equal_classes:
        first = ["seniority", "shuffle_key"]
        kept: list[pd.DataFrame] = [rows.nsmallest(quota[target], first) for target, rows in members.items()]
        return pd.concat(kept).index
    smallest = min(members, key=lambda target: len(members[target]))
    models = by_seniority(members.pop(smallest), quota[smallest], spread)

    def like_the_models(rows: pd.DataFrame, count: int) -> pd.DataFrame:
        # The newest models have no counterpart yet.
        alike = resembling(rows, models.tail(count), settings.match)
        return pd.concat([alike, spread(rows.drop(alike.index), count - len(alike))])

    others = [by_seniority(rows, quota[target], like_the_models) for target, rows in members.items()]
    return pd.concat([models, *others]).index
