"""The posts of `search --queries`, each with the number of its row."""

from pathlib import Path
from typing import Any

import pandas as pd

from curate.console.terminal import say
from curate.curation.transfer.fields import choose_fields, expected_names
from curate.curation.transfer.options import ImportOptions
from curate.schemas.errors import UsageError
from curate.tables.columns import listed
from curate.tables.reader import read_table
from curate.tables.streams import format_of, read_text
from curate.text.tokens import words


def read_posts(given: Any, column: str | None, encoding: str | None) -> dict[int, str]:
    """`given` is a table, a list of texts, or a .txt file with a post on each line."""
    options = ImportOptions(name="queries", text=column, label="none")
    if isinstance(given, str | Path):
        if format_of(Path(given)) == ".txt" and column is None:
            return dict(enumerate(read_text(Path(given), encoding).rstrip().split("\n"), 1))
        table = read_table(given, expected=expected_names(options), encoding=encoding)
        # The reader leaves out blank rows, but they keep their numbers.
        table.index -= table.index.min() - 1
    elif isinstance(given, pd.DataFrame | pd.Series | list | tuple):
        table = pd.DataFrame(given).rename(columns=str).astype("str").fillna("")
        table.index = pd.RangeIndex(1, len(table) + 1)
    else:
        raise UsageError("`queries` takes the path of a table, a frame, or a list of texts.")
    if table.empty:
        raise UsageError("There are no posts to search for. The first row of a table must name its columns.")
    columns = _text_columns(table, options)
    texts = [" ".join(parts) for parts in table[columns].itertuples(index=False)]
    if not any(map(str.strip, texts)):
        raise UsageError(f"There are no posts in {listed(columns)}. --text chooses another column.")
    return dict(zip(table.index, texts, strict=True))


def _text_columns(table: pd.DataFrame, options: ImportOptions) -> list[str]:
    """Those that `import` would read, or else the one with the most words."""
    try:
        fields = choose_fields(list(table.columns), options).columns
    except UsageError:
        if options.text:
            raise
        sizes = {str(name): len(words(" ".join(cells))) for name, cells in table.items()}
        longest = max(sizes, key=sizes.__getitem__)
        if len(table.columns) > 1:
            say(f"The posts are read from the column {longest!r}. --text chooses another.")
        return [longest]
    return [fields[field] for field in ("headline", "body") if field in fields]
