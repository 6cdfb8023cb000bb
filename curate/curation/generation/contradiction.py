"""Whether a generated text says the opposite of its original, by a natural language inference model.

A sentence encoder cannot tell: "prices rose" and "prices fell" are very close. This imports without torch.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

from curate.curation.generation.checks import shared_words
from curate.curation.generation.engine import Engine, Input
from curate.schemas.errors import CurateError, UsageError, require_extra
from curate.text.pretrained.checkpoints import ONE_BATCH_AT_A_TIME, fingerprint, located
from curate.text.tokens import sentences

INFERENCE_MODEL = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
LEAST_CHANCE = 0.8
"""Of a contradiction. The model gives up to 0.74 to a text that it cannot read, as in an unknown language."""


@dataclass(frozen=True)
class Contradiction:
    """Inputs are (premise, hypothesis). An output is the chance that they contradict each other."""

    model: str
    batch_rows: int = 32
    batch_characters: int = 8_000

    @property
    def identity(self) -> str:
        return repr(("contradiction", fingerprint(self.model)))

    def __call__(self, batch: Sequence[Input]) -> list[float | None]:
        import torch

        from curate.text.pretrained.loading import token_limit

        with ONE_BATCH_AT_A_TIME, torch.inference_mode():
            tokenizer, network, column = _loaded(fingerprint(self.model), self.model)
            pairs = tokenizer(
                [premise for premise, _ in batch],
                [hypothesis for _, hypothesis in batch],
                padding=True,
                truncation=True,
                max_length=token_limit(tokenizer, network.config),
                split_special_tokens=True,
                return_tensors="pt",
            )
            chances = network(**pairs.to(network.device)).logits.softmax(-1)[:, column]
            return [round(chance, 3) for chance in chances.tolist()]

    def found_in(self, engine: Engine, pairs: Iterable[tuple[str, str]]) -> set[tuple[str, str]]:
        """The (original, generated) pairs in which some sentence contradicts the original."""
        asked = {pair: _sentence_pairs(*pair) for pair in pairs}
        inputs = (item for items in asked.values() for item in items)
        chances = engine.run(self, inputs, "Looking for contradictions")
        return {pair for pair, items in asked.items() if any(chances[item] >= LEAST_CHANCE for item in items)}


def contradiction_for(choice: str) -> Contradiction | None:
    """The model that `--contradiction-model` asks for."""
    if choice == "none":
        return None
    require_extra("neural", "Looking for contradictions, which `--contradiction-model none` turns off,")
    return Contradiction(INFERENCE_MODEL if choice == "auto" else located(choice))


def _sentence_pairs(original: str, text: str) -> list[Input]:
    """Each new sentence with the likest of the original's. The model is trained on single sentences."""
    premises = sentences(original)
    return [
        (max(premises, key=partial(shared_words, sentence)), hypothesis)
        for sentence in sentences(text)
        if sentence not in premises
        for hypothesis in dict.fromkeys([sentence, *_clauses(sentence)])
    ]


def _clauses(sentence: str) -> list[str]:
    """The sentence cut between each two numbers. The model misses a swap unless it reads one at a time."""
    tokens = sentence.split()
    numbers = [place for place, token in enumerate(tokens) if any(map(str.isdecimal, token))]
    cuts = [0]
    for number, following in pairwise(numbers):
        between = range(following - 1, number, -1)
        after_commas = [place + 1 for place in (*between, number) if tokens[place][-1] in ",;،؛"]
        # Without a comma, the shortest word is likeliest to be the conjunction.
        cuts.append(
            after_commas[0] if after_commas else min(between, key=lambda place: len(tokens[place]), default=0)
        )
    cuts = sorted(set(cuts))
    return [" ".join(tokens[start:end]) for start, end in pairwise([*cuts, len(tokens)])]


@lru_cache(maxsize=1)
def _loaded(_fingerprint: str, model: str) -> tuple[Any, Any, int]:
    from transformers import AutoModelForSequenceClassification

    from curate.text.pretrained.devices import best_device
    from curate.text.pretrained.loading import load_model, load_tokenizer

    try:
        tokenizer, network = load_tokenizer(model), load_model(model, AutoModelForSequenceClassification)
    except CurateError as error:
        raise type(error)(
            f"{error} It finds contradictions: `--contradiction-model none` does without it."
        ) from error
    for column, name in network.config.id2label.items():
        if name.lower().startswith("contradict"):
            return tokenizer, network.to(best_device()), column
    raise UsageError(f"{model} has no class named contradiction. Name a model trained on MNLI or XNLI.")
