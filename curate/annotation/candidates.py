"""Who has passed screening, and so who may take part in a round."""

from collections import defaultdict
from collections.abc import Sequence

from curate.schemas.annotation import CandidateScore, Form, Round, ScreeningResults, ScreeningRule
from curate.schemas.errors import UsageError
from curate.store.judgments import current_answers
from curate.store.rounds import Seat, read_items, read_rounds, read_waiting, seats_in
from curate.store.summaries import read_summaries, save_summary
from curate.store.workspace import Workspace

NOBODY_SCREENED = "nobody in the workspace had been screened"
OTHER_TASK = "screening tests fake and authentic, and this round asks something else"
IMPORTED = "the answers were imported"


def screening_rule(workspace: Workspace) -> ScreeningRule:
    return ScreeningRule(**read_summaries(workspace, "screening").get("rule", {}))


def change_screening_rule(
    workspace: Workspace, *, pass_mark: float | None = None, select: int | None = None
) -> ScreeningResults:
    """Set the pass mark (0.85 or 85) or how many are selected, for past and future screenings."""
    asked = {"pass_mark": as_share(pass_mark), "select": select}
    if given := {key: value for key, value in asked.items() if value is not None}:
        rule = ScreeningRule(**screening_rule(workspace).model_dump() | given)
        save_summary(workspace, "screening", "rule", rule.model_dump())
    return screening_results(workspace)


def as_share(pass_mark: float | None) -> float | None:
    if pass_mark is None or 0 <= pass_mark < 1:
        return pass_mark
    if not 1 < pass_mark < 100:
        raise UsageError("A candidate must score above the pass mark. Give one such as 0.85.")
    return pass_mark / 100


def screening_results(workspace: Workspace) -> ScreeningResults:
    """Each candidate's latest finished attempt, the best first."""
    rule = screening_rule(workspace)
    attempts = defaultdict(list)
    for test, seat in seats_in(workspace, read_rounds(workspace, "screening")):
        attempts[seat.annotator].append((test, seat))
    scores = [_score(workspace, name, own, rule) for name, own in attempts.items()]
    scores.sort(key=lambda score: (-(score.accuracy or 0), -(score.fake_f1 or 0), score.name))
    selected = [score.name for score in scores if score.passed][: rule.select]
    return ScreeningResults(
        **rule.model_dump(),
        candidates=[score.model_copy(update={"selected": score.name in selected}) for score in scores],
        selected=selected,
        advice=_advice(scores, rule),
    )


def _score(
    workspace: Workspace, name: str, attempts: list[tuple[Round, Seat]], rule: ScreeningRule
) -> CandidateScore:
    waiting = sum(len(read_waiting(workspace, seat)) for _, seat in attempts)
    finished = []
    for test, seat in attempts:
        labels = {seq: each.label for seq, each in current_answers(workspace, seat.id).items() if each.label}
        if labels and not seat.is_active:
            finished.append((test, labels))
    if not finished:
        return CandidateScore(name=name, attempts=0, waiting=waiting)
    import pandas as pd

    from curate.annotation.agreement.gold import score_annotators

    test, labels = finished[-1]
    # An item left out counts as wrong, or passing would take only the easy ones.
    rows = [
        (seq, name, labels.get(seq, "-"), item.truth) for seq, item in read_items(workspace, test).items()
    ]
    (score,) = score_annotators(pd.DataFrame(rows, columns=["item", "worker", "label", "truth"], dtype="str"))
    return CandidateScore(
        name=name,
        attempts=len(finished),
        waiting=waiting,
        items=len(rows),
        passed=sum(label == truth for *_, label, truth in rows) / len(rows) > rule.pass_mark,
        **score.model_dump(include={"accuracy", "low", "high", "fake_f1"}),
    )


def _advice(scores: list[CandidateScore], rule: ScreeningRule) -> list[str]:
    passed = sum(score.passed for score in scores)
    if passed >= rule.select or not scores or any(score.waiting for score in scores):
        return []
    failed = " ".join(score.name for score in scores if not score.passed) or "NAME..."
    return [
        f"{passed} of the {rule.select} that you want passed. Untrained readers score about 75%. You can:",
        f"  let them practise:  curate annotate screen --practice --annotators {failed}",
        f"  test them afresh:   curate annotate screen --retake --annotators {failed}",
        "  screen others:      curate annotate screen --annotators NAME...",
        "  lower the mark:     curate annotate screen --pass-mark 0.75",
        "  go ahead anyway:    curate annotate start --allow-unscreened --annotators ...",
        "The report records the mark, the attempts and who took part without passing.",
    ]


def admit(
    workspace: Workspace, people: Sequence[str], form: Form, allow_unscreened: bool
) -> tuple[dict[str, str | None], list[str]]:
    """Each person's waiver, or None if they passed, and what to tell the lead about it."""
    results = screening_results(workspace)
    scores = {score.name: score for score in results.candidates}
    others = [name for name in people if name not in scores or not scores[name].passed]
    waivers: dict[str, str | None] = dict.fromkeys(people)
    if not others or not form.is_label:
        return waivers | dict.fromkeys(others, OTHER_TASK), []
    if not scores:
        note = "Nobody has been screened, and the report will say so."
        return waivers | dict.fromkeys(others, NOBODY_SCREENED), [note]
    reasons = {name: _shortfall(scores.get(name), results.pass_mark) for name in others}
    listed = "; ".join(f"{name} {reason}" for name, reason in reasons.items())
    if not allow_unscreened:
        raise UsageError(
            f"A round takes only annotators who passed screening, and {listed}. "
            "See `curate annotate screen`, or add --allow-unscreened, which the report records."
        )
    waived = {name: f"{reason}, and the lead let them take part" for name, reason in reasons.items()}
    return waivers | waived, [f"The report will say that {listed}."]


def _shortfall(score: CandidateScore | None, pass_mark: float) -> str:
    if score is None:
        return "was not screened"
    if score.accuracy is None:
        return "had not finished screening"
    return f"scored {score.accuracy:.0%}, not above {pass_mark:.0%}"
