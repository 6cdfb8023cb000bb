"""Giving skipped items, and the work of someone who leaves, to others."""

from collections import Counter
from collections.abc import Sequence

from curate.annotation.candidates import admit
from curate.annotation.claims import Blindness
from curate.annotation.delivery import deliver
from curate.annotation.rounds import annotator_names, one_at_a_time, open_rounds, round_after_lists
from curate.annotation.syncing import retire, sync
from curate.schemas.annotation import Round
from curate.schemas.annotation_results import Reassigned
from curate.schemas.errors import UsageError
from curate.store.judgments import current_answers
from curate.store.round_rows import read_texts, seen_by
from curate.store.rounds import Seat, add_seats, assign, read_items, read_seats, read_waiting
from curate.store.workspace import Workspace


def reassign(
    workspace: Workspace,
    round: str | None = None,
    *,
    leaving: Sequence[str] = (),
    to: Sequence[str] = (),
    allow_unscreened: bool = False,
) -> Reassigned:
    """Find someone for each answer that an item lacks and nobody owes. What leavers have answered stays.

    `to` may name newcomers. By default the work is spread over those who remain.
    """
    with one_at_a_time(workspace):
        round, (leaving, to) = round_after_lists(workspace, round, leaving, to)
        round_ = _the_round(workspace, round)
        leavers, takers = annotator_names(workspace, leaving), annotator_names(workspace, to)
        seats = {seat.annotator: seat for seat in read_seats(workspace, round_)}
        if strangers := [name for name in leavers if name not in seats]:
            raise UsageError(f"{strangers[0]} is not in {round_.name}. Choose from: {', '.join(seats)}.")
        takers = takers or [name for name, seat in seats.items() if seat.is_active and name not in leavers]
        if not takers or set(takers) & set(leavers):
            raise UsageError("Name someone who stays, or a newcomer, with --to.")
        waivers, notes = admit(
            workspace, [name for name in takers if name not in seats], round_.form, allow_unscreened
        )
        sync(workspace, round_.name)
        for name in leavers:
            retire(workspace, round_, seats[name])
        with workspace.transaction():
            add_seats(workspace, round_, waivers)
            shares, stranded = _shares(workspace, round_, takers)
            for seat, share in shares.items():
                assign(workspace, seat.id, share + _gold_for(workspace, round_, seat, len(share)))
        if stranded:
            notes.append(
                f"{stranded:,} answers need someone who has not had the item. Name a newcomer with --to."
            )
        delivered = deliver(workspace, round_, notes)
    return Reassigned(**dict(delivered), moved=sum(map(len, shares.values())), stranded=stranded)


def has_free_takers(workspace: Workspace, round_: Round) -> bool:
    """Whether someone in the round could give an answer that an item lacks."""
    staying = [seat.annotator for seat in read_seats(workspace, round_) if seat.is_active]
    return any(_shares(workspace, round_, staying)[0].values())


def _the_round(workspace: Workspace, name: str | None) -> Round:
    rounds = [round_ for round_ in open_rounds(workspace, name) if round_.request]
    if len(rounds) > 1:
        raise UsageError(f"Name the round: {', '.join(round_.name for round_ in rounds)}.")
    if not rounds:
        raise UsageError("Work can be moved only in an open round that `curate annotate start` began.")
    return rounds[0]


def _shares(workspace: Workspace, round_: Round, takers: list[str]) -> tuple[dict[Seat, list[int]], int]:
    covered: Counter[int] = Counter()
    had, load = {}, {}
    for seat in read_seats(workspace, round_):
        owed = [each.seq for each in read_waiting(workspace, seat)]
        given = current_answers(workspace, seat.id)
        covered.update([*owed, *(seq for seq, answer in given.items() if answer.label)])
        if seat.annotator in takers:
            had[seat], load[seat] = {*owed, *given}, len(owed)
    shares: dict[Seat, list[int]] = {seat: [] for seat in had}
    stranded, items = 0, read_items(workspace, round_)
    blindness = Blindness(workspace, round_.form, takers)
    lacks = {
        seq: (round_.answers_per_item or 1) - covered[seq] for seq, item in items.items() if not item.is_gold
    }
    for text in read_texts(workspace, [seq for seq, lacking in lacks.items() if lacking > 0]):
        seq, lacking, allowed = text.seq, lacks[text.seq], blindness.allowed(text.id)
        free = (seat for seat in had if seq not in had[seat] and seat.annotator in allowed)
        chosen = sorted(free, key=load.__getitem__)[:lacking]
        stranded += lacking - len(chosen)
        for seat in chosen:
            shares[seat].append(seq)
            load[seat] += 1
    return shares, stranded


def _gold_for(workspace: Workspace, round_: Round, seat: Seat, items: int) -> list[int]:
    """A newcomer's share of the round's hidden gold."""
    assert round_.request
    had = seen_by(workspace, [seat.annotator])
    gold = [seq for seq, item in read_items(workspace, round_).items() if item.is_gold and seq not in had]
    blindness = Blindness(workspace, round_.form, [seat.annotator])
    unseen = [text.seq for text in read_texts(workspace, gold) if blindness.allowed(text.id)]
    return unseen[: round(items * round_.request.gold_share)]
