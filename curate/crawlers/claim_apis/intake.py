"""Choosing among the reviews of an API, and storing them as rows."""

from contextlib import closing

from curate.console.terminal import progress
from curate.crawlers import reasons
from curate.crawlers.claim_apis.feeds import KEY_VARIABLES, ApiReview, google_key, is_google, reviews_of
from curate.crawlers.extraction.wordings import completed
from curate.crawlers.frontier import KNOWN, tally
from curate.crawlers.options import CrawlOptions
from curate.crawlers.plan import Target
from curate.crawlers.reasons import Refused
from curate.crawlers.rows import CRAWL, claim_id, claim_row
from curate.crawlers.sources import declared_sources
from curate.crawlers.urls import endpoint, is_web_address
from curate.schemas.articles import Article
from curate.schemas.crawls import Claim, Lead, Page, SourceReport
from curate.schemas.errors import UsageError
from curate.store.articles import add_articles, stored_articles, update_articles
from curate.store.pages import STORED
from curate.store.workspace import Workspace
from curate.text.dates import parse_date
from curate.text.profiles import guess_language, profile
from curate.text.scripts import main_script

ROWS_A_BATCH = 500


def read_claim_apis(workspace: Workspace, apis: list[Target], options: CrawlOptions) -> list[SourceReport]:
    uses_google = any(is_google(target.source) for target in apis)
    publishers = _asked_of_google(workspace, options) if uses_google else []
    return [_read_api(workspace, target, options, publishers) for target in apis]


def _asked_of_google(workspace: Workspace, options: CrawlOptions) -> list[str]:
    """With only a language, Google is asked for the declared fact-checkers of that language."""
    if not google_key():
        raise UsageError(f"Google's API needs a key. Put it in the environment variable {KEY_VARIABLES[0]}.")
    if options.publisher or options.query:
        return options.publisher
    checkers = (one for one in declared_sources(workspace) if one.kind == "fact-checker")
    if hosts := [one.host for one in checkers if options.lang and one.language == options.lang]:
        return hosts
    raise UsageError("Google's API needs --publisher HOST or --query WORDS.")


def _read_api(workspace: Workspace, target: Target, options: CrawlOptions, asked: list[str]) -> SourceReport:
    source, broke, new_rows = target.source, None, 0
    fates: dict[str, str] = {}
    unsaved: list[Article] = []
    reviews = reviews_of(source, options, asked)
    with closing(reviews), progress(f"Reading {source.name}") as advance:
        try:
            for review in reviews:
                advance(1)
                if not _is_wanted(review, target, options):
                    continue
                if (row_id := claim_id(review.url, review.claim)) in fates:
                    continue
                fates[row_id] = _fate(workspace, row_id, review, options)
                if fates[row_id] == STORED:
                    unsaved.append(_row(row_id, review, target))
                    new_rows += 1
                if new_rows == options.limit:
                    break
                if len(unsaved) >= ROWS_A_BATCH:
                    add_articles(workspace, unsaved)
                    unsaved.clear()
        except Refused as refused:
            broke = f"fetching: {refused}"
        finally:
            if unsaved:
                add_articles(workspace, unsaved)
    report = tally(source, fates.values(), new_rows)
    if not (broke or report.stored or report.known or reasons.OUT_OF_PERIOD in report.dropped):
        broke = "discovery: no claim matches --lang, --publisher and --query"
    return report.model_copy(update={"ways": ["API"], "broke": broke})


def _is_wanted(review: ApiReview, target: Target, options: CrawlOptions) -> bool:
    if not is_web_address(review.url):
        return False
    host = f".{endpoint(review.url)}"
    if options.publisher and not any(host.endswith(f".{publisher}") for publisher in options.publisher):
        return False
    if not is_google(target.source) and (options.query or "").casefold() not in review.claim.casefold():
        return False
    return not options.lang or (_could_be_in(review, options.lang) and _language(review) == options.lang)


def _fate(workspace: Workspace, row_id: str, review: ApiReview, options: CrawlOptions) -> str:
    """A known row takes a changed rating here. Its label follows when the verdicts are settled."""
    if not review.claim:
        return reasons.NO_CLAIM
    if options.period.excludes(Lead(url=review.url, published=parse_date(review.published))):
        return reasons.OUT_OF_PERIOD
    known = next(stored_articles(workspace, [row_id]), None)
    if known and review.rating and review.rating != known.rating:
        changes = {"rating": review.rating, "found_by": known.found_by | {"rating": "api"}}
        update_articles(workspace, {row_id: changes}, CRAWL)
    return KNOWN if known else STORED


def _row(row_id: str, review: ApiReview, target: Target) -> Article:
    found_by = dict.fromkeys(("claim", "rating", "published"), "api")
    label, lang = target.ratings.label(review.rating), _language(review)
    claim = Claim(claim=review.claim, rating=review.rating, label=label, found_by=found_by)
    (claim,) = completed([claim], review.title, "", lang, target.ratings)
    page = Page(url=review.url, headline=review.title, published=parse_date(review.published), lang=lang)
    extra = {name: value for name, value in review.extra.items() if value}
    return claim_row(row_id, claim, page, target.source).model_copy(update={"extra": extra})


def _could_be_in(review: ApiReview, lang: str) -> bool:
    """By the script alone, which spares most of the feed the language model."""
    return bool(review.lang) or profile(lang).script in (main_script(review.claim), None)


def _language(review: ApiReview) -> str | None:
    stated = review.lang.lower().replace("_", "-").partition("-")[0]
    if len(stated) == 2 and stated.isascii() and stated.isalpha():
        return stated
    return guess_language(f"{review.claim} {review.title}")
