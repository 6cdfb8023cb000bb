"""Which rows a round takes."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import filterfalse, zip_longest
from operator import attrgetter
from typing import TypeVar

from curate.annotation.items import is_claim_only, layout_for
from curate.annotation.rounds import NO_ARTICLES
from curate.schemas.annotation import Form, RoundRequest
from curate.schemas.errors import UsageError
from curate.schemas.filters import RowFilter
from curate.schemas.reasons import LIKELY_LABEL_ERROR
from curate.store.decisions import open_referrals
from curate.store.duplicates import read_groups
from curate.store.round_rows import Pool, PoolRow, RowText, read_pool, read_texts, taken_rows
from curate.store.workspace import Workspace
from curate.text.tokens import match_key

Value = TypeVar("Value")

MANY_BARE_CLAIMS = 0.3
"""From this share of the rows on, a data set is one of claims, and articles are judged by their headlines."""
_ROWS_SAMPLED = 400
_OPENING_WORDS = 6
_POOLS: dict[str, Pool] = {"paraphrase": "augmented", "claim": "proposals"}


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


def rows_left(workspace: Workspace, request: RoundRequest, form: Form) -> tuple[list[PoolRow], set[int]]:
    """The rows that the round could take, in the order of drawing; and those that earlier rounds took."""
    taken = taken_rows(workspace, form.field, form.task, second_look=request.pick == "suspect")
    pool = read_pool(workspace, _POOLS.get(form.task, "originals"), request)
    if ordered := _ordered(workspace, [row for row in pool if row.seq not in taken], request, form):
        return ordered, taken
    if not read_pool(workspace, "all", RowFilter()):
        raise UsageError(NO_ARTICLES)
    raise UsageError(_why_nothing(request, form, bool(taken)))


def pick_items(
    workspace: Workspace,
    request: RoundRequest,
    form: Form,
    left: list[PoolRow],
    taken: set[int],
    can_be_asked: Callable[[PoolRow], bool],
) -> tuple[list[tuple[PoolRow, RowText]], list[str]]:
    """The round's rows with their texts, and what to tell the lead about the choice."""
    ordered, notes = list(filter(can_be_asked, left)), []
    if barred := len(left) - len(ordered):
        notes.append(f"Rows left out, since too many of these people would not be blind to them: {barred:,}.")

    def first(fits: Callable[[RowText], bool] = lambda _: True) -> list[tuple[PoolRow, RowText]]:
        seen = None if form.is_review else SeenTexts(workspace, list(taken))
        return first_distinct(workspace, ordered, request.n, seen, fits)

    if not (picked := first()):
        raise UsageError(" ".join([_why_nothing(request, form, bool(taken)), *notes]))
    if form.is_label and request.show == "auto" and _would_cut_articles(workspace, picked, ordered):
        picked = first(lambda text: not is_claim_only(text))
        notes.append(
            "Bare claims and short posts would stand out among the articles, so they wait for a later round."
        )
    if len(picked) == request.n < len(ordered):
        notes.append(
            f"The round has {len(picked):,} of the {len(ordered):,} rows that are left. --n sets how many."
        )
    if not form.is_label or request.pick == "suspect":
        return [(row._replace(truth=None), text) for row, text in picked], notes
    if known := sum(bool(row.truth) for row, _ in picked):
        notes.append(
            f"Items with a verdict or an imported label, which only the lead can overrule: {known:,}."
        )
    return picked, notes


def _would_cut_articles(
    workspace: Workspace, picked: list[tuple[PoolRow, RowText]], rows: list[PoolRow]
) -> bool:
    """Whether a few short rows would have the articles of the round shown as headlines."""
    texts = [text for _, text in picked]
    if layout_for(texts) != "headline" or all(map(is_claim_only, texts)):
        return False
    sample = random.Random(0).sample([row.seq for row in rows], min(len(rows), _ROWS_SAMPLED))
    return sum(map(is_claim_only, read_texts(workspace, sample))) < MANY_BARE_CLAIMS * len(sample)


def first_distinct(
    workspace: Workspace,
    rows: Sequence[PoolRow],
    wanted: int,
    seen: SeenTexts | None,
    fits: Callable[[RowText], bool] = lambda _: True,
) -> list[tuple[PoolRow, RowText]]:
    picked: list[tuple[PoolRow, RowText]] = []
    for row, text in zip(rows, read_texts(workspace, [row.seq for row in rows]), strict=True):
        if len(picked) == wanted:
            break
        if fits(text) and (seen is None or seen.is_new(text)):
            picked.append((row, text))
    return picked


def gold_rows(workspace: Workspace, sources: Sequence[str], excluded: set[int], seed: int) -> list[PoolRow]:
    """Rows with known answers, shuffled. A source that the lead names is trusted even if only presumed."""
    rows = read_pool(workspace, "undoubted", RowFilter(source=list(sources)))
    if sources:
        rows = [row._replace(truth=row.label) for row in rows if row.is_undisputed]
    random.Random(seed).shuffle(rows)
    return [row for row in rows if row.truth and row.seq not in excluded]


def _ordered(workspace: Workspace, rows: list[PoolRow], request: RoundRequest, form: Form) -> list[PoolRow]:
    if request.pick == "mixed":
        random.Random(request.seed).shuffle(rows)
        if form.field not in ("label", "topic"):
            return list(_mixed(rows))
        # Annotators cannot overrule a verdict or an imported label, so such rows come last.
        has_answer = attrgetter("truth" if form.is_label else "topic")
        return [*_mixed(filterfalse(has_answer, rows)), *_mixed(filter(has_answer, rows))]
    if request.pick == "suspect":
        ids = list(open_referrals(workspace, LIKELY_LABEL_ERROR))
        random.Random(request.seed).shuffle(ids)
    else:
        from curate.store.scores import read_scores

        ids = read_scores(workspace, form.field)["id"].tolist()
    by_id = {row.id: row for row in rows}
    return [by_id[id_] for id_ in ids if id_ in by_id]


def _mixed(rows: Iterable[PoolRow]) -> Iterator[PoolRow]:
    """Each class in turn, and within a class each source in turn."""
    by_class: dict[str | None, dict[str, list[PoolRow]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        by_class[row.label][row.source].append(row)
    return _in_turn(_in_turn(sources.values()) for sources in by_class.values())


def _in_turn(lists: Iterable[Iterable[Value]]) -> Iterator[Value]:
    return (value for turn in zip_longest(*lists) for value in turn if value is not None)


def _why_nothing(request: RoundRequest, form: Form, some_are_taken: bool) -> str:
    if request.pick == "uncertain":
        return "No row that is left has a model's score. Run `curate predict --unlabelled` first."
    if request.pick == "suspect":
        return "No likely label error is waiting. `curate audit` looks for them."
    if form.is_paraphrase:
        return "No augmented row waits for review. Run `curate augment`, and give --from its splits' name."
    if form.is_claim:
        return (
            "No proposed claim waits outside the open rounds. `curate crawl` proposes them for fact-checks."
        )
    where = " among the rows that the filter takes" if request.narrows else ""
    taken = " finished, in an open round (see `curate annotate status`)," if some_are_taken else ""
    return (
        f"Nothing is left to annotate{where}: any rows are{taken} dropped, generated from others, or waiting "
        "for `curate annotate adjudicate`. Crawl or import more."
    )
