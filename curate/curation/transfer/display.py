"""What `import`, `export`, `withdraw` and `dropped` print."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from curate.console.terminal import show, show_paragraph, show_table
from curate.console.wording import counted

if TYPE_CHECKING:
    from curate.curation.transfer.dropped import DroppedRows, Withdrawal
    from curate.curation.transfer.exporting import Export
    from curate.curation.transfer.options import ImportResult

_WIDTH = 80


def show_import(result: "ImportResult") -> None:
    for file in result.files:
        columns = [
            field if field == name else f"{field} from {name!r}" for field, name in file.columns.items()
        ]
        show_paragraph(f"{Path(file.path).name}: {counted(file.rows, 'row')}; {', '.join(columns)}.")
    outcomes = {"new": result.added, "updated": result.updated, "already stored": result.unchanged}
    show_paragraph(f"Imported as {result.name}: {_counts(outcomes)} ({_counts(result.labels)}).")
    if result.dropped:
        reasons = ", ".join(f"{counted(rows, 'row')} with {why}" for why, rows in result.dropped.items())
        show_paragraph(f"Not usable: {reasons}. See `curate dropped {shlex.quote(result.name)}`.")
    for note in result.notes:
        show_paragraph(note)
    if result.labels["fake"] and result.labels["authentic"]:
        show("Next: `curate build-splits --balanced`.")
    elif result.labels["fake"] or result.labels["authentic"]:
        show("Next: `curate build-splits --balanced`, once the workspace has both classes.")
    elif all("topic" in file.columns and "label" not in file.columns for file in result.files):
        show_paragraph("Next: `curate build-splits --target topic`, or import again with --label or --all.")
    else:
        show_paragraph(
            "Next: these rows have no label. Import them again with --label or --all, or have them "
            f"labelled with `curate annotate start --from {shlex.quote(result.name)}`."
        )


def show_export(result: "Export") -> None:
    show(f"Wrote {counted(result.rows, 'row')} to {result.path}.")
    for note in result.notes:
        show_paragraph(note)


def show_withdrawal(result: "Withdrawal") -> None:
    if result.withdrawn:
        show(f"Withdrew {counted(result.withdrawn, 'row')} of {result.name}.")
    else:
        show(f"{result.name} was already withdrawn.")
    if result.splits:
        show_paragraph(f"These splits still hold its rows, so build them again: {', '.join(result.splits)}.")
    show_paragraph(
        f"Next: `curate import FILE --as {shlex.quote(result.name)}` with the right file and options."
    )


def show_dropped(result: "DroppedRows", output: Path | None) -> None:
    if not result.total:
        show("No row has been dropped.")
        return
    show_table(("source", "reason", "rows"), (list(count.values()) for count in result.counts))
    if result.rows:
        show_table(
            ("where", "reason", "text"),
            (
                (
                    f"{Path(row['file']).name}, row {row['row']}" if row["file"] else row["url"] or row["id"],
                    row["reason"],
                    " ".join((row["headline"] or row["body"])[:200].split())[:30],
                )
                for row in result.rows
            ),
        )
    if output:
        show(f"Wrote {counted(result.total, 'row')} to {output}.")
    elif result.total > len(result.rows):
        show(f"Shown: {len(result.rows):,} of {result.total:,}. For all of them, add `-o dropped.csv`.")


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
