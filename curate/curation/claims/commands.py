from collections import Counter
from functools import partial
from typing import Annotated

from curate.console.results import Result
from curate.console.terminal import show, show_paragraph, show_table
from curate.console.wording import counted
from curate.crawlers.display import confirming_command
from curate.schemas.options import Option
from curate.schemas.proposals import ClaimModel, Proposals, Proposed
from curate.store.workspace import Workspace

EXAMPLES_SHOWN = 3
_OUTCOMES = ("ready", "to confirm", "no claim found")


def propose(
    workspace: Workspace,
    sources: Annotated[list[str] | None, Option("Only these sources or imports.", "[SOURCE]...")] = None,
    *,
    chat: ClaimModel,
    dry_run: Annotated[bool, Option("Show the proposals, and store nothing.")] = False,
) -> Result[Proposals]:
    """Find the claim in imported debunks, and in fact-checks that have none yet.

    An imported debunk becomes the evidence of its claim. `annotate start --task claim` does this too.
    """
    from curate.curation.claims.proposing import propose_claims

    found = propose_claims(workspace, sources or (), chat, dry_run=dry_run)
    return Result(found, partial(show_proposals, workspace=workspace), lambda each: map(dict, each.claims))


def show_proposals(found: Proposals, workspace: Workspace) -> None:
    if found.claims:
        _show_claims(found)
    else:
        show("No debunk is without a wording.")
    if found.stored and found.waiting:
        waiting = counted(found.waiting, "proposal")
        show_paragraph(f"Next: `{confirming_command(workspace)}`, to confirm {waiting}.")


def _show_claims(found: Proposals) -> None:
    counts = Counter((claim.source, _outcome(claim)) for claim in found.claims)
    debunks = Counter(claim.source for claim in found.claims)
    rows = [(name, total, *(counts[name, each] for each in _OUTCOMES)) for name, total in debunks.items()]
    show_table(["source", "debunks", *_OUTCOMES], rows)
    for claim in [claim for claim in found.claims if claim.wording][:EXAMPLES_SHOWN]:
        show(f"Debunk: {claim.debunk}\nClaim:  {claim.wording}\n")
    if not found.stored:
        show("Nothing was stored.")
    elif found.imports:
        show_paragraph(
            f"Rows of {', '.join(found.imports)} are now claims, with their old text as the evidence. "
            "A claim stays out of the splits until its wording is ready or confirmed."
        )


def _outcome(claim: Proposed) -> str:
    ready, to_confirm, unread = _OUTCOMES
    return ready if claim.is_ready else to_confirm if claim.wording else unread
