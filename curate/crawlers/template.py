"""A site's template: what many of its pages share, whatever they are about. It needs no word list.

Shared lines are cut from the articles. A page that holds nothing else, such as a consent notice, a "not
found" page or an imprint, is no article. Real news is repeated too, in reposts and in the background of
follow-up stories. It is told from a template by the words that it shares with its headlines.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Set
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from curate.crawlers.archive import read_member, unpack
from curate.crawlers.extraction import markup
from curate.crawlers.extraction.walls import LONGEST_CONSENT_NOTICE, LONGEST_NOTICE
from curate.crawlers.rows import CRAWL
from curate.schemas.reasons import SITE_TEMPLATE
from curate.store import pages, templates
from curate.store.articles import drop_articles, update_articles
from curate.store.crawls import untouched_by_people
from curate.store.templates import Cuts, PageText
from curate.store.workspace import Workspace
from curate.text.scripts import HAN, script_of
from curate.text.tokens import match_key

FEWEST_SHARING_A_LINE = 5
FEWEST_NOTICES = 3
FEWEST_DATED_NOTICES = 5
"""More are needed where the pages look like articles, since an article may be posted again."""
LONGEST_PART_OF_ITS_OWN = 200
"""Notices may differ a little, such as in the address that was not found."""
SHARE_OF_A_HEADLINE_IN_ITS_TEXT = 0.25
STEM_LENGTH = 4
MOST_PAGES_COUNTED = 20_000
PAGES_READ_WHOLE = 5
_DATED_BY_THE_PAGE = ("json-ld", "microdata", "meta", "api", "selector")

_Notices = set[tuple[str, str]]
"""Pairs of a notice's headline and one of its lines."""


@dataclass(frozen=True)
class Template:
    lines: set[str]
    notices: _Notices
    stand_ins: set[str]
    """Bodies that the site shows in the place of an article, under that article's headline."""

    def is_all_of(self, text: PageText) -> bool:
        """Whether the page holds nothing but the template."""
        of_a_notice = {line for line in text.lines if (text.headline, line) in self.notices}
        own = sum(len(line) for line in text.lines if line not in self.lines and line not in of_a_notice)
        if of_a_notice:
            return not own or (not _looks_like_an_article(text) and own < LONGEST_PART_OF_ITS_OWN)
        is_stand_in = text.body in self.stand_ins and not _is_on_topic(text)
        return not text.is_fact_check and (not own or is_stand_in)


def learn_template(workspace: Workspace, source: str, unstored: Iterable[PageText] = ()) -> Template:
    """It is learnt afresh from the whole texts, so the order in which the pages came does not matter."""
    texts = [*islice(templates.page_texts(workspace.db, source), MOST_PAGES_COUNTED), *unstored]
    stories = list({_story(text): text for text in texts}.values())
    notices = _notices(stories) | _pages_of_furniture(workspace, texts)
    return Template(_shared_lines(stories), notices, _stand_ins(stories))


def apply_template(workspace: Workspace, source: str, new_keys: Set[str]) -> list[str]:
    """Cut and drop what is template now, and put back what no longer is. Return the dropped pages' keys."""
    template = learn_template(workspace, source)
    with workspace.transaction() as db:
        for text in templates.page_texts(db, source):
            is_notice = template.is_all_of(text)
            if is_notice:
                drop_articles(workspace, untouched_by_people(workspace, [text.id]), SITE_TEMPLATE, CRAWL)
            elif text.is_dropped_as_template:
                drop_articles(workspace, [text.id], None, CRAWL)
            body, cuts = cut(text.body, set() if is_notice or text.is_fact_check else template.lines)
            if cuts != text.cuts:
                templates.save_cuts(db, text.id, cuts)
                is_new = text.key in new_keys
                update_articles(workspace, {text.id: {"body": body}}, CRAWL, in_history=not is_new)
        return templates.update_page_states(db, source)


def cut(body: str, unwanted: Set[str]) -> tuple[str, Cuts]:
    """The body without those lines, unless it has no others."""
    lines = body.split("\n")
    kept = [line for line in lines if line not in unwanted] or lines
    cuts = {place: line for place, line in enumerate(lines) if line in unwanted and kept is not lines}
    return "\n".join(kept), cuts


def is_about(headline: str, text: str) -> bool:
    """Whether the text holds some of the headline's words, as nearly every article does."""
    stems = _stems(headline)
    return bool(stems) and len(stems & _stems(text)) >= SHARE_OF_A_HEADLINE_IN_ITS_TEXT * len(stems)


def _story(text: PageText) -> object:
    """One article under several addresses, as in several sections of the site, counts once."""
    if _looks_like_an_article(text) and text.published:
        return text.headline, text.published, text.body
    return text.headline, text.key.rpartition("/")[2], *re.findall(r"\d+", text.key)


def _looks_like_an_article(text: PageText) -> bool:
    return text.dated_by in _DATED_BY_THE_PAGE or len(text.body) > LONGEST_NOTICE


def _stems(text: str) -> set[str]:
    """Short words are left out, since most of them are grammar. Chinese and Japanese words are all short."""
    found = (word for word in match_key(text).split() if not word.isdigit())
    return {word[:STEM_LENGTH] for word in found if len(word) >= STEM_LENGTH or _is_ideographic(word)}


def _is_ideographic(word: str) -> bool:
    return len(word) > 1 and script_of(word[0]) == HAN


def _is_on_topic(text: PageText) -> bool:
    return is_about(text.headline, text.body)


def _line_counts(texts: list[PageText]) -> Counter[str]:
    return Counter(line for text in texts for line in set(text.lines))


def _shared_lines(stories: list[PageText]) -> set[str]:
    distinct = list({text.body: text for text in stories}.values())
    counts = _line_counts(distinct)
    # A large site changes its template over the years, so a smaller share of its pages is enough.
    least = max(FEWEST_SHARING_A_LINE, min(len(distinct) // 2 + 1, 3 * math.sqrt(len(distinct))))
    if not (frequent := {line: _stems(line) for line, count in counts.items() if count >= least}):
        return set()
    headlines = [_stems(text.headline) for text in distinct]
    in_all = set.intersection(*headlines)
    as_background: Counter[str] = Counter()
    for text, headline in zip(distinct, headlines, strict=True):
        for line in frequent.keys() & text.lines:
            common = headline & frequent[line]
            # One word that is in every headline may be the site's name.
            as_background[line] += len(common) > 1 or bool(common - in_all)
    shared = {line for line in frequent if 2 * as_background[line] < counts[line]}
    briefs = (text for text in distinct if shared.issuperset(text.lines))
    return shared.difference(*(_quoted_lines(brief, counts) for brief in briefs))


def _quoted_lines(text: PageText, counts: Counter[str]) -> set[str]:
    """Round-ups may quote a whole brief. The template around it is on more pages than its own lines are."""
    lines = text.lines if _looks_like_an_article(text) else []
    quoted = max((counts[line] for line in lines if is_about(text.headline, line)), default=0)
    return {line for line in lines if counts[line] <= quoted}


def _notices(stories: list[PageText]) -> _Notices:
    """The lines that pages with one headline share, and that make up most of those pages."""
    by_headline = defaultdict(list)
    for text in stories:
        if len(text.body) <= LONGEST_CONSENT_NOTICE:
            by_headline[text.headline].append(text)
    everywhere = _line_counts(stories)
    notices = set()
    for headline, texts in by_headline.items():
        may_be_reposts = all(map(_looks_like_an_article, texts))
        least = FEWEST_DATED_NOTICES if may_be_reposts else FEWEST_NOTICES
        if len(texts) < least:
            continue
        counts = _line_counts(texts)
        shared = {line for line, count in counts.items() if count >= least}
        # Briefs under one headline share the site's own closing line, which makes them no notices.
        special = {line for line in shared if 2 * counts[line] > everywhere[line]}
        for text in texts:
            own = sum(len(line) for line in text.lines if line not in shared)
            if own < sum(len(line) for line in text.lines if line in special):
                notices |= {(headline, line) for line in special.intersection(text.lines)}
    return notices


def _stand_ins(stories: list[PageText]) -> set[str]:
    by_body: dict[str, dict[str, PageText]] = defaultdict(dict)
    for text in stories:
        if len(text.body) <= LONGEST_CONSENT_NOTICE:
            by_body[text.body][text.headline] = text
    return {
        body
        for body, texts in by_body.items()
        if len(texts) >= FEWEST_NOTICES and 3 * sum(map(_is_on_topic, texts.values())) < len(texts)
    }


def _pages_of_furniture(workspace: Workspace, texts: list[PageText]) -> _Notices:
    """Pages that hold only what stands around the site's articles, such as its footer."""
    if not (doubtful := [text for text in texts if not _looks_like_an_article(text)]):
        return set()
    longest = sorted({text.body: text for text in texts}.values(), key=lambda text: -len(text.body))
    counts = Counter(line for text in longest[:PAGES_READ_WHOLE] for line in _lines_around(workspace, text))
    around = {line for line, count in counts.items() if count >= FEWEST_NOTICES}

    def is_teased(text: PageText) -> bool:
        """A sidebar may show a whole brief. A menu shows only a short name, such as that of the imprint."""
        return text.headline in around and (len(match_key(text.headline).split()) > 3 or _is_on_topic(text))

    furniture = (text for text in doubtful if around.issuperset(text.lines) and not is_teased(text))
    return {(text.headline, line) for text in furniture for line in text.lines}


def _lines_around(workspace: Workspace, text: PageText) -> set[str]:
    page = pages.read_page(workspace.db, text.key)
    with suppress(OSError):
        if page and page.place and (archived := unpack(read_member(workspace.root, page.place))):
            return set(markup.lines_of(markup.parse(archived.content, archived.content_type))) - {*text.lines}
    return set()
