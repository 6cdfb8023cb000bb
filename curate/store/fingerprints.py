"""What dedup computed from each row's text: its fingerprint and, with --semantic, its embedding."""

import json
from collections.abc import Iterable, Iterator, Sequence

from curate.store.duplicates import COMPARED
from curate.store.workspace import Workspace

StoredFingerprint = tuple[bytes, bytes, bytes]
"""The keys, the MinHash signatures and the sets of shingles."""


def compared_revisions(workspace: Workspace) -> Iterator[tuple[int, int, bool]]:
    """Each row's seq, its revision and whether it must be hashed. The order of import does not show."""
    return workspace.db.execute(
        f"""SELECT seq, articles.revision, fingerprints.revision IS NOT articles.revision
        FROM articles LEFT JOIN fingerprints USING (seq) WHERE {COMPARED} ORDER BY id"""
    )


def save_fingerprints(
    workspace: Workspace, revisions: Sequence[Sequence[int]], prints: Iterable[StoredFingerprint]
) -> None:
    """`revisions` has the seq and the revision of each row."""
    rows = ((seq, *blobs) for (seq, _), blobs in zip(revisions, prints, strict=True))
    with workspace.transaction() as db:
        db.executemany("INSERT OR REPLACE INTO fingerprints VALUES (?, ?)", revisions)
        db.executemany("INSERT OR REPLACE INTO fingerprint_contents VALUES (?, ?, ?, ?)", rows)


def load_fingerprints(workspace: Workspace, seqs: Sequence[int]) -> list[StoredFingerprint]:
    rows = workspace.db.execute(
        """SELECT asked.key, keys, signatures, sets FROM json_each(?) AS asked
        CROSS JOIN fingerprint_contents ON seq = asked.value""",
        [json.dumps(seqs)],
    )
    return [row[1:] for row in sorted(rows)]


def embedded_revisions(workspace: Workspace, model: str) -> set[tuple[int, int]]:
    return set(workspace.db.execute("SELECT seq, revision FROM dedup_embeddings WHERE model = ?", [model]))


def save_embeddings(
    workspace: Workspace, revisions: Iterable[Sequence[int]], model: str, vectors: Iterable[bytes]
) -> None:
    rows = ((*row, model, vector) for row, vector in zip(revisions, vectors, strict=True))
    with workspace.transaction() as db:
        db.executemany("INSERT OR REPLACE INTO dedup_embeddings VALUES (?, ?, ?, ?)", rows)


def load_embeddings(workspace: Workspace, seqs: Iterable[int]) -> Iterator[bytes]:
    query = "SELECT vector FROM dedup_embeddings WHERE seq = ?"
    return (workspace.db.execute(query, [seq]).fetchone()[0] for seq in seqs)
