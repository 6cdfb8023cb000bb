"""Copies that carry opposite labels: one of the labels is wrong, and only a person can say which."""

import numpy as np
import pandas as pd

from curate.curation.dedup.copies import family_leaders
from curate.schemas.duplicates import MOST_REPOSTS, PARTIAL_KINDS


def same_stories(matches: pd.DataFrame, size: int) -> pd.DataFrame:
    """The stored matches whose rows must have one label.

    A true article can quote a false claim, and a small rewording can reverse one, so those matches do not
    count. Posts under one long footer match too, so in a large family only the model's text can tell.
    """
    matches = matches[~matches["kind"].isin([*PARTIAL_KINDS, "semantic", "lineage"])]
    family = family_leaders(matches, size)[matches["first"]]
    is_partial = matches["kind"].isin(["near", "body"]).to_numpy()
    return matches[~(is_partial & (np.bincount(family, is_partial)[family] >= MOST_REPOSTS))]


def opposite_copies(rows: pd.DataFrame, pairs: pd.DataFrame) -> dict[str, str]:
    """The unadjudicated rows of each family that has both labels, with a sentence for the lead.

    `rows` has `id`, `source`, `label` and `basis`; `pairs` holds positions in it.
    """
    families = family_leaders(pairs, len(rows))
    labelled = rows.assign(family=families)[(np.bincount(families)[families] > 1) & rows["label"].notna()]
    examples = labelled.sort_values("id").drop_duplicates(["family", "label"])
    both = labelled[labelled["basis"] != "adjudicated"].merge(examples, on="family", suffixes=("", "_other"))
    both = both[both["label"] != both["label_other"]]
    return {
        id_: f"A copy of {other} ({source}), which is labelled {label}."
        for id_, other, source, label in both[["id", "id_other", "source_other", "label_other"]].to_numpy()
    }
