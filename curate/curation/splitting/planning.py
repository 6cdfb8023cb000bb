"""From grouped rows to the rows of each part. No text is read here."""

import pandas as pd

from curate.curation.splitting.choosing import resembling, spread
from curate.curation.splitting.dividing import Sizes, divide
from curate.curation.splitting.drawing import apportion
from curate.curation.splitting.grouping import Grouped
from curate.curation.splitting.named_tests import named_tests, unclaimed, with_missing_classes
from curate.curation.splitting.rows import BuildLog, Parts, class_counts, in_pool, in_words
from curate.schemas import left_out
from curate.schemas.errors import UsageError
from curate.schemas.labels import AUTHENTIC, FAKE, LABELS
from curate.schemas.splits import SplitSettings
from curate.store.workspace import Workspace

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


def plan(workspace: Workspace, grouped: Grouped, settings: SplitSettings, log: BuildLog) -> Parts:
    rows = grouped.rows.assign(group_key=grouped.rows["shuffle_key"][grouped.rows["group"]].to_numpy())
    disputed = is_disputed(grouped, settings)
    tests = named_tests(workspace, rows, disputed, settings, log)
    is_test = rows.index.isin([index for part in tests.values() for index in part.index])
    rows = log.without(rows[~is_test], disputed[~is_test], left_out.OPPOSITE_COPIES)
    classes = _classes(rows[in_pool(rows, settings)], settings, log)
    for name in sorted(tests):
        tests[name] = with_missing_classes(name, tests[name], unclaimed(rows, tests), classes, settings, log)
        rows = rows.drop(tests[name].index, errors="ignore")
        _note_unequal(name, tests[name], classes, settings, log)
    _note_shared_groups(tests, log)
    rows = log.without(rows, ~in_pool(rows, settings), left_out.OTHER_SOURCE)
    for part in tests.values():
        rows = log.without(rows, rows["group"].isin(part["group"]), left_out.NEAR_TEST)
    pinned, free = _pinned(rows, classes, settings, log)
    _check_matching(rows, classes, settings)
    sizes = _sizes(settings, tests, pinned, free, classes, log)
    parts = divide(free, sizes, classes, settings, log)
    for name, members in pinned.items():
        parts[name] = pd.concat([members, parts[name]]) if name in parts else members
    counts = class_counts(rows, classes)
    parts = {name: _cut_to_size(name, part, counts, settings, log) for name, part in parts.items()}
    return {"val": rows.iloc[:0], **parts, **tests}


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
        val, rows = rows[is_val], rows[~is_val]
        spare = unclaimed(rows, {"val": val})
        pinned["val"] = with_missing_classes("val", val, spare, classes, settings, log)
        rows = rows.drop(pinned["val"].index, errors="ignore")
        rows = log.without(rows, rows["group"].isin(pinned["val"]["group"]), left_out.NEAR_VALIDATION)
    is_train = rows["pinned_split"] == "train"
    # With --by time, the first to be published is the one to keep.
    ranked = rows.assign(movable=~is_train).sort_values(["movable", "published"], kind="stable")
    repeats = ranked["text_key"].duplicated().reindex(rows.index) & ~is_train
    rows = log.without(rows, repeats, left_out.REPEATED_TEXT)
    stays = rows["group"].isin(rows["group"][rows["pinned_split"] == "train"])
    if stays.any():
        pinned["train"] = rows[stays]
    return pinned, rows[~stays]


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
    wanted = ["test"] * (not tests or ("test" in given and "test" not in tests))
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


def _cut_to_size(
    name: str, part: pd.DataFrame, pool: "pd.Series[int]", settings: SplitSettings, log: BuildLog
) -> pd.DataFrame:
    classes, equal = list(pool.index), settings.equal_classes
    counts, size = class_counts(part, classes), settings.sizes.get(name, 0)
    if size >= 1:
        quota = apportion(int(size), counts, equal, f"--{name}-size")
    else:
        quota = pd.Series(counts.min(), classes) if equal else counts
        shares = [share for share in settings.sizes.values() if share < 1]
        if name == "train" and len(shares) == 3 and sum(shares) < 1 - 1e-9:
            quota = quota.clip(
                upper=(size * (pool.clip(upper=pool.min()) if equal else pool)).round().astype("int64")
            )
    needs_all = equal or settings.target == "label"
    if (counts < quota).any() or quota.sum() < max(1, size) or (needs_all and not quota.all()):
        asked = f"{size:,.0f} rows{' in equal classes' * equal}" if size >= 1 else "rows of each class"
        raise UsageError(
            f"{name} needs {asked}, and whole groups give it {in_words(counts)}, out of {in_words(pool)}. "
            "Ask for other sizes, or crawl or import more rows."
        )
    if (counts == quota).all():
        return part
    members = {target: part[part["target"] == target] for target in classes}
    if equal:
        models = spread(members.pop(str(counts.idxmin())), quota.min())
        kept = [models, *(resembling(others, models, settings.match) for others in members.values())]
    else:
        kept = [others.nsmallest(quota[target], "shuffle_key") for target, others in members.items()]
    is_surplus = ~part.index.isin(pd.concat(kept).index)
    return log.without(part, is_surplus, left_out.SURPLUS_CLASS if equal else left_out.SURPLUS_SIZE)


def _check_matching(rows: pd.DataFrame, classes: list[str], settings: SplitSettings) -> None:
    for name, column in (("topic", "topic"), ("date", "published")):
        if name in settings.match and not (counts := class_counts(rows[rows[column].notna()], classes)).all():
            raise UsageError(
                f"--match {name} needs a {name} in each class, and the rows that have one are "
                f"{in_words(counts)}. Import them with a {name} column, or match on something else."
            )


def _note_unequal(
    name: str, part: pd.DataFrame, classes: list[str], settings: SplitSettings, log: BuildLog
) -> None:
    if settings.equal_classes and (counts := class_counts(part, classes)).nunique() > 1:
        log.notes.append(f"{name} stays as it was given, with unequal classes: {in_words(counts)}.")


def _note_shared_groups(tests: Parts, log: BuildLog) -> None:
    if len(tests) > 1:
        groups = pd.concat([part["group"].drop_duplicates() for part in tests.values()])
        if shared := groups[groups.duplicated()].nunique():
            log.notes.append(
                f"{shared:,} stories are in more than one test set. None is in training or validation."
            )
