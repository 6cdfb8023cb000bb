import pandas as pd
import pytest

import curate
from curate.schemas.articles import Article, Decision, Lineage
from curate.store.articles import add_articles
from curate.store.decisions import record_decisions

F, A = "fake", "authentic"
NEWS = "text,label,F-type,date\nওষুধ,fake,Clickbaits,2020-01-05\nb,fake,Satire,\nc,real,,2021-01-05\n"


@pytest.fixture
def ids(take, stored):
    take(NEWS)
    return stored("id")


def test_an_edit_is_recorded_outlasts_an_import_and_is_undone(workspace, take, stored, ids):
    curate.edit(
        workspace, ids[0][:6].upper(), label="আসল", body="নতুন", set="published=১৫ই মার্চ ২০২৩", reason="checked"
    )
    take(NEWS, split="test")
    assert stored("id", "body", "label")[0] == (ids[0], "নতুন", A)
    assert stored("fake_kind", "published")[0] == (None, "2023-03-15")
    row = curate.show(workspace, ids[0])
    assert row.original == {"label": F, "body": "ওষুধ", "published": "2020-01-05", "fake_kind": "Clickbaits"}
    assert 'label from "fake" to "authentic". Reason: checked' in " ".join(repr(row).split())
    curate.restore(workspace, ids[0])
    assert stored("body", "label", "basis", "fake_kind")[0] == ("ওষুধ", F, "imported", "Clickbaits")


def test_an_export_from_before_a_relabelling_leaves_the_kind_of_fake(workspace, stored, ids, tmp_path):
    for label in (A, F):
        curate.export(workspace, path := tmp_path / f"before-{label}.csv")
        curate.edit(workspace, ids[0], label=label)
        assert not curate.import_rows(workspace, path, name="news").updated
    assert stored("label", "fake_kind")[0] == (F, "Clickbaits")


def test_a_dropped_row_stays_out_until_it_is_restored_with_its_edits(workspace, take, stored, ids):
    curate.edit(workspace, ids[:2], topic="health")
    assert curate.drop(workspace, label="fake", until="2020-12-31", reason="an advert").rows == 1
    take(NEWS, split="test")
    assert curate.dropped(workspace).to_frame()[["reason", "note"]].to_numpy().tolist() == [
        ["dropped by hand", "an advert"]
    ]
    assert curate.restore(workspace, ids).rows == 1
    assert stored("topic") == ["health", "health", None]
    assert curate.restore(workspace, source="news").rows == 0
    assert curate.restore(workspace, source="news", original=True).rows == 2


def test_last_undoes_whole_commands_in_turn(workspace, stored, ids):
    before = stored("label", "fake_kind", "extra")
    curate.edit(workspace, map=["clickbaits=clickbait", "F-type:Satire=satire"])
    assert stored("fake_kind") == ["clickbait", "satire", None] and "Clickbaits" not in stored("extra")[0]
    curate.drop(workspace, ids[1:])
    curate.edit(workspace, where="fake_kind=clickbait", label="unlabelled")
    assert stored("label") == [None]
    assert [curate.restore(workspace, last=True).rows for _ in range(3)] == [1, 2, 2]
    assert [row[:2] for row in stored("label", "fake_kind")] == [row[:2] for row in before]
    with pytest.raises(curate.UsageError, match="no edit or drop"):
        curate.restore(workspace, last=True)


def test_tables_name_rows_and_give_each_its_values(workspace, stored, ids, tmp_path):
    fixes = pd.DataFrame(
        {"ID": ids, "label": ["real", "fake", ""], "body": ["", "", "d"], "reason": ["x", "", ""]}
    )
    fixes.to_excel(tmp_path / "fixes.xlsx", index=False)
    result = curate.edit(workspace, tmp_path / "fixes.xlsx", reason="y")
    assert result.to_frame()[["new", "reason"]].to_numpy().tolist() == [
        [A, "x"],
        ["d", "y"],
    ]
    (tmp_path / "ids.txt").write_text(f"{ids[0]}\r\n{ids[1][:8]}\r\n", "utf-16")
    assert curate.drop(workspace, tmp_path / "ids.txt").rows == 2
    assert curate.restore(workspace, fixes[:1]).rows == 1
    assert stored("body") == ["ওষুধ", "d"]


def test_a_table_that_repeats_a_disputed_label_settles_it(workspace, stored, ids):
    record_decisions(workspace, [Decision(article_id=ids[0], basis="annotators", value=A)])
    assert curate.edit(workspace, [{"id": each, "label": F} for each in ids[:2]]).rows == 1
    assert stored("basis", "conflict")[:2] == [("adjudicated", None), ("imported", None)]


def test_the_label_of_a_translation_is_that_of_its_original(workspace, stored, ids):
    add_articles(
        workspace,
        [Article(id="made", source="t", body="x", lineage=Lineage(parent_id=ids[0], method="translate"))],
    )
    assert "original was changed" in curate.edit(workspace, "made", label=A).notes[0]
    assert stored("label") == [A, F, A, A]


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (0, {}, "Say what to change"),
        (0, {"label": "1"}, "not a label"),
        (0, {"body": " "}, "would have no text"),
        (0, {"set": "published=01/02/2024"}, "Write it as"),
        (0, {"set": "colour=red"}, "no column 'colour'"),
        (slice(2), {"body": "x"}, "same text"),
        (None, {"label": F}, "Say which rows"),
        (None, {"map": "Parody=satire"}, "The values are: .*'Satire'"),
    ],
)
def test_a_wrong_edit_changes_nothing(workspace, ids, rows, options, cause):
    with pytest.raises(curate.UsageError, match=cause):
        curate.edit(workspace, None if rows is None else ids[rows], **options)
    assert not curate.show(workspace, ids[0]).history


def test_an_id_must_name_one_row(workspace, stored, ids):
    add_articles(workspace, [Article(id=f"abcd{n}", source="s", body="x") for n in range(2)])
    for written, cause in (("abcd", "Several ids"), ("zzzz", "no row"), ("", "no row")):
        with pytest.raises(curate.UsageError, match=cause):
            curate.drop(workspace, [ids[0], written])
    assert len(stored("id")) == 5


def test_a_table_of_edits_names_the_columns_that_it_did_not_apply(workspace, take, stored):
    take("text,label\na,fake\n")
    result = curate.edit(workspace, [{"id": stored("id")[0], "published": "45342", "title": "New"}])
    assert str(stored("published")[0]).startswith("2024-02-20")
    assert "not read: 'title'" in result.notes[0]
