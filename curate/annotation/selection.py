"""Which rows a round takes."""

import json
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple, TypeVar

from curate.annotation.forms import PARAPHRASE_FORM
from curate.annotation.items import Text, read_texts
from curate.annotation.rounds import NO_ARTICLES
from curate.schemas.annotation import Form, RoundRequest
from curate.schemas.errors import UsageError
from curate.store.decisions import LIKELY_LABEL_ERROR, open_referrals
from curate.store.duplicates import read_groups
from curate.store.workspace import Workspace
from curate.text.tokens import match_key

Value = TypeVar("Value")

KNOWN_LABEL = "CASE WHEN basis IN ('adjudicated', 'verdict', 'imported') AND conflict IS NULL THEN label END"
IN_SOURCES = "(:sources = '[]' OR source IN (SELECT value FROM json_each(:sources)))"
_OPENING_WORDS = 6


class Row(NamedTuple):
    seq: int
    id: str
    source: str
    label: str | None
    truth: str | None


class Copies:
    """Tells whether a text repeats an earlier one: exactly after normalising, or as dedup found."""

    def __init__(self, workspace: Workspace, earlier: Sequence[int] = ()) -> None:
        self._workspace = workspace
        groups = read_groups(workspace)
        query = "SELECT seq, id FROM articles WHERE id IN (SELECT value FROM json_each(?))"
        self._groups = {
            seq: groups[id_] for seq, id_ in workspace.db.execute(query, [json.dumps(list(groups))])
        }
        self._seen_groups: set[str] = set()
        # Whole texts are compared only where their openings are the same.
        self._first_with_opening: dict[str, int | None] = {}
        self._seen_texts: set[str] = set()
        for text in read_texts(workspace, earlier):
            self.is_new(text)

    def is_new(self, text: Text) -> bool:
        if group := self._groups.get(text.seq):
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


def _whole_key(text: Text) -> str:
    return match_key(text.body or text.headline, text.lang)


def check_known_sources(workspace: Workspace, names: Sequence[str]) -> None:
    query = "SELECT 1 FROM articles WHERE source = ?"
    if not all(workspace.db.execute(query, [name]).fetchone() for name in names):
        # Only a mistake pays for loading pandas.
        from curate.store.filters import check_sources

        check_sources(workspace, names)


def pick_items(workspace: Workspace, request: RoundRequest, form: Form) -> tuple[list[tuple[Row, Text]], int]:
    """The round's rows with their texts, and how many rows there were to choose from."""
    check_known_sources(workspace, request.sources)
    is_review = form.field == PARAPHRASE_FORM.field
    taken = _taken(workspace, request, form)
    # A translation follows its original's label, so only the original is asked about.
    fitting = "kind = 'copy' AND dropped IS NULL" if is_review else "usable AND parent_id IS NULL"
    truth = KNOWN_LABEL if form.field == "label" and request.pick != "suspect" else "NULL"
    rows = [row for row in _rows(workspace, truth, fitting, request.sources) if row.seq not in taken]
    ordered = _ordered(workspace, rows, request, form)
    copies = None if is_review else Copies(workspace, list(taken))
    picked = first_distinct(workspace, ordered, request.n, copies)
    if not picked:
        if not workspace.db.execute("SELECT 1 FROM articles").fetchone():
            raise UsageError(NO_ARTICLES)
        raise UsageError(_why_nothing(request, form, bool(taken)))
    return picked, len(ordered)


def first_distinct(
    workspace: Workspace,
    rows: Sequence[Row],
    wanted: int,
    copies: Copies | None,
    fits: Callable[[Text], bool] = lambda _: True,
) -> list[tuple[Row, Text]]:
    picked: list[tuple[Row, Text]] = []
    for row, text in zip(rows, read_texts(workspace, [row.seq for row in rows]), strict=True):
        if len(picked) == wanted:
            break
        if fits(text) and (copies is None or copies.is_new(text)):
            picked.append((row, text))
    return picked


def gold_rows(workspace: Workspace, sources: Sequence[str], excluded: set[int], seed: int) -> list[Row]:
    """Rows with known answers, shuffled. A source that the lead names is trusted even if only presumed."""
    check_known_sources(workspace, sources)
    truth = "CASE WHEN settled AND conflict IS NULL THEN label END" if sources else KNOWN_LABEL
    doubted = "SELECT seq FROM referrals WHERE basis IS NOT 'adjudicated'"
    rows = _rows(workspace, truth, f"usable AND parent_id IS NULL AND seq NOT IN ({doubted})", sources)
    random.Random(seed).shuffle(rows)
    return [row for row in rows if row.truth and row.seq not in excluded]


def seen_by(workspace: Workspace, annotators: Sequence[str]) -> set[int]:
    """Rows that these people were given, or whose answer was shown to anyone."""
    rows = workspace.db.execute(
        """SELECT seq FROM assignments JOIN seats ON seats.id = seat JOIN rounds ON name = round
        WHERE kind = 'practice' OR annotator IN (SELECT value FROM json_each(?))""",
        [json.dumps(annotators)],
    )
    return {seq for (seq,) in rows}


def _rows(workspace: Workspace, truth: str, where: str, sources: Sequence[str]) -> list[Row]:
    query = f"SELECT seq, id, source, label, {truth} FROM resolved WHERE {where} AND {IN_SOURCES}"
    rows = map(Row._make, workspace.db.execute(query, {"sources": json.dumps(sources)}))
    return sorted(rows, key=lambda row: row.id)


def _taken(workspace: Workspace, request: RoundRequest, form: Form) -> set[int]:
    """Rows that are finished or under way. A suspect label gets one more look, though annotators gave it."""
    rows = workspace.db.execute(
        """SELECT seq FROM decisions
        WHERE field = :field AND is_current AND (basis = 'adjudicated' OR :pick != 'suspect')
        UNION SELECT seq FROM round_items JOIN rounds ON name = round
        WHERE task = :task AND (
            kind = 'practice' OR is_open AND NOT is_gold
            OR json_extract(plan, '$.request.pick') = 'suspect'
                AND (round, seq) IN (SELECT round, seq FROM answers)
        )""",
        {"field": form.field, "task": form.task, "pick": request.pick},
    )
    return {seq for (seq,) in rows}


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
        return "No copy is waiting for review. Run `curate augment`, and give --from the name of its splits."
    where = f" in {', '.join(request.sources)}" if request.sources else ""
    taken = " finished, in an open round (see `curate annotate status`)," if some_are_taken else ""
    return (
        f"Nothing is left to annotate{where}: any rows are{taken} dropped, generated from others, or waiting "
        "for `curate annotate adjudicate`. Crawl or import more."
    )
