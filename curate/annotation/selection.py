"""Which rows a round takes."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import TypeVar

from curate.annotation.forms import PARAPHRASE_FORM
from curate.annotation.rounds import NO_ARTICLES
from curate.schemas.annotation import Form, RoundRequest
from curate.schemas.errors import UsageError
from curate.schemas.filters import RowFilter
from curate.schemas.reasons import LIKELY_LABEL_ERROR
from curate.store.decisions import open_referrals
from curate.store.duplicates import read_groups
from curate.store.round_rows import Row, RowText, read_pool, read_texts, taken_rows
from curate.store.workspace import Workspace
from curate.text.tokens import match_key

Value = TypeVar("Value")

_OPENING_WORDS = 6


class SeenTexts:
    """Tells whether a text repeats an earlier one: exactly after normalising, or as dedup found."""

    def __init__(self, workspace: Workspace, earlier: Sequence[int] = ()) -> None:
        self._workspace = workspace
        self._groups = read_groups(workspace)
        self._seen_groups: set[str] = set()
        # Whole texts are compared only where their openings are the same.
        self._first_with_opening: dict[str, int | None] = {}
        self._seen_texts: set[str] = set()
        for text in read_texts(workspace, earlier):
            self.is_new(text)

    def is_new(self, text: RowText) -> bool:
        if group := self._groups.get(text.id):
            if group in self._seen_groups:
                return False
            self._seen_groups.add(group)
        opening = " ".join(match_key((text.body or text.headline)[:90], text.lang).split()[:_OPENING_WORDS])
        first = self._first_with_opening.setdefault(opening, text.seq)
        if first == text.seq:
            return True
        if first is not None:
            self._seen_texts.add(_whole_key(next(read_texts(self._workspace, [first]))))
            self._first_with_opening[opening] = None
        before = len(self._seen_texts)
        self._seen_texts.add(_whole_key(text))
        return len(self._seen_texts) > before


def _whole_key(text: RowText) -> str:
    return match_key(text.body or text.headline, text.lang)


def pick_items(
    workspace: Workspace, request: RoundRequest, form: Form
) -> tuple[list[tuple[Row, RowText]], int]:
    """The round's rows with their texts, and how many rows there were to choose from."""
    is_review, second_look = form.field == PARAPHRASE_FORM.field, request.pick == "suspect"
    taken = taken_rows(workspace, form.field, form.task, second_look=second_look)
    rows = [
        row if form.field == "label" and not second_look else row._replace(truth=None)
        for row in read_pool(workspace, "augmented" if is_review else "originals", request)
        if row.seq not in taken
    ]
    ordered = _ordered(workspace, rows, request, form)
    seen = None if is_review else SeenTexts(workspace, list(taken))
    picked = first_distinct(workspace, ordered, request.n, seen)
    if not picked:
        if not read_pool(workspace, "all", RowFilter()):
            raise UsageError(NO_ARTICLES)
        raise UsageError(_why_nothing(request, form, bool(taken)))
    return picked, len(ordered)


def first_distinct(
    workspace: Workspace,
    rows: Sequence[Row],
    wanted: int,
    seen: SeenTexts | None,
    fits: Callable[[RowText], bool] = lambda _: True,
) -> list[tuple[Row, RowText]]:
    picked: list[tuple[Row, RowText]] = []
    for row, text in zip(rows, read_texts(workspace, [row.seq for row in rows]), strict=True):
        if len(picked) == wanted:
            break
        if fits(text) and (seen is None or seen.is_new(text)):
            picked.append((row, text))
    return picked


def gold_rows(workspace: Workspace, sources: Sequence[str], excluded: set[int], seed: int) -> list[Row]:
    """Rows with known answers, shuffled. A source that the lead names is trusted even if only presumed."""
    rows = read_pool(workspace, "undoubted", RowFilter(source=list(sources)))
    if sources:
        rows = [row._replace(truth=row.label) for row in rows if row.is_undisputed]
    random.Random(seed).shuffle(rows)
    return [row for row in rows if row.truth and row.seq not in excluded]


def _ordered(workspace: Workspace, rows: list[Row], request: RoundRequest, form: Form) -> list[Row]:
    if request.pick == "mixed":
        random.Random(request.seed).shuffle(rows)
        by_class: dict[str | None, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
        for row in rows:
            by_class[row.label][row.source].append(row)
        return list(_in_turn(_in_turn(sources.values()) for sources in by_class.values()))
    if request.pick == "suspect":
        ids = list(open_referrals(workspace, LIKELY_LABEL_ERROR))
        random.Random(request.seed).shuffle(ids)
    else:
        from curate.store.scores import read_scores

        ids = read_scores(workspace, form.field)["id"].tolist()
    by_id = {row.id: row for row in rows}
    return [by_id[id_] for id_ in ids if id_ in by_id]


def _in_turn(lists: Iterable[Iterable[Value]]) -> Iterator[Value]:
    return (value for turn in zip_longest(*lists) for value in turn if value is not None)


def _why_nothing(request: RoundRequest, form: Form, some_are_taken: bool) -> str:
    if request.pick == "uncertain":
        return "No row that is left has a model's score. Run `curate predict --unlabelled` first."
    if request.pick == "suspect":
        return "No likely label error is waiting. `curate audit` looks for them."
    if form.field == PARAPHRASE_FORM.field:
        return "No augmented row waits for review. Run `curate augment`, and give --from its splits' name."
    where = " among the rows that the filter takes" if request.narrows else ""
    taken = " finished, in an open round (see `curate annotate status`)," if some_are_taken else ""
    return (
        f"Nothing is left to annotate{where}: any rows are{taken} dropped, generated from others, or waiting "
        "for `curate annotate adjudicate`. Crawl or import more."
    )
