"""Checks on copies: across splits, with conflicting labels, and within the data."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pandas as pd
import regex

from curate.console.wording import counted, percent
from curate.curation.audit.finding import Finding, flagged, not_measured
from curate.curation.audit.rows import Rows, numbered
from curate.curation.dedup.copies import MOST_TEXTS_A_HEADLINE, family_leaders, find_copies
from curate.schemas.duplicates import MOST_REPOSTS, PARTIAL_KINDS, THRESHOLD
from curate.text.tokens import caseless, words

MANY_DUPLICATES = 0.05
_ENOUGH_WORDS = regex.compile(r"\S+\s+\S+\s+\S")
"""A shorter headline, such as "Letters", names a column of the paper and not a story."""
_ID_COLUMN = regex.compile(r"(?i:^|[\W_])(?i:id)$|[a-z]I[dD]$")

Sameness = tuple[str, pd.DataFrame, "pd.Series[Any]"]
"""What some rows have in common, the rows, and a key that is equal where they have it."""


def copies_across_splits(rows: Rows) -> Finding:
    if rows.table["part"].nunique() < 2:
        return not_measured("no rows are pinned to different splits, and no splits were named")
    found = _differing(_copies(rows), "part")
    share = len(found) / len(rows.table)
    if not found:
        if rows.manifest and "text_hash" not in rows.table:
            return Finding("ok", share, "No group is in two splits. A full audit compares the texts again.")
        return Finding("ok", share, _what_was_compared(rows))
    advice = (
        "Run `curate build-splits` again: it keeps copies and excerpts together."
        if rows.manifest
        else "Scores on the splits as published are too high. `curate build-splits` keeps the test rows and "
        "takes their copies out of training."
    )
    return Finding(
        "fail",
        share,
        f"{counted(len(found), 'row')} have a copy or an excerpt in another split.",
        advice,
        rows=found,
    )


def _what_was_compared(rows: Rows) -> str:
    finding = "No text has a copy, an excerpt or a rewording in another split."
    if rows.manifest and len(rows.sample) < len(rows.table):
        finding = (
            "No group, stored match or equal text is in two splits. "
            f"A sample of {len(rows.sample):,} rows was searched again for excerpts, and none crosses."
        )
    if rows.manifest and rows.manifest.matching and (stock := len(rows.manifest.matching.stock_rows)):
        finding += f" This leaves out {counted(stock, 'row')} of stock wording, which many stories hold."
    return finding


def conflicting_labels(rows: Rows) -> Finding:
    stories = rows.table[rows.table.groupby("group")["id"].transform("size") <= MOST_REPOSTS]
    _, sample, headlines = _same_field(rows, "headline")
    is_one_story = sample["group"].groupby(headlines).transform("nunique") <= MOST_TEXTS_A_HEADLINE
    sample, headlines = sample[is_one_story], headlines[is_one_story]
    ways = [("text", stories, stories["group"]), _same_field(rows, "body"), ("headline", sample, headlines)]
    found = _differing(ways, "label")
    share = len(found) / len(rows.table)
    if not found:
        return Finding("ok", share, "No copies of a text carry different labels.")
    disputed = int((sample["label"].groupby(headlines).nunique() > 1).sum())
    among = f", among them {counted(disputed, 'headline')} with more than one label" if disputed else ""
    return Finding(
        "warn",
        share,
        f"{counted(len(found), 'row')} have a copy with another label{among}.",
        "Settle them with `curate annotate adjudicate`."
        if rows.target == "label"
        else "Correct their labels.",
        rows=found,
    )


def duplicates(rows: Rows) -> Finding:
    originals = rows.table[rows.table["method"].isna()]
    found: dict[str, str] = {}
    for what, frame, keys in (_same_field(rows, "body"), ("text", originals, originals["group"])):
        first = frame["id"].groupby(keys).transform("first")
        found |= flagged(frame, f"repeats the {what} of " + first[first != frame["id"]])
    share = len(found) / len(rows.table)
    if not found:
        return Finding("ok", share, "No row repeats another.")
    finding = f"Rows that repeat another, wholly or in part: {len(found):,} ({percent(share)})."
    advice = "Count each story once when you state the size of the data. `curate dedup` shows what matched."
    if share < MANY_DUPLICATES:
        return Finding("ok", share, finding, rows=found)
    return Finding("warn", share, finding, advice, rows=found)


def repeated_ids(rows: Rows) -> Finding:
    """Ids that start again in each file of a data set, so that a join on them mixes up rows."""
    sample = rows.sample
    collection = sample["source"].where(sample["pinned_split"].isna(), "")
    found: dict[str, str] = {}
    columns = []
    if not (id_columns := list(filter(_ID_COLUMN.search, rows.extra.columns))):
        return not_measured("no import has a column of ids")
    for column in id_columns:
        given = sample[["group"]][(rows.extra[column] != "") & sample["method"].isna()]
        ids = rows.extra.loc[given.index, column]
        repeated = given["group"].groupby([collection[given.index], ids]).transform("nunique") > 1
        # A column such as `category_id` is meant to repeat.
        if repeated.any() and ids.nunique() * 5 >= len(ids):
            columns.append(f"`{column}`")
            found |= flagged(sample, f"{column} " + ids[repeated] + " also names another text")
    if not found:
        return Finding("ok", 0.0, "No imported id names two different texts.")
    return Finding(
        "warn",
        len(found) / len(sample),
        f"{counted(len(found), 'row')} share an imported id with a different text, "
        "as when ids restart in each file.",
        f"Join on curate's own ids, never on {' or '.join(columns)}.",
        rows=found,
    )


def _copies(rows: Rows) -> Iterator[Sameness]:
    yield "text", rows.table, rows.table["group"]
    if not rows.manifest:
        yield _same_field(rows, "body")
    elif "text_hash" in rows.table:
        # These do not trust the groups that the splits were built with.
        stock = rows.manifest.matching.stock_rows if rows.manifest.matching else []
        pairs = find_copies(
            rows.texts["model's text"], rows.manifest.settings.dedup.get("threshold", THRESHOLD)
        )
        is_stock = (
            pairs["kind"].isin(PARTIAL_KINDS) & rows.sample["id"].isin(stock).to_numpy()[pairs["second"]]
        )
        stories = rows.table[~rows.table["id"].isin(stock)]
        yield "text", stories, stories["dedup_group"]
        yield "text", rows.table, rows.table["text_hash"]
        yield "text", rows.sample, pd.Series(family_leaders(pairs[~is_stock], len(rows.sample)))


def _same_field(rows: Rows, field: str) -> Sameness:
    values = rows.normalised[field]
    long_enough = [row for row, text in enumerate(values) if _ENOUGH_WORDS.match(text)]
    keys = (values[row] if field == "body" else " ".join(words(caseless(values[row]))) for row in long_enough)
    light = rows.sample[["id", "label", "part", "group"]].iloc[long_enough]
    return field, light, pd.Series(numbered(keys), light.index, "int64")


def _differing(ways: Iterable[Sameness], column: str) -> Mapping[str, str]:
    """The rows that have something in common with a row whose `column` differs, and one such row."""
    found: dict[str, str] = {}
    for what, frame, keys in ways:
        known = frame[column].notna()
        shared = frame[["id", column]].assign(key=pd.factorize(keys)[0])[known]
        shared = shared[shared.duplicated("key", keep=False)]
        pairs = shared.merge(shared.drop_duplicates(["key", column]), on="key", suffixes=("", "_other"))
        pairs = pairs[pairs[column] != pairs[f"{column}_other"]].drop_duplicates("id")
        for id_, value, _, other, other_value in pairs.itertuples(index=False):
            found.setdefault(id_, f"{value}, but its {what} is also that of {other} ({other_value})")
    return found
