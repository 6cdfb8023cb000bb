"""The rows of splits on disk: one Parquet file a part, beside the manifest. They never change."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from curate.schemas.errors import UsageError
from curate.schemas.splits import Manifest, SplitFile
from curate.store.changes import LEFT_OUT_FILE, REVISIONS_FILE, revisions_to_record
from curate.store.versions import MANIFEST_FILE, checked_file, latest_version, next_version_name
from curate.store.workspace import Workspace
from curate.tables.files import file_sha256, move, staged
from curate.tables.writer import write_table

COLUMNS = (
    *("id", "text", "label", "source", "group", "parent_id"),
    *("method", "outlet", "lang", "published", "fake_kind", "basis"),
)
_SCHEMA = pa.schema([(column, pa.large_string()) for column in COLUMNS])


def building_lock(workspace: Workspace) -> FileLock:
    """Held from reading the last version to writing the next, so that no two continue the same one."""
    workspace.create()
    (workspace.root / "splits").mkdir(exist_ok=True)
    return FileLock(workspace.root / "splits" / ".lock", is_singleton=True)


def write_splits(
    workspace: Workspace,
    manifest: Manifest,
    batches: Iterable[tuple[str, pd.DataFrame]],
    left_out: pd.DataFrame | None = None,
) -> Manifest:
    """Write (part, rows) batches as the next version of `manifest.name`, and return the whole manifest.

    The last version moves to NAME.v1, NAME.v2 and so on. If it equals the new one, it stays the latest.
    """
    with building_lock(workspace):
        version_name = next_version_name(workspace, manifest.name)
        folder = workspace.root / "splits" / version_name.rpartition(".v")[0]
        last = latest_version(workspace, folder.name)
        with staged(folder) as draft:
            draft.mkdir()
            revisions = revisions_to_record(workspace, manifest)
            (draft / REVISIONS_FILE).write_text(json.dumps(revisions, sort_keys=True), "utf-8")
            written = {
                "name": folder.name,
                "version_name": version_name,
                "files": _write_parts(draft, batches),
            }
            # Derived splits start as a copy of their origin's manifest, whose history is not theirs.
            manifest = manifest.model_copy(
                update=written | ({"continues": None} if manifest.treatments else {})
            )
            if left_out is not None:
                write_table(left_out, draft / LEFT_OUT_FILE)
            if last and folder.exists() and _repeats(manifest, last):
                for file in draft.iterdir():
                    move(file, folder / file.name)
                draft.rmdir()
                return last
            (draft / MANIFEST_FILE).write_text(manifest.model_dump_json(indent=2), "utf-8", newline="\n")
            if folder.exists():
                move(folder, folder.with_name(last.version_name if last else f"{version_name}.replaced"))
    return manifest


def read_split(workspace: Workspace, name: str, part: str, columns: Sequence[str] = COLUMNS) -> pd.DataFrame:
    """One part of some splits, such as `read_split(workspace, "default", "train")`."""
    if unknown := [column for column in columns if column not in COLUMNS]:
        raise UsageError(f"Splits have no column {unknown[0]!r}. Choose from: {', '.join(COLUMNS)}.")
    with pq.ParquetFile(checked_file(workspace, name, part)) as file:
        return _frame(file.read(list(columns)), columns)


def iter_split(workspace: Workspace, name: str, part: str, batch_size: int = 5000) -> Iterator[pd.DataFrame]:
    with pq.ParquetFile(checked_file(workspace, name, part)) as file:
        for batch in file.iter_batches(batch_size):
            yield _frame(batch, COLUMNS)


def _frame(table: pa.Table | pa.RecordBatch, columns: Sequence[str]) -> pd.DataFrame:
    """Splits of format 1 have no column `basis`, so it is empty for them."""
    rows: pd.DataFrame = table.to_pandas()
    return rows.reindex(columns=list(columns)).astype("str")


def _repeats(new: Manifest, last: Manifest) -> bool:
    incidental: dict[str, Any] = {
        "version_name": True,
        "continues": True,
        "notes": True,
        "settings": {"fresh"},
    }
    if new.continues is None and last.continues is not None:
        return False
    return new.model_dump(mode="json", exclude=incidental) == last.model_dump(mode="json", exclude=incidental)


def _write_parts(folder: Path, batches: Iterable[tuple[str, pd.DataFrame]]) -> dict[str, SplitFile]:
    writers: dict[str, pq.ParquetWriter] = {}
    labels: dict[str, Counter[str]] = {}
    with ExitStack() as open_files:
        for part, rows in batches:
            if part not in writers:
                writer = pq.ParquetWriter(folder / f"{part}.parquet", _SCHEMA, compression="zstd")
                writers[part], labels[part] = open_files.enter_context(writer), Counter()
            complete = rows.reindex(columns=list(COLUMNS)).astype("str")
            writers[part].write_table(pa.Table.from_pandas(complete, _SCHEMA, preserve_index=False))
            labels[part].update(complete["label"].tolist())
    return {
        part: SplitFile(
            rows=labels[part].total(),
            labels=dict(sorted(labels[part].items())),
            sha256=file_sha256(folder / f"{part}.parquet"),
        )
        for part in sorted(labels, key=lambda part: (part.startswith("test"), part))
    }
