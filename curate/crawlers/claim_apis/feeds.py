"""The reviews that each API gives, read as a stream."""

import logging
import os
import time
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from itertools import accumulate
from typing import Any

import httpx
import ijson

from curate.crawlers import reasons
from curate.crawlers.extraction.markup import plain
from curate.crawlers.extraction.structured import first, rating_of, text_property
from curate.crawlers.options import RETRIES, CrawlOptions
from curate.crawlers.reasons import Refused
from curate.crawlers.urls import Site
from curate.schemas.limits import (
    DEEPEST_JSON,
    LARGEST_CLAIM_FEED,
    LARGEST_INDEX,
    MOST_LISTING_PAGES,
)
from curate.schemas.sources import Source
from curate.web import client_for, send_with_retries

KEY_VARIABLES = ("GOOGLE_FACTCHECK_API_KEY", "GOOGLE_API_KEY")
PAGE_SIZE = 100
_JSON_CHUNK = 2**20
_NESTING = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}


@dataclass(frozen=True)
class ApiReview:
    url: str
    claim: str
    rating: str | None
    title: str
    published: object
    lang: str
    extra: dict[str, str]


def google_key() -> str | None:
    return next(filter(None, (os.environ.get(name, "").strip() for name in KEY_VARIABLES)), None)


def reviews_of(source: Source, options: CrawlOptions, publishers: list[str]) -> Generator[ApiReview]:
    """Google is asked for each of the `publishers` in turn. A failure raises Refused."""
    site = Site(source, options.base_url)
    url = site.on_wire(site.resolve(source.discovery[0].url[0]) or "")
    # httpx logs each request's address, which holds the key.
    logging.getLogger("httpx").setLevel(logging.WARNING)
    with client_for(url, headers={"User-Agent": options.user_agent}, timeout=options.timeout) as client:
        try:
            if is_google(source):
                yield from _google(client, url, options, publishers, options.delay_for(source))
            else:
                yield from _data_commons(client, url)
        except Refused as refused:
            raise Refused(refused.reason, f"{url}: {refused}") from refused


def is_google(source: Source) -> bool:
    return source.discovery[0].way == "google"


def _google(
    client: httpx.Client, url: str, options: CrawlOptions, publishers: list[str], delay: float
) -> Iterator[ApiReview]:
    asked = {"query": options.query, "languageCode": options.lang, "pageSize": PAGE_SIZE, "key": google_key()}
    if options.period.since != date.min:
        asked["maxAgeDays"] = max((date.today() - options.period.since).days, 0) + 2
    for publisher in publishers or [""]:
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


def _google_reviews(answer: dict[str, Any]) -> Iterator[ApiReview]:
    for claim in _objects(answer.get("claims")):
        for review in _objects(claim.get("claimReview")):
            yield ApiReview(
                url=str(review.get("url")).strip(),
                claim=plain(claim.get("text")),
                rating=plain(review.get("textualRating")) or None,
                title=plain(review.get("title")),
                published=review.get("reviewDate") or claim.get("claimDate"),
                lang=plain(review.get("languageCode")),
                extra={"claimant": plain(claim.get("claimant")), "claim_date": plain(claim.get("claimDate"))},
            )


def _data_commons(client: httpx.Client, url: str) -> Iterator[ApiReview]:
    with _reply(client, url, {}) as reply:
        for element in _json_items(reply, "dataFeedElement.item", LARGEST_CLAIM_FEED):
            for review in _objects(element.get("item")) if isinstance(element, dict) else []:
                reviewed = next(iter(_objects(review.get("itemReviewed"))), {})
                claimant = next(iter(_objects(reviewed.get("author"))), {})
                yield ApiReview(
                    url=str(first(review.get("url")) or element.get("url")).strip(),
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
