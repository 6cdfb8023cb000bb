"""The rows' labels, sources and other facets, held in memory.

Counting them in SQLite takes over a second at 200,000 rows, and a page has to count each of them.
"""

from collections.abc import Iterable, Mapping
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from curate.schemas import stages
from curate.schemas.filters import RowFilter
from curate.store.browsing import FACETS, matching_seqs, read_facets
from curate.store.touched import Moment, this_moment
from curate.store.workspace import Workspace

Mask = NDArray[np.bool_]
_NO_ROW = 0
_FILTERS_REMEMBERED = 16


class Facets:
    """Every array is indexed by a row's seq."""

    def __init__(self) -> None:
        self._read_at = Moment(0, 0)
        self._seqs: dict[str, int] = {}
        self._ids = np.empty(1, object)
        self._codes = {facet: np.zeros(1, np.int32) for facet in FACETS}
        self._code_of: dict[str, dict[str | None, int]] = {facet: {None: _NO_ROW} for facet in FACETS}
        self._filtered: dict[str, Mask] = {}

    def refresh(self, workspace: Workspace) -> None:
        """Take in what this page or any command has changed."""
        if (now := this_moment(workspace)) == self._read_at:
            return
        if rows := read_facets(workspace, self._read_at):
            seqs, ids, *columns = zip(*rows, strict=True)
            places, more = np.array(seqs), (0, max(0, max(seqs) + 1 - len(self._ids)))
            self._seqs.update(zip(ids, seqs, strict=True))
            self._ids = np.pad(self._ids, more)
            self._ids[places] = ids
            for facet, values in zip(FACETS, columns, strict=True):
                code_of = self._code_of[facet]
                self._codes[facet] = np.pad(self._codes[facet], more)
                self._codes[facet][places] = [code_of.setdefault(value, len(code_of)) for value in values]
        self._read_at = now
        self._filtered.clear()

    def meeting(self, workspace: Workspace, rows: RowFilter) -> Mask:
        if not rows.narrows:
            return self._stored()
        if (key := rows.model_dump_json()) not in self._filtered:
            if len(self._filtered) == _FILTERS_REMEMBERED:
                self._filtered.clear()
            self._filtered[key] = self._mask(matching_seqs(workspace, rows))
        return self._filtered[key]

    def among(self, ids: Iterable[str]) -> Mask:
        return self._mask([self._seqs[id_] for id_ in ids if id_ in self._seqs])

    def choose(self, rows: Mask, chosen: Mapping[str, str]) -> tuple[list[str], dict[str, dict[str, int]]]:
        """The ids that have the chosen values, the newest first, and for each facet the rows of each value.

        A facet's counts leave out its own choice, so they say what choosing another value would give.
        """
        masks = {facet: self._has(facet, value) for facet, value in chosen.items()}
        masks.setdefault("stage", ~self._has("stage", stages.DROPPED))
        counts = {
            facet: self._count(
                facet, _all([rows, *(mask for other, mask in masks.items() if other != facet)])
            )
            for facet in FACETS
        }
        return self._ids[_all([rows, *masks.values()])][::-1].tolist(), counts

    def _has(self, facet: str, value: str | None) -> Mask:
        has: Mask = self._codes[facet] == self._code_of[facet].get(value, -1)
        return has

    def _mask(self, seqs: list[int]) -> Mask:
        return np.isin(np.arange(len(self._ids)), seqs) & self._stored()

    def _stored(self) -> Mask:
        return ~self._has("stage", None)

    def _count(self, facet: str, rows: Mask) -> dict[str, int]:
        values, counts = list(self._code_of[facet]), np.bincount(self._codes[facet][rows])
        return {
            str(values[code]): int(counts[code])
            for code in np.argsort(-counts, kind="stable")
            if counts[code]
        }


def _all(masks: list[Mask]) -> Mask:
    return reduce(np.logical_and, masks)
