"""A workspace of each released format version opens whole. `formats/N.zip` is never changed."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from curate.annotation.agreement.rounds import round_agreement
from curate.baselines.prediction import predict_text
from curate.crawlers.crawl import replay
from curate.reports.status import status
from curate.store.migrate import FORMAT_VERSION
from curate.store.reading import read_articles
from curate.store.runs import read_results
from curate.store.splits import read_split
from curate.store.workspace import DATABASE_FILE, Workspace

FORMATS = Path(__file__).with_name("formats")


def tables(db):
    names = [name for (name,) in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
    return {name: [column[1:3] for column in db.execute(f"PRAGMA table_info({name})")] for name in names}


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def stored(request, tmp_path):
    """The demo's workspace with an import, and what its own release said about it."""
    shutil.unpack_archive(FORMATS / f"{request.param}.zip", tmp_path / "old")
    with closing(sqlite3.connect(tmp_path / "old" / DATABASE_FILE)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (request.param,)
    with Workspace(tmp_path / "old") as workspace:
        yield workspace


def said(workspace, name):
    return json.loads((workspace.root / f"said/{name}.json").read_text("utf-8"))


def test_it_has_the_tables_of_a_new_workspace(stored, workspace):
    assert tables(stored.db) == tables(workspace.db)
    others = "SELECT name, sql FROM sqlite_schema WHERE type != 'table'"
    assert dict(stored.db.execute(others)) == dict(workspace.db.execute(others))


def test_rows_answers_splits_and_runs_are_whole(stored):
    columns = ["id", "headline", "body", "label"]
    assert read_articles(stored, columns).to_dict("records") == [
        {column: row[column] for column in columns} for row in said(stored, "articles")
    ]
    assert status(stored).bases == said(stored, "status")["bases"]
    kappa = said(stored, "agreement")["fleiss_kappa"]["value"]
    assert round_agreement(stored, "recorded").fleiss_kappa.value == pytest.approx(kappa)
    [result, *_] = said(stored, "evaluate")["results"]
    assert len(read_split(stored, "default", "test")) == result["n"]
    assert read_results(stored)[0].macro_f1 == result["macro_f1"]


def test_its_model_predicts_as_it_did(stored):
    assert predict_text(stored, "গোপন চিপ পাওয়া গেছে").probabilities == pytest.approx(
        said(stored, "predict")["probabilities"], abs=1e-4
    )


def test_its_archive_gives_the_same_rows_without_the_sites_template(stored):
    """Format 1 kept the line that closes every article of the demo's newspaper."""
    closing = "\nএই লেখাটি একটি নমুনা। এর সব তথ্য কাল্পনিক, কোনো বাস্তব ঘটনা বা ব্যক্তির সঙ্গে এর সম্পর্ক নেই।"
    expected = read_articles(stored)
    is_news = expected["source"] == "demo-newspaper"
    expected.loc[is_news, "body"] = expected.loc[is_news, "body"].str.removesuffix(closing)
    for _ in range(2):
        replay(stored)
        assert read_articles(stored).equals(expected)
