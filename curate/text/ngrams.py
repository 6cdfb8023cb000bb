"""Hashed word and character n-grams, and their TF-IDF.

Counting learns nothing from the texts, so models and folds can share one count. `Weights` holds all that
is learnt, and is fitted on training rows alone.
"""

import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any, Literal, Self, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
from numba import config

from curate.text import ngram_kernels as kernels
from curate.text.columns import spaced_column
from curate.text.ngram_kernels import Array
from curate.text.packed import word_classes

Item = TypeVar("Item")
Output = TypeVar("Output")
TermFrequency = Literal["count", "log", "binary"]

THREADS: int = config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
CHARACTERS_PER_CHUNK = 4_000_000
MOST_ENTRIES_RESERVED = 400_000_000
"""Past this worst case, texts are counted twice: first to learn how much room they need."""
_LAST_CASED = 0x1F000
_ONES = np.ones(256, np.float32)


@dataclass(frozen=True)
class Ngrams:
    words: tuple[int, int] | None = (1, 2)
    chars: tuple[int, int] | None = (3, 5)
    shapes: tuple[int, int] | None = None
    """Runs of punctuation and of words' shapes, such as "capitals and digits". Short texts only."""
    min_df: int = 2
    """N-grams in fewer training texts are left out, unless that leaves none."""
    max_features: int | None = None
    tf: TermFrequency = "log"
    lowercase: bool = True
    bits: int = 20
    """Each kind of n-gram has 2 ** bits columns."""
    segment: bool = True
    """Find the words of scripts that have no spaces."""

    @property
    def blocks(self) -> tuple[tuple[int, ...], ...]:
        spans = {kernels.WORDS: self.words, kernels.CHARACTERS: self.chars, kernels.SHAPES: self.shapes}
        used = [(kind, *span) for kind, span in spans.items() if span]
        return tuple((*block, index << self.bits, self.bits) for index, block in enumerate(used))

    @property
    def width(self) -> int:
        return len(self.blocks) << self.bits


@dataclass(frozen=True)
class Counts:
    """N-gram counts, at four bytes an entry. A choice of rows shares the entries."""

    entries: Array
    starts: Array
    ends: Array

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, rows: Array | slice) -> "Counts":
        return Counts(self.entries, self.starts[rows], self.ends[rows])

    def sums(self, by_count: Array, table: Array) -> Array:
        """By row, block and column of the table, which has a row for each n-gram. See `weigh_blocks`."""
        sums = np.empty((*self.starts.shape, table.shape[1]), np.float32)
        in_threads(
            lambda rows: kernels.weigh_blocks(*self.arrays(rows), by_count, table, sums[rows]), self.shares()
        )
        return sums

    def held_by(self, is_listed: Array) -> Array:
        """The number of each row's n-grams whose column is listed."""
        listed = is_listed.astype(np.float32, copy=False)[:, None]
        found: Array = self.sums(_ONES, listed).sum(axis=(1, 2), dtype=np.int64)
        return found

    def arrays(self, rows: slice = slice(None)) -> tuple[Array, Array, Array]:
        return self.entries, self.starts[rows], self.ends[rows]

    def sizes(self) -> Array:
        """The number of entries of each row."""
        sizes: Array = (self.ends - self.starts).sum(axis=1)
        return sizes

    def shares(self) -> list[slice]:
        """A run of rows for each thread, with about as many entries in each."""
        return runs_of(self.sizes(), THREADS)


@dataclass(frozen=True)
class Weights:
    """The inverse document frequencies, as scikit-learn smooths them; 0 for a column that is left out."""

    idf: Array
    tf: TermFrequency

    @classmethod
    def fit(cls, frequencies: Array, texts: int, ngrams: Ngrams) -> Self:
        """From the number of texts that have each n-gram, among so many."""
        least = ngrams.min_df if frequencies.max() >= ngrams.min_df else 1
        kept = np.flatnonzero(frequencies >= least)
        if ngrams.max_features is not None:
            kept = kept[np.argsort(-frequencies[kept], kind="stable")[: ngrams.max_features]]
        idf = np.zeros(ngrams.width, np.float32)
        idf[kept] = np.log((1 + texts) / (1 + frequencies[kept])) + 1
        return cls(idf, ngrams.tf)

    @property
    def by_count(self) -> Array:
        counts = np.arange(256, dtype=np.float32)
        return {"count": counts, "log": 1 + np.log(np.maximum(counts, 1)), "binary": _ONES}[self.tf]

    def table(self, outputs: int) -> Array:
        """Room for a linear model: each n-gram's squared idf and then its coefficients share a cache line."""
        table = np.zeros((len(self.idf), 1 + outputs), np.float32)
        table[:, 0] = self.idf**2
        return table

    def scored(self, counts: Counts, table: Array) -> tuple[Array, Array]:
        """Each row's outputs, and for each of its blocks the factor that gives it length 1, or 0."""
        return self._scaled(counts.sums(self.by_count, table))

    def scored_texts(self, texts: Iterable[str], ngrams: Ngrams, table: Array) -> tuple[Array, Array]:
        return self._scaled(sum_ngrams(texts, ngrams, self.by_count, table))

    @staticmethod
    def _scaled(sums: Array) -> tuple[Array, Array]:
        lengths = np.sqrt(sums[:, :, 0])
        scales = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)
        return (sums[:, :, 1:] * scales[:, :, None]).sum(axis=1), scales

    def matrix(self, counts: Counts) -> Any:
        """A float32 CSR matrix of the columns that are kept. The indices of a row are not sorted."""
        from scipy.sparse import csr_matrix

        used = self.idf > 0
        kept = np.where(used, np.cumsum(used, dtype=np.int32) - 1, -1).astype(np.int32)
        indptr = np.concatenate([[0], np.cumsum(counts.held_by(used))])
        indices, values = np.empty(indptr[-1], np.int32), np.empty(indptr[-1], np.float32)
        tables = (self.by_count, kept, self.idf[used])
        in_threads(
            lambda rows: kernels.fill_matrix(
                *counts.arrays(rows), *tables, indptr[rows.start :], indices, values
            ),
            counts.shares(),
        )
        return csr_matrix((values, indices, indptr), shape=(len(counts), max(1, used.sum())))


class Tfidf:
    """Texts to TF-IDF rows. Each kind of n-gram is scaled to length 1 by itself."""

    def __init__(self, ngrams: Ngrams) -> None:
        self.ngrams = ngrams

    def fit_transform(self, texts: Iterable[str]) -> Any:
        counts = count_ngrams(texts, self.ngrams)
        self.weights = Weights.fit(document_frequencies(counts, self.ngrams.width), len(counts), self.ngrams)
        return self.weights.matrix(counts)

    def transform(self, texts: Iterable[str]) -> Any:
        return self.weights.matrix(count_ngrams(texts, self.ngrams))


def count_ngrams(texts: Iterable[str], ngrams: Ngrams) -> Counts:
    """Count the n-grams of normalised texts: a list, a series or an Arrow array. Counts stop at 255."""
    jobs = _counters(texts, ngrams)
    # Pages that are never written take no memory, but a system refuses to promise very many of them.
    rooms = [job.most_entries() for job in jobs]
    if sum(rooms) > MOST_ENTRIES_RESERVED:
        sizes = in_threads(lambda at: jobs[at].count(np.empty(rooms[at], np.uint32), 0)[-1], range(len(jobs)))
        rooms = [int(size) + 1 for size in sizes]
    entries, firsts = np.empty(sum(rooms), np.uint32), np.cumsum([0, *rooms])
    bounds = in_threads(lambda at: jobs[at].count(entries, firsts[at]), range(len(jobs)))
    starts, ends = (
        np.concatenate([firsts[:0], *(each[side] for each in bounds)])
        .reshape(len(ngrams.blocks), -1)
        .T.copy()
        for side in (slice(-1), slice(1, None))
    )
    return Counts(entries, starts, ends)


def sum_ngrams(texts: Iterable[str], ngrams: Ngrams, by_count: Array, table: Array) -> Array:
    """`count_ngrams` and then `Counts.sums`, for counts that are used once. They never leave the cache."""
    sums = in_threads(lambda job: job.sums(by_count, table), _counters(texts, ngrams))
    by_block = np.concatenate([np.empty((0, 1, table.shape[1]), np.float32), *sums])
    return by_block.reshape(len(ngrams.blocks), -1, table.shape[1]).transpose(1, 0, 2).copy()


def _counters(texts: Iterable[str], ngrams: Ngrams) -> list["_Counter"]:
    if not isinstance(texts, pa.Array | pa.ChunkedArray):
        texts = pa.array(texts, pa.large_string(), from_pandas=True)
    pieces = _pieces(texts)
    spaced = spaced_column(texts) if ngrams.words and ngrams.segment else texts
    of_words = pieces if spaced is texts else _pieces(spaced)
    return [
        _Counter(piece, block, ngrams.lowercase)
        for block in ngrams.blocks
        for piece in (of_words if block[0] == kernels.WORDS else pieces)
    ]


class _Counter:
    """Counts one block of n-grams in one piece of the texts."""

    def __init__(self, piece: tuple[Any, int], block: tuple[int, ...], lowercase: bool) -> None:
        (self.texts, self.characters), self.block = piece, block
        self.table = character_table(block[0], lowercase)

    def most_entries(self) -> int:
        kind, least, greatest, *_ = self.block
        units = self.characters + 2 * len(self.texts)
        if kind == kernels.WORDS:
            units //= 2
        elif kind == kernels.SHAPES:
            units = min(units, kernels.LONGEST_SHAPED * len(self.texts))
        # The kernel writes one place past its last entry.
        return units * (greatest - least + 1) + 1

    def count(self, entries: Array, first_entry: int) -> Array:
        """Write the entries, and return where each text's begin and the last text's end."""
        bounds = np.full(len(self.texts) + 1, first_entry, np.int64)
        kernels.count_rows(*self._arguments(), entries, bounds)
        return bounds

    def sums(self, by_count: Array, table: Array) -> Array:
        sums = np.empty((len(self.texts), 1, table.shape[1]), np.float32)
        kernels.count_and_weigh(*self._arguments(), by_count, table, sums)
        return sums

    def _arguments(self) -> tuple[Array, Array, Array, Array, Array, Array]:
        utf8, offsets = utf8_buffers(self.texts)
        scratch = np.empty((3, np.diff(offsets).max() + 2), np.uint32)
        seen = np.zeros(1 << self.block[-1], np.uint8)
        return utf8, offsets, self.table, np.array(self.block), scratch, seen


def utf8_buffers(texts: Any) -> tuple[Array, Array]:
    """The bytes of an Arrow array of large strings, and where each text begins."""
    _, offset_buffer, text_buffer = texts.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64)[texts.offset :][: len(texts) + 1].copy()
    return np.frombuffer(memoryview(text_buffer or b"").toreadonly(), np.uint8), offsets


def document_frequencies(counts: Counts, width: int) -> Array:
    def of_rows(rows: slice) -> Array:
        frequencies = np.zeros(width, np.int32)
        kernels.add_frequencies(*counts.arrays(rows), frequencies)
        return frequencies

    return sum(in_threads(of_rows, counts.shares()), np.zeros(width, np.int32))


def in_threads(function: Callable[[Item], Output], items: Iterable[Item]) -> list[Output]:
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(function, items))


def _pieces(texts: Any) -> list[tuple[Any, int]]:
    """Arrow arrays that share the texts' memory, each with its number of characters."""
    texts = texts.cast(pa.large_string())
    pieces = []
    for chunk in texts.chunks if isinstance(texts, pa.ChunkedArray) else [texts]:
        chunk = chunk.fill_null("") if chunk.null_count else chunk
        lengths = pc.utf8_length(chunk).to_numpy()
        count = THREADS * (1 + int(lengths.sum()) // (THREADS * CHARACTERS_PER_CHUNK))
        pieces += [(chunk[rows], int(lengths[rows].sum())) for rows in runs_of(lengths, count)]
    return pieces


def runs_of(sizes: Array, count: int) -> list[slice]:
    """At most `count` runs of rows, whose sizes have about the same sum."""
    cuts = np.searchsorted(np.cumsum(sizes), sizes.sum() * np.arange(1, count) / count).tolist()
    return [slice(start, stop) for start, stop in pairwise([0, *cuts, len(sizes)]) if start < stop]


@cache
def character_table(kind: int, lowercase: bool) -> Array:
    """For each code point: the character that is counted, and its part in a word of `tokens.words`."""
    table = np.arange(sys.maxunicode + 1, dtype=np.uint32)
    cased = table[:_LAST_CASED].astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
    if kind == kernels.SHAPES:
        shapes = np.full_like(table, kernels.SMALL)
        for pattern, shape in ((r"\p{Lu}+", kernels.CAPITAL), (r"\p{N}+", kernels.NUMERAL)):
            for run in regex.finditer(pattern, cased):
                shapes[run.start() : run.end()] = shape
        table |= shapes
    else:
        table[ord("\n")] = ord(" ")
    if lowercase and kind != kernels.SHAPES:
        # The dotted capital I is the one letter whose small form is two characters.
        lowered = cased.replace("İ", "I").replace("\n", " ").lower()
        table[:_LAST_CASED] = np.frombuffer(lowered.encode("utf-32-le", "surrogatepass"), "<u4")
    parts = np.array([0, kernels.CONTINUES_WORD, kernels.CONTINUES_WORD | kernels.STARTS_WORD], np.uint32)
    return table | parts[word_classes()]
