"""The kinds of match between two rows, their thresholds, and what `curate dedup` reports."""

from curate.schemas.articles import Record

KINDS = ("exact", "near", "body", "claim", "headline", "excerpt", "reworded", "semantic")
"""From the strongest evidence to the weakest."""
PARTIAL_KINDS = ("excerpt", "reworded")
THRESHOLD = 0.7
LOWEST_THRESHOLD = 0.3
GROUPING_THRESHOLD = 0.6
"""Splits join more loosely than dedup, so that no other way of counting words finds a copy across them."""
SEMANTIC_THRESHOLD = 0.85
MOST_REPOSTS = 20
"""A larger family may be held together by a footer, and not be one story."""


def containment_at(threshold: float) -> float:
    """The share of an excerpt that must lie in the other text, at this threshold of Jaccard similarity."""
    return round(min(max(threshold, GROUPING_THRESHOLD) + 0.1, 1), 6)


CONTAINMENT = containment_at(THRESHOLD)


class DedupReport(Record):
    rows: int
    hashed: int
    """Rows that were new or reworded since the last run."""
    duplicates: int
    """Rows beyond the first of each group."""
    by_kind: dict[str, int]
    groups: int
    largest_group: int
    opposite_labels: int
    """Rows that stay out of the splits until they are adjudicated."""
    threshold: float
    model: str | None
    semantic_threshold: float | None
