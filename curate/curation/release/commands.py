from pathlib import Path
from typing import Annotated

import typer

from curate.console.options import AsJson, workspace_of
from curate.console.terminal import show_json
from curate.schemas.errors import UsageError

app = typer.Typer()

_LIKE_A_FILE = (".xls", ".txt", ".ods", ".pq", ".ndjson", ".zip", ".xml", ".sqlite")


@app.command()
def export(
    context: typer.Context,
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A table's file name, or a folder.")],
    splits: Annotated[
        str | None, typer.Option(metavar="NAME", help="For a release: the splits, if not the default ones.")
    ] = None,
    without_text: Annotated[
        bool, typer.Option("--without-text", help="For a release: only URLs, hashes and labels.")
    ] = False,
    licence: Annotated[
        str | None,
        typer.Option("--licence", "--license", metavar="ID", help="For a release: an SPDX id or a URL."),
    ] = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="For a release: its title.")] = None,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="For a release: where it will be published.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write every article to a table, or a release of some splits to a folder.

    A table's name ends in .csv, .tsv, .xlsx, .json, .jsonl or .parquet. Any other name is a folder.
    """
    from curate.tables.streams import format_of, is_gzipped
    from curate.tables.writer import FORMATS

    workspace = workspace_of(context)
    if format_of(out) in (*FORMATS, *_LIKE_A_FILE) or is_gzipped(out):
        from curate.curation.transfer.display import show_export
        from curate.curation.transfer.exporting import export_articles

        if splits or without_text or licence or title or url:
            raise UsageError(
                "--splits, --without-text, --licence, --title and --url are for a release. "
                f"Give a folder in place of {out}, or leave them out to export every article with its text."
            )
        result = export_articles(workspace, out)
        show_json(result) if as_json else show_export(result)
        return
    from curate.curation.release.write import show_release, write_release

    release = write_release(
        workspace,
        out,
        splits=splits or "default",
        without_text=without_text,
        licence=licence,
        title=title,
        url=url,
    )
    show_json(release) if as_json else show_release(release)
