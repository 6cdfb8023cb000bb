"""Rows' texts as plain lists, for work that reads every text. A frame would encode each of them once more."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from curate.store.workspace import Workspace


class TextBatch(NamedTuple):
    headlines: Sequence[str]
    bodies: Sequence[str]
    langs: Sequence[str | None]
    outlets: Sequence[str | None]
    """Each row's outlet, or its source if it has none."""

    @classmethod
    def of(cls, texts: Sequence[str]) -> "TextBatch":
        return cls([""] * len(texts), texts, [None] * len(texts), [None] * len(texts))


def read_texts(workspace: Workspace, seqs: Iterable[int]) -> TextBatch:
    """With people's corrections, in the order asked for."""
    rows = workspace.db.execute(
        """SELECT asked.key, coalesce(corrections.headline, texts.headline),
            coalesce(corrections.body, texts.body), lang, coalesce(outlet, source)
        FROM json_each(?) AS asked CROSS JOIN articles ON articles.seq = asked.value
        JOIN texts USING (seq) LEFT JOIN corrections USING (seq)""",
        [json.dumps(list(map(int, seqs)))],
    ).fetchall()
    # ORDER BY would copy every text through SQLite's sorter.
    return TextBatch(*list(zip(*sorted(rows), strict=True))[1:]) if rows else TextBatch.of([])


def outlets_by_size(workspace: Workspace) -> list[str]:
    """Every outlet as it is written, the one with the most rows first."""
    rows = workspace.db.execute(
        "SELECT outlet FROM articles WHERE outlet IS NOT NULL GROUP BY outlet ORDER BY count(*) DESC, outlet"
    )
    return [outlet for (outlet,) in rows]
