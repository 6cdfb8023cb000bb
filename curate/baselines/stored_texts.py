"""The texts of splits that are too large to hold in memory."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from curate.schemas.splits import Manifest
from curate.store.splits import iter_split
from curate.store.workspace import Workspace
from curate.text.ngram_kernels import Array

ROWS_A_BATCH = 5000


class StoredTexts:
    """The texts of some parts, numbered through. They are read from the files each time."""

    def __init__(self, workspace: Workspace, manifest: Manifest, parts: list[str]) -> None:
        self._workspace, self._version = workspace, manifest.version_name
        self._sizes = {part: manifest.files[part].rows for part in parts}

    def __len__(self) -> int:
        return sum(self._sizes.values())

    @cached_property
    def whole(self) -> Any:
        """For the models that cannot learn a batch at a time."""
        return pa.chunked_array(self.batches(np.arange(len(self))), pa.large_string())

    def batches(self, rows: Array) -> Iterator[Any]:
        """The texts of these rows, which are in rising order, as Arrow arrays."""
        for part, size in self._sizes.items():
            wanted, rows = rows[rows < size], rows[rows >= size] - size
            for batch in (
                iter_split(self._workspace, self._version, part, ROWS_A_BATCH) if len(wanted) else ()
            ):
                here, wanted = wanted[wanted < len(batch)], wanted[wanted >= len(batch)] - len(batch)
                if len(here):
                    yield pa.array(batch["text"]).take(here)
