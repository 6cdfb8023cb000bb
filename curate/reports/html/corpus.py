"""Lengths and words by class."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curate.curation.release.method import TASKS, task_of
from curate.schemas.errors import require_extra
from curate.schemas.generation import AUGMENT_METHODS
from curate.store.reading import read_articles
from curate.store.splits import iter_split, read_split
from curate.store.versions import read_manifest
from curate.store.workspace import Workspace
from curate.text.contacts import without_contacts
from curate.text.vocabulary import count_words, model_text_column

MOST_ROWS = 25_000
MOST_CLASSES = 24
WORDS_SHOWN = 12
_WORD_BINS = (0, 5, 10, 20, 40, 80, 160, 320, 640, 1280, 2560)
_SIGNIFICANT_Z = 3


@dataclass(frozen=True)
class ClassStatistics:
    label: str
    rows: int
    rows_read: int
    total_words: int
    distinct_words: int
    lengths: dict[str, "pd.Series[int]"]
    """Of each row that was read, in characters, words and, with a tokenizer, tokens."""
    frequent: dict[str, int]
    distinctive: dict[str, tuple[float, float]]
    """The share of this class's rows that hold the word, and of the other rows."""


@dataclass(frozen=True)
class Corpus:
    splits: str | None
    task: str
    classes: list[ClassStatistics]
    classes_left_out: int
    histogram: dict[str, dict[str, float]]
    """By class, the share of rows in each range of lengths."""

    @property
    def rows(self) -> int:
        return sum(each.rows for each in self.classes)

    @property
    def rows_read(self) -> int:
        return sum(each.rows_read for each in self.classes)


def labelled_corpus(workspace: Workspace, tokenizer: str | None, field: str = "label") -> Corpus | None:
    """The rows in use, by their `label` or their `topic`."""
    table = read_articles(workspace, ["id", field, "usable", "settled"]).rename(columns={field: "label"})
    table = table[table["usable"] & (table["settled"] if field == "label" else table["label"].notna())]
    if table.empty:
        return None
    # By id, since ties between words go by the order of rows, and a crawl stores them as they arrive.
    rows = read_articles(
        workspace, ["id", field, "headline", "body", "lang"], ids=_sample(table.sort_values("id"))
    )
    rows = rows.rename(columns={field: "label"}).sort_values("id", ignore_index=True)
    return _corpus(None, TASKS[field], table, rows[["label"]].assign(text=model_text_column(rows)), tokenizer)


def corpus_of_splits(workspace: Workspace, name: str, tokenizer: str | None) -> Corpus:
    manifest = read_manifest(workspace, name)
    table = pd.concat(read_split(workspace, name, part, ["id", "label", "method"]) for part in manifest.files)
    table = table[~table["method"].isin(AUGMENT_METHODS)].drop_duplicates("id")
    chosen = _sample(table)
    batches = (
        batch[batch["id"].isin(chosen)]
        for part in manifest.files
        for batch in iter_split(workspace, name, part)
    )
    rows = pd.concat(batches, ignore_index=True).drop_duplicates("id")
    return _corpus(name, task_of(manifest), table, rows, tokenizer)


def _sample(table: pd.DataFrame) -> "pd.Series[str]":
    """Rows of the largest classes. When there are too many, the commonest are thinned first."""
    shown = table[table["label"].isin(table["label"].value_counts().index[:MOST_CLASSES])]
    shuffled = shown.sample(frac=1, random_state=0)
    rank_in_class = shuffled.groupby("label").cumcount().to_numpy()
    return shuffled["id"].iloc[np.argsort(rank_in_class, kind="stable")[:MOST_ROWS]]


def _corpus(
    splits: str | None, task: str, table: pd.DataFrame, rows: pd.DataFrame, tokenizer: str | None
) -> Corpus:
    counted = count_words(without_contacts(rows["text"]))
    lengths = {"characters": rows["text"].str.len().to_numpy(), "words": counted.counts.sum(axis=1)}
    if tokenizer:
        lengths["tokens"] = _token_counts(rows["text"].tolist(), tokenizer)
    sizes = table["label"].value_counts()
    holders = np.bincount(counted.counts.indices, minlength=len(counted.vocabulary))
    members = {label: (rows["label"] == label).to_numpy() for label in sorted(rows["label"].unique())}
    classes = []
    for label, member in members.items():
        counts = counted.counts[member]
        uses, inside = counts.sum(axis=0), np.bincount(counts.indices, minlength=len(holders))
        classes.append(
            ClassStatistics(
                label=label,
                rows=int(sizes[label]),
                rows_read=int(member.sum()),
                total_words=int(uses.sum()),
                distinct_words=int((uses > 0).sum()),
                lengths={unit: pd.Series(values[member]) for unit, values in lengths.items()},
                frequent={counted.vocabulary[word]: int(uses[word]) for word in _top(uses)},
                distinctive=_distinctive(counted.vocabulary, inside, holders - inside, member),
            )
        )
    return Corpus(splits, task, classes, len(sizes) - len(classes), _histogram(lengths["words"], members))


def _top(scores: NDArray[Any]) -> list[int]:
    return [int(index) for index in np.argsort(-scores, kind="stable")[:WORDS_SHOWN] if scores[index] > 0]


def _distinctive(
    vocabulary: NDArray[Any], inside: NDArray[Any], outside: NDArray[Any], member: NDArray[np.bool_]
) -> dict[str, tuple[float, float]]:
    """The words whose log odds of being in a row differ most surely from those in the other classes."""
    size, others = int(member.sum()), int((~member).sum())
    if not others:
        return {}
    cells = np.array([inside, size - inside, outside, others - outside]) + 0.5
    z = np.log(cells[0] * cells[3] / cells[1] / cells[2]) / np.sqrt((1 / cells).sum(axis=0))
    words = sorted(_top(z - _SIGNIFICANT_Z), key=lambda word: -inside[word])
    return {vocabulary[word]: (inside[word] / size, outside[word] / others) for word in words}


def _histogram(words: NDArray[Any], members: dict[str, NDArray[np.bool_]]) -> dict[str, dict[str, float]]:
    bins = np.searchsorted(_WORD_BINS, words, side="right") - 1
    used = range(bins.min(), bins.max() + 1)
    return {
        label: {f"{_WORD_BINS[index]:,}": float((bins[member] == index).mean()) for index in used}
        for label, member in members.items()
    }


def _token_counts(texts: list[str], tokenizer: str) -> NDArray[np.int64]:
    require_extra("neural", "Counting tokens")
    from curate.text.pretrained.loading import load_tokenizer

    encode = load_tokenizer(tokenizer)
    batches = (texts[start : start + 500] for start in range(0, len(texts), 500))
    return np.array([len(ids) for batch in batches for ids in encode(batch, verbose=False)["input_ids"]])
