"""Storing an import's rows, so that a row met again is renewed and never stored twice.

A row's id comes from the import's name and its text. Further rows with the same text are numbered, so
duplicates, and duplicates with opposite labels, are all stored.
"""

import json
from collections import Counter
from collections.abc import Iterable
from itertools import chain

import xxhash

from curate.curation.transfer.rows import Details, Row
from curate.curation.transfer.survey import Survey
from curate.schemas.articles import stable_id
from curate.schemas.history import Cause
from curate.schemas.reasons import OF_AN_IMPORT, REPLACED, UNFINISHED, VACATED, WITHDRAWN
from curate.store.articles import drop_articles, finish_articles, insert_articles, update_articles
from curate.store.imports import ImportedRow, Place, earlier_versions, imported_rows, save_file, save_places
from curate.store.workspace import Workspace

_COLUMNS = ("id", "source", "batch", "dropped", *Details._fields)
_OF_A_CLAIM = ("kind", "hold", "fake_kind")
_OF_A_LABEL = ("given_label", "given_basis", "rating")
_DUPLICATES_COMPARED = 50


class Importer:
    """Matches the rows of one command with those that the import's name already has."""

    def __init__(self, workspace: Workspace, name: str, *, in_steps: bool) -> None:
        """With `in_steps`, new rows are stored over many transactions, and are out of use until `finish`."""
        self._workspace, self._name = workspace, name
        self._until_finished = UNFINISHED if in_steps else None
        self._files: dict[int, str] = {}
        self._file = 0
        self._versions: set[int] = set()
        self._all_versions: set[int] = set()
        self._unclaimed: dict[str, list[ImportedRow]] = {}
        for stored in reversed(imported_rows(workspace, name)):
            self._unclaimed.setdefault(stored.place.text_key, []).append(stored)
        self._duplicates = {key: len(rows) for key, rows in self._unclaimed.items()}
        self._fingerprints: dict[str, set[int]] = {}
        self._moved: list[Place] = []
        self._renewed: dict[int, list[tuple[ImportedRow, Details, str | None, str | None]]] = {}
        self.counts: Counter[str] = Counter()

    def start_file(self, survey: Survey) -> None:
        self._versions = earlier_versions(self._workspace, survey.identity) - self._files.keys()
        self._all_versions |= self._versions
        options = survey.options.model_dump_json(exclude_defaults=True)
        self._file = save_file(self._workspace.db, survey.identity, options)
        self._files[self._file] = survey.input.name
        self._fingerprints.clear()

    def store(self, rows: Iterable[Row]) -> None:
        """Store the new rows of the current file. Known ones change in `finish`, all at once."""
        articles, texts, places = [], [], []
        for row in rows:
            fingerprint = xxhash.xxh3_64_intdigest(f"{row.reason}{row.extra}{[*row.details]}".encode()) >> 1
            if row.key in self._unclaimed and (stored := self._claim(row, fingerprint)):
                outcome = self._renew(stored, fingerprint, row)
            else:
                outcome, dropped = "added", row.reason or self._until_finished
                identity = (self._new_id(row.key), self._name, self._files[self._file])
                articles.append((*identity, dropped, *row.details))
                texts.append((row.extra, None, row.headline, row.body))
                places.append((self._file, row.number, row.key, fingerprint))
            if not row.reason:
                self.counts[outcome] += 1
                self.counts[row.details.given_label or "unlabelled"] += 1
        seqs = insert_articles(self._workspace.db, _COLUMNS, articles, texts)
        save_places(self._workspace.db, (Place(seq, *place) for seq, place in zip(seqs, places, strict=True)))

    def finish(self) -> None:
        """Put the rows into use, and retire those that another reading of the same bytes gave."""
        save_places(self._workspace.db, self._moved)
        for file, renewed in self._renewed.items():
            updates = ((each[0].id, _new_values(*each) | {"batch": self._files[file]}) for each in renewed)
            update_articles(self._workspace, updates, Cause("import", self._files[file]))
        retired = []
        for row in chain.from_iterable(self._unclaimed.values()):
            if row.place.file not in self._all_versions or row.dropped in (REPLACED, WITHDRAWN):
                continue
            is_read_again = row.place.file in self._files
            if row.dropped is None:
                self.counts["replaced" if is_read_again else "left"] += 1
            if row.dropped in OF_AN_IMPORT or (row.dropped is None and is_read_again):
                retired.append(row.id)
        drop_articles(self._workspace, retired, REPLACED, Cause("import"))
        if self._until_finished:
            finish_articles(self._workspace.db, self._files)

    def _new_id(self, key: str) -> str:
        earlier = self._duplicates.get(key, 0)
        self._duplicates[key] = earlier + 1
        return stable_id(key, str(earlier)) if earlier else key

    def _claim(self, row: Row, fingerprint: int) -> ImportedRow | None:
        """The stored row that this one is: from its own file, or equal in everything, or out of use."""
        candidates = self._unclaimed[row.key]
        best = self._best_candidate(row.key, candidates, fingerprint)
        if best is None:
            label = row.details.given_label
            nearest = candidates[-_DUPLICATES_COMPARED:]
            self.counts["opposed"] += bool(label) and any(each.label not in (None, label) for each in nearest)
            return None
        stored = candidates.pop(best)
        if not candidates:
            del self._unclaimed[row.key]
        return stored

    def _best_candidate(self, key: str, candidates: list[ImportedRow], fingerprint: int) -> int | None:
        """The likeliest candidates come last. Only the last few are compared, to avoid quadratic time."""

        def is_own(stored: ImportedRow) -> bool:
            return stored.place.file in self._versions

        if len(candidates) > 1 and key not in self._fingerprints:
            candidates.sort(key=lambda stored: (is_own(stored), stored.dropped in VACATED))
            self._fingerprints[key] = {stored.place.fingerprint for stored in candidates}
        indices = range(len(candidates) - 1, -1, -1)
        has_own = is_own(candidates[-1])
        if has_own:
            indices = indices[:_DUPLICATES_COMPARED]
        if fingerprint in self._fingerprints.get(key, [fingerprint]):
            for index in indices:
                stored = candidates[index]
                if stored.place.fingerprint == fingerprint and is_own(stored) == has_own:
                    return index
        return indices[0] if has_own or candidates[-1].dropped in VACATED else None

    def _renew(self, stored: ImportedRow, fingerprint: int, row: Row) -> str:
        is_same = stored.place.fingerprint == fingerprint and stored.dropped not in VACATED
        if is_same and stored.place.file not in self._versions:
            return "unchanged"
        if (place := Place(stored.place.seq, self._file, row.number, row.key, fingerprint)) != stored.place:
            self._moved.append(place)
        if is_same:
            return "unchanged"
        self._renewed.setdefault(self._file, []).append((stored, row.details, row.extra, row.reason))
        if stored.dropped in VACATED:
            return "added"
        self.counts["relabelled"] += stored.label != row.details.given_label
        return "updated"


def _new_values(
    stored: ImportedRow, details: Details, extra: str | None, reason: str | None
) -> dict[str, object]:
    values = {**details._asdict(), "extra": json.loads(extra or "{}")}
    if stored.dropped in (None, *OF_AN_IMPORT):
        values["dropped"] = reason
    if stored.became_a_claim:
        kept = _OF_A_CLAIM if details.given_basis == "imported" else (*_OF_A_CLAIM, *_OF_A_LABEL)
        return {field: value for field, value in values.items() if field not in kept}
    return values
