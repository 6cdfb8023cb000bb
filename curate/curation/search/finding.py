"""Finding rows: the engine proposes candidates, and each is then scored against the whole query."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache, lru_cache, partial
from itertools import accumulate, chain, islice, repeat, zip_longest
from typing import TYPE_CHECKING, NamedTuple

from curate import __version__
from curate.console.terminal import progress, say
from curate.curation.search.query import MOST_FORMS, Query, Term, look_up
from curate.curation.search.terms import Analyser
from curate.schemas.filters import RowFilter
from curate.schemas.search import Hit, SearchSettings
from curate.store.search_index import SearchIndex
from curate.store.searched_rows import (
    meeting,
    read_hits,
    read_searched_texts,
    searched_condition,
    text_stamps,
)
from curate.store.touched import Moment, this_moment, witness
from curate.store.workspace import Workspace
from curate.text.language_files import cached, own_files

if TYPE_CHECKING:
    from curate.curation.search.semantic import Similarities

CANDIDATES = 50
LEAST_POSTINGS = 3000
POSTINGS_A_ROW = 0.05
"""The engine's time grows with the rows that have each term, so it is not asked for the commonest terms."""
EXCERPT_WORDS = 24
_ROWS_A_TRANSACTION = 20_000
_ROWS_A_READ = 1000
_ROWS_REMEMBERED = 20_000
_ROWS_PREPARED = 2000


class Ranking(NamedTuple):
    query: Query
    scores: dict[int, float]
    """By seq, the best first."""

    def hits(self, workspace: Workspace, seqs: list[int]) -> list[Hit]:
        rows = read_hits(workspace, seqs)
        return [
            Hit(excerpt=self._excerpt(rows[seq].pop("body")), score=round(self.scores[seq], 4), **rows[seq])
            for seq in seqs
        ]

    def _excerpt(self, body: str) -> str:
        tokens, analyse = body.split(), _shared_analyser()
        weights = [0, *accumulate(self.query.weight(analyse[token]) for token in tokens)]
        starts = range(0, max(1, len(tokens) - EXCERPT_WORDS // 2), EXCERPT_WORDS // 2)
        start = max(starts, key=lambda at: weights[min(at + EXCERPT_WORDS, len(tokens))] - weights[at])
        shown = " ".join(tokens[start : start + EXCERPT_WORDS])
        return "... " * (start > 0) + shown + " ..." * (start + EXCERPT_WORDS < len(tokens))


def find_for_each(
    workspace: Workspace, texts: Sequence[str], rows: RowFilter, settings: SearchSettings
) -> Iterator[list[Hit]]:
    wanted = searched_condition(workspace, rows, checked=settings.checked)
    if not workspace.exists:
        yield from ([] for _ in texts)
        return
    with current_index(workspace) as index:
        meanings: Iterable[Similarities | None] = repeat(None)
        if settings.semantic or settings.encoder:
            from curate.curation.search.semantic import similarities

            meanings = similarities(workspace, index, wanted, texts, settings.encoder)
        searcher = Searcher(workspace, index, partial(meeting, workspace, wanted), settings.n)
        for ranking in map(searcher.rank, texts, meanings):
            yield ranking.hits(workspace, list(ranking.scores))


def prepare_search(workspace: Workspace) -> None:
    """Bring the index up to date and analyse the common words, so that the first search is quick too."""
    with current_index(workspace):
        last = this_moment(workspace).last_seq
        for *_, body in read_searched_texts(workspace, [*range(1, last, 1 + last // _ROWS_PREPARED)]):
            _shared_analyser()(body)


@contextmanager
def current_index(workspace: Workspace) -> Iterator[SearchIndex]:
    with closing(SearchIndex(workspace, json.dumps([__version__, own_files()]))) as index:
        *then, seen = json.loads(index.state("indexed") or "[0, 0, null]")
        since = Moment(*then) if seen == witness(workspace, Moment(*then)) else Moment(0, 0)
        if since != (now := this_moment(workspace)):
            _index_changed_rows(workspace, index, since)
            index.set_state("indexed", json.dumps([*now, witness(workspace, now)]))
        yield index


def _index_changed_rows(workspace: Workspace, index: SearchIndex, since: Moment) -> None:
    stamps, analyse = text_stamps(workspace, since), _shared_analyser()
    indexed = index.stamps(stamps)
    due = [seq for seq, stamp in stamps.items() if indexed.get(seq) != stamp]
    if len(due) > _ROWS_A_TRANSACTION:
        say(f"Adding {len(due):,} rows to the search index. Later searches will be quick.")

    def documents(seqs: list[int]) -> Iterator[tuple[int, str, list[str], list[str]]]:
        for start in range(0, len(seqs), _ROWS_A_READ):
            texts = read_searched_texts(workspace, seqs[start : start + _ROWS_A_READ])
            for seq, headline, title, body in texts:
                yield seq, stamps[seq], analyse(f"{headline} {title}"), analyse(body)
            advance(len(texts))

    with progress("Indexing", len(due)) as advance:
        for start in range(0, len(due), _ROWS_A_TRANSACTION):
            index.add(documents(due[start : start + _ROWS_A_TRANSACTION]))


@cached
def _shared_analyser() -> Analyser:
    """Most of a search's time goes into words that are new to the analyser, and `browse` searches often."""
    return Analyser()


def _affordable(terms: list[Term], postings: float) -> int:
    """How many of the rarest terms fit. Two always do."""
    return max(2, sum(rows <= postings for rows in accumulate(term.rows for term in terms)))


class Searcher:
    def __init__(
        self, workspace: Workspace, index: SearchIndex, kept: Callable[[list[int]], list[int]], n: int
    ) -> None:
        """`kept` is given seqs, and returns those of the wanted rows in the same order."""
        self._workspace, self._index, self._kept, self._n = workspace, index, kept, n
        self._depth = max(n, CANDIDATES)
        self._size = index.size()
        self._postings = max(LEAST_POSTINGS, POSTINGS_A_ROW * self._size[0])
        self._analyse = _shared_analyser()
        self._look_up = cache(partial(look_up, index))
        self._terms_of_row = lru_cache(_ROWS_REMEMBERED)(self._read_terms)

    def rank(self, text: str, meaning: "Similarities | None" = None, most_read: int | None = None) -> Ranking:
        """Past `most_read` candidates, the rows stay in the engine's order, with the score 0."""
        words = self._analyse(text)
        query = Query(words, {word: self._look_up(word) for word in words}, *self._size)
        lists = [*self._candidates(query), meaning.nearest(self._depth) if meaning and words else []]
        candidates = list(dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*lists)))))
        scores = {seq: query.score(*self._terms_of_row(seq)) for seq in candidates[:most_read]}
        if meaning:
            # Rows that differ only in punctuation stay level, so the earliest is first here too.
            earliest: dict[str, int] = {}
            for seq in sorted(scores):
                scores[seq] += meaning.bonus(earliest.setdefault(repr(self._terms_of_row(seq)), seq))
        best = sorted((seq for seq in scores if scores[seq] > 0), key=lambda seq: (-scores[seq], seq))
        best += candidates[len(scores) :]
        return Ranking(query, {seq: scores.get(seq, 0) for seq in best[: self._n]})

    def _candidates(self, query: Query) -> list[list[int]]:
        """Rare forms of a word could crowd out the word itself, so the engine is also asked without them."""
        terms = list(query.terms.values())
        usual = [next(iter(term.forms)) for term in terms]
        common, rare = _affordable(terms, self._postings), _affordable(terms, self._postings / 3)
        forms = [form for term in terms[:rare] for form in islice(term.forms, max(3, MOST_FORMS // rare))]
        lists = [self._ranked(usual[:common])] if usual else []
        if len(terms) == 1:
            # The other forms of a very common word would take long, and seldom beat the word itself.
            forms = [] if terms[0].rows > self._postings and len(lists[0]) == self._depth else forms[1:]
        if forms and forms != usual[:common]:
            lists.append(self._ranked(forms))
        if len(set().union(*lists)) < self._n and common < len(terms):
            lists.append(self._ranked(usual))
        return lists

    def _ranked(self, terms: Sequence[str]) -> list[int]:
        """Under a narrow filter the engine's first rows may be unwanted. It is then told which are wanted."""
        if not self._index.is_restricted:
            ranked, kept = self._index.ranked(terms, most := 20 * self._depth), []
            for start in range(0, len(ranked), step := 2 * self._depth):
                kept += self._kept(ranked[start : start + step])
                if len(kept) >= self._depth:
                    break
            if len(kept) >= self._depth or len(ranked) < most:
                return kept[: self._depth]
            self._index.restrict(self._kept([*range(1, this_moment(self._workspace).last_seq + 1)]))
        return self._index.ranked(terms, self._depth)

    def _read_terms(self, seq: int) -> tuple[list[str], list[str]]:
        [(_, headline, title, body)] = read_searched_texts(self._workspace, [seq])
        return self._analyse(f"{headline} {title}"), self._analyse(body)
