"""Telling the cells that a person corrected in a table from those that only look different."""

import math
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from curate.console.wording import counted
from curate.curation.transfer.values import FOLLOW_THE_ORIGINAL, Edits
from curate.schemas.history import EXTRA
from curate.store.history import read_history
from curate.store.workspace import Workspace
from curate.tables.cells import cell_text, unguarded
from curate.text.dates import parse_date

_DIGITS_THAT_EXCEL_SHOWS = 1e-5


@dataclass
class EditedTable:
    """Collects the corrections in a table whose rows have this workspace's ids."""

    workspace: Workspace
    name: str
    edits: Edits = field(default_factory=dict)
    _outdated: int = 0
    _generated: int = 0

    def compare(self, stored: Mapping[str, Any], cells: Mapping[str, str | None], changes_seen: str) -> bool:
        """Note what differs from the stored row. `changes_seen` is an export's count of the row's history."""
        differing = {name: cell for name, cell in cells.items() if not _same(name, stored.get(name), cell)}
        if stored["parent_id"] and differing.keys() & FOLLOW_THE_ORIGINAL:
            self._generated += 1
            differing = {name: cell for name, cell in differing.items() if name not in FOLLOW_THE_ORIGINAL}
        if differing and changes_seen.isdecimal():
            replaced = self._replaced_since(stored["id"], int(changes_seen))
            outdated = [
                name
                for name, cell in differing.items()
                if any(_same(name, old, cell) for old in replaced[name])
            ]
            self._outdated += len(outdated)
            differing = {name: cell for name, cell in differing.items() if name not in outdated}
        if differing:
            self.edits[stored["id"]] = differing
        return bool(differing)

    @property
    def notes(self) -> list[str]:
        notes = []
        if self._outdated:
            notes.append(
                f"Not applied: {counted(self._outdated, 'cell')} of {self.name} with an older value, which "
                "was changed in the workspace after the export."
            )
        if self._generated:
            notes.append(
                f"Not applied: the label or topic of {counted(self._generated, 'generated row')}. Such a row "
                "follows its original, so correct that one."
            )
        return notes

    def _replaced_since(self, article_id: str, seen: int) -> dict[str, list[str | None]]:
        """What this same file changed does not count, so that a cell can be corrected and then put back."""
        replaced = defaultdict(list)
        for change in read_history(self.workspace, [article_id])[seen:]:
            if (change.action, change.who) != ("edit", self.name):
                replaced[change.field].append(change.old)
        return replaced


def _same(name: str, stored: object, cell: str | None) -> bool:
    """A spreadsheet saves line ends, numbers and dates in its own way, though nobody touched them."""
    if stored == cell or (cell and stored == unguarded(cell)):
        return True
    before, after = (
        cell_text(value).replace("\r\n", "\n").replace("\r", "\n").strip() for value in (stored, cell)
    )
    if before == after or not (name.startswith(EXTRA) or name in ("rating", "topic")):
        return before == after
    with suppress(ValueError):
        is_rounded = "e+" in after.lower()
        return math.isclose(
            float(before), float(after), rel_tol=_DIGITS_THAT_EXCEL_SHOWS if is_rounded else 1e-9
        )
    if after in ("TRUE", "FALSE"):
        return before.upper() == after
    is_short = max(len(before), len(after)) < len("2024-03-15T10:20:30.123456+06:00 ")
    return is_short and bool(_days(before) & _days(after))


def _days(written: str) -> set[date | None]:
    return {parse_date(written, day_first=order) for order in (True, False)} - {None}
