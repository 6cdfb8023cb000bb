"""Another workspace's rounds and answers. Tickets travel, so that returned workbooks can be imported."""

import sqlite3
from collections import defaultdict
from itertools import count
from typing import NamedTuple

from curate.schemas.annotation import Round
from curate.schemas.names import LONGEST_NAME
from curate.store.judgments import Answer
from curate.store.rounds import Seat, read_rounds, read_seats, save_round
from curate.store.summaries import read_summaries, save_summary
from curate.store.workspace import Workspace

_SUMMARY = "round"


class TakenRounds(NamedTuple):
    names: dict[str, str]
    """For each of their rounds, its name here."""
    new: list[str]
    answers: int


def take_rounds(workspace: Workspace, other: Workspace) -> TakenRounds:
    """Their rows must be stored already."""
    here = dict(workspace.db.execute("SELECT id, seq FROM articles"))
    seqs = {seq: here[id_] for seq, id_ in other.db.execute("SELECT seq, id FROM articles") if id_ in here}
    names, new, answers = {}, [], 0
    for theirs in read_rounds(other):
        if (ours := _same_round(workspace, other, theirs)) is None:
            ours = _add_round(workspace, other, theirs)
            new.append(theirs.name)
        names[theirs.name] = ours.name
        items = other.db.execute(
            "SELECT seq, is_gold, truth, note FROM round_items WHERE round = ?", [theirs.name]
        )
        workspace.db.executemany(
            "INSERT OR IGNORE INTO round_items (round, seq, is_gold, truth, note) VALUES (?, ?, ?, ?, ?)",
            ((ours.name, seqs[seq], *rest) for seq, *rest in items),
        )
        taken = sum(
            _take_seat(workspace.db, other.db, seat, ours, seqs) for seat in read_seats(other, theirs)
        )
        if taken and theirs.name not in new and ours.kind == "labelling":
            # As after an import of answers, closing the round again makes them count.
            save_round(workspace, ours.model_copy(update={"is_open": True}))
        answers += taken
    cells = other.db.execute("SELECT ticket, field, digest FROM written_cells")
    workspace.db.executemany("INSERT OR IGNORE INTO written_cells VALUES (?, ?, ?)", cells)
    return TakenRounds(names, new, answers)


def _same_round(workspace: Workspace, other: Workspace, theirs: Round) -> Round | None:
    """A seat's marker is random, so rounds that share one are one round, whatever they are named."""
    markers = {seat.marker for seat in read_seats(other, theirs)}
    names = {seat.round for seat in read_seats(workspace) if seat.marker in markers}
    if shared := [ours for ours in read_rounds(workspace) if ours.name in names]:
        return shared[0]
    for ours in read_rounds(workspace):
        is_alike = (ours.name, ours.kind, ours.form.task) == (theirs.name, theirs.kind, theirs.form.task)
        if is_alike and _is_imported_here_too(workspace, other, ours.name):
            return ours
    return None


def _is_imported_here_too(workspace: Workspace, other: Workspace, name: str) -> bool:
    """Two people imported one table of answers. Such a round has no tickets."""
    tickets = "SELECT 1 FROM assignments JOIN seats ON seats.id = seat WHERE round = ?"
    answers = "SELECT annotator, articles.id, label FROM answers JOIN articles USING (seq) WHERE round = ?"
    ours, theirs = (set(each.db.execute(answers, [name])) for each in (workspace, other))
    return theirs <= ours and other.db.execute(tickets, [name]).fetchone() is None


def _add_round(workspace: Workspace, other: Workspace, theirs: Round) -> Round:
    """The round goes on in workbooks here, since the keys of their server stay with them."""
    taken = {each.name.casefold() for each in read_rounds(workspace)}
    names = (f"{theirs.name[: LONGEST_NAME - 4]}-{n}" if n > 1 else theirs.name for n in count(1))
    name = next(each for each in names if each.casefold() not in taken)
    ours = theirs.model_copy(update={"name": name, "offline": True})
    save_round(workspace, ours)
    (opened,) = other.db.execute("SELECT opened_at FROM rounds WHERE name = ?", [theirs.name]).fetchone()
    workspace.db.execute("UPDATE rounds SET opened_at = ? WHERE name = ?", (opened, name))
    if summary := read_summaries(other, _SUMMARY).get(theirs.name):
        save_summary(workspace, _SUMMARY, name, summary | {"round": name})
    return ours


def _take_seat(
    db: sqlite3.Connection, their_db: sqlite3.Connection, theirs: Seat, round_: Round, seqs: dict[int, int]
) -> int:
    """Return how many of the person's current answers are new here."""
    db.execute(
        "INSERT OR IGNORE INTO seats (round, annotator, waiver, is_active, marker) VALUES (?, ?, ?, ?, ?)",
        (round_.name, theirs.annotator, theirs.waiver, theirs.is_active, theirs.marker),
    )
    (seat,) = db.execute(
        "SELECT id FROM seats WHERE round = ? AND annotator = ?", (round_.name, theirs.annotator)
    ).fetchone()
    tables = {"assignments": "ticket, is_withdrawn, fingerprint, characters", "incidents": "problem"}
    for table, columns in tables.items():
        order = "rowid" if table == "assignments" else "seq"
        rows = their_db.execute(
            f"SELECT seq, {columns} FROM {table} WHERE seat = ? ORDER BY {order}", [theirs.id]
        )
        marks = ", ".join("?" for _ in columns.split())
        db.executemany(
            f"INSERT OR IGNORE INTO {table} (seat, seq, {columns}) VALUES (?, ?, {marks})",
            ((seat, seqs[seq], *rest) for seq, *rest in rows),
        )
    exported = their_db.execute("SELECT key, ? FROM exported_answers WHERE seat = ?", (seat, theirs.id))
    db.executemany("INSERT OR IGNORE INTO exported_answers VALUES (?, ?)", exported)
    known, taken = _answers(db, seat), 0
    for seq, given in _answers(their_db, theirs.id).items():
        moved = [answer._replace(seat=seat, seq=seqs[seq]) for answer in given]
        taken += _take_answers(db, known[seqs[seq]], moved)
    return taken


def _answers(db: sqlite3.Connection, seat: int) -> dict[int, list[Answer]]:
    """By row, each answer that the person has given. The current one is the last."""
    answers = defaultdict(list)
    query = f"""SELECT {", ".join(Answer._fields)} FROM judgments WHERE seat = :seat
        AND seq IN (SELECT seq FROM judgments WHERE seat = :seat AND is_current) ORDER BY is_current, rowid"""
    for answer in map(Answer._make, db.execute(query, {"seat": seat})):
        answers[answer.seq].append(answer)
    return answers


def _take_answers(db: sqlite3.Connection, ours: list[Answer], theirs: list[Answer]) -> bool:
    """One person's answers about one row. Return whether their current one replaces ours."""
    known, latest = {answer.content for answer in ours}, theirs[-1]
    is_later = not ours or (
        latest.content not in known
        and latest.label is not None
        and (
            ours[-1].label is None
            or ours[-1].content in {answer.content for answer in theirs}
            or (latest.answered_at or "") > (ours[-1].answered_at or "")
        )
    )
    if is_later:
        db.execute(
            "UPDATE judgments SET is_current = 0 WHERE (seat, seq) = (?, ?) AND is_current", latest[:2]
        )
    db.executemany(
        f"INSERT INTO judgments ({', '.join(Answer._fields)}, is_current) VALUES (?{', ?' * len(latest)})",
        ((*answer, is_later and answer is latest) for answer in theirs if answer.content not in known),
    )
    return is_later and latest.label is not None
