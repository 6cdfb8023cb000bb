"""A `RowFilter` as a condition on the view `resolved`."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from functools import cache, partial
from typing import NamedTuple

from curate.schemas.errors import UsageError
from curate.schemas.filters import RowFilter
from curate.schemas.labels import LABELS, UNLABELLED
from curate.store.lookup import extra_columns
from curate.store.workspace import Workspace
from curate.tables.columns import column_key, listed, value_key

OWN_COLUMNS = (
    *("id", "source", "outlet", "url", "lang", "label", "basis", "conflict", "topic", "kind", "fake_kind"),
    *("rating", "published", "pinned_split", "stage"),
)
ROW_KINDS = ("article", "claim", "copy")
Condition = tuple[str, list[object]]
DROPPED_ROWS = "dropped IS NOT NULL"
_AMONG = "IN (SELECT value FROM json_each(?))"
_CELLS = "texts, json_each(extra) AS cell"
_COMPARISON = re.compile("(.+?)(!?=)(.*)", re.DOTALL)
_NEVER_IMPORTED = ("id", "source")
"""A file's column of such a name is kept beside curate's own, and holds something else."""


class ColumnTest(NamedTuple):
    """What `--where` asks of one name. It can mean a column of curate's, imported columns, or both."""

    own: str | None
    imported: list[str]
    keys: set[str]
    """The `value_key` of each value that is asked for."""
    is_negated: bool


def condition(workspace: Workspace, rows: RowFilter, among: str = "1") -> Condition:
    """SQL and its parameters, for `where` in `iter_articles`. Only `among` leaves out dropped rows."""
    check_sources(workspace, rows.source)
    _check("--label", rows.label, [*LABELS, UNLABELLED])
    for option, kinds in (("--kind", rows.kind), ("--without-kind", rows.without_kind)):
        if kinds:
            _check(option, kinds, [*ROW_KINDS, *_values(workspace, "fake_kind")])
    return _joined(" AND ", [(among, []), saved_condition(workspace, rows, needs_columns=True)])


def saved_condition(workspace: Workspace, rows: RowFilter, *, needs_columns: bool = False) -> Condition:
    """For a filter that was checked when it was saved. A kind or column that is gone since meets no row."""
    asked = comparisons(rows.where, cache(partial(extra_columns, workspace)), needs_columns=needs_columns)
    parts = [*_conditions(workspace, rows), *(_compared(workspace, each) for each in asked)]
    return _joined(" AND ", parts) if parts else ("1", [])


def comparisons(
    where: list[str], columns: Callable[[], list[str]], *, needs_columns: bool = True
) -> Iterator[ColumnTest]:
    """`columns` gives the imported ones. That can take long, so it is called only if a name may mean one."""
    for (name, operator), asked in _parsed(where).items():
        own, keys = _own_column(name), set(map(value_key, asked))
        imported = _named(name, columns()) if own in (None, *_NEVER_IMPORTED) else []
        if needs_columns and not (own or imported):
            known = listed([*columns(), *OWN_COLUMNS])
            raise UsageError(f"No row has a column {name!r}. Choose from: {known}.")
        if own == "label" and UNLABELLED in keys:
            keys.add("")
        yield ColumnTest(own, imported, keys, operator == "!=")


def check_sources(workspace: Workspace, names: Iterable[str]) -> None:
    """Refuse a name that is neither a crawled source nor an import of this workspace."""
    for name in names:
        if name not in (known := _values(workspace, "source")):
            choices = f"Choose from: {', '.join(known)}." if known else "Crawl or import something first."
            raise UsageError(f"This workspace has no source or import named {name!r}. {choices}")


def _conditions(workspace: Workspace, rows: RowFilter) -> Iterator[Condition]:
    if rows.source:
        yield f"source {_AMONG}", [json.dumps(rows.source)]
    if rows.label:
        yield f"coalesce(label, '{UNLABELLED}') {_AMONG}", [json.dumps(list(map(value_key, rows.label)))]
    if rows.lang:
        from curate.text.profiles import language_code

        yield f"lang {_AMONG}", [json.dumps([language_code(each) for each in rows.lang])]
    if rows.since:
        yield "published >= ?", [_day("--since", rows.since)]
    if rows.until:
        yield "published <= ?", [_day("--until", rows.until)]
    for kinds, prefix in ((rows.kind, ""), (rows.without_kind, "NOT ")):
        if keys := set(map(value_key, kinds)):
            sql, values = _joined(" OR ", [_in_own(workspace, name, keys) for name in ("kind", "fake_kind")])
            yield f"{prefix}({sql})", values


def _parsed(where: list[str]) -> dict[tuple[str, str], list[str]]:
    """The values that are asked for, by column and operator."""
    asked: dict[tuple[str, str], list[str]] = {}
    spellings: dict[str, str] = {}
    for written in where:
        if not (parts := _COMPARISON.fullmatch(written)):
            raise UsageError(f"--where cannot read {written!r}. Write it as COL=VALUE or COL!=VALUE.")
        name = spellings.setdefault(column_key(parts[1]), parts[1].strip())
        asked.setdefault((name, parts[2]), []).append(parts[3])
    return asked


def _compared(workspace: Workspace, asked: ColumnTest) -> Condition:
    parts = [_in_own(workspace, asked.own, asked.keys)] if asked.own else []
    if asked.imported or not asked.own:
        parts.append(_in_imported(workspace, json.dumps(asked.imported), asked.keys))
    sql, values = _joined(" OR ", parts)
    return f"{'NOT ' * asked.is_negated}({sql})", values


def _in_own(workspace: Workspace, column: str, keys: set[str]) -> Condition:
    value = f"coalesce(resolved.{column}, '')"
    stored = workspace.db.execute(f"SELECT DISTINCT {value} FROM resolved")
    return f"{value} {_AMONG}", [_spellings(stored, keys)]


def _in_imported(workspace: Workspace, columns: str, keys: set[str]) -> Condition:
    value = "CAST(cell.value AS TEXT)"
    stored = workspace.db.execute(
        f"SELECT DISTINCT {value} FROM {_CELLS} WHERE key {_AMONG} AND {value} NOT NULL", [columns]
    )
    cell = f"SELECT {value} FROM {_CELLS} WHERE texts.seq = resolved.seq AND key {_AMONG}"
    return f"coalesce(({cell}), '') {_AMONG}", [columns, _spellings([("",), *stored], keys)]


def _spellings(stored: Iterable[tuple[str]], keys: set[str]) -> str:
    """The stored values that were asked for. SQLite itself knows the letter case of ASCII only."""
    return json.dumps([value for (value,) in stored if value_key(value) in keys])


def _own_column(name: str) -> str | None:
    return next((column for column in OWN_COLUMNS if column_key(column) == column_key(name)), None)


def _named(name: str, columns: list[str]) -> list[str]:
    """Files may spell one heading differently, and an export puts `original_` before some."""
    key = column_key(name)
    return [
        column
        for column in columns
        if key == column_key(column) or (_own_column(column) and key == column_key(f"original_{column}"))
    ]


def _joined(operator: str, parts: list[Condition]) -> Condition:
    return operator.join(f"({sql})" for sql, _ in parts), [value for _, each in parts for value in each]


def _values(workspace: Workspace, column: str) -> list[str]:
    rows = workspace.db.execute(f"SELECT DISTINCT {column} FROM articles WHERE {column} NOT NULL ORDER BY 1")
    return [value for (value,) in rows]


def _check(option: str, asked: list[str], known: list[str]) -> None:
    for value in asked:
        if value_key(value) not in map(value_key, known):
            raise UsageError(f"{option} cannot be {value!r}. Choose from: {listed(known)}.")


def _day(option: str, written: str | date) -> str:
    from curate.text.dates import parse_date

    if (day := parse_date(written)) is None:
        raise UsageError(f"{option} cannot read the date {written!r}. Write it as 2024-03-15.")
    return day.isoformat()
