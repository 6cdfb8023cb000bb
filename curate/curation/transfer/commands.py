from pathlib import Path
from typing import Annotated

from curate.console.results import Result
from curate.curation.transfer import display
from curate.curation.transfer.dropped import DroppedRows, Withdrawal, list_dropped, withdraw_import
from curate.curation.transfer.options import ImportOptions, ImportResult
from curate.schemas.options import Option
from curate.store.workspace import Workspace
from curate.tables.sources import Table


def import_rows(
    workspace: Workspace,
    files: Annotated[Table, Option("Tables, gzipped or not.", "FILE...", shell_type=list[Path])],
    options: ImportOptions,
) -> Result[ImportResult]:
    """Import texts from CSV, TSV, Excel, JSON, JSON Lines or Parquet.

    Usual column names, and the labels fake, real and authentic, need no option. For COL, `none` means that
    no such column is to be read.
    """
    from curate.curation.transfer.importing import import_files

    return Result(
        import_files(workspace, files, options),
        display.show_import,
        lambda result: [{"path": file.path, "rows": file.rows, **file.columns} for file in result.files],
    )


def withdraw(
    workspace: Workspace, name: Annotated[str, Option("The import, as named by --as.", "NAME")]
) -> Result[Withdrawal]:
    """Take a mistaken import out of use. Importing it again brings it back."""
    return Result(withdraw_import(workspace, name), display.show_withdrawal)


def dropped(
    workspace: Workspace,
    sources: Annotated[list[str] | None, Option("Only these sources or imports.", "[SOURCE]...")] = None,
    *,
    limit: Annotated[int, Option("How many rows to show.", "N", min=0)] = 20,
    output: Annotated[
        Path | None, Option("Write all of them to this table.", "FILE", ("-o", "--output"))
    ] = None,
) -> Result[DroppedRows]:
    """List the rows that are out of use, each with its reason."""
    return Result(
        list_dropped(workspace, sources or (), limit=limit, output=output),
        lambda result: display.show_dropped(result, output),
        lambda result: result.rows,
    )
