"""An audit as outsiders may see it."""

from curate.console.wording import counted
from curate.schemas.audit import Audit, Check
from curate.text.contacts import hide_contacts

ROWS_QUOTED = 5
_READ_IMPORTED_COLUMNS = ("metadata", "repeated_ids", "date_formats")


def public_audit(audit: Audit) -> Audit:
    """Without the names and values of imported columns: a column of answers is often named after a person."""
    return audit.model_copy(update={"checks": [_public(check) for check in audit.checks]})


def copies_claim(audit: Audit) -> str:
    """What the audit shows about texts that stand in two splits."""
    check = audit.check("copies_across_splits")
    if check.score is None:
        return "Whether a text stands in two splits was not measured."
    if check.severity != "ok":
        return f"The audit found {counted(check.flagged, 'row')} with a duplicate in another split."
    sample = f", in a sample of {audit.rows_read:,} rows" if audit.sampling_note else ""
    return f"The audit found no duplicate or excerpt of a text in another split{sample}."


def _public(check: Check) -> Check:
    if check.name not in _READ_IMPORTED_COLUMNS:
        rows = [
            row.model_copy(update={"detail": hide_contacts(row.detail)}) for row in check.rows[:ROWS_QUOTED]
        ]
        masked = {
            "examples": list(map(hide_contacts, check.examples)),
            "finding": hide_contacts(check.finding),
        }
        return check.model_copy(update={"rows": rows, **masked})
    finding = check.finding
    # An audit of format 1 quotes the names of columns in its findings.
    if "`" in finding and check.name == "metadata":
        finding = f"The label shows in other columns. The best of them scores {check.score:.2f}."
    elif "`" in finding:
        finding = f"An imported id names more than one text in {counted(check.flagged, 'row')}."
    hidden: dict[str, object] = {"advice": "", "examples": [], "rows": [], "scores": {}}
    return check.model_copy(update={**hidden, "finding": finding, "message": finding})
