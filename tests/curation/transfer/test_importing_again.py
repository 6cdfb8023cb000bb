import pytest

from curate.curation.transfer import storing, survey
from curate.curation.transfer.dropped import list_dropped, withdraw_import
from curate.curation.transfer.importing import import_files
from curate.curation.transfer.options import ImportOptions
from curate.schemas.articles import Decision
from curate.schemas.errors import UsageError
from curate.store.articles import drop_articles
from curate.store.decisions import record_decisions
from curate.tables import header

F, A = "fake", "authentic"
CODED = "text,other,label\na,x,0\nb,y,1\n"


@pytest.fixture(autouse=True, params=["at once", "in steps"])
def either_size(request, monkeypatch):
    """Large files are read twice and stored a batch at a time."""
    if request.param == "in steps":
        monkeypatch.setattr(survey, "HELD_CHARACTERS", 0)
        monkeypatch.setattr(header, "BATCH_ROWS", 2)


def test_copies_are_all_stored_but_only_once(take, stored):
    content = "text,label\na,fake\na,fake\na,real\n"
    assert take(content).added == 3
    assert take(content).unchanged == 3
    assert take(content.replace(",", ";"), file="renamed.csv").unchanged == 3
    assert stored("label") == [F, F, A]


@pytest.mark.parametrize(("file", "content"), [("news.csv", CODED), ("copy.csv", CODED.replace(",", ";"))])
def test_other_options_replace_the_labels(take, stored, file, content):
    take(CODED, fake="0")
    ids = stored("id")
    result = take(content, file=file, fake="1", split="test")
    assert stored("id", "label", "pinned_split") == [(ids[0], A, "test"), (ids[1], F, "test")]
    assert result.updated == 2 and "labelled otherwise" in result.notes[0]


def test_another_text_column_replaces_the_rows(take, stored):
    take(CODED, fake="0")
    assert "out of use" in take(CODED, fake="0", text="other").notes[0]
    assert stored("body") == ["x", "y"]
    take(CODED, fake="0")
    assert stored("body") == ["a", "b"]


def test_an_edited_file_updates_and_adds_but_removes_nothing(take, stored, workspace):
    take("text,label\na,fake\nb,fake\nwell, then,fake\n")
    result = take('text,label\na,real\n"well, then",fake\n')
    assert stored("body", "label") == [("a", A), ("b", F), ("well, then", F)]
    assert "no longer holds that text: 1 row" in result.notes[1]
    assert [row["reason"] for row in list_dropped(workspace).rows] == [
        "replaced by a later import of its file"
    ]


def test_other_files_add_to_an_import_and_keep_their_copies(take, stored):
    def import_both():
        take("text\na\nb\n", file="train.csv", all=F, split="train")
        return take("text\nb\nc\n", file="test.csv", all=A, split="test")

    assert "opposite label: 1 row" in import_both().notes[0]
    assert import_both().unchanged == 2
    assert stored("body", "label", "pinned_split") == [
        *(("a", F, "train"), ("b", F, "train")),
        *(("b", A, "test"), ("c", A, "test")),
    ]


def test_many_copies_across_files_keep_their_own_rows(workspace, stored, tmp_path):
    files = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for file in files:
        file.write_text(f"id,text\n0,{file.stem}\n" + "".join(f"{file.stem}{n},same\n" for n in range(120)))
    options = ImportOptions(name="news")
    assert import_files(workspace, [*files, files[0]], options).added == 242
    before = stored("id", "extra")
    for again in (files[1:], files[::-1], files):
        assert import_files(workspace, again, options).unchanged == 121 * len(again)
    assert stored("id", "extra") == before


def test_a_withdrawn_import_comes_back_with_new_labels_and_what_people_decided(take, stored, workspace):
    take(CODED + "c,z,0\n", fake="0")
    take("text\nkept\n", file="other.csv", name="other")
    first = stored("id")[0]
    record_decisions(
        workspace, [Decision(article_id=first, field="topic", basis="annotators", value="sport")]
    )
    assert [withdraw_import(workspace, "news").withdrawn for _ in range(2)] == [3, 0]
    assert stored("body") == ["kept"]
    assert take(CODED, file="right.csv", fake="1").added == 2
    assert stored("body", "label", "topic") == [("a", A, "sport"), ("b", F, None), ("kept", None, None)]


def test_a_row_that_another_stage_dropped_stays_dropped(take, stored, workspace):
    take(CODED, fake="0")
    drop_articles(workspace, stored("id")[:1], "not news")
    withdraw_import(workspace, "news")
    take(CODED, fake="1")
    assert stored("body") == ["b"]
    assert list_dropped(workspace, ["news"]).counts == [{"source": "news", "reason": "not news", "rows": 1}]


def test_an_interrupted_import_shows_no_rows_and_a_rerun_completes_it(take, stored, workspace, monkeypatch):
    content = "text\n" + "".join(f"story {number % 4}\n" for number in range(5))
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(storing.Importer, "finish", interrupt)
        take(content)
    assert stored("id") == []
    assert take(content).added == len(stored("id")) == 5
    assert list_dropped(workspace).total == 0


def interrupt(*_):
    raise KeyboardInterrupt


def test_wrong_names_are_refused(take, workspace):
    take("text\na\n")
    with pytest.raises(UsageError, match="Choose from: news"):
        withdraw_import(workspace, "nwes")
    with pytest.raises(UsageError, match="only in case"):
        take("text\na\n", name="News")
