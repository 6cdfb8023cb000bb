"""The rows of some splits, and the ways to divide it into rows to train on and rows to score."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from curate.baselines.corpus import SharedTexts, group_folds, original_rows, take
from curate.baselines.model import Examples
from curate.baselines.scope import Scope
from curate.baselines.stored_texts import StoredTexts
from curate.publishers.aliases import publishers
from curate.schemas.errors import UsageError
from curate.schemas.generation import AUGMENT_METHODS
from curate.schemas.runs import CROSS_VALIDATION, Protocol
from curate.schemas.splits import Manifest
from curate.store.splits import iter_split
from curate.store.workspace import Workspace
from curate.text.ngram_kernels import Array

_COLUMNS = ["id", "label", "source", "group", "parent_id", "method", "fake_kind", "outlet", "lang"]
MOST_CLASSES = 100
MOST_CHARACTERS_HELD = 150_000_000
"""With their n-grams, so many take 2 to 4 GB. The texts of larger splits stay in their files."""
_NOT_KNOWN = "not known"


@dataclass(frozen=True)
class Fold:
    """Positions of rows in the data set."""

    train: Array
    val: Array
    tests: dict[str, Array]


class Dataset:
    def __init__(self, workspace: Workspace, manifest: Manifest, protocol: Protocol) -> None:
        self.protocol, self._workspace, self._manifest = protocol, workspace, manifest
        rows, self.texts = _read(workspace, manifest, list(protocol.cv_over or manifest.files))
        augmented = rows["method"].isin(AUGMENT_METHODS).to_numpy()
        labels, classes = pd.factorize(rows["label"], sort=True)
        self.rows, self.classes = rows, list(classes)
        self.examples = Examples(self.texts, labels, _group_numbers(rows, augmented), augmented)

    def folds(self, seed: int) -> Iterator[Fold]:
        """The splits as they were built, or each fold of the cross-validation."""
        if self.protocol.cv is None:
            yield self.parts()
            return
        groups = len(np.unique(self.examples.groups[original_rows(self.examples)]))
        if groups < self.protocol.cv:
            raise UsageError(
                f"--cv {self.protocol.cv} needs as many groups, and there are {groups}. Use fewer folds."
            )
        for training, held_out in group_folds(self.examples, self.protocol.cv, seed):
            yield Fold(training, training[:0], {CROSS_VALIDATION: held_out})

    @cached_property
    def publishers(self) -> "pd.Index[str]":
        """With no outlet, a row's import stands for its publisher. An augmented row has its parent's."""
        # The parts of a set with published splits are often imported under several names.
        imports = _NOT_KNOWN if self._manifest.pinned else self.rows["source"].fillna(_NOT_KNOWN)
        names = publishers(self._workspace, self.rows["outlet"]).fillna(imports)
        of_parent = self.rows["parent_id"].map(dict(zip(self.rows["id"], names, strict=True)))
        found: pd.Index[str] = pd.Index(of_parent.fillna(names))
        return found

    @cached_property
    def scope(self) -> Scope:
        originals = self._originals("train")
        return Scope.fit(self.take(originals).texts, self.rows["lang"].iloc[originals])

    def parts(self) -> Fold:
        """The rows to train on, to validate on and to score. Cross-validation uses all for both."""
        if self.protocol.cv is not None:
            rows = np.arange(len(self.rows))
            return Fold(rows, rows[:0], {CROSS_VALIDATION: original_rows(self.examples)})
        tested = [part for part in self._manifest.test_parts if self._manifest.files[part].rows]
        tests = {part: self._originals(part) for part in tested}
        return Fold(np.flatnonzero(self.rows["part"] == "train"), self._originals("val"), tests)

    def take(self, rows: Array) -> Examples:
        return take(self.examples, rows)

    def _originals(self, part: str) -> Array:
        rows = original_rows(self.examples)
        return rows[self.rows["part"].iloc[rows] == part]


def checked_parts(manifest: Manifest, cv: int | None, cv_over: Sequence[str]) -> tuple[str, ...]:
    """The parts that cross-validation uses. Splits that cannot be learnt from or scored are refused."""
    files = {part: file for part, file in manifest.files.items() if file.rows}
    if unknown := set(cv_over) - {*files, "all"}:
        raise UsageError(f"The splits have no part {min(unknown)!r}. Choose from: all, {', '.join(files)}.")
    if cv is None and not any(part in files for part in manifest.test_parts):
        raise UsageError("These splits have no test rows. Use --cv 5, or run `curate build-splits` again.")
    wanted = ["train"] if cv is None else cv_over or ["train", "val"]
    parts = tuple(part for part in files if part in wanted or "all" in wanted)
    if len(classes := {label for part in parts for label in files[part].labels}) < 2:
        raise UsageError(
            f"A model needs two classes to learn from, and the rows to train on have {len(classes)}. "
            "Add rows of another class, then run `curate build-splits` again."
        )
    if (count := len({label for file in files.values() for label in file.labels})) > MOST_CLASSES:
        raise UsageError(
            f"These splits have {count:,} classes, and `evaluate` takes at most {MOST_CLASSES}. Merge "
            "the rare classes with `curate edit`, or choose another column with `build-splits --target`."
        )
    return () if cv is None else parts


def _read(workspace: Workspace, manifest: Manifest, parts: list[str]) -> tuple[pd.DataFrame, SharedTexts]:
    frames, strings, characters = [], [], 0
    for part in parts:
        for batch in iter_split(workspace, manifest.version_name, part):
            frames.append(batch[_COLUMNS].assign(part=part, characters=batch["text"].str.len()))
            strings.append(pa.array(batch["text"]))
            characters += frames[-1]["characters"].sum()
            if characters > MOST_CHARACTERS_HELD:
                strings.clear()
    texts = pa.chunked_array(strings) if strings else StoredTexts(workspace, manifest, parts)
    return pd.concat(frames, ignore_index=True), SharedTexts(texts)


def _group_numbers(rows: pd.DataFrame, augmented: Array) -> Array:
    """An augmented row takes its parent's group, or, if the parent is absent, a group that no fold has."""
    numbers = pd.factorize(rows["group"].fillna(rows["id"]))[0]
    if augmented.any():
        of_original = dict(zip(rows["id"][~augmented], numbers[~augmented].tolist(), strict=True))
        numbers[augmented] = [of_original.get(parent, len(rows)) for parent in rows["parent_id"][augmented]]
    return numbers
