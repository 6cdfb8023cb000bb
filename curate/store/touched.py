"""Which rows can differ from what a version of splits was made from. Usually these are few."""

from typing import TYPE_CHECKING, NamedTuple

from curate.schemas.splits import Manifest
from curate.store.workspace import Workspace

if TYPE_CHECKING:
    from curate.store.filters import Condition

EVERY_ROW: "Condition" = ("1", [])


class Moment(NamedTuple):
    """How far the table of articles, and the log of writes to them, had come."""

    last_seq: int
    last_touch: int


def this_moment(workspace: Workspace) -> Moment:
    query = "SELECT (SELECT coalesce(max(seq), 0) FROM articles), coalesce(max(number), 0) FROM touched"
    return Moment._make(workspace.db.execute(query).fetchone())


def written_since(moment: Moment) -> "Condition":
    sql = "seq IN (SELECT seq FROM articles WHERE seq > ? UNION ALL SELECT seq FROM touched WHERE number > ?)"
    return sql, [*moment]


def witness(workspace: Workspace, moment: Moment) -> str:
    """What was last written at that moment. It differs if another database has taken this one's place."""
    query = "SELECT (SELECT id FROM articles WHERE seq = ?), (SELECT seq FROM touched WHERE number = ?)"
    return repr(workspace.db.execute(query, moment).fetchone())


def built_at(workspace: Workspace, manifest: Manifest) -> Moment | None:
    """None for splits of format 1, and for a folder that was copied here."""
    query = "SELECT last_seq, last_touch FROM built_at WHERE version_name = ? AND digest = ?"
    found = workspace.db.execute(query, (manifest.version_name, manifest.digest)).fetchone()
    return Moment._make(found) if found else None


def record_built_at(workspace: Workspace, manifest: Manifest, moment: Moment | None) -> None:
    with workspace.transaction() as db:
        db.execute("DELETE FROM built_at WHERE version_name = ?", [manifest.version_name])
        if moment:
            db.execute(
                "INSERT INTO built_at VALUES (?, ?, ?, ?)", (manifest.version_name, manifest.digest, *moment)
            )


def touched_since(workspace: Workspace, manifest: Manifest) -> "Condition":
    """Generated rows and their parents are always among them, since such a row changes with its parent."""
    if (moment := built_at(workspace, manifest)) is None:
        return EVERY_ROW
    sql = """seq IN (
        SELECT seq FROM articles WHERE seq > ? OR parent_id NOT NULL
        UNION ALL SELECT seq FROM articles WHERE id IN (SELECT parent_id FROM articles)
        UNION ALL SELECT seq FROM touched WHERE number > ?)"""
    return sql, [*moment]
