"""The checked claim that a text repeats. A fact-checker's verdict is worth more than a model's guess.

`search` ranks rows for one text at a time. This answers yes or no, for thousands of texts a second.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from curate.curation.dedup.opposites import contradict
from curate.schemas.evaluation import CHECKED, CheckedClaim
from curate.store.searched_rows import read_checked_claims
from curate.store.workspace import Workspace
from curate.text.model_text import LONGEST_CLAIM
from curate.text.ngrams import Ngrams, Weights, count_ngrams, document_frequencies
from curate.text.packed import normalise_many, words_many
from curate.text.tokens import match_key, sentences

LEAST_COVERAGE = 0.7
"""The share of a claim's runs of characters, weighted by their rarity, that the text must have."""
LEAST_COVERAGE_IF_SHORT, SHORT = 0.6, 1.5
"""Less is enough in a text that is at most `SHORT` times as long as the claim, as it says little else."""
FEWEST_WORDS = 4
COMMON_SHARE, COMMON_COUNT = 0.02, 20
"""A run that this share of the claims has, and at least this many, is ignored."""
CAUTION = "The text differs from the claim in a negation or a number, so the verdict may not hold for it."
_RUNS = Ngrams(words=None, chars=(4, 4), min_df=1, tf="binary", bits=22)
_TEXTS_A_PRODUCT = 500


class CheckedClaims:
    def __init__(self, claims: pd.DataFrame, wordings: list[str]) -> None:
        self._claims, self._lengths = claims, claims["claim"].str.len().to_numpy()
        counts = count_ngrams(wordings, _RUNS)
        self._weights = Weights.fit(document_frequencies(counts, _RUNS.width), len(counts), _RUNS)
        most = max(COMMON_COUNT, COMMON_SHARE * len(claims))
        self._weights.idf[self._weights.idf < np.log((1 + len(claims)) / (1 + most)) + 1] = 0
        self._shares = self._weights.matrix(counts).power(2).T.tocsr()

    def matches(self, texts: pd.DataFrame) -> pd.DataFrame:
        """For rows with `headline` and `body`, the claim that the opening repeats, if there is one."""
        openings = (texts["headline"] + "\n" + texts["body"].str[:LONGEST_CLAIM]).tolist()
        present = self._weights.matrix(count_ngrams(_plain(openings), _RUNS)).sign()
        found, lengths = np.full(len(texts), -1), np.array([len(opening) for opening in openings])
        for start in range(0, len(texts), _TEXTS_A_PRODUCT):
            coverage = (present[start : start + _TEXTS_A_PRODUCT] @ self._shares).tocoo()
            near = np.flatnonzero(coverage.data >= LEAST_COVERAGE_IF_SHORT)
            is_short = lengths[start + coverage.row[near]] <= SHORT * self._lengths[coverage.col[near]]
            enough = near[is_short | (coverage.data[near] >= LEAST_COVERAGE)]
            best_last = enough[np.argsort(coverage.data[enough], kind="stable")]
            found[start + coverage.row[best_last]] = coverage.col[best_last]
        matched = self._claims.reindex(found).set_axis(texts.index)
        cautions = [
            _caution(opening, claim) if place >= 0 else None
            for opening, claim, place in zip(openings, matched["claim"].tolist(), found, strict=True)
        ]
        return matched.assign(caution=pd.array(cautions, "str")).add_prefix(CHECKED)


def load_checked_claims(workspace: Workspace) -> CheckedClaims | None:
    stored = [field for field in CheckedClaim.model_fields if field != "caution"]
    claims = pd.DataFrame(read_checked_claims(workspace, LONGEST_CLAIM), columns=stored, dtype="str")
    wordings = _plain(claims["claim"].tolist())
    kept = [row for row, wording in enumerate(wordings) if len(wording.split()) >= FEWEST_WORDS]
    if not kept:
        return None
    return CheckedClaims(claims.iloc[kept].reset_index(drop=True), [wordings[row] for row in kept])


def _caution(opening: str, claim: str) -> str | None:
    """Of a long opening, only the sentence that is most like the claim is compared with it."""
    if len(opening) > SHORT * len(claim):
        own = set(match_key(claim).split())
        opening = max(sentences(opening), key=lambda each: len(own.intersection(match_key(each).split())))
    return CAUTION if contradict(opening, claim, None) else None


def _plain(texts: Sequence[str]) -> list[str]:
    return [" ".join(words) for words in words_many(normalise_many(texts))]
