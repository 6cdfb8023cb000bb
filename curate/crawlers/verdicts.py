"""After a crawl: verdicts from related-post cards, labels by the rating tables, and unknown ratings."""

from collections import Counter, defaultdict

from curate.crawlers.ratings import Ratings
from curate.crawlers.rows import CRAWL, RELATED_CARD
from curate.schemas.sources import Source
from curate.store import crawls, pages
from curate.store.articles import stored_articles, update_articles
from curate.store.claims import is_inferred
from curate.store.workspace import Workspace
from curate.text.labels import word_key


def settle_verdicts(workspace: Workspace, source: Source, ratings: Ratings) -> list[str]:
    """Return the source's unknown ratings, the commonest first."""
    updates, unknown = {}, {}
    with workspace.transaction():
        on_cards = _card_ratings(workspace, source) if source.related_heading else {}
        for row in stored_articles(workspace, crawls.claim_ids(workspace, source.name)):
            if is_inferred(row.found_by.get("rating")) and not on_cards.get(row.id):
                continue
            rating = on_cards.get(row.id, row.rating)
            label = ratings.label(rating)
            if (rating, label) != (row.rating, row.given_label):
                way = {"rating": RELATED_CARD} if row.id in on_cards else {}
                verdict = {"rating": rating, "given_label": label, "given_basis": label and "verdict"}
                updates[row.id] = verdict | {"found_by": row.found_by | way}
            if rating and not row.dropped and not ratings.meaning(rating):
                unknown[row.id] = rating
        update_articles(workspace, updates, CRAWL)
        crawls.save_unknown_ratings(workspace, source.name, unknown)
    return [rating for rating, _ in Counter(sorted(unknown.values())).most_common()]


def _card_ratings(workspace: Workspace, source: Source) -> dict[str, str | None]:
    """A post takes a card's verdict if it is one claim with none of its own, and all its cards agree."""
    posts = pages.page_headlines(workspace.db, source.name)
    with_headline = defaultdict(list)
    for key, headline, _ in posts:
        with_headline[headline].append(key)
    known = {key for key, *_ in posts}
    said: dict[str, dict[str, str]] = defaultdict(dict)
    for link, headline, rating in pages.read_cards(workspace.db, source.name):
        named = [key for key in with_headline[headline] if link not in known or key == link]
        if len(named) == 1:
            said[named[0]].setdefault(word_key(rating), rating)
    return {
        id_: next(iter(said[key].values())) if len(said[key]) == 1 else None for key, _, id_ in posts if id_
    }
