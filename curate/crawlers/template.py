"""A site's template: the lines that many of its pages share. It is learnt from the pages, with no word list.

Those lines are cut from the articles. A page that holds nothing else, such as a consent notice, a "not
found" page or an imprint, is no article.
"""

import math
import zlib
from collections import Counter
from collections.abc import Set

from curate.crawlers import reasons
from curate.crawlers.archive import read_member, unpack
from curate.crawlers.extraction import markup
from curate.crawlers.extraction.walls import LONGEST_NOTICE
from curate.crawlers.rows import CRAWL
from curate.schemas.sources import Page
from curate.store import pages, templates
from curate.store.articles import drop_articles, update_articles
from curate.store.crawls import untouched_by_people
from curate.store.templates import PageText
from curate.store.workspace import Workspace

FEWEST_NOTICES = 3
"""Pages with the same text, for that text to be a notice."""
FEWEST_SHARING_A_LINE = 4
MOST_PAGES_COUNTED = 20_000
PAGES_READ_WHOLE = 5
_MARKUP = ("json-ld", "microdata", "meta", "api")


def without_template(page: Page, template: Set[str]) -> Page:
    if page.dropped or not template or page.claims:
        return page
    if _is_only_template(page.headline, page.body, page.is_fact_check, template):
        return page.model_copy(update={"dropped": reasons.TEMPLATE})
    return page if page.is_fact_check else page.model_copy(update={"body": _cut(page.body, template)})


def learn_template(workspace: Workspace, source: str) -> list[str]:
    """Find what the stored pages share, and mend their rows. Return the keys of the dropped pages."""
    known = templates.read_template(workspace.db, source)
    newest = list(templates.page_texts(workspace.db, source, MOST_PAGES_COUNTED))
    found = (_shared_lines(newest) | _lines_around_articles(workspace, source, newest)) - known
    if not found:
        return []
    template, dropped = known | found, []
    with workspace.transaction() as db:
        templates.add_to_template(db, source, found)
        for text in templates.page_texts(db, source):
            if _is_only_template(text.headline, text.body, text.is_fact_check, template):
                if drop_articles(
                    workspace, untouched_by_people(workspace, [text.id]), reasons.TEMPLATE, CRAWL
                ):
                    pages.drop_page(db, text.key, reasons.TEMPLATE)
                    dropped.append(text.key)
            elif not text.is_fact_check and (body := _cut(text.body, template)) != text.body:
                update_articles(workspace, {text.id: {"body": body}}, CRAWL)
    return dropped


def _cut(body: str, template: Set[str]) -> str:
    return "\n".join(line for line in body.split("\n") if line not in template)


def _is_only_template(headline: str, body: str, is_fact_check: bool, template: Set[str]) -> bool:
    """Under a shared headline, a little may differ, such as the address that was not found."""
    own = len(_cut(body, template))
    return 2 * own < len(body) if headline in template else not own and not is_fact_check


def _shared_lines(texts: list[PageText]) -> set[str]:
    stories = list({_story(text): text for text in texts}.values())
    counts = Counter(line for text in stories for line in set(text.body.split("\n")))
    headlines = Counter(text.headline for text in stories)
    # Follow-up stories repeat a paragraph of background, so a large site needs more pages to agree.
    least = max(FEWEST_SHARING_A_LINE, 1.5 * math.sqrt(len(stories)))
    shared = {line for line, count in counts.items() if count >= least}
    often = {line for line, count in counts.items() if count >= FEWEST_NOTICES}
    notices: Counter[frozenset[str]] = Counter()
    for text in stories:
        lines = often.intersection(text.body.split("\n"))
        headline = {text.headline} if headlines[text.headline] >= FEWEST_NOTICES else set()
        if lines and _is_only_template(text.headline, text.body, text.is_fact_check, lines | headline):
            notices[frozenset(lines)] += 1
            notices[frozenset(headline)] += 1
    return shared.union(*(lines for lines, count in notices.items() if count >= FEWEST_NOTICES))


def _story(text: PageText) -> tuple[str, str | None]:
    """One article under several addresses counts once."""
    is_an_article = text.dated_by in _MARKUP or len(text.body) > LONGEST_NOTICE
    return (text.headline, text.published) if is_an_article and text.published else (text.key, None)


def _lines_around_articles(workspace: Workspace, source: str, texts: list[PageText]) -> set[str]:
    """The text of pages that hold only what stands around the site's articles, such as its footer."""
    doubtful = [text for text in texts if text.dated_by not in _MARKUP and len(text.body) <= LONGEST_NOTICE]
    if not doubtful:
        return set()
    longest = sorted({_story(text): text for text in texts}.values(), key=lambda text: -len(text.body))
    counts = Counter(line for text in longest[:PAGES_READ_WHOLE] for line in _lines_around(workspace, text))
    around = {line for line, count in counts.items() if count >= FEWEST_NOTICES}
    # A headline among those lines shows that they are a teaser of a real article.
    bodies = (
        text.body.split("\n")
        for text in doubtful
        if text.headline not in around or len(text.headline.split()) < 4
    )
    return {line for lines in bodies if around.issuperset(lines) for line in lines}


def _lines_around(workspace: Workspace, text: PageText) -> set[str]:
    page = pages.read_page(workspace.db, text.key)
    if not (page and page.place):
        return set()
    try:
        _, content_type, content = unpack(read_member(workspace.root, page.place))
    except (OSError, EOFError, StopIteration, zlib.error):
        return set()
    return set(markup.lines_of(markup.parse(content, content_type))) - set(text.body.split("\n"))
