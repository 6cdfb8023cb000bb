"""The managed server's own database. Using it directly is quicker, and works while the server is down."""

import json
import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

from curate.annotation.studio.vault import studio_folder
from curate.store.workspace import Workspace

_WAIT_SECONDS = 120
_ANSWERS = """SELECT task_id, result, was_cancelled, lead_time,
    completed_by_id AS completed_by, updated_by_id AS updated_by,
    replace(created_at, ' ', 'T') || 'Z' AS created_at, replace(updated_at, ' ', 'T') || 'Z' AS updated_at
    FROM task_completion WHERE project_id = ?"""


def database_file(workspace: Workspace) -> Path:
    return studio_folder(workspace) / "studio.sqlite"


def read_tasks(workspace: Workspace, project: int) -> list[dict[str, Any]] | None:
    """The project as an export has it, but without the texts. None if it is gone."""
    if not database_file(workspace).exists():
        return None
    with _connect(workspace) as db:
        if not db.execute("SELECT 1 FROM project WHERE id = ?", [project]).fetchone():
            return None
        annotations = defaultdict(list)
        for row in db.execute(_ANSWERS, [project]):
            annotations[row["task_id"]].append(dict(row) | {"result": json.loads(row["result"] or "null")})
        tasks = db.execute("SELECT id, json_extract(data, '$.id') FROM task WHERE project_id = ?", [project])
        return [{"id": id_, "data": {"id": ticket}, "annotations": annotations[id_]} for id_, ticket in tasks]


def remove_member(workspace: Workspace, project: int) -> None:
    if database_file(workspace).exists():
        with _connect(workspace) as db, db:
            db.execute("DELETE FROM projects_projectmember WHERE project_id = ?", [project])


def _connect(workspace: Workspace) -> "closing[sqlite3.Connection]":
    db = sqlite3.connect(database_file(workspace), timeout=_WAIT_SECONDS)
    db.row_factory = sqlite3.Row
    return closing(db)
