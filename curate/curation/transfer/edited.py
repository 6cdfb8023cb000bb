"""Telling the cells that a person corrected in a table from those that only look different."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from curate.console.wording import counted
from curate.curation.transfer.values import FOLLOW_THE_ORIGINAL, Edits
from curate.store.history import read_history
from curate.store.workspace import Workspace
from curate.tables.cells import cell_text
from curate.tables.resaved import is_resaved, was_cut


@dataclass
class EditedTable:
    """Collects the corrections in a table whose rows have this workspace's ids."""

    workspace: Workspace
    name: str
    edits: Edits = field(default_factory=dict)
    _outdated: int = 0
    _generated: int = 0
    _cut: int = 0

    def compare(self, stored: Mapping[str, Any], cells: Mapping[str, str | None], changes_seen: str) -> bool:
        """Note what differs from the stored row. `changes_seen` is an export's count of the row's history."""
        differing = {name: cell for name, cell in cells.items() if not _same(stored.get(name), cell)}
        cut = [name for name, cell in differing.items() if was_cut(cell_text(stored.get(name)), cell or "")]
        self._cut += len(cut)
        differing = {name: cell for name, cell in differing.items() if name not in cut}
        if stored["parent_id"] and differing.keys() & FOLLOW_THE_ORIGINAL:
            self._generated += 1
            differing = {name: cell for name, cell in differing.items() if name not in FOLLOW_THE_ORIGINAL}
        if differing and changes_seen.isdecimal():
            replaced = self._replaced_since(stored["id"], int(changes_seen))
            outdated = [
                name for name, cell in differing.items() if any(_same(old, cell) for old in replaced[name])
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
        if self._cut:
            notes.append(
                f"Not applied: {counted(self._cut, 'cell')} of {self.name} that a spreadsheet cut short. To "
                "correct so long a text, export .xlsx."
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


def _same(stored: object, cell: str | None) -> bool:
    return stored == cell or is_resaved(cell_text(stored), cell or "")
