"""Whether the items of a round can be labelled without reading them."""

from collections.abc import Mapping

from curate.curation.audit.rows import rows_as_shown
from curate.curation.audit.run import run_checks
from curate.schemas.audit import first_examples
from curate.store.workspace import Workspace

GIVEAWAY_CHECKS = ("content_blind", "length", "giveaway_words", "debunking")


def giveaways(workspace: Workspace, shown: Mapping[str, str]) -> list[str]:
    """Sentences on whether these texts, by id, give away the labels that their rows already have."""
    rows = rows_as_shown(workspace, shown)
    audit = run_checks(rows, GIVEAWAY_CHECKS) if rows else None
    if audit and audit.findings:
        return [
            f"The items may give their class away. {check.finding} {first_examples(check.examples)}".strip()
            for check in audit.findings
        ]
    if audit is None or audit.check("content_blind") in audit.unmeasured:
        return ["Whether the items give their class away was not measured: too few items have a known label."]
    unmeasured = [f"{check.title}: {check.finding}" for check in audit.unmeasured if check.leaves_a_risk]
    return ["Neither punctuation, length nor a single word gives the items' class away.", *unmeasured]
