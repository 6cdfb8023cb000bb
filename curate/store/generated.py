"""Generated rows, what people decided about them, and the cache of models' outputs."""

import json
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from curate.schemas import reasons
from curate.store.decisions import decided_values
from curate.store.reading import read_articles
from curate.store.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

_DROPPED_BY_PEOPLE = f"(dropped = '{reasons.BY_HAND}' OR dropped LIKE '{reasons.flagged_by('%')}')"


class Review(NamedTuple):
    verdict: str | None = None
    wording: str | None = None
    dropped: str | None = None
    """The reason, if somebody ran `drop` or `audit --drop` on the row."""


def cached_outputs(workspace: Workspace, keys: Iterable[str]) -> dict[str, Any]:
    rows = workspace.db.execute(
        "SELECT key, output FROM generated WHERE key IN (SELECT value FROM json_each(?))",
        [json.dumps(list(keys))],
    )
    return {key: json.loads(output) for key, output in rows}


def cache_outputs(workspace: Workspace, outputs: Mapping[str, Any]) -> None:
    with workspace.transaction() as db:
        db.executemany(
            "INSERT OR REPLACE INTO generated VALUES (?, ?)",
            ((key, json.dumps(output, ensure_ascii=False)) for key, output in outputs.items()),
        )


def methods_in(workspace: Workspace, source: str) -> set[str | None]:
    """How the rows of a source were generated. None stands for rows that were not."""
    rows = workspace.db.execute("SELECT DISTINCT method FROM articles WHERE source = ?", [source])
    return {method for (method,) in rows}


def augmented_ids(workspace: Workspace, source: str) -> set[str]:
    rows = workspace.db.execute("SELECT id FROM articles WHERE source = ? AND kind = 'copy'", [source])
    return {id_ for (id_,) in rows}


def dropped_by_people(workspace: Workspace, source: str) -> dict[str, str]:
    query = f"SELECT id, dropped FROM articles WHERE source = ? AND {_DROPPED_BY_PEOPLE}"
    return dict(workspace.db.execute(query, [source]))


def read_reviews(workspace: Workspace) -> dict[tuple[str, str], Review]:
    """By (parent's id, generated text), so that a review holds when the text is made under another name."""
    verdicts = decided_values(workspace, "review")
    rows = workspace.db.execute(
        f"""SELECT id, parent_id, texts.body, corrections.body,
            CASE WHEN {_DROPPED_BY_PEOPLE} THEN dropped END
        FROM articles JOIN texts USING (seq) LEFT JOIN corrections USING (seq)
        WHERE kind = 'copy' AND (corrections.body IS NOT NULL OR {_DROPPED_BY_PEOPLE}
            OR seq IN (SELECT seq FROM decisions WHERE field = 'review'))
        ORDER BY {_DROPPED_BY_PEOPLE} IS TRUE,
            (SELECT max(rowid) FROM decisions WHERE decisions.seq = articles.seq)"""
    )
    return {(parent, text): Review(verdicts.get(id_), *decided) for id_, parent, text, *decided in rows}


def usable_rows(workspace: Workspace, source: str, columns: tuple[str, ...]) -> "pd.DataFrame":
    return read_articles(workspace, columns, where="usable AND source = ?", parameters=[source])


def generated_rows(workspace: Workspace, source: str) -> "pd.DataFrame":
    """The latest run's rows under a name, with the reason for each that was dropped."""
    columns = ("id", "parent_id", "method", "label", "headline", "body", "dropped")
    return read_articles(
        workspace, columns, where="source = ? AND dropped IS NOT ?", parameters=[source, reasons.SUPERSEDED]
    )
