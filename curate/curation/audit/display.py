"""An audit in the terminal."""

import shlex

from curate.console.terminal import show, show_paragraph
from curate.console.wording import shortened, tallied
from curate.schemas.audit import Audit, Check
from curate.store.audits import read_openings
from curate.store.workspace import Workspace

_INDENT = " " * 6
_MAIN_FINDINGS = 3
_EXAMPLES, _ROWS, _CLASSES = 3, 20, 12


def show_audit(result: Audit) -> None:
    scope = f"the splits {result.splits!r}" if result.splits else "all labelled rows"
    classes = tallied(result.labels.items())
    if len(result.labels) > _CLASSES:
        classes = f"{result.rows:,} rows in {len(result.labels):,} classes"
    show_paragraph(f"Audit of {scope}: {classes}. {result.sampling_note}", hanging="")
    show()
    for check in result.findings:
        _show_check(check, _EXAMPLES)
    if passed := [check.name for check in result.checks if check.severity == "ok"]:
        _paragraph(", ".join(passed), "ok")
    for reason in dict.fromkeys(check.finding for check in result.unmeasured):
        names = ", ".join(check.name for check in result.unmeasured if check.finding == reason)
        _paragraph(f"{names}. {reason}", "-")
    show()
    splits = f" --splits {shlex.quote(result.splits)}" if result.splits else ""
    show(f"To see a check's rows: curate audit{splits} --check NAME")


def first_openings(workspace: Workspace, result: Audit) -> dict[str, str]:
    """The opening words of the rows that `show_checks` lists."""
    ids = {row.id for check in result.checks for row in check.rows[:_ROWS]}
    return dict(read_openings(workspace, ids)[["id", "text"]].itertuples(index=False))


def show_checks(result: Audit, openings: dict[str, str]) -> None:
    """Each check in full, with its first rows."""
    for check in result.checks:
        _show_check(check, len(check.examples))
        first = check.rows[:_ROWS]
        for row in first:
            _paragraph(f"{row.id}  {row.detail}")
            show(f"{_INDENT}  {shortened(openings.get(row.id, ''), 66)}")
        if check.flagged > len(first):
            show(f"{_INDENT}... and {check.flagged - len(first):,} more. Add `-o rows.xlsx` to get them all.")
        if first:
            show()
    if result.sampling_note:
        show_paragraph(f"{result.sampling_note} `--rows` changes that.", hanging="")


def show_findings(result: Audit) -> None:
    """The main findings in a few lines, for the end of another command."""
    command = f"curate audit --splits {shlex.quote(result.splits)}" if result.splits else "curate audit"
    sampled = f" of a sample of {result.rows_read:,} rows" if result.rows_read < result.rows else ""
    unmeasured = ", ".join(check.name for check in result.unmeasured if check.leaves_a_risk)
    show(f"Quick audit{sampled}:{'' if result.findings or unmeasured else ' no leak or shortcut found.'}")
    for check in result.findings[:_MAIN_FINDINGS]:
        _paragraph(f"{check.name}: {check.finding}", check.severity)
    if others := result.findings[_MAIN_FINDINGS:]:
        _paragraph(", ".join(check.name for check in others), "also")
    if unmeasured:
        _paragraph(f"Not measured: {unmeasured}")
    show(f"For every check, and what to do: {command}")


def _show_check(check: Check, examples: int) -> None:
    score = "" if check.score is None else f", score {check.score:.3f}"
    rows = f", {check.flagged:,} flagged" if check.flagged else ""
    show(f"{check.severity.upper():<5} {check.name}{score}{rows}")
    _paragraph(check.finding)
    for example in check.examples[:examples]:
        show_paragraph(f"- {example}", _INDENT)
    if check.advice:
        _paragraph(check.advice)
    show()


def _paragraph(text: str, heading: str = "") -> None:
    show_paragraph(heading.ljust(len(_INDENT)) + text.strip(), hanging=_INDENT)
