"""A classifier that needs no training: the class whose hypothesis an inference model finds most entailed."""

import json
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curate.baselines.calibration import softmax
from curate.baselines.model import Model, TrainingData
from curate.baselines.neural.hypotheses import ZeroShotSettings
from curate.console.terminal import progress
from curate.text.pretrained.batches import chunks, token_shares
from curate.text.pretrained.inference import inference_logits, output_named
from curate.text.pretrained.loading import load_tokenizer

HYPOTHESES_FILE = "hypotheses.json"
TEXTS_AT_ONCE = 64


class ZeroShot(Model[ZeroShotSettings]):
    hypotheses: list[str]
    """One for each class."""

    def fit(self, data: TrainingData) -> None:
        self.hypotheses = self.settings.hypotheses_of(data.classes)

    def probabilities(self, texts: Sequence[str]) -> NDArray[np.float64]:
        checkpoint = self.settings.checkpoint
        entailed: list[float] = []
        output = output_named(checkpoint, "entail")
        with progress("Scoring texts", len(texts)) as advance:
            for chunk in chunks(texts, TEXTS_AT_ONCE):
                pairs = list(product(chunk, self.hypotheses))
                entailed.extend(inference_logits(checkpoint, pairs, self.settings.max_tokens)[:, output])
                advance(len(chunk))
        return softmax(np.reshape(entailed, (len(texts), len(self.hypotheses))))

    def diagnostics(self, texts: Sequence[str]) -> dict[str, Any]:
        shares = token_shares(load_tokenizer(self.settings.checkpoint), texts, self.settings.max_tokens)
        return {**shares, "hypotheses": self.hypotheses}

    def save(self, folder: Path) -> None:
        """The inference model is not copied. `predict` loads it by its name."""
        (folder / HYPOTHESES_FILE).write_text(json.dumps(self.hypotheses), "utf-8")

    def load(self, folder: Path) -> None:
        self.hypotheses = json.loads((folder / HYPOTHESES_FILE).read_bytes())
