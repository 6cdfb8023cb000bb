"""Reading files of answers: returned workbooks, Label Studio exports and plain tables."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from curate.annotation import sheets
from curate.annotation.agreement.answers import read_answers
from curate.annotation.studio.client import StudioTask
from curate.annotation.studio.project import written_in
from curate.annotation.vetting import seconds_taken
from curate.console.terminal import say
from curate.schemas.annotation import ImportRequest
from curate.schemas.errors import UsageError
from curate.tables.columns import find_column
from curate.tables.reader import read_table
from curate.tables.sources import Frame

_KEYS = {
    "id": ("id",),
    "url": ("url",),
    "headline": ("headline", "title", "claim"),
    "body": ("body", "text", "content", "news"),
}


class WrittenAnswer(NamedTuple):
    """An answer as a file has it."""

    where: str
    item: dict[str, str]
    """How the file names the item: by `ticket`, `id`, `url` or `text`; and any `headline` and `body`."""
    worker: str
    choices: list[str]
    """The answer and the reason. Only an export leaves their order open."""
    wording: str | None = None
    seconds: float | None = None
    export_key: str | None = None
    """The same for one annotation in every form of a Label Studio export."""


def read_export(path: Path | Frame) -> list[StudioTask] | None:
    """The tasks of a Label Studio export, with people as ids, or None if the file is something else."""
    if isinstance(path, Frame) or path.suffix.lower() != ".json" or not path.is_file():
        return None
    try:
        tasks = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        # The table reader has the words for what is wrong with it.
        return None
    match tasks:
        case [{"data": dict(), "annotations": list()}, *_]:
            try:
                return [
                    {"data": dict(task["data"]), "annotations": list(map(_annotation, task["annotations"]))}
                    for task in tasks
                ]
            except (KeyError, TypeError, ValueError, AttributeError) as error:
                raise UsageError(
                    f"{path} is not a whole Label Studio export. Export the project again, as JSON."
                ) from error
    return None


def _annotation(exported: dict[str, Any]) -> dict[str, Any]:
    author, editor = exported["completed_by"], exported.get("updated_by")
    author = author if isinstance(author, dict) else {"id": author}
    return {
        "result": exported["result"],
        "was_cancelled": exported.get("was_cancelled"),
        "lead_time": exported.get("lead_time"),
        "updated_at": str(exported.get("updated_at") or ""),
        "created_at": str(exported.get("created_at") or ""),
        "key": exported.get("created_at") and f"{exported.get('id')} {exported['created_at']}",
        "completed_by": author.get("id"),
        "updated_by": editor.get("id") if isinstance(editor, dict) else editor,
        "worker": str(author.get("email") or f"user-{author['id']}"),
    }


def answers_in_export(path: Path | Frame, tasks: list[StudioTask]) -> tuple[list[WrittenAnswer], int]:
    """The answers of a project that curate did not make, and how many were left out as changed by others."""
    answers, changed = [], 0
    for number, task in enumerate(tasks, 1):
        data = {key.lower(): str(value) for key, value in task["data"].items() if value not in (None, "")}
        item = {name: next((data[key] for key in keys if key in data), "") for name, keys in _KEYS.items()}
        item["text"] = item["body"].strip() or item["headline"]
        for annotation in sorted(task["annotations"], key=lambda annotation: annotation["updated_at"]):
            choices = [value for values in written_in(annotation).values() for value in values]
            if annotation["updated_by"] not in (None, annotation["completed_by"]):
                changed += 1
            elif choices and not annotation["was_cancelled"]:
                answer = WrittenAnswer(
                    f"{path}, task {number}",
                    item,
                    annotation["worker"],
                    choices,
                    seconds=seconds_taken(annotation),
                    export_key=annotation["key"],
                )
                answers.append(answer)
    return answers, changed


def answers_in_table(path: Path | Frame, request: ImportRequest, encoding: str | None) -> list[WrittenAnswer]:
    """The answers of a returned workbook, or of a long or wide table."""
    names = (sheets.TICKET, sheets.ANSWER, sheets.REASON, sheets.WORDING)
    table = read_table(
        [path], sheet=request.sheet, encoding=encoding, expected=(*names, "item", "worker", "label")
    )
    columns = [find_column(table.columns, name) for name in names]
    if {"annotation_id", "annotator", "lead_time"} <= set(table.columns) and not request.item:
        raise UsageError(
            f"{path} is a flat Label Studio export, which does not say who changed an answer. "
            "Export the project again, as JSON."
        )
    if not (columns[0] and columns[1]):
        return _in_plain_table(path, request, encoding)
    cells = [table[column].str.strip() if column else [""] * len(table) for column in columns]

    def rejoined(name: str) -> Iterable[str]:
        parts = [table[column] for column in table.columns if re.fullmatch(rf"{name}( \d+)?", column.lower())]
        return map("".join, zip(*parts, strict=True)) if parts else [""] * len(table)

    return [
        WrittenAnswer(
            f"{path}, row {row}",
            {"ticket": ticket.lower(), "headline": headline, "body": body},
            "",
            [answer, reason],
            wording or None,
        )
        for row, headline, body, ticket, answer, reason, wording in zip(
            table.index, rejoined("headline"), rejoined("body"), *cells, strict=True
        )
        if answer
    ]


def _in_plain_table(path: Path | Frame, request: ImportRequest, encoding: str | None) -> list[WrittenAnswer]:
    answers = read_answers([path], request, encoding)
    if answers.attrs["layout"] in ("counts", "contingency"):
        raise UsageError(f"{path} counts answers without saying whose they are. Give item, worker and label.")
    for note in answers.attrs["notes"]:
        if note not in answers.attrs["missing_notes"]:
            say(f"{path}: {note}")
    rows = answers.reindex(columns=["item", "worker", "label", "reason"], fill_value="").fillna("").to_numpy()
    return [
        WrittenAnswer(f"{path}, item {item!r}", {"id": item}, worker, choices)
        for item, worker, *choices in rows
    ]
