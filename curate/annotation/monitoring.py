"""How a round is going: progress, answers too quick to be read, and drift on hidden gold."""

from math import comb
from statistics import fmean, median

from curate.annotation.candidates import screening_results
from curate.annotation.reassignment import has_free_takers
from curate.annotation.rounds import read_round
from curate.schemas.annotation import CandidateScore, Round
from curate.schemas.annotation_results import AnnotatorProgress, RoundStatus
from curate.store.command_lines import command_line
from curate.store.judgments import current_answers, read_incidents
from curate.store.rounds import (
    RoundProgress,
    Seat,
    read_assignments,
    read_items,
    read_seats,
    read_waiting,
    round_progress,
)
from curate.store.workspace import Workspace

# Even a skimming reader stays well under this pace, and a long article can be judged from its opening.
CHARACTERS_A_SECOND = 300
LEAST_SECONDS, ALWAYS_ENOUGH_SECONDS = 1.5, 8
DRIFT_SIGNIFICANCE = 0.05


def round_status(workspace: Workspace, round: str | None = None) -> list[RoundStatus]:
    """The named round, or the open ones, or else the latest, as of the last sync."""
    rounds = round_progress(workspace)
    if round:
        name = read_round(workspace, round).name
        rounds = [progress for progress in rounds if progress.name == name]
    scores = {score.name: score for score in screening_results(workspace).candidates}
    wanted = [progress for progress in rounds if progress.is_open] or rounds[-1:]
    return [_status(workspace, progress, scores) for progress in wanted]


def _status(workspace: Workspace, progress: RoundProgress, scores: dict[str, CandidateScore]) -> RoundStatus:
    round_ = read_round(workspace, progress.name)
    seats = read_seats(workspace, round_)
    annotators = [_progress(workspace, round_, seat, scores.get(seat.annotator)) for seat in seats]
    return RoundStatus(
        round=round_.name,
        **{key: value for key, value in progress._asdict().items() if key != "name"},
        annotators=annotators,
        incidents=read_incidents(workspace, round_.name),
        next_step=_next_step(workspace, round_, annotators),
    )


def _progress(
    workspace: Workspace, round_: Round, seat: Seat, screened: CandidateScore | None
) -> AnnotatorProgress:
    sent = {each.seq: each for each in read_assignments(workspace, seat)}
    given, items = current_answers(workspace, seat.id), read_items(workspace, round_)
    in_order = (given[seq] for seq in dict.fromkeys([*sent, *given]) if seq in given and given[seq].label)
    answers = sorted(in_order, key=lambda answer: answer.answered_at or "")
    lengths = {seq: each.characters or 0 for seq, each in sent.items()}
    timed = [(each.seconds, lengths.get(each.seq, 0)) for each in answers if each.seconds is not None]
    hidden = {seq: item.truth for seq, item in items.items() if item.is_gold and round_.kind == "labelling"}
    gold = [int(answer.label == hidden[answer.seq]) for answer in answers if answer.seq in hidden]
    earlier, later = gold[: len(gold) // 2], gold[len(gold) // 2 :]
    before = list(earlier)
    if screened and screened.accuracy is not None:
        right = round(screened.accuracy * screened.items)
        before += [1] * right + [0] * (screened.items - right)
    return AnnotatorProgress(
        name=seat.annotator,
        is_active=seat.is_active,
        answered=len(answers),
        skipped=len(given) - len(answers),
        waiting=len(read_waiting(workspace, seat)),
        median_seconds=median(seconds for seconds, _ in timed) if timed else None,
        too_quick=sum(is_too_quick(seconds, characters) for seconds, characters in timed),
        gold_items=len(gold),
        gold_earlier=fmean(earlier) if earlier else None,
        gold_later=fmean(later) if later else None,
        drifting=chance_of_such_a_fall(before, later) < DRIFT_SIGNIFICANCE,
    )


def is_too_quick(seconds: float, characters: int) -> bool:
    return seconds < min(max(characters / CHARACTERS_A_SECOND, LEAST_SECONDS), ALWAYS_ENOUGH_SECONDS)


def chance_of_such_a_fall(before: list[int], after: list[int]) -> float:
    """Fisher's exact test, one-sided, on lists of right (1) and wrong (0). scipy is slow to load."""
    total, right = len(before) + len(after), sum(before) + sum(after)
    as_few = sum(comb(right, hits) * comb(total - right, len(after) - hits) for hits in range(sum(after) + 1))
    return as_few / comb(total, len(after))


def _next_step(workspace: Workspace, round_: Round, people: list[AnnotatorProgress]) -> str | None:
    if not round_.is_open:
        return None
    seats = read_seats(workspace, round_)
    waiting = [each for seat in seats for each in read_waiting(workspace, seat)]
    if not waiting:
        can_move = round_.request and any(person.skipped for person in people)
        words = ["reassign" if can_move and has_free_takers(workspace, round_) else "close", round_.name]
    elif round_.offline:
        words = ["sheets", round_.name]
    elif not all(each.fingerprint for each in waiting):
        # Some items have not reached the server, and these commands send them.
        words = ["adjudicate"] if round_.kind == "adjudication" else ["invite", round_.name]
    else:
        words = ["status", round_.name]
    return command_line(workspace, "annotate", *words)
