"""The wording of all that annotators read. What a language leaves out is shown in English."""

from typing import Annotated

from pydantic import Field

from curate.schemas.languages import LanguageTable


class FormWording(LanguageTable):
    key = "form"
    digits: Annotated[str, Field(min_length=10, max_length=10)] = "0123456789"
    questions: dict[str, str] = {}
    """By task, and for each label the question about its reason."""
    titles: dict[str, str] = {}
    """How each answer and reason is shown, by the value that is stored."""
    guidelines: dict[str, str] = {}
    """Markdown, by task."""
    messages: dict[str, str] = {}
    """Headings, buttons and messages. A name in braces stands for a value."""
