"""Storing an import's rows, so that a row met again is renewed and never stored twice.

A row's id comes from the import's name and its text. Further rows with the same text are numbered, so
duplicates, and duplicates with opposite labels, are all stored.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set
from itertools import islice

import xxhash

from curate.curation.transfer.matching import Match, match_file
from curate.curation.transfer.rows import Details, FileRow
from curate.curation.transfer.survey import Survey
from curate.schemas.articles import stable_id
from curate.schemas.history import Cause
from curate.schemas.labels import UNLABELLED
from curate.schemas.reasons import (
    LEFT_THE_FILE,
    MISALIGNED,
    NO_TEXT,
    OF_AN_IMPORT,
    REPLACED,
    UNFINISHED,
    VACATED,
)
from curate.store.articles import Values, drop_articles, finish_articles, insert_articles, update_articles
from curate.store.corrections import correct_articles
from curate.store.fields import TEXT_FIELDS
from curate.store.imports import (
    ImportedRow,
    Place,
    earlier_versions,
    forget_unused_file,
    given_texts,
    imported_rows,
    save_file,
    save_path,
    save_places,
)
from curate.store.lookup import read_rows, select_ids
from curate.store.workspace import Workspace

_COLUMNS = ("id", "source", "batch", "dropped", *Details._fields)
_OF_A_CLAIM = ("kind", "hold", "fake_kind")
_OF_A_LABEL = ("given_label", "given_basis", "rating")
_DUPLICATES_COMPARED = 50


class Importer:
    """Matches the rows of one command with those that the import's name already has."""

    def __init__(self, workspace: Workspace, surveys: Sequence[Survey], *, in_steps: bool) -> None:
        """With `in_steps`, new rows are stored over many transactions, and are out of use until `finish`."""
        self._workspace, self._options = workspace, surveys[0].options
        self._until_finished = UNFINISHED if in_steps else None
        stored = imported_rows(workspace, self._options.name)
        self._unclaimed: dict[str, list[ImportedRow]] = {}
        for row in reversed(stored):
            self._unclaimed.setdefault(row.place.text_key, []).append(row)
        self._keys_now = Counter(key for survey in surveys for key in survey.text_keys) if stored else {}
        self._own_ids = {row.id for row in stored}
        self._other_ids = set(select_ids(workspace, "source = ?", [self._options.name])) - self._own_ids
        self._duplicates: Counter[str] = Counter()
        self._files: dict[int, str] = {}
        self._file = 0
        self._match = Match()
        self._versions: set[int] = set()
        self._all_versions: set[int] = set()
        self._fingerprints: dict[str, set[int]] = {}
        self._moved: list[Place] = []
        self._renewed: dict[int, list[tuple[ImportedRow, Details, str | None, str | None]]] = {}
        self._reworded: dict[int, dict[str, tuple[str, str]]] = {}
        self._followed: dict[str, set[int]] = {}
        self._exports: list[int] = []
        self.counts: Counter[str] = Counter()

    def start_file(self, survey: Survey, label_of: Callable[[str], str | None]) -> None:
        versions = earlier_versions(self._workspace, survey.identity) - self._files.keys()
        options = survey.options.model_dump_json(exclude_defaults=True)
        with self._workspace.transaction() as db:
            self._file = save_file(db, survey.identity, options)
        self._files[self._file] = survey.input.name
        self._fingerprints.clear()
        self._exports += [self._file] * survey.fields.is_export
        comparable = [] if survey.fields.is_export else self._comparable(versions)
        self._match = Match()
        if comparable:
            self._match = match_file(self._workspace, survey, comparable, self._keys_now, label_of)
        self._followed[survey.input.location] = self._match.versions - versions
        self._match.versions |= versions
        self._versions = self._match.versions | self._match.patched
        self._all_versions |= self._versions if self._options.replace else self._match.versions
        self.counts["reused ids"] += self._match.reused_ids
        self.counts["only similar"] += self._match.only_similar
        for row in self._match.corrected.values():
            self._take(row.place.text_key, self._unclaimed[row.place.text_key].index(row))

    def store(self, rows: Iterable[FileRow]) -> None:
        """Store the new rows of the current file. Known ones change in `finish`, all at once."""
        articles, texts, places = [], [], []
        for row in rows:
            fingerprint = xxhash.xxh3_64_intdigest(f"{row.reason}{row.extra}{[*row.details]}".encode()) >> 1
            if stored := self._match.corrected.get(row.number):
                # The file's text is then a debunk, which must not take the place of the claim.
                if not stored.became_a_claim:
                    self._reworded.setdefault(self._file, {})[stored.id] = (row.headline, row.body)
                self._renew(stored, fingerprint, row)
                outcome = "updated"
            elif not row.id and row.key in self._unclaimed and (stored := self._claim(row, fingerprint)):
                outcome = self._renew(stored, fingerprint, row)
            elif (article_id := row.id or self._new_id(row.key)) in self._other_ids:
                outcome = "unchanged"
            else:
                outcome, dropped = "added", row.reason or self._until_finished
                identity = (article_id, row.source or self._options.name, self._files[self._file])
                articles.append((*identity, dropped, *row.details))
                texts.append((row.extra, None, row.headline, row.body))
                places.append((self._file, row.number, row.key, fingerprint))
            if not row.reason:
                self.counts[outcome] += 1
                self.counts[row.details.given_label or UNLABELLED] += 1
        seqs = insert_articles(self._workspace.db, _COLUMNS, articles, texts)
        save_places(self._workspace.db, (Place(seq, *place) for seq, place in zip(seqs, places, strict=True)))

    def finish(self, also_read: Set[str]) -> None:
        """Change the known rows, and put the new ones into use. `also_read` has the ids that exports held."""
        workspace = self._workspace
        save_places(workspace.db, self._moved)
        for path, files in self._followed.items():
            save_path(workspace.db, files, path)
        for file, name in self._files.items():
            renewed = self._renewed.get(file, [])
            updates = ((each[0].id, {**_new_values(*each), "batch": name}) for each in renewed)
            update_articles(workspace, updates, Cause("import", name))
            correct_articles(workspace, self._changed_texts(file), Cause("import", name))
            self.counts["reworded"] += len(self._reworded.get(file, ()))
            relabelled = [stored.id for stored, details, *_ in renewed if stored.label != details.given_label]
            rows = read_rows(workspace, relabelled, with_text=False).values()
            self.counts["overruled"] += sum(
                row["basis"] == "adjudicated" and row["label"] != row["given_label"] for row in rows
            )
        self._retire([row for rows in self._unclaimed.values() for row in rows if row.id not in also_read])
        if self._until_finished:
            finish_articles(workspace.db, self._files)
        for file in self._exports:
            forget_unused_file(workspace.db, file)

    def _comparable(self, versions: set[int]) -> list[ImportedRow]:
        """The rows that the current file may correct.

        The same bytes correct no row, except one that another file corrected and whose first text they hold.
        """
        rows = [row for rows in self._unclaimed.values() for row in rows if row.dropped not in VACATED]
        if own := [row for row in rows if row.place.file in versions]:
            return [row for row in own if row.place.file != self._file or row.id in self._keys_now]
        split = self._options.split
        return [row for row in rows if split in (None, "none") or row.pinned_split in (None, split)]

    def _changed_texts(self, file: int) -> dict[str, dict[str, str | None]]:
        """Only what changed in the file, so that a person's edit of the other part stays."""
        texts = self._reworded.get(file, {})
        return {
            article_id: {
                field: new
                for field, old, new in zip(TEXT_FIELDS, before, texts[article_id], strict=True)
                if old.strip().splitlines() != new.strip().splitlines()
            }
            for article_id, *before in list(given_texts(self._workspace, texts))
        }

    def _retire(self, unread: list[ImportedRow]) -> None:
        """Another reading of the same bytes replaces a row. One that left its file goes only on request."""
        replace = self._options.replace
        is_any_file = replace and (bool(self._exports) or not self._all_versions)
        replaced, left = [], []
        for row in unread:
            if not (is_any_file or row.place.file in self._all_versions):
                continue
            if row.dropped in (NO_TEXT, MISALIGNED, UNFINISHED) and not self._exports:
                replaced.append(row.id)
            elif row.dropped is None and row.place.file in self._files:
                self.counts["replaced"] += 1
                replaced.append(row.id)
            elif row.dropped is None:
                left.append(row.id)
        self.counts["removed" if replace else "left"] += len(left)
        drop_articles(self._workspace, replaced, REPLACED, Cause("import"))
        if replace:
            drop_articles(self._workspace, left, LEFT_THE_FILE, Cause("import"))

    def _new_id(self, key: str) -> str:
        while True:
            earlier = self._duplicates[key]
            self._duplicates[key] = earlier + 1
            if (article_id := stable_id(key, str(earlier)) if earlier else key) not in self._own_ids:
                return article_id

    def _take(self, key: str, index: int) -> ImportedRow:
        stored = self._unclaimed[key].pop(index)
        if not self._unclaimed[key]:
            del self._unclaimed[key]
        return stored

    def _claim(self, row: FileRow, fingerprint: int) -> ImportedRow | None:
        """The stored row that this one is: from its own file, or equal in everything, or out of use.

        The likeliest candidates come last. Only the last few are compared, to avoid quadratic time.
        """

        def is_own(stored: ImportedRow) -> bool:
            return stored.place.file in self._versions

        candidates = self._unclaimed[row.key]
        if len(candidates) > 1 and row.key not in self._fingerprints:
            candidates.sort(key=lambda stored: (is_own(stored), stored.dropped in VACATED))
            self._fingerprints[row.key] = {stored.place.fingerprint for stored in candidates}
        has_own = is_own(candidates[-1])
        if fingerprint in self._fingerprints.get(row.key, [fingerprint]):
            for index in islice(reversed(range(len(candidates))), _DUPLICATES_COMPARED if has_own else None):
                stored = candidates[index]
                if stored.place.fingerprint == fingerprint and is_own(stored) == has_own:
                    return self._take(row.key, index)
        if has_own or candidates[-1].dropped in VACATED:
            return self._take(row.key, -1)
        label = row.details.given_label
        nearest = candidates[-_DUPLICATES_COMPARED:]
        self.counts["opposed"] += bool(label) and any(each.label not in (None, label) for each in nearest)
        return None

    def _renew(self, stored: ImportedRow, fingerprint: int, row: FileRow) -> str:
        is_same = stored.place.fingerprint == fingerprint and stored.dropped not in VACATED
        if is_same and stored.place.file not in self._versions:
            return "unchanged"
        place = stored.place._replace(text_key=row.key, fingerprint=fingerprint)
        if stored.place.file not in self._match.patched:
            place = place._replace(file=self._file, number=row.number)
        if place != stored.place:
            self._moved.append(place)
        if is_same:
            return "unchanged"
        self._renewed.setdefault(self._file, []).append((stored, row.details, row.extra, row.reason))
        if stored.dropped in VACATED:
            return "added"
        self.counts["relabelled"] += not row.reason and stored.label != row.details.given_label
        return "updated"


def _new_values(stored: ImportedRow, details: Details, extra: str | None, reason: str | None) -> Values:
    values = {**details._asdict(), "extra": json.loads(extra or "{}")}
    if stored.dropped in (None, *OF_AN_IMPORT):
        values["dropped"] = reason
    if stored.became_a_claim:
        kept = _OF_A_CLAIM if details.given_basis == "imported" else (*_OF_A_CLAIM, *_OF_A_LABEL)
        return {field: value for field, value in values.items() if field not in kept}
    return values
