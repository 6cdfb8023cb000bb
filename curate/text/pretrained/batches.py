"""From texts to token ids, and from token ids to batches with little padding. Imports without torch."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from curate.text.normalise import normalise
from curate.text.profiles import GENERIC

if TYPE_CHECKING:
    import torch

Tokens = NDArray[np.int32]
TEXTS_AT_ONCE = 1000


def tokenise(tokenizer: Any, texts: Sequence[str], max_tokens: int) -> list[Tokens]:
    """Each text's token ids, normalised first and cut at `max_tokens`. A `[SEP]` in a text stays text."""
    rows: list[Tokens] = []
    for chunk in chunks(texts, TEXTS_AT_ONCE):
        # A word is at least one token, so later words would be cut anyway.
        openings = [" ".join(text.split(" ", 2 * max_tokens)[: 2 * max_tokens]) for text in chunk]
        encoded = tokenizer(
            [normalise(text, GENERIC.code) for text in openings],
            truncation=True,
            max_length=max_tokens,
            split_special_tokens=True,
            return_attention_mask=False,
            return_token_type_ids=False,
        )
        rows.extend(np.array(ids, np.int32) for ids in encoded["input_ids"])
    return rows


def token_shares(tokenizer: Any, texts: Sequence[str], max_tokens: int) -> dict[str, float]:
    """The share of tokens that the tokenizer does not know, and the share of texts that are cut."""
    rows = tokenise(tokenizer, texts, max_tokens + 1)
    tokens = sum(map(len, rows)) - len(rows) * tokenizer.num_special_tokens_to_add()
    unknown = sum(int((row == tokenizer.unk_token_id).sum()) for row in rows)
    return {
        "unknown_share": unknown / max(tokens, 1),
        "truncated_share": sum(len(row) > max_tokens for row in rows) / max(len(rows), 1),
    }


def chunks(texts: Iterable[str], size: int) -> Iterator[list[str]]:
    remaining = iter(texts)
    while chunk := list(islice(remaining, size)):
        yield chunk


def length_batches(
    lengths: Sequence[int] | NDArray[np.integer[Any]],
    max_tokens: int,
    *,
    padded: bool = True,
    max_rows: int = 1 << 30,
) -> list[NDArray[np.intp]]:
    """Positions in `lengths`, longest first, in batches of at most `max_tokens`, or of one row."""
    sizes = np.maximum(np.asarray(lengths, np.intp), 1)
    order = np.argsort(-sizes, kind="stable")
    ends = np.cumsum(sizes[order])
    batches, start = [], 0
    while start < len(order):
        longest = sizes[order[start]]
        if padded:
            stop = start + max_tokens // longest
        else:
            stop = np.searchsorted(ends, ends[start] - longest + max_tokens, side="right")
        batches.append(order[start : np.clip(stop, start + 1, start + max_rows)])
        start += len(batches[-1])
    return batches


def pad(rows: Sequence[Tokens], pad_id: int) -> "tuple[torch.Tensor, torch.Tensor]":
    """Ids padded on the right, and the mask that is 1 at each real token."""
    import torch

    lengths = np.array([len(row) for row in rows])
    mask = np.arange(max(lengths.max(), 1)) < lengths[:, None]
    ids = np.full(mask.shape, pad_id, np.int64)
    ids[mask] = np.concatenate(rows)
    return torch.from_numpy(ids), torch.from_numpy(mask.astype(np.int64))
