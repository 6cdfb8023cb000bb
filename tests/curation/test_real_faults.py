"""Faults that published data sets are known to have, as dedup, the audit and the splits meet them."""

import re

import pandas as pd
import pytest

from curate.curation.audit.run import audit
from curate.curation.dedup.run import dedup, list_duplicates
from curate.curation.splitting.grouping import default_rules
from curate.store.reading import read_articles
from curate.store.workspace import Workspace
from curate.text.model_text import model_texts
from curate.text.normalise import normalise
from tests.curation.dedup.brute_force import crossing, plain_words
from tests.curation.splitting.built import build, imported


def flagged(workspace, check):
    return read_articles(workspace, ["headline", "body"], ids=[row.id for row in check.rows])


def matched(workspace):
    return set(list_duplicates(workspace)[["id", "match_id"]].stack())


@pytest.fixture
def banfakenews(workspace, real_data):
    return imported(workspace, real_data / "data/banfakenews/LabeledFake-1K.csv", name="fakes", fake="0")


@pytest.fixture(scope="module")
def newspaper(real_data):
    articles = pd.read_csv(real_data / "data/inqilab/articles.csv.gz").dropna().drop_duplicates("body")
    return articles.sample(1300, random_state=0)


def test_banfakenews(banfakenews):
    result = audit(banfakenews)
    assert {"duplicates", "encoding", "few_outlets", "date_formats"} <= {c.name for c in result.findings}
    assert result.check("duplicates").flagged >= 111
    assert "978 bodies" in result.check("encoding").finding
    assert result.check("few_outlets").flagged == 1114
    assert re.search(r"ISO, .* with a month's name, .* unreadable", result.check("date_formats").finding)
    assert dedup(banfakenews).duplicates >= 111
    stored = read_articles(banfakenews)
    copied = set(stored["id"][stored["body"].map(plain_words).map(" ".join).duplicated(keep=False)])
    assert len(copied) >= 2 * 30 - 5 and copied <= matched(banfakenews)


def test_satire_sites_lose_their_stamps_and_other_names_stay(banfakenews):
    stored = read_articles(banfakenews)
    dedup(banfakenews)
    texts = pd.Series(model_texts(stored, default_rules(banfakenews)))
    assert not texts.str.contains("মতিবেদক|মতিকণ্ঠ|Bengal Beats").any()
    mentions = (stored["headline"] + stored["body"]).map(normalise).str.contains("প্রথম আলো")
    assert mentions.sum() > 10 and texts[mentions].str.contains("প্রথম আলো").all()


def test_two_authentic_articles_of_the_human_baseline_are_fakes_elsewhere(banfakenews, real_data):
    imported(banfakenews, real_data / "data/human-baseline/articles.csv", name="human", fake="0")
    conflicts = {row.id for row in audit(banfakenews, checks=["conflicting_labels"]).checks[0].rows}
    rows = read_articles(banfakenews, ["source", "extra"], ids=conflicts)
    numbers = rows["source"] + " " + rows["extra"].str.extract(r'"articleID": "(\d+)"')[0]
    assert set(numbers) == {"human 32", "human 52", "fakes 522", "fakes 398"}
    assert conflicts <= set(
        list_duplicates(banfakenews).query("label != match_label")[["id", "match_id"]].stack()
    )


def test_punctuation_tells_banfakenews_from_a_newspaper(banfakenews, newspaper, tmp_path):
    newspaper.to_parquet(tmp_path / "paper.parquet", index=False)
    imported(banfakenews, tmp_path / "paper.parquet", name="paper", all="authentic")
    result = audit(banfakenews, checks=["content_blind", "source", "giveaway_words"])
    blind = result.check("content_blind")
    assert blind.severity == result.check("source").severity == "fail"
    assert blind.scores["stored text"] >= 0.9 and blind.scores["stored text"] > blind.scores["model's text"]
    assert result.check("giveaway_words").severity == "warn"


@pytest.mark.parametrize("count", [30, 150, 1500])
def test_the_same_pair_with_shuffled_labels(real_data, newspaper, tmp_path, count):
    fake = pd.read_csv(real_data / "data/banfakenews/LabeledFake-1K.csv").drop_duplicates("headline")
    both = pd.concat([fake.rename(columns={"headline": "title", "content": "body"}), newspaper])
    rows = both.sample(count, random_state=count)[["title", "body", "domain", "date", "section"]]
    rows.assign(label=["fake", "real"] * (count // 2)).to_csv(tmp_path / "shuffled.csv", index=False)
    with Workspace(tmp_path / "shuffled") as workspace:
        result = audit(imported(workspace, tmp_path / "shuffled.csv", name="shuffled"))
    whatever_the_label = {"conflicting_labels", "contact_details", "date_formats", "few_outlets", "language"}
    assert {check.name for check in result.findings} <= whatever_the_label
    assert all(check.severity != "fail" for check in result.checks)


def test_multiban(workspace, real_data):
    files = {"test": real_data / "data/multiban/Test.csv", "val": real_data / "data/multiban/Validation.csv"}
    for split, path in files.items():
        imported(workspace, path, name="multiban", fake="1", split=split)
    result = audit(workspace, checks=["metadata", "conflicting_labels", "copies_across_splits"])
    assert result.check("metadata").scores["image_id"] == 1
    assert "`image_id`" in result.check("metadata").message
    test, val = map(pd.read_csv, files.values())
    labels = pd.concat([test, val]).groupby("headline")["label"].nunique()
    with_both_labels = set(labels.index[labels > 1])
    in_both_files = set(test["description"]) & set(val["description"])
    assert (len(with_both_labels), len(in_both_files)) == (8, 3)
    assert with_both_labels <= set(flagged(workspace, result.check("conflicting_labels"))["headline"])
    assert in_both_files <= set(flagged(workspace, result.check("copies_across_splits"))["body"])


def test_multiban_rows_with_both_labels_stay_out_of_the_splits(workspace, real_data):
    for name in ("Test", "Validation"):
        imported(workspace, real_data / f"data/multiban/{name}.csv", name=name, fake="1")
    rows, stored = build(workspace)[1], read_articles(workspace)
    both = stored[stored.groupby("headline")["label"].transform("nunique") > 1]
    assert both["headline"].nunique() == 8 and not both["id"].isin(rows["id"]).any()
    in_both_files = stored[stored.groupby("body")["source"].transform("nunique") > 1]
    assert in_both_files["body"].nunique() == 3 and set(in_both_files["id"]) <= matched(workspace)


def test_rumours_that_are_fact_checkers_headlines(workspace, real_data):
    imported(workspace, real_data / "data/topics/rumours.xlsx", name="rumours", fake="1")
    assert audit(workspace, checks=["debunking"]).checks[0].severity == "fail"
    imported(workspace, real_data / "data/topics/non-rumours.xlsx", name="others", all="authentic", fake="1")
    result = audit(workspace, checks=["debunking", "giveaway_words"])
    assert [check.severity for check in result.checks] == ["fail", "fail"]
    assert result.check("debunking").flagged > 500


def test_constraint(workspace, real_data):
    for split in ("train", "val", "test"):
        imported(workspace, real_data / f"data/constraint/{split}.csv", name="constraint", split=split)
    result = audit(workspace, checks=["copies_across_splits", "repeated_ids"])
    stored = read_articles(workspace, ["id", "body", "pinned_split"]).set_index("id")
    keys = stored["body"].map(plain_words).map(" ".join)
    leaking = keys[stored["pinned_split"].groupby(keys).transform("nunique") > 1]
    assert leaking.nunique() >= 190
    assert result.check("copies_across_splits").flagged >= 2 * 197
    assert set(leaking.index) <= {row.id for row in result.check("copies_across_splits").rows}
    assert result.check("repeated_ids").flagged >= 6400
    manifest, rows = build(workspace)
    assert (manifest.files["test"].rows, manifest.text.field) == (2140, "full")
    assert rows["part"].equals(rows["id"].map(stored["pinned_split"]))
    assert rows.groupby(rows["id"].map(keys))["part"].nunique().max() == 1
    assert not crossing(rows)
