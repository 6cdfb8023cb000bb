from pathlib import Path
from typing import Annotated

import typer

from curate.console.options import AsJson, Cluster, workspace_of
from curate.console.terminal import show_json

app = typer.Typer()


@app.command("dedup")
def dedup_command(
    context: typer.Context,
    threshold: Annotated[
        float | None,
        typer.Option(
            metavar="J", help="The Jaccard similarity from which texts are near-copies.  [at first: 0.7]"
        ),
    ] = None,
    semantic: Annotated[
        bool | None,
        typer.Option(
            "--semantic/--no-semantic", help="Also match paraphrases and translations, by embeddings."
        ),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(metavar="ID", help="The embedding model for --semantic: a Hugging Face id or a folder."),
    ] = None,
    semantic_threshold: Annotated[
        float | None,
        typer.Option(metavar="COS", help="The cosine from which texts mean the same.  [at first: 0.85]"),
    ] = None,
    listed: Annotated[bool, typer.Option("--list", help="Show every duplicate and what it matched.")] = False,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="FILE", help="Write that list to a .csv, .xlsx or other table."),
    ] = None,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Find copies and reposts, so that they stay in one split.

    Nothing is deleted. Settings are remembered for later runs, including those that build-splits makes.
    """
    from curate.curation.dedup.display import show_dedup
    from curate.curation.dedup.run import dedup, list_duplicates
    from curate.tables.writer import check_writable, write_table

    if out:
        check_writable(out)
    workspace = workspace_of(context)
    report = dedup(
        workspace,
        threshold,
        semantic=semantic,
        model=model,
        semantic_threshold=semantic_threshold,
        cluster=cluster,
    )
    matches = list_duplicates(workspace, None if listed or out else 5)
    if out:
        write_table(matches, out)
    if as_json:
        show_json({**report.model_dump(), "matches": matches.to_dict("records")} if listed else report)
    else:
        show_dedup(report, matches if listed else matches.head(5))
