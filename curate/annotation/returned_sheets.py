"""What people changed in the texts of a workbook. Such a change is applied or refused, and never ignored."""

from collections.abc import Sequence

from curate.annotation.answer_files import WrittenAnswer
from curate.annotation.forms import ACCEPT, EDIT
from curate.annotation.items import RIGHT_TO_LEFT_MARK, is_claim_only, shown
from curate.annotation.sheets import WORDING, note_written, text_digest
from curate.schemas.annotation import Round
from curate.schemas.errors import UsageError
from curate.schemas.history import Cause
from curate.store.corrections import correct_text
from curate.store.judgments import Answer
from curate.store.round_rows import RowText, read_texts
from curate.store.rounds import written_digests
from curate.store.workspace import Workspace


def with_edits(
    workspace: Workspace, round_: Round, rows: Sequence[tuple[WrittenAnswer, Answer]]
) -> list[Answer]:
    # A workbook of an earlier release, or of a merged workspace, is compared with the texts of today.
    unknown = {
        row.item["ticket"]: each.seq
        for row, each in rows
        if not written_digests(workspace, row.item["ticket"])
    }
    note_written(workspace, zip(unknown, shown(workspace, round_, list(unknown.values())), strict=True))
    texts = read_texts(workspace, [answer.seq for _, answer in rows])
    return [
        _with_edit(workspace, round_, written, answer, text)
        for (written, answer), text in zip(rows, texts, strict=True)
    ]


def _with_edit(
    workspace: Workspace, round_: Round, written: WrittenAnswer, answer: Answer, text: RowText
) -> Answer:
    sent = written_digests(workspace, written.item["ticket"])
    cells = {
        "headline": written.item["headline"],
        "body": written.item["body"],
        WORDING: written.wording or "",
    }
    edited = {
        field: cell.replace(RIGHT_TO_LEFT_MARK, "").strip()
        for field, cell in cells.items()
        if cell.strip() and (field, text_digest(cell)) not in sent
    }
    if round_.kind == "adjudication" and answer.label and not round_.form.is_merge:
        answer = answer._replace(wording=_ruled_wording(workspace, round_, written, text, edited))
    elif round_.form.is_review and answer.label in (ACCEPT, EDIT):
        wording = _one_wording(written, edited, "headline" if round_.form.is_claim else "body")
        if answer.label == EDIT and not wording and round_.form.is_claim:
            raise UsageError(
                f"{written.where}: the answer is edit, so write the claim in the column {WORDING}."
            )
        answer = answer._replace(label=EDIT if wording else answer.label, wording=wording)
    elif round_.form.is_review:
        # A rejected or skipped text is not used in any wording.
        edited.clear()
    if edited:
        raise UsageError(
            f"{written.where}: the {next(iter(edited))} is not the one that was sent, and this answer cannot "
            f"change it. Empty that cell to import the answer. `curate edit {text.id}` corrects the row."
        )
    return answer


def _ruled_wording(
    workspace: Workspace, round_: Round, written: WrittenAnswer, text: RowText, edited: dict[str, str]
) -> str | None:
    """The lead may correct the body too, which takes effect here."""
    is_the_claim = is_claim_only(text) and not written.item["headline"]
    if "body" in edited and not is_the_claim:
        correct_text(workspace, text.id, body=edited.pop("body"), cause=Cause("ruling", round=round_.name))
    return _one_wording(written, edited, "body" if is_the_claim else "headline")


def _one_wording(written: WrittenAnswer, edited: dict[str, str], field: str) -> str | None:
    """Takes a new wording out of `edited`, whether it was typed under `wording` or over the text."""
    wordings = {edited.pop(name) for name in (WORDING, field) if name in edited}
    if len(wordings) > 1:
        raise UsageError(
            f"{written.where}: the {field} and the {WORDING} were both changed. Empty one of them."
        )
    return next(iter(wordings), None)
