import csv
import gzip
import io
import json
import zipfile
from datetime import datetime
from itertools import product

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curate.schemas.errors import UsageError
from curate.tables import header, json_rows
from curate.tables.columns import find_column, named_column
from curate.tables.reader import iter_batches, iter_table, read_table

HEADER = ["id", "text", "label"]
ROWS = [["1", 'খবর, "নতুন"; এক', "fake"], ["2", "NA", "real"], ["007", "two\nlines | پل", ""]]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def delimited(rows, separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows(rows)
    return text.getvalue()


@pytest.fixture
def read(tmp_path):
    def saved_and_read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        table = read_table(tmp_path / name, **options)
        return [list(table.columns), *table.to_numpy().tolist()]

    return saved_and_read


def workbook(*merged, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(content := io.BytesIO())
    return content.getvalue()


def open_document(rows, merged=None):
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")
    )
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    cells = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows)
    spanned = cell.replace(" ", ' table:number-rows-spanned="2" ', 1)
    cells = cells.replace(cell.format(merged), spanned.format(merged))
    sheet = f'<office:spreadsheet><table:table table:name="a">{cells}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f"<office:document {spaces}>{sheet}</office:document>")
    return content.getvalue()


CLEAN = delimited([HEADER, *ROWS])
SAVED_FORMS = {
    "clean.csv": CLEAN,
    "marked.csv": CLEAN.encode("utf-8-sig"),
    "excel unicode.txt": delimited([HEADER, *ROWS], "\t").encode("utf-16"),
    "big-endian.csv": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "semicolons.CSV": delimited([HEADER, *ROWS], ";"),
    "declared.csv": "sep=|\n" + delimited([HEADER, *ROWS], "|"),
    "zipped.tsv.gz": gzip.compress(delimited([HEADER, *ROWS], "\t").encode(), mtime=0),
    "titled.csv": "News, rumours, and more\nSource,a survey\n\n" + CLEAN,
    "titled semicolons.csv": delimited([["News, 2024", "", ""], HEADER, *ROWS], ";"),
    "blank rows.csv": delimited([[], HEADER, ["---"] * 3, ROWS[0], ["", " ", ""], *ROWS[1:], [], []]),
    "joined.csv": delimited([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "total.csv": CLEAN + "Total,3,\n",
    "trailing separator.csv": delimited([[*row, ""] for row in (HEADER, *ROWS)]),
    "spaced header.csv": delimited([["id ", " text", "label"], *ROWS]),
    "spaced.csv": 'id, text, label\n1, "খবর, ""নতুন""; এক", fake\n2, NA, real\n007, "two\nlines | پل" ,\n',
    "list.json": json.dumps(RECORDS, indent=1),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
    "columns.json": pd.DataFrame(RECORDS).to_json(),
    "split.json": pd.DataFrame(RECORDS).to_json(orient="split"),
    "lists.json": json.dumps(pd.DataFrame(RECORDS).to_dict("list")),
    "lines.json": "\n\n".join(map(json.dumps, RECORDS)),
    "lines.jsonl": "\n".join(map(json.dumps, RECORDS)).replace('""}', "NaN}").encode("utf-16"),
    "indexed.parquet": pd.DataFrame(RECORDS, index=[5, 3, 9]).to_parquet(),
    "zipped.parquet.gz": gzip.compress(pd.DataFrame(RECORDS).to_parquet()),
    "two header rows.csv": delimited([["id", "Annotated", ""], ["", "text", "label"], *ROWS]),
    "nested.json": json.dumps({"status": "ok", "response": {"found": 3, "docs": RECORDS}}),
    "sheet.ods": open_document([HEADER, *ROWS]),
    "titled.xlsx": workbook(notes=[["About"], ["Read me"]], rows=[["A title"], [], HEADER, [], *ROWS]),
}


@pytest.mark.parametrize("name", SAVED_FORMS)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, name):
    assert read(name, SAVED_FORMS[name]) == [HEADER, *ROWS]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "text\ncafé\n".encode("latin-1"), "not UTF-8.*--encoding"),
        ("a.csv", "text,label\na,b\n".encode("utf-16-le"), "not UTF-8"),
        ("a.csv", "\n\n", "empty"),
        ("a.csv", 'id,text\n1,fine\n2,"cut sho', "row 3 has a quotation mark"),
        ("a.csv", "text,label\none,fake\nwell, then,fake\n", "row 3 has more cells"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-20], "cut short"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:12] + b"\xff" * 60, "damaged"),
        ("a.csv.gz", CLEAN, "damaged"),
        ("a.jsonl", '{"text": "a"}\n{"text": oops}\n{"text": "and so on"}\n', "line 2 is not valid JSON"),
        ("a.json", '[{"text": "a"},', "not valid JSON"),
        ("a.json", "[1]", "row 1 is not an object"),
        ("a.json", '{"train": [{"a": 1}], "test": [{"a": 2}]}', "several tables"),
        ("a.xlsx", b"no workbook", "not a readable workbook"),
        ("a.xlsx", workbook(a=[HEADER, *ROWS], b=[HEADER, *ROWS]), "'a', 'b'. Choose one with --sheet"),
        ("a.parquet", b"no parquet", "not a readable Parquet"),
        ("a.docx", b"", "Use .csv"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(read, name, content, cause):
    with pytest.raises(UsageError, match=cause):
        read(name, content)


def test_a_field_of_140000_characters_is_read(read):
    assert read("a.csv", f"text,label\n{'ক' * 140_000},fake\n")[1] == ["ক" * 140_000, "fake"]


def test_commas_in_a_file_of_one_column_are_text(read):
    assert read("a.csv", "text\nWell, yes\nNo, never\n") == [["text"], ["Well, yes"], ["No, never"]]


@pytest.mark.parametrize("separator", ["\t", ","])
@pytest.mark.parametrize(
    "texts",
    [
        ['"Big news today', "A plain row", 'A television of 55"'],
        ['"Miracle cure" found in garlic', '"One" and "two"', "last"],
        ['"Never closed', "A plain row", "last"],
        ['"No" he said', '"Never closed', "last"],
    ],
)
def test_quotation_marks_that_nobody_doubled_are_text(read, separator, texts):
    rows = [["text", "label"], *([text, "fake"] for text in texts)]
    assert read("a.txt", "".join(separator.join(row) + "\n" for row in rows)) == rows


@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
def test_lines_that_quotation_marks_may_have_joined_are_named(read, caplog, name):
    read(name, 'text\n"One line"\nLast\n')
    read(name, 'id,text,label\n1,"Yes, it cures all that ails you\nas we have long known, and more",fake\n')
    assert not caplog.text
    assert len(read(name, 'text\nFirst\n"Miracle cure\nSecond\nA screen of 55"\nLast\n')) == 4
    assert "read as one text: row 3." in caplog.text


def test_joined_lines_are_named_though_one_of_them_lacks_a_cell(read, caplog):
    read("a.tsv", 'text\tlabel\n"A story\nof two lines"\tfake\n')
    assert not caplog.text
    read("a.tsv", 'text\tlabel\n"Miracle cure\tfake\nNo label\nA screen of 55"\treal\nLast\tfake\n')
    assert "read as one text: row 2." in caplog.text


def test_only_curates_own_apostrophes_are_taken_off(read):
    rows = [["text", "label"], ["'-5 degrees", "fake"], ["'@home', he said", "real"]]
    for quoting, encoding in product([csv.QUOTE_MINIMAL, csv.QUOTE_ALL], ["utf-8", "utf-8-sig"]):
        assert read("a.csv", delimited(rows, quoting=quoting).encode(encoding)) == rows


def test_an_encoding_is_used_when_it_is_named(read):
    assert read("a.csv", "text\nپل چوب\n".encode("cp1256"), encoding="windows-1256")[1] == ["پل چوب"]
    with pytest.raises(UsageError, match="is UTF-8 text"):
        read("a.csv", "text\nپل چوب\n", encoding="windows-1256")
    with pytest.raises(UsageError, match="not an encoding"):
        read("a.csv", "text\na\n", encoding="persian")


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx", "a.json"])
def test_a_table_with_no_header_keeps_its_first_row(tmp_path, name):
    saved = {"a.csv": delimited(ROWS), "a.tsv": delimited(ROWS, "\t"), "a.json": json.dumps(ROWS)}
    content = saved.get(name, "").encode() or workbook(a=ROWS)
    (tmp_path / name).write_bytes(content)
    [batch] = iter_batches(tmp_path / name, header=False)
    assert (batch.columns, batch.rows) == (["1", "2", "3"], ROWS)


def test_a_header_of_two_merged_rows_is_one_header(read):
    rows = [["No", "Article", None, "Label"], [None, "Title", "Text"], [1, "a", "b", "fake"]]
    content = workbook("A1:A2", "B1:C1", "D1:D2", a=rows)
    assert read("a.xlsx", content) == [["No", "Title", "Text", "Label"], ["1", "a", "b", "fake"]]


def test_rows_that_only_resemble_a_header_or_a_rule_are_kept(read):
    for rows in (
        [["A", "B", "C"], ["A", "B", "C"], ["-", "-", "-"]],
        [["r1", "r2", "r3"], ["title", "text", "text"], ["title", "body", "text"]],
    ):
        assert read("a.csv", delimited(rows)) == rows


def test_workbook_cells_become_the_text_that_they_show(read):
    content = workbook(a=[["x"], ["y"]], b=[["n", "day", "share"], [1.0, datetime(2024, 3, 5), 0.25]])
    assert read("a.xlsx", content, sheet="B")[1] == ["1", "2024-03-05", "0.25"]


def test_a_cell_merged_down_a_column_belongs_to_each_row(read):
    content = workbook(
        "C3:C4", a=[[], [None, "text", "label"], [None, "a", "fake"], [None, "b"], [None, "c"]]
    )
    assert read("a.xlsx", content)[1:] == [["a", "fake"], ["b", "fake"], ["c", ""]]
    content = open_document([["text", "label"], ["a", "fake"], ["b"], ["c"]], merged="fake")
    assert read("a.ods", content)[1:] == [["a", "fake"], ["b", "fake"], ["c", ""]]


def test_rows_are_numbered_as_a_spreadsheet_shows_them(tmp_path):
    rows = [[], ["A title"], HEADER, ROWS[2], [], ROWS[0]]
    (tmp_path / "a.csv").write_text(delimited(rows), "utf-8", newline="")
    (tmp_path / "a.xlsx").write_bytes(workbook(a=rows))
    assert [list(read_table(tmp_path / name).index) for name in ("a.csv", "a.xlsx")] == [[4, 6]] * 2


def test_json_streams_across_chunks_and_takes_late_keys(tmp_path, monkeypatch):
    monkeypatch.setattr(json_rows, "CHUNK", 7)
    monkeypatch.setattr(header, "BATCH_ROWS", 2)
    records = [{"text": "খবর \ud83d"}, {"text": 1.5}, {"text": None, "label": True, "tags": ["a"]}]
    (tmp_path / "a.json").write_text(json.dumps(records))
    assert [len(batch) for batch in iter_table(tmp_path / "a.json")] == [2, 1]
    assert read_table(tmp_path / "a.json").to_numpy().tolist() == [
        ["খবর \ufffd", "", ""],
        ["1.5", "", ""],
        ["", "True", '["a"]'],
    ]


def test_columns_are_found_in_any_case_or_spacing():
    assert find_column(["Publish Date", "F-type"], "date", "publish_date") == "Publish Date"
    with pytest.raises(UsageError, match="two columns"):
        find_column(["label", "label (2)"], "label")
    with pytest.raises(UsageError, match="no column 'body' for --text"):
        named_column(["a"], "body", "--text")


@given(
    texts=st.lists(st.text("aক \t\n\r,;|\"'", max_size=12).map("x{}".format), min_size=1, max_size=5),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    title=st.sampled_from([[], [["A title"], []]]),
)
def test_any_cells_survive_any_dialect(tmp_path_factory, texts, separator, encoding, quoting, title):
    rows = [[str(number), text, "fake"] for number, text in enumerate(texts)]
    path = tmp_path_factory.getbasetemp() / "dialect.csv"
    path.write_bytes(delimited([*title, HEADER, *rows], separator, quoting=quoting).encode(encoding))
    assert read_table(path).to_numpy().tolist() == rows


@given(st.text('ab1 \n\r\t,;"{}[]:\\\0', max_size=30), st.sampled_from(["csv", "tsv", "json", "jsonl"]))
def test_any_content_gives_a_table_or_a_message(tmp_path_factory, content, ending):
    path = tmp_path_factory.getbasetemp() / f"noise.{ending}"
    path.write_bytes(content.encode())
    try:
        assert all(isinstance(cell, str) for cell in read_table(path).to_numpy().flat)
    except UsageError as error:
        assert str(path) in str(error)
