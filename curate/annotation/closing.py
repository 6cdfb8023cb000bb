"""Closing a round: its answers become decisions, and its record is kept for the report."""

from collections import Counter

import pandas as pd

from curate.annotation.agreement.aggregation import aggregate
from curate.annotation.candidates import screening_results
from curate.annotation.claims import apply_reviews
from curate.annotation.forms import ACCEPT, EDIT, REJECT
from curate.annotation.rounds import count_waiting, one_at_a_time, open_rounds, read_round
from curate.annotation.rulings import apply_rulings
from curate.annotation.studio.client import Unreachable
from curate.annotation.syncing import retire, sync
from curate.console.terminal import say
from curate.schemas.annotation import Method, Round
from curate.schemas.annotation_results import RoundSummary, Waiver
from curate.schemas.articles import Decision
from curate.schemas.errors import UsageError
from curate.schemas.history import Cause
from curate.store.corrections import correct_text
from curate.store.decisions import record_decisions
from curate.store.judgments import answers_of_rounds, round_outcomes
from curate.store.rounds import read_items, read_rounds, read_seats, save_round
from curate.store.summaries import read_summaries, save_summary
from curate.store.workspace import Workspace

SURE_ENOUGH_TO_BREAK_A_TIE = 0.9


def close_rounds(
    workspace: Workspace, name: str | None = None, *, unfinished: bool = False, method: Method = "reliability"
) -> list[RoundSummary]:
    """Sync and close the named round, or every open one that has all its answers.

    `unfinished` also closes one round that lacks some. Closing a closed round gives its summary again.
    """
    with one_at_a_time(workspace):
        rounds = (
            [read_round(workspace, name)] if name else open_rounds(workspace) or read_rounds(workspace)[-1:]
        )
        if not rounds:
            raise UsageError(
                "There is no round to close. Run `curate annotate start` or `annotate import` first."
            )
        if not rounds[0].is_open:
            say(f"{rounds[0].name} is closed already.")
            if rounds[0].kind == "adjudication" or not name:
                synced = sync(workspace)
                if late := synced.new + synced.changed:
                    say(f"Answers that came in since, and were applied: {late:,}.")
            stored = read_summaries(workspace, "round").get(rounds[0].name)
            return [RoundSummary(**stored)] if stored else []
        _sync_unless_all_are_in(workspace, name, rounds)
        owing = {round_.name: owed for round_ in rounds if (owed := count_waiting(workspace, round_))}
        if unfinished and len(owing) > 1:
            raise UsageError(
                f"Several rounds wait for answers: {', '.join(owing)}. Name the one to cut short, "
                "as in `curate annotate close ROUND --unfinished`."
            )
        ready = [round_ for round_ in rounds if unfinished or round_.name not in owing]
        still_open = [] if unfinished else [_still_waits(name, owed) for name, owed in owing.items()]
        if not ready:
            can_move = any(round_.request for round_ in rounds)
            move = " give the work to others with `curate annotate reassign`," if can_move else ""
            raise UsageError(
                f"{' '.join(still_open)} Wait,{move} or add --unfinished to close with the answers so far."
            )
        for line in still_open:
            say(f"{line} It stays open.")
        return [_close(workspace, round_, method) for round_ in ready]


def _sync_unless_all_are_in(workspace: Workspace, name: str | None, rounds: list[Round]) -> None:
    try:
        sync(workspace, name)
    except Unreachable:
        if all(count_waiting(workspace, round_) for round_ in rounds):
            raise
        say("Your server does not answer, so the answers of the last sync count.")


def _still_waits(name: str, owed: dict[str, int]) -> str:
    return f"{name} still waits for answers: {', '.join(f'{n:,} from {who}' for who, n in owed.items())}."


def _close(workspace: Workspace, round_: Round, method: Method) -> RoundSummary:
    for seat in read_seats(workspace, round_):
        retire(workspace, round_, seat)
    judgments = answers_of_rounds(workspace, [round_.name])
    is_labelling = round_.kind == "labelling"
    is_claim = round_.form.is_claim
    # An earlier round on a claim may have been about another wording.
    votes = _with_other_rounds(workspace, round_, judgments) if is_labelling and not is_claim else judgments
    decisions, edits = _decide(votes, round_, method) if is_labelling else ([], {})
    with workspace.transaction():
        if is_claim:
            apply_reviews(workspace, round_, decisions, edits)
        else:
            for article_id, wording in edits.items():
                correct_text(workspace, article_id, body=wording, cause=Cause("review", round=round_.name))
        record_decisions(workspace, decisions)
        if round_.kind == "adjudication":
            decisions = apply_rulings(workspace, round_)
        save_round(workspace, round_.model_copy(update={"is_open": False}))
        summary = _summary(workspace, round_, len(judgments), votes, decisions, method)
        if is_labelling:
            save_summary(workspace, "round", round_.name, summary.model_dump(mode="json"))
    return summary


def _with_other_rounds(workspace: Workspace, round_: Round, judgments: pd.DataFrame) -> pd.DataFrame:
    """Add what others said about these items in other rounds, or the round closed last would decide alone."""
    same_task = (each for each in read_rounds(workspace, "labelling") if each.form.task == round_.form.task)
    others = answers_of_rounds(workspace, [each.name for each in same_task])
    others = others[
        others["item"].isin(judgments.loc[~judgments["hidden_gold"], "item"])
        & ~others["hidden_gold"]
        & others["label"].isin([choice.value for choice in round_.form.choices])
    ]
    pooled = pd.concat([judgments, others], ignore_index=True)
    return pooled.drop_duplicates(["item", "worker"])


def _decide(judgments: pd.DataFrame, round_: Round, method: Method) -> tuple[list[Decision], dict[str, str]]:
    """The decision on each item that has over half of its answers, and the wording of edited texts."""
    counts = judgments.loc[~judgments["hidden_gold"], "item"].value_counts()
    decidable = counts.index[2 * counts > (round_.answers_per_item or 1)]
    if decidable.empty:
        return [], {}
    # A claim with a tie goes on waiting, while an augmented row can be done without.
    after_a_tie = REJECT if round_.form.is_paraphrase else None
    votes = judgments[["item", "worker", "label"]]
    if round_.form.is_review:
        # An edit says that the text will not do as it is, so one without a new wording rejects it.
        mended = judgments["wording"].notna().map({True: ACCEPT, False: REJECT})
        votes = votes.assign(label=votes["label"].mask(votes["label"] == EDIT, mended))
    outcomes = aggregate(votes, method=method)
    even = aggregate(votes, method="majority").query("tied")["item"]
    outcomes["tied"] |= outcomes["item"].isin(even) & (outcomes["confidence"] < SURE_ENOUGH_TO_BREAK_A_TIE)
    outcomes = outcomes[outcomes["item"].isin(decidable)]
    decisions = [
        Decision(
            article_id=item,
            field=round_.form.field,
            basis="annotators",
            value=after_a_tie if tied else label,
            confidence=round(confidence, 4),
            round=round_.name,
        )
        for item, label, confidence, tied in outcomes[["item", "label", "confidence", "tied"]].to_numpy()
    ]
    if not round_.form.is_review:
        return decisions, {}
    accepted = {decision.article_id for decision in decisions if decision.value == ACCEPT}
    edits = judgments[(judgments["label"] == EDIT) & judgments["wording"].notna()]
    edited = edits[edits["item"].isin(accepted)]
    return decisions, dict(zip(edited["item"], edited["wording"], strict=True))


def _summary(
    workspace: Workspace,
    round_: Round,
    answers: int,
    votes: pd.DataFrame,
    decisions: list[Decision],
    method: Method,
) -> RoundSummary:
    seats, screening = read_seats(workspace, round_), screening_results(workspace)
    names = [seat.annotator for seat in seats]
    round_items = read_items(workspace, round_).values()
    items, gold = len(round_items), sum(item.is_gold for item in round_items)
    outcomes = round_outcomes(workspace, round_.name).values() if round_.kind == "labelling" else ()
    values = Counter(decision.value for decision in decisions)
    return RoundSummary(
        round=round_.name,
        kind=round_.kind,
        task=round_.form.task,
        items=items - gold,
        hidden_gold=gold,
        answers=answers,
        answers_per_item=round_.answers_per_item or round(answers / max(items, 1)),
        annotators=names,
        screening=[score for score in screening.candidates if score.name in names],
        pass_mark=screening.pass_mark,
        waivers=[Waiver(annotator=seat.annotator, reason=seat.waiver) for seat in seats if seat.waiver],
        method=method if round_.kind == "labelling" else round_.kind,
        labels={value: count for value, count in values.most_common() if value is not None},
        disputed=(votes[~votes["hidden_gold"]].groupby("item")["label"].nunique() > 1).sum(),
        ties=values[None],
        conflicts=sum(outcome.is_conflict for outcome in outcomes),
        unfinished=items - gold - len(decisions),
    )
