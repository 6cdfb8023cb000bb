"""Making the lead's answers the rows' labels and wording."""

from typing import get_args

from curate.annotation.disputes import CONFLICTS
from curate.annotation.forms import MERGE_FORM, UNDECIDABLE
from curate.annotation.items import claim_of, is_claim_only
from curate.annotation.sheets import WORDING, text_digest
from curate.schemas.annotation import Round
from curate.schemas.articles import Decision
from curate.schemas.history import Cause
from curate.schemas.merging import Side
from curate.store.conflicts import settle_conflicts
from curate.store.corrections import correct_text
from curate.store.decisions import record_decisions
from curate.store.history import read_history
from curate.store.judgments import (
    current_answers,
)
from curate.store.round_rows import hold_and_evidence, read_texts
from curate.store.rounds import (
    read_assignments,
    read_items,
    read_seats,
    written_digests,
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
    cause = Cause("ruling", round=round_.name)
    if round_.form.task == MERGE_FORM.task:
        items = read_items(workspace, round_)
        with workspace.transaction():
            for side in get_args(Side):
                notes = (items[ruling.seq].note or "[]" for ruling in rulings if ruling.label == side)
                conflicts = [conflict for note in notes for conflict in CONFLICTS.validate_json(note)]
                settle_conflicts(workspace, conflicts, side, cause)
        return decisions
    tickets = {each.seq: each.ticket for each in read_assignments(workspace, seat)}
    history = read_history(workspace, [text.id for text in texts])
    reworded = {each.article_id for each in history if (each.round, each.field) == (round_.name, "headline")}
    with workspace.transaction():
        record_decisions(workspace, decisions)
        for ruling, text in zip(rulings, texts, strict=True):
            if not ruling.wording:
                continue
            # The box comes filled in. Left as it was, it must not undo a correction that was made since.
            untouched = written_digests(workspace, tickets[text.seq]) or {
                (WORDING, text_digest(claim_of(text)))
            }
            is_held = hold_and_evidence(workspace, text.seq)[0]
            if is_held or text.id in reworded or (WORDING, text_digest(ruling.wording)) not in untouched:
                # A bare claim's body is its old wording.
                body = "" if is_claim_only(text) else None
                correct_text(workspace, text.id, headline=ruling.wording, body=body, cause=cause)
    return decisions
