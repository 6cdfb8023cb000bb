"""The rows as search reads them. A claim is also found by the title of its fact-check."""

import json
from collections.abc import Sequence
from typing import Any

from curate.schemas.filters import RowFilter
from curate.schemas.languages.columns import Columns
from curate.store.filters import Condition, condition
from curate.store.lookup import as_dicts
from curate.store.touched import Moment, written_since
from curate.store.workspace import Workspace
from curate.tables.columns import column_key
from curate.text.language_files import cached, tables

# An imported label is stored as a rating too. It is a verdict only if the row is a claim.
_HAS_VERDICT = """(hold IS NULL AND (given_basis = 'verdict'
    OR (kind = 'claim' AND (rating NOT NULL OR (label NOT NULL AND basis != 'presumed')))))"""
# `import` keeps a title that stands beside a claim among the other columns, where no model sees it.
_IMPORTED_TITLE = """iif(kind = 'claim', (
    SELECT nullif(cell.value, '') FROM texts AS own, json_each(own.extra) AS cell
    WHERE own.seq = article.seq
        AND lower(replace(replace(cell.key, '_', ''), ' ', '')) IN (SELECT value FROM json_each(?))
), NULL)"""
_TITLE = f"coalesce(evidence.headline, {_IMPORTED_TITLE}, '')"
_TEXTS = "JOIN texts USING (seq) LEFT JOIN corrections USING (seq) LEFT JOIN evidence USING (seq)"
_HEADLINE = "coalesce(corrections.headline, texts.headline)"
_BODY = "coalesce(corrections.body, texts.body)"
_AMONG = "seq IN (SELECT value FROM json_each(?))"


def searched_condition(workspace: Workspace, rows: RowFilter, *, checked: bool) -> Condition:
    """A published list of checked claims may have the titles of the fact-checks, but not their verdicts."""
    sql, parameters = condition(workspace, rows)
    if not checked:
        return f"dropped IS NULL AND kind != 'copy' AND {sql}", parameters
    # If a claim has both a headline and a body, one of them is the title.
    has_title = f"""(kind = 'claim' AND (
        SELECT {_IMPORTED_TITLE} NOT NULL OR (headline != '' AND body != '')
        FROM articles AS article JOIN texts USING (seq) WHERE seq = resolved.seq))"""
    return f"usable AND ({_HAS_VERDICT} OR {has_title}) AND {sql}", [_title_names(), *parameters]


def has_checked_claims(workspace: Workspace) -> bool:
    sql, parameters = searched_condition(workspace, RowFilter(), checked=True)
    return workspace.db.execute(f"SELECT 1 FROM resolved WHERE {sql}", parameters).fetchone() is not None


def text_stamps(workspace: Workspace, since: Moment) -> dict[int, str]:
    """For each row that was written to since, a value that changes with its text. Not for augmented rows."""
    written, parameters = written_since(since)
    rows = workspace.db.execute(
        f"""SELECT seq, printf('%s %d %s', id, revision, {_TITLE})
        FROM articles AS article LEFT JOIN evidence USING (seq) WHERE kind != 'copy' AND {written}""",
        [_title_names(), *parameters],
    )
    return dict(rows)


def read_searched_texts(workspace: Workspace, seqs: Sequence[int]) -> list[tuple[int, str, str, str]]:
    """Each row's seq and headline, its fact-check's title if that differs, and its body."""
    return workspace.db.execute(
        f"""SELECT seq, {_HEADLINE}, coalesce(nullif({_TITLE}, {_HEADLINE}), ''), {_BODY}
        FROM articles AS article {_TEXTS} WHERE {_AMONG}""",
        [_title_names(), json.dumps(seqs)],
    ).fetchall()


def meeting(workspace: Workspace, wanted: Condition, among: Sequence[int]) -> list[int]:
    """Those of these seqs whose rows meet the condition, in the order given."""
    sql, parameters = wanted
    rows = workspace.db.execute(
        f"SELECT seq FROM resolved WHERE {sql} AND {_AMONG}", [*parameters, json.dumps(among)]
    )
    kept = {seq for (seq,) in rows}
    return [seq for seq in among if seq in kept]


def languages_of(workspace: Workspace, wanted: Condition) -> dict[int, str | None]:
    """By seq, in rising order."""
    query = f"SELECT seq, lang FROM resolved WHERE {wanted[0]} ORDER BY seq"
    return dict(workspace.db.execute(query, wanted[1]))


def read_checked_claims(workspace: Workspace, longest: int) -> list[tuple[str | None, ...]]:
    """The wording, label, rating, link and id of each claim that has a verdict and is ready for use.

    A row with a headline and a short body has two wordings.
    """
    rows = workspace.db.execute(
        f"""SELECT {_HEADLINE}, iif(length({_BODY}) <= ?, {_BODY}, ''), label, rating,
            coalesce(evidence.url, resolved.url), id
        FROM resolved {_TEXTS} WHERE seq IN (SELECT seq FROM resolved WHERE usable AND {_HAS_VERDICT})""",
        [longest],
    )
    return [(wording, *about) for headline, body, *about in rows for wording in (headline, body) if wording]


def read_hits(workspace: Workspace, seqs: Sequence[int]) -> dict[int, dict[str, Any]]:
    """By seq, what is shown of a row. The link of a claim is that of its fact-check."""
    cursor = workspace.db.execute(
        f"""SELECT seq, id, {_HEADLINE} AS headline, {_BODY} AS body, source, lang, kind, published, label,
            iif({_HAS_VERDICT}, rating, NULL) AS rating,
            coalesce(evidence.url, resolved.url) AS url
        FROM resolved {_TEXTS} WHERE {_AMONG}""",
        [json.dumps(seqs)],
    )
    return {row.pop("seq"): row for row in as_dicts(cursor)}


@cached
def _title_names() -> str:
    ranks = (rank for language in tables(Columns).values() for rank in language.ranks)
    return json.dumps([column_key(name) for rank in ranks for name in rank.headline])
