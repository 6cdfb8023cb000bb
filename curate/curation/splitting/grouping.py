"""Groups: the closure of stored matches, lineage, and copies in the model's text."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curate.cluster import map_in_threads
from curate.console.terminal import progress
from curate.curation.dedup.copies import family_leaders, in_batches, partial_copies, verified_copies
from curate.curation.dedup.fingerprints import Fingerprints, fingerprint, joined
from curate.curation.dedup.opposites import opposite_copies, same_stories
from curate.curation.dedup.run import as_positions
from curate.curation.splitting.drawing import in_large_group
from curate.curation.splitting.rows import BuildLog, eligible, read_rows
from curate.curation.splitting.rules import choose_rules, extended_rules
from curate.curation.splitting.spool import Spool
from curate.modelling import content_blind, logistic
from curate.schemas.duplicates import GROUPING_THRESHOLD, PARTIAL_KINDS, THRESHOLD, containment_at
from curate.schemas.splits import SplitSettings
from curate.schemas.text_rules import REMOVED, Matching, Repairs, TextRules
from curate.store.duplicates import dedup_settings, read_matches
from curate.store.texts import TextBatch, read_texts
from curate.store.workspace import Workspace
from curate.text.model_text import Applied, TextMaker

STYLE_SAMPLE = 10_000


class Grouped(NamedTuple):
    rows: pd.DataFrame
    """The eligible rows, with their group, `text_key`, `length`, `applied` rules, `is_stock` and `style`."""
    rules: TextRules
    opposites: dict[str, str]
    threshold: float
    texts: Spool


class _Description(NamedTuple):
    lengths: list[int]
    applied: list[Applied]
    style: NDArray[np.uint8] | None


def default_rules(workspace: Workspace, *, unlabelled_too: bool = False) -> TextRules:
    """The rules that `build-splits` would choose with no options."""
    settings = SplitSettings()
    everything = read_rows(workspace, settings)
    if unlabelled_too:
        rows = everything[everything["dropped"].isna()].fillna({"target": ""})
    else:
        rows = eligible(everything, settings, BuildLog())
    stored = _stored_pairs(workspace, everything)
    return choose_rules(workspace, _with_groups(rows, everything, stored), settings, [])


def group_rows(
    workspace: Workspace,
    settings: SplitSettings,
    log: BuildLog,
    rules: TextRules | None = None,
    cluster: str | None = None,
) -> Grouped:
    """With `rules`, every outlet that they know keeps the text that they give it."""
    everything = read_rows(workspace, settings)
    rows = eligible(everything, settings, log)
    stored = _stored_pairs(workspace, everything)
    if rules:
        rules = extended_rules(workspace, _with_groups(rows, everything, stored), rules)
    else:
        rules = choose_rules(workspace, _with_groups(rows, everything, stored), settings, log.notes)
    threshold = dedup_settings(workspace).get("threshold", THRESHOLD)
    rows, found, texts = _compare_model_texts(workspace, rows, rules, _loosest(threshold), settings, cluster)
    is_copy = ~found["kind"].isin(PARTIAL_KINDS) & (found["similarity"] >= threshold)
    opposites = opposite_copies(
        workspace,
        everything[["seq", "id", "source", "label", "basis"]],
        pd.concat([same_stories(stored, len(everything)), found[is_copy]]),
    )
    grouped = _with_groups(rows, everything, pd.concat([stored, found]))
    if len(templates := _templates(grouped)):
        found = found[is_copy | ~found["first"].isin(templates)]
        stored = stored[~(stored["kind"].isin(PARTIAL_KINDS) & stored["first"].isin(templates))]
        grouped = _with_groups(rows, everything, pd.concat([stored, found]))
        grouped.loc[templates, "is_stock"] = True
    return Grouped(grouped, rules, opposites, threshold, texts)


def story_numbers(workspace: Workspace, rows: pd.DataFrame, like: Grouped) -> NDArray[np.int64]:
    """Equal for those of any stored rows, dropped ones too, whose model's texts are one story."""
    rows = rows.reset_index(drop=True)
    loosest = _loosest(like.threshold)
    pairs = _compare_model_texts(workspace, rows, like.rules, loosest, SplitSettings(), None)[1]
    return family_leaders(pairs, len(rows))


def manifest_fields(grouped: Grouped, chosen: pd.DataFrame) -> dict[str, Any]:
    """`text`, `repairs` and `matching`, for splits that hold these of the grouped rows."""
    rows = grouped.rows[grouped.rows["id"].isin(chosen["id"])]
    by_kind = Counter(kind for applied in rows["applied"] for kind in {kind for kind, _ in applied})
    by_rule = Counter(rule for applied in rows["applied"] for rule in dict.fromkeys(applied) if rule[1])
    kinds = [kind for kind in REMOVED if by_kind[kind]]
    return {
        "text": grouped.rules,
        "repairs": Repairs(
            rows={kind: by_kind[kind] for kind in kinds},
            rules={
                kind: {rule: n for (of, rule), n in by_rule.most_common() if of == kind} for kind in kinds
            },
        ),
        "matching": Matching(
            similarity=grouped.threshold,
            containment=containment_at(grouped.threshold),
            stock_rows=rows["id"][rows["is_stock"]].tolist(),
        ),
    }


def _loosest(threshold: float) -> float:
    return min(threshold, GROUPING_THRESHOLD + max(0, threshold - THRESHOLD))


def _stored_pairs(workspace: Workspace, everything: pd.DataFrame) -> pd.DataFrame:
    children = everything.loc[everything["parent_id"].notna(), ["id", "parent_id"]]
    lineage = children.rename(columns={"parent_id": "match_id"}).assign(kind="lineage")
    return as_positions(pd.concat([read_matches(workspace), lineage]), everything["id"])


def _with_groups(rows: pd.DataFrame, everything: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """A group's number is the index of its first eligible row."""
    families = family_leaders(pairs, len(everything))[rows.index]
    groups = rows.index.to_series().groupby(families).transform("min").to_numpy()
    return rows.assign(group=groups, group_id=everything["id"].array[groups])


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
) -> tuple[pd.DataFrame, pd.DataFrame, Spool]:
    seqs, spool = rows["seq"].to_numpy(), Spool(workspace.root)
    describe = partial(_describe, rules, "style" in settings.match)
    described: list[_Description] = []

    def fingerprints() -> Iterator[Fingerprints]:
        batches = (read_texts(workspace, at) for at in in_batches(seqs))
        with progress("Hashing the model's text", len(rows)) as advance:
            made = map_in_threads(describe, batches, cluster)
            for (batch, texts, description), at in zip(made, in_batches(seqs), strict=True):
                spool.add(at.tolist(), texts)
                described.append(description)
                advance(len(at))
                yield batch

    prints = joined(fingerprints())
    close = verified_copies(prints, threshold)
    parts, is_stock = partial_copies(prints, close, threshold)
    rows = rows.assign(
        text_key=prints.text_keys,
        length=[length for batch in described for length in batch.lengths],
        applied=pd.Series([each for batch in described for each in batch.applied], rows.index, object),
        is_stock=is_stock,
    )
    if styles := [batch.style for batch in described if batch.style is not None]:
        rows["style"] = _style_scores(np.vstack(styles), rows["target"])
    pairs, index = pd.concat([close, parts]), rows.index.to_numpy()
    return rows, pairs.assign(first=index[pairs["first"]], second=index[pairs["second"]]), spool


def _describe(
    rules: TextRules, with_style: bool, stored: TextBatch
) -> tuple[Fingerprints, list[bytes], _Description]:
    texts, applied = zip(*TextMaker(rules).make_with_rules(*stored), strict=True)
    style = content_blind.features(texts) if with_style else None
    description = _Description(list(map(len, texts)), list(applied), style)
    return fingerprint(TextBatch.of(texts)), list(map(str.encode, texts)), description


def _style_scores(features: NDArray[np.uint8], targets: "pd.Series[str]") -> NDArray[np.float64]:
    """The content-blind classifier's log-odds that a row is of the smallest class."""
    sample = (targets.groupby(targets).cumcount() < STYLE_SAMPLE).to_numpy()
    model = logistic.fit(features[sample], targets.to_numpy()[sample])
    smallest = list(model.classes).index(targets.value_counts().sort_index().idxmin())
    chances = model.probabilities(features)[:, smallest].clip(1e-6, 1 - 1e-6)
    return np.asarray(np.log(chances / (1 - chances)).round(4))
