"""The rows under audit: a light table of all of them, and a bounded sample with its texts."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from curate.curation.dedup.run import dedup
from curate.curation.splitting.grouping import default_rules
from curate.modelling.folds import fold_numbers
from curate.modelling.logistic import spread_sample
from curate.publishers.aliases import publishers
from curate.schemas.errors import UsageError
from curate.schemas.splits import Manifest
from curate.store.audits import read_labelled
from curate.store.duplicates import read_groups
from curate.store.reading import WITH_DROPPED, read_articles
from curate.store.splits import iter_split, read_split
from curate.store.versions import read_manifest
from curate.store.workspace import Workspace
from curate.text.model_text import normalise_batch
from curate.text.vocabulary import model_text_column

FOLDS = 5
PATTERN_SHARE, PATTERN_TEXTS = 0.1, (5, 20)
"""A pattern's texts make up this share of a class, counted as at least and at most this many."""
_LIGHT_COLUMNS = ("id", "label", "source", "outlet", "method")
_SAMPLE_COLUMNS = ("id", "headline", "body", "extra", "lang", "published", "topic", "basis", "pinned_split")

TextsByField = dict[str, list[str]]


@dataclass(frozen=True)
class Rows:
    workspace: Workspace
    manifest: Manifest | None
    table: pd.DataFrame
    """Every row: id, label, source, publisher, method, group, and `part` (train, val, test or missing)."""
    sample: pd.DataFrame
    """Some or all of the table's rows, with their stored fields and the model's `text`."""
    seed: int

    @property
    def target(self) -> str:
        return self.manifest.settings.target if self.manifest else "label"

    @cached_property
    def classes(self) -> NDArray[Any]:
        return np.sort(np.asarray(self.sample["label"].unique(), object))

    @cached_property
    def codes(self) -> NDArray[np.intp]:
        return np.asarray(pd.Index(self.classes).get_indexer(pd.Index(self.sample["label"])), np.intp)

    @cached_property
    def groups(self) -> NDArray[np.intp]:
        """A number for each story. A group of many different texts is a pattern, not one story."""
        sample = self.sample
        texts = pd.Series(numbered(self.texts["model's text"]), sample.index)
        written = texts.where(sample["method"].isna())
        different = written.groupby([sample["group"], self.codes]).transform("nunique")
        many = (PATTERN_SHARE * np.bincount(self.codes)).clip(*PATTERN_TEXTS)[self.codes]
        is_pattern = sample["group"].isin(sample["group"][different >= many])
        stories = sample.groupby(["group", texts.where(is_pattern, -1)], sort=False).ngroup()
        return np.asarray(stories, np.intp)

    @cached_property
    def folds(self) -> NDArray[np.intp]:
        return fold_numbers(self.codes, self.groups, FOLDS, self.seed)

    @cached_property
    def weights(self) -> NDArray[np.float64]:
        """The rows of one group and label weigh 1 together: a hundred copies are one piece of evidence."""
        return 1 / self.sample.groupby([self.groups, self.codes])["id"].transform("size").to_numpy(np.float64)

    @cached_property
    def class_sizes(self) -> NDArray[Any]:
        return np.bincount(self.codes, self.weights).round()

    @cached_property
    def extra(self) -> pd.DataFrame:
        """The further columns of the sample's imports, as text."""
        fields = [json.loads(cell) for cell in self.sample["extra"].fillna("{}")]
        return pd.DataFrame(fields, index=self.sample.index, dtype=object).fillna("").astype("str")

    @cached_property
    def fields(self) -> TextsByField:
        """The sample's stored `headline` and `body`. Decoding them takes long, so it is done once."""
        return {field: self.sample[field].tolist() for field in ("headline", "body")}

    @cached_property
    def normalised(self) -> TextsByField:
        return {field: normalise_batch(texts) for field, texts in self.fields.items()}

    @cached_property
    def texts(self) -> dict[str, list[str]]:
        return {"stored text": self.as_stored(self.fields), "model's text": self.sample["text"].tolist()}

    @property
    def _headlines_only(self) -> bool:
        return self.manifest is not None and self.manifest.text.field == "headline"

    @property
    def used_fields(self) -> list["pd.Series[str]"]:
        """The stored headlines, and those of the bodies that the model's text was made from."""
        headlines, bodies = self.sample["headline"], self.sample["body"]
        return [headlines, bodies[headlines == ""] if self._headlines_only else bodies]

    def as_stored(self, fields: TextsByField) -> list[str]:
        """The parts of these fields that the model's text was made from."""
        return [
            f"{headline} {body}" if headline and body and not self._headlines_only else headline or body
            for headline, body in zip(fields["headline"], fields["body"], strict=True)
        ]


def labelled_rows(workspace: Workspace, most: int, seed: int) -> Rows:
    """All labelled rows, with the model's text that a default `build-splits` would give them."""
    table = read_labelled(workspace, (*_LIGHT_COLUMNS, "pinned_split"))
    if table.empty:
        raise UsageError("There are no labelled rows to audit. Run `curate crawl` or `curate import` first.")
    dedup(workspace)
    table = _with_groups(workspace, table)
    sample = _with_stored_fields(workspace, _sampled(table, most, seed))
    sample["text"] = model_text_column(sample, default_rules(workspace))
    return Rows(workspace, None, table, sample, seed)


def rows_of_splits(workspace: Workspace, name: str, most: int, seed: int, *, hash_texts: bool) -> Rows:
    """With `hash_texts`, the table also has the `text_hash` and the `dedup_group` of every row."""
    manifest = read_manifest(workspace, name)
    parts = [
        read_split(workspace, name, part, (*_LIGHT_COLUMNS, "group")).assign(part=part.split("-")[0])
        for part in manifest.files
    ]
    table = pd.concat(parts, ignore_index=True)
    table["publisher"] = publishers(workspace, table["outlet"])
    # A row can be in two test sets.
    chosen = _sampled(table.drop_duplicates(["id", "part"]), most, seed)
    wanted = table.index.isin(chosen.index)
    hashes: list[int] = []
    texts, start = [], 0
    for part in manifest.files:
        for batch in iter_split(workspace, name, part):
            texts.append(batch["text"][wanted[start : start + len(batch)]])
            start += len(batch)
            if hash_texts:
                hashes += map(xxh3_64_intdigest, pa.array(batch["text"]).cast(pa.large_binary()).to_pylist())
    if hash_texts:
        table["text_hash"] = np.array(hashes, np.uint64)
        table["dedup_group"] = _stored_groups(workspace, table["id"])
    chosen["text"] = pd.concat(texts).array
    sample = _with_stored_fields(workspace, chosen)
    return Rows(workspace, manifest, table.drop_duplicates(["id", "part"]), sample, seed)


def rows_as_shown(workspace: Workspace, shown: Mapping[str, str]) -> Rows | None:
    """Those of the rows that have a label, with these texts, by id, in the place of their own."""
    table = read_articles(workspace, (*_LIGHT_COLUMNS, "pinned_split"), where=WITH_DROPPED, ids=shown)
    table = table.dropna(subset="label", ignore_index=True)
    if table.empty:
        return None
    table = _with_groups(workspace, table)
    texts = [shown[id_] for id_ in table["id"]]
    sample = _with_stored_fields(workspace, table)
    sample = sample.assign(headline="", body=texts, text=normalise_batch(texts))
    return Rows(workspace, None, table, sample, 0)


def _with_groups(workspace: Workspace, table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(columns={"pinned_split": "part"}).assign(
        group=_stored_groups(workspace, table["id"]), publisher=publishers(workspace, table["outlet"])
    )


def numbered(texts: Iterable[str]) -> list[int]:
    """A number for each text, which is the same for equal texts."""
    numbers: dict[str, int] = {}
    return [numbers.setdefault(text, len(numbers)) for text in texts]


def _stored_groups(workspace: Workspace, ids: "pd.Series[str]") -> "pd.Series[str]":
    return ids.map(read_groups(workspace)).astype("str").fillna(ids)


def _sampled(table: pd.DataFrame, most: int, seed: int) -> pd.DataFrame:
    return table.iloc[spread_sample(pd.factorize(table["label"])[0], most, seed)].copy()


def _with_stored_fields(workspace: Workspace, chosen: pd.DataFrame) -> pd.DataFrame:
    stored = read_articles(workspace, _SAMPLE_COLUMNS, where=WITH_DROPPED, ids=chosen["id"])
    sample = chosen.merge(stored, on="id", how="left")
    if "text" in sample and sample["body"].hasnans:
        # Splits can be copied into a workspace that does not hold their articles.
        sample = sample.fillna({"headline": "", "body": sample["text"]})
    return sample
