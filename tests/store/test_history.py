import pytest

from curate.schemas.articles import Article, Decision
from curate.schemas.history import Cause
from curate.schemas.reasons import BY_HAND, WITHDRAWN
from curate.store.articles import add_articles, drop_articles, stored_articles
from curate.store.corrections import correct_articles, correct_text, take_changes, undo_corrections
from curate.store.decisions import record_decisions
from curate.store.history import read_history
from curate.store.reading import read_articles
from curate.store.workspace import Workspace

EDIT, RESTORE = Cause("edit", "lead", "a typo"), Cause("restore")
ROW = Article(
    id="a",
    source="s",
    headline="old",
    outlet="one.example",
    given_label="fake",
    given_basis="verdict",
    extra={'a "b"': "x"},
)
CORRECTED = {"headline": "new", "label": "authentic", "outlet": "two.example", 'extra.a "b"': "y"}


def shown(workspace):
    columns = ("headline", "label", "outlet", "extra", "dropped")
    [row] = read_articles(workspace, columns, where="1").to_numpy(object, na_value=None).tolist()
    return [row[0], row[1], row[2], row[3].replace(" ", "")[-3], row[4]]


@pytest.fixture(autouse=True)
def one_row(workspace):
    add_articles(workspace, [ROW])


def test_corrections_are_undone_a_step_at_a_time(workspace):
    correct_articles(workspace, {"a": CORRECTED}, EDIT)
    assert not correct_articles(workspace, {"a": CORRECTED}, EDIT)
    correct_articles(workspace, {"a": {"headline": "newer", "label": None, "outlet": None}}, EDIT)
    assert list(stored_articles(workspace)) == [ROW]
    undo_corrections(workspace, ["a"], RESTORE)
    assert shown(workspace) == ["new", "authentic", "two.example", "y", None]
    undo_corrections(workspace, ["a"], RESTORE)
    assert shown(workspace) == ["old", "fake", "one.example", "x", None]
    assert not undo_corrections(workspace, ["a"], RESTORE)


def test_the_source_changes_below_what_people_decided(workspace):
    correct_articles(workspace, {"a": CORRECTED}, EDIT)
    drop_articles(workspace, ["a"], BY_HAND, Cause("drop"))
    again = ROW.model_copy(
        update={"headline": "later", "outlet": "three.example", "given_label": "authentic"}
    )
    add_articles(workspace, [again], replace=True, cause=Cause("crawl"))
    assert drop_articles(workspace, ["a"], WITHDRAWN) == 0
    assert shown(workspace) == ["new", "authentic", "two.example", "y", BY_HAND]
    assert [
        (each.field, each.old, each.new) for each in read_history(workspace) if each.action == "crawl"
    ] == [
        ("outlet", "one.example", "three.example"),
        ("label", "fake", "authentic"),
        ("headline", "old", "later"),
    ]
    undo_corrections(workspace, ["a"], RESTORE, everything=True)
    drop_articles(workspace, ["a"], None, RESTORE)
    assert shown(workspace) == ["later", "authentic", "three.example", "x", None]


def test_a_ruling_that_is_synced_again_does_not_overrule_a_later_edit(workspace):
    def sync(label):
        record_decisions(workspace, [Decision(article_id="a", basis="adjudicated", value=label, round="r")])
        correct_text(workspace, "a", headline="ruled", cause=Cause("ruling", round="r"))

    sync("fake")
    correct_articles(workspace, {"a": CORRECTED}, EDIT)
    sync("fake")
    assert shown(workspace)[:2] == ["new", "authentic"]
    sync(None)
    assert shown(workspace)[:2] == ["new", None]


def test_another_workspace_follows_the_history_once(workspace, tmp_path):
    correct_articles(workspace, {"a": CORRECTED}, EDIT)
    correct_articles(workspace, {"a": {"headline": "newer"}}, EDIT)
    undo_corrections(workspace, ["a"], RESTORE)
    drop_articles(workspace, ["a"], BY_HAND, Cause("drop"))
    with Workspace(tmp_path / "other") as other:
        add_articles(other, [ROW])
        assert [take_changes(other, read_history(workspace), apply=True) for _ in range(2)] == [7, 0]
        assert shown(other) == shown(workspace)
        assert read_history(other) == read_history(workspace)
