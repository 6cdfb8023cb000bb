"""What a command takes as a table: a path, several paths, a frame or a list of dicts."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from curate.schemas.errors import UsageError
from curate.schemas.options import Option
from curate.tables.header import column_names

Table: TypeAlias = str | os.PathLike[str] | Iterable[Any]
Encoding = Annotated[
    str | None, Option("The encoding of a file that is not in UTF-8, such as windows-1256.", "NAME")
]


@dataclass(frozen=True, eq=False)
class Frame:
    """A table that is already in memory."""

    records: Iterable[Mapping[Any, Any]]
    columns: Sequence[str] = ()

    def __str__(self) -> str:
        return "the given table"


def each_table(table: Table) -> list[Path | Frame]:
    if isinstance(table, str | os.PathLike):
        return [Path(table).expanduser()]
    if isinstance(table, Frame):
        return [table]
    if hasattr(table, "itertuples") or isinstance(table, Mapping):
        return [_frame(table)]
    if not isinstance(table, Iterable) or isinstance(table, bytes):
        raise UsageError(f"{table!r:.60} is not a table. Give a path, a pandas frame or a list of dicts.")
    parts: list[Any] = list(table)
    if parts and all(isinstance(part, Mapping) for part in parts):
        return [Frame(parts)]
    return [each for part in parts for each in each_table(part)]


def _frame(table: Any) -> Frame:
    import pandas as pd

    try:
        frame = pd.DataFrame(table)
    except ValueError as error:
        raise UsageError("A dict must hold a list for each column. Put a single row in a list.") from error
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    names = column_names([str(name) for name in frame.columns])
    rows = frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)
    return Frame([dict(zip(names, row, strict=True)) for row in rows], names)
