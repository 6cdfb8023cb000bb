"""How close a rewording is to its original in meaning, by a sentence encoder. Imports without torch."""

from collections.abc import Sequence
from dataclasses import dataclass

from curate.curation.generation.engine import Input
from curate.schemas.errors import CurateError, require_extra
from curate.text.pretrained.checkpoints import fingerprint, located
from curate.text.pretrained.embedding import MULTILINGUAL_MODEL, embed

LEAST_SIMILARITY = 0.75
LEAST_AFTER_REPLACING = 0.9
"""Most words are the same, so a changed meaning costs less similarity."""


@dataclass(frozen=True)
class Similarity:
    """Inputs are (original, rewording)."""

    model: str
    batch_rows: int = 256
    batch_characters: int = 100_000

    @property
    def identity(self) -> str:
        return repr(("similarity", fingerprint(self.model)))

    def __call__(self, batch: Sequence[Input]) -> list[float | None]:
        texts = list(dict.fromkeys(text for pair in batch for text in pair))
        try:
            vectors = dict(zip(texts, embed(texts, self.model), strict=True))
        except CurateError as error:
            raise type(error)(f"{error} It judges drift: `--meaning-model none` does without it.") from error
        return [round(float(vectors[original] @ vectors[rewording]), 3) for original, rewording in batch]


def similarity_for(choice: str) -> Similarity | None:
    """The encoder that `--meaning-model` asks for. None leaves drift to the check of shared words."""
    if choice == "none":
        return None
    require_extra("neural", "Judging drift with a model, which `--meaning-model none` turns off,")
    return Similarity(MULTILINGUAL_MODEL if choice == "auto" else located(choice))
