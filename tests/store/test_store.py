import sqlite3

import pandas as pd
import pytest

from curate.schemas.articles import Article, Decision, Evidence, Lineage, stable_id
from curate.schemas.errors import UsageError
from curate.schemas.names import checked_name
from curate.schemas.splits import Manifest
from curate.store.articles import add_articles, drop_articles, read_evidence
from curate.store.corrections import correct_text
from curate.store.decisions import record_decisions
from curate.store.reading import read_articles
from curate.store.splits import read_split, write_splits
from curate.store.versions import splits_names
from curate.store.workspace import DATABASE_FILE, Workspace

NOBODY = object()


def only_row(workspace, *columns):
    [row] = read_articles(workspace, columns, ids=["a"]).to_numpy(object, na_value=None).tolist()
    return tuple(row)


@pytest.mark.parametrize(
    ("given", "annotators", "lead", "expected"),
    [
        ((None, None), NOBODY, NOBODY, (None, None, None, False)),
        (("fake", "presumed"), NOBODY, NOBODY, ("fake", "presumed", None, True)),
        ((None, None), "fake", NOBODY, ("fake", "annotators", None, True)),
        (("fake", "presumed"), "fake", NOBODY, ("fake", "annotators", None, True)),
        (("authentic", "presumed"), "fake", NOBODY, ("fake", "annotators", "presumed", False)),
        (("authentic", "presumed"), None, NOBODY, ("authentic", "presumed", "tie", False)),
        (("fake", "verdict"), "authentic", NOBODY, ("fake", "verdict", "verdict", True)),
        (("fake", "imported"), "authentic", NOBODY, ("fake", "imported", "imported", True)),
        (("fake", "verdict"), "fake", "authentic", ("authentic", "adjudicated", None, True)),
        (("fake", "verdict"), "authentic", None, (None, "adjudicated", None, False)),
    ],
)
def test_which_label_wins(workspace, given, annotators, lead, expected):
    add_articles(workspace, [Article(id="a", source="s", given_label=given[0], given_basis=given[1])])
    for basis, value in (("annotators", annotators), ("adjudicated", lead)):
        if value is not NOBODY:
            record_decisions(workspace, [Decision(article_id="a", basis=basis, value=value)])
    assert only_row(workspace, "label", "basis", "conflict", "settled") == expected


def test_ids_are_stable_and_nothing_is_stored_twice(workspace):
    assert stable_id("ab", "c") != stable_id("a", "bc")
    article = Article(id=stable_id("খবর"), source="s", body="খবর", evidence=Evidence(body="why"))
    decision = Decision(article_id=article.id, basis="annotators", value="fake")
    assert [add_articles(workspace, [article]) for _ in range(2)] == [1, 0]
    assert [record_decisions(workspace, [decision]) for _ in range(2)] == [1, 0]
    assert read_evidence(workspace, article.id).body == "why"


def test_extracting_again_keeps_what_people_gave(workspace):
    add_articles(workspace, [Article(id="a", source="s", kind="claim", hold="no claim found")])
    assert only_row(workspace, "usable") == (False,)
    correct_text(workspace, "a", headline="the claim")
    record_decisions(workspace, [Decision(article_id="a", basis="adjudicated", value="fake")])
    again = Article(id="a", source="s", headline="other", given_label="authentic", given_basis="verdict")
    add_articles(workspace, [again], replace=True)
    assert only_row(workspace, "headline", "label", "usable") == ("the claim", "fake", True)


def test_generated_rows_follow_their_first_ancestor(workspace):
    child = Article(id="b", source="t", lineage=Lineage(parent_id="a", method="translate"))
    grandchild = Article(id="c", source="t", lineage=Lineage(parent_id="b", method="translate"))
    add_articles(workspace, [Article(id="a", source="s"), child, grandchild])
    record_decisions(workspace, [Decision(article_id="a", basis="adjudicated", value="fake")])
    assert read_articles(workspace)["label"].tolist() == ["fake"] * 3
    drop_articles(workspace, ["a"], "withdrawn")
    assert read_articles(workspace).empty


def test_reading_makes_nothing_and_a_failed_write_stores_nothing(workspace):
    def failing():
        yield Article(id="a", source="s")
        raise UsageError("bad row")

    assert read_articles(workspace).empty
    assert not workspace.root.exists()
    with pytest.raises(UsageError):
        add_articles(workspace, failing())
    assert read_articles(workspace).empty


def test_a_newer_workspace_is_refused_untouched(workspace):
    workspace.create()
    database = workspace.root / DATABASE_FILE
    db = sqlite3.connect(database)
    db.execute("PRAGMA user_version = 99")
    db.close()
    before = database.read_bytes()
    with pytest.raises(UsageError, match="format version 99"):
        add_articles(Workspace(workspace.root), [Article(id="a", source="s")])
    assert database.read_bytes() == before


@pytest.mark.parametrize("name", ["", "..", "../x", "a/b", "a\\b", "C:x", ".hidden", "nul", "x.", "a\nb"])
def test_unsafe_names_are_refused(name):
    with pytest.raises(UsageError):
        checked_name(name)


def test_splits_keep_older_versions_and_notice_edits(workspace):
    manifest = Manifest(name="প্রথম", curate_version="0", settings={})
    for text in ("one", "one", "two"):
        write_splits(workspace, manifest, [("train", pd.DataFrame({"text": [text], "label": ["fake"]}))])
    assert splits_names(workspace) == ["প্রথম", "প্রথম.v1"]
    assert read_split(workspace, "প্রথম.v1", "train")["text"].tolist() == ["one"]
    pd.DataFrame({"text": ["edited"]}).to_parquet(workspace.root / "splits/প্রথম/train.parquet")
    with pytest.raises(UsageError, match="was changed"):
        read_split(workspace, "প্রথম", "train")
