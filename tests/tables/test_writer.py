import codecs
import csv

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curate.schemas.errors import UsageError
from curate.tables.reader import read_table
from curate.tables.workbooks import FormLayout
from curate.tables.writer import write_table

ENDINGS = ["csv", "tsv.gz", "xlsx", "json", "jsonl", "parquet"]
FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "{=1}"]
PIECES = [*"aক😀 \t\r\n\"',=-\x01\u2028&", "_x0041_", "<r>", "</r>", "NA"]


@pytest.mark.parametrize("ending", ENDINGS)
@settings(max_examples=30)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=5).map("".join), min_size=1, max_size=20))
def test_what_is_written_reads_back(tmp_path_factory, ending, texts):
    path = tmp_path_factory.getbasetemp() / f"back.{ending}"
    frame = pd.DataFrame({"id": range(len(texts)), "text": texts})
    assert write_table([frame[:1], frame[1:]], path) == len(texts)
    assert read_table(path)["text"].tolist() == texts


def test_a_csv_opens_readably_in_excel_and_runs_nothing(tmp_path):
    write_table(pd.DataFrame({"=name": [*FORMULAS[:-1], "খবর", "-1"]}), path := tmp_path / "a.csv")
    assert path.read_bytes().startswith(codecs.BOM_UTF8)
    with path.open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for (cell,) in csv.reader(file)]
    assert cells == ["'=name", *(f"'{formula}" for formula in FORMULAS[:-1]), "খবর", "-1"]


def test_empty_parts_of_a_frame_add_nothing_to_a_csv(tmp_path):
    frame = pd.DataFrame({"id": ["a"], "text": ["b"]})
    write_table([frame[:0], pd.concat([frame[:0], frame]), frame[:0]], tmp_path / "a.csv")
    is_clean = (tmp_path / "a.csv").read_bytes() == codecs.BOM_UTF8 + b'id,text\n"a","b"\n'
    assert is_clean


def test_a_workbook_holds_text_as_text(tmp_path):
    texts = [*FORMULAS, "007", "https://example.org/", "<r>a & b</r>"]
    write_table(pd.DataFrame({"text": texts, "share": 0.5}), tmp_path / "a.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "a.xlsx").active.iter_rows(min_row=2))
    assert [(text.value, text.data_type, share.value) for text, share in rows] == [
        (text, "s", 0.5) for text in texts
    ]


@pytest.mark.parametrize("text", ["কখ গ" * 20_000, "😀" * 20_000], ids=["letters", "emoji"])
def test_a_cell_too_long_for_excel_goes_on_in_further_columns(tmp_path, text):
    write_table(pd.DataFrame({"body": ["short", text], "label": "fake"}), tmp_path / "a.xlsx")
    header, _, long = openpyxl.load_workbook(tmp_path / "a.xlsx").active.values
    assert header[:2] == ("body", "body (continued 2)")
    assert all(len(cell.encode("utf-16-le")) <= 2 * 32_767 for cell in long)
    assert read_table(tmp_path / "a.xlsx").to_numpy().tolist() == [["short", "fake"], [text, "fake"]]


def test_a_workbook_to_fill_in_has_choices_and_notes(tmp_path):
    frame = pd.DataFrame({"text": ["خبر"], "answer": [""]})
    form = FormLayout(choices={"answer": ["a, b", "=c"]}, right_to_left=True, notes="Hi")
    write_table(frame, tmp_path / "a.xlsx", form)
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    (rule,) = book.active.data_validations.dataValidation
    assert (str(rule.sqref), rule.formula1) == ("B2", "Choices!$A$1:$B$1")
    assert list(book["Choices"].values) == [("a, b", "=c")]
    assert book.active.sheet_view.rightToLeft and book["Notes"]["A1"].value == "Hi"
    assert read_table(tmp_path / "a.xlsx").to_numpy().tolist() == [["خبر", ""]]


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_failed_write_leaves_the_old_file(tmp_path, ending):
    def batches():
        yield pd.DataFrame({"a": ["new"]})
        raise KeyboardInterrupt

    (path := tmp_path / f"a.{ending}").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_table(batches(), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_an_unknown_ending_is_refused(tmp_path):
    with pytest.raises(UsageError, match="End the name in"):
        write_table(pd.DataFrame({"a": [1]}), tmp_path / "a.xls")
