"""Storing rounds: their items, their people, and who was given what."""

import random
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from typing import NamedTuple

from filelock import FileLock

from curate.annotation.forms import spelling_key
from curate.console.terminal import printable
from curate.schemas.annotation import Round
from curate.schemas.errors import UsageError
from curate.store.workspace import Workspace

LEAD = "lead"
LONGEST_ANNOTATOR_NAME = 100
NO_ARTICLES = "This workspace has no articles yet. Run `curate crawl` or `curate import` first."
_TICKET_BYTES = 8


class Item(NamedTuple):
    seq: int
    is_gold: bool = False
    truth: str | None = None
    note: str | None = None


class Seat(NamedTuple):
    id: int
    annotator: str
    waiver: str | None
    is_active: bool
    marker: str
    server: str | None
    project: int | None


@contextmanager
def one_at_a_time(workspace: Workspace) -> Iterator[None]:
    """Commands that change rounds or their projects take turns. A block may hold another."""
    if not workspace.exists:
        raise UsageError(NO_ARTICLES)
    with FileLock(workspace.root / ".annotation.lock", is_singleton=True):
        yield


def read_rounds(workspace: Workspace) -> list[Round]:
    """Every round, the latest last."""
    rows = workspace.db.execute("SELECT plan, is_open FROM rounds ORDER BY rowid")
    return [Round.model_validate_json(plan).model_copy(update={"is_open": bool(on)}) for plan, on in rows]


def find_round(workspace: Workspace, name: str) -> Round | None:
    key = spelling_key(name)
    return next((round_ for round_ in read_rounds(workspace) if spelling_key(round_.name) == key), None)


def read_round(workspace: Workspace, name: str) -> Round:
    if round_ := find_round(workspace, name):
        return round_
    known = ", ".join(round_.name for round_ in read_rounds(workspace))
    next_step = f"Choose from: {known}." if known else "Run `curate annotate start` first."
    raise UsageError(f"This workspace has no round named {name!r}. {next_step}")


def open_rounds(workspace: Workspace, name: str | None = None) -> list[Round]:
    """The named round, which must be open, or all that are."""
    if name is None:
        return [round_ for round_ in read_rounds(workspace) if round_.is_open]
    round_ = read_round(workspace, name)
    if not round_.is_open:
        raise UsageError(f"{round_.name} is closed. Run `curate annotate start` for a new round.")
    return [round_]


def next_name(workspace: Workspace, stem: str) -> str:
    taken = {round_.name.casefold() for round_ in read_rounds(workspace)}
    return next(name for number in count(1) if (name := f"{stem}-{number}") not in taken)


def save_round(workspace: Workspace, round_: Round) -> None:
    with workspace.transaction() as db:
        db.execute(
            """INSERT INTO rounds (name, kind, task, plan, is_open) VALUES (?, ?, ?, ?, ?)
            ON CONFLICT (name) DO UPDATE SET plan = excluded.plan, is_open = excluded.is_open""",
            (
                *(round_.name, round_.kind, round_.form.task),
                *(round_.model_dump_json(exclude={"is_open"}), round_.is_open),
            ),
        )


def add_items(workspace: Workspace, round_: Round, items: Iterable[Item]) -> None:
    with workspace.transaction() as db:
        db.executemany(
            "INSERT OR IGNORE INTO round_items VALUES (?, ?, ?, ?, ?)",
            ((round_.name, *item) for item in items),
        )


def add_seats(workspace: Workspace, round_: Round, waivers: Mapping[str, str | None]) -> dict[str, int]:
    """Seat each person, with their waiver if they need one, and return the ids of all the round's seats."""
    with workspace.transaction() as db:
        db.executemany(
            "INSERT OR IGNORE INTO seats (round, annotator, waiver, marker) VALUES (?, ?, ?, ?)",
            ((round_.name, name, waiver, secrets.token_hex(6)) for name, waiver in waivers.items()),
        )
    return {seat.annotator: seat.id for seat in read_seats(workspace, round_)}


def read_seats(workspace: Workspace, round_: Round) -> list[Seat]:
    query = f"SELECT {', '.join(Seat._fields)} FROM seats WHERE round = ? ORDER BY id"
    return [Seat(*row) for row in workspace.db.execute(query, [round_.name])]


def assign(workspace: Workspace, seat: int, seqs: Sequence[int]) -> None:
    """Give the items to a seat in an order of its own, each under a ticket that tells nothing."""
    shuffled = random.Random(secrets.token_bytes(16)).sample(seqs, len(seqs))
    # The letter keeps a spreadsheet from reading a ticket as a number.
    rows = ((seat, seq, "t" + secrets.token_hex(_TICKET_BYTES)) for seq in shuffled)
    with workspace.transaction() as db:
        db.executemany(
            "INSERT INTO assignments (seat, seq, ticket) VALUES (?, ?, ?) "
            "ON CONFLICT (seat, seq) DO UPDATE SET is_withdrawn = 0",
            rows,
        )


def count_waiting(workspace: Workspace, round_: Round) -> dict[str, int]:
    """How many answers each person who owes any still owes."""
    query = "SELECT annotator, count(*) FROM waiting WHERE round = ? GROUP BY seat ORDER BY seat"
    return dict(workspace.db.execute(query, [round_.name]))


def known_spellings(workspace: Workspace, names: Iterable[str]) -> dict[str, str]:
    """Each name as this workspace first wrote it, so that another letter case is the same person."""
    known = {spelling_key(name): name for (name,) in workspace.db.execute("SELECT annotator FROM seats")}
    spellings = {}
    for name in names:
        if not 0 < len(name.strip()) <= LONGEST_ANNOTATOR_NAME or printable(name) != name or "\n" in name:
            raise UsageError(
                f"{name!r} cannot be an annotator's name. Use an e-mail address or a short name, "
                f"of up to {LONGEST_ANNOTATOR_NAME} characters."
            )
        spellings[name] = known.setdefault(spelling_key(name), name.strip())
    return spellings


def annotator_names(workspace: Workspace, names: Sequence[str]) -> list[str]:
    """The people whom a command names, each once."""
    spellings = known_spellings(workspace, names)
    people = [spellings[name] for name in names]
    for name in people:
        if people.count(name) > 1:
            raise UsageError(f"{name} is named twice. Name each annotator once.")
        if spelling_key(name) == LEAD:
            raise UsageError(
                f"The name {LEAD!r} is kept for the account that adjudicates and sees everything. "
                "To label blind as well, take part under another name."
            )
    return people
