"""Data sets in the forms in which they are published."""

import json
import zipfile

import pandas as pd
import pytest

import curate

F, A = "fake", "authentic"
LIAR = "1.json\tfalse\tSays the sky is green.\tweather\n2.json\ttrue\tSays water is wet.\tnews\n"
FOLDERS = {
    "train/fake/1.txt": "Title, of sorts\n\nOne",
    "train/real/1.txt": "Two",
    "test/fake/1.txt": "Three",
    "test/real/খবর.txt": "Four",
}


@pytest.fixture
def saved(tmp_path):
    def files(contents, name="fake news"):
        if name.endswith(".zip"):
            with zipfile.ZipFile(tmp_path / name, "w") as archive:
                for path, text in contents.items():
                    archive.writestr(f"corpus/{path}", text)
        else:
            for path, text in contents.items():
                (tmp_path / name / path).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / name / path).write_text(text, "utf-8")
        return tmp_path / name

    return files


@pytest.mark.parametrize("options", [{}, {"text": "3"}, {"text": "Says the sky is green.", "label": "false"}])
def test_a_missing_header_is_named(take, options):
    with pytest.raises(curate.UsageError, match="--no-header"):
        take(LIAR, file="liar.tsv", **options)


def test_with_no_header_columns_are_numbers(take, stored):
    take(LIAR, file="liar.tsv", no_header=True, text="3", label="2", fake="false")
    assert stored("body", "label") == [("Says the sky is green.", F), ("Says water is wet.", A)]


@pytest.mark.parametrize("form", ["folder", "zip", "files"])
def test_folders_give_labels_and_splits(workspace, saved, stored, form):
    clutter = {"README.txt": "About", "train/.DS_Store": "", "logo.png": ""}
    path = saved(FOLDERS | clutter, "corpus.zip" if form == "zip" else "fake news")
    given = sorted(path.glob("*/*/*.txt")) if form == "files" else path
    assert [curate.import_rows(workspace, given, name="set").added for _ in range(2)] == [4, 0]
    assert stored("body", "label", "pinned_split") == [
        *(("Three", F, "test"), ("Four", A, "test")),
        *(("Title, of sorts\n\nOne", F, "train"), ("Two", A, "train")),
    ]


def test_a_folder_with_an_unknown_name_is_asked_about(workspace, saved, stored):
    path = saved({"fake/1.txt": "One", "sound/1.txt": "Two"})
    with pytest.raises(curate.UsageError, match="'sound'"):
        curate.import_rows(workspace, path, name="set")
    curate.import_rows(workspace, path, name="set", fake="fake")
    assert stored("label") == [F, A]


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        ({"Fake.csv": "text\na\n", "True.csv": "text\nb\n"}, [("a", F, None), ("b", A, None)]),
        (
            {"x_test.tsv": "text\na\n", "x_train.txt": "id,text\n1,b\n"},
            [("a", None, "test"), ("b", None, "train")],
        ),
        ({"all.csv": "text\na\n", "users.csv": "who\nb\n", "notes.txt": "c"}, [("a", None, None)]),
    ],
)
@pytest.mark.parametrize("name", ["fake news", "fake-news.zip"])
def test_tables_in_a_folder(workspace, saved, stored, contents, expected, name):
    curate.import_rows(workspace, saved(contents, name), name="set")
    assert stored("body", "label", "pinned_split") == expected


def test_a_zip_that_cannot_be_read_names_its_member(workspace, saved, tmp_path):
    with pytest.raises(curate.UsageError, match=r"set\.zip.corpus.a\.json: line 1"):
        curate.import_rows(workspace, saved({"a.json": "{oops and so on and so on"}, "set.zip"), name="set")
    (tmp_path / "set.zip").write_text("no zip")
    with pytest.raises(curate.UsageError, match="damaged"):
        curate.import_rows(workspace, tmp_path / "set.zip", name="set")


COMMENTS = [{"text": "First!", "user": {"title": "Dr"}}]
BOLD = {"type": "bold", "text": "x"}


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ([{"article": {"title": "t", "text": "x"}, "meta": {"label": "fake"}}], ("t", "x", F)),
        (
            {"article": {"id": 1, "title": "t", "text": "x"}, "meta": {"id": 1, "label": "fake"}},
            ("t", "x", F),
        ),
        (
            [{"title": {"rendered": "A &#8211; B"}, "content": {"rendered": "<p>x</p><p>y</p>"}}],
            ("A – B", "x\ny", None),
        ),
        (
            {"name": "Channel", "messages": [{"type": "message", "text": ["a ", BOLD, "!"]}]},
            ("", "a x!", None),
        ),
        (
            {"chats": {"list": [{"name": "c", "messages": [{"type": "message", "text": [BOLD]}]}]}},
            ("", "x", None),
        ),
        (
            [{"title": {"rendered": "t"}, "seo": {"title": "no"}, "content": {"lines": ["x"]}}],
            ("t", "x", None),
        ),
        ({"title": "t", "text": "x", "comments": COMMENTS}, ("t", "x", None)),
        ({"title": "t", "description": "x", "comments": COMMENTS}, ("t", "x", None)),
        ({"message": "x", "id": 4, "comments": {"data": COMMENTS}}, ("", "x", None)),
        ({"title": "t", "body": ["x", "y"], "feedback": COMMENTS}, ("t", "x\ny", None)),
        ({"title": "A data set", "text": "About it", "data": [{"text": "x"}]}, ("", "x", None)),
        (
            [{"content": [{"type": "p", "text": "x"}, {"type": "img"}], "author": {"title": "Dr"}}],
            ("", "x", None),
        ),
    ],
)
def test_nested_json_gives_the_text(take, stored, document, expected):
    take(json.dumps(document), file="news.json")
    assert stored("headline", "body", "label") == [expected]


def test_a_nested_column_is_named_by_its_path(workspace, stored, tmp_path):
    rows = [{"a": {"b": "x", "text": "no"}, "c": {"d": 0}}]
    pd.DataFrame(rows).to_parquet(tmp_path / "nested.parquet")
    for name, table in (("list", rows), ("file", tmp_path / "nested.parquet")):
        curate.import_rows(workspace, table, name=name, text="a.b", label="c.d", fake=0)
    assert stored("body", "label") == [("x", F)] * 2


def test_one_json_article_a_file(workspace, saved, stored):
    files = {
        f"{label}/7/news.json": json.dumps({"text": label, "comments": COMMENTS})
        for label in ("fake", "real")
    }
    curate.import_rows(workspace, saved(files), name="set")
    assert stored("body", "label") == [("fake", F), ("real", A)]


@pytest.mark.parametrize(
    "content",
    [
        'text\nFirst\n"Miracle cure found\nSecond\nA screen of 55"\nLast\n',
        'text,topic\nFirst,a\n"Miracle cure found,b\nSecond,c\nA screen of 55",d\nLast,e\n',
    ],
)
def test_lines_that_quotation_marks_may_have_joined_are_named(take, stored, content):
    assert "row 3: 'Miracle cure found" in take(content).notes[0]
    assert not any("quotation" in note for note in take(content.replace('"M', "M"), replace=True).notes)
    assert len(stored("body")) == 5


def test_an_article_that_opens_like_a_header_does_not_make_its_folder_tables(workspace, saved, stored):
    texts = ["News, as it happens", "A second story", "A third story"]
    curate.import_rows(workspace, saved({f"fake/{n}.txt": text for n, text in enumerate(texts)}), name="set")
    assert stored("body") == texts
