"""Rows that are out of use: withdrawing an import, and listing what any stage dropped."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from curate.schemas.articles import Record
from curate.schemas.errors import UsageError
from curate.schemas.filters import RowFilter
from curate.schemas.history import Cause
from curate.schemas.names import checked_name
from curate.schemas.reasons import OF_AN_IMPORT, WITHDRAWN, explain
from curate.store.articles import drop_articles
from curate.store.filters import DROPPED_ROWS, Condition, condition
from curate.store.history import read_history
from curate.store.imports import files_and_numbers, import_lock, import_names, imported_rows
from curate.store.lookup import count_dropped
from curate.store.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = ("id", "source", "dropped", "url", "headline", "body", "rating", "extra")


class Withdrawal(Record):
    name: str
    withdrawn: int
    splits: list[str]
    """Splits that were built with these rows. Splits never change, so they still hold them."""


class DroppedRows(Record):
    total: int
    counts: list[dict[str, Any]]
    """`source`, `reason` and the number of `rows`."""
    rows: list[dict[str, Any]]


def withdraw_import(workspace: Workspace, name: str) -> Withdrawal:
    """Take an import's rows out of use. Nothing is deleted: importing a row again brings it back."""
    name = checked_name(name, "name of an import")
    known = import_names(workspace)
    if name not in known:
        choices = f"Choose from: {', '.join(known)}." if known else "Nothing has been imported."
        raise UsageError(f"This workspace has no import named {name!r}. {choices}")
    with import_lock(workspace), workspace.transaction():
        ids = [row.id for row in imported_rows(workspace, name) if row.dropped in (None, *OF_AN_IMPORT)]
        withdrawn = drop_articles(workspace, ids, WITHDRAWN, Cause("withdraw"))
    return Withdrawal(name=name, withdrawn=withdrawn, splits=_splits_holding(workspace, set(ids)))


def list_dropped(
    workspace: Workspace, sources: Sequence[str] = (), *, limit: int = 20, output: Path | None = None
) -> DroppedRows:
    """Count the dropped rows and return the first `limit` of them. `output` gets them all, as a table."""
    from curate.tables.writer import write_table

    wanted = condition(workspace, RowFilter(source=list(sources)), among=DROPPED_ROWS)
    counted = count_dropped(workspace, *wanted)
    counts = [{"source": source, "reason": explain(code), "rows": rows} for source, code, rows in counted]
    if output and counts:
        write_table(_frames(workspace, wanted), output)
    batches = (json.loads(rows.head(limit).to_json(orient="records")) for rows in _frames(workspace, wanted))
    first = list(islice(chain.from_iterable(batches), limit))
    return DroppedRows(total=sum(count["rows"] for count in counts), counts=counts, rows=first)


def _frames(workspace: Workspace, wanted: Condition) -> Iterator["pd.DataFrame"]:
    """Dropped rows with their `reason` and a person's `note`; imported ones with their `file` and `row`."""
    from curate.store.reading import iter_articles

    for rows in iter_articles(workspace, _COLUMNS, where=wanted[0], parameters=wanted[1]):
        ids = rows["id"]
        places = files_and_numbers(workspace, ids)
        history = read_history(workspace, ids)
        notes = {change.article_id: change.reason for change in history if change.field == "dropped"}
        rows["reason"] = rows["dropped"].map(explain)
        rows["note"] = ids.map(notes).astype("str")
        rows["file"] = ids.map({id_: file for id_, (file, _) in places.items()}).astype("str")
        rows["row"] = ids.map({id_: number for id_, (_, number) in places.items()}).astype("Int64")
        yield rows[["id", "source", "reason", "note", "file", "row", *_COLUMNS[3:]]]


def _splits_holding(workspace: Workspace, ids: set[str]) -> list[str]:
    from curate.store.changes import read_by_id
    from curate.store.versions import latest_versions

    versions = latest_versions(workspace)
    return sorted(each.name for each in versions if not ids.isdisjoint(read_by_id(workspace, each, "label")))
