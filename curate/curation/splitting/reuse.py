"""For steps that add rows to built splits and must not bring a leak with them."""

import pandas as pd

from curate.curation.dedup.run import dedup
from curate.curation.splitting.build import with_texts
from curate.curation.splitting.choosing import spread
from curate.curation.splitting.continuing import earlier_up_to, with_successors
from curate.curation.splitting.grouping import group_rows
from curate.curation.splitting.planning import is_disputed
from curate.curation.splitting.rows import BuildLog, in_pool
from curate.schemas.splits import SplitSettings
from curate.store.snapshots import snapshot
from curate.store.splits import read_split
from curate.store.versions import origin_of, read_manifest
from curate.store.workspace import Workspace


def unused_rows(
    workspace: Workspace, splits: str, label: str, count: int | None = None, seed: int = 0
) -> pd.DataFrame:
    """Up to `count` more training rows of a class, in the columns of a split and spread over sources.

    They share no group with any row of the splits or any earlier test row. They obey the options that
    the splits were built with.
    """
    manifest = read_manifest(workspace, splits)
    settings, rules = manifest.settings.model_copy(update={"seed": seed, "match": []}), manifest.text
    parts = {part: read_split(workspace, splits, part, ["id", "group"]) for part in manifest.files}
    dedup(workspace)
    with snapshot(workspace):
        grouped = group_rows(workspace, settings, BuildLog(), rules)
        rows = grouped.rows
        used = rows["id"].isin(pd.concat(parts.values()).stack()) | rows["pinned_split"].isin(["val", "test"])
        earlier = earlier_up_to(workspace, origin_of(workspace, manifest, 0) or manifest, settings)
        used |= rows["id"].isin(with_successors(workspace, earlier, grouped).tested)
        whole_tests = [source for source, size in settings.named_tests.items() if size is None]
        allowed = in_pool(rows, settings) & (
            ~rows["source"].isin(whole_tests) | (rows["pinned_split"] == "train")
        )
        if settings.by != "random":
            held_out = pd.concat([parts[part]["id"] for part in ("val", "test") if part in parts])
            allowed &= _on_the_training_side(rows, rows[rows["id"].isin(held_out)], settings)
        allowed &= (rows["target"] == label) & ~is_disputed(grouped, settings)
        spare = rows[allowed & ~rows["group"].isin(rows["group"][used])].drop_duplicates("text_key")
        chosen = spread(spare, len(spare) if count is None else count).sort_values("shuffle_key")
        return with_texts(chosen, grouped).reset_index(drop=True)


def _on_the_training_side(
    rows: pd.DataFrame, held_out: pd.DataFrame, settings: SplitSettings
) -> "pd.Series[bool]":
    if settings.by == "time":
        return rows["published"].lt(held_out["published"].min())
    return ~rows["publisher"].isin(held_out["publisher"])
