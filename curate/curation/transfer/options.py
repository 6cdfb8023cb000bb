"""What an import is asked to do, and what imports and corrections did."""

from typing import Annotated, Literal

from pydantic import field_validator

from curate.schemas.articles import Record
from curate.schemas.errors import UsageError
from curate.schemas.history import Action, Change
from curate.schemas.labels import LABELS, Label, SplitPart
from curate.schemas.names import checked_name
from curate.schemas.options import Option
from curate.tables.sources import Encoding
from curate.text.labels import meaning_of
from curate.text.profiles import language_code

NO_COLUMN = "none"
"""In place of a column's name: do not look for such a column."""


def label_word(written: str) -> Label:
    if (meaning := meaning_of(written)) not in LABELS:
        raise UsageError(f"{written!r} is not a label. Use fake or authentic.")
    return meaning


def _column(holding: str) -> Option:
    return Option(f"The column of {holding}.", "COL")


def _values(meaning: str) -> Option:
    return Option(f"A value that means {meaning}. Repeatable.", "VALUE", shell_type=list[str])


class ImportOptions(Record):
    name: Annotated[str, Option("The name of these rows from now on.", "NAME", ("--as",))]
    text: Annotated[str | None, _column("bodies")] = None
    headline: Annotated[str | None, _column("headlines")] = None
    label: Annotated[str | None, _column("labels")] = None
    fake: Annotated[tuple[str, ...], _values("fake, such as 0 or 1")] = ()
    authentic: Annotated[tuple[str, ...], _values("authentic; any other then stays unlabelled")] = ()
    all: Annotated[Label | None, Option("Presume every row fake, or authentic.", "LABEL", shell_type=str)] = (
        None
    )
    topic: Annotated[str | None, _column("topics")] = None
    date: Annotated[str | None, _column("dates of publication")] = None
    outlet: Annotated[str | None, _column("publishers")] = None
    id: Annotated[str | None, _column("ids, by which a corrected file is matched")] = None
    lang: Annotated[str | None, Option("The language. By default, each row's is identified.", "CODE")] = None
    split: Annotated[Literal[SplitPart, "none"] | None, Option("Pin the rows to a split, or to none.")] = None
    no_header: Annotated[bool, Option("The first row is data. A COL is then its number, from 1.")] = False
    encoding: Encoding = None
    replace: Annotated[bool, Option("Drop the rows that the earlier file had and this one lacks.")] = False
    sheet: Annotated[str | None, Option("The sheet of a workbook.", "NAME")] = None
    date_order: Annotated[Literal["day-first", "month-first"] | None, Option("How to read 01/02/2024.")] = (
        None
    )

    @field_validator("all", mode="before")
    @classmethod
    def _label_word(cls, written: object) -> Label | None:
        return None if written is None else label_word(str(written))

    @field_validator("name")
    @classmethod
    def _safe_name(cls, name: str) -> str:
        return checked_name(name, "name of an import")

    @field_validator("lang")
    @classmethod
    def _language_code(cls, lang: str | None) -> str | None:
        return language_code(lang) if lang else None

    @field_validator("fake", "authentic", mode="before")
    @classmethod
    def _one_or_several(cls, values: object) -> tuple[str, ...]:
        if values is None:
            return ()
        return tuple(map(str, values if isinstance(values, list | tuple | set) else [values]))


class ImportedFile(Record):
    path: str
    rows: int
    columns: dict[str, str]
    """For each field, such as `body`, the column that it was read from."""
    is_export: bool = False


class ImportResult(Record):
    name: str
    files: list[ImportedFile]
    rows: int
    """Rows in the files, blank ones aside: the sum of `added`, `updated`, `unchanged` and `dropped`."""
    added: int
    updated: int
    unchanged: int
    dropped: dict[str, int]
    """Rows that cannot be used, by reason."""
    labels: dict[str, int]
    """The usable rows: `fake`, `authentic` and `unlabelled`."""
    languages: dict[str, int]
    """The usable rows whose language was identified from their text, by its code. `und` means not known."""
    notes: list[str]


class Corrected(Record):
    action: Action
    rows: int
    """Rows that changed."""
    unchanged: int
    changes: list[Change]
    notes: list[str]
