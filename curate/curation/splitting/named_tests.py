"""Test sets that the user named, pinned or kept. They depend on neither the training pool nor balancing."""

import pandas as pd
import regex

from curate.curation.splitting.choosing import resembling, spread
from curate.curation.splitting.drawing import FEWEST_IN_A_LARGE_GROUP, apportion, draw
from curate.curation.splitting.rows import BuildLog, Parts, class_counts, in_pool, in_words
from curate.schemas.errors import UsageError
from curate.schemas.splits import SplitSettings
from curate.store.splits import read_manifest, read_split
from curate.store.workspace import Workspace


def named_tests(
    workspace: Workspace,
    rows: pd.DataFrame,
    disputed: "pd.Series[bool]",
    settings: SplitSettings,
    log: BuildLog,
) -> Parts:
    """The test parts, before any missing class is supplied."""
    parts, named_before = _kept(workspace, rows, settings, log)
    named = settings.named_tests
    draws_its_own = settings.test_size is not None and "test" not in parts
    alone = len(named) == 1 and not draws_its_own and ("test" not in parts or named_before == list(named))

    def add(part: str, members: pd.DataFrame) -> None:
        parts[part] = rows.loc[members.index.union(parts[part].index)] if part in parts else members

    is_pinned = (rows["pinned_split"] == "test") & ~rows["source"].isin(named)
    pool = in_pool(rows, settings)
    # Published training rows bring the published test rows, even if --from names only the first.
    if named or not (pool & (rows["pinned_split"] == "train")).any() or (pool & is_pinned).any():
        is_pinned &= pool
    for source, members in rows[is_pinned].groupby("source"):
        add(_part_name(str(source)) if named or draws_its_own else "test", members)
    for source, count in sorted(named.items(), key=lambda item: item[1] is not None):
        part, members = "test" if alone else _part_name(source), rows[rows["source"] == source]
        if members.empty:
            raise UsageError(
                f"--test-from {source}: none of its rows has a settled {settings.target}. "
                "Label them with `curate annotate start`, or import them with their labels."
            )
        if count is None:
            for_training = members["pinned_split"].isin(["train", "val"])
            add(part, members if for_training.all() else members[~for_training])
        elif published := (members["pinned_split"] == "test").sum():
            raise UsageError(
                f"{source} has {published:,} rows pinned as test rows, and none of them may be dropped. "
                f"Use --test-from {source} without a count."
            )
        elif part not in parts:
            free = unclaimed(rows[~disputed], parts)
            add(part, _some(free[free["source"] == source], count, settings, f"--test-from {source}"))
    return parts


def unclaimed(rows: pd.DataFrame, parts: Parts) -> pd.DataFrame:
    """Distinct texts that share no group with these parts or with a pinned row."""
    claimed = pd.concat(
        [rows["group"][rows["pinned_split"].notna()], *(part["group"] for part in parts.values())]
    )
    return rows[~rows["group"].isin(claimed)].drop_duplicates("text_key")


def with_missing_classes(
    name: str,
    part: pd.DataFrame,
    spare: pd.DataFrame,
    classes: list[str],
    settings: SplitSettings,
    log: BuildLog,
) -> pd.DataFrame:
    """A part of one class, with as many spare rows of each other class."""
    if part["target"].nunique() != 1:
        return part
    added, group_sizes = [], spare["group"].value_counts()
    for missing in sorted(set(classes) - set(part["target"])):
        offered = spare[spare["target"] == missing].drop_duplicates("group")
        if (same_language := offered["lang"].isin(part["lang"].unique())).any():
            offered = offered[same_language]
        count = len(part) if settings.equal_classes else min(len(part), len(offered) // 2)
        if not 0 < count < len(offered) and (settings.equal_classes or settings.target == "label"):
            raise UsageError(
                f"{name} holds {len(part):,} {part['target'].iloc[0]} rows and no {missing} one, and only "
                f"{len(offered):,} unused {missing} rows are there to match them and to train on. "
                f"Crawl or import more {missing} rows."
            )
        # Each row that is taken costs training all its copies.
        has_few_copies = offered["group"].map(group_sizes) < FEWEST_IN_A_LARGE_GROUP
        if has_few_copies.sum() >= count:
            offered = offered[has_few_copies]
        added.append(resembling(offered, spread(part, count), settings.match))
        spare = spare[~spare["group"].isin(added[-1]["group"])]
        log.notes.append(f"{name} had no {missing} row, so {count:,} unused ones were added.")
    return pd.concat([part, *added])


def _kept(
    workspace: Workspace, rows: pd.DataFrame, settings: SplitSettings, log: BuildLog
) -> tuple[Parts, list[str]]:
    if not (older := settings.name if settings.keep_test else settings.tests_of):
        return {}, []
    manifest, parts = read_manifest(workspace, older), {}
    for part in manifest.test_parts:
        ids = read_split(workspace, older, part, ["id"])["id"]
        kept = rows[rows["id"].isin(ids)]
        if kept.empty:
            raise UsageError(
                f"No row of {part} in the splits {older!r} can still be used. Build new test rows."
            )
        if gone := len(ids) - len(kept):
            log.notes.append(
                f"{gone:,} rows of the older {part} have been dropped or have no settled label now."
            )
        parts[part] = kept
    return parts, sorted(name.partition("=")[0] for name in manifest.settings.get("test_from", []))


def _some(rows: pd.DataFrame, count: int, settings: SplitSettings, option: str) -> pd.DataFrame:
    counts = class_counts(rows, sorted(rows["target"].unique()))
    quota = apportion(count, counts, settings.equal_classes, option) if len(rows) else counts
    if len(rows) < count or (counts < quota).any():
        raise UsageError(
            f"{option} asks for {count:,} rows, and it has {in_words(counts) or 'none'} "
            "that are distinct and not pinned. Ask for fewer."
        )
    drawn = rows[draw(rows, quota, quota)]
    return pd.concat([spread(members, quota[str(name)]) for name, members in drawn.groupby("target")])


def _part_name(source: str) -> str:
    return "test-" + str(regex.sub(r"[^\p{L}\p{M}\p{N}. -]", "_", source))
