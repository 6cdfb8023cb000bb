"""From grouped rows to the rows of each part. No text is read here."""

import pandas as pd

from curate.curation.splitting.continuing import Earlier, KeptTests
from curate.curation.splitting.dividing import divide
from curate.curation.splitting.grouping import Grouped
from curate.curation.splitting.named_tests import named_tests, unclaimed, with_missing_classes
from curate.curation.splitting.rows import BuildLog, Parts, Sizes, class_counts, in_pool, in_words
from curate.curation.splitting.sizing import cut_to_size
from curate.schemas import left_out
from curate.schemas.errors import UsageError
from curate.schemas.labels import AUTHENTIC, FAKE, LABELS
from curate.schemas.splits import Manifest, SplitSettings

DEFAULT_SHARE = 0.15
SETTLE_COPIES = (
    "See the copies with `curate dedup --list`, and settle them with `curate annotate adjudicate`."
)
WHERE_TO_GET = {
    FAKE: "Crawl a fact-checker (`curate sources` lists them), "
    "or import fakes (`curate import FILE --as NAME --all fake`).",
    AUTHENTIC: "Crawl a newspaper (`curate sources` lists them), "
    "or import one's articles (`curate import FILE --as NAME --all authentic`).",
}


def plan(
    grouped: Grouped, settings: SplitSettings, earlier: Earlier, kept: KeptTests | None, log: BuildLog
) -> Parts:
    """Rows leave their part for another only if the request cannot be met otherwise."""
    for attempt in (earlier, earlier.releasing("train"), earlier.releasing("train", "val")):
        trial = BuildLog([*log.left_out], [*log.notes])
        try:
            parts = _plan(grouped, settings, attempt, kept, trial)
        except UsageError as error:
            if not earlier.last:
                raise
            failure = error
            continue
        log.left_out, log.notes, log.first_days = trial.left_out, trial.notes, trial.first_days
        return parts
    # If a fresh draw fails too, its message names the real cause.
    _plan(grouped, settings, Earlier(), kept, log)
    advice = " Or give --fresh, which draws all rows anew and may train on earlier test rows."
    raise UsageError(f"{failure}{advice * (not settings.keep_test)}") from failure


def _plan(
    grouped: Grouped, settings: SplitSettings, earlier: Earlier, kept: KeptTests | None, log: BuildLog
) -> Parts:
    rows = earlier.marked(grouped.rows)
    rows["group_key"] = rows["shuffle_key"][rows["group"]].to_numpy()
    disputed = is_disputed(grouped, settings)
    tests = named_tests(rows, disputed, kept, settings, log)
    is_test = rows.index.isin([index for part in tests.values() for index in part.index])
    rows = log.without(rows[~is_test], disputed[~is_test], left_out.OPPOSITE_COPIES)
    classes = _classes(rows[in_pool(rows, settings)], settings, log)
    for name in sorted(tests):
        if not (kept and name in kept.ids and len(tests[name]) <= len(kept.ids[name])):
            tests[name] = with_missing_classes(
                name, tests[name], unclaimed(rows, tests), classes, settings, log
            )
            rows = rows.drop(tests[name].index, errors="ignore")
    _note_shared_groups(tests, log)
    rows = log.without(rows, ~in_pool(rows, settings), left_out.OTHER_SOURCE)
    for part in tests.values():
        rows = log.without(rows, rows["group"].isin(part["group"]), left_out.NEAR_TEST)
    if kept and "test" in tests:
        rows = log.without(
            rows, _is_held_out(rows, tests["test"], kept.manifest, settings, log), left_out.HELD_OUT
        )
    pinned, free = _pinned(_in_one_part_a_group(rows, log), classes, settings, log)
    _check_matching(rows, classes, settings)
    sizes = _sizes(settings, tests, pinned, free, classes, log)
    parts = divide(free, sizes, classes, settings, earlier, log)
    for name, members in pinned.items():
        parts[name] = pd.concat([members, parts[name]]) if name in parts else members
    tested_groups = rows["group"][rows["was_tested"]]
    for name in sorted(parts.keys() - {"test"}):
        part = log.without(parts[name], parts[name]["was_tested"], left_out.FORMER_TEST)
        parts[name] = log.without(part, part["group"].isin(tested_groups), left_out.NEAR_TEST)
    parts = cut_to_size(parts, class_counts(rows, classes), settings, earlier, log) | tests
    _note_unmet(parts, tests, classes, settings, log)
    return {"val": rows[:0], **parts}


def _is_held_out(
    rows: pd.DataFrame, test: pd.DataFrame, origin: Manifest, settings: SplitSettings, log: BuildLog
) -> "pd.Series[bool]":
    """A kept test set stays one of unseen publishers, or of later days."""
    if settings.by == "random" or origin.settings.by != settings.by or origin.settings.test_from:
        return pd.Series(False, rows.index)
    if settings.by == "time":
        log.first_days["test"] = origin.first_days.get("test", test["published"].dropna().min())
        return rows["published"] >= log.first_days["test"]
    return rows["publisher"].isin(test["publisher"])


def _in_one_part_a_group(rows: pd.DataFrame, log: BuildLog) -> pd.DataFrame:
    """A new row or a correction can join stories of different parts. The held-out rows then stay."""
    for part, reason in (("test", left_out.NEAR_TEST), ("val", left_out.NEAR_VALIDATION)):
        place = rows["home"].fillna(rows["pinned_split"])
        rows = log.without(
            rows, rows["group"].isin(rows["group"][place == part]) & (place.fillna(part) != part), reason
        )
    return rows


def is_disputed(grouped: Grouped, settings: SplitSettings) -> "pd.Series[bool]":
    if settings.target == "label":
        return grouped.rows["id"].isin(list(grouped.opposites))
    return grouped.rows.groupby("text_key")["target"].transform("nunique") > 1


def _classes(pool: pd.DataFrame, settings: SplitSettings, log: BuildLog) -> list[str]:
    classes: list[str] = sorted(LABELS if settings.target == "label" else pool["target"].unique())
    counts = class_counts(pool, classes)
    if len(classes) > 1 and counts.all():
        return classes
    reasons = "; ".join(
        f"{count:,} {left_out.explain(code, settings.target)}" for code, count in log.counts().items()
    )
    where = "besides the test rows" if settings.test_from else "ready"
    found = f"{in_words(counts) or 'none'} {where}{' in the sources of --from' * bool(settings.train_from)}"
    found += f" (left out: {reasons})" * bool(reasons)
    if settings.target != "label":
        raise UsageError(
            f"Splits need two values of {settings.target}, and there are {found}. Choose another --target."
        )
    steps = [SETTLE_COPIES] * (left_out.OPPOSITE_COPIES in log.counts())
    steps += [WHERE_TO_GET[label] for label in LABELS if not counts[label]]
    steps += ["Or label rows with `curate annotate start`."] * (left_out.NO_CLASS in log.counts())
    raise UsageError(f"Splits need both classes, and there are {found}. {' '.join(steps)}")


def _pinned(
    rows: pd.DataFrame, classes: list[str], settings: SplitSettings, log: BuildLog
) -> tuple[Parts, pd.DataFrame]:
    """The parts that imports pinned, and the rows that are free to move."""
    pinned = {}
    if (is_val := rows["pinned_split"] == "val").any():
        val = rows[is_val | (rows["home"] == "val")]
        filled = with_missing_classes("val", val, unclaimed(rows, {"val": val}), classes, settings, log)
        # Rows that were drawn for --val-size count towards that size again.
        pinned["val"] = filled.drop(val.index.difference(rows.index[is_val]) if settings.val_size else [])
        rows = rows.drop(pinned["val"].index, errors="ignore")
        rows = log.without(rows, rows["group"].isin(pinned["val"]["group"]), left_out.NEAR_VALIDATION)
    is_train = rows["pinned_split"] == "train"
    # With --by time, the first to be published is the one to keep.
    ranked = rows.assign(movable=~is_train).sort_values(["movable", "seniority", "published"], kind="stable")
    repeats = ranked["text_key"].duplicated().reindex(rows.index) & ~is_train
    rows = log.without(rows, repeats, left_out.REPEATED_TEXT)
    with_pinned = rows["group"].isin(rows["group"][rows["pinned_split"] == "train"])
    if with_pinned.any():
        pinned["train"] = rows[with_pinned]
    return pinned, rows[~with_pinned]


def _sizes(
    settings: SplitSettings,
    tests: Parts,
    pinned: Parts,
    free: pd.DataFrame,
    classes: list[str],
    log: BuildLog,
) -> Sizes:
    """What to draw for test and validation. A part that was published is added to only on request."""
    given = settings.sizes
    is_asked_for = "test" in given or settings.cutoff is not None or "test" in set(free["home"])
    wanted = ["test"] * (not tests or (is_asked_for and "test" not in tests))
    wanted += ["val"] * ("val" not in pinned or "val" in given)
    groups = class_counts(free.drop_duplicates(["group", "target"]), classes)
    too_few = groups[groups <= len(wanted)]
    if "train" in pinned and wanted == ["val"] and "val" not in given and len(too_few):
        log.notes.append(
            "Validation is empty, since the training rows are pinned. Import some with --split val."
        )
        return {}
    unsized = [name for name in wanted if name not in given]
    share = DEFAULT_SHARE
    if unsized and given.get("train", 1) < 1:
        share = (1 - sum(size for size in given.values() if size < 1)) / len(unsized)
    sizes = {name: size for name in wanted if (size := given.get(name, share)) > 1e-9}
    if not tests and "test" not in sizes:
        raise UsageError("The shares of train and validation leave no rows to test on. Lower one of them.")
    too_few = groups[groups <= len(sizes)]
    if sizes and len(too_few):
        if settings.target == "label" or settings.equal_classes or len(too_few) == len(classes):
            raise UsageError(_too_few_stories(too_few, free, list(sizes), bool(pinned)))
        log.notes.append(f"Too few stories to test on, so in training only: {in_words(too_few)}.")
    return sizes


def _too_few_stories(stories: "pd.Series[int]", free: pd.DataFrame, drawn: list[str], pinned: bool) -> str:
    rows = class_counts(free, list(stories.index))
    message = (
        f"Each class needs at least {len(drawn) + 1} different stories{' that are not pinned' * pinned}, "
        f"one for each split, and there are {in_words(stories)}. "
    )
    if (rows > stories).any():
        message += (
            f"Their rows ({in_words(rows)}) are near-copies of one another, which stay in one split: see "
            "`curate dedup --list`, and raise its --threshold if they are different stories. "
        )
    if pinned:
        return (
            message + f"Import rows with --split {drawn[0]}, or import the pinned ones again without --split."
        )
    return message + "Crawl or import more rows."


def _check_matching(rows: pd.DataFrame, classes: list[str], settings: SplitSettings) -> None:
    for name, column in (("topic", "topic"), ("date", "published")):
        if name in settings.match and not (counts := class_counts(rows[rows[column].notna()], classes)).all():
            raise UsageError(
                f"--match {name} needs a {name} in each class, and the rows that have one are "
                f"{in_words(counts)}. Import them with a {name} column, or match on something else."
            )


def _note_unmet(
    parts: Parts, tests: Parts, classes: list[str], settings: SplitSettings, log: BuildLog
) -> None:
    for name, part in sorted(parts.items()):
        counts, size = class_counts(part, classes), settings.sizes.get(name, 0)
        if settings.equal_classes and counts.nunique() > 1:
            why = "it stays as it was given" if name in tests else "no row leaves it, and too few are spare"
            log.notes.append(f"{name} has unequal classes ({in_words(counts)}): {why}.")
        elif size >= 1 and len(part) != size and name not in tests:
            log.notes.append(
                f"{name} has {len(part):,} rows and not {size:,.0f}, since rows keep their part."
            )


def _note_shared_groups(tests: Parts, log: BuildLog) -> None:
    if len(tests) > 1:
        groups = pd.concat([part["group"].drop_duplicates() for part in tests.values()])
        if shared := groups[groups.duplicated()].nunique():
            log.notes.append(
                f"{shared:,} stories are in more than one test set. None is in training or validation."
            )
