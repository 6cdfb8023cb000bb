"""A round's answers, and what a sync or an import brought in."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from curate.annotation.rounds import (
    read_round,
)
from curate.schemas.annotation import Collected, Round
from curate.store.command_lines import command_line
from curate.store.judgments import (
    read_answers,
    read_incidents,
)
from curate.store.rounds import (
    RoundProgress,
    round_progress,
)
from curate.store.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd


def read_judgments(workspace: Workspace, round: str) -> "pd.DataFrame":
    """A round's answers, without skips: item, worker, label, reason, truth, seconds, hidden_gold, wording.

    `truth` is the label that a fact-checker, an import or the lead had given when the round began.
    """
    return read_answers(workspace, [read_round(workspace, round).name])


def collected(
    workspace: Workspace, rounds: list[Round], new: int, changed: int, notes: Iterable[str] = ()
) -> Collected:
    names = [round_.name for round_ in rounds]
    progress = [round_ for round_ in round_progress(workspace) if round_.name in names]
    return Collected(
        rounds=names,
        new=new,
        changed=changed,
        answers=sum(round_.answered for round_ in progress),
        waiting=sum(round_.waiting for round_ in progress),
        incidents=[incident for name in names for incident in read_incidents(workspace, name)],
        notes=list(notes),
        next_step=command_line(workspace, *_next_step(progress)),
    )


def _next_step(rounds: list[RoundProgress]) -> list[str]:
    still_open = [round_ for round_ in rounds if round_.is_open]
    if finished := [
        each for each in still_open if not each.waiting and each.kind in ("labelling", "adjudication")
    ]:
        return ["annotate", "close", finished[-1].name]
    if rounds and all(round_.kind == "screening" for round_ in rounds):
        return ["annotate", "screen"]
    return ["annotate", "status"] if still_open else ["status"]
