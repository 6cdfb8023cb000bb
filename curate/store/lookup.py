"""Finding rows by their ids, or by the start of one."""

from collections.abc import Iterable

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
