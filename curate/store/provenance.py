"""Counts of rows and pages by where they came from, for the report."""

import pandas as pd

from curate.store.workspace import Workspace

_ROW_TRAITS = ("source", "outlet", "lang", "fake_kind", "label", "basis", "stage", "dropped", "kind")


def count_traits(workspace: Workspace) -> pd.DataFrame:
    """How many `rows` there are of each combination of traits, `year` and `has_topic`."""
    traits = f"{', '.join(_ROW_TRAITS)}, substr(published, 1, 4), topic IS NOT NULL"
    cells = workspace.db.execute(f"SELECT {traits}, count(*) FROM resolved GROUP BY {traits}")
    return pd.DataFrame(cells.fetchall(), columns=[*_ROW_TRAITS, "year", "has_topic", "rows"])


def count_lost_pages(workspace: Workspace) -> list[tuple[str | None, str, int]]:
    """Crawled pages that gave no row: the reason (None if not fetched yet), the source, and how many."""
    return workspace.db.execute(
        """SELECT reason, source, count(*) FROM pages WHERE state != 'stored'
        GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2"""
    ).fetchall()
