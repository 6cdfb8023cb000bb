"""Saved audits. One is shown only while the rows that it describes are as they were."""

from collections.abc import Iterable, Sequence
from functools import partial

import pandas as pd

from curate.console.wording import shortened
from curate.schemas.articles import stable_id
from curate.schemas.audit import Audit
from curate.store.reading import WITH_DROPPED, iter_articles, read_articles
from curate.store.summaries import read_summaries, save_summary
from curate.store.versions import read_manifest
from curate.store.workspace import Workspace

_LABELLED = "usable AND label IS NOT NULL"
_KIND = "audit"
_WITHOUT_SPLITS = "(all labelled rows)"
_ROWS_KEPT = 10
_OPENING = 200


def save_audit(workspace: Workspace, audit: Audit) -> None:
    content = audit.shortened(_ROWS_KEPT).model_dump(mode="json")
    name = read_manifest(workspace, audit.splits).version_name if audit.splits else _WITHOUT_SPLITS
    flagged = (
        (name, check.name, position, row.id, row.detail)
        for check in audit.checks
        for position, row in enumerate(check.rows)
    )
    with workspace.transaction() as db:
        save_summary(workspace, _KIND, name, content)
        db.execute("DELETE FROM flagged_rows WHERE audit = ?", [name])
        db.executemany("INSERT INTO flagged_rows VALUES (?, ?, ?, ?, ?)", flagged)


def saved_audits(workspace: Workspace) -> dict[str, Audit]:
    """Every saved audit, out of date or not, by the name that it is filed under. The latest comes first."""
    return {name: Audit(**saved) for name, saved in reversed(read_summaries(workspace, _KIND).items())}


def read_flagged(workspace: Workspace, name: str, check: str, start: int, most: int) -> dict[str, str]:
    """A stretch of the rows that one check of a saved audit flagged: the detail of each, by id."""
    return dict(
        workspace.db.execute(
            """SELECT id, detail FROM flagged_rows WHERE (audit, check_name) = (?, ?) AND position >= ?
            ORDER BY position LIMIT ?""",
            (name, check, start, most),
        )
    )


def read_audit(workspace: Workspace, splits: str | None) -> Audit | None:
    """The audit of some splits or of all labelled rows, with the first flagged rows of each check."""
    saved = read_summaries(workspace, _KIND)
    if splits:
        manifest = read_manifest(workspace, splits)
        # Format 1 saved an audit under the name without its version.
        names, digest = [manifest.version_name, manifest.base_name], manifest.digest
    else:
        names, digest = [_WITHOUT_SPLITS], labels_digest(workspace)
    for name in names:
        if name in saved and digest.startswith(saved[name]["digest"]):
            return Audit.model_validate({**saved[name], "splits": splits})
    return None


def dropped_for(workspace: Workspace, reasons: Iterable[str]) -> list[str]:
    query = "SELECT id FROM articles WHERE dropped = ? ORDER BY seq"
    return [id_ for reason in reasons for (id_,) in workspace.db.execute(query, [reason])]


def read_labelled(workspace: Workspace, columns: Sequence[str]) -> pd.DataFrame:
    return read_articles(workspace, columns, where=_LABELLED)


def labels_digest(workspace: Workspace) -> str:
    """Changes when a labelled row comes or goes, or its label or text changes.

    The first half is the whole digest of format 1, which misses rows that swap their labels.
    """
    totals = workspace.db.execute(
        f"""SELECT label, count(*), sum(seq), sum(revision), sum(seq * seq % 1000003 * seq % 1000000007)
        FROM resolved WHERE {_LABELLED} GROUP BY label"""
    ).fetchall()
    return stable_id(*(str(row[:-1]) for row in totals)) + stable_id(*map(str, totals))


def read_openings(workspace: Workspace, ids: Iterable[str]) -> pd.DataFrame:
    """Enough of each row to recognise it: id, label, source, url and the start of its `text`."""
    shown = ["id", "label", "source", "url"]
    opening = partial(shortened, longest=_OPENING)
    batches = [
        rows[shown].assign(text=(rows["headline"] + " " + rows["body"]).map(opening))
        for rows in iter_articles(workspace, [*shown, "headline", "body"], where=WITH_DROPPED, ids=ids)
    ]
    return pd.concat(batches) if batches else pd.DataFrame(columns=[*shown, "text"], dtype="str")
