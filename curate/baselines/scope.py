"""Which texts are like a model's training texts. The others get no label, since it would be a guess.

Each limit is set from the training texts, so that nearly all texts of their kind are within it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow.compute as pc

from curate.baselines.corpus import as_texts
from curate.modelling.languages import main_languages
from curate.schemas.articles import Record
from curate.text.identify import other_language
from curate.text.ngram_kernels import Array
from curate.text.ngrams import Counts, Ngrams, count_ngrams, document_frequencies
from curate.text.profiles import profile

SCOPE_FILE = "scope.npz"
MOST_TEXTS = 20_000
OPENING = 1000
"""Characters. The words of a text's opening are enough to tell its language and its subject."""
MARGIN = 0.75
MOST_KNOWN_ASKED = 0.5
_WORDS = Ngrams(words=(1, 1), chars=None, bits=22, segment=True)


class Limits(Record):
    languages: list[str]
    usual_length: int
    shortest: float
    longest: float
    """These three are in characters."""
    least_known: float
    """A text is refused if no more than this share of its distinct words is known."""
    doubtful_known: float
    """Up to this share, the text's language is checked too."""
    least_variety: float = 0
    """In distinct words a character. A text with less repeats a few words, or is padded with signs."""


@dataclass(frozen=True)
class Scope:
    known: Array
    """For each hashed word, 1 if a training text has it."""
    limits: Limits

    @classmethod
    def fit(cls, texts: Sequence[str], langs: Iterable[object]) -> Self:
        sample = as_texts(texts).take(np.arange(0, len(texts), len(texts) // MOST_TEXTS + 1)).arrow()
        counts, lengths = _counted(sample)
        frequencies = document_frequencies(counts, _WORDS.width)
        # A word in two texts is one that each of them would know without itself.
        shares = _known_shares(counts, frequencies > 1)
        rarely, seldom, sometimes = np.quantile(shares, [0.01, 0.03, 0.1]).tolist()
        short, usual, long = np.quantile(lengths, [0.03, 0.5, 0.99]).tolist()
        limits = Limits(
            languages=sorted(main_languages(langs)),
            usual_length=round(usual),
            shortest=min(short, usual / 4),
            longest=4 * long,
            least_known=min(MARGIN * rarely, MOST_KNOWN_ASKED) if seldom else -1,
            doubtful_known=sometimes,
            least_variety=float(np.quantile(_variety(counts, lengths), 0.01)) / 2,
        )
        return cls((frequencies > 0).astype(np.float32), limits)

    def save(self, folder: Path) -> None:
        words = np.flatnonzero(self.known).astype(np.int32)
        np.savez(folder / SCOPE_FILE, words=words, limits=self.limits.model_dump_json())

    @classmethod
    def load(cls, folder: Path) -> Self:
        known = np.zeros(_WORDS.width, np.float32)
        with np.load(folder / SCOPE_FILE) as saved:
            known[saved["words"]] = 1
            return cls(known, Limits.model_validate_json(saved["limits"].item()))

    def reasons(self, texts: Sequence[str]) -> Array:
        """For each text, why it is unlike the training texts, or None."""
        limits, (counts, lengths) = self.limits, _counted(as_texts(texts).arrow())
        shares, reasons = _known_shares(counts, self.known), np.full(len(texts), None)
        usual = f"than the training texts, which have about {limits.usual_length:,} characters"
        reasons[_variety(counts, lengths) < limits.least_variety] = (
            "It has too few different words for its length."
        )
        reasons[lengths < limits.shortest] = f"It is much shorter {usual}."
        reasons[lengths > limits.longest] = f"It is much longer {usual}."
        reasons[shares <= limits.least_known] = "Too few of its words occur in the training texts."
        names = " or ".join(profile(lang).name for lang in limits.languages)
        is_doubtful = (shares < limits.doubtful_known) | (shares == 0)
        for row in np.flatnonzero(is_doubtful).tolist() if limits.languages else ():
            if all(other_language(texts[row], lang) for lang in limits.languages):
                reasons[row] = f"It is in another language: the training texts are in {names}."
        return reasons


def _counted(strings: Any) -> tuple[Counts, Array]:
    openings = pc.utf8_slice_codeunits(strings, 0, OPENING)
    return count_ngrams(openings, _WORDS), pc.utf8_length(strings).to_numpy()


def _known_shares(counts: Counts, known: Array) -> Array:
    shares: Array = counts.held_by(known) / np.maximum(counts.sizes(), 1)
    return shares


def _variety(counts: Counts, lengths: Array) -> Array:
    variety: Array = counts.sizes() / lengths.clip(1, OPENING)
    return variety
