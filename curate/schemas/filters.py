"""The one filter of every command that chooses rows."""

from datetime import date
from typing import Annotated

from curate.schemas.articles import Record
from curate.schemas.options import Option


class RowFilter(Record):
    """A row must meet every option that is given, and any one value of each."""

    source: Annotated[list[str], Option("Only rows of this source or import. Repeatable.", "NAME")] = []
    label: Annotated[list[str], Option("Only rows that are fake, authentic or unlabelled.", "LABEL")] = []
    lang: Annotated[list[str], Option("Only rows in this language. Repeatable.", "CODE")] = []
    since: Annotated[
        str | date | None, Option("Only rows published on this day or later.", "DATE", shell_type=str)
    ] = None
    until: Annotated[
        str | date | None, Option("Only rows published on this day or earlier.", "DATE", shell_type=str)
    ] = None
    kind: Annotated[
        list[str], Option("Only this kind of row (article, claim) or kind of fake. Repeatable.", "KIND")
    ] = []
    without_kind: Annotated[
        list[str], Option("Leave out this kind of row or of fake. Repeatable.", "KIND")
    ] = []
    where: Annotated[
        list[str], Option("Only rows with COL=VALUE, or COL!=VALUE, in any column. Repeatable.", "COL=VALUE")
    ] = []

    @property
    def narrows(self) -> bool:
        return any(getattr(self, name) for name in RowFilter.model_fields)
