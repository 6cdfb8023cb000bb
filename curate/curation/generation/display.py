"""What `augment`, `translate` and `summarize` print."""

import os
import shlex
import textwrap

from curate.console.terminal import show, show_table
from curate.schemas.generation import AugmentReport, Example, ModelUsed, SummarizeReport, TranslateReport

WIDTH = 80
SHOWN = 3


def show_augmented(report: AugmentReport) -> None:
    name = shlex.quote(report.name)
    show(f"Kept {report.copies:,} copies of {report.parents:,} training rows ({_listed(report.by_method)}).")
    if report.added_rows:
        show(f"Added {report.added_rows:,} unused real rows for balance.")
    show(f"Training rows of {name}: {_listed(report.train)}.\n")
    _show_reasons("Copies dropped", report.dropped)
    _show_examples(report.examples)
    _show_notes(report.notes, report.models)
    if report.copies:
        show(f"Next: curate evaluate --splits {name}")
        show(f"Or review first: curate annotate start --task paraphrase --from {name}")
    else:
        show("No copy was kept. Check that the model knows the language, or try another.")


def show_translated(report: TranslateReport) -> None:
    labels = f" ({_listed(report.labels)})" if report.labels else ""
    show(f"Translated {report.translated:,} of {report.rows:,} rows as {shlex.quote(report.name)}{labels}.\n")
    _show_reasons("Rows dropped", report.dropped)
    _show_examples(report.examples)
    _show_notes(report.notes, report.models)
    if report.translated:
        show("Next: curate build-splits --balanced")
    else:
        show("No row was kept. Check that the model knows both languages, or try another.")


def show_summarized(report: SummarizeReport) -> None:
    show(f"Summarised {report.summarized:,} texts as {shlex.quote(report.name)}.\n")
    show_table(
        ("Part", "Class", "Rows", "Summarised"),
        [(count.part, count.label, count.rows, count.summarized) for count in report.counts],
    )
    _show_reasons("Rows left out", report.left_out)
    for flagged in report.flagged[:SHOWN]:
        show(textwrap.shorten(f"Flagged {flagged.id}: {flagged.reason}", WIDTH, placeholder="..."))
    if len(report.flagged) > SHOWN:
        show(f"--json lists all {len(report.flagged):,}.")
    _show_notes(report.notes, report.models)
    show(f"Next: curate evaluate --splits {shlex.quote(report.name)}")


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())


def _show_reasons(title: str, reasons: dict[str, int]) -> None:
    if reasons:
        show_table((title, "Count"), reasons.items())


def _show_examples(examples: list[Example]) -> None:
    """Each pair from shortly before its first difference."""
    for example in examples[:SHOWN]:
        same = len(os.path.commonprefix([example.original, example.text]))  # noqa: RUF071
        start = example.original.rfind(" ", 0, max(0, same - 15)) + 1
        for mark, text in (("-", example.original), ("+", example.text)):
            show(textwrap.shorten(f"{mark} {'...' if start else ''}{text[start:]}", WIDTH, placeholder="..."))
        show()


def _show_notes(notes: list[str], models: list[ModelUsed]) -> None:
    for used in models:
        show(f"Model: {used.model}" + (f" ({used.licence})" if used.licence else ""))
    for note in notes:
        show(textwrap.fill(note, WIDTH))
