"""What web pages say around and in place of their articles."""

from curate.schemas.languages import LanguageTable, Pattern
from curate.schemas.sources import TimeZone


class PageWords(LanguageTable):
    """Letter case does not count in any of the patterns."""

    key = "pages"
    timezone: TimeZone | None = None
    """Where most of the language's sites are, such as Asia/Dhaka."""
    day_first: bool | None = None
    """Whether the language's sites mean 1 February by 01/02/2024."""
    colons: tuple[Pattern, ...] = ()
    """Signs that are typed in place of a colon after a label."""
    pointers: tuple[Pattern, ...] = ()
    """What opens a link to another article, such as "read more"."""
    fillers: tuple[Pattern, ...] = ()
    """Whole lines that are not part of an article, such as the label of an advertisement."""
    appeals: tuple[Pattern, ...] = ()
    """Requests to follow or to subscribe."""
    not_found: tuple[Pattern, ...] = ()
    consent: tuple[Pattern, ...] = ()
    """How a site asks for consent, such as "we use cookies"."""
    consent_words: tuple[Pattern, ...] = ()
    """Words that the other lines of such a notice hold."""
    bot_walls: tuple[Pattern, ...] = ()
    paywalls: tuple[Pattern, ...] = ()
    denials: tuple[Pattern, ...] = ()
    """What shows that a fact-check's headline denies its claim and does not state it."""
