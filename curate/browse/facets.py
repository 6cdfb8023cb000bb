"""The values that the rows are filtered by, held in memory.

Counting or comparing them in SQLite takes over a second at 200,000 rows, and every list has to do it.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import reduce

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curate.schemas import stages
from curate.schemas.filters import RowFilter
from curate.schemas.labels import UNLABELLED
from curate.store.browsing import matching_seqs, read_imported_cells, read_own_cells
from curate.store.filters import OWN_COLUMNS, ColumnTest, comparisons
from curate.store.touched import Moment, this_moment
from curate.store.workspace import Workspace
from curate.tables.columns import value_key

FACETS = ("label", "stage", "source", "lang", "kind", "fake_kind", "basis", "topic", "outlet")
LONGEST_CELL = 200
"""Characters. A file can have whole texts in a column, and making their keys would delay the start."""
Mask = NDArray[np.bool_]
Hashes = NDArray[np.int64]
_NO_ROW = 0
_EMPTY = hash("")


class Facets:
    """Every array is indexed by a row's seq. For `where`, a cell is held as the hash of its `value_key`."""

    def __init__(self) -> None:
        self._read_at = Moment(0, 0)
        self.ids = np.empty(1, object)
        self._codes = {facet: np.zeros(1, np.int32) for facet in FACETS}
        self._code_of: dict[str, dict[str | None, int]] = {facet: {None: _NO_ROW} for facet in FACETS}
        self._own: dict[str, Hashes] = defaultdict(self._empty_column)
        self._imported: dict[str, Hashes] = defaultdict(self._empty_column)

    def refresh(self, workspace: Workspace) -> None:
        """Take in what this page or any command has changed."""
        if (now := this_moment(workspace)) == self._read_at:
            return
        rows = read_own_cells(workspace, self._read_at)
        cells = read_imported_cells(workspace, self._read_at, LONGEST_CELL)
        # Read last, since another command may be adding rows.
        self._grow(this_moment(workspace).last_seq + 1)
        if rows:
            seqs, *columns = zip(*rows, strict=True)
            self._take_rows(np.array(seqs), dict(zip(OWN_COLUMNS, columns, strict=True)))
        for name, column in pd.DataFrame(cells, None, ["seq", "name", "value"], object).groupby("name"):
            self._imported[str(name)][column["seq"].to_numpy(int)] = _hashes(column["value"].tolist())
        self._read_at = now

    def meeting(self, workspace: Workspace, rows: RowFilter) -> Mask:
        masks = [~self._has("stage", None)]
        if all(len(written) < LONGEST_CELL / 2 for written in rows.where):
            masks += map(self._compared, comparisons(rows.where, lambda: list(self._imported)))
            rows = rows.model_copy(update={"where": []})
        return _all([*masks, self.among(matching_seqs(workspace, rows))] if rows.narrows else masks)

    def among(self, seqs: Sequence[int]) -> Mask:
        return np.isin(np.arange(len(self.ids)), seqs)

    def having(self, rows: Mask, chosen: Mapping[str, str], but_for: str | None = None) -> Mask:
        """Those of the rows that have the chosen values. Unless a stage is chosen, they are not dropped."""
        masks = {facet: self._has(facet, value) for facet, value in chosen.items()}
        masks.setdefault("stage", ~self._has("stage", stages.DROPPED))
        return _all([rows, *(mask for facet, mask in masks.items() if facet != but_for)])

    def counts(self, rows: Mask, chosen: Mapping[str, str]) -> dict[str, dict[str, int]]:
        """A facet's counts leave out its own choice, so they say what choosing another value would give."""
        return {facet: self._count(facet, self.having(rows, chosen, but_for=facet)) for facet in FACETS}

    def _empty_column(self) -> Hashes:
        return np.full(len(self.ids), _EMPTY, np.int64)

    def _grow(self, size: int) -> None:
        if (more := size - len(self.ids)) > 0:
            self.ids = np.pad(self.ids, (0, more))
            self._codes = {facet: np.pad(codes, (0, more)) for facet, codes in self._codes.items()}
            for columns in (self._own, self._imported):
                for name, hashes in columns.items():
                    columns[name] = np.pad(hashes, (0, more), constant_values=_EMPTY)

    def _take_rows(self, seqs: NDArray[np.int64], columns: Mapping[str, Sequence[str]]) -> None:
        self.ids[seqs] = columns["id"]
        for name, values in columns.items():
            self._own[name][seqs] = _hashes(values)
        for hashes in self._imported.values():
            hashes[seqs] = _EMPTY
        for facet, code_of in self._code_of.items():
            blank = UNLABELLED if facet == "label" else ""
            codes = [code_of.setdefault(value or blank, len(code_of)) for value in columns[facet]]
            self._codes[facet][seqs] = codes

    def _compared(self, asked: ColumnTest) -> Mask:
        columns = [self._own[asked.own]] if asked.own else []
        if spellings := [self._imported[name] for name in asked.imported]:
            columns.append(reduce(lambda first, other: np.where(first == _EMPTY, other, first), spellings))
        meets: Mask = np.isin(columns, list(map(hash, asked.keys))).any(axis=0) != asked.is_negated
        return meets

    def _has(self, facet: str, value: str | None) -> Mask:
        has: Mask = self._codes[facet] == self._code_of[facet].get(value, -1)
        return has

    def _count(self, facet: str, rows: Mask) -> dict[str, int]:
        values, counts = list(self._code_of[facet]), np.bincount(self._codes[facet][rows])
        return {
            str(values[code]): int(counts[code])
            for code in np.argsort(-counts, kind="stable")
            if counts[code]
        }


def _hashes(values: Sequence[str]) -> list[int]:
    hashes = {value: hash(value_key(value)) for value in set(values)}
    return list(map(hashes.__getitem__, values))


def _all(masks: list[Mask]) -> Mask:
    return reduce(np.logical_and, masks)
