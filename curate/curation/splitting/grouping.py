"""Groups: the closure of stored matches, lineage, and copies in the model's text."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curate.cluster import map_batches
from curate.console.terminal import progress
from curate.curation.dedup.copies import (
    GROUPING_THRESHOLD,
    THRESHOLD,
    closest_pairs,
    family_leaders,
    in_batches,
    iter_copies,
)
from curate.curation.dedup.opposites import opposite_copies, same_stories
from curate.curation.dedup.run import as_positions
from curate.curation.dedup.shingles import Fingerprints, Texts, fingerprint, joined
from curate.curation.dedup.stored import read_texts
from curate.curation.splitting.drawing import in_large_group
from curate.curation.splitting.rows import Ledger, eligible, read_rows
from curate.curation.splitting.rules import choose_rules
from curate.modelling import content_blind
from curate.schemas.splits import SplitSettings, TextRules
from curate.store.duplicates import dedup_settings, read_matches
from curate.store.workspace import Workspace
from curate.text.model_text import TextMaker

STYLE_SAMPLE = 10_000


class Grouped(NamedTuple):
    rows: pd.DataFrame
    """The eligible rows, with their group, `text_key`, `length` and, if it is matched on, `style`."""
    rules: TextRules
    opposites: dict[str, str]


class _Description(NamedTuple):
    prints: Fingerprints
    lengths: NDArray[np.int64]
    style: NDArray[np.uint8] | None


def default_rules(workspace: Workspace) -> TextRules:
    """The rules that `build-splits` would choose with no options."""
    settings = SplitSettings()
    everything = read_rows(workspace, settings)
    rows = _with_groups(
        eligible(everything, settings, Ledger()), everything, _stored_pairs(workspace, everything)
    )
    return choose_rules(workspace, rows, settings, [])


def group_rows(
    workspace: Workspace,
    settings: SplitSettings,
    ledger: Ledger,
    rules: TextRules | None = None,
    cluster: str | None = None,
) -> Grouped:
    everything = read_rows(workspace, settings)
    stored = _stored_pairs(workspace, everything)
    rows = eligible(everything, settings, ledger)
    rules = rules or choose_rules(workspace, _with_groups(rows, everything, stored), settings, ledger.notes)
    threshold = dedup_settings(workspace).get("threshold", THRESHOLD)
    loosest = min(threshold, GROUPING_THRESHOLD + max(0, threshold - THRESHOLD))
    rows, found = _compare_model_texts(workspace, rows, rules, loosest, settings, cluster)
    is_copy = found["similarity"] >= threshold
    opposites = opposite_copies(
        everything[["id", "source", "label", "basis"]],
        pd.concat([same_stories(stored, len(everything)), found[is_copy]]),
    )
    grouped = _with_groups(rows, everything, pd.concat([stored, found]))
    if len(templates := _templates(grouped)):
        found = found[is_copy | ~found["first"].isin(templates)]
        grouped = _with_groups(rows, everything, pd.concat([stored, found]))
    return Grouped(grouped, rules, opposites)


@contextmanager
def snapshot(workspace: Workspace) -> Iterator[None]:
    """Read one state of the workspace throughout, whatever a crawl or an import writes meanwhile."""
    workspace.db.execute("SAVEPOINT snapshot")
    try:
        yield
    finally:
        workspace.db.execute("RELEASE snapshot")


def _stored_pairs(workspace: Workspace, everything: pd.DataFrame) -> pd.DataFrame:
    children = everything.loc[everything["parent_id"].notna(), ["id", "parent_id"]]
    lineage = children.rename(columns={"parent_id": "match_id"}).assign(kind="lineage")
    return as_positions(pd.concat([read_matches(workspace), lineage]), everything["id"])


def _with_groups(rows: pd.DataFrame, everything: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """A group's number is the index of its first eligible row."""
    families = family_leaders(pairs, len(everything))[rows.index]
    groups = rows.index.to_series().groupby(families).transform("min").to_numpy()
    return rows.assign(
        group=groups,
        group_id=everything["id"].array[groups],
        group_luck=everything["luck"].to_numpy()[groups],
    )


def _templates(rows: pd.DataFrame) -> pd.Index:
    """The rows of groups that take in most of a class: texts written to one pattern, not one story."""
    of_class = rows.groupby(["group", "target"])["seq"].transform("size")
    takes_most = in_large_group(rows) & (2 * of_class > rows.groupby("target")["seq"].transform("size"))
    return rows.index[rows["group"].isin(rows["group"][takes_most])]


def _compare_model_texts(
    workspace: Workspace,
    rows: pd.DataFrame,
    rules: TextRules,
    threshold: float,
    settings: SplitSettings,
    cluster: str | None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    seqs, maker = rows["seq"].to_numpy(), TextMaker(rules)
    describe = partial(_describe, rules, "style" in settings.match)
    described = []
    with progress("Hashing the model's text", len(rows)) as advance:
        for batch in map_batches(describe, (read_texts(workspace, at) for at in in_batches(seqs)), cluster):
            described.append(batch)
            advance(len(batch.lengths))
    prints = joined([batch.prints for batch in described])
    rows = rows.assign(
        text_key=prints.text_keys, length=[n for batch in described for n in batch.lengths.tolist()]
    )
    if styles := [batch.style for batch in described if batch.style is not None]:
        rows["style"] = _style_scores(rows, styles)
    del described
    parts = []
    with progress("Verifying copies") as advance:
        for part in iter_copies(
            prints, lambda at: Texts.of(maker.make(*read_texts(workspace, seqs[at]))), threshold
        ):
            parts.append(closest_pairs(part, len(rows)))
            advance(len(parts[-1]))
    pairs, index = pd.concat(parts), rows.index.to_numpy()
    return rows, pairs.assign(first=index[pairs["first"]], second=index[pairs["second"]])


def _describe(rules: TextRules, with_style: bool, stored: Texts) -> _Description:
    texts = TextMaker(rules).make(*stored)
    return _Description(
        fingerprint(Texts.of(texts)),
        np.fromiter(map(len, texts), np.int64, len(texts)),
        content_blind.features(texts) if with_style else None,
    )


def _style_scores(rows: pd.DataFrame, batches: list[NDArray[np.uint8]]) -> NDArray[np.float64]:
    """The content-blind classifier's log-odds that a row is of the smallest class."""
    sample = (rows.groupby("target").cumcount() < STYLE_SAMPLE).to_numpy()
    model = content_blind.fit(np.vstack(batches)[sample], rows["target"].to_numpy()[sample])
    smallest = list(model.classes).index(rows["target"].value_counts().sort_index().idxmin())
    chances = np.concatenate([model.probabilities(batch)[:, smallest] for batch in batches])
    chances = chances.astype(np.float64).clip(1e-6, 1 - 1e-6)
    return np.asarray(np.log(chances / (1 - chances)).round(4))
