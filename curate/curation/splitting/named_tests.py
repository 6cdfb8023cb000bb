"""Test sets that the user named, pinned or kept. They depend on neither the training pool nor balancing."""

import pandas as pd
import regex

from curate.console.wording import counted
from curate.curation.splitting.choosing import by_seniority, resembling, spread
from curate.curation.splitting.continuing import KeptTests
from curate.curation.splitting.drawing import FEWEST_IN_A_LARGE_GROUP, apportion, draw, in_large_group
from curate.curation.splitting.rows import BuildLog, Parts, class_counts, in_pool, in_words
from curate.schemas.errors import UsageError
from curate.schemas.splits import SplitSettings


def named_tests(
    rows: pd.DataFrame,
    disputed: "pd.Series[bool]",
    kept: KeptTests | None,
    settings: SplitSettings,
    log: BuildLog,
) -> Parts:
    """The test parts, before any missing class is supplied."""
    parts = _kept(rows, kept, log) if kept else {}
    named = settings.named_tests
    was_drawn = rows["pinned_split"][rows["home"] == "test"].isna()
    is_asked_for = settings.test_size is not None or settings.cutoff is not None
    draws_its_own = "test" not in parts and (
        is_asked_for or (not named and was_drawn.any() and was_drawn.all())
    )
    named_before = list(kept.manifest.settings.named_tests) if kept else []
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
            old = members[(members["home"] == part) & ~disputed[members.index]]
            free = free[(free["source"] == source) & ~free["group"].isin(old["group"])]
            add(part, _some(free, old, count, settings, f"--test-from {source}"))
    # What supplied a missing class before does so still, and a test set that is no longer named remains.
    claimed = [index for members in parts.values() for index in members.index]
    for home, members in rows[~disputed].drop(claimed, errors="ignore").groupby("home"):
        if home in parts or str(home).startswith("test-"):
            add(str(home), members)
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
    """A part of one class, with as many rows of each other class. Rows with no other home are taken first."""
    own = part[(part["pinned_split"].notna() | part["source"].isin(settings.named_tests))]
    own = own if part["stays"].any() and len(own) else part
    if own["target"].nunique() != 1:
        return part
    newest_first = own.assign(seniority=-own["seniority"])

    def like_the_newest(rows: pd.DataFrame, count: int) -> pd.DataFrame:
        return resembling(rows, by_seniority(newest_first, count, spread), settings.match)

    added, group_sizes = [], spare["group"].value_counts()
    for missing in sorted(set(classes) - set(own["target"])):
        had = int((part["target"] == missing).sum())
        offered = _offered(spare[spare["target"] == missing], name, may_move=not had)
        if (same_language := offered["lang"].isin(own["lang"].unique())).any():
            offered = offered[same_language]
        count = min(len(own) - had, len(offered) // (1 if settings.equal_classes else 2))
        if had and count <= 0:
            continue
        is_short = not 0 < count < len(offered) or (settings.equal_classes and count < len(own))
        if not had and is_short and (settings.equal_classes or settings.target == "label"):
            raise UsageError(
                f"{name} holds {len(own):,} {own['target'].iloc[0]} rows and no {missing} one, and only "
                f"{len(offered):,} unused {missing} rows are there to match them and to train on. "
                f"Crawl or import more {missing} rows."
            )
        # Each row that is taken costs training all its copies.
        has_few_copies = offered["group"].map(group_sizes) < FEWEST_IN_A_LARGE_GROUP
        if has_few_copies.sum() >= count:
            offered = offered[has_few_copies]
        added.append(by_seniority(offered, count, like_the_newest))
        spare = spare[~spare["group"].isin(added[-1]["group"])]
        log.notes.append(f"{name} lacked {missing} rows, so {count:,} unused ones were added.")
    return pd.concat([part, *added])


def _offered(rows: pd.DataFrame, name: str, *, may_move: bool) -> pd.DataFrame:
    """One row a story. `seniority` is the order of taking: former test rows, unused rows, then the others."""
    if name == "val":
        rows = rows[~rows["was_tested"]]
    has_home = rows["home"].notna().groupby(rows["group"]).transform("any")
    rows = rows.assign(seniority=1 - rows["was_tested"].astype(int) + has_home.astype(int))
    return (rows if may_move else rows[~has_home]).drop_duplicates("group")


def _kept(rows: pd.DataFrame, kept: KeptTests, log: BuildLog) -> Parts:
    parts = {}
    for part, ids in kept.ids.items():
        parts[part] = rows[rows["id"].isin(ids)]
        if parts[part].empty:
            raise UsageError(
                f"No row of {part} in {kept.manifest.version_name} can still be used. Build new test rows."
            )
        if gone := len(ids) - len(parts[part]):
            log.notes.append(
                f"{counted(gone, 'row')} of {part} in {kept.manifest.version_name} cannot be used now. "
                "left-out.csv says why."
            )
    return parts


def _some(
    rows: pd.DataFrame, old: pd.DataFrame, count: int, settings: SplitSettings, option: str
) -> pd.DataFrame:
    """`old` rows were drawn for an earlier version. They stay, and unused rows make up the count."""
    if len(old):
        unused = _offered(rows[rows["target"].isin(old["target"])], "test", may_move=False)
        return pd.concat([old, spread(unused, max(0, count - len(old)))])
    counts = class_counts(rows, sorted(rows["target"].unique()))
    quota = apportion(count, counts, settings.equal_classes, option) if len(rows) else counts
    if len(rows) < count or (counts < quota).any():
        raise UsageError(
            f"{option} asks for {count:,} rows, and it has {in_words(counts) or 'none'} "
            "that are distinct and not pinned. Ask for fewer."
        )
    rows = rows.assign(is_large=in_large_group(rows))
    homeless = rows[rows["home"].isna()]
    offered = homeless if (class_counts(homeless, list(quota.index)) >= quota).all() else rows
    drawn = offered[draw(offered, quota, quota)]
    return pd.concat([spread(members, quota[str(name)]) for name, members in drawn.groupby("target")])


def _part_name(source: str) -> str:
    return "test-" + str(regex.sub(r"[^\p{L}\p{M}\p{N}. -]", "_", source))
