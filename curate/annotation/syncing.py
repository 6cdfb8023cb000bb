"""Fetching answers from the server."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress

from curate.annotation.rounds import LEAD, one_at_a_time, open_rounds, read_round
from curate.annotation.rulings import apply_rulings
from curate.annotation.studio.client import NotFound, StudioServer, StudioTask
from curate.annotation.studio.servers import server_with_id
from curate.annotation.vetting import store_tasks
from curate.console.terminal import progress
from curate.schemas.annotation import Round
from curate.schemas.annotation_results import Collected
from curate.schemas.errors import CurateError
from curate.store.command_lines import command_line
from curate.store.judgments import read_incidents
from curate.store.rounds import (
    RoundProgress,
    Seat,
    end_seat,
    read_rounds,
    read_seats,
    read_waiting,
    round_progress,
    save_round,
    seats_in,
)
from curate.store.workspace import Workspace


def sync(workspace: Workspace, round: str | None = None) -> Collected:
    """Store the answers of one open round, or of all. The lead's rulings take effect at once."""
    if not _to_sync(workspace, round):
        return collected(workspace, [], 0, 0)
    new, changed, with_news = 0, 0, set()
    with one_at_a_time(workspace):
        rounds = _to_sync(workspace, round)
        seats = seats_in(workspace, rounds)
        with progress("Fetching projects", len(seats)) as advance:
            for round_, seat in seats:
                # The server of a closed round may be gone for good.
                with nullcontext() if round_.is_open else suppress(CurateError):
                    counts = fetch(workspace, round_, seat)
                    new, changed = new + counts[0], changed + counts[1]
                    with_news |= {round_.name} if any(counts) else set()
                advance(1)
        rounds = [round_ for round_ in rounds if round_.is_open or round_.name in with_news]
        for round_ in rounds:
            follow_up(workspace, round_)
    return collected(workspace, rounds, new, changed)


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


def _to_sync(workspace: Workspace, name: str | None) -> list[Round]:
    """The lead can still change a ruling after its round is closed."""
    rounds = [read_round(workspace, name)] if name else read_rounds(workspace)
    wanted = [each for each in rounds if each.is_open or (each.kind == "adjudication" and not each.offline)]
    return wanted or open_rounds(workspace, name)


def fetch(workspace: Workspace, round_: Round, seat: Seat, wait: float | None = None) -> tuple[int, int]:
    """Store one person's answers, and return how many were new and how many had changed.

    `wait` is how many seconds the server may stay silent, if that is less than usual.
    """
    if not ((seat.is_active or round_.kind == "adjudication") and seat.project):
        return 0, 0
    if (server := server_with_id(workspace, seat.server, stopped_too=True)) is None:
        return store_tasks(workspace, round_, seat, [], None)
    with server:
        server.http.timeout = wait or server.http.timeout
        tasks = server.tasks(seat.project) or []
        account = server.lead() if seat.annotator == LEAD else server.account(seat.annotator)
        for task in () if server.is_guarded else _spare_copies(tasks):
            server.delete_task(task["id"])
    return store_tasks(workspace, round_, seat, tasks, account.user)


def follow_up(workspace: Workspace, round_: Round) -> None:
    """What new answers lead to: rulings take effect, and a finished test can no longer be changed."""
    if round_.kind == "adjudication":
        apply_rulings(workspace, round_)
    elif round_.is_open and round_.kind in ("screening", "practice"):
        for seat in read_seats(workspace, round_):
            if seat.is_active and not read_waiting(workspace, seat):
                retire(workspace, round_, seat)
        if not any(seat.is_active for seat in read_seats(workspace, round_)):
            save_round(workspace, round_.model_copy(update={"is_open": False}))


def retire(workspace: Workspace, round_: Round, seat: Seat) -> None:
    """End a person's part in a round. Answers that they give until they are locked out still count."""
    is_served = seat.is_active and seat.project
    if is_served and (server := server_with_id(workspace, seat.server, stopped_too=True)):
        with server:
            _lock_out(server, round_, seat)
        if server.is_guarded:
            fetch(workspace, round_, seat)
    end_seat(workspace, seat)


def _lock_out(server: StudioServer, round_: Round, seat: Seat) -> None:
    assert seat.project
    with suppress(NotFound):
        if round_.kind != "adjudication":
            server.lock_out(seat.project)
        if round_.kind == "screening" and not server.is_guarded:
            # Later candidates could read the answers.
            server.delete_project(seat.project, seat.marker)


def _spare_copies(tasks: list[StudioTask]) -> Iterator[StudioTask]:
    """Unanswered twins of a task, which an import that outlived its killed command can leave."""
    tickets = set()
    for task in sorted(tasks, key=lambda task: not task["annotations"]):
        ticket = task["data"].get("id")
        if isinstance(ticket, str):
            if ticket in tickets and not task["annotations"]:
                yield task
            tickets.add(ticket)
