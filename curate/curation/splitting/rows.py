"""The rows that may enter splits, without their texts, and a ledger of those that do not."""

import json
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from xxhash import xxh3_64_intdigest

from curate.schemas.errors import UsageError
from curate.schemas.splits import OWN_TARGETS, SplitSettings
from curate.store.decisions import decided_values
from curate.store.reading import iter_articles, read_articles
from curate.store.workspace import Workspace
from curate.tables.columns import find_column
from curate.text.normalise import normalise

_COLUMNS = (
    *("seq", "id", "source", "outlet", "lang", "published", "fake_kind", "parent_id", "method", "kind"),
    *("label", "basis", "topic", "rating", "pinned_split", "dropped", "hold", "settled"),
)


@dataclass
class Ledger:
    """What was left out and why, and what the user should be told."""

    left_out: list[pd.DataFrame] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def without(
        self, rows: pd.DataFrame, unwanted: "pd.Series[bool] | np.ndarray", reason: str
    ) -> pd.DataFrame:
        if not unwanted.any():
            return rows
        self.left_out.append(rows.loc[unwanted, ["id", "source"]].assign(reason=reason))
        return rows[~unwanted]

    def counts(self) -> dict[str, int]:
        counts: Counter[str] = Counter()
        for rows in self.left_out:
            counts[rows["reason"].iloc[0]] += len(rows)
        return dict(counts.most_common())

    def frame(self) -> pd.DataFrame:
        return pd.concat([pd.DataFrame(columns=["id", "source", "reason"], dtype="str"), *self.left_out])


def read_rows(workspace: Workspace, settings: SplitSettings) -> pd.DataFrame:
    """Every row but augmented copies, in the order of ids, with its class as `target`."""
    rows = read_articles(workspace, _COLUMNS, where="kind != 'copy'").sort_values("id", ignore_index=True)
    target = (
        rows["label"]
        if settings.target == "label"
        else _one_spelling(_column(workspace, rows, settings.target))
    )
    luck = (xxh3_64_intdigest(id_.encode(), settings.seed) >> 1 for id_ in rows["id"].tolist())
    return rows.assign(
        target=target,
        publisher=rows["outlet"].fillna(rows["source"]),
        # A row's place in every shuffle. It depends on the seed and the id alone.
        luck=np.fromiter(luck, np.int64, len(rows)),
    )


def eligible(rows: pd.DataFrame, settings: SplitSettings, ledger: Ledger) -> pd.DataFrame:
    for reason in sorted(rows["dropped"].dropna().unique()):
        rows = ledger.without(rows, rows["dropped"] == reason, f"dropped: {reason}")
    rows = ledger.without(rows, rows["hold"].notna(), "waiting for its claim to be worded")
    rows = ledger.without(rows, rows["target"].isna(), f"no {settings.target}")
    if settings.target == "label":
        rows = ledger.without(rows, ~rows["settled"], "annotators dispute the label")
    if settings.human_labels:
        rows = ledger.without(rows, rows["basis"] == "presumed", "label presumed from the source")
    return rows


def in_pool(rows: pd.DataFrame, settings: SplitSettings) -> "pd.Series[bool]":
    return rows["source"].isin(settings.train_from) | (not settings.train_from)


def class_counts(rows: pd.DataFrame, classes: list[str]) -> "pd.Series[int]":
    return rows["target"].value_counts().reindex(classes, fill_value=0)


def in_words(counts: "pd.Series[int]", most: int = 8) -> str:
    shown = counts if len(counts) <= most else counts.sort_values(kind="stable").head(most)
    return ", ".join(f"{count:,} {name}" for name, count in shown.items()) + (", ..." * (len(counts) > most))


def _column(workspace: Workspace, rows: pd.DataFrame, name: str) -> "pd.Series[str]":
    if name in OWN_TARGETS:
        return rows[name]
    values: dict[str, object] = {}
    found_as: dict[tuple[str, ...], str | None] = {}
    for batch in iter_articles(workspace, ["id", "extra"], where="texts.extra IS NOT NULL"):
        for id_, extra in zip(batch["id"].tolist(), map(json.loads, batch["extra"].tolist()), strict=True):
            if (columns := tuple(extra)) not in found_as:
                found_as[columns] = find_column(columns, name)
            if column := found_as[columns]:
                values[id_] = extra[column]
    values.update(decided_values(workspace, name))
    if not values:
        known = ", ".join([*OWN_TARGETS, *sorted({column for columns in found_as for column in columns})])
        raise UsageError(f"No row has a column named {name!r}. Choose --target from: {known}.")
    return rows["id"].map(pd.Series(values, dtype="object")).astype("str")


def _one_spelling(values: "pd.Series[str]") -> "pd.Series[str]":
    """`Politics` and `politics ` are one class, under its commonest spelling."""
    commonest: dict[str, str] = {}
    written = values.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    spelling = {
        value: commonest.setdefault(plain.casefold(), plain)
        for value in written
        if (plain := normalise(value))
    }
    return values.map(spelling).astype("str")
