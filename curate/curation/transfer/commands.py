from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from curate.console.results import Result
from curate.curation.transfer import display
from curate.curation.transfer.choosing import choose_rows
from curate.curation.transfer.dropped import DroppedRows, Withdrawal, list_dropped, withdraw_import
from curate.curation.transfer.options import Corrected, ImportOptions, ImportResult
from curate.schemas.errors import UsageError
from curate.schemas.filters import RowFilter
from curate.schemas.options import Option
from curate.store.workspace import Workspace
from curate.tables.sources import Encoding, Table

if TYPE_CHECKING:
    from curate.curation.transfer.showing import RowDetails

Ids = Annotated[
    Any, Option("Ids, the starts of ids, or tables with a column of ids.", "ID", shell_type=list[str])
]
Reason = Annotated[str | None, Option("Why. It is kept in each row's history, and never published.", "TEXT")]


def import_rows(
    workspace: Workspace,
    files: Annotated[Table, Option("Tables, folders or zips.", "FILE...", shell_type=list[Path])],
    options: ImportOptions,
) -> Result[ImportResult]:
    """Import texts from CSV, TSV, Excel, OpenDocument, JSON or Parquet, or from a folder or zip.

    Usual column names, and the labels fake, real and authentic, need no option. For COL, `none` means that
    no such column is to be read. A corrected file, or an edited export, updates its rows in place.
    """
    from curate.curation.transfer.importing import import_files

    return Result(
        import_files(workspace, files, options),
        partial(display.show_import, workspace),
        lambda result: [{"path": file.path, "rows": file.rows, **file.columns} for file in result.files],
    )


def withdraw(
    workspace: Workspace, name: Annotated[str, Option("The import, as named by --as.", "NAME")]
) -> Result[Withdrawal]:
    """Take a mistaken import out of use. Importing it again brings it back."""
    return Result(withdraw_import(workspace, name), partial(display.show_withdrawal, workspace))


def dropped(
    workspace: Workspace,
    sources: Annotated[list[str] | None, Option("Only these sources or imports.", "SOURCE")] = None,
    *,
    limit: Annotated[int, Option("How many rows to show.", "N", min=0)] = 20,
    output: Annotated[
        Path | None, Option("Write all of them to this table.", "FILE", ("-o", "--output"))
    ] = None,
) -> Result[DroppedRows]:
    """List the rows that are out of use, each with its reason."""
    listed = list_dropped(workspace, sources or (), limit=limit, output=output)
    return Result(listed, partial(display.show_dropped, output=output), lambda result: result.rows)


def show(
    workspace: Workspace, id: Annotated[str, Option("A row's id, or its start.", "ID")]
) -> "Result[RowDetails]":
    """Show one row: its text, its label, annotators' answers, its duplicates and its history."""
    from curate.curation.transfer.showing import describe_row, show_row

    lists = {"answers", "copies", "history", "conflicts"}
    return Result(describe_row(workspace, id), show_row, lambda row: [row.model_dump(exclude=lists)])


def edit(
    workspace: Workspace,
    ids: Ids = None,
    *,
    label: Annotated[str | None, Option("fake, authentic or unlabelled.", "LABEL")] = None,
    headline: Annotated[str | None, Option("The new headline, or a claim's wording.", "TEXT")] = None,
    body: Annotated[str | None, Option("The new body.", "TEXT")] = None,
    topic: Annotated[str | None, Option("The new topic.", "TEXT")] = None,
    set: Annotated[list[str] | None, Option("A new value for any column. Repeatable.", "COL=VALUE")] = None,
    map: Annotated[
        list[str] | None, Option("Rename a kind of fake, topic or publisher in all rows.", "[COL:]OLD=NEW")
    ] = None,
    source: Annotated[list[str] | None, Option("Only rows of this source or import.", "NAME")] = None,
    where: Annotated[list[str] | None, Option("Only rows with this value in a column.", "COL=VALUE")] = None,
    reason: Reason = None,
    encoding: Encoding = None,
) -> Result[Corrected]:
    """Correct the label, text or other fields of rows. The original is kept, and `restore` undoes the edit.

    A table that has columns such as label or headline beside the id gives each row values of its own.
    """
    from curate.curation.transfer.editing import edit_chosen

    named = {"label": label, "headline": headline, "body": body, "topic": topic}
    values = {field: value for field, value in named.items() if value is not None}
    rows = RowFilter(source=source or [], where=where or [])
    chosen = choose_rows(workspace, ids, rows, encoding, or_all=bool(map))
    return _corrected(workspace, edit_chosen(workspace, chosen, values, set or [], map or [], reason))


def drop(
    workspace: Workspace,
    ids: Ids = None,
    *,
    rows: RowFilter,
    reason: Reason = None,
    encoding: Encoding = None,
) -> Result[Corrected]:
    """Take rows out of use, by their ids or by a filter. Nothing is deleted: `restore` brings them back."""
    from curate.curation.transfer.correcting import drop_rows

    chosen = choose_rows(workspace, ids, rows, encoding)
    return _corrected(workspace, drop_rows(workspace, chosen.ids, reason=reason))


def restore(
    workspace: Workspace,
    ids: Ids = None,
    *,
    rows: RowFilter,
    original: Annotated[bool, Option("Undo all edits of the rows, not only the latest.")] = False,
    last: Annotated[bool, Option("Undo the latest edit or drop, in all the rows that it changed.")] = False,
    reason: Reason = None,
    encoding: Encoding = None,
) -> Result[Corrected]:
    """Bring dropped rows back. If none of the rows is dropped, undo the latest edit of each."""
    from curate.curation.transfer.correcting import restore_rows, undo_last

    if last:
        if ids is not None or rows.narrows or original:
            raise UsageError("--last finds its own rows. Give it without ids, a filter or --original.")
        return _corrected(workspace, undo_last(workspace, reason=reason))
    chosen = choose_rows(workspace, ids, rows, encoding)
    undo = original or ids is not None
    restored = restore_rows(workspace, chosen.ids, original=original, undo=undo, reason=reason)
    return _corrected(workspace, restored)


def _corrected(workspace: Workspace, result: Corrected) -> Result[Corrected]:
    show = partial(display.show_corrected, workspace)
    return Result(result, show, lambda corrected: [change.model_dump() for change in corrected.changes])
