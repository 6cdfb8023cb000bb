"""The features of the classic models."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from curate.baselines.corpus import SharedTexts, as_texts
from curate.baselines.model import Examples
from curate.baselines.presets import NgramFeatures
from curate.console.terminal import progress
from curate.text.columns import spaced_column
from curate.text.ngram_kernels import Array
from curate.text.ngrams import Counts, Ngrams, Weights, count_ngrams, document_frequencies
from curate.text.pretrained.embedding import embed
from curate.text.top_words import numbered_words

_IDF_FILE = "idf.npz"
_SMOOTHING = 0.1


class NgramSpace:
    """Hashed n-grams, with the weights that were learnt from training texts."""

    def __init__(self, settings: NgramFeatures) -> None:
        named_alike = settings.model_dump(include={field.name for field in fields(Ngrams)})
        self.ngrams = Ngrams(**named_alike, max_features=settings.vocabulary)
        self._contrast = settings.contrast
        self._scales: WeakKeyDictionary[SharedTexts, Array] = WeakKeyDictionary()

    def counts(self, texts: Sequence[str]) -> Counts:
        counted = replace(self.ngrams, min_df=1, max_features=None, tf="log")
        counts: Counts = as_texts(texts).shared(counted, lambda strings: count_ngrams(strings, counted))
        return counts

    def fit(self, examples: Examples) -> Counts:
        counts = self.counts(examples.texts)
        self._scales.clear()
        self.weights = Weights.fit(counts, self.ngrams)
        if self._contrast:
            used = np.flatnonzero(self.weights.idf)
            by_class = [
                document_frequencies(counts[examples.labels == code], self.ngrams.width)[used]
                for code in np.unique(examples.labels)
            ]
            self.weights.idf[used] *= _contrasts(np.array(by_class))
        return counts

    def save(self, folder: Path) -> None:
        columns = np.flatnonzero(self.weights.idf).astype(np.int32)
        np.savez(folder / _IDF_FILE, columns=columns, idf=self.weights.idf[columns])

    def load(self, folder: Path) -> None:
        idf = np.zeros(self.ngrams.width, np.float32)
        with np.load(folder / _IDF_FILE) as saved:
            idf[saved["columns"]] = saved["idf"]
        self.weights = Weights(idf, self.ngrams.tf)

    def top_features(
        self, texts: Sequence[str], classes: Sequence[int], count: int, evidence: Callable[[int], Array]
    ) -> list[list[str]]:
        """A word weighs what its own n-grams add to the score. `evidence(class)` gives it by column."""
        strings = as_texts(texts).arrow()
        numbered = numbered_words(spaced_column(strings) if self.ngrams.segment else strings)
        # Shapes are the last block, and belong to no one word.
        counts = count_ngrams(numbered.vocabulary, replace(self.ngrams, shapes=None))
        scales = self.scales(texts)[:, : counts.starts.shape[1]]
        by_count, (codes, places) = self.weights.by_count, np.unique(classes, return_inverse=True)
        weights = np.array([counts.dot(by_count, evidence(code)) for code in codes.tolist()])
        return numbered.heaviest(weights, places, np.ascontiguousarray(scales), by_count, count)

    def scales(self, texts: Sequence[str]) -> Array:
        """Kept for as long as the texts are, since their scores and their top words both need it."""
        if (shared := as_texts(texts)) not in self._scales:
            self._scales[shared] = self.weights.scales(self.counts(shared))
        return self._scales[shared]


def _contrasts(frequencies: Array) -> Array:
    """Naive Bayes' log-count ratio of a class against the rest, for the class where it is largest."""
    total = frequencies.sum(axis=0)
    largest = np.zeros(len(total))
    for own in frequencies[1:] if len(frequencies) == 2 else frequencies:
        inside, outside = own + _SMOOTHING, total - own + _SMOOTHING
        largest = np.maximum(largest, np.abs(np.log(inside / inside.sum() / (outside / outside.sum()))))
    return largest


def frozen_embeddings(texts: Sequence[str], checkpoint: str) -> Array:
    def of_all(strings: Any) -> Array:
        with progress("Embedding", len(strings)) as advance:
            return embed(SharedTexts(strings), checkpoint, advance=advance)

    vectors: Array = as_texts(texts).shared(("embeddings", checkpoint), of_all)
    return vectors
