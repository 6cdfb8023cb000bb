"""Fine-tuned encoders. What is saved is a transformers checkpoint in safetensors, with its tokenizer."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file, save_model
from transformers import AutoModelForSequenceClassification

from curate.baselines.model import Model, TrainingData
from curate.baselines.neural.encoder_networks import ConvolutionNetwork, EncoderNetwork
from curate.baselines.neural.frozen import frozen_below
from curate.baselines.neural.specs import (
    ConvolutionSettings,
    FineTuningSettings,
    Precision,
    ReadyMadeSettings,
)
from curate.baselines.neural.training import History, seeded, train
from curate.baselines.neural.used_rows import only_used_rows
from curate.schemas.errors import UsageError
from curate.text.pretrained.batches import Tokens, token_shares, tokenise
from curate.text.pretrained.devices import best_device, compute_dtype
from curate.text.pretrained.encoder import Encoder
from curate.text.pretrained.loading import load_config, load_model, load_tokenizer, quiet

ENCODER_FOLDER = "encoder"
HEAD_FILE = "head.safetensors"
DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}

EncoderSettings = TypeVar("EncoderSettings", bound=FineTuningSettings | ReadyMadeSettings)
TunedSettings = TypeVar("TunedSettings", bound=FineTuningSettings)


class EncoderModel(Model[EncoderSettings]):
    network: EncoderNetwork

    def probabilities(self, texts: Sequence[str]) -> NDArray[np.float64]:
        encoder = self.network.encoder
        with encoder.rounded():
            return self.network.predict(self._tokens(texts), encoder.model.config.num_labels)

    def diagnostics(self, texts: Sequence[str]) -> dict[str, Any]:
        encoder = self.network.encoder
        return {
            **token_shares(encoder.tokenizer, texts, encoder.max_tokens),
            "device": encoder.device.type,
            "precision": str(encoder.dtype).removeprefix("torch."),
        }

    def save(self, folder: Path) -> None:
        with quiet():
            self.network.encoder.model.save_pretrained(folder / ENCODER_FOLDER)
            self.network.encoder.tokenizer.save_pretrained(folder / ENCODER_FOLDER)

    def load(self, folder: Path) -> None:
        saved = str(folder.resolve() / ENCODER_FOLDER)
        self.network = EncoderNetwork(self._encoder(load_model(saved, AutoModelForSequenceClassification)))

    def _encoder(self, model: Any) -> Encoder:
        device = best_device()
        dtype = _chosen_dtype(self.settings.precision, device)
        return Encoder(model, load_tokenizer(model.name_or_path), self.settings.max_tokens, device, dtype)

    def _tokens(self, texts: Sequence[str]) -> list[Tokens]:
        return tokenise(self.network.encoder.tokenizer, texts, self.network.encoder.max_tokens)


class FineTuned(EncoderModel[TunedSettings]):
    history: History | None = None

    def fit(self, data: TrainingData) -> None:
        with seeded(data.seed, best_device()):
            self.network = self._untrained(data.classes)
            rows, count = [*self._tokens(data.train.texts), *self._tokens(data.val.texts)], len(data.train)
            if top_layers := self.settings.top_layers:
                with frozen_below(self.network, top_layers, rows, data.checkpoints) as read:
                    self.history = train(self.network, read[:count], read[count:], data, self.settings)
            else:
                encoder = self.network.encoder
                with only_used_rows(encoder.model, rows[:count], encoder.tokenizer.pad_token_id):
                    self.history = train(self.network, rows[:count], rows[count:], data, self.settings)

    def diagnostics(self, texts: Sequence[str]) -> dict[str, Any]:
        return super().diagnostics(texts) | ({"training": asdict(self.history)} if self.history else {})

    def _untrained(self, classes: Sequence[str]) -> EncoderNetwork:
        model = load_model(
            self.settings.checkpoint,
            AutoModelForSequenceClassification,
            new_head=True,
            problem_type="single_label_classification",
            **self._config(classes),
        )
        # A checkpoint that is a classifier already may have its labels in another order.
        layers = [layer for layer in model.modules() if isinstance(layer, torch.nn.Linear)]
        encoder_layers = set(model.base_model.modules())
        for output in [layer for layer in layers if layer not in encoder_layers][-1:]:
            for weight in output.parameters():
                torch.nn.init.normal_(weight, std=0.02 if weight.dim() > 1 else 0.0)
        return EncoderNetwork(self._encoder(model))

    def _config(self, classes: Sequence[str]) -> dict[str, Any]:
        config: dict[str, Any] = {
            "id2label": dict(enumerate(classes)),
            "label2id": {name: index for index, name in enumerate(classes)},
        }
        if 0 < self.settings.layers < load_config(self.settings.checkpoint).num_hidden_layers:
            config["num_hidden_layers"] = self.settings.layers
        return config


class Convolved(FineTuned[ConvolutionSettings]):
    network: ConvolutionNetwork

    def save(self, folder: Path) -> None:
        super().save(folder)
        save_model(self.network.head, str(folder / HEAD_FILE))

    def load(self, folder: Path) -> None:
        self.network = self._with_head(load_model(str(folder.resolve() / ENCODER_FOLDER)))
        self.network.head.load_state_dict(load_file(folder / HEAD_FILE))

    def _untrained(self, classes: Sequence[str]) -> ConvolutionNetwork:
        return self._with_head(load_model(self.settings.checkpoint, **self._config(classes)))

    def _with_head(self, model: Any) -> ConvolutionNetwork:
        return ConvolutionNetwork(self._encoder(model), self.settings, model.config.num_labels)


def _chosen_dtype(precision: Precision, device: torch.device) -> torch.dtype:
    if precision == "fp16" and device.type != "cuda":
        raise UsageError("precision=fp16 needs a CUDA GPU. Use auto, bf16 or fp32.")
    if precision != "auto":
        return DTYPES[precision]
    dtype = compute_dtype(device)
    # A T4 or V100 lacks bfloat16, but multiplies float16 several times faster than float32.
    if dtype == torch.float32 and device.type == "cuda" and torch.cuda.get_device_capability() >= (7, 0):
        return torch.float16
    return dtype
