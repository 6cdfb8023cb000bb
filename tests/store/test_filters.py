from datetime import date

import pytest

from curate.browse.facets import Facets
from curate.schemas.articles import Article
from curate.schemas.errors import UsageError
from curate.schemas.filters import RowFilter
from curate.store.articles import add_articles
from curate.store.filters import condition, saved_condition
from curate.store.reading import read_articles

FAKE = {"given_label": "fake", "given_basis": "imported"}
OTHER_FILE = {"f_type": "S\u0130YASET", "source": "Reporter", "place": "\u09ac\u0997\u09c1\u09dc\u09be"}
LONG = "long" * 80
SATIRE = {"fake_kind": "Satire", "extra": {"note": LONG}}
ROWS = [
    Article(id="a", source="x", lang="bn", published=date(2020, 1, 5), **SATIRE, **FAKE),
    Article(id="b", source="x", lang="fa", kind="claim", extra={"F-type": "Old", "shares": 3}, **FAKE),
    Article(id="c", source="y", lang="bn", published=date(2021, 3, 1), extra={"F-type": "it's"}),
    Article(
        id="d", source="z1", topic="\u00c9conomie", fake_kind="\u0421\u043b\u0443\u0445", extra=OTHER_FILE
    ),
]


def chosen(workspace, **options):
    add_articles(workspace, ROWS)
    where, parameters = condition(workspace, RowFilter(**options))
    return "".join(read_articles(workspace, ["id"], where=where, parameters=parameters)["id"])


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ({}, "abcd"),
        ({"source": ["x"], "lang": ["Bengali"]}, "a"),
        ({"label": ["Unlabelled"]}, "cd"),
        ({"since": "2020-01-05", "until": date(2020, 12, 31)}, "a"),
        ({"kind": ["claim", "satire"]}, "ab"),
        ({"without_kind": ["satire"]}, "bcd"),
        ({"where": ["f type=old", "f type=it's"]}, "bc"),
        ({"where": ["F-type!=Old"]}, "acd"),
        ({"where": ["shares=3"]}, "b"),
        ({"where": ["fake_kind="]}, "bc"),
        ({"where": ["shares="]}, "acd"),
        ({"where": ["topic=e\u0301CONOMIE"]}, "d"),
        ({"kind": ["\u0441\u043b\u0443\u0445"]}, "d"),
        ({"where": ["F-type=siyaset", "f_type=old"]}, "bd"),
        ({"where": ["place=\u09ac\u0997\u09c1\u09a1\u09bc\u09be"]}, "d"),
        ({"where": ["source=reporter", "source=y"]}, "cd"),
        ({"where": ["original_source!=Reporter"]}, "abc"),
        ({"where": ["label=unlabelled"]}, "cd"),
        ({"where": [f"note={LONG}"]}, "a"),
        ({"where": [f"note={LONG[:200]}"]}, ""),
        ({"where": ["published=2021-03-01"]}, "c"),
    ],
)
def test_a_row_must_meet_every_option(workspace, options, ids):
    assert chosen(workspace, **options) == ids
    (in_memory := Facets()).refresh(workspace)
    assert "".join(in_memory.ids[in_memory.meeting(workspace, RowFilter(**options))]) == ids


@pytest.mark.parametrize(
    "options",
    [{"source": ["z"]}, {"label": ["true-ish"]}, {"kind": ["z"]}, {"where": ["z=1"]}, {"since": "z"}],
)
def test_an_unknown_name_is_refused(workspace, options):
    with pytest.raises(UsageError):
        chosen(workspace, **options)


def test_a_saved_filter_still_works_after_its_kind_was_renamed(workspace):
    add_articles(workspace, ROWS)
    where, parameters = saved_condition(workspace, RowFilter(without_kind=["gone"], where=["gone!=1"]))
    assert len(read_articles(workspace, ["id"], where=where, parameters=parameters)) == len(ROWS)
