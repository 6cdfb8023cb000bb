"""Reading annotators' answers from a file: long, wide, a table of counts or a contingency table."""

import pandas as pd

from curate.annotation.agreement.layouts import ITEM, LABEL, TRUTH, WORKER, as_long
from curate.annotation.agreement.spelling import NUMBER, answer_key, id_key, respelling
from curate.schemas.annotation import AnswerLayout, Reading
from curate.schemas.errors import UsageError
from curate.tables.columns import listed
from curate.tables.reader import read_table
from curate.tables.sources import Table, each_table

_OFTEN_MISSING = ("na", "n/a", "#n/a", "nan", "null")
_MISSING_AMONG_NUMBERS = (*_OFTEN_MISSING, "none", "-", ".", "?", "*", "#div/0!", "#value!", "#ref!")


def read_answers(source: Table, reading: Reading | None = None, encoding: str | None = None) -> pd.DataFrame:
    """A row an answer: `item`, `worker`, `label`, and `reason` and `truth` if the file has them.

    The frame's `attrs` hold the `layout`, `notes` on how the file was read, and `missing_notes`: those
    of the notes that are about marks for no answer.
    """
    reading, parts = reading or Reading(), each_table(source)
    named = filter(None, (reading.item, reading.worker, reading.label, *reading.annotators))
    table = read_table(
        parts, sheet=reading.sheet, encoding=encoding, expected=[*ITEM, *WORKER, *LABEL, *TRUTH, *named]
    )
    notes: list[str] = []
    missing_notes: list[str] = []
    try:
        if table.empty:
            raise UsageError("it has a header and no answers.")
        layout, answers = as_long(table.apply(lambda cells: cells.str.strip()), reading, notes)
        if layout != "counts":
            answers = _without_missing(answers, layout, reading, missing_notes)
            answers = _one_spelling(answers, notes, is_long=layout == "long")
            _check_rows(answers, notes)
        if answers.empty:
            raise UsageError("it holds no answers.")
    except UsageError as error:
        raise UsageError(f"Cannot read answers from {parts[0]}: {error}") from error
    answers = answers.reset_index(drop=True)
    answers.attrs = {"layout": layout, "notes": notes + missing_notes, "missing_notes": missing_notes}
    return answers


def _without_missing(
    answers: pd.DataFrame, layout: AnswerLayout, reading: Reading, notes: list[str]
) -> pd.DataFrame:
    keys = {text: answer_key(text) for text in answers["label"].unique()}
    if reading.missing is not None:
        marks = tuple(map(answer_key, reading.missing))
    elif layout == "contingency":
        marks = ()
    elif all(NUMBER.fullmatch(key) or key in ("", *_MISSING_AMONG_NUMBERS) for key in keys.values()):
        marks = _MISSING_AMONG_NUMBERS
    else:
        # A wide table must put something where there is no answer; a long one just has no row.
        marks = _OFTEN_MISSING if layout != "long" else ()
    missing = [text for text, key in keys.items() if key and key in marks]
    if reading.missing is None:
        if missing:
            notes.append(f"Read {listed(missing)} as no answer. If it is a label, add --missing ''.")
        elif doubtful := [text for text, key in keys.items() if key in _OFTEN_MISSING]:
            notes.append(
                f"Read {listed(doubtful)} as a label. If it means no answer, name it with --missing."
            )
    if "truth" in answers:
        unknown = [
            text for text in answers["truth"].unique() if answer_key(text) in (*marks, *_OFTEN_MISSING)
        ]
        no_truth = set(unknown) - (keys.keys() - set(missing))
        answers = answers.assign(truth=answers["truth"].mask(answers["truth"].isin(["", *no_truth])))
    return answers[~answers["label"].isin([text for text, key in keys.items() if not key] + missing)]


def _one_spelling(answers: pd.DataFrame, notes: list[str], *, is_long: bool) -> pd.DataFrame:
    if changes := respelling(answers["label"]):
        notes.append(f"Read {listed(changes)} as {listed(changes.values())}.")
        answers = answers.assign(label=answers["label"].replace(changes))
    if "truth" in answers:
        labels = {answer_key(text): text for text in answers["label"].unique()}
        truths = {text: labels.get(answer_key(text), text) for text in answers["truth"].dropna().unique()}
        answers = answers.assign(truth=answers["truth"].replace(truths))
    if "reason" in answers:
        answers = answers.assign(reason=answers["reason"].replace(respelling(answers["reason"])))
    # In other layouts each item has one row or column, so two spellings are two items.
    if is_long and (changes := respelling(answers["item"], id_key)):
        notes.append(f"Read the item {listed(changes)} as {listed(changes.values())}.")
        answers = answers.assign(item=answers["item"].replace(changes))
    if changes := respelling(answers["worker"]):
        merged = answers.assign(worker=answers["worker"].replace(changes))
        # Two names that differ only in case and answered the same item are two people.
        if merged.duplicated(["item", "worker"]).sum() == answers.duplicated(["item", "worker"]).sum():
            notes.append(f"Read the annotator {listed(changes)} as {listed(changes.values())}.")
            return merged
    return answers


def _check_rows(answers: pd.DataFrame, notes: list[str]) -> None:
    for field in ("item", "worker"):
        if len(blank := answers.index[answers[field] == ""]):
            raise UsageError(f"row {blank[0]:,} has an answer but no {field}. Fill it in, or remove the row.")
    repeated = answers.index[answers.duplicated(["item", "worker"])]
    if len(repeated) * 2 > len(answers):
        raise UsageError(
            f"most rows repeat an earlier item and annotator (first in row {repeated[0]:,}). "
            "Name the right columns with --item and --worker."
        )
    if len(repeated):
        notes.append(
            f"Where someone answered an item again, only the last answer counts: {len(repeated):,} "
            f"such (first in row {repeated[0]:,})."
        )
