"""Making the lead's answers the rows' labels and wording."""

from typing import get_args

from curate.annotation.disputes import CONFLICTS
from curate.annotation.forms import UNDECIDABLE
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
from curate.store.judgments import Answer, current_answers
from curate.store.lookup import read_rows
from curate.store.round_rows import RowText, read_texts
from curate.store.rounds import Seat, read_assignments, read_items, read_seats, written_digests
from curate.store.workspace import Workspace


def apply_rulings(workspace: Workspace, round_: Round) -> list[Decision]:
    (seat,) = read_seats(workspace, round_)
    rulings = {seq: answer for seq, answer in current_answers(workspace, seat.id).items() if answer.label}
    texts = list(read_texts(workspace, list(rulings)))
    decisions = [
        Decision(
            article_id=text.id,
            field=round_.form.field,
            basis="adjudicated",
            value=None if ruling.label == UNDECIDABLE else ruling.label,
            round=round_.name,
        )
        for ruling, text in zip(rulings.values(), texts, strict=True)
    ]
    with workspace.transaction():
        if round_.form.is_merge:
            _take_sides(workspace, round_, rulings)
        else:
            record_decisions(workspace, decisions)
            _reword(workspace, seat, rulings, texts)
    return decisions


def _take_sides(workspace: Workspace, round_: Round, rulings: dict[int, Answer]) -> None:
    items = read_items(workspace, round_)
    for side in get_args(Side):
        notes = (str(items[seq].note) for seq, ruling in rulings.items() if ruling.label == side)
        conflicts = [conflict for note in notes for conflict in CONFLICTS.validate_json(note)]
        settle_conflicts(workspace, conflicts, side, Cause("ruling", round=round_.name))


def _reword(workspace: Workspace, seat: Seat, rulings: dict[int, Answer], texts: list[RowText]) -> None:
    ids = [text.id for text in texts]
    tickets = {each.seq: each.ticket for each in read_assignments(workspace, seat)}
    rows = read_rows(workspace, ids, with_text=False)
    history = read_history(workspace, ids)
    reworded = {each.article_id for each in history if (each.round, each.field) == (seat.round, "headline")}
    for text in texts:
        if not (wording := rulings[text.seq].wording):
            continue
        # The box comes filled in. Left as it was, it must not undo a correction that was made since.
        sent = written_digests(workspace, tickets[text.seq]) or {(WORDING, text_digest(claim_of(text)))}
        if rows[text.id]["hold"] or text.id in reworded or (WORDING, text_digest(wording)) not in sent:
            # A bare claim's body is its old wording.
            body = "" if is_claim_only(text) else None
            correct_text(
                workspace, text.id, headline=wording, body=body, cause=Cause("ruling", round=seat.round)
            )
