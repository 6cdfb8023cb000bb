"""What the commands that import, export and correct rows print."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from curate.console.terminal import show, show_paragraph, show_table
from curate.console.wording import counted, shortened, tallied
from curate.curation.transfer.dropped import DroppedRows, Withdrawal
from curate.curation.transfer.options import Corrected, ImportResult
from curate.schemas.labels import LABELS
from curate.store.command_lines import command_line
from curate.store.workspace import Workspace
from curate.text.profiles import GENERIC, profile

if TYPE_CHECKING:
    from curate.curation.transfer.exporting import Export

_LINES_SHOWN = 10
_OUTCOMES = {
    "edit": ("Corrected", "needed no change"),
    "drop": ("Dropped", "had been dropped before"),
    "restore": ("Restored", "did not change"),
}


def show_import(workspace: Workspace, result: ImportResult) -> None:
    for file in result.files[:_LINES_SHOWN]:
        columns = [
            field if field == name else f"{field} from {name!r}" for field, name in file.columns.items()
        ]
        read = "an export, whose rows keep their ids and sources" if file.is_export else ", ".join(columns)
        show_paragraph(f"{Path(file.path).name}: {counted(file.rows, 'row')}; {read}.")
    if (more := len(result.files) - _LINES_SHOWN) > 0:
        show(f"... and {counted(more, 'more file')}. --json lists them all.")
    outcomes = {"new": result.added, "updated": result.updated, "already stored": result.unchanged}
    labels = tallied(result.labels.items())
    show_paragraph(f"Imported as {result.name}: {tallied(outcomes.items())} ({labels}).")
    if result.languages:
        show_paragraph(
            f"Language: {_languages(result.languages)}. If that is wrong, import again with --lang."
        )
    has_export = any(file.is_export for file in result.files)
    if result.dropped:
        sources = [] if has_export else [result.name]
        reasons = ", ".join(f"{counted(rows, 'row')} with {why}" for why, rows in result.dropped.items())
        show_paragraph(f"Not usable: {reasons}. See `{command_line(workspace, 'dropped', *sources)}`.")
    for note in result.notes:
        show_paragraph(note)
    if not any(result.labels[label] for label in LABELS) and not has_export:
        show_paragraph(
            "These rows have no label. If the file has labels, import it again with --label or --all."
        )
    _show_next_step(workspace)


def show_corrected(workspace: Workspace, result: Corrected) -> None:
    from curate.curation.transfer.showing import what_changed

    for change in result.changes[:_LINES_SHOWN]:
        show_paragraph(f"{change.article_id}: {what_changed(change)}.")
    if (more := len(result.changes) - _LINES_SHOWN) > 0:
        show(f"... and {counted(more, 'more change')}. --json lists them all.")
    done, left = _OUTCOMES[result.action]
    summary = f"{done} {counted(result.rows, 'row')}."
    if result.unchanged:
        summary += f" {counted(result.unchanged, 'row')} {left}."
    if result.rows and result.action != "restore":
        summary += f" To undo: `{command_line(workspace, 'restore', '--last')}`."
    for paragraph in (summary, *result.notes):
        show_paragraph(paragraph)
    if result.rows:
        _show_next_step(workspace)


def show_export(result: "Export") -> None:
    show(f"Wrote {counted(result.rows, 'row')} to {result.path}.")
    for note in result.notes:
        show_paragraph(note)


def show_withdrawal(workspace: Workspace, result: Withdrawal) -> None:
    if result.withdrawn:
        show(f"Withdrew {counted(result.withdrawn, 'row')} of {result.name}.")
    else:
        show(f"{result.name} was already withdrawn.")
    if result.splits:
        show_paragraph(f"These splits still hold its rows: {', '.join(result.splits)}.")
    show_paragraph("To bring the rows back, import the right file under the same name.")
    _show_next_step(workspace)


def show_dropped(result: DroppedRows, output: Path | None) -> None:
    if not result.total:
        show("No row has been dropped.")
        return
    show_table(("source", "reason", "rows"), (list(count.values()) for count in result.counts))
    if result.rows:
        show_table(("id", "where", "reason", "text"), map(_dropped_cells, result.rows))
    if output:
        show(f"Wrote {counted(result.total, 'row')} to {output}.")
    elif result.total > len(result.rows):
        show(f"Shown: {len(result.rows):,} of {result.total:,}. For all of them, add `-o dropped.csv`.")


def _dropped_cells(row: dict[str, Any]) -> list[str | None]:
    place = row["row"] and f"{Path(row['file']).name or row['source']}, row {row['row']}"
    why = ": ".join(filter(None, (row["reason"], row["note"])))
    return [row["id"], place or row["url"], why, shortened(row["headline"] or row["body"], 30)]


def _show_next_step(workspace: Workspace) -> None:
    from curate.curation.advice import show_next_step

    show_next_step(workspace)


def _languages(rows: dict[str, int]) -> str:
    names = {code: "not known" if code == GENERIC.code else profile(code).name for code in rows}
    return ", ".join(f"{names[code]} ({count:,})" for code, count in rows.items())
