import json
import shlex
from datetime import date
from itertools import product

import pandas as pd
import pytest

import curate
from curate.curation.transfer.exporting import export_articles
from curate.schemas.articles import Article, Decision, Lineage
from curate.schemas.errors import UsageError
from curate.schemas.filters import RowFilter
from curate.store.articles import add_articles
from curate.store.decisions import record_decisions
from curate.store.history import read_history
from curate.store.workspace import Workspace
from curate.tables.reader import read_table
from tests.system.forked import run

FAKE = {"given_label": "fake", "given_basis": "verdict"}
PRESUMED = {"given_label": "authentic", "given_basis": "presumed"}
ARTICLES = [
    Article(id="a", source="check", kind="claim", headline="=চাঁদ, চাল", rating="মিথ্যা", lang="bn", **FAKE),
    Article(id="b", source="paper", body="ক\r\nখ " * 9000, published=date(2024, 2, 1), lang="bn", **PRESUMED),
    Article(id="c", source="paper", headline="NA", lang="en", extra={"text": "x", "ID": 7, "tags": ["t"]}),
    Article(
        id="d", source="fa", headline="ماه", lang="fa", lineage=Lineage(parent_id="a", method="translate")
    ),
    Article(
        id="e", source="more", kind="copy", body="copy", lineage=Lineage(parent_id="a", method="replace")
    ),
    Article(id="f", source="paper", body="gone", dropped="not news"),
]
KEPT = (
    *("id", "source", "parent_id", "headline", "body", "label", "basis", "kind", "rating", "published"),
    *("lang", "outlet", "method"),
)


@pytest.mark.parametrize("ending", ["csv", "tsv.gz", "xlsx", "json", "jsonl", "parquet"])
def test_an_export_imports_back(workspace, stored, tmp_path, ending):
    add_articles(workspace, ARTICLES)
    result = export_articles(workspace, path := tmp_path / f"all.{ending}")
    assert result.rows == 4
    assert bool(result.notes) == (ending in ("csv", "tsv.gz", "xlsx"))
    assert read_table(path).iloc[2][["text", "original_ID", "tags"]].tolist() == ["x", "7", '["t"]']
    with Workspace(tmp_path / "other") as other:
        assert curate.import_rows(other, path, name="back").notes == []
        assert stored(*KEPT, of=other) == stored(*KEPT)[:4]
        assert json.loads(stored("extra", of=other)[2]) == {"text": "x", "ID": "7", "tags": '["t"]'}
    assert curate.import_rows(workspace, path, name="back").unchanged == 4


def edited(path, **columns):
    """Change cells by row number, and save as Excel does: few quotes, and its own line ends and dates."""
    rows = pd.read_csv(path, dtype=str, keep_default_na=False).replace("2024-02-01", "2/1/2024")
    for column, cells in columns.items():
        for number, cell in cells.items():
            rows.loc[number, column] = cell
    rows.replace("007", "7").to_csv(path, index=False, encoding="utf-8-sig", lineterminator="\r\n")


def test_two_corrected_cells_correct_two_rows(workspace, take, stored, tmp_path):
    take("text,label,date,code\n-a b,fake,2024-02-01,007\nb,fake,,\nc,real,,\nd,real,,\n")
    ids = stored("id")
    export_articles(workspace, path := tmp_path / "all.csv")
    curate.edit(workspace, ids[3], label="fake")
    edited(path, label={1: "Authentic"}, body={2: "quite another text", 4: "new"})
    results = [curate.import_rows(workspace, path, name="news") for _ in range(2)]
    assert [(each.added, each.updated, each.unchanged) for each in results] == [(1, 2, 2), (0, 0, 5)]
    assert "older value" in results[0].notes[-1]
    assert stored("body", "label") == [
        *(("-a b", "fake"), ("b", "authentic"), ("quite another text", "authentic")),
        *(("d", "fake"), ("new", None)),
    ]
    assert stored("id")[:4] == ids and not read_history(workspace, ids[:1])
    edited(path, label={1: "fake"})
    assert curate.import_rows(workspace, path, name="news").updated == 1


@pytest.mark.parametrize(
    ("before", "after", "is_corrected"),
    [
        *(("1,000", "1000", False), ("50%", "50.00%", False), ("50%", "0.5", False), ("$5", "5", False)),
        *(("(12)", "-12", False), ("15:30", "03:30:00 PM", False), ("3/4", "2027-03-04", False)),
        *(("true", "TRUE", False), ("1.50", "1,5", False), ("'=x", "=x", False)),
        *(("'=x", "'''=x", False), ("a\x0bb", "ab", False)),
        pytest.param("long " * 8000, ("long " * 8000)[:32_767], False, id="cut"),
        *(("1234567890", "1234567891", True), ("50%", "50", True), ("15:30", "03:30:00 AM", True)),
        *(("1,5", "15", True), ("2024-01-02", "2024-02-01", True), ("1/2/2024", "2/1/2024", True)),
        ("Vote on 5 May 2024", "Poll on 5 May 2024", True),
    ],
)
def test_what_a_spreadsheet_respells_or_cuts_is_no_correction(
    workspace, stored, tmp_path, before, after, is_corrected
):
    add_articles(workspace, [Article(id="a", source="s", body=before, extra={"note": before})])
    export_articles(workspace, path := tmp_path / "all.csv")
    edited(path, body={0: after}, note={0: after})
    curate.import_rows(workspace, path, name="s")
    [(body, extra)] = stored("body", "extra")
    assert body == json.loads(extra)["note"] == (after if is_corrected else before)


def test_a_workbook_saved_as_csv_has_its_long_cells_joined(workspace, tmp_path):
    add_articles(workspace, [Article(id="a", source="s", body="long " * 8000)])
    export_articles(workspace, tmp_path / "all.xlsx")
    pd.read_excel(tmp_path / "all.xlsx", engine="openpyxl").to_csv(path := tmp_path / "all.csv", index=False)
    assert read_table(path)["body"].tolist() == ["long " * 8000]


def test_an_export_with_fewer_rows_and_columns_corrects_too(workspace, take, stored):
    take("text,label\na,fake\nb,fake\nc,fake\n")
    rows = [{"id": each, "body": text} for each, text in zip(stored("id"), "xb", strict=False)]
    curate.import_rows(workspace, rows, name="news")
    assert stored("body", "label") == [("x", "fake"), ("b", "fake"), ("c", "fake")]
    curate.import_rows(workspace, rows, name="news", replace=True)
    assert stored("body") == ["x", "b"]
    with pytest.raises(UsageError, match="same id"):
        curate.import_rows(workspace, rows * 2, name="news")


def test_an_id_that_excel_rounded_still_finds_its_row(workspace, stored, tmp_path):
    add_articles(workspace, [Article(id="12345678901234567890", source="s", body="a")])
    export_articles(workspace, path := tmp_path / "all.csv")
    edited(path, id={0: "1.23457E+19"}, body={0: "b"})
    curate.import_rows(workspace, path, name="s")
    assert stored("id", "body") == [("12345678901234567890", "b")]


def test_what_people_decided_or_dispute_stays_so_elsewhere(workspace, stored, tmp_path):
    cases = list(product([{}, FAKE, PRESUMED], ["annotators", "adjudicated"], ["fake", "authentic", None]))
    for number, (given, basis, value) in enumerate(cases):
        add_articles(workspace, [Article(id=f"row{number}", source="s", body=f"text {number}", **given)])
        record_decisions(workspace, [Decision(article_id=f"row{number}", basis=basis, value=value)])
    export_articles(workspace, path := tmp_path / "all.xlsx")
    columns = ("id", "source", "label", "basis", "conflict", "stage")
    with Workspace(tmp_path / "other") as other:
        assert [curate.import_rows(other, path, name="theirs").unchanged for _ in range(2)] == [0, len(cases)]
        assert stored(*columns, of=other) == stored(*columns)
        assert curate.withdraw(other, "theirs").withdrawn == len(cases)


def test_an_export_takes_the_row_filter(workspace, take, tmp_path):
    take("text,label\na,fake\nb,real\n")
    export_articles(workspace, tmp_path / "fakes.csv", RowFilter(label=["fake"]))
    assert read_table(tmp_path / "fakes.csv")["body"].tolist() == ["a"]


def test_an_export_needs_rows_and_spares_an_imported_file(workspace, take, tmp_path):
    with pytest.raises(UsageError, match="no articles"):
        export_articles(workspace, tmp_path / "all.csv")
    take("text\na\n")
    with pytest.raises(UsageError, match="was imported from"):
        export_articles(workspace, tmp_path / "news.csv")


def test_the_commands(tmp_path):
    def printed(line, expect=0):
        return run(tmp_path, *shlex.split(line), expect=expect).output

    (tmp_path / "খবর ১.csv").write_text("text,label\nখবর,0\nb,1\n,1\n", "utf-8")
    assert "--fake" in printed("import 'খবর ১.csv' --as news", expect=2)
    imported = printed("import 'খবর ১.csv' --as news --fake 0 --split test")
    assert "Language: Bengali (1)" in imported
    assert "2 new (1 fake, 1 authentic)" in imported and "curate dropped news" in imported
    assert "খবর ১.csv, row 4" in printed("dropped news -o dropped.csv")
    assert read_table(tmp_path / "dropped.csv")["reason"].tolist() == ["no text"]
    assert json.loads(printed("export all.xlsx --json"))["rows"] == 2
    assert "for a release" in printed("export bare.csv --without-text", expect=2)
    assert "no splits named 'v2'" in printed("export release --splits v2", expect=2)
    assert json.loads(printed("withdraw news --json"))["withdrawn"] == 3
