"""Tells short posts under one long footer from the reposts of one story. Both form a large group."""

from collections import Counter
from statistics import median

import numpy as np
import pandas as pd

from curate.curation.dedup.copies import family_leaders
from curate.curation.dedup.fingerprints import Positions
from curate.schemas.duplicates import MOST_REPOSTS
from curate.store.duplicates import COMPARED
from curate.store.reading import read_articles
from curate.store.texts import read_texts
from curate.store.workspace import Workspace
from curate.text.tokens import match_key

LARGE_SHARE, MOST_SHARE = 0.25, 0.5
FEWEST_OWN_WORDS = 5
MOST_NEW_HEADLINES = 100
"""A body that stands under more different headlines than this is not what they are about."""
SAMPLE = 200


def without_footers(workspace: Workspace, pairs: pd.DataFrame, seqs: Positions) -> pd.DataFrame:
    """The pairs, but not those between posts that only share a footer. They hold positions in `seqs`."""
    groups = family_leaders(pairs, len(seqs))
    if np.bincount(groups).max() <= MOST_REPOSTS:
        return pairs
    rows = read_articles(workspace, ["seq", "source", "outlet"], where=COMPARED).set_index("seq")
    rows = rows.reindex(seqs).reset_index().assign(group=groups)
    footers = _groups_under_a_footer(workspace, rows.fillna({"outlet": rows["source"]}))
    return pairs[
        ~(pairs["kind"].isin(["near", "body", "excerpt"]) & np.isin(groups[pairs["first"]], footers))
    ]


def _groups_under_a_footer(workspace: Workspace, rows: pd.DataFrame) -> list[int]:
    """The groups that make up much of a publisher, and whose rows each say something of their own."""
    large = rows[rows.groupby("group")["seq"].transform("size") > MOST_REPOSTS]
    shares: dict[int, float] = {}
    is_outside = pd.Series(True, large.index)
    for owner, least in (("outlet", LARGE_SHARE), ("source", MOST_SHARE)):
        members = large.groupby(["group", owner])["seq"].transform("size")
        share = members / rows.groupby(owner)["seq"].transform("size")[large.index]
        is_much = (members > MOST_REPOSTS) & (share > least)
        shares = share[is_much].groupby(large["group"]).max().to_dict() | shares  # type: ignore[assignment]
        is_outside &= ~is_much
    groups = large.assign(is_outside=is_outside).sort_values("is_outside", ascending=False, kind="stable")
    return [
        group
        for group, share in shares.items()
        if _share_a_footer(workspace, groups[groups["group"] == group], share)
    ]


def _share_a_footer(workspace: Workspace, members: pd.DataFrame, share: float) -> bool:
    sample = members.head(SAMPLE)
    headlines, bodies, *_ = read_texts(workspace, sample["seq"])
    headline, repeats = Counter(headlines).most_common(1)[0]
    if headline and 2 * repeats > len(sample):
        return False
    if len(set(headlines)) > MOST_NEW_HEADLINES:
        bodies = [f"{headline} {body}" for headline, body in zip(headlines, bodies, strict=True)]
    words = [set(match_key(body).split()) for body in bodies]
    counts = Counter(word for own in words for word in own)
    common = {word for word, count in counts.items() if 2 * count > len(words)}
    own_words = pd.Series([len(own - common) for own in words], sample.index)
    # A story has an original that stands alone. A footer does so only where its publisher left a post empty.
    has_an_original = ((own_words == 0) & (sample["is_outside"] | (share < MOST_SHARE))).any()
    return median(own_words) >= FEWEST_OWN_WORDS and not has_an_original
