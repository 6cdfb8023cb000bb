"""Telling the cells that a person corrected in a table from those that only look different."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from curate.console.wording import counted
from curate.curation.transfer.values import FOLLOW_THE_ORIGINAL, Edits
from curate.schemas.labels import AUTHENTIC
from curate.store.history import read_history
from curate.store.workspace import Workspace
from curate.tables.cells import cell_text
from curate.tables.resaved import is_resaved, was_cut

_OUTDATED = "{cells} of {table} with an older value, which was changed in the workspace after the export."
_CUT = "{cells} of {table} that a spreadsheet cut short. To correct so long a text, export .xlsx."
_GENERATED = "{cells} with a generated row's label or topic. Such a row follows its original: correct that."


class EditedTable:
    """Collects the corrections in a table whose rows have this workspace's ids."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        self._workspace, self.name = workspace, name
        self.edits: Edits = {}
        self._not_applied: Counter[str] = Counter()

    def compare(self, stored: Mapping[str, Any], cells: Mapping[str, str | None], changes_seen: str) -> bool:
        """Note what differs from the stored row. `changes_seen` is an export's count of the row's history."""
        for name, cell in cells.items():
            if _same(stored.get(name), cell) or (name == "fake_kind" and self._is_authentic(stored, cells)):
                continue
            if was_cut(cell_text(stored.get(name)), cell or ""):
                self._not_applied[_CUT] += 1
            elif stored["parent_id"] and name in FOLLOW_THE_ORIGINAL:
                self._not_applied[_GENERATED] += 1
            elif changes_seen.isdecimal() and self._was_replaced(stored["id"], name, cell, int(changes_seen)):
                self._not_applied[_OUTDATED] += 1
            else:
                self.edits.setdefault(stored["id"], {})[name] = cell
        return stored["id"] in self.edits

    @property
    def notes(self) -> list[str]:
        return [
            "Not applied: " + sentence.format(cells=counted(count, "cell"), table=self.name)
            for sentence, count in self._not_applied.items()
        ]

    def _is_authentic(self, stored: Mapping[str, Any], cells: Mapping[str, str | None]) -> bool:
        """In the table or in the workspace. Such a row shows no kind of fake, so none can be compared."""
        label = self.edits.get(stored["id"], {}).get("label", stored["label"])
        return AUTHENTIC in (cells.get("label"), label)

    def _was_replaced(self, article_id: str, field: str, cell: str | None, seen: int) -> bool:
        """What this same file changed does not count, so that a cell can be corrected and then put back."""
        return any(
            change.field == field and _same(change.old, cell)
            for change in read_history(self._workspace, [article_id])[seen:]
            if (change.action, change.who) != ("edit", self.name)
        )


def _same(stored: object, cell: str | None) -> bool:
    return stored == cell or is_resaved(cell_text(stored), cell or "")
