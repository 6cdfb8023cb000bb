"""What a recipe asks about the stored rows, to tell which of its steps are finished."""

import hashlib

from curate.store.workspace import Workspace


def has_rows(workspace: Workspace, source: str) -> bool:
    found = workspace.db.execute(
        "SELECT 1 FROM articles WHERE source = ? AND dropped IS NULL LIMIT 1", [source]
    )
    return found.fetchone() is not None


def language_tags(workspace: Workspace, source: str) -> list[str | None]:
    rows = workspace.db.execute("SELECT lang FROM articles WHERE source = ? AND dropped IS NULL", [source])
    return [lang for (lang,) in rows]


def is_users_own(workspace: Workspace, source: str) -> bool:
    """True if no recipe imported some row of this name. A recipe then uses them all as they are."""
    # Only a recipe's import has `files` among its options.
    found = workspace.db.execute(
        """SELECT 1 FROM articles LEFT JOIN import_rows USING (seq) LEFT JOIN import_files USING (file)
        WHERE articles.source = ? AND dropped IS NULL AND json_extract(options, '$.files') IS NULL LIMIT 1""",
        [source],
    )
    return found.fetchone() is not None


def rows_digest(workspace: Workspace, sources: list[str] | None = None) -> str:
    digest = hashlib.sha256()
    for row in workspace.db.execute(
        """SELECT source, id, revision, label, basis, settled, topic, pinned_split, published
        FROM resolved WHERE usable ORDER BY seq"""
    ):
        if sources is None or row[0] in sources:
            digest.update(repr(row).encode())
    return digest.hexdigest()


def latest_review(workspace: Workspace) -> str:
    """Changes with each review of a generated row, under whichever name of splits the row was seen."""
    return str(workspace.db.execute("SELECT max(rowid) FROM decisions WHERE field = 'review'").fetchone())
