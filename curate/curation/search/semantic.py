"""`--semantic`: how close in meaning each row is to a text. Each row's vector is made once, and kept."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from curate.console.terminal import progress, say
from curate.console.wording import counted
from curate.curation.search.terms import without_links
from curate.modelling.languages import main_languages
from curate.schemas.errors import require_extra
from curate.store.filters import Condition
from curate.store.search_index import SearchIndex
from curate.store.searched_rows import languages_of, read_searched_texts
from curate.store.workspace import Workspace
from curate.text.identify import identify_languages
from curate.text.normalise import normalise
from curate.text.pretrained.checkpoints import fingerprint, located
from curate.text.pretrained.embedding import MULTILINGUAL_MODEL, embed

QUICK_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
QUICK_LANGUAGES = frozenset(
    "ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku "  # noqa: SIM905
    "lt lv mk mn mr ms my nb nl no pl pt ro ru sk sl sq sr sv th tr uk ur vi zh".split()
)
"""The languages on its model card. For any other, such as Bengali, LaBSE is used, at four times the cost."""
MEANING_WEIGHT = 0.5
"""Chosen on the training posts of benchmarks/search.py."""
MAX_TOKENS = 128
_ROWS_A_PASS = 500


@dataclass(frozen=True)
class Similarities:
    seqs: NDArray[np.int64]
    """In rising order."""
    cosines: NDArray[np.float32]

    def nearest(self, count: int) -> list[int]:
        found: list[int] = self.seqs[np.argsort(-self.cosines)[:count]].tolist()
        return found

    def bonus(self, seq: int) -> float:
        return MEANING_WEIGHT * float(self.cosines[self.seqs.searchsorted(seq)])


def similarities(
    workspace: Workspace, index: SearchIndex, wanted: Condition, texts: Sequence[str], encoder: str | None
) -> Iterator[Similarities | None]:
    """For each text, its cosine to every wanted row. None if no row is wanted."""
    require_extra("neural", "--semantic")
    if not (row_languages := languages_of(workspace, wanted)):
        yield from [None] * len(texts)
        return
    texts = [without_links(text) for text in texts]
    text_languages = identify_languages(texts)
    texts = list(map(normalise, texts, text_languages))
    if encoder is None:
        languages = main_languages(list(row_languages.values())) | main_languages(text_languages)
        encoder = QUICK_ENCODER if languages <= QUICK_LANGUAGES else MULTILINGUAL_MODEL
    rows = _row_vectors(workspace, index, row_languages, located(encoder))
    ordered = np.array(list(row_languages))
    for start in range(0, len(texts), _ROWS_A_PASS):
        for vector in embed(texts[start : start + _ROWS_A_PASS], located(encoder), max_tokens=MAX_TOKENS):
            yield Similarities(ordered, rows @ vector)


def _row_vectors(
    workspace: Workspace, index: SearchIndex, languages: Mapping[int, str | None], encoder: str
) -> NDArray[np.float32]:
    stored = index.vectors(key := fingerprint(encoder))
    if due := [seq for seq in languages if seq not in stored]:
        say(f"Embedding {counted(len(due), 'row')} with {encoder}. Each row is embedded only once.")
    with progress("Embedding", len(due)) as advance:
        for start in range(0, len(due), _ROWS_A_PASS):
            rows = read_searched_texts(workspace, due[start : start + _ROWS_A_PASS])
            texts = [[normalise(part, languages[seq]) for part in parts if part] for seq, *parts in rows]
            vectors = _mean_vectors([parts or [""] for parts in texts], encoder)
            new = {seq: vector.tobytes() for (seq, *_), vector in zip(rows, vectors, strict=True)}
            index.add_vectors(key, new)
            stored |= new
            advance(len(new))
    joined = b"".join(stored[seq] for seq in languages)
    return np.frombuffer(joined, np.float16).reshape(len(languages), -1).astype(np.float32)


def _mean_vectors(rows: list[list[str]], encoder: str) -> NDArray[np.float16]:
    """A claim and its title are embedded apart, since an encoder of sentences reads one better than two."""
    vectors = embed([part for parts in rows for part in parts], encoder, max_tokens=MAX_TOKENS)
    sums = np.add.reduceat(vectors, np.cumsum([0, *map(len, rows[:-1])]))
    means: NDArray[np.float16] = (sums / np.linalg.norm(sums, axis=1, keepdims=True)).astype(np.float16)
    return means
