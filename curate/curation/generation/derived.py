"""What new splits and new collections share: their name, their parents and their manifest."""

import math
from collections import Counter
from fractions import Fraction
from typing import Any

import pandas as pd

from curate import __version__
from curate.schemas.articles import stable_id
from curate.schemas.duplicates import GROUPING_THRESHOLD, THRESHOLD
from curate.schemas.errors import UsageError
from curate.schemas.names import checked_name
from curate.schemas.splits import Manifest
from curate.store.changes import require_current
from curate.store.generated import methods_in
from curate.store.splits import read_split, write_splits
from curate.store.touched import built_at, record_built_at
from curate.store.versions import latest_version, read_manifest, version_with
from curate.store.workspace import Workspace
from curate.text.identify import identify_languages

Parts = dict[str, pd.DataFrame]


def read_parts(workspace: Workspace, splits: str, new_name: str) -> tuple[Manifest, Parts]:
    """The splits to start from. They must be up to date, unless they are asked for by their version."""
    manifest = read_manifest(workspace, splits)
    earlier = [manifest.base_name, splits, *(_base_name(workspace, step) for step in manifest.treatments)]
    if checked_name(new_name, "name of splits").casefold() in map(str.casefold, earlier):
        raise UsageError(
            f"The new splits would replace {new_name!r}, which they come from. Give another --name."
        )
    if (last := latest_version(workspace, new_name)) and not last.treatments:
        raise UsageError(
            f"{new_name!r} names splits of build-splits, whose test rows these could train on. "
            "Give another --name."
        )
    require_current(workspace, manifest)
    return manifest, {part: read_split(workspace, manifest.version_name, part) for part in manifest.files}


def _base_name(workspace: Workspace, step: dict[str, Any]) -> str:
    origin = version_with(workspace, step["from"], step.get("from_digest", ""))
    return origin.base_name if origin else str(step["from"])


def write_parts(
    workspace: Workspace,
    origin: Manifest,
    name: str,
    parts: Parts,
    treatment: dict[str, Any],
    notes: list[str],
    left_out: dict[str, int] | None = None,
) -> Manifest:
    changes = {
        "name": name,
        "continues": None,
        "curate_version": __version__,
        "treatments": [*origin.treatments, {**treatment, "from_digest": origin.digest}],
        "left_out": dict(Counter(origin.left_out) + Counter(left_out)),
        "notes": [*origin.notes, *notes],
    }
    manifest = write_splits(workspace, origin.model_copy(update=changes), parts.items())
    record_built_at(workspace, manifest, built_at(workspace, origin))
    return manifest


def duplicate_threshold(manifest: Manifest, parts: Parts) -> float:
    """How alike duplicates are in these splits: a raised `dedup --threshold` or templated rows raise it."""
    chosen: float = manifest.settings.dedup.get("threshold", THRESHOLD)
    rows = pd.concat(parts.values(), ignore_index=True)
    if chosen <= GROUPING_THRESHOLD or near_another_group(rows, GROUPING_THRESHOLD).any():
        return chosen
    return GROUPING_THRESHOLD


def near_another_group(rows: pd.DataFrame, threshold: float) -> "pd.Series[bool]":
    from curate.curation.dedup.copies import copy_groups

    return rows["group"].groupby(copy_groups(rows["text"].tolist(), threshold)).transform("nunique") > 1


def check_collection_name(workspace: Workspace, name: str, methods: tuple[str, ...], option: str) -> None:
    """Generated rows are stored under a name, which must not be that of other rows."""
    if not methods_in(workspace, name).issubset(methods):
        raise UsageError(f"This workspace has other rows under the name {name!r}. Give another {option}.")


def languages(langs: "pd.Series[str]", texts: "pd.Series[str]") -> list[str | None]:
    """Each row's recorded language, or else the one that its text is identified as."""
    identified = iter(identify_languages(texts[langs.isna()].tolist()))
    return [lang if isinstance(lang, str) else next(identified) for lang in langs]


def shuffled(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    """In an order that depends on the ids and the seed, so a larger sample holds a smaller one."""
    return rows.sort_values("id", key=lambda ids: ids.map(lambda id_: stable_id(str(seed), id_)))


def sample_by_label(rows: pd.DataFrame, limit: int | None, seed: int) -> pd.DataFrame:
    """At most `limit` rows, the same share of each class."""
    if limit is None or limit >= len(rows):
        return rows
    mixed = shuffled(rows, seed)
    by_label = mixed.groupby("label", dropna=False)["id"]
    place = (by_label.cumcount() + 0.5) / by_label.transform("size")
    return rows.loc[place.sort_values(kind="stable").index[:limit].sort_values()]


def equal_rate_quotas(passed: dict[str, int], rows: dict[str, int]) -> dict[str, int]:
    """How many augmented rows each class keeps, so that all have the lowest class's rate, to within one."""
    rate = min(Fraction(passed.get(label, 0) + 1, size) for label, size in rows.items())
    return {label: math.ceil(rate * size) - 1 for label, size in rows.items()}


def within_quota(rows: pd.DataFrame, quotas: dict[str, int]) -> "pd.Series[bool]":
    """True for the first rows of each class."""
    return rows.groupby("label").cumcount() < [quotas[label] for label in rows["label"]]


def counts(values: "pd.Series[Any]") -> dict[str, int]:
    """The most frequent first."""
    counted = values.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    return {str(value): int(times) for value, times in counted.items()}


def records(rows: pd.DataFrame) -> list[dict[Any, Any]]:
    """With None for a missing value."""
    return rows.astype(object).where(rows.notna(), None).to_dict("records")
