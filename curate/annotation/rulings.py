"""Making the lead's answers the rows' labels and wording."""

from curate.annotation.forms import UNDECIDABLE
from curate.annotation.items import claim_of, is_claim_only
from curate.schemas.annotation import Round
from curate.schemas.articles import Decision
from curate.schemas.history import Cause
from curate.store.corrections import correct_text
from curate.store.decisions import record_decisions
from curate.store.judgments import (
    current_answers,
)
from curate.store.round_rows import hold_and_evidence, read_texts
from curate.store.rounds import (
    read_seats,
)
from curate.store.workspace import Workspace


def apply_rulings(workspace: Workspace, round_: Round) -> list[Decision]:
    (seat,) = read_seats(workspace, round_)
    rulings = [answer for answer in current_answers(workspace, seat.id).values() if answer.label]
    texts = list(read_texts(workspace, [ruling.seq for ruling in rulings]))
    decisions = [
        Decision(
            article_id=text.id,
            field=round_.form.field,
            basis="adjudicated",
            value=None if ruling.label == UNDECIDABLE else ruling.label,
            round=round_.name,
        )
        for ruling, text in zip(rulings, texts, strict=True)
    ]
    with workspace.transaction():
        record_decisions(workspace, decisions)
        for ruling, text in zip(rulings, texts, strict=True):
            if not ruling.wording:
                continue
            hold, _ = hold_and_evidence(workspace, text.seq)
            if hold or ruling.wording.split() != claim_of(text).split():
                # A bare claim's body is its old wording.
                body = "" if is_claim_only(text) else None
                correct_text(
                    workspace,
                    text.id,
                    headline=ruling.wording,
                    body=body,
                    cause=Cause("ruling", round=round_.name),
                )
    return decisions
