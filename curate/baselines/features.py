"""The features of the classic models."""

from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from functools import partial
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
from curate.text.ngrams import Counts, Ngrams, Weights, count_ngrams, document_frequencies, sum_ngrams
from curate.text.pretrained.embedding import embed
from curate.text.top_words import numbered_words

EMBEDDED_TOKENS = 512
_IDF_FILE = "idf.npz"
_SMOOTHING = 0.1
_NOT_COUNTED = -1


class NgramSpace:
    """Hashed n-grams, with the weights that were learnt from training texts."""

    def __init__(self, settings: NgramFeatures) -> None:
        named_alike = settings.model_dump(include={field.name for field in fields(Ngrams)})
        self.ngrams = Ngrams(**named_alike, max_features=settings.vocabulary)
        self._counted = replace(self.ngrams, min_df=1, max_features=None, tf="log")
        """Models that differ only in what they learn from the counts share them."""
        self._contrast = settings.contrast
        self._scales: WeakKeyDictionary[SharedTexts, Array] = WeakKeyDictionary()
        """Found with the scores, and kept as long as the texts are, since their top words need it too."""

    def counts(self, texts: Sequence[str]) -> Counts:
        counts: Counts = as_texts(texts).shared(self._counted, partial(count_ngrams, ngrams=self._counted))
        return counts

    def fit(self, batches: Iterable[tuple[Array, Counts]], train: Examples) -> None:
        """Learn from the counts of the training rows. Each batch comes with the positions of its rows."""
        codes = train.labels if self._contrast else np.zeros_like(train.labels)
        by_class = np.zeros((codes.max() + 1, self.ngrams.width), np.int32)
        if self._contrast and train.augmented is not None:
            # With its copies, one text would make each of its n-grams look typical of its class.
            codes = np.where(train.augmented, _NOT_COUNTED, codes)
        for rows, counts in batches:
            for code in np.setdiff1d(codes[rows], _NOT_COUNTED):
                by_class[code] += document_frequencies(counts[codes[rows] == code], self.ngrams.width)
        self._scales.clear()
        counted = int((codes != _NOT_COUNTED).sum())
        self.weights = Weights.fit(by_class.sum(axis=0, dtype=np.int32), counted, self.ngrams)
        if self._contrast:
            used = np.flatnonzero(self.weights.idf)
            self.weights.idf[used] *= _contrasts(by_class[:, used])

    def save(self, folder: Path) -> None:
        columns = np.flatnonzero(self.weights.idf).astype(np.int32)
        np.savez(folder / _IDF_FILE, columns=columns, idf=self.weights.idf[columns])

    def load(self, folder: Path) -> None:
        idf = np.zeros(self.ngrams.width, np.float32)
        with np.load(folder / _IDF_FILE) as saved:
            idf[saved["columns"]] = saved["idf"]
        self.weights = Weights(idf, self.ngrams.tf)

    def scores(self, texts: SharedTexts, table: Array) -> Array:
        """The outputs of the linear model in `table`, without its intercepts."""
        if texts.has_shared(self._counted):
            scores, self._scales[texts] = self.weights.scored(self.counts(texts), table)
        else:
            scores, self._scales[texts] = self.weights.scored_texts(texts.arrow(), self.ngrams, table)
        return scores

    def top_features(
        self, texts: Sequence[str], classes: Sequence[int], count: int, table: Array
    ) -> list[list[str]]:
        """A word weighs what its own n-grams add to the score. One output speaks for the second class."""
        texts, by_count = as_texts(texts), self.weights.by_count
        if texts not in self._scales:
            self.scores(texts, table)
        numbered = numbered_words(spaced_column(texts.arrow()) if self.ngrams.segment else texts.arrow())
        # Shapes are the last block, and belong to no one word.
        of_words = replace(self.ngrams, shapes=None, segment=False)
        weights = sum_ngrams(numbered.vocabulary, of_words, by_count, table)[:, :, 1:]
        weights = np.dstack([-weights, weights]) if weights.shape[2] == 1 else weights.copy()
        return numbered.heaviest(weights, np.asarray(classes), self._scales[texts], by_count, count)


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
            return embed(SharedTexts(strings), checkpoint, max_tokens=EMBEDDED_TOKENS, advance=advance)

    vectors: Array = as_texts(texts).shared(("embeddings", checkpoint), of_all)
    return vectors
