"""Telling a table's layout, and turning each layout into rows of item, worker and label."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from curate.annotation.agreement.spelling import answer_key
from curate.schemas.annotation import AnswerLayout, Reading
from curate.schemas.errors import UsageError
from curate.schemas.limits import MOST_COUNTED_ANSWERS
from curate.tables.columns import column_key, find_column, listed, matching_columns, named_column
from curate.tables.header import is_unnamed


def _with_ids(names: str) -> list[str]:
    return [name + ending for name in names.split() for ending in ("", " id")]


ITEM = [*_with_ids("item task unit subject question article document doc example"), "id", "units", "items"]
WORKER = _with_ids("worker annotator rater coder judge labeller labeler performer user")
LABEL = ["label", "answer", "rating", "response", "judgment", "judgement", "annotation", "choice", "vote"]
TRUTH = ["truth", "gold", "gold label", "true label", "ground truth"]
_NOT_ANNOTATORS = [
    *("label", "final", "final label", "majority", "majority vote", "consensus", "adjudicated", "agreement"),
    *("total", "reason", "note", "notes", "comment", "comments", "text", "headline", "title", "body"),
    *("remark", "remarks", "content", "claim", "url", "source", "date", "topic", "category", *TRUTH, *ITEM),
]
_CLASS_WORDS = {"fake", "real", "authentic", "true", "false", "yes", "no", "positive", "negative"}
_PEOPLE = (*WORKER, "expert", "reviewer", "observer", "evaluator", "assessor", "participant")
_ANNOTATOR_STEMS = (*_PEOPLE, "r", "a", "w", "ann", "person")
_NUMBERED = re.compile(r"(\D+)\d+|(rater|annotator|coder|worker|judge|observer|reviewer|expert)\w")
_COUNT = r"[0-9]{1,9}(?:\.0*)?|"


def as_long(table: pd.DataFrame, reading: Reading, notes: list[str]) -> tuple[AnswerLayout, pd.DataFrame]:
    if reading.layout == "transposed" or (not reading.layout and _has_a_row_an_annotator(table, reading)):
        notes.append("Read with a row for each annotator and a column for each item.")
        return "transposed", _transposed(table, reading, notes)
    worker = _column(table, reading.worker, "--worker", WORKER)
    label = _column(table, reading.label, "--label", LABEL)
    item = _column(table, reading.item, "--item", ITEM) if worker and not label else None
    if item and len(rest := [name for name in table.columns if name not in (item, worker)]) == 1:
        label = rest[0]
    layout = reading.layout or ("wide" if reading.annotators else None)
    if layout == "long" or (not layout and worker and (label or reading.worker)):
        return "long", _long(table, reading, worker, label)
    if layout == "contingency" or (not layout and _is_contingency(table)):
        notes.append("Read as a contingency table: one annotator's labels by the other's.")
        return "contingency", _contingency(table)
    item = _column(table, reading.item, "--item", ITEM) or _unnamed_ids(table)
    if item and not table[item][table[item] != ""].is_unique:
        raise UsageError(
            f"the column {item!r} names some items twice. If each row is one answer, name the columns with "
            "--item, --worker and --label; otherwise give each item one row."
        )
    numbers = pd.Series(table.index, index=table.index).astype("str")
    items = table[item].where(table[item] != "", "row " + numbers) if item else _counting(table)
    others = table.drop(columns=[item] if item else [])
    cells = others.drop(columns=matching_columns(others.columns, *_NOT_ANNOTATORS))
    if layout == "counts" or (not layout and _is_counts(cells)):
        notes.append("Read as counts: a column a label, and in each cell how many chose it.")
        return "counts", _counts(items, cells)
    if item and not (layout or reading.item) and _could_be_transposed(item, cells):
        raise UsageError(
            f"the column {item!r} could name the annotators or the items. "
            "Say which with --layout transposed or --layout wide."
        )
    chosen = [named_column(table.columns, name, "--annotator") for name in reading.annotators] or _annotators(
        cells, has_header=bool(matching_columns(table.columns, *ITEM))
    )
    truth = find_column(others.columns, *TRUTH)
    if left_out := [
        name for name in others.columns if name not in (*chosen, truth) and not reading.annotators
    ]:
        notes.append(f"Not read as annotators: {listed(left_out)}.")
    return "wide", _wide(items, table[chosen], table[truth] if truth else None)


def _column(table: pd.DataFrame, named: str | None, option: str, usual: Sequence[str]) -> str | None:
    return named_column(table.columns, named, option) if named else find_column(table.columns, *usual)


def _has_a_row_an_annotator(table: pd.DataFrame, reading: Reading) -> bool:
    if reading.item or reading.label or reading.annotators or matching_columns(table.columns, *ITEM, *LABEL):
        return False
    named = _column_of_people(table, reading)
    people = named or table.columns[0]
    rest = [name for name in table.columns if name != people]
    if len(rest) < 2 or not table[people].is_unique or _is_numbered_with_others(people, list(table.columns)):
        return False
    names = [name for name in table[people] if not find_column([name], *TRUTH)]
    return (
        bool(named)
        or all(_stem(name) in _PEOPLE for name in names)
        or all(_stem(name) in ITEM for name in rest)
    )


def _could_be_transposed(first: str, cells: pd.DataFrame) -> bool:
    """No heading says what the rows are, and there would be far more annotators than items."""
    if find_column([first], *ITEM) or any(_stem(name) in _ANNOTATOR_STEMS for name in cells.columns):
        return False
    return len(cells) > 1 and len(cells.columns) >= 2 * len(cells)


def _column_of_people(table: pd.DataFrame, reading: Reading) -> str | None:
    usual = [person + ending for person in _PEOPLE for ending in ("", "s", " id", " name")]
    return _column(table, reading.worker, "--worker", usual)


def _transposed(table: pd.DataFrame, reading: Reading, notes: list[str]) -> pd.DataFrame:
    people = _column_of_people(table, reading) or table.columns[0]
    if not table[people].is_unique:
        raise UsageError(f"the column {people!r} names some annotators twice. Give each of them one row.")
    cells = table.set_index(people).transpose()
    if left_out := matching_columns(cells.index, *_NOT_ANNOTATORS):
        notes.append(f"Not read as items: {listed(left_out)}.")
    cells = cells.drop(index=left_out)
    truth, no_people = find_column(cells.columns, *TRUTH), matching_columns(cells.columns, *_NOT_ANNOTATORS)
    if summaries := [name for name in no_people if name != truth]:
        notes.append(f"Not read as annotators: {listed(summaries)}.")
    items, cells = cells.index.to_series(), cells.set_axis(range(1, len(cells) + 1))
    return _wide(items, cells.drop(columns=no_people), cells[truth] if truth else None)


def _long(table: pd.DataFrame, reading: Reading, worker: str | None, label: str | None) -> pd.DataFrame:
    found = {"worker": worker, "label": label}
    found |= {"reason": find_column(table.columns, "reason"), "truth": find_column(table.columns, *TRUTH)}
    rest = [name for name in table if name not in found.values()]
    item = _column(table[rest], reading.item, "--item", ITEM) or (str(rest[0]) if len(rest) == 1 else None)
    if item and not reading.item and len(rest) > 1 and column_key(item) == "id" and table[item].is_unique:
        # It may number the answers, not the items.
        item = None if worker and table[worker].nunique() > 1 else item
    found = {"item": item, **found}
    for field in ("item", "worker", "label"):
        if found[field] is None:
            raise UsageError(
                f"no column is clearly the {field}. Name it with --{field}: {listed(table.columns)}."
            )
    return pd.DataFrame({field: table[column] for field, column in found.items() if column})


def _counting(table: pd.DataFrame) -> "pd.Series[str]":
    return pd.Series(range(1, len(table) + 1), index=table.index).astype("str")


def _stem(name: str) -> str | None:
    """`rater` for `Rater 1` and for `rater_b`."""
    return (match[1] or match[2]) if (match := _NUMBERED.fullmatch(column_key(name))) else None


def _is_numbered_with_others(name: str, names: Sequence[str]) -> bool:
    stem = None if is_unnamed(name) else _stem(name)
    return stem is not None and sum(_stem(other) == stem for other in names) > 1


def _unnamed_ids(table: pd.DataFrame) -> str | None:
    """The first column, if most of its rows hold a value that no annotator uses."""
    first, *rest = table.columns
    if _is_numbered_with_others(first, list(table.columns)):
        return None
    unseen = set(table[first].map(answer_key)) - set(
        map(answer_key, pd.unique(table[rest].to_numpy().ravel()))
    )
    if (is_unnamed(first) and table[first].is_unique) or len(unseen) * 2 > max(len(table), 2):
        return first
    if len(table) > 2 and table[first].is_unique:
        raise UsageError(
            f"the column {first!r} could be the items' ids or an annotator's answers. Say which with --item, "
            "or name each annotator's column with --annotator."
        )
    return None


def _are_counts(cells: pd.DataFrame) -> bool:
    return not cells.empty and all(cells[name].str.fullmatch(_COUNT).all() for name in cells)


def _numbers(cells: pd.DataFrame) -> pd.DataFrame:
    if not _are_counts(cells):
        stray = (cell for cell in cells.to_numpy().flat if not re.fullmatch(_COUNT, cell))
        raise UsageError(
            f"counts must be whole numbers, and it holds {listed(dict.fromkeys(stray)) or 'none'}. "
            "Mend it, or check --layout and --item."
        )
    numbers = cells.replace("", "0").astype(float).astype(int)
    if numbers.to_numpy().sum() > MOST_COUNTED_ANSWERS:
        raise UsageError(f"its counts add up to more than the limit of {MOST_COUNTED_ANSWERS:,} answers.")
    return numbers


def _is_counts(cells: pd.DataFrame) -> bool:
    """Counts of a row add up to the number of annotators, while annotators' codes rise and fall together."""
    names = list(cells.columns)
    if len(names) < 2:
        return False
    # A stray row of text must not make a table of counts pass for labels.
    is_numeric = cells.apply(lambda column: column.str.fullmatch(_COUNT)).all(axis="columns")
    if is_numeric.mean() < 0.75:
        return False
    if _CLASS_WORDS & set(map(column_key, names)):
        return True
    numbers = cells[is_numeric].replace("", "0").astype(float)
    sums, spread = numbers.sum(axis="columns"), numbers.var(ddof=0).sum()
    if numbers.to_numpy().max() < 2 or sums.var(ddof=0) >= spread * 0.65:
        return False
    if any(_stem(name) in _ANNOTATOR_STEMS for name in names):
        return False
    if sums.nunique() == 1 and len(numbers) >= 5 and numbers.to_numpy().min() == 0:
        return True
    raise UsageError(
        "its numbers could be labels, with a column an annotator, or counts, with a column a label. "
        "Say which with --layout wide or --layout counts."
    )


def _counts(items: "pd.Series[str]", cells: pd.DataFrame) -> pd.DataFrame:
    counts = _numbers(cells).to_numpy().ravel()
    rows, columns = np.divmod(np.repeat(np.arange(len(counts)), counts), len(cells.columns))
    label = pd.Categorical.from_codes(columns, cells.columns)
    return pd.DataFrame({"item": items.to_numpy()[rows], "worker": None, "label": label})


def _square(table: pd.DataFrame) -> pd.DataFrame:
    square = table.set_index(table.columns[0]).rename(index=answer_key, columns=answer_key)
    return square.drop(index=["total", "sum", "all"], columns=["total", "sum", "all"], errors="ignore")


def _is_contingency(table: pd.DataFrame) -> bool:
    if not 2 <= len(table) <= len(table.columns) or matching_columns(table.columns[:1], *ITEM):
        return False
    square = _square(table)
    return square.index.is_unique and sorted(square.index) == sorted(square.columns) and _are_counts(square)


def _contingency(table: pd.DataFrame) -> pd.DataFrame:
    square = _square(table)
    spelling = {answer_key(name): name for name in table.columns[1:]}
    counts = _numbers(square).to_numpy().ravel()
    rows, columns = np.divmod(np.repeat(np.arange(len(counts)), counts), len(square.columns))
    answers = pd.DataFrame({"rows": square.index[rows], "columns": square.columns[columns]}).replace(spelling)
    return _wide(_counting(answers), answers, None)


def _annotators(cells: pd.DataFrame, *, has_header: bool) -> list[str]:
    """The columns that draw on the same labels."""
    names = [name for name in cells.columns if any(cells[name] != "")]
    values = {name: set(map(answer_key, cells[name].unique())) - {""} for name in names}
    users = pd.Series([value for used in values.values() for value in used]).value_counts()
    apart = [
        name
        for name in names
        if (users[list(values[name])] > 1).mean() < 1 / 3 and not _is_numbered_with_others(name, names)
    ]
    free_text = [name for name in apart if len(values[name]) * 2 > max(sum(cells[name] != ""), 4)]
    chosen = [name for name in names if name not in free_text]
    if len(chosen) < 2:
        raise UsageError(
            "it has neither a column for each of two or more annotators, nor columns item, worker and label. "
            f"Name them with --annotator, or with --item, --worker and --label: {listed(cells.columns)}."
        )
    # Two people who each always give another label do disagree; any other column apart is suspect.
    if doubtful := [name for name in apart if name in chosen and (len(chosen) > 2 or len(values[name]) > 1)]:
        raise UsageError(
            f"the column {doubtful[0]!r} holds values that the others do not: "
            f"{listed(sorted(values[doubtful[0]]))}. Mend them, or name each annotator with --annotator."
        )
    _check_one_question({name: values[name] for name in chosen if len(values[name]) > 1})
    named_like_labels = all(column_key(name.removesuffix(" (2)")) in users for name in chosen)
    if named_like_labels and not has_header and len(users) < len(cells):
        raise UsageError("its first row looks like answers. Add a header row with the annotators' names.")
    return chosen


def _check_one_question(values: dict[str, set[str]]) -> None:
    """Columns of labels beside columns of reasons fall into two groups that share no value."""
    rest = dict(values)
    used = set(rest.popitem()[1]) if rest else set()
    while linked := [name for name, own in rest.items() if own & used]:
        used.update(*map(rest.pop, linked))
    if rest:
        raise UsageError(
            f"{listed(rest)} and {listed(name for name in values if name not in rest)} seem to answer "
            "different questions. Name the columns of one with --annotator."
        )


def _wide(items: "pd.Series[str]", cells: pd.DataFrame, truth: "pd.Series[str] | None") -> pd.DataFrame:
    people = len(cells.columns)
    long = {
        "item": np.repeat(items.to_numpy(), people),
        "worker": np.tile(cells.columns, len(cells)),
        "label": cells.to_numpy().ravel(),
    }
    if truth is not None:
        long["truth"] = np.repeat(truth.to_numpy(), people)
    return pd.DataFrame(long, index=np.repeat(cells.index, people), dtype="str")
