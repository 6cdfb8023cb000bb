"""A `RowFilter` as a condition on the view `resolved`."""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import date

from curate.schemas.errors import UsageError
from curate.schemas.filters import RowFilter
from curate.schemas.labels import LABELS, UNLABELLED
from curate.store.workspace import Workspace
from curate.tables.columns import find_column, listed

OWN_COLUMNS = (
    "id",
    "source",
    "outlet",
    "url",
    "lang",
    "label",
    "basis",
    "topic",
    "kind",
    "fake_kind",
    "rating",
    "stage",
)
ROW_KINDS = ("article", "claim", "copy")
Condition = tuple[str, list[object]]
_AMONG = "IN (SELECT lower(value) FROM json_each(?))"
_COMPARISON = re.compile("(.+?)(!?=)(.*)", re.DOTALL)


def condition(workspace: Workspace, rows: RowFilter) -> Condition:
    """SQL and its parameters, for `where` in `iter_articles`. Dropped rows are not left out by it."""
    parts = list(_conditions(workspace, rows))
    return " AND ".join(f"({sql})" for sql, _ in parts) or "1", [value for _, each in parts for value in each]


def check_sources(workspace: Workspace, names: Iterable[str]) -> None:
    """Refuse a name that is neither a crawled source nor an import of this workspace."""
    known = _values(workspace, "source")
    for name in names:
        if name not in known:
            choices = f"Choose from: {', '.join(known)}." if known else "Crawl or import something first."
            raise UsageError(f"This workspace has no source or import named {name!r}. {choices}")


def imported_columns(workspace: Workspace) -> list[str]:
    return [key for (key,) in workspace.db.execute("SELECT DISTINCT key FROM texts, json_each(extra)")]


def _conditions(workspace: Workspace, rows: RowFilter) -> Iterator[Condition]:
    if rows.source:
        check_sources(workspace, rows.source)
        yield "source IN (SELECT value FROM json_each(?))", [json.dumps(rows.source)]
    if rows.label:
        _check("--label", rows.label, [*LABELS, UNLABELLED])
        yield f"coalesce(label, '{UNLABELLED}') {_AMONG}", [json.dumps(rows.label)]
    if rows.lang:
        from curate.text.profiles import language_code

        yield f"lang {_AMONG}", [json.dumps([language_code(each) for each in rows.lang])]
    if rows.since:
        yield "published >= ?", [_day("--since", rows.since)]
    if rows.until:
        yield "published <= ?", [_day("--until", rows.until)]
    for option, kinds, prefix in (("--kind", rows.kind, ""), ("--without-kind", rows.without_kind, "NOT ")):
        if kinds:
            _check(option, kinds, [*ROW_KINDS, *_values(workspace, "fake_kind")])
            either = f"kind {_AMONG} OR lower(coalesce(fake_kind, '')) {_AMONG}"
            yield f"{prefix}({either})", [json.dumps(kinds)] * 2
    yield from _column_conditions(workspace, rows.where)


def _column_conditions(workspace: Workspace, comparisons: list[str]) -> Iterator[Condition]:
    asked: dict[tuple[str, str], list[str]] = {}
    for written in comparisons:
        if not (parts := _COMPARISON.fullmatch(written)):
            raise UsageError(f"--where cannot read {written!r}. Write it as COL=VALUE or COL!=VALUE.")
        asked.setdefault((parts[1].strip(), parts[2]), []).append(parts[3].strip())
    for (name, operator), values in asked.items():
        prefix = "NOT " if operator == "!=" else ""
        value, parameters = _column(workspace, name)
        yield f"{prefix}lower(trim(coalesce({value}, ''))) {_AMONG}", [*parameters, json.dumps(values)]


def _column(workspace: Workspace, name: str) -> Condition:
    if own := find_column(OWN_COLUMNS, name):
        return f"resolved.{own}", []
    imported = imported_columns(workspace)
    if found := find_column(imported, name):
        cell = "SELECT cell.value FROM texts AS row, json_each(row.extra) AS cell"
        return f"({cell} WHERE row.seq = resolved.seq AND cell.key = ?)", [found]
    raise UsageError(f"No row has a column {name!r}. Choose from: {listed([*OWN_COLUMNS, *imported])}.")


def _values(workspace: Workspace, column: str) -> list[str]:
    rows = workspace.db.execute(f"SELECT DISTINCT {column} FROM articles WHERE {column} NOT NULL ORDER BY 1")
    return [value for (value,) in rows]


def _check(option: str, asked: list[str], known: list[str]) -> None:
    for value in asked:
        if value.lower() not in map(str.lower, known):
            raise UsageError(f"{option} cannot be {value!r}. Choose from: {listed(known)}.")


def _day(option: str, written: str | date) -> str:
    from curate.text.dates import parse_date

    if (day := parse_date(written)) is None:
        raise UsageError(f"{option} cannot read the date {written!r}. Write it as 2024-03-15.")
    return day.isoformat()
