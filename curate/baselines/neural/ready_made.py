"""A classifier that someone else trained. Which output means which class is never guessed."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from transformers import AutoModelForSequenceClassification

from curate.baselines.model import TrainingData
from curate.baselines.neural.encoder_networks import EncoderNetwork
from curate.baselines.neural.fine_tuning import EncoderModel
from curate.baselines.neural.specs import ReadyMadeSettings
from curate.console.terminal import say
from curate.schemas.errors import UsageError
from curate.text.labels import meaning_of
from curate.text.pretrained.loading import load_config, load_model
from curate.text.tokens import match_key

LABELS_FILE = "labels.json"


class ReadyMade(EncoderModel[ReadyMadeSettings]):
    classes: list[str]
    outputs: list[str]
    """The class of each of the model's outputs. Several can share one."""

    def fit(self, data: TrainingData) -> None:
        self.classes = list(data.classes)
        self.outputs = output_classes(self.settings.checkpoint, self.settings.labels, data.classes)
        model = load_model(self.settings.checkpoint, AutoModelForSequenceClassification)
        self.network = EncoderNetwork(self._encoder(model))

    def probabilities(self, texts: Sequence[str]) -> NDArray[np.float64]:
        membership = np.array(self.outputs)[:, None] == np.array(self.classes)
        summed: NDArray[np.float64] = super().probabilities(texts) @ membership
        return summed

    def diagnostics(self, texts: Sequence[str]) -> dict[str, Any]:
        return {**super().diagnostics(texts), "label_order": self.outputs}

    def save(self, folder: Path) -> None:
        super().save(folder)
        (folder / LABELS_FILE).write_text(
            json.dumps({"classes": self.classes, "outputs": self.outputs}), "utf-8"
        )

    def load(self, folder: Path) -> None:
        super().load(folder)
        labels = json.loads((folder / LABELS_FILE).read_bytes())
        self.classes, self.outputs = labels["classes"], labels["outputs"]


def output_classes(checkpoint: str, given: Sequence[str], classes: Sequence[str]) -> list[str]:
    """The class of each output, from the checkpoint's config alone, without loading its weights."""
    named = [str(name) for _, name in sorted(load_config(checkpoint).id2label.items())]
    if len(named) < 2:
        raise UsageError(f"{checkpoint} gives one score and no classes. Use --model finetune:{checkpoint}.")
    own, found = ([_class_named(name, classes) for name in names] for names in (named, given or named))
    if all(own) and all(found) and len(own) == len(found) and own != found:
        say(
            f"{checkpoint} calls its outputs {', '.join(named)}. `labels` overrules that: {', '.join(given)}."
        )
    if len(found) == len(named) and all(found):
        return found
    if given:
        raise UsageError(
            f"`labels` is {','.join(given)}, but it must name the class of each of the {len(named)} outputs "
            f"of {checkpoint}, in order. The classes are: {', '.join(classes)}."
        )
    raise UsageError(
        f"{checkpoint} calls its outputs {', '.join(named)}, which does not say which class each is. Look "
        f"that up on its model card, then give the classes ({', '.join(classes)}) in the outputs' order: "
        "--set labels=FIRST,SECOND."
    )


def _class_named(name: str, classes: Sequence[str]) -> str:
    """`true` and `false` name no class: they can answer "is it real?" as well as "is it fake?"."""
    known = {match_key(each): each for each in classes}
    return known.get(match_key(name)) or known.get(meaning_of(name) or "", "")
