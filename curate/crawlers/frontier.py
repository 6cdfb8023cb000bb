"""The pages of one source in the store: those that wait, and what became of the others.

A page's state and its rows change in one transaction, so a killed crawl loses nothing and repeats nothing.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

from curate.crawlers import reasons
from curate.crawlers.rows import CRAWL, rows_of
from curate.crawlers.urls import page_key
from curate.schemas.articles import Article
from curate.schemas.reasons import NOT_ON_PAGE
from curate.schemas.sources import Lead, Page, Period, Place, Source, SourceReport
from curate.store import pages
from curate.store.articles import add_articles, drop_articles, stored_articles
from curate.store.crawls import untouched_by_people
from curate.store.pages import DROPPED, FAILED, STORED, WAITING, Coverage
from curate.store.workspace import Workspace
from curate.text.tokens import match_key

KNOWN = "known"


class PageResult(NamedTuple):
    """A page that was extracted, or the reason why none was."""

    lead: Lead
    page: Page | str
    place: Place | None = None

    @property
    def reason(self) -> str | None:
        return self.page if isinstance(self.page, str) else self.page.dropped


class Frontier:
    def __init__(self, workspace: Workspace, source: Source, period: Period) -> None:
        self._workspace = workspace
        self._source = source
        self._period = period
        self._taken_up_to: Counter[str] = Counter()
        self.fates: dict[str, str] = {}
        """For each page that this crawl has met: stored, known, waiting, or why it was dropped."""
        self.only_met = False
        """Take only pages that this crawl has found."""
        self.new_rows = 0

    def add(self, leads: Iterable[Lead]) -> None:
        with self._workspace.transaction() as db:
            for lead in leads:
                if (key := page_key(lead.url)) not in self.fates:
                    self.fates[key] = self._add(db, key, lead)

    def take(self, state: str = WAITING) -> Iterator[Lead]:
        """The pages in this state that this crawl has not taken yet, in the order of finding."""
        while batch := pages.pages_in_state(
            self._workspace.db, self._source.name, state, self._taken_up_to[state]
        ):
            for page in batch:
                self._taken_up_to[state] = page.seq
                if (self.only_met and page.key not in self.fates) or self._period.excludes(page.lead):
                    continue
                if self.fates.setdefault(page.key, WAITING) == WAITING:
                    yield page.lead

    def save(self, results: Iterable[PageResult], *, again: bool = False) -> None:
        """With `again`, the pages' earlier rows are replaced."""
        with self._workspace.transaction() as db:
            for result in results:
                key = page_key(result.lead.url)
                self.fates[key] = self._save(db, key, result, again)

    def coverage(self, way: str) -> Coverage:
        return pages.read_coverage(self._workspace.db, self._source.name, way, self._period.since)

    def covers(self, coverage: Coverage, leads: list[Lead]) -> bool:
        found = (pages.read_page(self._workspace.db, page_key(lead.url)) for lead in leads)
        return all(page and page.seq <= coverage.last_seq for page in found)

    def walked(self, way: str, started_on: date) -> None:
        if self._period.until == date.max:
            with self._workspace.transaction() as db:
                pages.save_walk(db, self._source.name, way, self._period.since, started_on)

    def _add(self, db: sqlite3.Connection, key: str, lead: Lead) -> str:
        known = pages.read_page(db, key)
        if known is None:
            pages.add_page(db, key, self._source.name, lead, lead.headline and match_key(lead.headline))
        elif known.state in (STORED, DROPPED):
            return known.reason or KNOWN
        else:
            lead = known.lead.model_copy(update=lead.model_dump(exclude_defaults=True))
            pages.update_page(db, key, lead)
            if self.only_met or known.source != self._source.name:
                # `take` may have passed its place in the queue.
                pages.queue_last(db, key, self._source.name)
        return reasons.OUT_OF_PERIOD if self._period.excludes(lead) else WAITING

    def _save(self, db: sqlite3.Connection, key: str, result: PageResult, again: bool) -> str:
        lead, page, place = result
        known = pages.read_page(db, key)
        assert known
        if isinstance(page, str):
            if not again and known.state != STORED:
                state = DROPPED if place or page in reasons.LASTING else FAILED
                pages.update_page(db, key, lead, place, state=state, reason=page)
            return page
        if page.dropped == reasons.OUT_OF_PERIOD:
            pages.update_page(db, key, lead.model_copy(update={"published": page.published}))
            return page.dropped
        rows = rows_of(page, self._source)
        if again:
            rows = self._replacing(known.article_ids, rows)
        added = add_articles(self._workspace, rows, replace=again, cause=CRAWL)
        self.new_rows += added
        is_unrated = len(rows) == 1 and page.is_fact_check and rows[0].rating is None
        pages.update_page(
            db,
            key,
            lead.model_copy(update={"content": None}),
            place,
            state=STORED if rows else FAILED if page.dropped == reasons.BOT_WALL else DROPPED,
            reason=page.dropped,
            article_ids=json.dumps([row.id for row in rows]),
            unrated_id=rows[0].id if is_unrated else None,
            headline_key=match_key(page.headline) if page.is_fact_check else None,
        )
        if self._source.related_heading or again:
            cards = (
                (card.url and page_key(card.url), match_key(card.headline), card.rating)
                for card in page.cards
            )
            pages.save_cards(db, key, self._source.name, cards)
        return page.dropped or (STORED if added else KNOWN)

    def _replacing(self, earlier: list[str], rows: list[Article]) -> list[Article]:
        """Drop the rows that the page no longer gives, unless people worked on them. Dropped rows stay so."""
        workspace, ids = self._workspace, {row.id for row in rows}
        if gone := set(earlier) - ids:
            drop_articles(workspace, untouched_by_people(workspace, gone), NOT_ON_PAGE, CRAWL)
        dropped = {
            row.id: row.dropped for row in stored_articles(workspace, ids) if row.dropped != NOT_ON_PAGE
        }
        return [row.model_copy(update={"dropped": dropped.get(row.id)}) for row in rows]


def tally(source: Source, fates: Iterable[str], new_rows: int) -> SourceReport:
    counts = Counter(fates)
    return SourceReport(
        source=source.name,
        found=counts.total(),
        stored=counts.pop(STORED, 0),
        known=counts.pop(KNOWN, 0),
        waiting=counts.pop(WAITING, 0),
        dropped=dict(counts.most_common()),
        rows=new_rows,
    )
