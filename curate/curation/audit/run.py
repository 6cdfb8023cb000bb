"""Running the checks, and acting on what they flag."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextvars import copy_context
from typing import NamedTuple

import pandas as pd

from curate.console.terminal import progress
from curate.curation.audit import hygiene, leaks, lines, shortcuts, wording
from curate.curation.audit.finding import Finding, not_measured, why_classes_cannot_be_compared
from curate.curation.audit.label_errors import label_errors
from curate.curation.audit.rows import Rows, labelled_rows, rows_of_splits
from curate.schemas import reasons
from curate.schemas.audit import AUDITED_ROWS, Audit, Check, FlaggedRow, first_examples
from curate.schemas.errors import UsageError
from curate.schemas.history import Cause
from curate.store.articles import drop_articles
from curate.store.audits import dropped_for, labels_digest, read_audit, read_openings, save_audit
from curate.store.decisions import open_referrals, refer
from curate.store.reading import read_articles
from curate.store.workspace import Workspace
from curate.text.contacts import hide_contacts

QUICK_ROWS = 3_000
_THREADS = 3
_SLOWEST = ("label_errors", "copies_across_splits", "giveaway_words")
_REFERRALS = {"label_errors": reasons.LIKELY_LABEL_ERROR, "conflicting_labels": reasons.SIMILAR_ROWS_DIFFER}


class Definition(NamedTuple):
    title: str
    run: Callable[[Rows], Finding]
    compares_classes: bool = False


CHECKS = {
    "copies_across_splits": Definition("Copies across splits", leaks.copies_across_splits),
    "conflicting_labels": Definition("Conflicting labels", leaks.conflicting_labels),
    "content_blind": Definition("Content-blind classifier", shortcuts.content_blind, True),
    "source": Definition("Source as a shortcut", shortcuts.source, True),
    "date": Definition("Date as a shortcut", shortcuts.date, True),
    "length": Definition("Length as a shortcut", shortcuts.length, True),
    "metadata": Definition("Columns as shortcuts", shortcuts.metadata, True),
    "generated": Definition("Generated rows as a shortcut", shortcuts.generated, True),
    "giveaway_words": Definition("Giveaway words", wording.giveaway_words, True),
    "debunking": Definition("Debunking text labelled fake", wording.debunking),
    "boilerplate": Definition("Boilerplate lines", lines.boilerplate),
    "label_errors": Definition("Likely label errors", label_errors, True),
    "duplicates": Definition("Duplicates", leaks.duplicates),
    "class_sizes": Definition("Class sizes", hygiene.class_sizes),
    "few_outlets": Definition("Few publishers", hygiene.few_outlets),
    "language": Definition("Wrong language", hygiene.language),
    "garbled": Definition("Garbled text", hygiene.garbled),
    "encoding": Definition("Unicode forms", hygiene.encoding),
    "contact_details": Definition("Phone numbers and e-mail addresses", hygiene.contact_details),
    "date_formats": Definition("Date spellings", hygiene.date_formats),
    "repeated_ids": Definition("Repeated ids", leaks.repeated_ids),
}
QUICK_CHECKS = (
    *("copies_across_splits", "content_blind", "source", "date", "length", "generated"),
    *("giveaway_words", "debunking"),
)
DROPPABLE = ("debunking", "language", "garbled", "contact_details")
"""Dropping the rows that a classifier flags would only make the data fit that classifier."""


def audit(
    workspace: Workspace,
    splits: str | None = None,
    *,
    checks: Sequence[str] = (),
    most_rows: int = AUDITED_ROWS,
    seed: int = 0,
) -> Audit:
    """Audit some splits, or all labelled rows. Checks that read text read at most `most_rows` rows.

    An audit with every check is saved for the report. Doubtful labels are referred to people.
    """
    names = _known(checks, CHECKS, "check") or list(CHECKS)
    rows = (
        labelled_rows(workspace, most_rows, seed)
        if splits is None
        else rows_of_splits(workspace, splits, most_rows, seed, hash_texts=True)
    )
    result = run_checks(rows, names)
    if workspace.read_only:
        return result
    if rows.target == "label":
        _refer(workspace, result)
    if result.complete:
        save_audit(workspace, result)
    return result


def quick_audit(workspace: Workspace, splits: str = "default") -> Audit:
    """The main checks on a small sample, unless these very splits have had a full audit."""
    if saved := read_audit(workspace, splits):
        return saved
    result = run_checks(rows_of_splits(workspace, splits, QUICK_ROWS, 0, hash_texts=False), QUICK_CHECKS)
    save_audit(workspace, result)
    return result


def flagged_rows(workspace: Workspace, result: Audit) -> pd.DataFrame:
    """Each flagged row with its check, the detail and the opening of its text."""
    listed = [
        (check.name, check.severity, row.id, row.detail) for check in result.by_severity for row in check.rows
    ]
    found = pd.DataFrame(listed, columns=["check", "severity", "id", "detail"], dtype="str")
    return found.merge(read_openings(workspace, found["id"].unique()), on="id", how="left")


def drop_flagged(workspace: Workspace, result: Audit, checks: Sequence[str]) -> int:
    """Take the rows that these checks flagged out of use, with the reason. Return how many."""
    dropped = 0
    with workspace.transaction():
        # A row that several checks flag gets the reason of the last.
        for name in reversed(droppable(checks)):
            in_use = read_articles(workspace, ["id"], ids=[row.id for row in result.check(name).rows])["id"]
            dropped += drop_articles(workspace, in_use, reasons.flagged_by(name), Cause("audit"))
    return dropped


def restore_dropped(workspace: Workspace, checks: Sequence[str]) -> int:
    """Put back the rows that `drop_flagged` took out for these checks. Return how many."""
    ids = dropped_for(workspace, map(reasons.flagged_by, droppable(checks)))
    return drop_articles(workspace, ids, None, Cause("audit")) if ids else 0


def droppable(checks: Sequence[str]) -> list[str]:
    return _known(checks, DROPPABLE, "check whose rows can be dropped")


def _refer(workspace: Workspace, result: Audit) -> None:
    opposites = (reasons.OPPOSITE_COPIES, reasons.OPPOSITE_MODEL_TEXTS)
    referred = {id_ for reason in opposites for id_ in open_referrals(workspace, reason)}
    for check in result.checks:
        if check.name in _REFERRALS:
            details = {row.id: row.detail for row in check.rows if row.id not in referred}
            refer(workspace, _REFERRALS[check.name], details)


def _known(names: Sequence[str], choices: Iterable[str], what: str) -> list[str]:
    for name in names:
        if name not in choices:
            raise UsageError(f"{name!r} is not a {what}. Choose from: {', '.join(choices)}.")
    return [name for name in choices if name in names]


def run_checks(rows: Rows, names: Sequence[str]) -> Audit:
    # The checks spend most of their time in numpy, Arrow and numba, which let other threads run.
    with progress("Auditing", len(names)) as advance, ThreadPoolExecutor(_THREADS) as pool:
        running = {
            name: pool.submit(copy_context().run, _check, rows, name)
            for name in sorted(names, key=lambda name: name not in _SLOWEST)
        }
        for _ in as_completed(running.values()):
            advance(1)
    return Audit(
        splits=rows.manifest and rows.manifest.name,
        digest=rows.manifest.digest if rows.manifest else labels_digest(rows.workspace),
        rows=len(rows.table),
        rows_read=len(rows.sample),
        labels={str(label): int(n) for label, n in rows.table["label"].value_counts().sort_index().items()},
        complete=len(names) == len(CHECKS),
        checks=[running[name].result() for name in names],
        looked_for_excerpts="text_hash" in rows.table or not rows.manifest,
    )


def _check(rows: Rows, name: str) -> Check:
    definition = CHECKS[name]
    obstacle = definition.compares_classes and why_classes_cannot_be_compared(rows)
    found = not_measured(obstacle, risky=True) if obstacle else definition.run(rows)
    examples = [hide_contacts(example) for example in found.examples]
    listed = [FlaggedRow(id=id_, detail=detail) for id_, detail in found.rows.items()]
    return Check(
        **vars(found) | {"examples": examples, "rows": listed},
        name=name,
        title=definition.title,
        message=" ".join(filter(None, (found.finding, first_examples(examples), found.advice))),
        flagged=len(listed),
    )
