"""Dividing by time. No day is divided, and all classes are cut at the same days."""

from typing import Any

import pandas as pd

from curate.curation.splitting.continuing import Earlier
from curate.curation.splitting.rows import BuildLog, Parts, Sizes, class_counts, in_words
from curate.schemas import left_out
from curate.schemas.errors import UsageError
from curate.schemas.splits import SplitSettings


def by_time(
    rows: pd.DataFrame,
    sizes: Sizes,
    classes: list[str],
    settings: SplitSettings,
    earlier: Earlier,
    log: BuildLog,
) -> Parts:
    rows = dated = log.without(rows, rows["published"].isna(), left_out.NO_DATE)
    counts = class_counts(rows, classes)
    if settings.target == "label" and not counts.all():
        raise UsageError(
            f"--by time needs dates in each class, and the dated rows are {in_words(counts)}. "
            "Import them with a date column, or use --by random."
        )
    usable = counts.min() * len(classes) if settings.equal_classes else counts.sum()
    days, parts = _known_days(rows, settings, earlier), {}
    for name, size in sizes.items():
        wanted = max(1, round(size * usable)) if size < 1 else size
        log.first_days[name] = days.get(name) or _first_day(rows, wanted, classes, settings)
        drawn = rows["published"] >= log.first_days[name]
        parts[name], rows = rows[drawn], rows[~drawn]
    parts["train"] = rows
    for name, part in parts.items():
        if part.empty or (settings.target == "label" and not class_counts(part, classes).all()):
            spans = dated.groupby("target")["published"].agg(["size", "min", "max"]).head(8).itertuples()
            periods = (f"{count:,} {target} from {first} to {last}" for target, count, first, last in spans)
            cause = f"--cutoff {settings.cutoff} does not fall" if settings.cutoff else "too few days fall"
            raise UsageError(
                f"--by time leaves {name} with {in_words(class_counts(part, classes))}: {cause} inside the "
                f"period of every class ({'; '.join(periods)}). Choose a day with --cutoff, collect each "
                "class over the same period, or use --by random."
            )
    if "test" in days and not settings.cutoff and (parts.get("test", rows[:0])["seniority"] == 2).any():
        log.notes.append(
            f"Rows from {days['test']} on are test rows, as before. To train on later days, give --fresh."
        )
    return parts


def _known_days(rows: pd.DataFrame, settings: SplitSettings, earlier: Earlier) -> dict[str, str]:
    days: dict[Any, str] = {}
    if earlier.last and "train" not in earlier.released:
        # Splits of format 1 did not record their days.
        days = earlier.last.first_days or rows.groupby("home")["published"].min().to_dict()
    return {**days, "test": str(settings.cutoff)} if settings.cutoff else days


def _first_day(rows: pd.DataFrame, wanted: float, classes: list[str], settings: SplitSettings) -> str:
    """The latest day from which on there are enough rows."""
    by_day = pd.crosstab(rows["published"], rows["target"]).reindex(columns=classes, fill_value=0)
    since = by_day.iloc[::-1].cumsum()
    enough = (since.min(axis=1) * len(classes) if settings.equal_classes else since.sum(axis=1)) >= wanted
    return str(enough.idxmax()) if enough.any() else ""
