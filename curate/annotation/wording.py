"""The words that annotators read, in their language."""

from collections import Counter
from collections.abc import Iterable

from curate.schemas.errors import UsageError
from curate.schemas.languages.form import FormWording
from curate.text.language_files import cached, table, tables
from curate.text.profiles import language_code, profile

ENGLISH = "en"
_HOW_TO_ADD = "A [form] table in the workspace's languages/{code}.toml adds it."


@cached
def wording(language: str) -> FormWording:
    english, own = (table(FormWording, code) or FormWording() for code in (ENGLISH, language))
    completed = {name: words | getattr(own, name) for name, words in english if isinstance(words, dict)}
    return own.model_copy(update=completed)


def filled(sentence: str, **values: object) -> str:
    """Unlike `str.format`, this leaves alone the other braces of a team's own wording."""
    for name, value in values.items():
        sentence = sentence.replace(f"{{{name}}}", str(value))
    return sentence


def in_digits(language: str, number: int) -> str:
    return "".join(wording(language).digits[int(digit)] for digit in str(number))


def checked_language(asked: str | None) -> str | None:
    code = asked and language_code(asked)
    if code and table(FormWording, code) is None:
        raise UsageError(
            f"The form has no wording in {profile(code).name}. {_HOW_TO_ADD.format(code=code)} "
            f"Or choose from: {', '.join(tables(FormWording))}."
        )
    return code


def form_language(asked: str | None, of_items: Iterable[str | None]) -> tuple[str, list[str]]:
    """The language that was asked for, or that of most items; and what to tell the lead about it."""
    commonest = [code for code, _ in Counter(filter(None, of_items)).most_common(1)]
    code = checked_language(asked) or next(iter(commonest), ENGLISH)
    if table(FormWording, code):
        return code, []
    return ENGLISH, [
        f"The form is in English, since it has no wording in {profile(code).name}. "
        f"{_HOW_TO_ADD.format(code=code)} --language chooses another language."
    ]
