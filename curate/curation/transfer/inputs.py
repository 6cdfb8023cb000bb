"""What an import reads: a file or a frame, with what tells it from others."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import xxhash

from curate.curation.transfer.fields import expected_names
from curate.curation.transfer.options import ImportOptions
from curate.tables.header import Batch
from curate.tables.reader import iter_batches
from curate.tables.sources import Frame
from curate.tables.streams import CHUNK


def storable(path: Path | str) -> str:
    """A file's name may hold bytes that are no text."""
    return str(path).encode(errors="backslashreplace").decode()


@dataclass(frozen=True)
class Input:
    table: Path | Frame
    options: ImportOptions

    def __str__(self) -> str:
        return str(self.table)

    @property
    def name(self) -> str:
        return storable(Path(str(self)).name)

    @property
    def location(self) -> str:
        if isinstance(self.table, Frame):
            return ""
        return storable(self.table.resolve()) + (f" [{self.options.sheet}]" if self.options.sheet else "")

    def batches(self) -> Iterator[Batch]:
        return iter_batches(self.table, sheet=self.options.sheet, expected=expected_names(self.options))

    def digest(self) -> str:
        digest = xxhash.xxh3_128((self.options.sheet or "").encode())
        if isinstance(self.table, Frame):
            for record in self.table.records:
                digest.update(json.dumps(list(record.items()), default=str).encode())
        else:
            with self.table.open("rb") as file:
                for chunk in iter(partial(file.read, CHUNK), b""):
                    digest.update(chunk)
        return digest.hexdigest()
