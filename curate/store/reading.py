"""Reading articles, with their resolved labels, as pandas frames."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa

from curate.store.workspace import Workspace

_TEXT_COLUMNS = {
    "headline": "coalesce(corrections.headline, texts.headline)",
    "body": "coalesce(corrections.body, texts.body)",
    "extra": "texts.extra",
    "found_by": "texts.found_by",
}
_TABLES = "resolved LEFT JOIN texts USING (seq) LEFT JOIN corrections USING (seq)"
_NOT_STRINGS = {"seq": "int64", "revision": "int64", "seed": "Int64", "usable": "bool", "settled": "bool"}
WITH_DROPPED = "1"
NOT_AUGMENTED = "kind != 'copy'"
DEFAULT_COLUMNS = (
    *("id", "url", "source", "headline", "body", "published", "label", "basis", "kind", "outlet"),
    *("lang", "topic", "fake_kind", "rating", "parent_id"),
)


def iter_articles(
    workspace: Workspace,
    columns: Sequence[str] = DEFAULT_COLUMNS,
    *,
    where: str = "dropped IS NULL",
    parameters: Sequence[object] = (),
    ids: Iterable[str] | None = None,
    batch_size: int = 5000,
) -> Iterator[pd.DataFrame]:
    """Yield rows in the order they were stored, a batch at a time.

    `columns` and the SQL condition `where` use the columns of the view `resolved`. `columns` may also
    hold `headline` and `body` (with people's corrections), and `extra` and `found_by` (JSON text).
    """
    if ids is not None:
        where = f"({where}) AND resolved.id IN (SELECT value FROM json_each(?))"
        parameters = [*parameters, json.dumps(list(ids))]
    # Long texts go from SQLite to Arrow as UTF-8, without becoming Python strings on the way.
    selected = ", ".join(
        f"CAST({_TEXT_COLUMNS[column]} AS BLOB)" if column in _TEXT_COLUMNS else f"resolved.{column}"
        for column in columns
    )
    # Choosing the rows first lets them come in order, where a plain query would sort their texts on disk.
    cursor = workspace.db.execute(
        f"""SELECT {selected} FROM {_TABLES}
        WHERE resolved.seq IN (SELECT resolved.seq FROM {_TABLES} WHERE {where}) ORDER BY resolved.seq""",
        parameters,
    )
    while rows := cursor.fetchmany(batch_size):
        yield _frame(columns, zip(*rows, strict=True))


def read_articles(
    workspace: Workspace,
    columns: Sequence[str] = DEFAULT_COLUMNS,
    *,
    where: str = "dropped IS NULL",
    parameters: Sequence[object] = (),
    ids: Iterable[str] | None = None,
) -> pd.DataFrame:
    """`iter_articles` as one frame."""
    batches = list(iter_articles(workspace, columns, where=where, parameters=parameters, ids=ids))
    return pd.concat(batches, ignore_index=True) if batches else _frame(columns, [()] * len(columns))


def _frame(names: Sequence[str], columns: Iterable[Sequence[Any]]) -> pd.DataFrame:
    return pd.DataFrame({name: _column(name, values) for name, values in zip(names, columns, strict=True)})


def _column(name: str, values: Sequence[Any]) -> Any:
    if name in _NOT_STRINGS:
        return pd.Series(values, dtype=_NOT_STRINGS[name])
    return pd.array(pa.array(values, pa.large_binary()).view(pa.large_string()), dtype="str")
