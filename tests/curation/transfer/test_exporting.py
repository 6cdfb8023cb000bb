from datetime import date

import pytest

from curate.curation.transfer.exporting import export_articles
from curate.curation.transfer.importing import import_files
from curate.curation.transfer.options import ImportOptions
from curate.schemas.articles import Article, Lineage
from curate.schemas.errors import UsageError
from curate.store.articles import add_articles
from curate.store.workspace import Workspace
from curate.tables.reader import read_table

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
KEPT = ("headline", "body", "label", "basis", "kind", "rating", "published", "lang", "outlet", "method")


@pytest.mark.parametrize("ending", ["csv", "tsv.gz", "xlsx", "json", "jsonl", "parquet"])
def test_an_export_imports_back(workspace, stored, tmp_path, ending):
    add_articles(workspace, ARTICLES)
    result = export_articles(workspace, path := tmp_path / f"all.{ending}")
    assert result.rows == 4
    assert bool(result.notes) == (ending in ("csv", "tsv.gz", "xlsx"))
    assert read_table(path).iloc[2][["text", "original_ID", "tags"]].tolist() == ["x", "7", '["t"]']
    with Workspace(tmp_path / "other") as other:
        assert import_files(other, [path], ImportOptions(name="back")).notes == []
        assert stored(*KEPT, of=other) == stored(*KEPT)[:4]
        assert stored("parent_id", of=other) == [None, None, None, stored("id", of=other)[0]]


def test_an_export_needs_rows_and_spares_an_imported_file(workspace, take, tmp_path):
    with pytest.raises(UsageError, match="no articles"):
        export_articles(workspace, tmp_path / "all.csv")
    take("text\na\n")
    with pytest.raises(UsageError, match="was imported from"):
        export_articles(workspace, tmp_path / "news.csv")


def test_the_commands(curate, tmp_path):
    (file := tmp_path / "খবর ১.csv").write_text("text,label\nখবর,0\nb,1\n,1\n", "utf-8")
    assert "--fake" in curate("import", file, "--as", "news", expect=2).stderr
    printed = curate("import", file, "--as", "news", "--fake", "0", "--split", "test").stdout
    assert "2 new (1 fake, 1 authentic)" in printed and "curate dropped news" in printed
    assert "খবর ১.csv, row 4" in curate("dropped", "news", "-o", "dropped.csv").stdout
    assert read_table(curate.folder / "dropped.csv")["reason"].tolist() == ["no text"]
    assert curate.json("export", "all.xlsx")["rows"] == 2
    assert "for a release" in curate("export", "bare.csv", "--without-text", expect=2).stderr
    assert "no splits named 'v2'" in curate("export", "release", "--splits", "v2", expect=2).stderr
    assert curate.json("withdraw", "news")["withdrawn"] == 3
