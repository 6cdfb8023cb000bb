"""Finding a column by its name, however that is cased or spaced."""

import unicodedata
from collections.abc import Iterable

from curate.schemas.errors import UsageError
from curate.schemas.languages.columns import TableWords
from curate.tables.cells import cell_text
from curate.text.language_files import cached, tables
from curate.text.normalise import normalise, without_case

_MOST_LISTED = 20


@cached
def column_key(name: str) -> str:
    """`F-type`, `f type` and `F_TYPE` have one key."""
    return "".join(char for char in without_case(normalise(name)) if unicodedata.category(char)[0] in "LMN")


def value_key(value: object) -> str:
    """Values of a category that differ only in letter case, spacing or the encoding of a letter are one."""
    return without_case(normalise(cell_text(value)))


@cached
def table_words(kind: str) -> frozenset[str]:
    """The keys of one list under `[tables]` in every language file."""
    return frozenset(
        column_key(word) for words in tables(TableWords).values() for word in getattr(words, kind)
    )


def matching_columns(columns: Iterable[str], *names: str) -> list[str]:
    keys = {column_key(name) for name in names} - {""}
    return [column for column in columns if column_key(column.removesuffix(" (2)")) in keys]


def find_column(columns: Iterable[str], *names: str) -> str | None:
    """The column with the first of these names that the table has."""
    columns = list(columns)
    for name in names:
        found = matching_columns(columns, name)
        if len(found) > 1:
            raise UsageError(f"The table has two columns named {found[0]!r}. Rename or remove one of them.")
        if found:
            return found[0]
    return None


def named_column(columns: Iterable[str], name: str, option: str) -> str:
    """The column that the user named with `option`."""
    columns = list(columns)
    found = name if name in columns else find_column(columns, name)
    if found is None:
        raise UsageError(f"There is no column {name!r} for {option}. Choose from: {listed(columns)}.")
    return found


def listed(values: Iterable[str | int]) -> str:
    """Names or values for a message, cut short where they are long or many."""
    shown = [repr(value if len(str(value)) <= 40 else f"{value:.37}...") for value in values]
    more = f" and {len(shown) - _MOST_LISTED:,} more" if len(shown) > _MOST_LISTED else ""
    return ", ".join(shown[:_MOST_LISTED]) + more
