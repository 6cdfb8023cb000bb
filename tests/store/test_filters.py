from datetime import date

import pytest

from curate.schemas.articles import Article
from curate.schemas.errors import UsageError
from curate.schemas.filters import RowFilter
from curate.store.articles import add_articles
from curate.store.filters import condition
from curate.store.reading import read_articles

FAKE = {"given_label": "fake", "given_basis": "imported"}
ROWS = [
    Article(id="a", source="x", lang="bn", published=date(2020, 1, 5), fake_kind="Satire", **FAKE),
    Article(id="b", source="x", lang="fa", kind="claim", extra={"F-type": "Old", "shares": 3}, **FAKE),
    Article(id="c", source="y", lang="bn", published=date(2021, 3, 1), extra={"F-type": "it's"}),
]


def chosen(workspace, **options):
    add_articles(workspace, ROWS)
    where, parameters = condition(workspace, RowFilter(**options))
    return "".join(read_articles(workspace, ["id"], where=where, parameters=parameters)["id"])


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ({}, "abc"),
        ({"source": ["x"], "lang": ["Bengali"]}, "a"),
        ({"label": ["Unlabelled"]}, "c"),
        ({"since": "2020-01-05", "until": date(2020, 12, 31)}, "a"),
        ({"kind": ["claim", "satire"]}, "ab"),
        ({"without_kind": ["satire"]}, "bc"),
        ({"where": ["f type=old", "f type=it's"]}, "bc"),
        ({"where": ["F-type!=Old"]}, "ac"),
        ({"where": ["shares=3"]}, "b"),
        ({"where": ["fake_kind="]}, "bc"),
    ],
)
def test_a_row_must_meet_every_option(workspace, options, ids):
    assert chosen(workspace, **options) == ids


@pytest.mark.parametrize(
    "options",
    [{"source": ["z"]}, {"label": ["true-ish"]}, {"kind": ["z"]}, {"where": ["z=1"]}, {"since": "z"}],
)
def test_an_unknown_name_is_refused(workspace, options):
    with pytest.raises(UsageError):
        chosen(workspace, **options)
