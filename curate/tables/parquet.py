"""Reading a Parquet file, a few rows at a time."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from curate.schemas.errors import UsageError
from curate.tables.cells import cell_text
from curate.tables.header import Batch, batches_of_rows
from curate.tables.streams import CHUNK, check_expansion, open_seekable

_ROWS_AT_A_TIME = 256


def read_parquet(path: Path) -> Iterator[Batch]:
    with open_seekable(path) as file:
        try:
            parquet = pq.ParquetFile(file, buffer_size=CHUNK, pre_buffer=False)
            groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
            check_expansion(sum(group.total_byte_size for group in groups), path.stat().st_size)
            names = [name for name in parquet.schema_arrow.names if not name.startswith("__index_level_")]
            rows = (
                list(map(cell_text, values))
                for part in parquet.iter_batches(_ROWS_AT_A_TIME, columns=names, use_threads=False)
                for values in zip(*(column.to_pylist() for column in _flat(pa.table(part))), strict=True)
            )
            header = _flat(parquet.schema_arrow.empty_table().select(names)).column_names
            yield from batches_of_rows(enumerate(rows, 1), header)
        except (pa.ArrowException, OSError) as error:
            raise UsageError(f"it is not a readable Parquet file ({error}). Save it again.") from error


def _flat(table: pa.Table) -> pa.Table:
    """Nested columns get dotted names, as in JSON."""
    while (flat := table.flatten()).column_names != table.column_names:
        table = flat
    return table
