"""Paraphrases and translations: texts whose multilingual embeddings point the same way."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from curate.cluster import map_batches
from curate.console.terminal import progress
from curate.curation.dedup.copies import in_batches, pair_frame
from curate.curation.dedup.fingerprints import Positions
from curate.curation.dedup.linking import Families
from curate.schemas.errors import UsageError
from curate.store.fingerprints import embedded_revisions, load_embeddings, save_embeddings
from curate.store.texts import read_texts
from curate.store.workspace import Workspace
from curate.text.model_text import TextMaker
from curate.text.pretrained.embedding import embed

ROWS_A_BLOCK = 2000
FEWEST_TO_JUDGE = 40
MOST_MATCHING_PAIRS = 0.1
ROWS_EMBEDDED_TOGETHER = 256
TOKENS_EMBEDDED = 512
"""Fixed, so that new vectors can be compared with the stored ones."""


def semantic_pairs(
    workspace: Workspace, rows: pd.DataFrame, model: str, threshold: float, cluster: str | None
) -> Iterator[pd.DataFrame]:
    """Pairs of `rows`' index labels, enough to join all whose cosine reaches the threshold."""
    _embed_new_rows(workspace, rows, model, cluster)
    blocks = [rows.iloc[start : start + ROWS_A_BLOCK] for start in range(0, len(rows), ROWS_A_BLOCK)]
    vectors = [_read_vectors(workspace, block["seq"].to_numpy()) for block in blocks]
    families = Families(int(rows.index.to_numpy().max(initial=0)) + 1)
    with progress("Comparing meanings", len(blocks) * (len(blocks) + 1) // 2) as advance:
        for later, block in enumerate(blocks):
            for earlier in range(later + 1):
                cosines = vectors[earlier].astype(np.float32) @ vectors[later].astype(np.float32).T
                one, other = np.nonzero(cosines >= threshold)
                if later == 0:
                    _check_discerning(len(block), (len(one) - len(block)) // 2, model)
                first, second = blocks[earlier].index.to_numpy()[one], block.index.to_numpy()[other]
                similarity = np.minimum(cosines[one, other], 1).astype(np.float64).round(3)
                order = np.argsort(-similarity, kind="stable")
                order = order[first[order] < second[order]]
                order = order[families.join(first[order], second[order])]
                yield pair_frame(first[order], second[order], "semantic", similarity[order])
                advance(1)


def _check_discerning(texts: int, matches: int, model: str) -> None:
    """A model that does not know a language puts all its texts close together."""
    if texts >= FEWEST_TO_JUDGE and (share := matches / math.comb(texts, 2)) > MOST_MATCHING_PAIRS:
        raise UsageError(
            f"{model} finds the same meaning in {share:.0%} of all pairs of texts, so it cannot tell them "
            "apart. Choose a --model that knows their language, or a higher --semantic-threshold."
        )


def _embed_new_rows(workspace: Workspace, rows: pd.DataFrame, model: str, cluster: str | None) -> None:
    done = embedded_revisions(workspace, model)
    wanted = rows[["seq", "revision"]].itertuples(index=False, name=None)
    new = np.array([row for row in wanted if row not in done], np.int64)
    batches = list(in_batches(new, ROWS_EMBEDDED_TOGETHER))
    texts = (TextMaker().make(*read_texts(workspace, batch[:, 0])) for batch in batches)
    embedding = partial(embed, model=model, max_tokens=TOKENS_EMBEDDED)
    with progress("Embedding", len(new)) as advance:
        for embedded, batch in zip(map_batches(embedding, texts, cluster), batches, strict=True):
            save_embeddings(workspace, batch.tolist(), model, map(np.ndarray.tobytes, embedded.astype("<f2")))
            advance(len(batch))


def _read_vectors(workspace: Workspace, seqs: Positions) -> NDArray[np.float16]:
    return np.frombuffer(b"".join(load_embeddings(workspace, seqs.tolist())), "<f2").reshape(len(seqs), -1)
