"""The data files of a release. A column is published only if it is listed here."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from curate.annotation.judgments import read_judgments
from curate.console.terminal import progress
from curate.curation.release.rounds import PublicRound
from curate.schemas.splits import Manifest
from curate.store.reading import read_articles
from curate.store.splits import iter_split
from curate.store.workspace import Workspace
from curate.tables.files import file_sha256

COLUMNS = {
    "id": "A stable id of the row.",
    "text": "The model's text. This is the only column to give to a model.",
    "label": "The class.",
    "basis": "What the label rests on: adjudicated, verdict, imported, annotators or presumed.",
    "source": "The crawled source or the import that the row came from.",
    "outlet": "The publisher, where it is known.",
    "url": "Where the text was found. For a claim, the fact-check.",
    "published": "The day of publication, where it is known.",
    "lang": "The language code.",
    "fake_kind": "The kind of fake, where it is known.",
    "group": "Rows with one group are copies of each other. Keep them together in any split of your own.",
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
    outlets: Counter[str] = field(default_factory=Counter)
    bases: Counter[str] = field(default_factory=Counter)
    langs: Counter[str] = field(default_factory=Counter)
    methods: Counter[str] = field(default_factory=Counter)
    years: Counter[str] = field(default_factory=Counter)
    relabelled: int = 0
    without_url: int = 0

    def add(self, rows: pd.DataFrame) -> None:
        self.advance(len(rows))
        self.by_source.update(zip(rows["source"].fillna("unknown"), rows["label"], strict=True))
        self.years.update(rows["published"].dropna().str.slice(0, 4))
        self.without_url += int(rows["url"].isna().sum())
        counters = {"outlet": self.outlets, "basis": self.bases, "lang": self.langs, "method": self.methods}
        for column, counter in counters.items():
            counter.update(rows[column].dropna())


def write_splits(
    workspace: Workspace, manifest: Manifest, folder: Path, *, without_text: bool
) -> tuple[list[DataFile], Tally]:
    columns = COLUMNS_WITHOUT_TEXT if without_text else COLUMNS
    files = []
    with progress("Writing the release", sum(file.rows for file in manifest.files.values())) as advance:
        tally = Tally(advance)
        for part, split in _split_names(manifest).items():
            batches = _published_rows(workspace, manifest, part, tally, with_hashes=without_text)
            files.append(_write(folder, split, part, f"data/{split}.parquet", columns, batches))
    return files, tally


def write_judgments(
    workspace: Workspace, rounds: list[PublicRound], ids: "pd.Series[str]", folder: Path
) -> DataFile | None:
    """The answers about these rows. A reason in someone's own words could name them, so it is left out."""
    frames = []
    for round_ in rounds:
        answers = read_judgments(workspace, round_.private_name)
        answers = answers[answers["item"].isin(ids)]
        frames.append(
            answers.assign(
                id=answers["item"],
                round=round_.name,
                annotator=answers["worker"].map(round_.pseudonyms),
                reason=answers["reason"].where(answers["reason"].isin(round_.listed_reasons)),
            ).sort_values(["id", "annotator"])
        )
    if not any(map(len, frames)):
        return None
    return _write(
        folder, JUDGMENTS, JUDGMENTS, f"{JUDGMENTS}/{JUDGMENTS}.parquet", JUDGMENT_COLUMNS, iter(frames)
    )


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
    workspace: Workspace, manifest: Manifest, part: str, tally: Tally, *, with_hashes: bool
) -> Iterator[pd.DataFrame]:
    wanted = ["id", "url", "label", "basis", *(["headline", "body"] if with_hashes else [])]
    for batch in iter_split(workspace, manifest.name, part):
        stored = read_articles(workspace, wanted, where="1", ids=batch["id"])
        rows = batch.merge(stored, on="id", how="left", suffixes=("", "_now"))
        as_built = rows["label"] == rows["label_now"]
        if manifest.settings.get("target", "label") == "label":
            tally.relabelled += int((~as_built & rows["id"].isin(stored["id"])).sum())
        rows["basis"] = rows["basis"].where(as_built)
        if with_hashes:
            rows["text_sha256"] = _hashes(rows["text"])
            rows["stored_sha256"] = _hashes(rows["headline"] + "\n" + rows["body"])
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
