"""`curate dedup`: find the workspace's copies, store the matches, and refer opposite labels to the lead."""

from typing import Any

import numpy as np
import pandas as pd

from curate.curation.dedup.copies import (
    family_leaders,
    first_with_key,
    in_batches,
    joining_pairs,
    partial_copies,
    same_headlines,
    verified_copies,
)
from curate.curation.dedup.footers import without_footers
from curate.curation.dedup.opposites import opposite_copies, same_stories
from curate.curation.dedup.stored import compared_rows, hash_new_rows, read_fingerprints
from curate.schemas.duplicates import KINDS, LOWEST_THRESHOLD, SEMANTIC_THRESHOLD, THRESHOLD, DedupReport
from curate.schemas.errors import UsageError, require_extra
from curate.schemas.reasons import OPPOSITE_COPIES
from curate.store.decisions import refer
from curate.store.duplicates import (
    IS_MATCHED,
    count_compared,
    dedup_is_due,
    dedup_settings,
    read_matches,
    rows_checksum,
    save_matches,
)
from curate.store.reading import read_articles
from curate.store.summaries import save_summary
from curate.store.texts import read_texts
from curate.store.workspace import Workspace
from curate.text.pretrained.checkpoints import located
from curate.text.pretrained.embedding import MULTILINGUAL_MODEL

OPENING_LENGTH = 120


def dedup(
    workspace: Workspace,
    threshold: float | None = None,
    *,
    semantic: bool | None = None,
    model: str | None = None,
    semantic_threshold: float | None = None,
    cluster: str | None = None,
) -> DedupReport:
    """Bring the stored matches up to date. A setting that is left out stays as it was in the last run."""
    last = dedup_settings(workspace)
    settings = _settings(last, threshold, semantic, model, semantic_threshold)
    if not (rows := count_compared(workspace)):
        raise UsageError("This workspace has no articles yet. Run `curate crawl` or `curate import` first.")
    hashed = 0
    if settings != last or dedup_is_due(workspace):
        checksum, compared = rows_checksum(workspace), compared_rows(workspace)
        hashed = hash_new_rows(workspace, compared, cluster)
        pairs, seqs = _pairs(workspace, compared, settings, cluster), compared["seq"].to_numpy()
        columns = seqs[pairs["second"]], seqs[pairs["first"]], pairs["kind"], pairs["similarity"]
        save_matches(
            workspace, zip(*(column.tolist() for column in columns), strict=True), settings, checksum
        )
    matches = read_matches(workspace)
    matched = _matched_rows(workspace)
    pairs = as_positions(matches, matched["id"])
    opposites = opposite_copies(workspace, matched, same_stories(pairs, len(matched)))
    sizes = np.bincount(family_leaders(pairs, len(matched)))
    report = DedupReport(
        rows=rows,
        hashed=hashed,
        duplicates=len(matches),
        by_kind={kind: int((matches["kind"] == kind).sum()) for kind in KINDS},
        groups=int((sizes > 1).sum()),
        largest_group=int(sizes.max(initial=1)),
        opposite_labels=len(opposites),
        **settings,
    )
    with workspace.transaction():
        refer(workspace, OPPOSITE_COPIES, opposites)
        save_summary(workspace, "dedup", "latest", report.model_dump(exclude={"hashed"}))
    return report


def list_duplicates(workspace: Workspace, limit: int | None = None) -> pd.DataFrame:
    """Each match, with the source, label and opening words of both rows. Opposite labels come first."""
    rows = _matched_rows(workspace)
    listed = read_matches(workspace).merge(rows, on="id").merge(rows.add_prefix("match_"), on="match_id")
    agree = listed["label"].isna() | listed["match_label"].isna() | (listed["label"] == listed["match_label"])
    listed = listed.iloc[np.argsort(agree.to_numpy(), kind="stable")[:limit]].reset_index(drop=True)
    for side in ("", "match_"):
        batches = (read_texts(workspace, seqs) for seqs in in_batches(listed.pop(f"{side}seq").to_numpy()))
        texts = (headline or body for batch in batches for headline, body, *_ in zip(*batch, strict=True))
        listed[f"{side}text"] = pd.Series([text[:OPENING_LENGTH] for text in texts], dtype="str")
    return listed


def as_positions(matches: pd.DataFrame, ids: "pd.Series[str]") -> pd.DataFrame:
    """The matches between these rows, with their positions as `first` and `second`."""
    index = pd.Index(ids)
    pairs = matches.assign(
        first=index.get_indexer(pd.Index(matches["match_id"])),
        second=index.get_indexer(pd.Index(matches["id"])),
    )
    return pairs[(pairs["first"] >= 0) & (pairs["second"] >= 0)].drop(columns=["id", "match_id"])


def _settings(
    last: dict[str, Any],
    threshold: float | None,
    semantic: bool | None,
    model: str | None,
    cosine: float | None,
) -> dict[str, Any]:
    for option, value in (("--threshold", threshold), ("--semantic-threshold", cosine)):
        if value is not None and not LOWEST_THRESHOLD <= value <= 1:
            raise UsageError(f"{option} cannot be {value:g}. Give a similarity from {LOWEST_THRESHOLD} to 1.")
    if semantic is None:
        semantic = bool(model or cosine or last.get("model"))
    if semantic:
        require_extra("neural", "dedup --semantic")
    return {
        "threshold": threshold or last.get("threshold", THRESHOLD),
        "model": located(model or last.get("model") or MULTILINGUAL_MODEL) if semantic else None,
        "semantic_threshold": (cosine or last.get("semantic_threshold") or SEMANTIC_THRESHOLD)
        if semantic
        else None,
    }


def _pairs(
    workspace: Workspace, rows: pd.DataFrame, settings: dict[str, Any], cluster: str | None
) -> pd.DataFrame:
    seqs = rows["seq"].to_numpy()
    prints = read_fingerprints(workspace, seqs)
    threshold = settings["threshold"]
    # Weaker evidence comes later, and is kept only where it joins rows that are still apart.
    close = pd.concat([verified_copies(prints, threshold), same_headlines(prints)])
    partial, _ = partial_copies(prints, close, threshold)
    parts = [without_footers(workspace, pd.concat([close, partial]), seqs)]
    if settings["model"]:
        from curate.curation.dedup.semantic import semantic_pairs

        distinct = rows[first_with_key(prints.text_keys) == rows.index]
        parts += semantic_pairs(
            workspace, distinct, settings["model"], settings["semantic_threshold"], cluster
        )
    return joining_pairs(pd.concat(parts), len(rows))


def _matched_rows(workspace: Workspace) -> pd.DataFrame:
    return read_articles(workspace, ["seq", "id", "source", "label", "basis"], where=IS_MATCHED)
