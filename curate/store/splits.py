"""Splits on disk: `splits/NAME/` holds one Parquet file a part, and the manifest. They never change."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from curate.schemas.errors import UsageError
from curate.schemas.names import checked_name
from curate.schemas.splits import Manifest, SplitFile
from curate.store.workspace import Workspace
from curate.tables.files import file_sha256, staged
from curate.tables.writer import write_table

MANIFEST_FILE = "manifest.json"
LEFT_OUT_FILE = "left-out.csv"
COLUMNS = (
    *("id", "text", "label", "source", "group", "parent_id"),
    *("method", "outlet", "lang", "published", "fake_kind"),
)
_SCHEMA = pa.schema([(column, pa.large_string()) for column in COLUMNS])


def splits_folder(workspace: Workspace, name: str) -> Path:
    return workspace.root / "splits" / checked_name(name, "name of splits")


def splits_names(workspace: Workspace) -> list[str]:
    return sorted(path.parent.name for path in workspace.root.glob(f"splits/*/{MANIFEST_FILE}"))


def write_splits(
    workspace: Workspace,
    manifest: Manifest,
    batches: Iterable[tuple[str, pd.DataFrame]],
    left_out: pd.DataFrame | None = None,
) -> Manifest:
    """Write (part, rows) batches, in any order of parts, and return the manifest with its `files`.

    Other splits of the same name are kept as NAME.v1, NAME.v2 and so on. Equal ones are left as they are.
    """
    folder = splits_folder(workspace, manifest.name)
    workspace.create()
    folder.parent.mkdir(exist_ok=True)
    with FileLock(folder.parent / ".lock"), staged(folder) as draft:
        draft.mkdir()
        manifest = manifest.model_copy(update={"files": _write_parts(draft, batches)})
        if left_out is not None:
            write_table(left_out, draft / LEFT_OUT_FILE)
        content = manifest.model_dump_json(indent=2).encode()
        (draft / MANIFEST_FILE).write_bytes(content)
        if (folder / MANIFEST_FILE).exists() and (folder / MANIFEST_FILE).read_bytes() == content:
            for file in draft.iterdir():
                file.replace(folder / file.name)
            draft.rmdir()
        elif folder.exists():
            versions = (folder.with_name(f"{folder.name}.v{number}") for number in count(1))
            folder.rename(next(version for version in versions if not version.exists()))
    return manifest


def read_manifest(workspace: Workspace, name: str = "default") -> Manifest:
    path = splits_folder(workspace, name) / MANIFEST_FILE
    if not path.exists():
        known = splits_names(workspace)
        next_step = f"Choose from: {', '.join(known)}." if known else "Run `curate build-splits --balanced`."
        raise UsageError(f"This workspace has no splits named {name!r}. {next_step}")
    # An older version's file still has the name that it was built under.
    return Manifest.model_validate_json(path.read_bytes()).model_copy(update={"name": path.parent.name})


def read_split(workspace: Workspace, name: str, part: str, columns: Sequence[str] = COLUMNS) -> pd.DataFrame:
    return pd.read_parquet(_checked_file(workspace, name, part), columns=list(columns))


def iter_split(workspace: Workspace, name: str, part: str, batch_size: int = 5000) -> Iterator[pd.DataFrame]:
    with pq.ParquetFile(_checked_file(workspace, name, part)) as file:
        for batch in file.iter_batches(batch_size):
            yield batch.to_pandas()


def _checked_file(workspace: Workspace, name: str, part: str) -> Path:
    files = read_manifest(workspace, name).files
    if part not in files:
        raise UsageError(f"The splits {name!r} have no part {part!r}. Choose from: {', '.join(files)}.")
    path = splits_folder(workspace, name) / f"{part}.parquet"
    if file_sha256(path) != files[part].sha256:
        raise UsageError(f"{path} was changed after it was built. Run `curate build-splits` again.")
    return path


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
