"""Input past a limit is refused, under a cap on its memory and processor time."""

import gzip
import zipfile

import pytest
import xlsxwriter

from curate.schemas import limits
from tests.system.forked import cap, run

MEGABYTE = 2**20


def gzipped(start, repeated):
    """Four gigabytes, in four megabytes."""
    member = gzip.compress(repeated * (4 * MEGABYTE // len(repeated)))
    return lambda path: path.write_bytes(gzip.compress(start) + member * 1000)


def text(make):
    return lambda path: path.write_text(make())


def stray_cell(path):
    with xlsxwriter.Workbook(path) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_column("A1", ["text", "news"])
        sheet.write("XFD1048576", "stray")


def repeated_string(path):
    with xlsxwriter.Workbook(path) as workbook:
        workbook.add_worksheet().write_column("A1", ["text", *["a" * 32_000] * 40_000])


def padded_workbook(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("xl/pad.xml", "w") as part:
        for _ in range(limits.ALWAYS_DECOMPRESSED // MEGABYTE + 1):
            part.write(b" " * MEGABYTE)


PAST_A_LIMIT = {
    "field.csv": (text(lambda: "text\n" + "a" * (limits.LONGEST_FIELD + 1)), "row 2 has a cell longer"),
    "field.jsonl": (text(lambda: f'{{"text": "{"a" * (limits.LONGEST_FIELD + 1)}"}}'), "a cell longer"),
    "endless.jsonl": (text(lambda: '{"text": "' + "a" * (limits.LONGEST_ROW + 1)), "value longer"),
    "wide.csv": (text(lambda: "text" + ",a" * 2_000_000), "16,384 columns"),
    "rows.csv.gz": (gzipped(b"text\n", b"a\n"), "500 times its size"),
    "line.json.gz": (gzipped(b'{"text": "', b"a"), "500 times its size"),
    "deep.json": (text(lambda: "[" * 5_000_000), "100 levels"),
    "deep.jsonl": (text(lambda: f'{{"text": "a", "b": {"[" * 101}{"]" * 101}}}'), "100 levels"),
    "stray.xlsx": (stray_cell, "stray cells"),
    "strings.xlsx": (repeated_string, "decompresses to more"),
    "padded.xlsx": (padded_workbook, "500 times its size"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(tmp_path, name):
    make, cause = PAST_A_LIMIT[name]
    make(tmp_path / name)
    assert cause in run(tmp_path, "import", name, "--as", "news", before=cap, expect=2).output
    assert [file.name for file in tmp_path.iterdir()] == [name]
    (tmp_path / name).unlink()
