from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

from curate.console.results import Result
from curate.console.terminal import progress
from curate.curation.search import display
from curate.curation.search.finding import find_for_each
from curate.curation.search.terms import Analyser
from curate.schemas.errors import UsageError
from curate.schemas.filters import RowFilter
from curate.schemas.options import Option
from curate.schemas.search import RESULT_COLUMNS, Found, RankedHit, SearchSettings
from curate.store.workspace import Workspace
from curate.tables.sources import Encoding

_OPENING = 200


def search(
    workspace: Workspace,
    query: Annotated[str | None, Option("A word, some words, or a whole post.", "TEXT")] = None,
    *,
    settings: SearchSettings,
    queries: Annotated[
        Any, Option("A table of posts. Each is searched for.", "FILE", shell_type=Path)
    ] = None,
    text: Annotated[str | None, Option("The column of --queries that holds the posts.", "COL")] = None,
    encoding: Encoding = None,
    output: Annotated[
        Path | None, Option("Write the results to this table.", "FILE", flags=("--output", "-o"))
    ] = None,
    rows: RowFilter,
) -> Result[Found]:
    """Find rows by their words, the best match first. With --checked, find earlier fact-checks of a post.

    Other forms and spellings of a word are found too. In Python, `queries` can be a list or a frame.
    """
    if (query is None) == (queries is None):
        raise UsageError("Give one of these: a text in quotation marks, or --queries FILE.")
    if output:
        from curate.tables.writer import check_writable

        check_writable(output)
        if isinstance(queries, str | Path) and Path(queries).resolve() == output.resolve():
            raise UsageError(f"{output} is the input. Give -o another name.")
    if query is None:
        from curate.curation.search.posts import read_posts

        posts = read_posts(queries, text, encoding)
    elif Analyser()(query):
        posts = {1: query}
    else:
        raise UsageError("The text has no word to search for. Links and punctuation are not searched.")
    results = list(_ranked(workspace, posts, rows, settings))
    found = Found(queries=len(posts), results=results, output=output and str(output))
    if output:
        from curate.tables.writer import write_table

        write_table(_frame(found), output)
    return Result(found, lambda found: display.show_found(workspace, found, settings), _frame)


def _ranked(
    workspace: Workspace, posts: dict[int, str], rows: RowFilter, settings: SearchSettings
) -> Iterator[RankedHit]:
    hits_of_each = find_for_each(workspace, list(posts.values()), rows, settings)
    with progress("Searching", len(posts)) if len(posts) > 1 else nullcontext(lambda _: None) as advance:
        for number, hits in zip(posts, hits_of_each, strict=True):
            for rank, hit in enumerate(hits, 1):
                yield RankedHit(query=number, rank=rank, post=posts[number][:_OPENING], **dict(hit))
            advance(1)


def _frame(found: Found) -> Any:
    import pandas as pd

    return pd.DataFrame(map(dict, found.results), columns=RESULT_COLUMNS)
