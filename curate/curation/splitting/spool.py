"""The model's texts, kept on disk while the splits are planned. Making them again would take longer."""

import os
import tempfile
import weakref
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa


class Spool:
    def __init__(self, folder: Path) -> None:
        """The file has no name in `folder`. The system's own temporary folder may be held in memory."""
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._places: dict[int, tuple[int, int]] = {}

    def add(self, seqs: Iterable[int], texts: Sequence[bytes]) -> None:
        start = self._file.seek(0, os.SEEK_END)
        for seq, text in zip(seqs, texts, strict=True):
            self._places[seq] = start, len(text)
            start += len(text)
        self._file.write(b"".join(texts))

    def read(self, seqs: "pd.Series[int]") -> "pd.Series[str]":
        texts = []
        for start, length in map(self._places.__getitem__, seqs.tolist()):
            self._file.seek(start)
            texts.append(self._file.read(length))
        return pd.Series(pa.array(texts, pa.large_binary()).view(pa.large_string()), seqs.index, "str")
