"""Storing answers that come in files."""

import shlex
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from curate.annotation.answer_files import WrittenAnswer, answers_in_export, answers_in_table, read_export
from curate.annotation.candidates import IMPORTED, screening_results
from curate.annotation.forms import SKIP, AnswerKey, form_for, is_skip, spelling_key
from curate.annotation.matching import Unmatched, add_exported_texts, match_items
from curate.annotation.returned_sheets import with_edits
from curate.annotation.rounds import find_round, known_spellings, one_at_a_time, open_rounds
from curate.annotation.studio.client import StudioTask
from curate.annotation.studio.vault import read_vault
from curate.annotation.syncing import collected, follow_up
from curate.annotation.vetting import store_tasks, without_the_leads_skips
from curate.schemas.annotation import Form, ImportRequest, Round
from curate.schemas.annotation_results import Collected
from curate.schemas.errors import UsageError
from curate.schemas.filters import RowFilter
from curate.schemas.labels import AUTHENTIC, FAKE
from curate.schemas.names import checked_name
from curate.store.judgments import Answer, current_answers, exported_seats, save_exported_seats, store_answers
from curate.store.round_rows import read_pool
from curate.store.rounds import (
    Item,
    Seat,
    add_items,
    add_seats,
    find_ticket,
    read_assignments,
    read_rounds,
    read_seats,
    save_round,
    seats_in,
)
from curate.store.workspace import Workspace
from curate.tables.columns import listed
from curate.tables.sources import Frame, Table, each_table


@dataclass
class _Tally:
    rounds: dict[str, Round] = field(default_factory=dict)
    new: int = 0
    changed: int = 0
    notes: Counter[str] = field(default_factory=Counter)

    def add(self, workspace: Workspace, round_: Round, counts: tuple[int, int]) -> None:
        self.new, self.changed = self.new + counts[0], self.changed + counts[1]
        if any(counts) and round_.kind == "labelling" and not round_.is_open:
            round_ = round_.model_copy(update={"is_open": True})
            save_round(workspace, round_)
        if round_.is_open or round_.name not in self.rounds:
            self.rounds[round_.name] = round_


def import_answers(
    workspace: Workspace, paths: Table, request: ImportRequest | None = None, encoding: str | None = None
) -> Collected:
    """Store the answers of returned workbooks, Label Studio exports or tables. A bad file changes nothing.

    New answers open a closed round again, so that closing it counts them.
    """
    request, tally = request or ImportRequest(), _Tally()
    exports = {path: read_export(path) for path in each_table(paths)}
    if any(exports.values()):
        # An export brings its texts, so it can be a workspace's first rows.
        workspace.create()
    with one_at_a_time(workspace):
        tables = {
            path: answers_in_table(path, request, encoding)
            for path, tasks in exports.items()
            if tasks is None
        }
        with workspace.transaction():
            for path, tasks in exports.items():
                if tasks is not None and not _store_own_export(workspace, tasks, tally):
                    tables[path], changed = answers_in_export(path, tasks)
                    tally.notes["answers were left out, since someone else had changed them"] += changed
            if not tally.rounds and not any(tables.values()):
                raise UsageError(f"{', '.join(map(str, exports))}: no answer is filled in.")
            written = [answer for answers in tables.values() for answer in answers]
            _store_sheets(workspace, [answer for answer in written if "ticket" in answer.item], tally)
            if others := [answer for answer in written if "ticket" not in answer.item]:
                _store_others(workspace, others, request, next(iter(exports)), tally)
        for round_ in tally.rounds.values():
            follow_up(workspace, round_)
    notes = [f"{count:,} {what}." for what, count in tally.notes.items() if count]
    return collected(workspace, list(tally.rounds.values()), tally.new, tally.changed, notes)


def _seats(workspace: Workspace) -> dict[int, tuple[Round, Seat]]:
    return {seat.id: (round_, seat) for round_, seat in seats_in(workspace, read_rounds(workspace))}


def _is_final(round_: Round, seat: Seat) -> bool:
    """A candidate who has seen their score cannot send better answers."""
    return round_.kind in ("screening", "practice") and not seat.is_active


def _store_own_export(workspace: Workspace, tasks: list[StudioTask], tally: _Tally) -> bool:
    """Store an export of projects that curate made, or return False."""
    by_seat = defaultdict(list)
    for task in tasks:
        if assignment := find_ticket(workspace, str(task["data"].get("id"))):
            by_seat[assignment.seat].append(task)
    seats, servers = _seats(workspace), read_vault(workspace).servers()
    for seat_id, own in by_seat.items():
        round_, seat = seats[seat_id]
        account = servers[seat.server].accounts.get(seat.annotator) if seat.server in servers else None
        counts = (0, 0)
        if not _is_final(round_, seat):
            counts = store_tasks(workspace, round_, seat, own, account.user if account else None, whole=False)
        tally.add(workspace, round_, counts)
    return bool(by_seat)


def _store_sheets(workspace: Workspace, written: list[WrittenAnswer], tally: _Tally) -> None:
    by_seat = defaultdict(list)
    for answer in written:
        if (assignment := find_ticket(workspace, answer.item["ticket"])) is None:
            raise UsageError(
                f"{answer.where}: {answer.item['ticket']!r} is no ticket of this workspace. "
                "Put it back as it was, or import the file in the workspace that wrote it."
            )
        by_seat[assignment.seat].append((answer, assignment.seq))
    seats = _seats(workspace)
    for seat_id, rows in by_seat.items():
        round_, seat = seats[seat_id]
        key = AnswerKey(round_.form)
        read = [(each, _answer(each, seat_id, seq, round_.form, key, tally)) for each, seq in rows]
        if _is_final(round_, seat):
            tally.notes[f"answers were not read again, since {seat.annotator} has finished"] += len(read)
            read = []
        answers = with_edits(workspace, round_, read)
        labels: dict[int, str | None] = {}
        for (each, _), stored in zip(read, answers, strict=True):
            if labels.setdefault(stored.seq, stored.label) != stored.label:
                raise UsageError(f"{each.where}: this ticket has another answer too. Keep one of the two.")
        tally.add(workspace, round_, store_answers(workspace, without_the_leads_skips(round_, answers)))


def _answer(written: WrittenAnswer, seat: int, seq: int, form: Form, key: AnswerKey, tally: _Tally) -> Answer:
    label = next(filter(None, map(key.label, written.choices)), None)
    if label is None and not is_skip(written.choices[0]):
        hint = " If the labels are codes, say which means fake, as in --fake 0." if form.is_label else ""
        raise UsageError(
            f"{written.where}: {written.choices[0]!r} is not an answer to the task {form.task!r}. Use "
            f"{listed(choice.value for choice in form.choices)} or {SKIP!r}.{hint}"
        )
    reason = None
    if label and (others := [choice for choice in written.choices if choice and key.label(choice) is None]):
        reason = key.reason(label, others[0])
        if reason is None and "ticket" in written.item:
            tally.notes["reasons were left out, since they do not fit their answers"] += 1
        elif reason is None:
            reason = others[0]
    return Answer(seat, seq, label, reason, written.wording, written.seconds)


def _store_others(
    workspace: Workspace,
    written: list[WrittenAnswer],
    request: ImportRequest,
    first_file: Path | Frame,
    tally: _Tally,
) -> None:
    try:
        seqs = match_items(workspace, written, request)
    except Unmatched:
        if request.source or request.id_column or not all(answer.item.get("text") for answer in written):
            raise
        source = _name_after(first_file)
        tally.notes[f"texts were new, and are stored as {source}"] += add_exported_texts(
            workspace, written, source
        )
        seqs = match_items(workspace, written, request)
    workers, earlier_round = _workers(workspace, written)
    request = request.model_copy(update={"round": request.round or earlier_round})
    round_ = _round_for(workspace, request, first_file, set(zip(workers, seqs, strict=True)))
    save_round(workspace, round_)
    rows = read_pool(workspace, "all", RowFilter()) if round_.form.is_label else []
    truths = {row.seq: row.truth for row in rows}
    add_items(workspace, round_, [Item(seq, False, truths.get(seq)) for seq in set(seqs)])
    passed = {score.name for score in screening_results(workspace).candidates if score.passed}
    seats = add_seats(workspace, round_, {name: None if name in passed else IMPORTED for name in workers})
    key = AnswerKey(round_.form)
    answers = [
        _answer(answer, seats[worker], seq, round_.form, key, tally)
        for answer, worker, seq in zip(_decoded(written, request.fake), workers, seqs, strict=True)
    ]
    tally.add(workspace, round_, store_answers(workspace, answers))
    keyed = zip(written, answers, strict=True)
    save_exported_seats(
        workspace, {each.export_key: answer.seat for each, answer in keyed if each.export_key}
    )
    for other in open_rounds(workspace):
        if (other.kind, other.form.task) == ("labelling", round_.form.task) and other.name != round_.name:
            seats_there = read_seats(workspace, other)
            answered = {seq for seat in seats_there for seq in current_answers(workspace, seat.id)}
            tally.notes[
                f"of the items have answers in {other.name} too. Closing counts both rounds. If other people "
                f"gave them, import again with --round {shlex.quote(other.name)} to measure agreement"
            ] = len(answered & set(seqs))


def _workers(workspace: Workspace, written: list[WrittenAnswer]) -> tuple[list[str], str | None]:
    """Each answer's annotator, and the round that holds these answers if they were imported before."""
    accounts = (server.accounts.items() for server in read_vault(workspace).servers().values())
    same = {account.login: name for items in accounts for name, account in items}
    seats = {seat.id: seat for seat in read_seats(workspace)}
    stored = {key: seats[seat] for key, seat in exported_seats(workspace).items()}
    authors = {key: seat.annotator for key, seat in stored.items()}
    # Where both forms of an export come together, the one with addresses gives the names.
    for answer in sorted(written, key=lambda answer: "@" not in answer.worker):
        if answer.export_key:
            same[answer.worker] = authors.setdefault(
                answer.export_key, same.get(answer.worker, answer.worker)
            )
    workers = [same.get(answer.worker, answer.worker) for answer in written]
    names = known_spellings(workspace, dict.fromkeys(workers))
    rounds = (stored[answer.export_key].round for answer in written if answer.export_key in stored)
    return [names[worker] for worker in workers], next(rounds, None)


def _name_after(file: Path | Frame) -> str:
    if isinstance(file, Path):
        with suppress(UsageError):
            return checked_name(file.name.partition(".")[0])
    return "imported"


def _decoded(written: list[WrittenAnswer], fake: str | None) -> list[WrittenAnswer]:
    if fake is None:
        return written
    codes = {spelling_key(answer.choices[0]) for answer in written if not is_skip(answer.choices[0])}
    if len(codes - {spelling_key(fake)}) > 1:
        raise UsageError(
            f"--fake needs two labels, one of them {fake!r}, and the answers are {listed(sorted(codes))}."
        )

    def meaning(code: str) -> str:
        return (
            SKIP if is_skip(code) else FAKE if spelling_key(code) in (FAKE, spelling_key(fake)) else AUTHENTIC
        )

    return [answer._replace(choices=[meaning(answer.choices[0]), *answer.choices[1:]]) for answer in written]


def _round_for(
    workspace: Workspace, request: ImportRequest, file: Path | Frame, pairs: set[tuple[str, int]]
) -> Round:
    """The named round; or an open one that asked for just these answers; or one named after the file."""
    name = request.round and checked_name(request.round, "name of a round")
    if not name:
        for asking in open_rounds(workspace):
            fits = asking.kind == "labelling" and request.task in ("label", asking.form.task)
            seats = read_seats(workspace, asking) if fits else []
            if pairs <= {
                (seat.annotator, each.seq) for seat in seats for each in read_assignments(workspace, seat)
            }:
                return asking
        name = _name_after(file)
    round_ = find_round(workspace, name)
    if round_ is None:
        return Round(name=name, kind="labelling", form=form_for(request), offline=True)
    if round_.kind != "labelling" or request.task not in ("label", round_.form.task):
        raise UsageError(f"The round {round_.name} asks something else. Name another with --round.")
    return round_
