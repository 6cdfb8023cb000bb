"""`curate build-splits`: plan the parts from the rows' fingerprints, then stream their texts to disk."""

from collections.abc import Iterator

import pandas as pd

from curate import __version__
from curate.console.terminal import progress
from curate.console.wording import counted
from curate.curation.dedup.copies import ROWS_A_BATCH
from curate.curation.dedup.run import dedup
from curate.curation.splitting.continuing import (
    Earlier,
    kept_texts,
    read_earlier,
    read_kept_tests,
    with_successors,
)
from curate.curation.splitting.grouping import Grouped, group_rows, manifest_fields
from curate.curation.splitting.planning import plan
from curate.curation.splitting.rows import BuildLog, Parts
from curate.schemas.errors import UsageError
from curate.schemas.names import checked_name
from curate.schemas.reasons import OPPOSITE_COPIES, OPPOSITE_MODEL_TEXTS
from curate.schemas.splits import Manifest, SplitSettings, StoredSettings
from curate.store.decisions import open_referrals, refer
from curate.store.duplicates import dedup_settings
from curate.store.filters import check_sources, condition
from curate.store.snapshots import snapshot
from curate.store.splits import COLUMNS, building_lock, write_splits
from curate.store.touched import record_built_at, this_moment
from curate.store.versions import next_version_name, read_manifest
from curate.store.workspace import Workspace
from curate.text.dates import parse_date


def build_splits(
    workspace: Workspace, settings: SplitSettings | None = None, cluster: str | None = None
) -> Manifest:
    """Write the next version of `splits/NAME/`, after bringing dedup up to date.

    The same rows, seed and earlier versions give the same files.
    """
    settings = _checked(workspace, settings or SplitSettings())
    dedup(workspace, cluster=cluster)
    log, opposites = BuildLog(), None
    try:
        with building_lock(workspace), snapshot(workspace):
            earlier, kept = read_earlier(workspace, settings), read_kept_tests(workspace, settings)
            if kept and kept.rules:
                settings = settings.model_copy(update={"repair": kept.manifest.settings.repair})
            grouped = group_rows(workspace, settings, log, kept.rules if kept else None, cluster)
            opposites = grouped.opposites
            earlier = with_successors(workspace, earlier, grouped)
            parts = plan(grouped, settings, earlier, kept, log)
            manifest = _manifest(workspace, settings, grouped, parts, earlier, log)
            batches = _batches(parts, grouped, kept_texts(workspace, kept))
            manifest = write_splits(workspace, manifest, batches, log.frame(settings.target))
            moment = this_moment(workspace)
        record_built_at(workspace, manifest, moment)
        return manifest
    finally:
        # Also when too few rows are left: adjudicating these may be what the user has to do next.
        if opposites is not None and settings.target == "label":
            known = open_referrals(workspace, OPPOSITE_COPIES)
            further = {id_: detail for id_, detail in opposites.items() if id_ not in known}
            refer(workspace, OPPOSITE_MODEL_TEXTS, further)


def with_texts(rows: pd.DataFrame, grouped: Grouped) -> pd.DataFrame:
    """Planned rows, in the columns of a split."""
    named = rows.assign(text=grouped.texts.read(rows["seq"]), label=rows["target"], group=rows["group_id"])
    return named[list(COLUMNS)]


def _checked(workspace: Workspace, settings: SplitSettings) -> SplitSettings:
    """Refuses a wrong request before the long work, and writes its name and day in one way."""
    check_sources(workspace, [*settings.train_from, *settings.named_tests])
    condition(workspace, settings)
    next_version_name(workspace, settings.name)
    if settings.tests_of or settings.keep_test:
        read_manifest(workspace, settings.tests_of or settings.name)
    day = parse_date(settings.cutoff) if settings.cutoff else None
    if settings.cutoff and not day:
        raise UsageError(f"--cutoff cannot read the date {settings.cutoff!r}. Write it as 2024-03-15.")
    return settings.model_copy(
        update={"name": checked_name(settings.name), "cutoff": day and day.isoformat()}
    )


def _manifest(
    workspace: Workspace,
    settings: SplitSettings,
    grouped: Grouped,
    parts: Parts,
    earlier: Earlier,
    log: BuildLog,
) -> Manifest:
    asked = dict(settings) | {"balanced": settings.equal_classes, "dedup": dedup_settings(workspace)}
    tested = pd.concat([part for name, part in parts.items() if name.startswith("test")])
    unknown = int(tested["outlet"].isna().sum()) if settings.by == "source" else None
    if unknown:
        log.notes.append(
            f"The publisher of {counted(unknown, 'test row')} is not known, so training may have seen it."
        )
    return Manifest(
        name=settings.name,
        continues=earlier.last.version_name if earlier.last else None,
        curate_version=__version__,
        settings=StoredSettings(**asked),
        **manifest_fields(grouped, pd.concat(parts.values())),
        left_out=log.counts(),
        pinned=sum(int(part["pinned_split"].eq(name.split("-")[0]).sum()) for name, part in parts.items()),
        first_days=log.first_days,
        tests_without_publisher=unknown,
        notes=[*earlier.notes(parts, settings, grouped.rules), *log.notes],
    )


def _batches(parts: Parts, grouped: Grouped, kept: dict[str, str]) -> Iterator[tuple[str, pd.DataFrame]]:
    with progress("Writing splits", sum(map(len, parts.values()))) as advance:
        for name, part in parts.items():
            shuffled = part.sort_values("shuffle_key")
            for start in range(0, max(1, len(part)), ROWS_A_BATCH):
                batch = shuffled.iloc[start : start + ROWS_A_BATCH]
                rows = with_texts(batch, grouped)
                if kept and name.startswith("test"):
                    rows["text"] = list(map(kept.get, rows["id"], rows["text"]))
                yield name, rows
                advance(len(batch))
