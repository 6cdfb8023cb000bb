"""Agreement in one of the workspace's rounds."""

from collections.abc import Iterable

from curate.annotation.agreement.report import AgreementReport, measure_agreement
from curate.annotation.judgments import read_judgments
from curate.annotation.rounds import read_round
from curate.schemas.annotation import Scale
from curate.schemas.errors import UsageError
from curate.store.reading import read_articles
from curate.store.workspace import Workspace


def round_agreement(
    workspace: Workspace, name: str, scale: Scale | None = None, missing: Iterable[str] = ()
) -> AgreementReport:
    """Measure the round's synced answers."""
    judgments = read_judgments(workspace, name)
    judgments = judgments[~judgments["label"].isin(list(missing))]
    if judgments.empty:
        raise UsageError(f"The round {name!r} has no answers yet. Fetch them with `curate annotate sync`.")
    if scale and scale.ordinal and not scale.order:
        choices = [choice.value for choice in read_round(workspace, name).form.choices]
        scale = scale.model_copy(update={"order": choices})
    # Otherwise ties among the disputed items would go by the order in which a crawl's pages arrived.
    report = measure_agreement(judgments.sort_values("item", kind="stable", ignore_index=True), scale)
    rows = read_articles(workspace, ("id", "headline", "body"), ids=[row.item for row in report.disputed])
    openings = {id_: " ".join((headline or body[:100]).split()) for id_, headline, body in rows.to_numpy()}
    disputed = [row.model_copy(update={"headline": openings.get(row.item)}) for row in report.disputed]
    return report.model_copy(update={"disputed": disputed})
