"""Walking the APIs of WordPress and Quintype, which give the articles' text too."""

import json
import re
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from typing import Any
from urllib.parse import urlencode

from scrapy.http import Response

from curate.crawlers import reasons
from curate.crawlers.discovery.readers import Listing, check_parts, page_of
from curate.crawlers.discovery.walk import PASSING, PAST_THE_END, Batches, Walk
from curate.crawlers.extraction.markup import plain, storable
from curate.crawlers.network.replies import header
from curate.crawlers.reasons import Refused
from curate.crawlers.times import local_day, moment_of
from curate.crawlers.urls import Site
from curate.schemas.crawls import Lead
from curate.schemas.limits import MOST_LISTING_PAGES
from curate.text.dates import parse_date
from curate.text.profiles import guess_language

PAGE_SIZE = 100
_AT_THE_CAP = (*PAST_THE_END, *PASSING, reasons.of_status(422))
_POST_FIELDS = "link,date,date_gmt,modified_gmt,title,content"
_STORY_FIELDS = "headline,slug,url,sections,published-at,first-published-at,last-published-at,access,cards"


class WordPressWalk(Walk):
    async def _from(self, url: str) -> Batches:
        api = url.rstrip("/") or "/wp-json/wp/v2"
        query: dict[str, object] = {"per_page": PAGE_SIZE, "_fields": _POST_FIELDS}
        if slug := self.way.category:
            categories = f"{api}/categories?{urlencode({'slug': slug})}"
            query["categories"] = await self._read(categories, _category_ids)
        if self.period.since != date.min:
            query["after"] = f"{self.period.since - timedelta(days=1)}T23:59:59"
        if self.period.until != date.max:
            query["before"] = f"{self.period.until + timedelta(days=1)}T00:00:00"
        posts, read = f"{api}/posts?{urlencode(query)}", partial(read_wordpress, self.site)
        async for leads in self._pages(posts + "&page={page}", read):
            yield leads
        if self.coverage.last_seq:
            # That walk stopped at the known posts, and an older one may have been corrected.
            self._seen.clear()
            async for leads in self._pages(posts + "&orderby=modified&page={page}", read):
                yield leads


class QuintypeWalk(Walk):
    async def _from(self, url: str) -> Batches:
        """The search has a cap on its offset. Where paging ends, a new search starts at the oldest story."""
        api = url or "/api/v1/advanced-search"
        query: dict[str, object] = {"fields": _STORY_FIELDS, "sort": "latest-published", "limit": PAGE_SIZE}
        # The extra day at each end covers any time zone.
        if self.period.since != date.min:
            query["published-after"] = _epoch_ms(self.period.since - timedelta(days=1))
        if self.period.until != date.max:
            query["published-before"] = _epoch_ms(self.period.until + timedelta(days=2))
        read = partial(read_quintype, self.site)
        offset, oldest, total, is_fruitful = 0, None, 0, False
        for _ in range(MOST_LISTING_PAGES):
            refusal = None
            try:
                listing = await self._read(f"{api}?{urlencode({**query, 'offset': offset})}", read)
            except Refused as refused:
                if not (offset and refused.reason in _AT_THE_CAP):
                    raise
                listing, refusal = Listing(), refused
            total, oldest = total or listing.total or 0, listing.oldest or oldest
            leads = self._unseen(listing.leads)
            if leads:
                is_enough, is_fruitful = self._is_covered(leads), True
                yield leads
                if is_enough:
                    return
            # A new search opens with stories that the last one gave.
            if leads or (listing.leads and not offset):
                offset += len(listing.leads)
            elif is_fruitful and oldest:
                query["published-before"], offset, is_fruitful = oldest + 1, 0, False
            elif refusal and refusal.reason not in PAST_THE_END:
                raise refusal
            else:
                self._check_end_of_api(total, "stories")
                return
        raise Refused(reasons.TOO_LARGE, f"{api}: more than {MOST_LISTING_PAGES:,} pages")


def read_wordpress(site: Site, response: Response) -> Listing:
    leads = [
        Lead(
            url=url,
            headline=plain(_inner(post, "title", "rendered")) or None,
            published=parse_date(post.get("date") or post.get("date_gmt")),
            changed_at=moment_of(post.get("modified_gmt") or post.get("modified")),
            content=storable(str(_inner(post, "content", "rendered") or "")) or None,
            paywalled=bool(_inner(post, "content", "protected")),
        )
        for post in _objects_in(_json_of(response), "posts")
        if post.get("link") and (url := site.resolve(str(post["link"])))
    ]
    page = re.search(r"[?&]page=(\d+)", response.url)
    is_last = bool(page and page[1] == header(response, "X-WP-TotalPages"))
    return Listing(leads, is_last=is_last, total=_number(header(response, "X-WP-Total")))


def read_quintype(site: Site, response: Response) -> Listing:
    leads, reply = [], _json_of(response)
    stories = [item.get("story") or item for item in _objects_in(_inner(reply, "items"), "stories")]
    headlines = " ".join(plain(_inner(story, "headline")) for story in stories[:10])
    lang = site.source.language or guess_language(headlines)
    for story in stories:
        link = _inner(story, "url") or (_inner(story, "slug") and f"/{story['slug']}")
        if link and (url := site.resolve(str(link))):
            leads.append(_story_lead(story, url, site, lang))
    times = filter(None, (_number(_inner(story, "published-at")) for story in stories))
    return Listing(leads, total=_number(_inner(reply, "total")), oldest=min(times, default=None))


def _story_lead(story: dict[str, Any], url: str, site: Site, lang: str | None) -> Lead:
    parts = [
        f"<div>{element.get('text') or ''}</div>"
        for card in _objects_in(story.get("cards") or [], "cards")
        for element in _objects_in(card.get("story-elements") or [], "elements")
        if element.get("type", "text") == "text" and element.get("subtype") != "also-read"
    ]
    sections = _objects_in(story.get("sections") or [], "sections")
    return Lead(
        url=url,
        headline=plain(story.get("headline")) or None,
        published=local_day(story.get("first-published-at") or story.get("published-at"), site.source, lang),
        changed_at=moment_of(story.get("last-published-at") or story.get("published-at")),
        topic=plain(sections[0].get("name")) if sections else None,
        content=storable("".join(parts)) or None,
        paywalled=story.get("access") == "subscription",
    )


def _category_ids(response: Response) -> str:
    if not (categories := _objects_in(_json_of(response), "categories")):
        raise Refused(reasons.UNREADABLE, "no such category")
    return ",".join(str(category.get("id")) for category in categories)


def _json_of(response: Response) -> Any:
    check_parts(response.body, b",[{")
    try:
        return json.loads(response.body, strict=False)
    except (ValueError, RecursionError) as error:
        page_of(response)
        raise Refused(reasons.NOT_JSON) from error


def _objects_in(value: Any, expected: str) -> list[dict[str, Any]]:
    if not isinstance(value, list):
        raise Refused(reasons.UNREADABLE, f"not a list of {expected}")
    return [item for item in value if isinstance(item, dict)]


def _inner(value: Any, *names: str) -> Any:
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _number(value: object) -> int | None:
    return int(text) if (text := str(value)).isdecimal() and len(text) < 20 else None


def _epoch_ms(day: date) -> int:
    return int(datetime.combine(day, time(), UTC).timestamp()) * 1000
