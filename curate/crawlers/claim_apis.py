"""Claims straight from the Google Fact Check Tools API and the Data Commons ClaimReview feed."""

import logging
import os
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from itertools import accumulate
from typing import Any

import httpx
import ijson

from curate.console.terminal import progress
from curate.crawlers import reasons
from curate.crawlers.extraction.markup import plain
from curate.crawlers.extraction.structured import first, rating_of, text_property
from curate.crawlers.extraction.wordings import completed
from curate.crawlers.frontier import KNOWN, tally
from curate.crawlers.network.manners import RETRIES
from curate.crawlers.plan import CrawlOptions, Target
from curate.crawlers.reasons import Refused
from curate.crawlers.rows import CRAWL, claim_id, claim_row
from curate.crawlers.sources import declared_sources
from curate.crawlers.urls import Site, endpoint, web_address
from curate.schemas.articles import Article
from curate.schemas.errors import UsageError
from curate.schemas.limits import (
    DEEPEST_JSON,
    LARGEST_CLAIM_FEED,
    LARGEST_INDEX,
    MOST_LISTING_PAGES,
)
from curate.schemas.sources import Claim, Lead, Page, SourceReport
from curate.store.articles import add_articles, stored_articles, update_articles
from curate.store.pages import STORED
from curate.store.workspace import Workspace
from curate.text.dates import parse_date
from curate.text.profiles import guess_language, language_code, profile
from curate.text.scripts import main_script
from curate.web import client_for, send_with_retries

KEY_VARIABLES = ("GOOGLE_FACTCHECK_API_KEY", "GOOGLE_API_KEY")
GOOGLE_PAGE_SIZE = 100
ROWS_A_BATCH = 500
_JSON_CHUNK = 2**20
_NESTING = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}


@dataclass(frozen=True)
class ClaimFilter:
    lang: str | None
    publishers: list[str]
    query: str | None
    asked_of_google: list[str]


@dataclass(frozen=True)
class _Review:
    url: str
    claim: str
    rating: str | None
    title: str
    published: object
    lang: str
    extra: dict[str, str]


def checked_filter(
    workspace: Workspace, apis: list[Target], lang: str | None, publishers: Sequence[str], query: str | None
) -> ClaimFilter:
    """With only a language, Google is asked for the declared fact-checkers of that language."""
    hosts = [endpoint(web_address(publisher)) for publisher in publishers]
    lang = language_code(lang) if lang else None
    asked = hosts
    if any(_is_google(target) for target in apis):
        _google_key()
        if lang and not (hosts or query):
            checkers = (one for one in declared_sources(workspace) if one.kind == "fact-checker")
            asked = [one.host for one in checkers if one.language == lang]
        if not (asked or query):
            raise UsageError("Google's API needs --publisher HOST or --query WORDS.")
    return ClaimFilter(lang, hosts, query, asked)


def read_claim_api(
    workspace: Workspace, target: Target, options: CrawlOptions, wanted: ClaimFilter
) -> SourceReport:
    site = Site(target.source, options.base_url)
    url = site.on_wire(site.resolve(target.source.discovery[0].url[0]) or "")
    # httpx logs each request's address, which holds the key.
    logging.getLogger("httpx").setLevel(logging.WARNING)
    headers = {"User-Agent": options.user_agent}
    intake = _Intake(workspace, target, options, wanted)
    broke = None
    with (
        client_for(url, headers=headers, timeout=options.timeout) as client,
        progress(f"Reading {target.source.name}") as advance,
    ):
        delay = target.source.delay if options.delay is None else options.delay
        reviews = (
            _google(client, url, wanted, options, delay) if _is_google(target) else _data_commons(client, url)
        )
        try:
            for review in reviews:
                advance(1)
                if not intake.take(review):
                    break
        except Refused as refused:
            broke = f"fetching: {url}: {refused}"
        finally:
            reviews.close()
            intake.save()
    report = tally(target.source, intake.fates.values(), intake.new_rows)
    if not (broke or report.stored or report.known or reasons.OUT_OF_PERIOD in report.dropped):
        broke = "discovery: no claim matches --lang, --publisher and --query"
    return report.model_copy(update={"ways": ["API"], "broke": broke})


class _Intake:
    def __init__(
        self, workspace: Workspace, target: Target, options: CrawlOptions, wanted: ClaimFilter
    ) -> None:
        self._workspace, self._target, self._options, self._wanted = workspace, target, options, wanted
        self._unsaved: list[Article] = []
        self.fates: dict[str, str] = {}
        self.new_rows = 0

    def take(self, review: _Review) -> bool:
        """False once the limit is reached."""
        try:
            url = web_address(review.url if "://" in review.url else "")
        except UsageError:
            return True
        if not self._is_wanted(review, url):
            return True
        row_id = claim_id(url, review.claim)
        if row_id not in self.fates:
            self.fates[row_id] = self._fate(row_id, review, url)
        return self.new_rows != self._options.limit

    def save(self) -> None:
        unsaved, self._unsaved = self._unsaved, []
        if unsaved:
            add_articles(self._workspace, unsaved)

    def _is_wanted(self, review: _Review, url: str) -> bool:
        wanted, host = self._wanted, f".{endpoint(url)}"
        if wanted.publishers and not any(host.endswith(f".{publisher}") for publisher in wanted.publishers):
            return False
        if (
            wanted.query
            and not _is_google(self._target)
            and wanted.query.casefold() not in review.claim.casefold()
        ):
            return False
        return not wanted.lang or (_could_be_in(review, wanted.lang) and _language(review) == wanted.lang)

    def _fate(self, row_id: str, review: _Review, url: str) -> str:
        published = parse_date(review.published)
        if not review.claim:
            return reasons.NO_CLAIM
        if self._options.period.excludes(Lead(url=url, published=published)):
            return reasons.OUT_OF_PERIOD
        if known := next(stored_articles(self._workspace, [row_id]), None):
            if review.rating and review.rating != known.rating:
                # Its label follows when the verdicts are settled.
                changes = {"rating": review.rating, "found_by": known.found_by | {"rating": "api"}}
                update_articles(self._workspace, {row_id: changes}, CRAWL)
            return KNOWN
        found_by = dict.fromkeys(("claim", "rating", "published"), "api")
        label = self._target.ratings.label(review.rating)
        claim = Claim(claim=review.claim, rating=review.rating, label=label, found_by=found_by)
        page = Page(url=url, headline=review.title, published=published, lang=_language(review))
        (claim,) = completed([claim], review.title, "", page.lang, self._target.ratings)
        extra = {name: value for name, value in review.extra.items() if value}
        self._unsaved.append(
            claim_row(row_id, claim, page, self._target.source).model_copy(update={"extra": extra})
        )
        self.new_rows += 1
        if len(self._unsaved) >= ROWS_A_BATCH:
            self.save()
        return STORED


def _is_google(target: Target) -> bool:
    return target.source.discovery[0].way == "google"


def _google_key() -> str:
    if key := next(filter(None, (os.environ.get(name, "").strip() for name in KEY_VARIABLES)), None):
        return key
    raise UsageError(f"Google's API needs a key. Put it in the environment variable {KEY_VARIABLES[0]}.")


def _could_be_in(review: _Review, lang: str) -> bool:
    """By the script alone, which spares most of the feed the language model."""
    return bool(review.lang) or profile(lang).script in (main_script(review.claim), None)


def _language(review: _Review) -> str | None:
    stated = review.lang.lower().replace("_", "-").partition("-")[0]
    if len(stated) == 2 and stated.isascii() and stated.isalpha():
        return stated
    return guess_language(f"{review.claim} {review.title}")


def _google(
    client: httpx.Client, url: str, wanted: ClaimFilter, options: CrawlOptions, delay: float
) -> Generator[_Review, None, None]:
    asked = {
        "query": wanted.query,
        "languageCode": wanted.lang,
        "pageSize": GOOGLE_PAGE_SIZE,
        "key": _google_key(),
    }
    if options.period.since != date.min:
        asked["maxAgeDays"] = max((date.today() - options.period.since).days, 0) + 2
    for publisher in wanted.asked_of_google or [""]:
        tokens = [""]
        while len(tokens) <= MOST_LISTING_PAGES:
            query = {**asked, "reviewPublisherSiteFilter": publisher, "pageToken": tokens[-1]}
            with _reply(client, url, {name: value for name, value in query.items() if value}) as reply:
                answer = next(_json_items(reply, "", LARGEST_INDEX), None)
            if not isinstance(answer, dict):
                raise Refused(reasons.UNREADABLE, "not a list of claims")
            yield from _google_reviews(answer)
            if (token := str(answer.get("nextPageToken") or "")) in tokens:
                break
            tokens.append(token)
            time.sleep(delay)


def _google_reviews(answer: dict[str, Any]) -> Iterator[_Review]:
    for claim in _objects(answer.get("claims")):
        for review in _objects(claim.get("claimReview")):
            yield _Review(
                url=str(review.get("url")),
                claim=plain(claim.get("text")),
                rating=plain(review.get("textualRating")) or None,
                title=plain(review.get("title")),
                published=review.get("reviewDate") or claim.get("claimDate"),
                lang=plain(review.get("languageCode")),
                extra={"claimant": plain(claim.get("claimant")), "claim_date": plain(claim.get("claimDate"))},
            )


def _data_commons(client: httpx.Client, url: str) -> Generator[_Review, None, None]:
    with _reply(client, url, {}) as reply:
        for element in _json_items(reply, "dataFeedElement.item", LARGEST_CLAIM_FEED):
            for review in _objects(element.get("item")) if isinstance(element, dict) else []:
                reviewed = next(iter(_objects(review.get("itemReviewed"))), {})
                claimant = next(iter(_objects(reviewed.get("author"))), {})
                yield _Review(
                    url=str(first(review.get("url")) or element.get("url")),
                    claim=text_property(review, "claimReviewed"),
                    rating=rating_of(review),
                    title=text_property(review, "name") or text_property(review, "headline"),
                    published=review.get("datePublished") or element.get("dateCreated"),
                    lang=text_property(review, "inLanguage"),
                    extra={
                        "claimant": text_property(claimant, "name"),
                        "claim_date": text_property(reviewed, "datePublished"),
                        "licence": text_property(review, "sdLicense"),
                    },
                )


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def _json_items(reply: httpx.Response, path: str, largest: int) -> Iterator[Any]:
    items = ijson.sendable_list()
    parser = ijson.items_coro(items, path, use_float=True)
    size = since_item = 0
    try:
        for chunk in _shallow(reply.iter_bytes(_JSON_CHUNK)):
            size, since_item = size + len(chunk), since_item + len(chunk)
            if size > largest or since_item > LARGEST_INDEX:
                raise Refused(reasons.TOO_LARGE)
            parser.send(chunk)
            since_item *= not items
            yield from items
            items.clear()
        parser.close()
        yield from items
    except ijson.JSONError as error:
        yield from items
        raise Refused(reasons.NOT_JSON, "broken JSON") from error


def _shallow(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """ijson keeps each level's whole path, so its memory grows with the square of the depth."""
    events = ijson.sendable_list()
    parser, depth = ijson.basic_parse_coro(events, use_float=True), 0
    for chunk in chunks:
        with suppress(ijson.JSONError):
            parser.send(chunk)
        depths = list(accumulate((_NESTING.get(event, 0) for event, _ in events), initial=depth))
        if max(depths) > DEEPEST_JSON:
            raise Refused(reasons.TOO_LARGE, "JSON nested too deep")
        depth = depths[-1]
        events.clear()
        yield chunk


@contextmanager
def _reply(client: httpx.Client, url: str, query: dict[str, Any]) -> Iterator[httpx.Response]:
    """A successful reply, as a stream. No error is chained, since its text may hold the key."""
    request = client.build_request("GET", url, params=query)
    try:
        with closing(send_with_retries(client, request, RETRIES, stream=True)) as reply:
            if not reply.is_success:
                status = reply.status_code
                hint = f" (check {KEY_VARIABLES[0]})" if "key" in query and status in (400, 401, 403) else ""
                raise Refused(reasons.of_status(status), f"HTTP {status}{hint}")
            yield reply
    except httpx.TimeoutException:
        raise Refused(reasons.TIME_OUT) from None
    except httpx.HTTPError:
        raise Refused(reasons.NO_CONNECTION) from None
