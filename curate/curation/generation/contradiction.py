"""Whether a generated text says the opposite of its original, by a natural language inference model.

A sentence encoder cannot tell: "prices rose" and "prices fell" are very close. This imports without torch.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from curate.curation.generation.checks import shared_words
from curate.curation.generation.engine import Engine, Input
from curate.schemas.errors import CurateError, require_extra
from curate.text.pretrained.checkpoints import fingerprint, located
from curate.text.pretrained.inference import INFERENCE_MODEL, inference_logits, output_named
from curate.text.tokens import sentences

LEAST_CHANCE = 0.8
"""Of a contradiction. The model gives up to 0.74 to a text that it cannot read, as in an unknown language."""


@dataclass(frozen=True)
class Contradiction:
    """Inputs are (premise, hypothesis). An output is the chance that they contradict each other."""

    model: str
    batch_rows: int = 128
    batch_characters: int = 40_000

    @property
    def identity(self) -> str:
        return repr(("contradiction", fingerprint(self.model)))

    def __call__(self, batch: Sequence[Input]) -> list[float | None]:
        try:
            logits = inference_logits(self.model, batch)
            column = output_named(self.model, "contradict")
        except CurateError as error:
            raise type(error)(
                f"{error} It finds contradictions: `--contradiction-model none` does without it."
            ) from error
        odds = np.exp(logits - logits.max(1, keepdims=True))
        return [round(chance, 3) for chance in (odds[:, column] / odds.sum(1)).tolist()]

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
