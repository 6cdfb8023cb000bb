"""The texts and words of many rows at once."""

from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array

from curate.text.model_text import GivenRules, model_texts
from curate.text.tokens import words

ROWS_A_BATCH = 2500


class WordCounts(NamedTuple):
    vocabulary: NDArray[Any]
    counts: csr_array
    """A row for each text, a column for each word of the vocabulary."""


def model_text_column(rows: pd.DataFrame, rules: GivenRules = None) -> "pd.Series[str]":
    """`model_texts`, a batch at a time, since normalising needs many times the text's size."""
    batches = (rows.iloc[start : start + ROWS_A_BATCH] for start in range(0, len(rows), ROWS_A_BATCH))
    return pd.concat(pd.Series(model_texts(batch, rules), batch.index, "str") for batch in batches)


def count_words(texts: "pd.Series[str]") -> WordCounts:
    """The caseless words of normalised texts. Each distinct run between spaces is tokenised only once."""
    column = pa.chunked_array(pa.array(texts, pa.large_string())).combine_chunks()
    runs = pc.utf8_split_whitespace(column)
    distinct = runs.flatten().dictionary_encode()
    tokens = [words(run.lower()) for run in distinct.dictionary.to_pylist()]
    codes, vocabulary = pd.factorize(np.fromiter(chain.from_iterable(tokens), object))
    runs_of_texts = _counts(distinct.indices.to_numpy(), runs.offsets.to_numpy(), len(tokens))
    words_of_runs = _counts(codes, np.cumsum([0, *map(len, tokens)]), len(vocabulary))
    return WordCounts(vocabulary, runs_of_texts @ words_of_runs)


def _counts(columns: NDArray[Any], starts: NDArray[Any], width: int) -> csr_array:
    return csr_array((np.ones(len(columns), np.int32), columns, starts), shape=(len(starts) - 1, width))
