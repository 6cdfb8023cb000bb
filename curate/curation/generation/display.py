"""What `augment`, `translate` and `summarize` print."""

import os
from collections.abc import Callable

from curate.console.terminal import show, show_paragraph, show_table
from curate.console.wording import shortened, tallied
from curate.schemas import left_out, reasons
from curate.schemas.generation import AugmentReport, ModelUsed, SummarizeReport, TranslateReport
from curate.store.command_lines import command_line
from curate.store.workspace import Workspace

WIDTH = 76
SHOWN = 3


def show_augmented(workspace: Workspace, report: AugmentReport) -> None:
    name = report.name
    methods = f" ({tallied(report.by_method.items())})" if report.copies else ""
    show(f"Kept {report.copies:,} rewordings of {report.parents:,} training rows{methods}.")
    if report.added_rows:
        show(f"Added {report.added_rows:,} unused real rows for balance.")
    show(f"Training rows of {name}: {tallied(report.train.items())}.\n")
    _show_outcome("Rewordings dropped", report)
    if report.copies:
        show("Next: " + command_line(workspace, "evaluate", "--splits", name))
        show(
            "Or review first: "
            + command_line(workspace, "annotate", "start", "--task", "paraphrase", "--from", name)
        )
    else:
        show("No rewording was kept. Check that the model knows the language, or try another.")


def show_translated(workspace: Workspace, report: TranslateReport) -> None:
    labels = f" ({tallied(report.labels.items())})" if report.labels else ""
    show(f"Translated {report.translated:,} of {report.rows:,} rows as {report.name}{labels}.\n")
    _show_outcome("Rows dropped", report)
    if report.translated:
        show("Next: " + command_line(workspace, "build-splits", "--balanced"))
    else:
        show("No row was kept. Check that the model knows both languages, or try another.")


def show_summarized(workspace: Workspace, report: SummarizeReport) -> None:
    show(f"Summarised {report.summarized:,} texts as {report.name}.\n")
    show_table(
        ("Part", "Class", "Rows", "Summarised"),
        [(count.part, count.label, count.rows, count.summarized) for count in report.counts],
    )
    _show_reasons("Rows left out", report.left_out, left_out.explain)
    for flagged in report.flagged[:SHOWN]:
        show(shortened(f"Flagged {flagged.id}: {flagged.reason}", WIDTH))
    if len(report.flagged) > SHOWN:
        show(f"--json lists all {len(report.flagged):,}.")
    _show_notes(report.notes, report.models)
    show("Next: " + command_line(workspace, "evaluate", "--splits", report.name))


def _show_reasons(title: str, counts: dict[str, int], explain: Callable[[str], str]) -> None:
    if counts:
        show_table((title, "Count"), [(explain(code), count) for code, count in counts.items()])


def _show_outcome(title: str, report: AugmentReport | TranslateReport) -> None:
    """Each example is shown from shortly before its first difference."""
    _show_reasons(title, report.dropped, reasons.explain)
    for example in report.examples[:SHOWN]:
        same = len(os.path.commonprefix([example.original, example.text]))  # noqa: RUF071
        start = example.original.rfind(" ", 0, max(0, same - 15)) + 1
        for mark, text in (("-", example.original), ("+", example.text)):
            show(shortened(f"{mark} {'...' if start else ''}{text[start:]}", WIDTH))
        show()
    _show_notes(report.notes, report.models)


def _show_notes(notes: list[str], models: list[ModelUsed]) -> None:
    for used in models:
        show(f"Model: {used.model}" + (f" ({used.licence})" if used.licence else ""))
    for note in notes:
        show_paragraph(note)
