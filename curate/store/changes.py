"""The one notion of "out of date": how the store now differs from what some splits were made from.

Runs, audits and releases are made from a version of splits, so they are out of date when it is.
"""

import csv
import json
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from curate.console.wording import counted
from curate.schemas import left_out, stages
from curate.schemas.errors import UsageError
from curate.schemas.filters import RowFilter
from curate.schemas.splits import Manifest
from curate.store.classes import Standing, read_standings
from curate.store.command_lines import building_command, command_line
from curate.store.counts import sources_in_use
from curate.store.decisions import decided_values
from curate.store.duplicates import duplicates_in_use
from curate.store.touched import touched_since
from curate.store.versions import changed_file, latest_version, origin_of, splits_folder
from curate.store.workspace import Workspace

LEFT_OUT_FILE = "left-out.csv"
REVISIONS_FILE = "revisions.json"
_REVISIONS = "SELECT id, revision FROM articles WHERE revision > 0"


@dataclass(frozen=True)
class Changes:
    """Ids of rows. A row stands in the first list that fits it."""

    rows: int
    """How many rows of the splits were looked at."""
    dropped: list[str]
    disputed: list[str]
    relabelled: list[str]
    reworded: list[str]
    """The model's text would now be another."""
    added: list[str]
    """Rows that have become ready since. They make nothing wrong."""
    target: str = "label"

    @property
    def affected(self) -> int:
        return len(self.dropped) + len(self.disputed) + len(self.relabelled) + len(self.reworded)

    @property
    def share(self) -> float:
        return self.affected / max(1, self.rows)

    def __bool__(self) -> bool:
        return bool(self.affected or self.added)

    def __str__(self) -> str:
        noun = self.target if self.target in ("label", "topic") else f"{self.target} value"
        kinds = (
            (self.relabelled, noun, "changed"),
            (self.disputed, "row", "disputed"),
            (self.dropped, "row", "dropped"),
            (self.reworded, "text", "corrected"),
            (self.added, "row", "added"),
        )
        return ", ".join(f"{counted(len(ids), what)} {how}" for ids, what, how in kinds if ids)


class LeftOutRow(NamedTuple):
    id: str
    reason: str
    label: str | None
    """The row's class at the time. Format 1 did not record it."""


def changes_since(workspace: Workspace, manifest: Manifest, parts: Sequence[str] | None = None) -> Changes:
    """What has happened since this version was built. With `parts`, only to their rows; none is `added`."""
    settings, touched = manifest.settings, touched_since(workspace, manifest)
    # A row of the splits is not wrong merely because the filter would no longer choose it.
    unfiltered = settings.model_copy(update={**dict(RowFilter()), "human_labels": False})
    now = read_standings(workspace, unfiltered, touched)
    if not now:
        rows = sum(manifest.files[part].rows for part in (manifest.files if parts is None else parts))
        return Changes(rows, [], [], [], [], [], settings.target)
    built = read_by_id(workspace, manifest, "label", parts)
    recorded = _recorded_revisions(workspace, manifest)
    dropped, disputed, relabelled, revised = [], [], [], []
    for id_, value in built.items():
        if (row := now.get(id_)) is None:
            continue
        if row.unready in (stages.DROPPED, stages.HELD):
            dropped.append(id_)
        elif row.unready == stages.DISPUTED:
            disputed.append(id_)
        elif not same_class(row.value, value):
            relabelled.append(id_)
        elif row.revision != recorded.get(id_, 0):
            revised.append(id_)
    added = []
    if not parts:
        is_filtered = settings.narrows or settings.human_labels
        chosen = read_standings(workspace, settings, touched) if is_filtered else now
        added = _added(workspace, manifest, built, chosen)
    reworded = _reworded(workspace, manifest, revised)
    return Changes(len(built), dropped, disputed, relabelled, reworded, added, settings.target)


def corrected_texts(workspace: Workspace, manifest: Manifest, ids: Iterable[str]) -> list[str]:
    """Those of these rows whose model's text a correction has changed, whatever else happened to them."""
    recorded, now = _recorded_revisions(workspace, manifest), dict(workspace.db.execute(_REVISIONS))
    return _reworded(workspace, manifest, [id_ for id_ in ids if now.get(id_) != recorded.get(id_)])


def require_current(workspace: Workspace, manifest: Manifest) -> None:
    """Refuse splits that the store contradicts, unless they were asked for by their version."""
    if manifest.names_a_version:
        return
    if (changes := changes_since(workspace, manifest, list(manifest.files))).affected:
        raise UsageError(
            f"The splits {manifest.name!r} are out of date: {changes} since they were built. "
            f"Build them again:\n  {rebuild_command(workspace, manifest)}\n"
            f"To use them as they were built, give --splits {manifest.version_name}."
        )


def rebuild_command(workspace: Workspace, manifest: Manifest) -> str:
    """The command that builds the next version, after those that bring its origin up to date."""
    command = command_line(workspace, *building_command(without_lost_tests(workspace, manifest)))
    if not manifest.treatments:
        return command
    source = manifest.treatments[-1].get("from", "")
    origin = origin_of(workspace, manifest, -1)
    origin = latest_version(workspace, origin.base_name if origin else source)
    if origin is None:
        return command
    command = command_line(workspace, *building_command(manifest, origin.name))
    is_due = changes_since(workspace, origin)
    return f"{rebuild_command(workspace, origin)} && {command}" if is_due else command


def without_lost_tests(workspace: Workspace, manifest: Manifest) -> Manifest:
    """A source of `--test-from` whose rows are all dropped can be neither named nor kept any more."""
    settings = manifest.settings
    if not settings.test_from or not (lost := settings.named_tests.keys() - sources_in_use(workspace)):
        return manifest
    left = [each for each in settings.test_from if each.partition("=")[0] not in lost]
    settings = settings.model_copy(update={"test_from": left, "keep_test": False})
    return manifest.model_copy(update={"settings": settings})


def same_class(one: str | None, other: str | None) -> bool:
    if one == other or not (one and other):
        return one == other
    from curate.text.normalise import normalise, without_case

    return without_case(normalise(one)) == without_case(normalise(other))


def read_by_id(
    workspace: Workspace,
    manifest: Manifest,
    column: str,
    parts: Iterable[str] | None = None,
    ids: Sequence[str] | None = None,
) -> dict[str, str]:
    """One column of some splits. It loads no pandas and hashes no file, so that `status` stays quick."""
    folder, values = splits_folder(workspace, manifest.version_name), {}
    wanted = None if ids is None else set(ids)
    for part in manifest.files if parts is None else parts:
        for id_, value in _cells(folder / f"{part}.parquet", column):
            if wanted is None or id_ in wanted:
                values[id_] = value
    return values


def read_left_out(
    workspace: Workspace, manifest: Manifest, ids: Container[str] | None = None
) -> Iterator[LeftOutRow]:
    """Derived splits have no such list."""
    if (path := splits_folder(workspace, manifest.version_name) / LEFT_OUT_FILE).exists():
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            header = next(lines := csv.reader(file), [])
            for cells in lines:
                if cells and (ids is None or cells[0] in ids):
                    line = dict(zip(header, cells, strict=False))
                    yield LeftOutRow(line["id"], left_out.code_of(line["reason"]), line.get("label"))


def revisions_to_record(workspace: Workspace, manifest: Manifest) -> dict[str, int]:
    """The revision of each text that has changed at some time. Derived splits keep their origin's texts."""
    if not manifest.treatments:
        return dict(workspace.db.execute(_REVISIONS))
    origin = origin_of(workspace, manifest, -1)
    inherited = _recorded_revisions(workspace, origin) if origin else {}
    return dict(workspace.db.execute(f"{_REVISIONS} AND source = ?", [manifest.name])) | inherited


def _cells(path: Path, column: str) -> Iterator[tuple[str, str]]:
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            for batch in file.iter_batches(5000, columns=list({"id", column}), use_threads=False):
                yield from zip(batch["id"].to_pylist(), batch[column].to_pylist(), strict=True)
    except (OSError, ValueError, KeyError) as error:
        raise changed_file(path) from error


def _recorded_revisions(workspace: Workspace, manifest: Manifest) -> dict[str, int]:
    path = splits_folder(workspace, manifest.version_name) / REVISIONS_FILE
    return json.loads(path.read_bytes()) if path.exists() else {}


def _reworded(workspace: Workspace, manifest: Manifest, revised: list[str]) -> list[str]:
    """An edit that was undone, or one to a body that the model never sees, rewords nothing."""
    steps = [treatment["step"] for treatment in manifest.treatments]
    whole = origin_of(workspace, manifest, steps.index("summarize")) if "summarize" in steps else manifest
    if not (revised and whole):
        return revised
    from curate.store.reading import iter_articles
    from curate.text.model_text import model_texts

    built = read_by_id(workspace, whole, "text", ids=revised)
    columns = ["id", "headline", "body", "lang", "outlet", "source"]
    return [
        id_
        for rows in iter_articles(workspace, columns, ids=revised)
        for id_, text in zip(rows["id"], model_texts(rows, manifest.text), strict=True)
        if text != built.get(id_)
    ]


def _added(
    workspace: Workspace, manifest: Manifest, built: dict[str, str], now: dict[str, Standing]
) -> list[str]:
    if manifest.treatments:
        origin = origin_of(workspace, manifest, 0)
        unseen = _added(workspace, origin, read_by_id(workspace, origin, "label"), now) if origin else []
        accepted = (
            _accepted(workspace, manifest.base_name) if manifest.treatments[-1].get("reviewed_only") else []
        )
        return [id_ for id_ in (*unseen, *accepted) if id_ not in built and not now[id_].unready]
    new = {id_: row for id_, row in now.items() if not (row.unready or row.is_augmented or id_ in built)}
    gone = {id_ for id_, row in now.items() if row.unready == stages.DROPPED and id_ not in built}
    dropped_opposites = []
    for before in read_left_out(workspace, manifest, new.keys() | gone) if new or gone else ():
        if before.id in gone:
            dropped_opposites += [before.id] * (before.reason == left_out.OPPOSITE_COPIES)
        elif not _has_become_usable(before, new[before.id], manifest.settings.target):
            del new[before.id]
    return list(dict.fromkeys([*new, *_opposites_of(workspace, manifest, dropped_opposites)]))


def _opposites_of(workspace: Workspace, manifest: Manifest, dropped: list[str]) -> list[str]:
    """The rows that were left out because these duplicates of theirs had another label."""
    if not dropped:
        return []
    rows = read_left_out(workspace, manifest, duplicates_in_use(workspace, dropped))
    return [row.id for row in rows if row.reason == left_out.OPPOSITE_COPIES]


def _accepted(workspace: Workspace, source: str) -> list[str]:
    """The augmented rows of these splits that have passed review."""
    own = workspace.db.execute("SELECT id FROM articles WHERE source = ?", [source])
    reviews = decided_values(workspace, "review")
    return [id_ for (id_,) in own if reviews.get(id_) == "accept"]


def _has_become_usable(before: LeftOutRow, now: Standing, target: str) -> bool:
    is_settled = before.reason == left_out.OPPOSITE_COPIES and now.basis == "adjudicated"
    is_relabelled = before.label is not None and before.label != now.value
    return before.reason in left_out.NOT_READY or (target == "label" and (is_settled or is_relabelled))
