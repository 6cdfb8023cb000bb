"""`curate build-splits`: plan the parts from the rows' fingerprints, then stream their texts to disk."""

from collections.abc import Iterator

import pandas as pd

from curate import __version__
from curate.console.terminal import progress
from curate.curation.dedup.copies import ROWS_A_BATCH
from curate.curation.dedup.run import dedup
from curate.curation.dedup.stored import read_texts
from curate.curation.splitting.grouping import group_rows, snapshot
from curate.curation.splitting.planning import plan
from curate.curation.splitting.rows import BuildLog, Parts
from curate.schemas.reasons import OPPOSITE_COPIES, OPPOSITE_MODEL_TEXTS
from curate.schemas.splits import Manifest, SplitSettings, StoredSettings
from curate.store.decisions import open_referrals, refer
from curate.store.duplicates import dedup_settings
from curate.store.filters import check_sources
from curate.store.splits import COLUMNS, write_splits
from curate.store.workspace import Workspace
from curate.text.model_text import TextMaker


def build_splits(
    workspace: Workspace, settings: SplitSettings | None = None, cluster: str | None = None
) -> Manifest:
    """Write `splits/NAME/`, after bringing dedup up to date. The same rows and seed give the same files."""
    settings = settings or SplitSettings()
    check_sources(workspace, [*settings.train_from, *settings.named_tests])
    dedup(workspace, cluster=cluster)
    log, opposites = BuildLog(), None
    try:
        with snapshot(workspace):
            grouped = group_rows(workspace, settings, log, cluster=cluster)
            opposites = grouped.opposites
            parts = plan(workspace, grouped, settings, log)
            manifest = Manifest(
                name=settings.name,
                curate_version=__version__,
                settings=StoredSettings(
                    **dict(settings) | {"balanced": settings.equal_classes}, dedup=dedup_settings(workspace)
                ),
                text=grouped.rules,
                left_out=log.counts(),
                pinned=sum(
                    int(part["pinned_split"].eq(name.split("-")[0]).sum()) for name, part in parts.items()
                ),
                notes=log.notes,
            )
            return write_splits(
                workspace,
                manifest,
                _batches(workspace, parts, TextMaker(grouped.rules)),
                log.frame(settings.target),
            )
    finally:
        # Also when too few rows are left: adjudicating these may be what the user has to do next.
        if opposites is not None and settings.target == "label":
            known = open_referrals(workspace, OPPOSITE_COPIES)
            further = {id_: detail for id_, detail in opposites.items() if id_ not in known}
            refer(workspace, OPPOSITE_MODEL_TEXTS, further)


def with_texts(workspace: Workspace, rows: pd.DataFrame, maker: TextMaker) -> pd.DataFrame:
    """Planned rows, in the columns of a split."""
    texts = maker.make(*read_texts(workspace, rows["seq"].to_numpy()))
    named = rows.assign(
        text=pd.Series(texts, rows.index, "str"), label=rows["target"], group=rows["group_id"]
    )
    return named[list(COLUMNS)]


def _batches(workspace: Workspace, parts: Parts, maker: TextMaker) -> Iterator[tuple[str, pd.DataFrame]]:
    with progress("Writing splits", sum(map(len, parts.values()))) as advance:
        for name, part in parts.items():
            shuffled = part.sort_values("shuffle_key")
            for start in range(0, max(1, len(part)), ROWS_A_BATCH):
                batch = shuffled.iloc[start : start + ROWS_A_BATCH]
                yield name, with_texts(workspace, batch, maker)
                advance(len(batch))
