"""A classifier that someone else trained. Which output means which class is never guessed, and is checked."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.stats import binomtest
from transformers import AutoModelForSequenceClassification

from curate.baselines.corpus import take
from curate.baselines.model import Examples, TrainingData
from curate.baselines.neural.encoder_networks import EncoderNetwork
from curate.baselines.neural.fine_tuning import EncoderModel
from curate.baselines.neural.specs import ReadyMadeSettings
from curate.console.terminal import say
from curate.schemas.errors import UsageError
from curate.text.labels import meaning_of
from curate.text.pretrained.loading import load_config, load_model
from curate.text.tokens import match_key

LABELS_FILE = "labels.json"
CHECKED_ROWS = 100
"""Of each class."""
CLEAR_GAIN = 0.2
"""In accuracy. A model that merely does not suit the rows scores about the same in any order."""


class ReadyMade(EncoderModel[ReadyMadeSettings]):
    classes: list[str]
    outputs: list[str]
    """The class of each of the model's outputs. Several can share one."""

    def fit(self, data: TrainingData) -> None:
        self.classes = list(data.classes)
        self.outputs = output_classes(self.settings.checkpoint, self.settings.labels, data.classes)
        model = load_model(self.settings.checkpoint, AutoModelForSequenceClassification)
        self.network = EncoderNetwork(self._encoder(model))
        if self.settings.check_labels:
            self._check_order(data)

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

    def _check_order(self, data: TrainingData) -> None:
        """Refuse an order of the outputs that labelled rows clearly contradict. No test row is read."""
        known = data.val if len(set(data.val.labels)) == len(data.classes) else data.train
        rows = _equal_classes(known)
        truth, predicted = rows.labels, self.probabilities(rows.texts).argmax(1)
        confusion = np.zeros((len(data.classes),) * 2)
        np.add.at(confusion, (predicted, truth), 1)
        best_reading = linear_sum_assignment(confusion, maximize=True)[1]
        right, better = predicted == truth, best_reading[predicted] == truth
        if better.mean() - right.mean() < CLEAR_GAIN:
            return
        if binomtest(int((better & ~right).sum()), int((better != right).sum())).pvalue < 0.01:
            order = ",".join(self.classes[best_reading[self.classes.index(name)]] for name in self.outputs)
            raise UsageError(
                f"The outputs of {self.settings.checkpoint} seem to be in another order. On {len(rows)} "
                f"labelled rows, its accuracy is {right.mean():.2f} with labels={','.join(self.outputs)}, "
                f"and {better.mean():.2f} with labels={order}. Set that, or check_labels=false."
            )


def _equal_classes(examples: Examples) -> Examples:
    counts = np.bincount(examples.labels)
    shuffled = np.random.default_rng(0).permutation(len(examples))
    by_class = (shuffled[examples.labels[shuffled] == label] for label in range(len(counts)))
    return take(examples, np.concatenate([rows[: min(CHECKED_ROWS, *counts)] for rows in by_class]))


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
