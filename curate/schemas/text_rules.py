"""The rules by which the model's text is made."""

from typing import Literal

from pydantic import ConfigDict

from curate.schemas.articles import Record


class TextRules(Record):
    """How the model's text is made from a headline and a body."""

    model_config = ConfigDict(extra="ignore")

    field: Literal["full", "headline"] = "full"
    drop_questions: bool = False
    boilerplate: list[str] = []
    """Lines, and first or last sentences, that are taken out."""
    openings: list[str] = []
    """Bylines that run into the first sentence."""
    names: list[str] = []
    domains: list[str] = []
