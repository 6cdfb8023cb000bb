"""Storing answers that come in files."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from curate.annotation.answer_files import Written, answers_in_export, answers_in_table, read_export
from curate.annotation.candidates import IMPORTED, screening_results
from curate.annotation.forms import ACCEPT, EDIT, PARAPHRASE_FORM, AnswerKey, form_for, spelling_key
from curate.annotation.items import RIGHT_TO_LEFT_MARK
from curate.annotation.judgments import Answer, collected, store_answers
from curate.annotation.matching import Unmatched, add_exported_texts, match_items
from curate.annotation.rounds import (
    Item,
    Seat,
    add_items,
    add_seats,
    find_round,
    known_spellings,
    one_at_a_time,
    open_rounds,
    read_rounds,
    read_seats,
    save_round,
)
from curate.annotation.selection import KNOWN_LABEL
from curate.annotation.studio.client import Task
from curate.annotation.studio.vault import read_vault
from curate.annotation.syncing import follow_up
from curate.annotation.vetting import store_tasks
from curate.schemas.annotation import Collected, Form, ImportRequest, Round
from curate.schemas.errors import UsageError
from curate.schemas.labels import AUTHENTIC, FAKE
from curate.schemas.names import checked_name
from curate.store.workspace import Workspace
from curate.tables.columns import listed
from curate.text.model_text import is_bare

SKIP = "skip"


@dataclass
class _Tally:
    rounds: dict[str, Round] = field(default_factory=dict)
    new: int = 0
    changed: int = 0
    notes: Counter[str] = field(default_factory=Counter)

    def add(self, workspace: Workspace, round_: Round, counts: tuple[int, int]) -> None:
        self.new, self.changed = self.new + counts[0], self.changed + counts[1]
        if any(counts) and not round_.is_open:
            round_ = round_.model_copy(update={"is_open": True})
            save_round(workspace, round_)
        if round_.is_open or round_.name not in self.rounds:
            self.rounds[round_.name] = round_


def import_answers(
    workspace: Workspace, paths: Sequence[Path], request: ImportRequest | None = None
) -> Collected:
    """Store the answers of returned workbooks, Label Studio exports or tables. A bad file changes nothing.

    New answers open a closed round again, so that closing it counts them.
    """
    request, tally = request or ImportRequest(), _Tally()
    exports = {Path(path): read_export(Path(path)) for path in paths}
    if any(exports.values()):
        # An export brings its texts, so it can be a workspace's first rows.
        workspace.create()
    with one_at_a_time(workspace):
        tables = {path: answers_in_table(path, request) for path, tasks in exports.items() if tasks is None}
        with workspace.transaction():
            for path, tasks in exports.items():
                if tasks is not None and not _store_own_export(workspace, tasks, tally):
                    tables[path], changed = answers_in_export(path, tasks)
                    tally.notes["answers were left out, since someone else had changed them"] += changed
            if not tally.rounds and not any(tables.values()):
                raise UsageError(f"{listed(path.name for path in exports)}: no answer is filled in.")
            written = [answer for answers in tables.values() for answer in answers]
            _store_sheets(workspace, [answer for answer in written if "ticket" in answer.item], tally)
            if others := [answer for answer in written if "ticket" not in answer.item]:
                _store_others(workspace, others, request, next(iter(exports)), tally)
        for round_ in tally.rounds.values():
            if round_.is_open:
                follow_up(workspace, round_)
    notes = [f"{count:,} {what}." for what, count in tally.notes.items() if count]
    return collected(workspace, list(tally.rounds.values()), tally.new, tally.changed, notes)


def _seats(workspace: Workspace) -> dict[int, tuple[Round, Seat]]:
    return {
        seat.id: (round_, seat) for round_ in read_rounds(workspace) for seat in read_seats(workspace, round_)
    }


def _assignment(workspace: Workspace, ticket: object) -> tuple[int, int] | None:
    query = "SELECT seat, seq FROM assignments WHERE ticket = ?"
    found: tuple[int, int] | None = workspace.db.execute(query, [str(ticket)]).fetchone()
    return found


def _is_final(round_: Round, seat: Seat) -> bool:
    """A candidate who has seen their score cannot send better answers, and later rulings stand."""
    return round_.kind != "labelling" and not seat.is_active


def _store_own_export(workspace: Workspace, tasks: list[Task], tally: _Tally) -> bool:
    """Store an export of projects that curate made, or return False."""
    by_seat = defaultdict(list)
    for task in tasks:
        if assignment := _assignment(workspace, task["data"].get("id")):
            by_seat[assignment[0]].append(task)
    seats, servers = _seats(workspace), read_vault(workspace).servers()
    for seat_id, own in by_seat.items():
        round_, seat = seats[seat_id]
        account = servers[seat.server].accounts.get(seat.annotator) if seat.server in servers else None
        counts = (0, 0)
        if not _is_final(round_, seat):
            counts = store_tasks(workspace, round_, seat, own, account.user if account else None, whole=False)
        tally.add(workspace, round_, counts)
    return bool(by_seat)


def _store_sheets(workspace: Workspace, written: list[Written], tally: _Tally) -> None:
    by_seat = defaultdict(list)
    for answer in written:
        if (assignment := _assignment(workspace, answer.item["ticket"])) is None:
            raise UsageError(
                f"{answer.where}: {answer.item['ticket']!r} is no ticket of this workspace. "
                "Put it back as it was, or import the file in the workspace that wrote it."
            )
        by_seat[assignment[0]].append((answer, assignment[1]))
    seats = _seats(workspace)
    for seat_id, rows in by_seat.items():
        round_, seat = seats[seat_id]
        key = AnswerKey(round_.form)
        answers = [_answer(answer, seat_id, seq, round_.form, key, tally) for answer, seq in rows]
        if round_.form.field == PARAPHRASE_FORM.field:
            answers = [_with_edit(workspace, read, row[0]) for read, row in zip(answers, rows, strict=True)]
        elif round_.kind == "adjudication":
            answers = [_with_claim(workspace, read, row[0]) for read, row in zip(answers, rows, strict=True)]
        labels: dict[int, str | None] = {}
        for (answer, seq), read in zip(rows, answers, strict=True):
            if labels.setdefault(seq, read.label) != read.label:
                raise UsageError(f"{answer.where}: this ticket has another answer too. Keep one of the two.")
        if _is_final(round_, seat):
            tally.notes[f"answers were not read again, since {seat.annotator} has finished"] += len(answers)
            answers = []
        tally.add(workspace, round_, store_answers(workspace, answers))


def _with_edit(workspace: Workspace, answer: Answer, written: Written) -> Answer:
    """A reviewer may mend a copy in its own cell, or answer accept beside their new wording."""
    query = "SELECT body FROM texts WHERE seq = ?"
    (generated,) = workspace.db.execute(query, [answer.seq]).fetchone()
    wording = answer.wording or written.item["body"].strip()
    unchanged = wording.split() in ([], generated.split())
    if answer.label in (ACCEPT, EDIT) and not unchanged:
        return answer._replace(label=EDIT, wording=wording)
    return answer


def _with_claim(workspace: Workspace, answer: Answer, written: Written) -> Answer:
    """The lead may reword a claim in its own cell, and leave `wording` as it was."""
    query = "SELECT headline, body FROM texts WHERE seq = ?"
    headline, body = workspace.db.execute(query, [answer.seq]).fetchone()
    column, stored = ("body", body) if not headline and is_bare(headline, body) else ("headline", headline)
    typed, wording, stored = (
        " ".join(text.replace(RIGHT_TO_LEFT_MARK, "").split())
        for text in (written.item[column], answer.wording or "", stored)
    )
    if wording in ("", stored) and typed not in ("", stored):
        return answer._replace(wording=typed)
    return answer


def _answer(written: Written, seat: int, seq: int, form: Form, key: AnswerKey, tally: _Tally) -> Answer:
    label = next(filter(None, map(key.label, written.choices)), None)
    if label is None and spelling_key(written.choices[0]) != SKIP:
        hint = (
            " If the labels are codes, say which means fake, as in --fake 0." if form.field == "label" else ""
        )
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
    workspace: Workspace, written: list[Written], request: ImportRequest, first_file: Path, tally: _Tally
) -> None:
    try:
        seqs = match_items(workspace, written, request)
    except Unmatched:
        if request.sources or request.id_column or not all(answer.item.get("text") for answer in written):
            raise
        source = _name_after(first_file)
        tally.notes[f"texts were new, and are stored as {source}"] += add_exported_texts(
            workspace, written, source
        )
        seqs = match_items(workspace, written, request)
    accounts = (server.accounts.items() for server in read_vault(workspace).servers().values())
    by_login = {account.login: name for items in accounts for name, account in items}
    workers = [by_login.get(answer.worker, answer.worker) for answer in written]
    names = known_spellings(workspace, dict.fromkeys(workers))
    workers = [names[worker] for worker in workers]
    round_ = _round_for(workspace, request, first_file, set(zip(workers, seqs, strict=True)))
    save_round(workspace, round_)
    truth = f"SELECT {KNOWN_LABEL if round_.form.field == 'label' else 'NULL'} FROM resolved WHERE seq = ?"
    add_items(
        workspace,
        round_,
        [Item(seq, False, *workspace.db.execute(truth, [seq]).fetchone()) for seq in set(seqs)],
    )
    passed = {score.name for score in screening_results(workspace).candidates if score.passed}
    seats = add_seats(workspace, round_, {name: None if name in passed else IMPORTED for name in workers})
    key = AnswerKey(round_.form)
    answers = [
        _answer(answer, seats[worker], seq, round_.form, key, tally)
        for answer, worker, seq in zip(_decoded(written, request.fake), workers, seqs, strict=True)
    ]
    tally.add(workspace, round_, store_answers(workspace, answers))
    for other, count in workspace.db.execute(
        """SELECT round, count(DISTINCT seq) FROM answers JOIN rounds ON name = round
        WHERE kind = 'labelling' AND is_open AND task = :task AND name != :name
            AND seq IN (SELECT seq FROM round_items WHERE round = :name) GROUP BY round""",
        {"task": round_.form.task, "name": round_.name},
    ):
        tally.notes[
            f"of the items have answers in {other} too. Closing counts both rounds. If other people gave "
            f"them, import again with --round {shlex.quote(other)} to measure agreement among all"
        ] = count


def _name_after(file: Path) -> str:
    with suppress(UsageError):
        return checked_name(file.name.partition(".")[0])
    return "imported"


def _decoded(written: list[Written], fake: str | None) -> list[Written]:
    if fake is None:
        return written
    codes = {spelling_key(answer.choices[0]) for answer in written} - {SKIP}
    if len(codes - {spelling_key(fake)}) > 1:
        raise UsageError(
            f"--fake needs two labels, one of them {fake!r}, and the answers are {listed(sorted(codes))}."
        )
    words = {SKIP: SKIP, FAKE: FAKE, spelling_key(fake): FAKE}
    return [
        answer._replace(choices=[words.get(spelling_key(answer.choices[0]), AUTHENTIC), *answer.choices[1:]])
        for answer in written
    ]


def _round_for(
    workspace: Workspace, request: ImportRequest, file: Path, pairs: set[tuple[str, int]]
) -> Round:
    """The named round; or an open one that asked for just these answers; or one named after the file."""
    name = request.round and checked_name(request.round, "name of a round")
    if not name:
        query = "SELECT annotator, seq FROM assignments JOIN seats ON seats.id = seat WHERE round = ?"
        for asking in open_rounds(workspace):
            fits = asking.kind == "labelling" and request.task in ("label", asking.form.task)
            if fits and pairs <= set(workspace.db.execute(query, [asking.name])):
                return asking
        name = _name_after(file)
    round_ = find_round(workspace, name)
    if round_ is None:
        return Round(name=name, kind="labelling", form=form_for(request), offline=True)
    if round_.kind != "labelling" or request.task not in ("label", round_.form.task):
        raise UsageError(f"The round {round_.name} asks something else. Name another with --round.")
    return round_
