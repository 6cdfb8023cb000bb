"""What an import reads: a file or a frame, with what tells it from others."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import xxhash

from curate.curation.transfer.fields import expected_names
from curate.curation.transfer.options import ImportOptions
from curate.tables.header import Batch
from curate.tables.reader import iter_batches
from curate.tables.sources import Frame


def storable(path: Path | str) -> str:
    """A file's name may hold bytes that are no text."""
    return str(path).encode(errors="backslashreplace").decode()


@dataclass(frozen=True)
class InputTable:
    table: Path | Frame
    options: ImportOptions
    shown: Path | None = None
    """Where the user has it, if that is in a zip, or a folder of articles."""
    folder_cells: Mapping[str, str] = field(default_factory=dict)
    """Further columns, which hold what the names of its folders say."""
    is_optional: bool = False
    """It was found in a folder, so it is skipped if it holds no texts."""

    def __str__(self) -> str:
        return str(self.shown or self.table)

    @property
    def name(self) -> str:
        return storable(Path(str(self)).name)

    @property
    def location(self) -> str:
        path = self.shown or (self.table.resolve() if isinstance(self.table, Path) else "")
        return storable(path) + (f" [{self.options.sheet}]" if self.options.sheet else "")

    def batches(self) -> Iterator[Batch]:
        options = self.options
        for batch in iter_batches(
            self.table,
            name=self,
            sheet=options.sheet,
            expected=expected_names(options),
            encoding=options.encoding,
            header=not options.no_header,
        ):
            if cells := self.folder_cells:
                rows = [[*row, *cells.values()] for row in batch.rows]
                batch = replace(batch, columns=[*batch.columns, *cells], rows=rows)
            yield batch

    def digest(self) -> str:
        digest = xxhash.xxh3_128("".join([self.options.sheet or "", *self.folder_cells.values()]).encode())
        if isinstance(self.table, Frame):
            for record in self.table.records:
                digest.update(json.dumps(list(record.items()), default=str).encode())
        else:
            with self.table.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
        return digest.hexdigest()
