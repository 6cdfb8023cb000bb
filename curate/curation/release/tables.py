"""The data files of a release. A column is published only if it is listed here."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from curate.annotation.facts import OWN_WORDS, RoundFacts
from curate.console.terminal import progress
from curate.publishers.aliases import Aliases
from curate.schemas.releases import ReleaseSettings
from curate.schemas.splits import Manifest
from curate.store.reading import WITH_DROPPED, read_articles
from curate.store.splits import COLUMNS as SPLIT_COLUMNS
from curate.store.splits import iter_split
from curate.store.workspace import Workspace
from curate.tables.files import file_sha256
from curate.text.contacts import without_contacts
from curate.text.vocabulary import count_words

COLUMNS = {
    "id": "A stable id of the row.",
    "text": "The model's text. This is the only column to give to a model.",
    "label": "The class. The files hold its name, and `datasets` loads it as a ClassLabel.",
    "headline": "The headline or claim as it was collected, with corrections. It may give the label away.",
    "body": "The body as it was collected, with corrections. It may give the label away.",
    "topic": "The topic, where it is known.",
    "basis": "What the label rests on: adjudicated, verdict, imported, annotators or presumed.",
    "source": "The crawled source or the import that the row came from.",
    "outlet": "The publisher, where it is known.",
    "url": "Where the text was found. For a claim, the fact-check.",
    "published": "The day of publication, where it is known.",
    "lang": "The language code.",
    "fake_kind": "The kind of fake, where it is known.",
    "group": "Rows with one group are duplicates of each other. Keep them together in any split of your own.",
    "parent_id": "For a translated or augmented row, the row that it was made from.",
    "method": "How such a row was made.",
}
COLUMNS_WITHOUT_TEXT = {
    **{name: COLUMNS[name] for name in ("id", "url", "label", "source", "group", "parent_id")},
    "text_sha256": "SHA-256 of the model's text, in UTF-8.",
    "stored_sha256": "SHA-256 of the headline, a line feed and the body as they were collected, in UTF-8.",
}
JUDGMENT_COLUMNS = {
    "id": "The row that was judged.",
    "round": "The round of annotation.",
    "annotator": "A pseudonym, the same in every round.",
    "label": "The annotator's answer.",
    "reason": "The reason that they chose from the round's list.",
}
JUDGMENTS = "judgments"
_CORRECTABLE = ("basis", "outlet", "published", "lang", "fake_kind")
"""Columns of the splits whose change does not put the splits out of date."""
_FREE_TEXT = ("text", "headline", "body", "topic", "outlet", "url", "fake_kind")


@dataclass(frozen=True)
class DataFile:
    split: str
    part: str
    """As the workspace names it."""
    path: str
    columns: dict[str, str]
    rows: int
    size: int
    sha256: str
    labels: dict[str, int]


@dataclass
class Tally:
    """What the card says about the published rows, counted while they are written."""

    advance: Callable[[int], None]
    by_source: Counter[tuple[str, str]] = field(default_factory=Counter)
    sources: Counter[str] = field(default_factory=Counter)
    outlets: Counter[str] = field(default_factory=Counter)
    publishers: Counter[str] = field(default_factory=Counter)
    bases: Counter[str] = field(default_factory=Counter)
    langs: Counter[str] = field(default_factory=Counter)
    methods: Counter[str] = field(default_factory=Counter)
    years: Counter[str] = field(default_factory=Counter)
    words: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    """By class, the number of words in each model's text."""
    masked: int = 0
    without_url: int = 0

    def add(self, rows: pd.DataFrame) -> None:
        self.advance(len(rows))
        self.sources.update(sources := rows["source"].fillna("unknown"))
        self.by_source.update(zip(sources, rows["label"], strict=True))
        self.years.update(rows["published"].dropna().str.slice(0, 4))
        self.without_url += int(rows["url"].isna().sum())
        counters = {"outlet": self.outlets, "basis": self.bases, "lang": self.langs, "method": self.methods}
        for column, counter in counters.items():
            counter.update(rows[column].dropna())
        for label, words in zip(rows["label"], count_words(rows["text"]).counts.sum(axis=1), strict=True):
            self.words[label].append(int(words))


def write_splits(
    workspace: Workspace, manifest: Manifest, folder: Path, settings: ReleaseSettings
) -> tuple[list[DataFile], Tally]:
    columns = COLUMNS_WITHOUT_TEXT if settings.without_text else COLUMNS
    files = []
    with progress("Writing the release", sum(file.rows for file in manifest.files.values())) as advance:
        tally = Tally(advance)
        for part, split in _split_names(manifest).items():
            batches = _published_rows(workspace, manifest, part, tally, settings)
            files.append(_write(folder, split, part, f"data/{split}.parquet", columns, batches))
    for outlet, publisher in Aliases(workspace).names(list(tally.outlets)).items():
        tally.publishers[publisher] += tally.outlets[outlet]
    return files, tally


def write_judgments(rounds: list[RoundFacts], folder: Path) -> DataFile | None:
    frames = (
        each.answers.rename(columns={"item": "id", "worker": "annotator"}).assign(
            round=each.name, reason=lambda answers: answers["reason"].mask(answers["reason"] == OWN_WORDS)
        )
        for each in rounds
    )
    path = f"{JUDGMENTS}/{JUDGMENTS}.parquet"
    return _write(folder, JUDGMENTS, JUDGMENTS, path, JUDGMENT_COLUMNS, frames) if rounds else None


def _split_names(manifest: Manifest) -> dict[str, str]:
    """For each part with rows, a name that both `datasets` and Croissant accept."""
    names: dict[str, str] = {}
    for part in (part for part, file in manifest.files.items() if file.rows):
        plain = "validation" if part == "val" else re.sub("[^a-z0-9]+", "_", part.lower()).strip("_")
        # Nothing is left of a name in another script.
        wanted = [] if plain == "test" != part else [plain]
        choices = chain(wanted, (f"{plain}_{number}" for number in count(1)))
        names[part] = next(name for name in choices if name not in names.values())
    return names


def _published_rows(
    workspace: Workspace, manifest: Manifest, part: str, tally: Tally, settings: ReleaseSettings
) -> Iterator[pd.DataFrame]:
    wanted = ["id", "url", "label", "headline", "body", "topic", *_CORRECTABLE]
    for batch in iter_split(workspace, manifest.version_name, part):
        stored = read_articles(workspace, wanted, where=WITH_DROPPED, ids=batch["id"])
        rows = (
            batch.reindex(columns=SPLIT_COLUMNS)
            .astype("str")
            .merge(stored, "left", "id", suffixes=("", "_now"))
        )
        if not manifest.names_a_version:
            rows = rows.assign(**{column: rows[f"{column}_now"] for column in _CORRECTABLE})
        # Splits of format 1 do not hold the basis. It says nothing about another target than the label.
        rows["basis"] = rows["basis"].fillna(rows["basis_now"].where(rows["label"] == rows["label_now"]))
        if manifest.settings.target != "label":
            rows["basis"] = None
        if manifest.settings.target == "topic":
            rows["topic"] = rows["label"]
        if settings.without_text:
            rows["text_sha256"] = _hashes(rows["text"])
            rows["stored_sha256"] = _hashes(rows["headline"] + "\n" + rows["body"])
        if not settings.keep_contacts:
            published = COLUMNS_WITHOUT_TEXT if settings.without_text else COLUMNS
            written = rows[[column for column in _FREE_TEXT if column in published]]
            rows = rows.assign(**{column: without_contacts(written[column]) for column in written.columns})
            tally.masked += int((written.notna() & (written != rows[written.columns])).any(axis=1).sum())
        tally.add(rows)
        yield rows


def _hashes(texts: "pd.Series[str]") -> "pd.Series[str]":
    return texts.dropna().map(lambda text: hashlib.sha256(text.encode()).hexdigest())


def _write(
    folder: Path, split: str, part: str, path: str, columns: dict[str, str], batches: Iterator[pd.DataFrame]
) -> DataFile:
    schema = pa.schema([(column, pa.string()) for column in columns])
    labels: Counter[str] = Counter()
    (folder / path).parent.mkdir(parents=True, exist_ok=True)
    with pq.ParquetWriter(folder / path, schema, compression="zstd") as writer:
        for rows in batches:
            writer.write_table(pa.Table.from_pandas(rows[list(columns)].astype("str"), schema, False))
            labels.update(rows["label"])
    size, digest = (folder / path).stat().st_size, file_sha256(folder / path)
    return DataFile(split, part, path, columns, labels.total(), size, digest, dict(labels))
