"""Blind workbooks, for annotators who cannot reach a server."""

import re
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from curate.annotation.forms import SKIP
from curate.annotation.guidelines import as_plain_text
from curate.annotation.items import shown
from curate.annotation.rounds import one_at_a_time, open_rounds
from curate.annotation.wording import ENGLISH, filled, wording
from curate.schemas.annotation import Round
from curate.schemas.annotation_results import Access
from curate.schemas.articles import stable_id
from curate.schemas.errors import UsageError
from curate.store.command_lines import command_line
from curate.store.rounds import Seat, read_waiting, save_written, seats_in
from curate.store.workspace import Workspace
from curate.text.normalise import normalise

TICKET, ANSWER, REASON, WORDING = "ticket", "answer", "reason", "wording"
LONGEST_CELL = 16_000
"""Half of what Excel holds, since it counts some characters twice."""
_WIDTHS = {TICKET: 20, ANSWER: 14, REASON: 30, "headline": 45, "solution": 22}
_TEXT_WIDTH = 90


def write_sheets(workspace: Workspace, round: str | None = None, folder: Path | None = None) -> list[Access]:
    """Write each person's unanswered items of one open round, or of all, to a workbook of their own.

    A workbook may hold answers, so none is ever written over: items that it lacks go into a further one.
    """
    rounds = open_rounds(workspace, round)
    if not rounds:
        raise UsageError(
            "No round is open. `curate annotate start --offline --annotators a b c` starts one and writes "
            "its workbooks."
        )
    with one_at_a_time(workspace):
        folder = folder or workspace.root / "sheets"
        return [
            each
            for round_, seat in seats_in(workspace, rounds)
            for each in _sheets_of(workspace, round_, seat, folder)
        ]


def importing_command(workspace: Workspace, sheets: Iterable[str]) -> str:
    """The command for workbooks that have come back to where they were written."""
    paths = [str(near_path(sheet)) for sheet in sheets]
    return command_line(workspace, "annotate", *(("import", *paths) if paths else ("close",)))


def near_path(sheet: str) -> Path:
    path = Path(sheet)
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def note_written(workspace: Workspace, items: Iterable[tuple[str, dict[str, str]]]) -> None:
    """Remember the texts under each ticket, to tell later whether someone has edited them."""
    cells = [
        (ticket, field, text_digest(text))
        for ticket, fields in items
        for field, text in fields.items()
        if field in ("headline", "body", WORDING)
    ]
    save_written(workspace, cells)


def text_digest(text: str) -> str:
    """Spreadsheet programs change line ends, a leading apostrophe, and spaces at the ends of a cell."""
    words = normalise(text, "und").lstrip("'").split()
    between = " " if sum(map(len, words)) < LONGEST_CELL // 2 else ""
    return xxh3_64_hexdigest(between.join(words).encode(errors="replace"))


def _sheets_of(workspace: Workspace, round_: Round, seat: Seat, folder: Path) -> list[Access]:
    from curate.tables.reader import read_table

    unwritten = {each.ticket: each.seq for each in read_waiting(workspace, seat)}
    name = seat.annotator if re.fullmatch(r"[\w@.-]{1,60}", seat.annotator) else None
    name = name or re.sub(r'[\\/:*?"<>|]', "_", seat.annotator[:30]) + "-" + stable_id(seat.annotator)[:4]
    sheets = []
    for number in count(1):
        if not unwritten:
            break
        path = folder / f"{round_.name}-{name}{f' ({number})' if number > 1 else ''}.xlsx"
        if not path.exists():
            _write(workspace, round_, unwritten, path)
            tickets = list(unwritten)
        else:
            tickets = [ticket for ticket in read_table(path).get(TICKET, ()) if ticket in unwritten]
        if tickets:
            sheets.append(Access(name=seat.annotator, items=len(tickets), sheet=str(path)))
        for ticket in tickets:
            unwritten.pop(ticket, None)
    return sheets


def _write(workspace: Workspace, round_: Round, tickets: dict[str, int], path: Path) -> None:
    import pandas as pd

    from curate.tables.workbooks import FormLayout
    from curate.tables.writer import write_table

    words, choices = wording(round_.language), _drop_down_lists(round_)
    to_fill = [*choices, *([WORDING] if round_.form.is_review else [])]
    items = list(shown(workspace, round_, list(tickets.values())))
    note_written(workspace, zip(tickets, items, strict=True))
    frame = pd.DataFrame(
        {TICKET: ticket, **dict.fromkeys(to_fill, ""), **_in_cells(fields)}
        for ticket, fields in zip(tickets, items, strict=True)
    ).fillna("")
    notes = (
        round_.form.question,
        filled(words.messages["fill_in"], columns=", ".join(to_fill)),
        as_plain_text(round_.guidelines),
    )
    layout = FormLayout(
        choices=choices,
        widths={column: _WIDTHS.get(column, _TEXT_WIDTH) for column in frame.columns},
        right_to_left=round_.direction == "rtl",
        notes="\n\n".join(notes),
        notes_title=words.messages["guidelines"],
        prompts={ANSWER: round_.form.question, REASON: words.messages["choose_reason"]},
    )
    write_table(frame, path, layout)


def _drop_down_lists(round_: Round) -> dict[str, list[str]]:
    """An English workbook offers the stored values, which are its own words."""
    is_english = round_.language == ENGLISH
    answers = {choice.value if is_english else choice.title: choice for choice in round_.form.choices}
    skip = SKIP if is_english else wording(round_.language).titles[SKIP]
    reasons = [f"{answer}: {each.title_of(why)}" for answer, each in answers.items() for why in each.reasons]
    lists = {ANSWER: [*answers, *[skip] * (round_.kind != "screening")], REASON: reasons}
    return {column: values for column, values in lists.items() if values}


def _in_cells(fields: dict[str, str]) -> dict[str, str]:
    """A text too long for one cell goes on in further columns."""
    return {
        key if start == 0 else f"{key} {start // LONGEST_CELL + 1}": text[start : start + LONGEST_CELL]
        for key, text in fields.items()
        for start in range(0, len(text) or 1, LONGEST_CELL)
    }
