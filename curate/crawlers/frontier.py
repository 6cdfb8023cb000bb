"""The pages of one source in the store: those that wait, and what became of the others.

A page's state and its rows change in one transaction, so a killed crawl loses nothing and repeats nothing.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from curate.crawlers import reasons
from curate.crawlers.rows import CRAWL, RELATED_CARD, rows_of
from curate.crawlers.template import apply_template, cut, is_about, learn_template
from curate.crawlers.urls import page_key
from curate.schemas.articles import Article
from curate.schemas.crawls import ArchivePlace, CardVerdict, Lead, Page, Period, SourceReport
from curate.schemas.reasons import NOT_ON_PAGE, PROPOSAL
from curate.schemas.sources import Source, Way
from curate.store import pages
from curate.store.articles import add_articles, drop_articles, stored_articles
from curate.store.claims import MODEL, is_inferred
from curate.store.crawls import untouched_by_people
from curate.store.pages import DROPPED, FAILED, STORED, WAITING, Coverage, StoredPage
from curate.store.templates import PageText, read_cuts, save_cuts
from curate.store.workspace import Workspace
from curate.text.tokens import match_key

KNOWN = "known"


class PageResult(NamedTuple):
    """A page that was extracted, or the reason why none was."""

    lead: Lead
    page: Page | str
    place: ArchivePlace | None = None

    @property
    def reason(self) -> str | None:
        return self.page if isinstance(self.page, str) else self.page.dropped

    @property
    def is_passing(self) -> bool:
        """Whether it failed in a way that the next crawl may get past."""
        return self.reason == reasons.BOT_WALL or not (self.place or self.reason in reasons.LASTING)


class Frontier:
    def __init__(self, workspace: Workspace, source: Source, period: Period) -> None:
        self._workspace = workspace
        self._source = source
        self.period = period
        self._taken_up_to: Counter[str] = Counter()
        self.fates: dict[str, str] = {}
        """For each page that this crawl has met: stored, known, waiting, or why it was dropped."""
        self.only_met = False
        """Take only pages that this crawl has found."""
        self._new_rows = 0
        self._refreshes = False
        self._replaced: list[tuple[PageResult, Page, Article]] = []
        """Known pages whose whole text is new. They wait until the crawl shows whether it is a notice."""

    def refresh(self, reason: str | None = None) -> None:
        """Fetch known pages again: all of them, or those that were dropped for this reason."""
        self._refreshes |= reason is None
        if not self.only_met:
            with self._workspace.transaction() as db:
                pages.make_stale(db, self._source.name, self.period, reason)

    def conclude(self) -> SourceReport:
        """Learn what the site's pages share. A page that holds nothing else is dropped after all."""
        if self._replaced:
            self._save_replaced()
        new_keys = {key for key, fate in self.fates.items() if fate == STORED}
        for key in self.fates.keys() & apply_template(self._workspace, self._source.name, new_keys):
            self._new_rows = max(self._new_rows - (key in new_keys), 0)
            self.fates[key] = reasons.TEMPLATE
        return tally(self._source, self.fates.values(), self._new_rows)

    def add(self, leads: Iterable[Lead]) -> None:
        with self._workspace.transaction() as db:
            for lead in leads:
                if (key := page_key(lead.url)) not in self.fates:
                    self.fates[key] = self._add(db, key, lead)

    def take(self, state: str = WAITING) -> Iterator[Lead]:
        """The pages in this state that this crawl has not taken yet, in the order of finding."""
        db, source = self._workspace.db, self._source.name
        while batch := pages.pages_in_state(db, source, state, self._taken_up_to[state]):
            for page in batch:
                self._taken_up_to[state] = page.seq
                if (self.only_met and page.key not in self.fates) or self.period.excludes(page.lead):
                    continue
                if self.fates.setdefault(page.key, WAITING) == WAITING:
                    yield page.lead

    def save(self, results: Iterable[PageResult], *, again: bool = False) -> None:
        """With `again`, the pages' earlier rows are replaced."""
        with self._workspace.transaction() as db:
            for result in results:
                key = page_key(result.lead.url)
                page = result.page
                if not again and isinstance(page, Page) and (row := self._replaced_row(db, key, page)):
                    self._replaced.append((result, page, row))
                else:
                    self.fates[key] = self._save(db, key, result, again)

    def coverage(self, way: Way) -> Coverage:
        if self._refreshes:
            return Coverage()
        return pages.read_coverage(self._workspace.db, self._source.name, way, self.period.since)

    def covers(self, coverage: Coverage, leads: list[Lead]) -> bool:
        found = (pages.read_page(self._workspace.db, page_key(lead.url)) for lead in leads)
        return all(
            page and page.seq <= coverage.last_seq and not _has_changed(page, lead)
            for page, lead in zip(found, leads, strict=True)
        )

    def walked(self, way: Way, started_on: date) -> None:
        if self.period.until == date.max:
            with self._workspace.transaction() as db:
                pages.save_walk(db, self._source.name, way, self.period.since, started_on)

    def _add(self, db: sqlite3.Connection, key: str, lead: Lead) -> str:
        known = pages.read_page(db, key)
        if known is None:
            pages.add_page(db, key, self._source.name, lead, lead.headline and match_key(lead.headline))
        else:
            is_done = known.state in (STORED, DROPPED)
            is_stale = known.is_stale or (self._refreshes and self.only_met) or _has_changed(known, lead)
            if is_done and not is_stale:
                return known.reason or KNOWN
            lead = known.lead.model_copy(update=lead.model_dump(exclude_defaults=True))
            pages.update_page(db, key, lead, is_stale=is_done)
            if self.only_met or known.source != self._source.name:
                # `take` may have passed its place in the queue.
                pages.queue_last(db, key, self._source.name)
        return reasons.OUT_OF_PERIOD if self.period.excludes(lead) else WAITING

    def _replaced_row(self, db: sqlite3.Connection, key: str, page: Page) -> Article | None:
        """The page's stored row, if not one line of its text is still there."""
        known = None if page.dropped or page.claims else pages.read_page(db, key)
        if not known or known.state != STORED:
            return None
        row = next(stored_articles(self._workspace, known.article_ids), None)
        is_replaced = row and set((row.evidence or row).body.split("\n")).isdisjoint(page.body.split("\n"))
        return row if is_replaced else None

    def _save_replaced(self) -> None:
        """A notice that has taken an article's place on the site does not take its place in the row."""
        texts = [_text_of(page_key(result.lead.url), page) for result, page, _ in self._replaced]
        template = learn_template(self._workspace, self._source.name, texts)
        with self._workspace.transaction() as db:
            for (result, page, row), text in zip(self._replaced, texts, strict=True):
                is_another_page = text.dated_by != row.found_by.get("published") and not is_about(
                    (row.evidence or row).headline, f"{text.headline} {text.body}"
                )
                if is_another_page or template.is_all_of(text):
                    page = page.model_copy(update={"dropped": reasons.TEMPLATE})
                self.fates[text.key] = self._save(db, text.key, result._replace(page=page), False)

    def _save(self, db: sqlite3.Connection, key: str, result: PageResult, again: bool) -> str:
        (lead, page, place), reason = result, result.reason
        known = pages.read_page(db, key)
        assert known
        noted: dict[str, Any] = {} if again else {"is_stale": known.is_stale and result.is_passing}
        if not result.is_passing:
            lead = lead.model_copy(update={"content": None})
            noted |= {} if again else {"changed_at": (lead.changed_at or datetime.now(UTC)).isoformat()}
        if reason and known.state == STORED and (not again or isinstance(page, str)):
            # A page that is gone or walled today does not take back what it said before.
            pages.update_page(db, key, lead, **noted)
            return reason
        state = FAILED if result.is_passing else DROPPED if reason else STORED
        noted |= {"state": state, "reason": reason, "is_stale": False}
        if isinstance(page, str):
            if not again:
                pages.update_page(db, key, lead, place, **noted)
            return page
        if reason == reasons.OUT_OF_PERIOD:
            pages.update_page(db, key, result.lead.model_copy(update={"published": page.published}))
            return reason
        pages.update_page(db, key, lead, place, **noted)
        added = self._save_rows(db, known, page, replace=again or known.is_stale)
        self._new_rows += added
        return reason or (STORED if added else KNOWN)

    def _save_rows(self, db: sqlite3.Connection, known: StoredPage, page: Page, *, replace: bool) -> int:
        rows = rows_of(page, self._source)
        unrated_id = rows[0].id if len(rows) == 1 and page.is_fact_check and _is_unrated(rows[0]) else None
        headline_key = match_key(page.headline) if page.is_fact_check else None
        pages.save_row_ids(db, known.key, [row.id for row in rows], unrated_id, headline_key)
        if self._source.related_heading or replace:
            pages.save_cards(db, known.key, self._source.name, map(_keys_of, page.cards))
        rows = self._replacing(known.article_ids, rows) if replace else rows
        return add_articles(self._workspace, rows, replace=replace, cause=CRAWL)

    def _replacing(self, earlier: list[str], rows: list[Article]) -> list[Article]:
        """Drop the rows that the page no longer gives, unless people worked on them. Dropped rows stay so."""
        workspace, ids = self._workspace, {row.id for row in rows}
        if gone := set(earlier) - ids:
            drop_articles(workspace, untouched_by_people(workspace, gone), NOT_ON_PAGE, CRAWL)
        stored = {row.id: row for row in stored_articles(workspace, ids)}
        return [self._over(stored[row.id], row) if row.id in stored else row for row in rows]

    def _over(self, old: Article, new: Article) -> Article:
        """The new row, with what the page cannot give again: a drop, cuts, a model's or person's wording."""
        kept: dict[str, Any] = {"dropped": None if old.dropped == NOT_ON_PAGE else old.dropped}
        if earlier_cuts := read_cuts(self._workspace.db, old.id):
            kept["body"], cuts = cut(new.body, set(earlier_cuts.values()))
            save_cuts(self._workspace.db, old.id, cuts)
        by_model = {field: way for field, way in old.found_by.items() if way.startswith(MODEL)}
        both_wait = old.hold == PROPOSAL and new.hold
        if both_wait and (by_model or not untouched_by_people(self._workspace, [old.id])):
            kept |= {"headline": old.headline, "hold": PROPOSAL, "fake_kind": old.fake_kind}
            kept["found_by"] = new.found_by | {"claim": old.found_by["claim"]}
            if "rating" in by_model and not (new.rating or new.given_label):
                kept |= old.model_dump(include={"rating", "given_label", "given_basis", "found_by"})
        if old.found_by.get("rating") == RELATED_CARD and _is_unrated(new):
            kept |= old.model_dump(include={"rating", "given_label", "given_basis"})
            kept["found_by"] = kept.get("found_by", new.found_by) | {"rating": RELATED_CARD}
        return new.model_copy(update=kept)


def _is_unrated(row: Article) -> bool:
    return row.rating is None or is_inferred(row.found_by.get("rating"))


def _keys_of(card: CardVerdict) -> tuple[str | None, str, str]:
    return card.url and page_key(card.url), match_key(card.headline), card.rating


def _text_of(key: str, page: Page) -> PageText:
    published = page.published.isoformat() if page.published else None
    dated_by = page.found_by.get("published")
    return PageText(key, "", page.is_fact_check, page.headline, published, dated_by, page.body)


def _has_changed(page: StoredPage, lead: Lead) -> bool:
    return bool(page.changed_at and lead.changed_at and lead.changed_at.isoformat() > page.changed_at)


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
