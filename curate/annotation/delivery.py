"""Bringing a round's projects on the server up to what the store says. Any step can be done twice."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

from curate.annotation.items import fingerprint, shown, solution
from curate.annotation.rounds import LEAD
from curate.annotation.sheets import importing_command, note_written, write_sheets
from curate.annotation.studio.client import StudioServer
from curate.annotation.studio.pages import write_page
from curate.annotation.studio.project import project_settings
from curate.annotation.studio.servers import current_server, server_with_id
from curate.console.terminal import progress
from curate.schemas.annotation import Round
from curate.schemas.annotation_results import Access, OpenRound
from curate.store.command_lines import command_line
from curate.store.rounds import (
    Item,
    Seat,
    read_assignments,
    read_items,
    read_seats,
    read_waiting,
    save_project,
    save_sent,
)
from curate.store.workspace import Workspace

BATCH = 1250
LONGEST_TITLE = 50
UNGUARDED = (
    "Your own server has no guard: any member can open any project. `sync` leaves out answers that "
    "someone else changed. `curate studio up` gives a server that keeps annotators blind."
)


class Shown(NamedTuple):
    fields: dict[str, str]
    fingerprint: str
    characters: int


def check_server(workspace: Workspace, *, offline: bool) -> None:
    """Fail before a round is stored, if it could not be delivered."""
    if not offline:
        with current_server(workspace) as server:
            server.lead()


def deliver(workspace: Workspace, round_: Round, notes: Sequence[str] = ()) -> OpenRound:
    """Give each person their items, in a project or in a workbook, and say how they reach them."""
    seats = [seat for seat in read_seats(workspace, round_) if seat.is_active]
    accesses, url, notes = [], None, list(notes)
    if round_.offline:
        accesses = write_sheets(workspace, round_.name)
    else:
        unsent = sum(not each.fingerprint for seat in seats for each in read_waiting(workspace, seat))
        made: dict[int, Shown] = {}
        with progress("Sending items", unsent) as advance:
            for seat in seats:
                with server_with_id(workspace, seat.server) or current_server(workspace) as server:
                    accesses.append(_deliver_to(workspace, round_, seat, server, made, advance))
                url = server.public_url
                if not server.is_guarded and UNGUARDED not in notes:
                    notes.append(UNGUARDED)
    opened = described(round_, list(read_items(workspace, round_).values()), accesses, notes)
    return opened.model_copy(update={"url": url, "next_step": _next_step(workspace, round_, accesses)})


def described(round_: Round, items: list[Item], accesses: list[Access], notes: list[str]) -> OpenRound:
    hidden_gold = sum(item.is_gold for item in items) if round_.kind == "labelling" else 0
    return OpenRound(
        round=round_.name,
        kind=round_.kind,
        task=round_.form.task,
        language=round_.language,
        items=len(items) - hidden_gold,
        hidden_gold=hidden_gold,
        url=None,
        annotators=accesses,
        notes=notes,
    )


def _next_step(workspace: Workspace, round_: Round, accesses: list[Access]) -> str:
    if round_.offline:
        return importing_command(workspace, [access.sheet for access in accesses if access.sheet])
    words = ("close" if round_.kind == "adjudication" else "invite", round_.name)
    return command_line(workspace, "annotate", *words)


def _deliver_to(
    workspace: Workspace,
    round_: Round,
    seat: Seat,
    server: StudioServer,
    made: dict[int, Shown],
    advance: Callable[[int], None],
) -> Access:
    project, there = _project(workspace, round_, seat, server)
    unsent = [
        each for each in read_waiting(workspace, seat) if not (each.fingerprint and each.ticket in there)
    ]
    # While the server stores a batch, it also signs the person up, and the next batch is made ready.
    with ThreadPoolExecutor(2) as sender:
        signing_up = sender.submit(
            server.lead if seat.annotator == LEAD else partial(server.account, seat.annotator)
        )
        sending: Future[None] | None = None
        sent = []
        for start in range(0, len(unsent), BATCH):
            batch, tasks = unsent[start : start + BATCH], {}
            new = [each.seq for each in batch if each.seq not in made]
            made |= zip(new, map(partial(_for_server, server), shown(workspace, round_, new)), strict=True)
            for each in batch:
                fields, mark, characters = made[each.seq]
                sent.append((mark, characters, each.position))
                if each.ticket not in there:
                    tasks[each.position] = {**fields, "id": each.ticket}
            if sending:
                sending.result()
            sending = sender.submit(server.add_tasks, project, tasks) if tasks else None
            advance(len(batch))
        if sending:
            sending.result()
    save_sent(workspace, sent)
    if round_.kind == "adjudication":
        note_written(workspace, ((each.ticket, made[each.seq].fields) for each in unsent))
    account = signing_up.result()
    if server.is_guarded:
        write_page(workspace, project, round_, _solutions(workspace, round_, seat))
    server.admit(project, account.login)
    return Access(
        name=seat.annotator,
        items=sum(not each.is_withdrawn for each in read_assignments(workspace, seat)),
        login=account.login,
        password=account.password,
        project=project,
        url=f"{server.public_url}/projects/{project}/data?labeling=1",
    )


def _for_server(server: StudioServer, fields: dict[str, str]) -> Shown:
    if server.is_guarded:
        # Whatever a task holds can be read in the browser, so this server gets a solution apart from it.
        fields.pop("solution", None)
    return Shown(fields, fingerprint(fields), sum(map(len, fields.values())))


def _solutions(workspace: Workspace, round_: Round, seat: Seat) -> dict[str, str]:
    if round_.kind != "practice":
        return {}
    items = read_items(workspace, round_)
    return {
        each.ticket: solution(round_, items[each.seq].truth) for each in read_assignments(workspace, seat)
    }


def _project(workspace: Workspace, round_: Round, seat: Seat, server: StudioServer) -> tuple[int, set[str]]:
    """The seat's project, which is made if it is missing, and the tickets that it holds."""
    title = f"{round_.name}: {seat.annotator}"[:LONGEST_TITLE].strip()
    if seat.server == server.secrets.id:
        project = seat.project or server.find_project(seat.marker, title)
        tasks = server.tasks(project) if project else None
        if project and tasks is not None:
            save_project(workspace, seat, server.secrets.id, project)
            return project, {str(task["data"].get("id")) for task in tasks}
    save_project(workspace, seat, server.secrets.id, None)
    project = server.create_project(
        seat.marker, title, project_settings(round_, is_managed=server.is_guarded)
    )
    save_project(workspace, seat, server.secrets.id, project)
    return project, set()
