"""The words by which an imported table is understood."""

from curate.schemas.articles import Record
from curate.schemas.languages import Table, Word


class Headings(Record):
    """For each field of a row, the usual names of the column that holds it."""

    headline: tuple[Word, ...] = ()
    body: tuple[Word, ...] = ()
    claim: tuple[Word, ...] = ()
    label: tuple[Word, ...] = ()
    verdict: tuple[Word, ...] = ()
    """A label column that holds a fact-checker's ratings."""
    topic: tuple[Word, ...] = ()
    published: tuple[Word, ...] = ()
    url: tuple[Word, ...] = ()
    outlet: tuple[Word, ...] = ()
    named_source: tuple[Word, ...] = ()
    """A column that may hold the publisher, or the person who is quoted."""
    lang: tuple[Word, ...] = ()
    fake_kind: tuple[Word, ...] = ()


class Columns(Table, Headings):
    """The names under `second` count only where a file has none of the first ones, and so on."""

    key = "columns"
    second: Headings = Headings()
    third: Headings = Headings()
    fourth: Headings = Headings()


class TableWords(Table):
    key = "tables"
    totals: tuple[Word, ...] = ()
    """What a last row of sums is called."""
    no_label: tuple[Word, ...] = ()
    """Values of a label column that leave the row unlabelled."""
    never_authentic: tuple[Word, ...] = ()
    """The starts of values that are not taken for authentic, even as the only value beside the fake one."""
    yes_and_no: tuple[tuple[Word, Word], ...] = ()
