"""From a text's tokens to one vector, in the way that the checkpoint was trained for."""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from transformers.utils.hub import cached_file

from curate.schemas.errors import UsageError
from curate.text.pretrained.checkpoints import located
from curate.text.pretrained.encoder import Encoder
from curate.text.pretrained.loading import explained

_ACTIVATIONS = {"Identity": nn.Identity, "Tanh": nn.Tanh}
_MODES = {"pooling_mode_cls_token": "cls", "pooling_mode_mean_tokens": "mean"}


def trained_length(checkpoint: str) -> int | None:
    """The tokens at which sentence-transformers cuts a text for this checkpoint."""
    with explained(checkpoint):
        length: int | None = _settings(checkpoint, "sentence_bert_config.json").get("max_seq_length")
    return length


def _settings(checkpoint: str, name: str, *, required: bool = False) -> Any:
    """One of sentence-transformers' JSON files. A plain encoder has none."""
    found = cached_file(located(checkpoint), name, _raise_exceptions_for_missing_entries=required)
    return json.loads(Path(found).read_bytes()) if found else {}


class Pooled(nn.Module):
    """Follows the modules.json of a sentence-transformers checkpoint. Others get the mean of the tokens."""

    def __init__(self, encoder: Encoder, checkpoint: str) -> None:
        super().__init__()
        self.encoder, self.checkpoint, self.layers = encoder, checkpoint, nn.Sequential()
        self.mode, self.size = "mean", int(encoder.model.config.hidden_size)
        with explained(checkpoint):
            for module in _settings(checkpoint, "modules.json"):
                self._add(module["type"].rpartition(".")[2], module["path"])
        self.layers.to(encoder.device)

    def forward(self, *batch: Tensor) -> Tensor:
        if self.mode == "cls":
            vectors = self.encoder.first_states(*batch).float()
        else:
            states, lengths = self.encoder.states(*batch)
            vectors = states.sum(1, dtype=torch.float32) / lengths[:, None].clamp(min=1)
        return nn.functional.normalize(self.layers(vectors))

    def _add(self, kind: str, folder: str) -> None:
        if kind == "Pooling":
            config = _settings(self.checkpoint, f"{folder}/config.json", required=True)
            flagged = [
                _MODES.get(key, key) for key in config if key.startswith("pooling_mode_") and config[key]
            ]
            self.mode = str(config.get("pooling_mode") or "+".join(flagged))
            self._require(self.mode in _MODES.values(), self.mode)
        elif kind == "Dense":
            config = _settings(self.checkpoint, f"{folder}/config.json", required=True)
            activation = config["activation_function"].rpartition(".")[2]
            self._require(activation in _ACTIVATIONS, activation)
            dense = nn.ModuleDict({"linear": nn.Linear(self.size, config["out_features"], config["bias"])})
            weights = cached_file(located(self.checkpoint), f"{folder}/model.safetensors")
            dense.load_state_dict(load_file(str(weights)))
            self.layers.extend([dense["linear"], _ACTIVATIONS[activation]()])
            self.size = config["out_features"]
        else:
            self._require(kind in ("Transformer", "Normalize"), kind)

    def _require(self, supported: bool, what: str) -> None:
        if not supported:
            raise UsageError(
                f"{self.checkpoint} makes its vectors with {what}, which curate cannot do. "
                "Choose a model that pools by the mean or by the first token."
            )
