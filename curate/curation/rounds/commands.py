from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated

from curate.annotation import display
from curate.annotation.commands import as_one, sync_if_possible
from curate.console.results import Result
from curate.console.terminal import say, show
from curate.schemas.annotation import Guidelines, RoundRequest, ScreeningRequest, ScreeningResults
from curate.schemas.annotation_results import OpenRound
from curate.schemas.errors import UsageError
from curate.schemas.options import Option
from curate.schemas.proposals import ClaimModel
from curate.store.command_lines import command_line
from curate.store.duplicates import count_compared, dedup_is_due
from curate.store.workspace import Workspace

if TYPE_CHECKING:
    from curate.annotation.blinding import Checks


class Screened(ScreeningResults):
    rounds: list[OpenRound]
    """The tests and practices that the named candidates have not finished."""


def annotate_screen(
    workspace: Workspace,
    request: ScreeningRequest,
    *,
    pass_mark: Annotated[
        float | None, Option("The score to beat: at first 0.85. It is remembered.", min=0, max=99)
    ] = None,
    select: Annotated[int | None, Option("How many to select: at first 3. It is remembered.", min=1)] = None,
    guidelines: Guidelines = None,
) -> Result[Screened]:
    """Test candidates on items with known answers. With no names, show the scores."""
    from curate.annotation import candidates, screening
    from curate.annotation.guidelines import read_guidelines

    wants_items = request.gold or request.practice or request.retake
    if not request.annotators and (wants_items or not candidates.screening_results(workspace).candidates):
        raise UsageError("Name the candidates, as in `curate annotate screen --annotators a b c d`.")
    pass_mark = candidates.as_share(pass_mark)
    sync_if_possible(workspace)
    request = request.model_copy(update={"guidelines": guidelines and read_guidelines(guidelines)})
    rounds = screening.screen(workspace, request, _checks(workspace))
    results = candidates.change_screening_rule(workspace, pass_mark=pass_mark, select=select)

    def show_screened(screened: Screened) -> None:
        if any(score.attempts for score in screened.candidates) or not rounds:
            display.show_screening(screened)
        for opened in rounds:
            display.show_open_round(opened)
        if not rounds and len(screened.selected) == screened.select:
            show(f"Next: {command_line(workspace, 'annotate', 'start')}")

    return Result(
        Screened(**dict(results), rounds=rounds),
        show_screened,
        lambda screened: map(dict, screened.candidates),
        json=lambda _: as_one(rounds) | results.model_dump(mode="json"),
    )


def annotate_start(
    workspace: Workspace,
    request: RoundRequest,
    chat: ClaimModel,
    *,
    guidelines: Guidelines = None,
    dry_run: Annotated[
        bool, Option("Only say what the round would hold, and what gives its answers away.")
    ] = False,
) -> Result[OpenRound]:
    """Start a blind round, with a login and a project for each annotator. Run it again to see them."""
    from curate.annotation.forms import form_for
    from curate.annotation.guidelines import read_guidelines
    from curate.annotation.starting import start_round

    request = request.model_copy(update={"guidelines": guidelines and read_guidelines(guidelines)})
    form = form_for(request)
    if chat.endpoint and not form.is_claim:
        raise UsageError("A model only proposes the wording of claims, so --endpoint needs --task claim.")

    def propose() -> None:
        from curate.curation.claims.proposing import propose_claims

        found = propose_claims(workspace, request.source, chat, dry_run=dry_run)
        if worded := sum(bool(claim.wording) for claim in found.claims):
            say(f"A claim was found in {worded:,} of {len(found.claims):,} debunks that had none.")
        if found.imports and found.stored:
            say(f"Rows of {', '.join(found.imports)} are now claims, with their old text as the evidence.")

    checks = _checks(workspace)
    if form.is_review:
        checks = checks._replace(prepare=propose if form.is_claim else lambda: None)
    opened = start_round(workspace, request, dry_run=dry_run, checks=checks)
    return Result(opened, display.show_open_round, lambda each: map(dict, each.annotators))


def _checks(workspace: Workspace) -> "Checks":
    from curate.annotation.blinding import Checks

    def find_copies() -> None:
        if count_compared(workspace) and dedup_is_due(workspace):
            from curate.curation.dedup.run import dedup

            dedup(workspace)

    def find_giveaways(shown: Mapping[str, str]) -> list[str]:
        from curate.curation.rounds.giveaways import giveaways

        return giveaways(workspace, shown)

    return Checks(find_copies, find_giveaways)
