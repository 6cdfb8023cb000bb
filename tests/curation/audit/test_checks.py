"""All checks together, on sound, shuffled and unusual data."""

import random
from datetime import date

import pytest

from curate.curation.audit.run import CHECKS, audit
from curate.curation.splitting.build import build_splits
from curate.schemas.reasons import LIKELY_LABEL_ERROR
from curate.schemas.splits import SplitSettings
from curate.store.decisions import open_referrals
from curate.store.workspace import Workspace
from tests.curation.audit.invented import by_hand, fakes, invented_rows, store


@pytest.mark.parametrize("lang", ["bn", "fa"])
def test_sound_data_passes_every_check(workspace, lang):
    store(workspace, invented_rows(300, lang=lang, signal=True))
    build_splits(workspace, SplitSettings())
    for splits in (None, "default"):
        result = audit(workspace, splits)
        assert [check.name for check in result.checks] == list(CHECKS)
        assert result.findings == []
        assert result.check("label_errors").score is not None


@pytest.mark.parametrize("count", [2, 11, 24, 60, 200])
def test_shuffled_labels_raise_nothing_however_few_the_rows(tmp_path, count):
    for seed in range(3):
        rows = invented_rows(count, seed=seed, signal=True)
        for row in fakes(rows):
            row |= {"source": "satire", "headline": "ভুয়া দাবি " + row["headline"], "extra": {"file": "f_1"}}
            row["body"] = row["body"] * 2 + " ন\u09df (!)\nআমাদের পাতা শেয়ার করুন"
            row["published"] = date(2011, 1, 1)
        labels = random.Random(seed).sample([row["given_label"] for row in rows], count)
        with Workspace(tmp_path / str(seed)) as workspace:
            store(workspace, [row | {"given_label": label} for row, label in zip(rows, labels, strict=True)])
            found = {check.name for check in audit(workspace).findings}
        assert found <= ({"class_sizes", "few_outlets"} if count < 20 else set())


def test_many_copies_of_one_text_are_one_piece_of_evidence(workspace):
    rows = invented_rows(60)
    rows += [rows[0] | {"id": f"copy{number}"} for number in range(200)]
    assert [check.name for check in audit(store(workspace, rows)).findings] == ["duplicates", "few_outlets"]


def test_a_check_that_could_not_be_made_is_never_ok(workspace):
    rows = [row | {"lang": "sw", "published": None} for row in invented_rows(40, lang="en")]
    result = audit(store(workspace, rows), checks=["debunking", "date", "length"])
    assert [check.severity for check in result.checks] == ["not measured", "ok", "not measured"]
    written = result.as_dict()
    assert {check["name"]: check["severity"] for check in written["checks"]} == {
        "length": "ok",
        "debunking": "warn",
    }
    assert [check["name"] for check in written["not_measured"]] == ["date", "debunking"]
    assert all(check["message"].startswith("Not measured: ") for check in written["not_measured"])


def test_thousands_of_classes_meet_a_stated_limit(workspace):
    rows = invented_rows(240, labels=[f"topic {number}" for number in range(120)])
    by_hand(workspace, train=rows[:120], test=rows[120:])
    blind = audit(workspace, "by-hand").check("content_blind")
    assert "at most 100 classes, and there are 120" in blind.message


def test_study_a_mistake_8_debunks_years_and_encoding_are_found(workspace):
    rows = invented_rows(200)
    for row in fakes(rows):
        row |= {"published": row["published"].replace(year=2012), "body": row["body"] + " ন\u09df"}
    for row in fakes(rows)[:30]:
        row["headline"] += " দাবিটি মিথ্যা"
    found = {check.name for check in audit(store(workspace, rows)).findings}
    assert {"debunking", "date", "encoding", "content_blind"} <= found


def test_topics_are_judged_against_their_own_chance(workspace):
    rows = invented_rows(200, signal=True)
    for number, row in enumerate(rows):
        row["topic"] = ["politics", "health", "religion", "sport"][number % 4]
        row["extra"] = {"Category": row["topic"].title()}
    build_splits(store(workspace, rows), SplitSettings(target="topic"))
    result = audit(workspace, "default")
    assert result.check("content_blind").chance == 0.25
    assert {check.name for check in result.findings} <= {"label_errors"}
    assert open_referrals(workspace, LIKELY_LABEL_ERROR) == {}


@pytest.mark.parametrize("text", ["!!!", "ক", "a b c"])
def test_rows_with_next_to_no_text(workspace, text):
    rows = [row | {"headline": text * (n + 1), "body": ""} for n, row in enumerate(invented_rows(30))]
    assert len(audit(store(workspace, rows)).checks) == len(CHECKS)
