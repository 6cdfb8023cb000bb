"""Agreement in one of the workspace's rounds."""

from curate.annotation.agreement.report import AgreementReport, measure_agreement
from curate.annotation.judgments import read_judgments
from curate.schemas.errors import UsageError
from curate.store.reading import read_articles
from curate.store.workspace import Workspace


def round_agreement(workspace: Workspace, name: str) -> AgreementReport:
    """Measure the round's synced answers."""
    judgments = read_judgments(workspace, name)
    if judgments.empty:
        raise UsageError(f"The round {name!r} has no answers yet. Fetch them with `curate annotate sync`.")
    # Otherwise ties among the disputed items would go by the order in which a crawl's pages arrived.
    report = measure_agreement(judgments.sort_values("item", kind="stable", ignore_index=True))
    rows = read_articles(workspace, ("id", "headline", "body"), ids=[row.item for row in report.disputed])
    openings = {id_: " ".join((headline or body[:100]).split()) for id_, headline, body in rows.to_numpy()}
    disputed = [row.model_copy(update={"headline": openings.get(row.item)}) for row in report.disputed]
    return report.model_copy(update={"disputed": disputed})
