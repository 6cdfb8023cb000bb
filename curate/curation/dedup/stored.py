"""The workspace's texts and their fingerprints, read and written a batch at a time."""

import json

import numpy as np
import pandas as pd

from curate.cluster import map_batches
from curate.console.terminal import progress
from curate.curation.dedup.copies import ROWS_A_BATCH, in_batches
from curate.curation.dedup.linking import Positions
from curate.curation.dedup.shingles import PERMUTATIONS, VIEWS, Fingerprints, Texts, fingerprint
from curate.store.duplicates import COMPARED
from curate.store.workspace import Workspace

_VIEW_BITS = 1 << np.arange(VIEWS)


def read_texts(workspace: Workspace, seqs: Positions) -> Texts:
    """In the order asked for. Plain lists, since a frame would encode and decode every text once more."""
    rows = workspace.db.execute(
        """SELECT asked.key, coalesce(corrections.headline, texts.headline),
            coalesce(corrections.body, texts.body), lang
        FROM json_each(?) AS asked CROSS JOIN articles ON articles.seq = asked.value
        JOIN texts USING (seq) LEFT JOIN corrections USING (seq)""",
        [json.dumps(seqs.tolist())],
    ).fetchall()
    # ORDER BY would copy every text through SQLite's sorter.
    return Texts(*list(zip(*sorted(rows), strict=True))[1:]) if rows else Texts.of([])


def compared_rows(workspace: Workspace) -> pd.DataFrame:
    """`seq`, `revision` and `is_new`, in the order of ids, which does not depend on the order of import."""
    rows = workspace.db.execute(
        f"""SELECT seq, articles.revision, fingerprints.revision IS NOT articles.revision
        FROM articles LEFT JOIN fingerprints USING (seq) WHERE {COMPARED} ORDER BY id"""
    )
    return pd.DataFrame(np.fromiter(rows, np.dtype([("seq", "i8"), ("revision", "i8"), ("is_new", "?")])))


def hash_new_rows(workspace: Workspace, rows: pd.DataFrame, cluster: str | None) -> int:
    """Each batch is stored as it is done, so a killed run goes on where it stopped."""
    new = rows.loc[rows["is_new"], ["seq", "revision"]].sort_values("seq").to_numpy()
    batches = list(in_batches(new))
    texts = (read_texts(workspace, batch[:, 0]) for batch in batches)
    with progress("Hashing", len(new)) as advance:
        for prints, batch in zip(map_batches(fingerprint, texts, cluster), batches, strict=True):
            _save(workspace, batch, prints)
            advance(len(batch))
    return len(new)


def read_fingerprints(workspace: Workspace, seqs: Positions) -> Fingerprints:
    keys = np.empty((3, len(seqs)), np.int64)
    signatures = bytearray()
    for start in range(0, len(seqs), ROWS_A_BATCH):
        batch = slice(start, start + ROWS_A_BATCH)
        rows = workspace.db.execute(
            """SELECT text_key, headline_key, views, signatures FROM json_each(?) AS asked
            CROSS JOIN fingerprints ON seq = asked.value ORDER BY asked.key""",
            [json.dumps(seqs[batch].tolist())],
        )
        *numbers, blobs = zip(*rows, strict=True)
        keys[:, batch] = numbers
        signatures += b"".join(blobs)
    return Fingerprints(
        keys[0].view(np.uint64),
        keys[1].view(np.uint64),
        keys[2][:, None] & _VIEW_BITS > 0,
        np.frombuffer(signatures, "<u2").reshape(-1, PERMUTATIONS),
    )


def _save(workspace: Workspace, rows: Positions, prints: Fingerprints) -> None:
    blobs = np.split(prints.signatures.astype("<u2"), np.cumsum(prints.views.sum(axis=1))[:-1])
    keys = prints.text_keys.view(np.int64), prints.headline_keys.view(np.int64)
    numbers = np.column_stack([rows, *keys, prints.views @ _VIEW_BITS]).tolist()
    with workspace.transaction() as db:
        db.executemany(
            "INSERT OR REPLACE INTO fingerprints VALUES (?, ?, ?, ?, ?, ?)",
            ((*row, blob.tobytes()) for row, blob in zip(numbers, blobs, strict=True)),
        )
