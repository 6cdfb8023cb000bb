"""Networks that learn their word embeddings from the data. A text's result never depends on its padding."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from curate.baselines.neural.network import Network
from curate.baselines.neural.specs import ConvHanSettings, LstmSettings, SmallNetSettings, WordSettings
from curate.text.pretrained.batches import Tokens, pad

PADDING, UNKNOWN, FIRST_WORD = 0, 1, 2


class PresenceNetwork(Network):
    """A dense layer on a vector of which words occur, computed as the sum of those words' rows."""

    packs = True

    def __init__(self, settings: SmallNetSettings, words: int, class_count: int) -> None:
        super().__init__()
        self.hidden = nn.EmbeddingBag(words, settings.units, mode="sum")
        nn.init.xavier_uniform_(self.hidden.weight)
        self.bias = nn.Parameter(torch.zeros(settings.units))
        self.output = _output_layer(settings.units, settings.dropout, class_count)

    def batch(self, rows: Sequence[Tokens]) -> tuple[Tensor, ...]:
        starts = np.cumsum([0, *map(len, rows[:-1])], dtype=np.int32)
        return torch.from_numpy(np.concatenate(rows)), torch.from_numpy(starts)

    def forward(self, ids: Tensor, starts: Tensor) -> Tensor:
        logits: Tensor = self.output((self.hidden(ids, starts) + self.bias).relu())
        return logits


class LstmNetwork(Network):
    """An LSTM in one or both directions, and the maximum of each unit over the text."""

    def __init__(self, settings: LstmSettings, words: int, class_count: int) -> None:
        super().__init__()
        self.embedding = _embedding_layer(words, settings)
        self.lstm = _Recurrent(nn.LSTM, settings.embedding_size, settings.units, settings.bidirectional)
        self.output = _output_layer(self.lstm.size, settings.dropout, class_count)

    def batch(self, rows: Sequence[Tokens]) -> tuple[Tensor, ...]:
        return pad(rows, PADDING)[:1]

    def forward(self, ids: Tensor) -> Tensor:
        real = ids != PADDING
        states = self.lstm(self.embedding(ids), real)
        logits: Tensor = self.output(states.masked_fill(~real[..., None], -1).max(1).values)
        return logits


class ConvHanNetwork(Network):
    """A convolution over words, then a Bi-GRU with attention over each sentence and over the sentences."""

    def __init__(self, settings: ConvHanSettings, words: int, class_count: int) -> None:
        super().__init__()
        self.embedding = _embedding_layer(words, settings)
        self.convolution = nn.Conv1d(settings.embedding_size, settings.filters, 3, padding=1)
        self.over_words = _Attentive(settings.filters, settings.units)
        self.over_sentences = _Attentive(2 * settings.units, settings.units)
        self.output = _output_layer(2 * settings.units, settings.dropout, class_count)

    def batch(self, rows: Sequence[Tokens]) -> tuple[Tensor, ...]:
        """All the texts' sentences, and which places of [text, sentence] they fill."""
        ids = np.concatenate(rows)
        filled = pad([row[:, 0] for row in rows], PADDING)[1].bool()
        return torch.from_numpy(ids[:, : (ids != PADDING).sum(1).max()]).long(), filled

    def forward(self, ids: Tensor, filled: Tensor) -> Tensor:
        features = self.convolution(self.embedding(ids).mT).mT.relu()
        sentences = self.over_words(features, ids != PADDING)
        texts = sentences.new_zeros(*filled.shape, sentences.shape[1])
        texts[filled] = sentences
        logits: Tensor = self.output(self.over_sentences(texts, filled))
        return logits


class _Recurrent(nn.Module):
    """The backward direction reads each row reversed within its length: packed sequences are far slower."""

    def __init__(self, kind: type[nn.LSTM | nn.GRU], inputs: int, units: int, bidirectional: bool) -> None:
        super().__init__()
        self.forwards = kind(inputs, units, batch_first=True)
        self.backwards = kind(inputs, units, batch_first=True) if bidirectional else None
        self.size = units * (2 if bidirectional else 1)

    def forward(self, inputs: Tensor, real: Tensor) -> Tensor:
        states: Tensor = self.forwards(inputs)[0]
        if self.backwards is None:
            return states
        count, width = real.shape
        steps = (real.sum(1, keepdim=True) - 1 - torch.arange(width, device=real.device)) % width
        mirror = (steps + width * torch.arange(count, device=real.device)[:, None]).flatten()

        def mirrored(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirror).view(values.shape)

        return torch.cat([states, mirrored(self.backwards(mirrored(inputs))[0])], 2)


class _Attentive(nn.Module):
    def __init__(self, inputs: int, units: int) -> None:
        super().__init__()
        self.gru = _Recurrent(nn.GRU, inputs, units, bidirectional=True)
        self.score = nn.Sequential(nn.Linear(2 * units, units), nn.Tanh(), nn.Linear(units, 1, bias=False))

    def forward(self, inputs: Tensor, real: Tensor) -> Tensor:
        states = self.gru(inputs, real)
        weights = self.score(states).masked_fill(~real[..., None], -torch.inf).softmax(1)
        summary: Tensor = (weights * states).sum(1)
        return summary


def _embedding_layer(words: int, settings: WordSettings) -> nn.Module:
    table = nn.Embedding(words, settings.embedding_size, padding_idx=PADDING)
    # Rows that start at torch's scale of 1 would drown what a small data set can teach them.
    table.weight.detach().mul_(0.05)
    return table


def _output_layer(size: int, dropout: float, class_count: int) -> nn.Module:
    return nn.Sequential(nn.Dropout(dropout), nn.Linear(size, class_count))
