"""Gathering what the lead must settle into a project of their own."""

from collections import defaultdict
from collections.abc import Iterator

from curate.annotation.delivery import check_server, deliver
from curate.annotation.forms import LABEL_FORM, PARAPHRASE_FORM, adjudication_form
from curate.annotation.items import direction_for, language_of
from curate.annotation.rounds import (
    LEAD,
    count_waiting,
    next_name,
    one_at_a_time,
    open_rounds,
    read_round,
)
from curate.annotation.syncing import sync
from curate.annotation.wording import form_language
from curate.schemas.annotation import Form, OpenRound, Round
from curate.schemas.reasons import explain
from curate.store import disputes
from curate.store.round_rows import read_texts
from curate.store.rounds import (
    Item,
    add_items,
    add_seats,
    assign,
    read_items,
    read_rounds,
    save_round,
)
from curate.store.workspace import Workspace

_GIVEN_BY = {
    "verdict": "The fact-checker's verdict",
    "imported": "The imported label",
    "presumed": "The source's label",
}


def adjudicate(
    workspace: Workspace,
    round: str | None = None,
    *,
    n: int | None = None,
    offline: bool = False,
    language: str | None = None,
) -> list[OpenRound]:
    """Send the lead the disputes of one round, or all that waits, and return a project for each task.

    An open project takes further items, up to `n` unanswered ones. Rulings take effect at each sync.
    """
    with one_at_a_time(workspace):
        rounds = [read_round(workspace, round)] if round else read_rounds(workspace)
        forms = {} if round else {LABEL_FORM.field: LABEL_FORM}
        forms |= {each.form.field: each.form for each in rounds if each.kind == "labelling"}
        forms.pop(PARAPHRASE_FORM.field, None)
        sync(workspace)
        only = rounds[0].name if round else None
        projects = (_gather(workspace, form, only, n, offline, language) for form in forms.values())
        return [deliver(workspace, project) for project in projects if project]


def _gather(
    workspace: Workspace, form: Form, only: str | None, n: int | None, offline: bool, language: str | None
) -> Round | None:
    ruled_on = (each for each in open_rounds(workspace) if each.kind == "adjudication")
    round_ = next((each for each in ruled_on if each.form.field == form.field), None)
    asked = read_items(workspace, round_) if round_ else {}
    unanswered = sum(count_waiting(workspace, round_).values()) if round_ else 0
    queue = {
        seq: note for seq, note in questions_for_the_lead(workspace, form, only).items() if seq not in asked
    }
    seqs = list(queue)[: n and max(0, n - unanswered)]
    if not seqs:
        return round_ if unanswered else None
    if round_ is None:
        check_server(workspace, offline=offline)
        texts = list(read_texts(workspace, seqs))
        language, _ = form_language(language, map(language_of, texts))
        round_ = Round(
            name=next_name(workspace, "adjudication"),
            kind="adjudication",
            form=adjudication_form(form, language),
            language=language,
            # Later items may be in another language.
            direction="rtl" if direction_for(texts) == "rtl" else "mixed",
            offline=offline,
        )
    with workspace.transaction():
        save_round(workspace, round_)
        add_items(workspace, round_, (Item(seq, note=queue[seq]) for seq in seqs))
        assign(workspace, add_seats(workspace, round_, {LEAD: None})[LEAD], seqs)
    return round_


def questions_for_the_lead(workspace: Workspace, form: Form, only: str | None = None) -> dict[int, str]:
    """Why each waiting row needs a ruling, with its votes. Rows that are kept out of splits come first."""
    votes = disputes.unruled_votes(workspace, form, only)
    reasons: dict[int, list[str]] = defaultdict(list)
    if form.field == "label" and only is None:
        for seq, reason in _unread_and_referred(workspace):
            reasons[seq].append(reason)
    disagreements = []
    for seq, cast in votes.items():
        given, basis, rating = disputes.given_label(workspace, seq)
        labels = {label for _, label, _ in cast}
        if form.field == "label" and given and labels != {given}:
            as_written = f" ({rating})" if rating and rating != given else ""
            reasons[seq].append(f"{_GIVEN_BY[basis]} is {given}{as_written}.")
        if len(labels) > 1:
            disagreements.append(seq)
    for seq in disagreements:
        reasons[seq].insert(0, "The annotators disagree.")
    return {
        seq: "\n".join(
            [
                *why,
                *(
                    f"{who}: {label}{f' ({reason})' if reason else ''}"
                    for who, label, reason in votes.get(seq, ())
                ),
            ]
        )
        for seq, why in reasons.items()
    }


def _unread_and_referred(workspace: Workspace) -> Iterator[tuple[int, str]]:
    for seq, hold in disputes.held_rows(workspace).items():
        yield seq, f"The row waits: {explain(hold)}. Write it in the box to use the row."
    for seq, rating in disputes.unread_ratings(workspace).items():
        yield (
            seq,
            f"The verdict {rating!r} is neither fake nor authentic." if rating else "It has no verdict.",
        )
    for seq, reason, detail in disputes.unruled_referrals(workspace):
        yield seq, f"{explain(reason).capitalize()}: {detail}"
