import json

import pandas as pd
import pytest

import curate
from curate.curation.transfer.dropped import list_dropped
from curate.schemas.errors import UsageError
from curate.store.workspace import Workspace

F, A = "fake", "authentic"


def labelled(*labels, column="label"):
    return f"text,{column}\n" + "".join(f"story {number},{label}\n" for number, label in enumerate(labels))


def test_usual_columns_need_no_option_and_the_rest_are_kept(take, stored):
    take(
        "Article ID,TITLE,Content, Label ,Publish Date,Domain,source,Category,F-type\n"
        "7,নতুন সেতু, সেতু চালু হলো ,Fake,১৫ই মার্চ ২০২৩,www.Example.org,Reporter,National,Satire\n"
    )
    assert stored(
        "headline", "body", "label", "basis", "published", "outlet", "topic", "fake_kind", "lang"
    ) == [("নতুন সেতু", " সেতু চালু হলো ", F, "imported", "2023-03-15", "example.org", "National", "Satire", "bn")]
    extra = json.loads(*stored("extra"))
    assert list(extra) == ["Article ID", "Publish Date", "Domain", "source", "Category", "F-type"]


def test_frames_and_lists_of_dicts_are_tables(workspace, stored):
    frame = pd.DataFrame({"शीर्षक": ["a", "b"], "label": pd.array([0, None], "Int64")})
    result = curate.import_rows(workspace, frame, name="posts", fake=0)
    assert result.to_frame()[["rows", "headline"]].to_numpy().tolist() == [[2, "शीर्षक"]]
    assert curate.import_rows(workspace, frame, name="posts", fake=0).unchanged == 2
    curate.import_rows(
        workspace, [{"text": "c"}, {"text": ""}, {"text": "", "a": 1}], name="more", all="Real"
    )
    assert stored("headline", "body", "label") == [("a", "", F), ("b", "", None), ("", "c", A)]
    assert curate.dropped(workspace).to_frame()[["reason", "row"]].to_numpy().tolist() == [["no text", 3]]


def test_named_columns_win(take, stored):
    take("a,text,b,c,d\nHead,other,Body,x,sport\n", headline="A", text="b", label="c", fake="x", topic="d")
    assert stored("headline", "body", "label", "topic") == [("Head", "Body", F, "sport")]


def test_the_outlet_is_the_host_unless_that_is_a_platform(take, stored):
    take(
        "text,url,source\na,https://m.daily.example/1,Desk\nb,https://youtube.com/x,Some TV\nc,,Paper\nd,,\n"
    )
    assert stored("outlet") == ["daily.example", "Some TV", "Paper", None]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ("The moon is rice", "", F)),
        ({"label": "none"}, ("The moon is rice", "", None)),
        ({"text": "claim"}, ("", "The moon is rice", F)),
        ({"text": "claim", "headline": "headline"}, ("No it is not", "The moon is rice", F)),
    ],
)
def test_a_claim_keeps_its_rating_and_the_text_beside_it_is_read_on_request(take, stored, options, expected):
    take("claim,headline,body,verdict\nThe moon is rice,No it is not,We checked,False\n", **options)
    assert stored("kind", "rating", "headline", "body", "label") == [("claim", "False", *expected)]


def test_paragraphs_and_a_late_label_in_json(take, stored):
    take('{"text": ["One.", "Two."]}\n{"text": "b", "label": "real"}\n', file="news.jsonl")
    assert stored("body", "label") == [("One.\nTwo.", None), ("b", A)]


@pytest.mark.parametrize(
    ("content", "options", "labels"),
    [
        (labelled("FAKE ", "Real.", "authentic", "", "NA", "ভুয়া"), {}, [F, A, A, None, None, F]),
        (labelled("0", "1.0", "০", "1.00e+00"), {"fake": 0}, [F, A, F, A]),
        (labelled("0", "0"), {"fake": "1"}, [A, A]),
        (labelled("Fake", "True"), {}, [F, A]),
        (labelled("FALSE", "real"), {}, [F, A]),
        (labelled("-1", "1"), {"fake": "-1"}, [F, A]),
        (labelled("True", "False"), {"fake": "true"}, [F, A]),
        (labelled("rumour", "non-rumour"), {"fake": "Rumour"}, [F, A]),
        (labelled("fake", "unverified"), {"fake": "fake"}, [F, None]),
        (
            labelled("lie", "hoax", "half", "ok"),
            {"fake": ["lie", "hoax"], "authentic": "ok"},
            [F, F, None, A],
        ),
        (labelled("0", "0"), {"all": F}, [F, F]),
        (labelled("sport", "health"), {"all": A}, [A, A]),
        (labelled("fake", "real"), {"all": A, "label": "none"}, [A, A]),
        (labelled("sport", "health"), {"topic": "label"}, [None, None]),
    ],
)
def test_labels(take, stored, content, options, labels):
    take(content, **options)
    assert stored("label") == labels
    assert set(stored("basis")) <= {None, "presumed" if "all" in options else "imported"}


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (labelled("0", "1"), {}, "--fake 0 or --fake 1"),
        (labelled("1"), {}, "--fake 0 or --fake 1"),
        (labelled("false", "Misleading"), {"fake": "false"}, "holds 'Misleading' .*--authentic"),
        (labelled("fake", "satire"), {"fake": "fake"}, "holds 'satire'"),
        (labelled("fake", "true", "false"), {}, "holds 'false', 'true'"),
        (labelled("True", "False"), {}, "--fake false or --fake true"),
        (labelled("1", "0", column="is_fake"), {}, "--fake"),
        (labelled("fake", "real", "fkae"), {}, "'fkae' .first in row 4 of news.csv"),
        (labelled("0", "1", "2"), {"fake": "0"}, "holds '2' .*--authentic"),
        (labelled("rumour"), {"fake": "rumor"}, "No row has the label 'rumor'"),
        (labelled("fake", "real"), {"fake": "real"}, "cannot mean fake"),
        (labelled("fake", "real"), {"all": F}, "contradicts the label 'real'"),
        (labelled("0", "1"), {"all": F}, "holds both 0 and 1"),
        ("text\na\n", {"fake": "0"}, "no label column"),
        ("text,body\na,b\n", {}, "Choose with --text"),
        ("text,label,label\na,fake,real\n", {}, "Choose with --label"),
        ("one,two\na,b\n", {}, "--text: 'one', 'two'"),
        ("text\na\n", {"headline": "head"}, "no column 'head' for --headline"),
        ("text,label\n", {}, "only a header"),
        ("text,label\n ,fake\n", {}, "1 with no text"),
        ("text\na\n", {"name": "../out"}, "cannot be used"),
        ("text\na\n", {"lang": "12"}, "not a language code"),
    ],
)
def test_what_is_ambiguous_is_refused_and_changes_nothing(take, workspace, content, options, cause):
    with pytest.raises(UsageError, match=cause):
        take(content, **options)
    assert not workspace.root.exists()


def test_dates_are_never_guessed(take, stored):
    content = "text,date\na,01/02/2024\nb,\nc,nan\nd,45000\ne,۱۳۹۸/۰۶/۱۵\n"
    assert "--date-order" in " ".join(take(content).notes)
    assert stored("published") == [None, None, None, "2023-03-15", "2019-09-06"]
    take(content, date_order="month-first")
    assert stored("published")[0] == "2024-01-02"
    take("text,date\na,01/02/2024\nb,25/02/2024\n", name="other")
    assert stored("published")[-2:] == ["2024-02-01", "2024-02-25"]


def test_unusable_rows_are_counted_and_listed(take, stored, workspace):
    result = take("text,label\nNA,fake\n\u200b ,fake\n\nwell, then,real\n")
    assert stored("body") == ["NA"]
    assert (result.rows, result.added, sum(result.dropped.values())) == (3, 1, 2)
    assert [(row["row"], row["reason"]) for row in list_dropped(workspace).rows] == [
        (3, "no text"),
        (5, "more cells than the header has names"),
    ]


def test_ids_are_the_same_in_any_workspace_and_format(take, stored, tmp_path):
    take('text,label\r\n"a\r\nb",fake\r\nc,real\r\nc,real\r\n')
    records = [{"text": "c", "label": "real"}] * 2 + [{"text": "a\nb", "label": "fake"}]
    (tmp_path / "other.json").write_text(json.dumps(records))
    with Workspace(tmp_path / "other") as other:
        curate.import_rows(other, tmp_path / "other.json", name="news")
        assert set(stored("id", of=other)) == set(stored("id"))
    assert len(set(stored("id"))) == 3


@pytest.mark.parametrize(
    ("pattern", "options", "labels", "unusable"),
    [
        ("banfakenews/*", {"fake": "0"}, (1299, 0, 0), 0),
        ("human-baseline/articles.csv", {"fake": "0"}, (60, 90, 0), 0),
        ("inqilab/*", {"all": A}, (0, 18_638, 0), 26),
        ("multiban/*", {"fake": "1"}, (960, 960, 0), 0),
        ("nabil/*", {}, (1111, 2830, 0), 0),
        ("topics/*.xlsx", {"fake": "1"}, (700, 700, 0), 0),
        ("topics/topics.csv", {}, (0, 0, 9443), 0),
        ("constraint/*", {}, (5100, 5600, 0), 0),
        ("persian/*", {}, (0, 0, 2029), 0),
    ],
)
def test_real_files(real_data, workspace, stored, pattern, options, labels, unusable):
    files = sorted((real_data / "data").glob(pattern))
    result = curate.import_rows(workspace, files, name="real", **options)
    assert (tuple(result.labels.values()), sum(result.dropped.values())) == (labels, unusable)
    assert len(stored("id")) == sum(labels)
    if pattern == "banfakenews/*":
        assert stored("outlet").count("earki.com") == 291


def test_an_import_says_which_languages_it_identified(take):
    content = "text,label\nখবর এক,fake\n123,fake\n,fake\n"
    assert take(content).languages == {"bn": 1, "und": 1}
    assert take(content, lang="bn").languages == {}
