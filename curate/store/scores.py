"""A model's scores for stored rows."""

from collections.abc import Iterable, Iterator

import pandas as pd

from curate.store.reading import iter_articles
from curate.store.workspace import Workspace


def iter_unlabelled(workspace: Workspace, target: str, batch_size: int) -> Iterator[pd.DataFrame]:
    """The usable rows that lack a label or a topic. For any other target, all usable rows."""
    lacking = f" AND {target} IS NULL" if target in ("label", "topic") else ""
    columns = ("id", "source", "outlet", "url", "lang", "headline", "body")
    return iter_articles(workspace, columns, where=f"usable{lacking}", batch_size=batch_size)


def replace_scores(
    workspace: Workspace, target: str, run: str, scores: Iterable[tuple[str, str, float]]
) -> None:
    """Put (id, predicted, probability) rows in place of the target's earlier scores."""
    with workspace.transaction() as db:
        db.execute("DELETE FROM scores WHERE target = ?", [target])
        db.executemany(
            "INSERT INTO scores SELECT ?, seq, ?, ?, ? FROM articles WHERE id = ?",
            ((target, run, predicted, probability, id_) for id_, predicted, probability in scores),
        )


def read_scores(workspace: Workspace, target: str = "label") -> pd.DataFrame:
    """Each scored row's id, predicted class and that class's probability, the least certain first."""
    rows = workspace.db.execute(
        """SELECT id, predicted, probability FROM scores JOIN articles USING (seq)
        WHERE target = ? ORDER BY probability, id""",
        [target],
    )
    return pd.DataFrame(rows.fetchall(), columns=["id", "predicted", "probability"])


def scores_of(workspace: Workspace, article_id: str) -> list[tuple[str, str, float]]:
    """The run, the predicted class and its probability, for each target that this row was scored for."""
    return workspace.db.execute(
        "SELECT run, predicted, probability FROM scores JOIN articles USING (seq) WHERE id = ?", [article_id]
    ).fetchall()
