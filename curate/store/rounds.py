"""Annotation rounds: their items, their people, and who was given what."""

import random
import secrets
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from curate.store.workspace import Workspace

if TYPE_CHECKING:
    from curate.schemas.annotation import Round

_TICKET_BYTES = 8


class Item(NamedTuple):
    seq: int
    is_gold: bool = False
    truth: str | None = None
    note: str | None = None


class Seat(NamedTuple):
    """One person's place in one round."""

    id: int
    round: str
    annotator: str
    waiver: str | None
    is_active: bool
    marker: str
    server: str | None
    project: int | None


class Assignment(NamedTuple):
    position: int
    seat: int
    seq: int
    ticket: str
    is_withdrawn: bool
    fingerprint: str | None
    """Of the text that reached the server; None until it has."""
    characters: int | None


class RoundProgress(NamedTuple):
    name: str
    kind: str
    """`labelling`, `screening`, `practice` or `adjudication`."""
    task: str
    is_open: bool
    items: int
    answered: int
    waiting: int
    """Answers that were asked for and have not been synced or imported."""


def read_rounds(workspace: Workspace, *kinds: str) -> list["Round"]:
    """Every round, or those of these kinds, the latest last."""
    from curate.schemas.annotation import Round

    rows = workspace.db.execute("SELECT plan, is_open FROM rounds ORDER BY rowid")
    rounds = (Round.model_validate_json(plan).model_copy(update={"is_open": bool(on)}) for plan, on in rows)
    return [round_ for round_ in rounds if not kinds or round_.kind in kinds]


def save_round(workspace: Workspace, round_: "Round") -> None:
    plan = round_.model_dump_json(exclude={"is_open"})
    with workspace.transaction() as db:
        db.execute(
            """INSERT INTO rounds (name, kind, task, plan, is_open) VALUES (?, ?, ?, ?, ?)
            ON CONFLICT (name) DO UPDATE SET plan = excluded.plan, is_open = excluded.is_open""",
            (round_.name, round_.kind, round_.form.task, plan, round_.is_open),
        )


def round_progress(workspace: Workspace) -> list[RoundProgress]:
    """Every round, the latest last."""
    rows = workspace.db.execute(
        """SELECT name, kind, task, is_open,
            (SELECT count(*) FROM round_items WHERE round = name),
            (SELECT count(*) FROM answers WHERE round = name),
            (SELECT count(*) FROM waiting WHERE round = name)
        FROM rounds ORDER BY rowid"""
    )
    return [
        RoundProgress(name, kind, task, bool(is_open), *rest) for name, kind, task, is_open, *rest in rows
    ]


def add_items(workspace: Workspace, round_: "Round", items: Iterable[Item]) -> None:
    rows = ((round_.name, *item) for item in items)
    with workspace.transaction() as db:
        db.executemany("INSERT OR IGNORE INTO round_items VALUES (?, ?, ?, ?, ?)", rows)


def read_items(workspace: Workspace, round_: "Round") -> dict[int, Item]:
    query = "SELECT seq, is_gold, truth, note FROM round_items WHERE round = ?"
    return {row[0]: Item(*row) for row in workspace.db.execute(query, [round_.name])}


def add_seats(workspace: Workspace, round_: "Round", waivers: Mapping[str, str | None]) -> dict[str, int]:
    """Seat each person, with their waiver if they need one, and return the ids of all the round's seats."""
    with workspace.transaction() as db:
        db.executemany(
            "INSERT OR IGNORE INTO seats (round, annotator, waiver, marker) VALUES (?, ?, ?, ?)",
            ((round_.name, name, waiver, secrets.token_hex(6)) for name, waiver in waivers.items()),
        )
    return {seat.annotator: seat.id for seat in read_seats(workspace, round_)}


def read_seats(workspace: Workspace, round_: "Round | None" = None) -> list[Seat]:
    """The seats of one round, or of all."""
    query = f"SELECT {', '.join(Seat._fields)} FROM seats WHERE round = coalesce(?, round) ORDER BY id"
    return [Seat(*row) for row in workspace.db.execute(query, [round_ and round_.name])]


def rounds_of_the_lead(workspace: Workspace) -> dict[str, str]:
    """The server of each adjudication that has a project."""
    query = (
        "SELECT name, server FROM seats JOIN rounds ON name = round WHERE kind = 'adjudication' AND project"
    )
    return dict(workspace.db.execute(query))


def seats_in(workspace: Workspace, rounds: Iterable["Round"]) -> list[tuple["Round", Seat]]:
    return [(round_, seat) for round_ in rounds for seat in read_seats(workspace, round_)]


def save_project(workspace: Workspace, seat: Seat, server: str, project: int | None) -> None:
    with workspace.transaction() as db:
        db.execute("UPDATE seats SET server = ?, project = ? WHERE id = ?", (server, project, seat.id))


def end_seat(workspace: Workspace, seat: Seat) -> None:
    """The person no longer owes any answer."""
    with workspace.transaction() as db:
        db.execute("UPDATE seats SET is_active = 0 WHERE id = ?", [seat.id])
        owed = "SELECT position FROM waiting WHERE seat = ?"
        db.execute(f"UPDATE assignments SET is_withdrawn = 1 WHERE rowid IN ({owed})", [seat.id])


def assign(workspace: Workspace, seat: int, seqs: Sequence[int], *, shuffled: bool = True) -> None:
    """Give the items to a seat in an order of its own, each under a random ticket. The seat is active."""
    order = random.Random(secrets.token_bytes(16)).sample(seqs, len(seqs)) if shuffled else seqs
    # The letter keeps a spreadsheet from reading a ticket as a number.
    rows = ((seat, seq, "t" + secrets.token_hex(_TICKET_BYTES)) for seq in order)
    with workspace.transaction() as db:
        db.execute("UPDATE seats SET is_active = 1 WHERE id = ?", [seat])
        db.executemany(
            "INSERT INTO assignments (seat, seq, ticket) VALUES (?, ?, ?) "
            "ON CONFLICT (seat, seq) DO UPDATE SET is_withdrawn = 0",
            rows,
        )


def deal(
    workspace: Workspace,
    round_: "Round",
    items: Iterable[Item],
    waivers: Mapping[str, str | None],
    shares: Mapping[str, Sequence[int]],
) -> None:
    """Store a round with its items and people, and give each person their share."""
    with workspace.transaction():
        save_round(workspace, round_)
        add_items(workspace, round_, items)
        for name, seat in add_seats(workspace, round_, waivers).items():
            assign(workspace, seat, shares[name], shuffled=round_.kind != "adjudication")


def read_assignments(workspace: Workspace, seat: Seat) -> list[Assignment]:
    rows = workspace.db.execute("SELECT rowid, * FROM assignments WHERE seat = ? ORDER BY rowid", [seat.id])
    return list(map(Assignment._make, rows))


def read_waiting(workspace: Workspace, seat: Seat) -> list[Assignment]:
    """The assignments that the person has neither answered nor skipped."""
    query = f"SELECT {', '.join(Assignment._fields)} FROM waiting WHERE seat = ? ORDER BY position"
    return list(map(Assignment._make, workspace.db.execute(query, [seat.id])))


def find_ticket(workspace: Workspace, ticket: str) -> Assignment | None:
    row = workspace.db.execute("SELECT rowid, * FROM assignments WHERE ticket = ?", [ticket]).fetchone()
    return Assignment(*row) if row else None


def save_sent(workspace: Workspace, sent: Iterable[tuple[str, int, int]]) -> None:
    """Each is the fingerprint of a text that reached the server, its length, and its position."""
    with workspace.transaction() as db:
        db.executemany("UPDATE assignments SET fingerprint = ?, characters = ? WHERE rowid = ?", sent)


def save_written(workspace: Workspace, cells: Iterable[tuple[str, str, str]]) -> None:
    """Each is a ticket, a field, and the digest of the text that a workbook has there."""
    with workspace.transaction() as db:
        db.executemany("INSERT OR IGNORE INTO written_cells VALUES (?, ?, ?)", cells)


def written_digests(workspace: Workspace, ticket: str) -> set[tuple[str, str]]:
    return set(workspace.db.execute("SELECT field, digest FROM written_cells WHERE ticket = ?", [ticket]))
