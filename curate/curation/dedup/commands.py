from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from curate.console.results import Result
from curate.schemas.duplicates import SEMANTIC_THRESHOLD, THRESHOLD, DedupReport
from curate.schemas.options import Cluster, Option
from curate.store.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

MATCHES_SHOWN = 5


def dedup(
    workspace: Workspace,
    *,
    threshold: Annotated[
        float | None,
        Option(f"The Jaccard similarity from which texts are near-copies. At first it is {THRESHOLD}.", "J"),
    ] = None,
    semantic: Annotated[
        bool | None,
        Option(
            "Also match paraphrases and translations, by embeddings.", flags=("--semantic/--no-semantic",)
        ),
    ] = None,
    model: Annotated[
        str | None, Option("The embedding model for --semantic: a Hugging Face id or a folder.", "ID")
    ] = None,
    semantic_threshold: Annotated[
        float | None,
        Option(f"The cosine from which texts mean the same. At first it is {SEMANTIC_THRESHOLD}.", "COS"),
    ] = None,
    list: Annotated[bool, Option("Show every duplicate and what it matched.")] = False,
    out: Annotated[
        Path | None, Option("Write that list to a .csv, .xlsx or other table.", "FILE", ("--out", "-o"))
    ] = None,
    cluster: Cluster = None,
) -> Result[DedupReport]:
    """Find duplicates, reposts, excerpts and reworded claims, so that they stay in one split.

    Nothing is deleted. Settings are remembered for later runs, including those that build-splits makes.
    """
    from curate.curation.advice import next_step
    from curate.curation.dedup import run
    from curate.curation.dedup.display import show_dedup
    from curate.tables.writer import check_writable, write_table

    if out:
        check_writable(out)
    report = run.dedup(
        workspace,
        threshold,
        semantic=semantic,
        model=model,
        semantic_threshold=semantic_threshold,
        cluster=cluster,
    )
    matches = run.list_duplicates(workspace, None if list or out else MATCHES_SHOWN)
    if out:
        write_table(matches, out)
    step = next_step(workspace)

    def all_matches(_: DedupReport) -> "pd.DataFrame":
        return matches if len(matches) == report.duplicates else run.list_duplicates(workspace)

    return Result(
        report,
        lambda _: show_dedup(report, matches if list else matches.head(MATCHES_SHOWN), step),
        all_matches,
        json=lambda _: report.model_dump() | ({"matches": matches.to_dict("records")} if list else {}),
    )
