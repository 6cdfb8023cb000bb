"""What the zero-shot classifier says of each class. This module imports without torch."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from pydantic import Field, field_validator

from curate.baselines.model import Settings
from curate.schemas.errors import UsageError
from curate.text.pretrained.inference import INFERENCE_MODEL

LABEL_HYPOTHESES = {"authentic": "This is a serious news report.", "fake": "This is fake news."}
TEMPLATE = "This text is about {}."


class ZeroShotSettings(Settings):
    checkpoint: Annotated[str, Field(min_length=1)] = INFERENCE_MODEL
    hypotheses: str = ""
    """`CLASS: SENTENCE | CLASS: SENTENCE`. A recipe or a program can give a mapping."""
    template: str = TEMPLATE
    """For a class with no hypothesis. Its name takes the place of `{}`."""
    max_tokens: Annotated[int, Field(ge=32)] = 256
    """Of a text and a hypothesis together."""

    @field_validator("hypotheses", mode="before")
    @classmethod
    def _as_typed(cls, given: object) -> object:
        if isinstance(given, Mapping):
            return " | ".join(f"{name}: {sentence}" for name, sentence in given.items())
        return given

    @field_validator("hypotheses")
    @classmethod
    def _well_formed(cls, written: str) -> str:
        if not all(_by_class(written).values()):
            raise ValueError("write CLASS: SENTENCE for each class, with | between them")
        return written

    @field_validator("template")
    @classmethod
    def _has_a_gap(cls, template: str) -> str:
        if "{}" not in template:
            raise ValueError("write {} where the name of the class goes")
        return template

    def hypotheses_of(self, classes: Sequence[str]) -> list[str]:
        given = _by_class(self.hypotheses)
        if unknown := given.keys() - set(classes):
            raise UsageError(
                f"`hypotheses` names {min(unknown)!r}, which is no class. Choose from: {', '.join(classes)}."
            )
        if self.template == TEMPLATE and set(classes) == set(LABEL_HYPOTHESES):
            given = LABEL_HYPOTHESES | given
        if unnamed := [name for name in classes if name not in given and not any(map(str.isalpha, name))]:
            raise UsageError(
                f"The name of the class {unnamed[0]!r} tells a zero-shot model nothing. Describe each class: "
                f'--set hypotheses="{unnamed[0]}: SENTENCE | ...".'
            )
        return [given.get(name) or self.template.replace("{}", name.replace("_", " ")) for name in classes]


def _by_class(written: str) -> dict[str, str]:
    parts = (part.partition(":") for part in written.split("|") if part.strip())
    return {name.strip(): sentence.strip() for name, _, sentence in parts}
