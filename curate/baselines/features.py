"""The features of the classic models."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from curate.baselines.corpus import SharedTexts, as_texts
from curate.baselines.model import Examples
from curate.baselines.presets import NgramFeatures
from curate.console.terminal import progress
from curate.text.ngram_kernels import Array
from curate.text.ngrams import Counts, Ngrams, Weights, count_ngrams, document_frequencies
from curate.text.packed import words_many
from curate.text.pretrained.embedding import embed

_IDF_FILE = "idf.npz"
_SMOOTHING = 0.1


class NgramSpace:
    """Hashed n-grams, with the weights that were learnt from training texts."""

    def __init__(self, settings: NgramFeatures) -> None:
        named_alike = settings.model_dump(include={field.name for field in fields(Ngrams)})
        self.ngrams = Ngrams(**named_alike, max_features=settings.vocabulary)
        self._contrast = settings.contrast

    def counts(self, texts: Sequence[str]) -> Counts:
        counted = replace(self.ngrams, min_df=1, max_features=None, tf="log")
        counts: Counts = as_texts(texts).shared(counted, lambda strings: count_ngrams(strings, counted))
        return counts

    def fit(self, examples: Examples) -> Counts:
        counts = self.counts(examples.texts)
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
        in_texts = list(words_many(list(texts)))
        numbers, vocabulary = pd.factorize(np.fromiter(chain.from_iterable(in_texts), object))
        numbered = np.split(numbers, np.cumsum([len(found) for found in in_texts])[:-1])
        # Shapes are the last block, and belong to no one word.
        counts = count_ngrams(vocabulary, replace(self.ngrams, shapes=None))
        scales = self.weights.scales(self.counts(texts))[:, : counts.starts.shape[1]]
        by_count = self.weights.by_count
        sums = {code: counts.dot(by_count, evidence(code)) for code in set(classes)}
        found = []
        for in_text, code, scale in zip(numbered, classes, scales, strict=True):
            distinct, times = np.unique(in_text, return_counts=True)
            weight = sums[code][distinct] @ scale * by_count[np.minimum(times, len(by_count) - 1)]
            heaviest = np.argsort(-weight, kind="stable")[:count]
            found.append(vocabulary[distinct[heaviest[weight[heaviest] > 0]]].tolist())
        return found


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
