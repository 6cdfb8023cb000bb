"""What `curate propose` is asked, and what it did."""

from typing import Annotated, Self

from pydantic import model_validator

from curate.schemas.articles import Record
from curate.schemas.errors import UsageError
from curate.schemas.options import Option


class ClaimModel(Record):
    """The chat model that words the claims which the rules cannot read."""

    endpoint: Annotated[
        str | None, Option("An OpenAI-compatible server, for the claims that rules cannot read.", "URL")
    ] = None
    model: Annotated[str | None, Option("The name of the model on that server.", "NAME")] = None

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if bool(self.endpoint) != bool(self.model):
            raise UsageError("--endpoint and --model go together. Give both, or neither.")
        return self


class Proposed(Record):
    """One debunk, and the claim that was found in it."""

    id: str
    source: str
    debunk: str
    wording: str
    """Empty if nothing was found."""
    label: str | None
    worded_by: str | None
    is_ready: bool
    """Quoted word for word with a verdict, so nobody has to confirm it."""


class Proposals(Record):
    claims: list[Proposed]
    imports: list[str]
    """The imports whose rows were debunks, and are now claims."""
    waiting: int
    """All proposals of the workspace that a person has yet to confirm."""
    stored: bool
