"""Running the checks, and acting on what they flag."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import pandas as pd

from curate.console.terminal import progress
from curate.curation.audit import hygiene, leaks, shortcuts, wording
from curate.curation.audit.defaults import AUDITED_ROWS, QUICK_ROWS
from curate.curation.audit.finding import FEWEST_ROWS_A_CLASS, Finding, can_compare, not_measured
from curate.curation.audit.label_errors import label_errors
from curate.curation.audit.rows import Rows, labelled_rows, rows_of_splits
from curate.schemas.audit import Audit, Check, FlaggedRow
from curate.schemas.errors import UsageError
from curate.store.articles import drop_articles
from curate.store.audits import labels_digest, read_audit, read_openings, save_audit
from curate.store.decisions import (
    LIKELY_LABEL_ERROR,
    OPPOSITE_COPIES,
    OPPOSITE_MODEL_TEXTS,
    open_referrals,
    refer,
)
from curate.store.reading import read_articles
from curate.store.workspace import Workspace
from curate.text.contacts import hide_contacts

_EXAMPLES_IN_MESSAGE = 3
_REFERRALS = {"label_errors": LIKELY_LABEL_ERROR, "conflicting_labels": "similar rows with different labels"}


class Entry(NamedTuple):
    title: str
    run: Callable[[Rows], Finding]
    compares_classes: bool = False


CHECKS = {
    "copies_across_splits": Entry("Copies across splits", leaks.copies_across_splits),
    "conflicting_labels": Entry("Conflicting labels", leaks.conflicting_labels),
    "content_blind": Entry("Content-blind classifier", shortcuts.content_blind, True),
    "source": Entry("Source as a shortcut", shortcuts.source, True),
    "date": Entry("Date as a shortcut", shortcuts.date, True),
    "length": Entry("Length as a shortcut", shortcuts.length, True),
    "metadata": Entry("Columns as shortcuts", shortcuts.metadata, True),
    "generated": Entry("Generated rows as a shortcut", shortcuts.generated, True),
    "giveaway_words": Entry("Giveaway words", wording.giveaway_words, True),
    "debunking": Entry("Debunking text labelled fake", wording.debunking),
    "boilerplate": Entry("Boilerplate lines", wording.boilerplate),
    "label_errors": Entry("Likely label errors", label_errors, True),
    "duplicates": Entry("Duplicates", leaks.duplicates),
    "class_sizes": Entry("Class sizes", hygiene.class_sizes),
    "few_outlets": Entry("Few publishers", hygiene.few_outlets),
    "language": Entry("Wrong language", hygiene.language),
    "garbled": Entry("Garbled text", hygiene.garbled),
    "encoding": Entry("Unicode forms", hygiene.encoding),
    "contact_details": Entry("Phone numbers and e-mail addresses", hygiene.contact_details),
    "date_formats": Entry("Date spellings", hygiene.date_formats),
    "repeated_ids": Entry("Repeated ids", leaks.repeated_ids),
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
    result = _run(rows, names)
    if rows.target == "label":
        _refer(workspace, result)
    if result.complete:
        save_audit(workspace, result)
    return result


def quick_audit(workspace: Workspace, splits: str = "default") -> Audit:
    """The main checks on a small sample, unless these very splits have had a full audit."""
    if saved := read_audit(workspace, splits):
        return saved
    result = _run(rows_of_splits(workspace, splits, QUICK_ROWS, 0, hash_texts=False), QUICK_CHECKS)
    save_audit(workspace, result)
    return result


def flagged_rows(workspace: Workspace, result: Audit) -> pd.DataFrame:
    """Each flagged row with its check, the detail and the opening of its text."""
    found = pd.DataFrame(
        [
            (check.name, check.severity, row.id, row.detail)
            for check in result.by_severity
            for row in check.rows
        ],
        columns=["check", "severity", "id", "detail"],
        dtype="str",
    )
    return found.merge(read_openings(workspace, found["id"].unique()), on="id", how="left")


def drop_flagged(workspace: Workspace, result: Audit, checks: Sequence[str]) -> int:
    """Take the rows that these checks flagged out of use, with the reason. Return how many."""
    ids = {row.id: name for name in droppable(checks) for row in result.check(name).rows}
    with workspace.transaction():
        in_use = read_articles(workspace, ["id"], ids=ids)["id"]
        for name in set(checks):
            drop_articles(workspace, (id_ for id_ in in_use if ids[id_] == name), _reason(name))
    return len(in_use)


def restore_dropped(workspace: Workspace, checks: Sequence[str]) -> int:
    """Put back the rows that `drop_flagged` took out for these checks. Return how many."""
    reasons = [_reason(name) for name in droppable(checks)]
    marks = ", ".join("?" * len(reasons))
    ids = [
        id_ for (id_,) in workspace.db.execute(f"SELECT id FROM articles WHERE dropped IN ({marks})", reasons)
    ]
    if ids:
        drop_articles(workspace, ids, None)
    return len(ids)


def droppable(checks: Sequence[str]) -> list[str]:
    return _known(checks, DROPPABLE, "check whose rows can be dropped")


def _refer(workspace: Workspace, result: Audit) -> None:
    referred = open_referrals(workspace, OPPOSITE_COPIES) | open_referrals(workspace, OPPOSITE_MODEL_TEXTS)
    for check in result.checks:
        if check.name in _REFERRALS:
            details = {row.id: row.detail for row in check.rows if row.id not in referred}
            refer(workspace, _REFERRALS[check.name], details)


def _reason(check: str) -> str:
    return f"audit: {CHECKS[check].title.lower()}"


def _known(names: Sequence[str], choices: Iterable[str], what: str) -> list[str]:
    for name in names:
        if name not in choices:
            raise UsageError(f"{name!r} is not a {what}. Choose from: {', '.join(choices)}.")
    return [name for name in choices if name in names]


def _run(rows: Rows, names: Sequence[str]) -> Audit:
    checks = []
    with progress("Auditing", len(names)) as advance:
        for name in names:
            checks.append(_check(rows, name))
            advance(1)
    return Audit(
        splits=rows.manifest and rows.manifest.name,
        digest=rows.manifest.digest if rows.manifest else labels_digest(rows.workspace),
        rows=len(rows.table),
        rows_read=len(rows.sample),
        labels={str(label): int(n) for label, n in rows.table["label"].value_counts().sort_index().items()},
        complete=len(names) == len(CHECKS),
        checks=checks,
    )


def _check(rows: Rows, name: str) -> Check:
    entry = CHECKS[name]
    if entry.compares_classes and not can_compare(rows):
        found = not_measured(f"it needs two classes of at least {FEWEST_ROWS_A_CLASS} different texts")
    else:
        found = entry.run(rows)
    examples = [hide_contacts(example) for example in found.examples]
    first = f"For example, {'; '.join(examples[:_EXAMPLES_IN_MESSAGE])}." if examples else ""
    return Check(
        name=name,
        title=entry.title,
        severity=found.severity,
        score=found.score,
        chance=found.chance,
        scores=found.scores,
        message=" ".join(filter(None, (found.finding, first, found.advice))),
        finding=found.finding,
        advice=found.advice,
        examples=examples,
        flagged=len(found.rows),
        rows=[FlaggedRow(id=id_, detail=detail) for id_, detail in found.rows.items()],
    )
