import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from openpyxl import load_workbook

from curate.annotation.closing import close_rounds
from curate.annotation.disputes import questions_for_the_lead
from curate.annotation.forms import LABEL_FORM
from curate.annotation.importing import import_answers
from curate.annotation.judgments import read_judgments
from curate.schemas.annotation import ImportRequest
from curate.schemas.articles import Article
from curate.schemas.errors import UsageError
from curate.store.articles import add_articles
from curate.store.judgments import answer_history, read_incidents
from curate.store.rounds import read_rounds
from curate.store.workspace import Workspace
from tests.annotation.annotator import result_of
from tests.annotation.corpus import add_rows, contents, fill, rows_by_id, start


@pytest.fixture
def rows(workspace):
    articles = [
        Article(
            id=f"id{number}",
            source="set",
            headline=f"নদীর ওপর নতুন সেতু, খবর নম্বর {number}",
            body=f"লেখা {number}",
            url=f"https://example.org/{number}",
            extra={"row": str(number - 1), "articleID": str(number), "part": str(1 + number % 2)},
        )
        for number in (1, 2, 3)
    ]
    add_articles(workspace, articles)
    return articles


def imported(workspace, text, name="answers.csv", **request):
    (workspace.root / name).write_text(text, encoding="utf-8")
    return import_answers(workspace, [workspace.root / name], ImportRequest(**request))


def answers(workspace, round_name="answers"):
    return read_judgments(workspace, round_name)[["item", "worker", "label"]].to_numpy().tolist()


@pytest.mark.parametrize(
    ("text", "request_"),
    [
        ("item,worker,label\nid1,a,fake\nid3,a,authentic\n", {}),
        ("Answers\n\nITEM;Annotator;Label\nid1;a; FAKE\n\nid3;A;Real\n", {}),
        ("id,a,b\nid1,fake,\nid2,,skip\nid3,authentic,\n", {"annotators": ["a", "b"]}),
        ("item,worker,label\nhttps://example.org/1,a,fake\nhttps://example.org/3,a,authentic\n", {}),
        ("coder,id1,id2,id3\na,fake,,real\n", {}),
        ("item,worker,label\n১,a,0\n৩,a,1\n", {"fake": "0"}),
        ("কী,কে,রায়\nid1,a,fake\nid3,a,authentic\n", {"item": "কী", "worker": "কে", "label": "রায়"}),
        ("item,worker,label\n1.0,a,Fake.\n3.0,a,authentic\n", {}),
        ("item,worker,label\n0,a,fake\n2,a,authentic\n", {"id_column": "ROW"}),
        ('item,worker,label\n"নদীর ওপর নতুন সেতু, খবর নম্বর 1",a,fake\nলেখা 3,a,authentic\n', {}),
    ],
)
def test_any_table_of_answers(workspace, rows, text, request_):
    imported(workspace, text, **request_)
    assert answers(workspace) == [["id1", "a", "fake"], ["id3", "a", "authentic"]]
    before = contents(workspace)
    assert imported(workspace, text, **request_).new == 0 and contents(workspace) == before


@pytest.mark.parametrize(
    ("text", "request_", "message"),
    [
        ("item,worker,label\nid1,a,0\nid2,a,1\n", {}, "--fake"),
        ("item,worker,label\nid1,a,0\nid2,a,1\n", {"fake": "2"}, "needs two labels"),
        ("item,worker,label\nid1,a,fake\nid9,a,fake\n", {}, "item 'id9': no stored row"),
        ("item,worker,label\n1,a,fake\n2,a,fake\n", {}, "could refer to .*--id-column"),
        ("item,worker,label\nid1,a,fake\nid2,a,maybe\n", {}, "'maybe' is not an answer"),
        (",fake,authentic\nfake,2,0\nauthentic,0,1\n", {}, "without saying whose"),
        ("id,annotator,annotation_id,lead_time,label\n1,4,33,2.5,fake\n", {}, "flat Label Studio export"),
        ("ticket,answer\nt00,fake\n", {}, "row 2: 't00' is no ticket"),
        ("ticket,answer\nt00,\n", {}, "no answer is filled in"),
    ],
)
def test_a_file_that_is_wrong_or_ambiguous_changes_nothing(workspace, rows, text, request_, message):
    before = contents(workspace)
    with pytest.raises(UsageError, match=message):
        imported(workspace, text, **request_)
    assert contents(workspace) == before


def test_a_corrected_answer_opens_the_round_again_and_the_earlier_one_is_kept(workspace, rows):
    imported(workspace, "item,worker,label,reason\nid1,a,fake,Satire or a joke\n")
    close_rounds(workspace)
    assert imported(workspace, "item,worker,label,reason\nid1,a,authentic,my own words\n").changed == 1
    close_rounds(workspace)
    assert rows_by_id(workspace).loc["id1", "label"] == "authentic"
    history = [(judgment.label, judgment.reason) for judgment in answer_history(workspace, "id1")]
    assert history == [("fake", "satire or a joke"), ("authentic", "my own words")]


def test_a_table_answers_the_open_round_that_asked_for_it(workspace, rows):
    start(workspace, "a")
    collected = imported(workspace, "item,worker,label\nid1,a,fake\n")
    assert (collected.rounds, collected.waiting) == (["round-1"], 2)


def test_a_workbook_comes_back_from_a_spreadsheet_program(workspace):
    add_rows(workspace, "blog", 3)
    (access,) = start(workspace, "a").annotators
    book = load_workbook(access.sheet)
    sheet = book.worksheets[0]
    assert len(sheet.data_validations.dataValidation) == 2
    sheet["B2"], sheet["C2"] = "Fake", "fake: satire or a joke"
    sheet["B3"], sheet["C3"] = "authentic", "fake: satire or a joke"
    book.save(access.sheet)
    collected = import_answers(workspace, [access.sheet])
    assert (collected.new, collected.waiting) == (2, 1) and "do not fit" in collected.notes[0]
    reasons = read_judgments(workspace, "round-1").set_index("label")["reason"].fillna("")
    assert reasons.to_dict() == {"fake": "satire or a joke", "authentic": ""}
    with pytest.raises(UsageError, match=r"row 2: 'fak' is not an answer"):
        fill(workspace, access, lambda shown: "fak")


def annotation(author, *choices, editor=None, **fields):
    result = [{"from_name": f"q{n}", "value": {"choices": [choice]}} for n, choice in enumerate(choices)]
    completed_by = {"id": author, "email": f"annotator-{author}@example.org"}
    return {"completed_by": completed_by, "updated_by": editor or author, "result": result, **fields}


def test_an_export_of_another_project(workspace, rows):
    tasks = [
        {
            "data": {"id": "their-own", "body": rows[0].body},
            "annotations": [
                annotation(1, "fabricated", "Fake", lead_time=12.5),
                annotation(2, "authentic", was_cancelled=True),
                annotation(3, "authentic", editor=1),
            ],
        },
        {"data": {"id": "unanswered", "body": "not stored here"}, "annotations": []},
    ]
    collected = imported(workspace, json.dumps(tasks), "export.json")
    assert "someone else had changed" in collected.notes[0]
    (row,) = read_judgments(workspace, "export").itertuples()
    assert (row.item, row.worker, row.label, row.reason, row.seconds) == (
        "id1",
        "annotator-1@example.org",
        "fake",
        "fabricated",
        12.5,
    )


@pytest.mark.parametrize("name", ["ls-export-sample.json", "ls-export-sample-plain.json"])
def test_real_exports(workspace, real_data, name):
    path = real_data / "label-studio" / name
    tasks = json.loads(path.read_bytes())
    add_articles(
        workspace, [Article(id=str(task["id"]), source="set", body=task["data"]["body"]) for task in tasks]
    )
    import_answers(workspace, [path], ImportRequest(round="real"))
    judgments = read_judgments(workspace, "real")
    assert judgments.groupby("item").size().to_dict() == {"28": 3, "29": 3, "30": 2}
    assert (
        set(judgments.query("item == '28'")["label"]) == {"authentic"} and judgments["reason"].notna().all()
    )


@pytest.mark.parametrize("imports", [[[0], [1]], [[1], [0]], [[1, 0]]])
def test_both_forms_of_one_export_count_each_person_once(workspace, real_data, imports):
    forms = [real_data / "label-studio" / f"ls-export-sample{form}.json" for form in ("", "-plain")]
    results = [import_answers(workspace, [forms[form] for form in together]) for together in imports]
    assert sum(result.new for result in results) == 8
    (closed,) = close_rounds(workspace)
    assert (len(closed.annotators), closed.answers) == (3, 8)


def test_files_imported_one_by_one_are_counted_together(workspace, rows):
    for worker, label in (("a", "fake"), ("b", "fake"), ("c", "authentic")):
        collected = imported(workspace, f"item,worker,label\nid1,{worker},{label}\n", f"{worker}.csv")
    assert "--round a" in collected.notes[0]
    imported(workspace, "item,worker,label\nid1,c,authentic\n", "c again.csv")
    assert close_rounds(workspace)[-1].disputed == 1
    assert rows_by_id(workspace).loc["id1", ["label", "settled"]].tolist() == ["fake", True]
    ((_, question),) = questions_for_the_lead(workspace, LABEL_FORM, "c").items()
    assert question.note.splitlines()[1:] == ["a: fake", "b: fake", "c: authentic"]


def test_an_export_brings_the_texts_that_the_workspace_lacks(tmp_path):
    path = tmp_path / "old project.json"
    tasks = [
        {"data": {"title": "সেতু খুলেছে", "text": "আজ সকালে"}, "annotations": [annotation(1, "Real")]},
        {"data": {"claim": "চাঁদে ধান"}, "annotations": [annotation(1, "fake")]},
    ]
    with Workspace(tmp_path / "new") as workspace:
        for count in (1, 2):
            path.write_text(json.dumps(tasks[:count]))
            assert import_answers(workspace, [path]).notes == [
                "1 texts were new, and are stored as old project."
            ]
        assert import_answers(workspace, [path]).new == 0
        close_rounds(workspace)
        assert sorted(rows_by_id(workspace)[["headline", "body", "label"]].to_numpy().tolist()) == [
            ["চাঁদে ধান", "", "fake"],
            ["সেতু খুলেছে", "আজ সকালে", "authentic"],
        ]


def test_an_old_export_does_not_undo_a_later_answer(workspace, rows):
    start(workspace, "a", n=1)
    (ticket,) = workspace.db.execute("SELECT ticket FROM assignments").fetchone()
    for label, day in (("fake", 1), ("authentic", 2), ("fake", 1)):
        result = result_of(label, wording="half an emoji \ud83d")
        given = {"completed_by": 1, "result": result, "updated_at": f"2026-05-0{day}T10:00:00Z"}
        imported(workspace, json.dumps([{"data": {"id": ticket}, "annotations": [given]}]), "export.json")
    assert read_judgments(workspace, "round-1")["label"].tolist() == ["authentic"]


def test_rounds_of_the_first_format_open_with_their_requests_and_incidents(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "store" / "formats" / "1.zip", tmp_path)
    (database,) = tmp_path.rglob("curate.sqlite")
    request = '{"annotators": ["a"], "sources": ["paper"], "answers_per_item": 1}'
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("UPDATE rounds SET plan = json_set(plan, '$.request', json(?))", [request])
        db.execute(
            "INSERT INTO incidents SELECT seat, seq, ? FROM judgments LIMIT 1",
            ["the answer is none of the choices"],
        )
    with Workspace(database.parent) as workspace:
        first = read_rounds(workspace)[0]
        assert (first.request.source, first.request.answers, first.language) == (["paper"], 1, "en")
        assert [incident.code for incident in read_incidents(workspace, first.name)] == ["not_an_answer"]
