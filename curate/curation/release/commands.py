from pathlib import Path
from typing import Annotated, Any

from curate.annotation.late_rulings import apply_late_rulings
from curate.console.results import Result
from curate.schemas.errors import UsageError
from curate.schemas.filters import RowFilter
from curate.schemas.options import Option
from curate.schemas.releases import ReleaseSettings
from curate.store.workspace import Workspace

_LIKE_A_FILE = (".xls", ".txt", ".ods", ".pq", ".ndjson", ".zip", ".xml", ".sqlite")


def export(
    workspace: Workspace,
    out: Annotated[Path, Option("A table's file name, or a folder.", "OUT")],
    *,
    settings: ReleaseSettings,
    rows: RowFilter,
) -> Result[Any]:
    """Write the articles to a table, or a release of some splits to a folder.

    A table's name ends in .csv, .tsv, .xlsx, .json, .jsonl or .parquet. Any other name is a folder.
    The options that choose rows are for a table.
    """
    from curate.tables.streams import format_of, is_gzipped
    from curate.tables.writer import FORMATS

    apply_late_rulings(workspace)
    if format_of(out) in (*FORMATS, *_LIKE_A_FILE) or is_gzipped(out):
        from curate.curation.transfer.display import show_export
        from curate.curation.transfer.exporting import export_articles

        if given := sorted(
            settings.model_dump(exclude_defaults=True).keys() | settings.model_fields_set & {"splits"}
        ):
            raise UsageError(
                f"--{given[0].replace('_', '-')} is for a release. Give a folder in place of {out}, "
                "or leave it out to export the articles as they are."
            )
        return Result(export_articles(workspace, out, rows), show_export)
    if rows.narrows:
        raise UsageError(
            "A release holds whole splits. Give the filter to `curate build-splits`, "
            "or export to a table such as rows.csv."
        )
    from curate.curation.release.write import show_release, write_release

    return Result(
        write_release(workspace, out, **dict(settings)),
        show_release,
        lambda release: [{"part": part, "rows": count} for part, count in release.rows.items()],
    )
