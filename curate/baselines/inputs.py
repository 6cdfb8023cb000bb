"""What `predict` was given: one text, a file of texts, or a frame."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from curate.console.terminal import say
from curate.curation.transfer.fields import choose_fields, expected_names
from curate.curation.transfer.options import ImportOptions
from curate.schemas.errors import UsageError
from curate.schemas.evaluation import PredictSettings
from curate.tables.reader import is_table, iter_table
from curate.tables.streams import format_of, read_text

Batch = tuple[pd.DataFrame, pd.DataFrame]
"""Rows as they were given, and their `headline`, `body`, `outlet` and `lang`."""
ROWS_A_BATCH = 5000


def text_or_table(given: Any, encoding: str | None) -> str | Path | pd.DataFrame:
    if isinstance(given, pd.DataFrame):
        return given
    if isinstance(given, str):
        return _from_string(given, encoding)
    if isinstance(given, os.PathLike):
        return _from_file(Path(given), encoding)
    if isinstance(given, Iterable) and not isinstance(given, bytes | Mapping):
        items = given if isinstance(given, pd.Series) else pd.Series(list(given), dtype=object)
        if all(isinstance(item, str) for item in items.dropna()):
            return items.astype("str").to_frame("text")
        if all(isinstance(item, Mapping) for item in items):
            return pd.DataFrame(items.tolist())
    raise UsageError("`predict` takes a text, a list of texts, a frame, or the path of one file.")


def table_batches(table: Path | pd.DataFrame, settings: PredictSettings) -> Iterator[Batch]:
    """The texts come from the same columns as `import` would read."""
    options = ImportOptions(
        name="predicted", text=settings.text, headline=settings.headline, label="none", lang=settings.lang
    )
    frames = [table] if isinstance(table, pd.DataFrame) else _file_frames(table, options, settings.encoding)
    for frame in frames:
        try:
            fields = choose_fields([str(name) for name in frame.columns], options).columns
        except UsageError as error:
            raise UsageError(
                f"Cannot read {table if isinstance(table, Path) else 'the frame'}: {error}"
            ) from error
        for start in range(0, len(frame) or 1, ROWS_A_BATCH):
            rows = frame.iloc[start : start + ROWS_A_BATCH]
            texts = {
                field: rows.rename(columns=str)[fields[field]].astype("str").fillna("")
                if field in fields
                else ""
                for field in ("headline", "body", "outlet")
            }
            yield rows, pd.DataFrame({**texts, "lang": options.lang}, index=rows.index)


def _file_frames(path: Path, options: ImportOptions, encoding: str | None) -> Iterator[pd.DataFrame]:
    def read() -> Iterator[pd.DataFrame]:
        return iter_table(path, expected=expected_names(options), encoding=encoding)

    if "json" not in format_of(path):
        return read()
    # A key can first appear in the last object, and the output needs its columns from the start.
    columns = list({name: None for frame in read() for name in frame.columns})
    return (frame.reindex(columns=columns, fill_value="") for frame in read())


def _from_string(given: str, encoding: str | None) -> str | Path:
    if given == "-":
        return sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    if os.path.exists(given):  # noqa: PTH110 (Path.exists fails on a text too long to be a name)
        is_a_word = given.isalpha() and Path(given).is_dir()
        return given if is_a_word else _from_file(Path(given), encoding)
    if re.fullmatch(r"\s*https?://\S+\s*", given):
        raise UsageError("`predict` fetches no pages. Give the page's text, or `curate crawl` the site.")
    names_a_table = is_table(given) and "://" not in given and not given.lower().endswith(".txt")
    if names_a_table or re.fullmatch(r"\S+\.[A-Za-z]\w{1,6}", given):
        raise UsageError(f"There is no such file: {given}. Check the name, or give the text itself.")
    return given


def _from_file(path: Path, encoding: str | None) -> str | Path:
    """A .txt file is one text, unless a tab stands between the words of its first line."""
    if format_of(path) != ".txt":
        return path
    text = read_text(path, encoding)
    if "\t" in text.lstrip().partition("\n")[0].strip():
        return path
    say(f"{path} is read as one text. For a text a row, give a table, such as a .csv file.")
    return text
