"""Finding rows by their ids, by the start of one, or by a condition."""

from collections.abc import Iterable, Sequence

from curate.schemas.errors import UsageError
from curate.store.workspace import Workspace

SHORTEST_PREFIX = 4
_MATCHES_SHOWN = 5


def find_ids(workspace: Workspace, written: Iterable[str]) -> list[str]:
    """The whole id for each, in order. One that names no row, or several, is refused."""
    return [_find_id(workspace, each.strip()) for each in written]


def _find_id(workspace: Workspace, written: str) -> str:
    if workspace.db.execute("SELECT 1 FROM articles WHERE id = ?", [written]).fetchone():
        return written
    start = written.lower()
    rows = workspace.db.execute(
        "SELECT id FROM articles WHERE id >= ? AND id < ? ORDER BY id LIMIT ?",
        (start, start + "\U0010ffff", _MATCHES_SHOWN + 1),
    )
    found: list[str] = [article_id for (article_id,) in rows]
    if not found or not start:
        raise UsageError(
            f"This workspace has no row with the id {written!r}. `curate search WORDS` finds a row's id."
        )
    if len(found) > 1:
        shown = ", ".join(found[:_MATCHES_SHOWN]) + " and more" * (len(found) > _MATCHES_SHOWN)
        raise UsageError(f"Several ids start with {written!r}: {shown}. Give more of the id.")
    if len(start) < SHORTEST_PREFIX:
        raise UsageError(f"Give at least {SHORTEST_PREFIX} characters of an id. Did you mean {found[0]}?")
    return found[0]


def count_dropped(
    workspace: Workspace, where: str, parameters: Sequence[object]
) -> list[tuple[str, str, int]]:
    """Each source and reason, with its number of rows. `where` is a condition on the view `resolved`."""
    query = f"SELECT source, dropped, count(*) FROM resolved WHERE {where} GROUP BY 1, 2"
    return workspace.db.execute(query, parameters).fetchall()


def select_ids(workspace: Workspace, where: str, parameters: Sequence[object] = ()) -> list[str]:
    rows = workspace.db.execute(f"SELECT id FROM resolved WHERE {where} ORDER BY seq", parameters)
    return [article_id for (article_id,) in rows]


def extra_columns(workspace: Workspace, where: str = "1", parameters: Sequence[object] = ()) -> list[str]:
    """The names of the further columns that any of these rows has."""
    keys = workspace.db.execute(
        f"""SELECT DISTINCT key FROM (SELECT seq FROM resolved WHERE {where}) JOIN texts USING (seq),
        json_each(texts.extra) WHERE extra IS NOT NULL""",
        parameters,
    )
    return [key for (key,) in keys]
