"""Study B's small network and study A's LSTM, Bi-LSTM and Conv-HAN, on a vocabulary of the training rows."""

import json
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_file

from curate.baselines.model import Model, TrainingData
from curate.baselines.neural.network import Network
from curate.baselines.neural.specs import ConvHanSettings, LstmSettings, SmallNetSettings, WordSettings
from curate.baselines.neural.training import History, seeded, train
from curate.baselines.neural.word_networks import (
    FIRST_WORD,
    PADDING,
    UNKNOWN,
    ConvHanNetwork,
    LstmNetwork,
    PresenceNetwork,
)
from curate.text.pretrained.batches import Tokens
from curate.text.pretrained.devices import best_device
from curate.text.tokens import sentences, words

WEIGHTS_FILE = "weights.safetensors"
VOCABULARY_FILE = "vocabulary.json"

WordModelSettings = TypeVar("WordModelSettings", bound=SmallNetSettings | WordSettings)


class WordModel(Model[WordModelSettings]):
    architecture: Callable[[Any, int, int], Network]
    least_count = 2
    """Rarer words stay unknown, so that the unknown word's embedding is trained too."""
    history: History | None = None

    def fit(self, data: TrainingData) -> None:
        counts = Counter(word for text in data.train.texts for word in words(text.casefold()))
        common = counts.most_common(self.settings.vocabulary)
        with seeded(data.seed, self._device()):
            self._build([word for word, count in common if count >= self.least_count], len(data.classes))
            rows, val_rows = ([self._row(text) for text in part.texts] for part in (data.train, data.val))
            self.history = train(self.network, rows, val_rows, data, self.settings)

    def probabilities(self, texts: Sequence[str]) -> NDArray[np.float64]:
        return self.network.predict([self._row(text) for text in texts], self.class_count)

    def diagnostics(self, texts: Sequence[str]) -> dict[str, Any]:
        total = unknown = truncated = 0
        for text in texts:
            ids = self._ids(text)
            total, unknown = total + len(ids), unknown + ids.count(UNKNOWN)
            truncated += self._is_cut(text, len(ids))
        return {
            "unknown_share": unknown / max(total, 1),
            "truncated_share": truncated / max(len(texts), 1),
            "device": self.network.device.type,
            **({"training": asdict(self.history)} if self.history else {}),
        }

    def save(self, folder: Path) -> None:
        weights = {name: weight.cpu() for name, weight in self.network.state_dict().items()}
        save_file(weights, folder / WEIGHTS_FILE)
        content = {"words": list(self.vocabulary), "class_count": self.class_count}
        (folder / VOCABULARY_FILE).write_text(json.dumps(content, ensure_ascii=False), encoding="utf-8")

    def load(self, folder: Path) -> None:
        content = json.loads((folder / VOCABULARY_FILE).read_bytes())
        with seeded(0, self._device()):
            self._build(content["words"], content["class_count"])
        self.network.load_state_dict(load_file(folder / WEIGHTS_FILE))

    def _build(self, known: Sequence[str], class_count: int) -> None:
        self.vocabulary = {word: index for index, word in enumerate(known, FIRST_WORD)}
        self.class_count = class_count
        self.network = self.architecture(self.settings, len(known) + FIRST_WORD, class_count)
        self.network.device = self._device()
        self.network.to(self.network.device)

    def _device(self) -> torch.device:
        return best_device()

    def _ids(self, text: str) -> list[int]:
        return [self.vocabulary.get(word, UNKNOWN) for word in words(text.casefold())]

    def _is_cut(self, text: str, word_count: int) -> bool:
        return bool(np.count_nonzero(self._row(text)) < word_count)

    @abstractmethod
    def _row(self, text: str) -> Tokens: ...


class SmallNet(WordModel[SmallNetSettings]):
    architecture = PresenceNetwork
    least_count = 1

    def _device(self) -> torch.device:
        # A step is too small to repay the trip to a GPU.
        return torch.device("cpu")

    def _row(self, text: str) -> Tokens:
        return np.array(sorted(set(self._ids(text)) - {UNKNOWN}), np.int32)

    def _is_cut(self, text: str, word_count: int) -> bool:
        return False


class Lstm(WordModel[LstmSettings]):
    architecture = LstmNetwork

    def _row(self, text: str) -> Tokens:
        return np.array(self._ids(text)[: self.settings.max_words] or [UNKNOWN], np.int32)


class ConvHan(WordModel[ConvHanSettings]):
    architecture = ConvHanNetwork

    def _row(self, text: str) -> Tokens:
        """[sentence, word]. A long sentence goes on in the next line, so only a text's end is ever cut."""
        width, most = self.settings.sentence_words, self.settings.max_sentences
        lines = [
            ids[start : start + width]
            for ids in map(self._ids, sentences(text))
            for start in range(0, len(ids), width)
        ]
        padded = [line + [PADDING] * (width - len(line)) for line in lines[:most] or [[UNKNOWN]]]
        return np.array(padded, np.int32)
