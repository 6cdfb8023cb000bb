"""The rows that may enter splits, without their texts, and a log of those that do not."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from xxhash import xxh3_64_intdigest

from curate.publishers.aliases import publishers
from curate.schemas import left_out, reasons, stages
from curate.schemas.splits import SplitSettings
from curate.store.classes import check_target, read_standings
from curate.store.reading import NOT_AUGMENTED, read_articles
from curate.store.workspace import Workspace
from curate.text.normalise import normalise, without_case

Parts = dict[str, pd.DataFrame]
Sizes = dict[str, float]

_COLUMNS = (
    *("seq", "id", "source", "outlet", "lang", "published", "fake_kind", "parent_id", "method", "kind"),
    *("label", "basis", "topic", "pinned_split", "dropped"),
)
_LOGGED = ["id", "source", "target", "dropped"]


@dataclass
class BuildLog:
    """What was left out and why, and what the user should be told."""

    left_out: list[pd.DataFrame] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    first_days: dict[str, str] = field(default_factory=dict)

    def without(
        self, rows: pd.DataFrame, unwanted: "pd.Series[bool] | np.ndarray", reason: str
    ) -> pd.DataFrame:
        """`reason` is a code of `left_out`."""
        if not unwanted.any():
            return rows
        self.left_out.append(rows.loc[unwanted, _LOGGED].assign(reason=reason))
        return rows[~unwanted]

    def counts(self) -> dict[str, int]:
        counts: Counter[str] = Counter()
        for rows in self.left_out:
            counts[rows["reason"].iloc[0]] += len(rows)
        return dict(counts.most_common())

    def frame(self, target: str) -> pd.DataFrame:
        """The content of left-out.csv."""
        rows = pd.concat(self.left_out or [pd.DataFrame(columns=[*_LOGGED, "reason"], dtype="str")])
        words = rows["reason"].map({code: left_out.explain(code, target) for code in self.counts()})
        explanation = rows.pop("dropped").map(reasons.explain, na_action="ignore")
        explanation = explanation.where(rows["reason"] == stages.DROPPED, words)
        return rows.rename(columns={"target": "label"}).assign(explanation=explanation).sort_values("id")


def read_rows(workspace: Workspace, settings: SplitSettings) -> pd.DataFrame:
    """Every row but augmented ones, in the order of ids, with its class as `target`."""
    check_target(workspace, settings.target)
    rows = read_articles(workspace, _COLUMNS, where=NOT_AUGMENTED).sort_values("id", ignore_index=True)
    ids, standings = rows["id"].tolist(), read_standings(workspace, settings)
    keys = (xxh3_64_intdigest(id_.encode(), settings.seed) >> 1 for id_ in ids)
    return rows.assign(
        target=_one_spelling(pd.Series([standings[id_].value for id_ in ids], dtype="str")),
        unready=pd.Series([standings[id_].unready for id_ in ids], dtype="str"),
        publisher=publishers(workspace, rows["outlet"].fillna(rows["source"])),
        # It depends on the seed and the id alone, so the order of import changes no draw.
        shuffle_key=np.fromiter(keys, np.int64, len(rows)),
    )


def eligible(rows: pd.DataFrame, settings: SplitSettings, log: BuildLog) -> pd.DataFrame:
    for reason in sorted(rows["unready"].dropna().unique()):
        rows = log.without(rows, rows["unready"] == reason, reason)
    return log.without(rows, rows["target"].isna(), left_out.NO_CLASS)


def in_pool(rows: pd.DataFrame, settings: SplitSettings) -> "pd.Series[bool]":
    return rows["source"].isin(settings.train_from) | (not settings.train_from)


def class_counts(rows: pd.DataFrame, classes: list[str]) -> "pd.Series[int]":
    return rows["target"].value_counts().reindex(classes, fill_value=0)


def in_words(counts: "pd.Series[int]", most: int = 8) -> str:
    shown = counts if len(counts) <= most else counts.sort_values(kind="stable").head(most)
    return ", ".join(f"{count:,} {name}" for name, count in shown.items()) + (", ..." * (len(counts) > most))


def _one_spelling(values: "pd.Series[str]") -> "pd.Series[str]":
    """`Politics` and `politics ` are one class, under its commonest spelling."""
    commonest: dict[str, str] = {}
    written = values.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    spelling = {
        value: commonest.setdefault(without_case(plain), plain)
        for value in written
        if (plain := normalise(value))
    }
    return values.map(spelling).astype("str")
