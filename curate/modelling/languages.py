"""The languages that a model must know for some rows."""

from collections import Counter
from collections.abc import Iterable

LEAST_SHARE = 0.03
"""A rarer language is usually a wrong tag on a few short texts."""


def main_languages(tags: Iterable[object]) -> set[str]:
    counts = Counter(tag for tag in tags if isinstance(tag, str))
    return {lang for lang, count in counts.items() if count >= LEAST_SHARE * counts.total()}
