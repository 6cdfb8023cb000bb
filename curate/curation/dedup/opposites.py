"""Copies that carry opposite labels: one of the labels is wrong, and only a person can say which."""

import re

import numpy as np
import pandas as pd

from curate.curation.dedup.copies import family_leaders, in_batches
from curate.curation.dedup.shingles import without_links
from curate.schemas.duplicates import MOST_REPOSTS, PARTIAL_KINDS
from curate.store.texts import read_texts
from curate.store.workspace import Workspace
from curate.text.model_text import LONGEST_CLAIM
from curate.text.negations import count_negations
from curate.text.normalise import normalise
from curate.text.tokens import match_key


def same_stories(matches: pd.DataFrame, size: int) -> pd.DataFrame:
    """The stored matches whose rows must have one label.

    A true article can quote a false claim, and a small rewording can reverse one, so those matches do not
    count. Posts under one long footer match too, so in a large family only the model's text can tell.
    """
    matches = matches[~matches["kind"].isin([*PARTIAL_KINDS, "semantic", "lineage"])]
    family = family_leaders(matches, size)[matches["first"]]
    is_partial = matches["kind"].isin(["near", "body"]).to_numpy()
    return matches[~(is_partial & (np.bincount(family, is_partial)[family] >= MOST_REPOSTS))]


def opposite_copies(workspace: Workspace, rows: pd.DataFrame, pairs: pd.DataFrame) -> dict[str, str]:
    """The unadjudicated rows of each family that has both labels, with a sentence for the lead.

    `rows` has `seq`, `id`, `source`, `label` and `basis`; `pairs` holds positions in it.
    """
    pairs = _without_contradictions(workspace, rows, pairs)
    families = family_leaders(pairs, len(rows))
    labelled = rows.assign(family=families)[(np.bincount(families)[families] > 1) & rows["label"].notna()]
    examples = labelled.sort_values("id").drop_duplicates(["family", "label"])
    both = labelled[labelled["basis"] != "adjudicated"].merge(examples, on="family", suffixes=("", "_other"))
    both = both[both["label"] != both["label_other"]]
    return {
        id_: f"A copy of {other} ({source}), which is labelled {label}."
        for id_, other, source, label in both[["id", "id_other", "source_other", "label_other"]].to_numpy()
    }


def _without_contradictions(workspace: Workspace, rows: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """A short text with a negation added or a number changed can rightly have the other label."""
    ends, seqs = pairs[["first", "second"]].to_numpy(), rows["seq"].to_numpy()
    labels = pd.factorize(rows["label"])[0][ends]
    differ = (labels[:, 0] != labels[:, 1]) & (labels >= 0).all(axis=1)
    is_kept = np.ones(len(pairs), np.bool_)
    for batch in in_batches(np.flatnonzero(differ & pairs["kind"].isin(["near", "claim"]).to_numpy())):
        headlines, bodies, langs, _ = read_texts(workspace, seqs[ends[batch].ravel()])
        texts = [" ".join(without_links(*fields)) for fields in zip(headlines, bodies, strict=True)]
        is_kept[batch] = np.logical_not(list(map(contradict, texts[::2], texts[1::2], langs[::2])))
    return pairs[is_kept]


def contradict(one: str, other: str, lang: str | None) -> bool:
    """Whether two short texts, which are much alike, differ in a negation or in a number."""
    if max(len(one), len(other)) > LONGEST_CLAIM:
        return False
    if count_negations(normalise(one, lang), lang) != count_negations(normalise(other, lang), lang):
        return True
    first, second = (set(re.findall("[0-9]+", match_key(text, lang))) for text in (one, other))
    return bool(first - second and second - first)
