"""The words by which an imported table is understood."""

from curate.schemas.articles import Record
from curate.schemas.languages import LanguageTable, Word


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
    own_id: tuple[Word, ...] = ()
    """The id that a file gives its rows, by which a corrected version is matched."""


class Columns(LanguageTable, Headings):
    """The names under `second` count only where a file has none of the first ones, and so on."""

    key = "columns"
    second: Headings = Headings()
    third: Headings = Headings()
    fourth: Headings = Headings()

    @property
    def ranks(self) -> tuple[Headings, ...]:
        return self, self.second, self.third, self.fourth


class TableWords(LanguageTable):
    key = "tables"
    totals: tuple[Word, ...] = ()
    """What a last row of sums is called."""
    no_label: tuple[Word, ...] = ()
    """Values of a label column that leave the row unlabelled."""
    never_authentic: tuple[Word, ...] = ()
    """The starts of values that are not taken for authentic, even as the only value beside the fake one."""
    yes_and_no: tuple[tuple[Word, Word], ...] = ()
    train: tuple[Word, ...] = ()
    val: tuple[Word, ...] = ()
    test: tuple[Word, ...] = ()
    """These three are the names of folders and files that hold a split."""
    notices: tuple[Word, ...] = ()
    """Files in a folder that hold no data."""
    rows: tuple[Word, ...] = ()
    """Keys under which a JSON file keeps its list of rows."""
    parts: tuple[Word, ...] = ()
    """Keys under which an article keeps things that are not the article, such as its comments."""
