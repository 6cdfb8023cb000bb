"""An audit in the terminal."""

import textwrap

from curate.console.terminal import show
from curate.schemas.audit import Audit, Check
from curate.store.audits import read_openings
from curate.store.workspace import Workspace

_WIDTH = 79
_INDENT = " " * 6
_MAIN_FINDINGS = 3
_EXAMPLES, _ROWS = 3, 20


def show_audit(result: Audit) -> None:
    scope = f"the splits {result.splits!r}" if result.splits else "all labelled rows"
    classes = ", ".join(f"{number:,} {label}" for label, number in result.labels.items())
    _paragraph(f"Audit of {scope}: {classes}. {result.sampling_note}", indent="")
    show()
    for check in result.findings:
        _show_check(check, _EXAMPLES)
    passed = [check for check in result.checks if check.severity == "ok"]
    for heading, measured in (("ok", True), ("n/a", False)):
        if names := [check.name for check in passed if (check.score is not None) == measured]:
            _paragraph(", ".join(names), heading)
    show()
    splits = f" --splits {_quoted(result.splits)}" if result.splits else ""
    show(f"To see a check's rows: curate audit{splits} --check NAME")


def show_checks(workspace: Workspace, result: Audit) -> None:
    """Each check in full, with its first rows."""
    for check in result.checks:
        _show_check(check, len(check.examples))
        first = check.rows[:_ROWS]
        openings = read_openings(workspace, [row.id for row in first]).set_index("id")["text"]
        for row in first:
            _paragraph(f"{row.id}  {row.detail}")
            show(f"{_INDENT}  {textwrap.shorten(openings.get(row.id, ''), 70, placeholder='...')}")
        if check.flagged > len(first):
            show(f"{_INDENT}... and {check.flagged - len(first):,} more. Add `-o rows.xlsx` to get them all.")
        if first:
            show()
    if result.sampling_note:
        _paragraph(f"{result.sampling_note} `--rows` changes that.", indent="")


def show_findings(result: Audit) -> None:
    """The main findings in a few lines, for the end of another command."""
    command = f"curate audit --splits {_quoted(result.splits)}" if result.splits else "curate audit"
    sampled = f" of a sample of {result.rows_read:,} rows" if result.rows_read < result.rows else ""
    show(f"Quick audit{sampled}:{'' if result.findings else ' no leak or shortcut found.'}")
    for check in result.findings[:_MAIN_FINDINGS]:
        _paragraph(f"{check.name}: {check.finding}", check.severity)
    if others := result.findings[_MAIN_FINDINGS:]:
        _paragraph(", ".join(check.name for check in others), "also")
    show(f"For every check, and what to do: {command}")


def _show_check(check: Check, examples: int) -> None:
    score = "" if check.score is None else f", score {check.score:.3f}"
    rows = f", {check.flagged:,} flagged" if check.flagged else ""
    show(f"{check.severity.upper():<6}{check.name}{score}{rows}")
    _paragraph(check.finding)
    for example in check.examples[:examples]:
        _paragraph(example, f"{_INDENT}- ", _INDENT + "  ")
    if check.advice:
        _paragraph(check.advice)
    show()


def _paragraph(text: str, heading: str = "", indent: str = _INDENT) -> None:
    first = heading.ljust(len(indent))
    show(
        textwrap.fill(
            text.strip(), _WIDTH, initial_indent=first, subsequent_indent=indent, break_on_hyphens=False
        )
    )


def _quoted(name: str) -> str:
    return f'"{name}"' if " " in name else name
